"""`--verbose`: the solver's trace on standard error, and a table of who did the work."""

from __future__ import annotations

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import click

from ubongo.base.wording import printable
from ubongo.exact.portfolio.trace import DETAIL, LOGGER, Trace


class _Tracer(logging.Handler):
    """Prints each decision, and adds up every search, the later jobs of a long one too."""

    def __init__(self) -> None:
        super().__init__()
        self.work: dict[str, float] = defaultdict(float)
        self.seconds: dict[str, float] = defaultdict(float)
        self.finished: Counter[str | None] = Counter()

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.DEBUG:
            click.echo(record.getMessage(), err=True)
        if isinstance(trace := getattr(record, "trace", None), Trace):
            self.finished[trace.finisher] += 1
            for name, work in trace.work.items():
                self.work[name] += work
                self.seconds[name] += trace.seconds[name]

    def table(self) -> Iterator[str]:
        work, seconds = sum(self.work.values()), sum(self.seconds.values())
        width = max(map(len, map(printable, ["strategy", *self.work])))
        yield f"{'strategy':{width}}    work    time  finished"
        for name in sorted(self.work, key=lambda name: -self.work[name]):
            share = f"{self.work[name] / work:6.1%}" if self.work[name] else "     -"
            times = self.finished[name]
            finished = {0: "", 1: "yes"}.get(times, f"{times:,} times")
            time = self.seconds[name] / (seconds or 1)
            yield f"{printable(name):{width}}  {share}  {time:6.1%}  {finished}".rstrip()
        yield f"In all: {work:,.0f} units of work, in {seconds:.3f} s."


@contextmanager
def _tracing() -> Iterator[None]:
    tracer, level = _Tracer(), LOGGER.level
    LOGGER.addHandler(tracer)
    LOGGER.setLevel(DETAIL)
    try:
        yield
    finally:
        LOGGER.removeHandler(tracer)
        LOGGER.setLevel(level)
        click.echo(
            "\n" + "\n".join(tracer.table()) if tracer.work else "No search was made.", err=True
        )


verbose = click.option(
    "--verbose",
    "-v",
    is_flag=True,
    expose_value=False,
    callback=lambda context, _, is_on: is_on and context.with_resource(_tracing()),
    help="Trace the search on standard error.",
)
