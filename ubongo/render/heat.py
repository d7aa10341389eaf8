"""Draws a set of covers as heat maps: for each tile, how often it lies on each cell."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any

from ubongo.base import checks, limits
from ubongo.base.names import unknown
from ubongo.base.wording import brief
from ubongo.grids.grid import Cell, Form, Grid
from ubongo.model.cover_set import CoverSet
from ubongo.model.puzzle import Puzzle, supplies_of
from ubongo.model.shape import grid_of, unchecked_shape
from ubongo.model.tile import fill_of

from . import paint
from .figure import FAINT_INK, Figure, beside, stacked, text, wrapped
from .paths import CELL
from .tiles import as_shown, bare_figure

# A cell's darkness runs from 0 to 1 in this many steps, and its colour between these two.
_STEPS = 24
_PALEST_RGB = (255, 226, 150)
_DARKEST_RGB = (165, 15, 30)
# A cell that is darker than this has its number in white.
_DARKEST_UNDER_INK = 0.55

_KEY_SIZE = 2 * CELL  # The picture of the tile, beside its map, fits in a square of this size.
_MAPS_WIDTH = 45 * CELL  # A line of maps wraps at this width.
_LONG_COUNT = 10**30  # A count from this size up is not written out in the title.


def heat_map(covers: CoverSet[Any, Any], only_tile: str | None) -> Figure:
    """A map for each tile, or only for the one that is named.

    If the puzzle has just one kind of tile, there is a map for each of its orientations instead.
    """
    puzzle = checks.instance(covers.puzzle, Puzzle, "what a drawn set is of")
    if only_tile is not None:
        checks.instance(only_tile, str, "a tile's name")
        if only_tile not in supplies_of(puzzle):
            raise unknown("tile", only_tile, supplies_of(puzzle))
    heats = _heats(covers, puzzle, only_tile)
    limits.at_most(len(heats) * len(puzzle.region), limits.DRAWN_CELLS, "cells to draw")

    region = paint.region(puzzle.region)
    maps = []
    for (name, form), heat in sorted(heats.items()):
        picture = paint.figure([region, *_heat_patches(heat, covers.count, region.grid)])
        maps.append(beside([_key(puzzle, name, form), picture], gap=12))
    if not maps:
        maps = paint.panels([region])

    title = text(_title(covers.count), 26)
    note = text("The darkest cell of a panel is its likeliest.", 20, fill=FAINT_INK)
    return stacked([title, note, wrapped(maps, _MAPS_WIDTH, gap=CELL)], gap=14)


def _heats(
    covers: CoverSet[Any, Any], puzzle: Puzzle, only_tile: str | None
) -> dict[tuple[str, Form], Counter[Cell]]:
    """For each map, the number of covers in which its tile lies on each cell.

    A map is known by its tile's name, and by a form that is empty if it is for all orientations.
    """
    grid = grid_of(puzzle.region)
    is_by_orientation = len(supplies_of(puzzle)) == 1
    heats = defaultdict[tuple[str, Form], Counter[Cell]](Counter)
    for placement, times in covers.tally().items():
        if only_tile is None or placement.tile == only_tile:
            form = grid.form(placement.cells) if is_by_orientation else ()
            heats[placement.tile, form].update(dict.fromkeys(placement.cells, times))
    return heats


def _title(count: int) -> str:
    digits = f"{count:,}" if count < _LONG_COUNT else brief(count)
    noun = "cover" if count == 1 else "covers"
    return f"Where each tile lies, in percent of {digits} {noun}"


def _key(puzzle: Puzzle, name: str, form: Form) -> Figure:
    """A small picture of the tile that a map is for, in the map's orientation if it has one."""
    grid = grid_of(puzzle.region)
    tile = paint.shown_tiles(puzzle)[name]
    shape = unchecked_shape(form, grid) if form else tile.shape
    if grid.has_offset_layers and not form:
        shape = as_shown(tile, grid)
    picture = bare_figure(shape, name, fill_of(tile))
    return picture.within(_KEY_SIZE, _KEY_SIZE).centred(_KEY_SIZE, _KEY_SIZE)


def _heat_patches(heat: Counter[Cell], total: int, grid: Grid) -> list[paint.Patch]:
    """The shading and the percentages of one map. Cells that look alike share their patches."""
    hottest = max(heat.values())
    cells_by_look = defaultdict[tuple[float, str], list[Cell]](list)
    for cell, times in heat.items():
        step = _STEPS * times // hottest
        cells_by_look[step / _STEPS, _percent(times, total)].append(cell)
    patches = []
    for (darkness, percent), cells in sorted(cells_by_look.items()):
        patches.append(paint.shading(cells, grid, _color(darkness)))
        patches.append(paint.words(cells, grid, percent, on_dark=darkness > _DARKEST_UNDER_INK))
    return patches


def _percent(times: int, total: int) -> str:
    """A share as a whole percentage, which is never rounded to 0 or up to 100."""
    # This rounds to the nearest in integers, since a count may be too large for a float.
    percent = (200 * times + total) // (2 * total)
    if percent == 0:
        return "<1"
    if percent == 100 and times < total:
        return "99"
    return str(percent)


def _color(darkness: float) -> str:
    channels = zip(_PALEST_RGB, _DARKEST_RGB, strict=True)
    red, green, blue = (round(pale + darkness * (dark - pale)) for pale, dark in channels)
    return f"#{red:02x}{green:02x}{blue:02x}"
