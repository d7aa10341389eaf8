"""Progress and colours. Both appear only on a terminal, and rich is loaded only then."""

from __future__ import annotations

import codecs
import io
import json
import logging
import sys
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

import click

from ubongo.base.control import OnProgress, Progress
from ubongo.exact.portfolio.trace import LOGGER
from ubongo.grids.grid import Cell, Grid
from ubongo.model.colors import as_hex
from ubongo.model.cover import Cover, labels_of
from ubongo.model.notation import lettered
from ubongo.model.pictures.labels import heading
from ubongo.model.proofs.checking import open_cells
from ubongo.model.proofs.explaining import is_shading, marked
from ubongo.model.proofs.refutation import Refutation
from ubongo.model.puzzle import supplies_of
from ubongo.model.shape import grid_of
from ubongo.model.tile import Tile, fill_of

if TYPE_CHECKING:
    from rich.console import Console

_COMPILING = "Compiling the solver (first run only)"


@contextmanager
def progress_bar(label: str) -> Iterator[OnProgress | None]:
    """A callback that draws a bar on standard error, from its first report until the block ends."""
    if not sys.stderr.isatty() or LOGGER.isEnabledFor(logging.DEBUG):  # It would garble a trace.
        yield None
        return
    from rich import progress as bars
    from rich.console import Console

    columns = bars.TextColumn("{task.description}"), bars.BarColumn(), bars.TaskProgressColumn()
    bar = bars.Progress(
        *columns,
        bars.TimeElapsedColumn(),
        bars.TextColumn("and about"),
        bars.TimeRemainingColumn(),
        bars.TextColumn("to go"),
        speed_estimate_period=3600,
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
    )
    task = bar.add_task(label, total=1)

    def show(progress: Progress) -> None:
        description = _COMPILING if progress.stage == "compile" else label
        if not bar.live.is_started:  # What a checkpoint holds says nothing of the speed.
            bar.tasks[0].completed = progress.fraction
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


def keep_readable() -> bool:
    """Keep output to ASCII, and say so, if it goes to a file in an encoding that we cannot read."""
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
    """JSON in which a count may have more digits than Python writes by default."""
    usual = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        return json.dumps(data)
    finally:
        sys.set_int_max_str_digits(usual)


def say_cover(cover: Cover) -> None:
    """The lettered picture; on a terminal, in the tiles' colours."""
    labels = labels_of(cover)
    styles = {}
    if sys.stdout.isatty():
        from ubongo.render.paint import shown_tiles

        tiles = shown_tiles(cover.puzzle)
        styles = {labels[min(p.cells)]: style_of(tiles[p.tile]) for p in cover}
    grid = grid_of(cover.puzzle.region)
    for line in heading(labels, supplies_of(cover.puzzle), grid).splitlines():
        say(line)
    say_picture(labels, grid, styles)


def say_proof(proof: Refutation, indent: str = "") -> None:
    """The region with a proof's shading or weights, if it has any."""
    if not (cells := marked(proof)):
        return
    if is_shading(proof):
        mark = "X" if proof.kind == "dead-cell" else "#"
        labels = {cell: mark if cell in cells else "o" for cell in open_cells(proof.puzzle)}
        styles = {"X": "bold white on red", "#": "grey62 on grey30", "o": "grey62 on grey93"}
    else:
        weights = {cell: proof.weights.get(cell, 0) for cell in open_cells(proof.puzzle)}
        labels = {cell: f"{weight:+}" if weight else "0" for cell, weight in weights.items()}
        tints = {1: "black on #f2b880", 0: "grey50 on grey93", -1: "black on #a9cdee"}
        styles = {labels[cell]: tints[(w > 0) - (w < 0)] for cell, w in weights.items()}
    say_picture(labels, grid_of(proof.puzzle.region), styles, indent)


def say_picture(
    labels: Mapping[Cell, str], grid: Grid, styles: Mapping[str, str], indent: str = ""
) -> None:
    """Labelled cells; on a terminal, in a style for each label."""
    if not sys.stdout.isatty():
        click.echo(textwrap.indent(lettered.write(labels, grid), indent))
        return
    width, layers = max(map(len, labels.values())), lettered.by_layer(labels, grid)
    step = width + 1 if grid.cell_at(0, 1) else width  # A hexagon takes the next column too.
    for number, layer in enumerate(layers):
        if grid.is_solid:
            say(indent, (f"layer {number}{' (top)' * (not number)}", "dim"))
        for row in layer:
            owners = [last if label == " " else label for last, label in pairwise(["", *row])]
            pieces = zip(row, owners, strict=True)
            say(indent, *((label.ljust(step), styles.get(owner, "dim")) for label, owner in pieces))


@cache
def _console() -> Console:
    from rich.console import Console

    return Console()


def style_of(tile: Tile) -> str:
    """The rich style of a tile's cells; off a terminal, none."""
    if not sys.stdout.isatty():
        return ""
    color = as_hex(fill_of(tile))
    red, green, blue = bytes.fromhex(color[1:])
    is_light = 3 * red + 6 * green + blue > 1200
    return f"bold {'black' if is_light else 'bright_white'} on {color}"
