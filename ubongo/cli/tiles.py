"""`ubongo tiles`."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from itertools import zip_longest
from typing import TypeAlias

import click

from ubongo.base.wording import printable
from ubongo.formats.deck import load_deck
from ubongo.formats.json_write import to_data
from ubongo.model.notation import lettered
from ubongo.model.shape import grid_of
from ubongo.model.tile import Tile, TileSet, fill_of
from ubongo.render.values import lying_flat, to_svg

from . import options
from .outputs import STANDARD_OUTPUT, Output
from .terminal import json_text, say, style_of

Line: TypeAlias = list[tuple[str, str]]  # Texts, each with its style.

_GAP = 3
_COLUMNS_IN_A_FILE = 80


@click.command()
@click.argument("source", required=False, metavar="[SET]")
@click.option("--deck", metavar="DECK", help="Show the tiles of this deck file.")
@click.option("--svg", is_flag=True, help="Print SVG.")
@click.option("--output", "-o", metavar="FILE", help="Write FILE.svg, FILE.json or FILE.txt.")
@options.force
@options.as_json
def tiles(
    source: str | None, deck: str | None, svg: bool, output: str | None, force: bool, as_json: bool
) -> None:
    """Show each tile of a built-in set or a tile file, by default the Duel's, with its name."""
    if source is not None and deck is not None:
        raise click.UsageError("Give a tile set or --deck, not both.")
    if as_json and svg:
        raise click.UsageError("Ask for JSON or SVG, not both.")
    forms = ["svg", "json", "txt"] if output else ["txt"]
    if svg or as_json:
        forms = ["svg" if svg else "json"]
    target = Output(STANDARD_OUTPUT if output is None else output, force, forms, [source, deck])
    target.claim()
    box = options.tile_set(source) if deck is None else load_deck(deck).tiles
    if target.form == "svg":
        target.write(to_svg(box))
    elif target.form == "json":
        data = [to_data(tile) | {"copies": box.copies[name]} for name, tile in box.items()]
        target.write(json_text(data) + "\n")
    elif output is None:
        for line in _side_by_side(box, shutil.get_terminal_size().columns, colored=True):
            say(*line)
    else:
        lines = _side_by_side(box, _COLUMNS_IN_A_FILE, colored=False)
        target.write("".join("".join(text for text, _ in line) + "\n" for line in lines))


def _side_by_side(box: TileSet, columns: int, colored: bool) -> Iterator[Line]:
    cards = [list(_card(tile, box.copies[name], colored)) for name, tile in box.items()]
    width = _GAP + max(_length(line) for card in cards for line in card)
    across = max(1, (columns + _GAP) // width)
    for first in range(0, len(cards), across):
        if first:
            yield []
        for *lines, last in zip_longest(*cards[first : first + across], fillvalue=[]):
            yield [p for one in lines for p in (*one, (" " * (width - _length(one)), ""))] + last


def _card(tile: Tile, copies: int, colored: bool) -> Iterator[Line]:
    """A tile's name and colour, above its layers."""
    name = printable(tile.name) + f" x{copies}" * (copies > 1)
    yield [(name, "bold"), (f" {fill_of(tile)}", "dim")]
    shape = lying_flat(tile)
    style = style_of(tile) if colored else ""
    grid = grid_of(shape)
    wide = 2 if style and not grid.is_staggered else 1  # So that squares look square.
    for number, rows in enumerate(lettered.by_layer(lettered.marks_of(shape.cells, grid), grid)):
        if grid.is_solid:
            yield [(f"layer {number}{' (top)' * (not number)}", "dim")]
        for row in rows:
            yield [(mark * wide, "dim" if mark in ". " else style) for mark in row]


def _length(line: Line) -> int:
    return sum(len(text) for text, _ in line)
