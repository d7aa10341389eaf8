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
    """Prints each decision of the solver, and adds up the work of every search by strategy.

    The later jobs of a long search log below DEBUG. They are not printed, but they are added up.
    """

    def __init__(self) -> None:
        super().__init__()
        self.work: dict[str, float] = defaultdict(float)
        self.seconds: dict[str, float] = defaultdict(float)
        self.searches_finished: Counter[str | None] = Counter()

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.DEBUG:
            click.echo(record.getMessage(), err=True)
        trace = getattr(record, "trace", None)
        if isinstance(trace, Trace):
            self.searches_finished[trace.finisher] += 1
            for strategy, work in trace.work.items():
                self.work[strategy] += work
                self.seconds[strategy] += trace.seconds[strategy]

    def table(self) -> Iterator[str]:
        """Yield the lines of a table of each strategy's share, the busiest first."""
        total_work = sum(self.work.values())
        total_seconds = sum(self.seconds.values())
        width = max(len(printable(name)) for name in ["strategy", *self.work])
        yield f"{'strategy':{width}}    work    time  finished"
        for strategy in sorted(self.work, key=lambda name: -self.work[name]):
            work = self.work[strategy]
            work_share = f"{work / total_work:.1%}" if work else "-"
            time_share = self.seconds[strategy] / total_seconds if total_seconds else 0
            finished = _how_often(self.searches_finished[strategy])
            line = f"{printable(strategy):{width}}  {work_share:>6}  {time_share:6.1%}  {finished}"
            yield line.rstrip()
        yield f"In all: {total_work:,.0f} units of work, in {total_seconds:.3f} s."


def _how_often(times: int) -> str:
    if times == 0:
        return ""
    if times == 1:
        return "yes"
    return f"{times:,} times"


@contextmanager
def _tracing() -> Iterator[None]:
    """Trace the searches that are made in the block, and print the table at its end."""
    tracer = _Tracer()
    usual_level = LOGGER.level
    LOGGER.addHandler(tracer)
    LOGGER.setLevel(DETAIL)
    try:
        yield
    finally:
        LOGGER.removeHandler(tracer)
        LOGGER.setLevel(usual_level)
        if tracer.work:
            click.echo("\n" + "\n".join(tracer.table()), err=True)
        else:
            click.echo("No search was made.", err=True)


def _trace_the_command(context: click.Context, _option: click.Parameter, is_on: bool) -> None:
    if is_on:
        context.with_resource(_tracing())  # click leaves the block when the command ends.


verbose = click.option(
    "--verbose",
    "-v",
    is_flag=True,
    expose_value=False,
    callback=_trace_the_command,
    help="Trace the search on standard error.",
)
