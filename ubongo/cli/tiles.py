"""`ubongo tiles`."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import TypeAlias

import click

from ubongo.base.wording import printable
from ubongo.formats.deck import load_deck
from ubongo.formats.json_write import to_data
from ubongo.model.notation import lettered
from ubongo.model.shape import grid_of
from ubongo.model.tile import Tile, TileSet, fill_of
from ubongo.render.tiles import lying_flat
from ubongo.render.values import to_svg

from . import inputs, options
from .outputs import STANDARD_OUTPUT, Output
from .pictures import layer_title, style_of
from .terminal import Styled, json_text, say

Line: TypeAlias = list[Styled]

_SPACES_BETWEEN_CARDS = 3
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
    if svg:
        forms = ["svg"]
    elif as_json:
        forms = ["json"]
    elif output:
        forms = ["svg", "json", "txt"]
    else:
        forms = ["txt"]
    target = Output(STANDARD_OUTPUT if output is None else output, force, forms, [source, deck])
    target.claim()

    tile_set = inputs.tile_set(source) if deck is None else load_deck(deck).tiles
    if target.form == "svg":
        target.write(to_svg(tile_set))
    elif target.form == "json":
        copies = tile_set.copies
        data = [to_data(tile) | {"copies": copies[name]} for name, tile in tile_set.items()]
        target.write(json_text(data) + "\n")
    elif output is None:
        for line in _side_by_side(tile_set, shutil.get_terminal_size().columns, colored=True):
            say(*line)
    else:
        lines = _side_by_side(tile_set, _COLUMNS_IN_A_FILE, colored=False)
        target.write("".join(_plain_text(line) + "\n" for line in lines))


def _side_by_side(tile_set: TileSet, columns: int, colored: bool) -> Iterator[Line]:
    """Yield the lines of the tiles' cards, set in rows that fit into so many columns of text."""
    cards = [list(_card(tile, tile_set.copies[name], colored)) for name, tile in tile_set.items()]
    longest_line = max(len(_plain_text(line)) for card in cards for line in card)
    card_width = longest_line + _SPACES_BETWEEN_CARDS
    # The last card of a row needs no spaces after it.
    cards_in_a_row = max(1, (columns + _SPACES_BETWEEN_CARDS) // card_width)
    for first in range(0, len(cards), cards_in_a_row):
        if first > 0:
            yield []
        row_of_cards = cards[first : first + cards_in_a_row]
        for lines in zip_longest(*row_of_cards, fillvalue=[]):
            yield _joined(lines, card_width)


def _joined(lines: Sequence[Line], width: int) -> Line:
    """Return the lines as one, with each but the last filled up with spaces to the width."""
    joined = []
    for line in lines[:-1]:
        spaces = " " * (width - len(_plain_text(line)))
        joined.extend(line)
        joined.append((spaces, ""))
    return joined + lines[-1]


def _card(tile: Tile, copies: int, colored: bool) -> Iterator[Line]:
    """Yield the lines of a tile's *card*: its name and colour, and then a picture of each layer."""
    title = printable(tile.name)
    if copies > 1:
        title += f" x{copies}"
    yield [(title, "bold"), (f" {fill_of(tile)}", "dim")]

    shape = lying_flat(tile)
    grid = grid_of(shape)
    style = style_of(tile) if colored else ""
    # A coloured square is two characters wide, so that it looks square.
    mark_width = 2 if style and not grid.is_staggered else 1
    layers = lettered.by_layer(lettered.marks_of(shape.cells, grid), grid)
    for number, rows in enumerate(layers):
        if grid.is_solid:
            yield [layer_title(number)]
        for row in rows:
            yield [(mark * mark_width, "dim" if mark in (".", " ") else style) for mark in row]


def _plain_text(line: Line) -> str:
    return "".join(text for text, _style in line)
