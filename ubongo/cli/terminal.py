"""Prints lines of text, JSON and progress bars.

Styles and progress bars appear only on a terminal, and rich is imported only then.
"""

from __future__ import annotations

import codecs
import io
import json
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

import click

from ubongo.base.control import OnProgress, Progress
from ubongo.exact.portfolio.trace import LOGGER

if TYPE_CHECKING:
    from rich.console import Console

Styled: TypeAlias = tuple[str, str]  # A text and its rich style, such as ("OK", "bold green").

_COMPILING = "Compiling the solver (first run only)"
# The time to go is estimated from the speed over this many seconds. A longer period gives a
# steadier estimate, which is slower to follow a real change.
_SPEED_PERIOD = 3600


def say(*pieces: str | Styled) -> None:
    """Print one line, made of plain and styled texts. Nothing in them is read as markup."""
    if sys.stdout.isatty():
        from rich.text import Text

        _console().print(Text.assemble(*pieces), soft_wrap=True)
    else:
        click.echo("".join(piece if isinstance(piece, str) else piece[0] for piece in pieces))


@cache
def _console() -> Console:
    from rich.console import Console

    return Console()


def keep_readable() -> bool:
    """Switch standard output to ASCII if it is a file or pipe whose encoding is not Unicode.

    We could not read back a file in such an encoding. Return whether the switch was made.
    """
    stream = sys.stdout
    if not isinstance(stream, io.TextIOWrapper) or stream.isatty():
        return False
    if codecs.lookup(stream.encoding).name.startswith("utf"):
        return False
    stream.reconfigure(encoding="ascii", errors="backslashreplace")
    return True


def say_json(data: object) -> None:
    click.echo(json_text(data))


def json_text(data: object) -> str:
    """Return the data as JSON, even if a count in it has more digits than Python usually writes."""
    usual_limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)  # 0 means no limit.
    try:
        return json.dumps(data)
    finally:
        sys.set_int_max_str_digits(usual_limit)


@contextmanager
def progress_bar(label: str) -> Iterator[OnProgress | None]:
    """Yield a callback that draws a bar on standard error, from its first call to the block's end.

    Yield None if standard error is not a terminal, or if a bar would garble the solver's trace.
    """
    if not sys.stderr.isatty() or LOGGER.isEnabledFor(logging.DEBUG):
        yield None
        return
    from rich import progress as rich_progress
    from rich.console import Console

    bar = rich_progress.Progress(
        rich_progress.TextColumn("{task.description}"),
        rich_progress.BarColumn(),
        rich_progress.TaskProgressColumn(),
        rich_progress.TimeElapsedColumn(),
        rich_progress.TextColumn("and about"),
        rich_progress.TimeRemainingColumn(),
        rich_progress.TextColumn("to go"),
        speed_estimate_period=_SPEED_PERIOD,
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
    )
    task = bar.add_task(label, total=1)

    def show(progress: Progress) -> None:
        if not bar.live.is_started:
            # The first report may include the work in a checkpoint, which says nothing of the
            # speed. So it is set directly, where rich does not take it for a sample.
            bar.tasks[0].completed = progress.fraction
        description = _COMPILING if progress.stage == "compile" else label
        bar.update(task, completed=progress.fraction, description=description)
        bar.start()
        bar.refresh()

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()
