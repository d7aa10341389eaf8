"""Draws a board, which is a region and a table of rolls, and an overview of a deck."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable
from itertools import islice

from ubongo.base import limits
from ubongo.base.wording import plural
from ubongo.model.deck import Board, Deck
from ubongo.model.shape import Shape, footprint_of, grid_of

from . import paint
from .figure import FAINT_INK, Figure, beside, in_columns, shortened, stacked, text, wrapped
from .paths import CELL
from .tiles import TILE_GAP, as_shown, key_figures, tile_figure

# These lay out one row of a table. A row with more tiles than this wraps.
_TILES_IN_A_LINE = 6
_GAP_IN_A_ROW = 28
_ROW_MARGIN = 12
_STRIPE_FILL = "#f0f1f3"
# Rows are all as high as the highest, so that the table looks even, but only up to this height.
_HIGHEST_EVEN_ROW = 3 * CELL

# Beside its region, a table is drawn at this scale. A long one has two columns.
_TABLE_SCALE = 0.35
_MOST_ROLLS_IN_ONE_COLUMN = 6

# A deck's overview shows at most this many boards, and as many tiles, at this scale.
_MOST_SHOWN = 60
_OVERVIEW_SCALE = 0.4
_OVERVIEW_WIDTH = 48 * CELL  # Its lines wrap at this width, before they are scaled.


def board_figure(board: Board) -> Figure:
    """A board's name and region, beside its table."""
    name = text(shortened(board.name, 24), 32, bold=True)
    region = paint.side_by_side(region_figures(board.region), grid_of(board.region))
    columns = 2 if len(board.rolls) > _MOST_ROLLS_IN_ONE_COLUMN else 1
    table = in_columns(table_rows(board), columns, gap=CELL).scaled(_TABLE_SCALE)
    return beside([stacked([name, region], gap=12), table], gap=24, align=0)


def deck_figure(deck: Deck) -> Figure:
    """An overview of a deck: its name, its first regions and its first tiles."""
    title = text(shortened(deck.name or "Deck", 60), 22, bold=True)
    regions = _gallery(map(_named_region, deck.boards.values()), len(deck.boards), "board")
    tiles = _gallery(key_figures(deck.tiles), len(deck.tiles), "tile")
    return stacked([title, regions, tiles], gap=24)


def region_figures(region: Shape) -> list[Figure]:
    """A panel for each layer of a region; or if all are equal, one footprint with its height."""
    footprint = footprint_of(region)
    if not footprint:
        return paint.panels([paint.region(region)])
    (panel,) = paint.panels([paint.region(footprint)])
    height = text(f"{plural(region.size[0], 'layer')} high", 16, bold=True)
    return [paint.captioned(panel, height)]


def table_cells(board: Board) -> int:
    """How many cells a drawing of the board's table holds."""
    return sum(len(board.tiles[name].shape) for row in board.rolls for name in set(row))


def table_rows(
    board: Board, *, tint: float = 1, height: float = 0, struck: Container[int] = ()
) -> list[Figure]:
    """A figure for each roll, with its number and its tiles. Every other one is on a stripe.

    The rows are equally wide, and at least `height` high. The rolls in `struck` are struck out.
    """
    limits.at_most(table_cells(board), limits.DRAWN_CELLS, "cells to draw")
    selections = _tiles_of_each_roll(board, tint)
    width = max(selection.width for selection in selections)
    highest = max(selection.height for selection in selections)
    least_height = max(height - 2 * _ROW_MARGIN, min(_HIGHEST_EVEN_ROW, highest))
    numbers = [text(str(roll), 56, bold=True) for roll in range(1, len(selections) + 1)]
    number_width = numbers[-1].width + 16

    rows = []
    for roll, (number, selection) in enumerate(zip(numbers, selections, strict=True), 1):
        left = number.centred(number_width, number.height)
        right = selection.centred(selection.width, max(selection.height, least_height))
        fill = _STRIPE_FILL if roll % 2 == 1 else "none"
        row = beside([left, right.with_width(width)], gap=20).on(fill, _ROW_MARGIN)
        rows.append(row.struck_out() if roll in struck else row)
    return rows


def _tiles_of_each_roll(board: Board, tint: float) -> list[Figure]:
    """For each roll, its tiles side by side, in slots of one width so that the rows line up."""
    grid = grid_of(board.region)
    # An entry of a row is a tile's name, with its number of copies there.
    rows = [list(Counter(row).items()) for row in board.rolls]
    drawn = {}
    for name, copies in {entry for row in rows for entry in row}:
        tile = board.tiles[name]
        drawn[name, copies] = tile_figure(tile, as_shown(tile, grid), copies, tint=tint)
    slot_width = max((figure.width for figure in drawn.values()), default=CELL)
    line_width = _TILES_IN_A_LINE * (slot_width + _GAP_IN_A_ROW)

    selections = []
    for row in rows:
        slot_height = max([drawn[entry].height for entry in row], default=0)
        slots = [drawn[entry].centred(slot_width, slot_height) for entry in row]
        selections.append(wrapped(slots, line_width, _GAP_IN_A_ROW))
    return selections


def _named_region(board: Board) -> Figure:
    name = text(shortened(board.name, 12), 36, bold=True)
    region = paint.side_by_side(region_figures(board.region), grid_of(board.region))
    return stacked([name, region.within(paint.LINE_WIDTH, paint.LINE_WIDTH)], gap=12)


def _gallery(figures: Iterable[Figure], total: int, noun: str) -> Figure:
    """The first of `total` figures, drawn small, and a line that says how many are left out."""
    gallery = wrapped(islice(figures, _MOST_SHOWN), _OVERVIEW_WIDTH, TILE_GAP)
    if total > _MOST_SHOWN:
        note = text(f"{plural(total - _MOST_SHOWN, noun)} not shown", 36, fill=FAINT_INK)
        gallery = stacked([gallery, note], TILE_GAP)
    return gallery.scaled(_OVERVIEW_SCALE)
