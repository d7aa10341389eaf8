"""Progress and colours. Both appear only on a terminal, and rich is loaded only then."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING

import click

from ubongo._base.control import OnProgress, Progress
from ubongo._model import picture
from ubongo._model.cover import Cover, lettering
from ubongo._model.puzzle import supplies_of
from ubongo._model.tile import fill_of

if TYPE_CHECKING:
    from rich.console import Console

_COMPILING = "Compiling the solver (first run only)"


@contextmanager
def progress_bar(label: str) -> Iterator[OnProgress | None]:
    """A callback that draws a bar on standard error, from its first report until the block ends."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress as bars
    from rich.console import Console

    columns = bars.TextColumn("{task.description}"), bars.BarColumn(), bars.TaskProgressColumn()
    bar = bars.Progress(
        *columns,
        bars.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
    )
    task = bar.add_task(label, total=1)

    def show(progress: Progress) -> None:
        description = _COMPILING if progress.stage == "compile" else label
        bar.update(task, completed=progress.fraction, description=description)
        bar.start()
        bar.refresh()

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()


def say(*pieces: str | tuple[str, str]) -> None:
    """One line, from texts and pairs of a text and a rich style. Nothing is read as markup."""
    if sys.stdout.isatty():
        from rich.text import Text

        _console().print(Text.assemble(*pieces), soft_wrap=True)
    else:
        click.echo("".join(piece if isinstance(piece, str) else piece[0] for piece in pieces))


def say_json(data: object) -> None:
    click.echo(json.dumps(data))


def say_cover(cover: Cover) -> None:
    """The lettered picture; on a terminal, in the tiles' colours."""
    if not sys.stdout.isatty():
        click.echo(str(cover))
        return
    labels = lettering(cover)
    tiles = supplies_of(cover.puzzle)
    styles = {labels[min(p.cells)]: _style(fill_of(tiles[p.tile].tile)) for p in cover}
    width = max(map(len, styles))
    for number, layer in enumerate(picture.by_layer(labels)):
        if number:
            say("=" * (width + 1) * len(layer[0]))
        for row in layer:
            say(*((label.ljust(width + 1), styles.get(label, "dim")) for label in row))


@cache
def _console() -> Console:
    from rich.console import Console

    return Console()


def _style(color: str) -> str:
    from rich.color import Color, ColorParseError

    if color.startswith("#") and len(color) == 4:
        color = "#" + "".join(2 * digit for digit in color[1:])
    with suppress(ColorParseError):
        red, green, blue = Color.parse(color).get_truecolor()
        return f"bold {'black' if 3 * red + 6 * green + blue > 1200 else 'bright_white'} on {color}"
    return "reverse"  # A CSS colour that terminals have no name for.
