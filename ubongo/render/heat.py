"""A heat map: for each tile, the share of all covers in which it lies on each cell."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any

from ubongo.base import checks, limits
from ubongo.base.names import unknown
from ubongo.base.wording import brief
from ubongo.grids.grid import Cell, Form
from ubongo.model.cover_set import CoverSet
from ubongo.model.puzzle import Puzzle, supplies_of
from ubongo.model.shape import grid_of, unchecked_shape
from ubongo.model.tile import fill_of

from . import paint, solids
from .figure import FAINT_INK, Figure, beside, stacked, text, wrapped
from .paint import CELL

_PALE, _DARK = (255, 226, 150), (165, 15, 30)
_KEY = 2 * CELL
_STEPS, _DARKEST_UNDER_INK = 24, 0.55


def heat_map(every: CoverSet[Any, Any], tile: str | None) -> Figure:
    """A panel for each tile; or if the puzzle has only one, for each way in which it lies."""
    puzzle = checks.instance(every.puzzle, Puzzle, "what a drawn set is of")
    supplies, grid = supplies_of(puzzle), grid_of(puzzle.region)
    if tile is not None and checks.instance(tile, str, "a tile's name") not in supplies:
        raise unknown("tile", tile, supplies)
    sums = defaultdict[tuple[str, Form], Counter[Cell]](Counter)
    for placement, times in every.tally().items():
        if tile in (None, placement.tile):
            form = grid.form(placement.cells) if len(supplies) == 1 else ()
            sums[placement.tile, form].update(dict.fromkeys(placement.cells, times))
    limits.at_most(len(sums) * len(puzzle.region), limits.DRAWN_CELLS, "cells to draw")
    panels = []
    for (name, form), heat in sorted(sums.items()):
        own = paint.shown_tiles(puzzle)[name]
        shape = unchecked_shape(form, grid) if form else own.shape
        if grid_of(shape).is_solid:
            key = solids.figure([solids.Block(shape.cells, name, fill_of(own))])
        else:
            (key,) = paint.panels([paint.tile(shape.cells, grid.layer, name, fill_of(own))])
        layers = paint.panels([paint.region(puzzle.region), *_patches(heat, every.count, puzzle)])
        picture = wrapped(layers, 16 * CELL, CELL / 2)
        panels.append(beside([key.within(_KEY, _KEY).centred(_KEY, _KEY), picture], 12))
    covers = f"{every.count:,}" if every.count < 10**30 else brief(every.count)
    title = f"Where each tile lies, in percent of {covers} cover{'s' * (every.count != 1)}"
    note = text("The darkest cell of a panel is its likeliest.", 20, fill=FAINT_INK)
    body = wrapped(panels or paint.panels([paint.region(puzzle.region)]), 45 * CELL, CELL)
    return stacked([text(title, 26), note, body], 14)


def _patches(heat: Counter[Cell], total: int, puzzle: Puzzle) -> list[paint.Patch]:
    grid, most, patches = grid_of(puzzle.region).layer, max(heat.values()), []
    alike = defaultdict[tuple[float, str], list[Cell]](list)
    for cell, times in heat.items():
        percent = min((200 * times + total) // (2 * total), 100 - (times < total))
        alike[_STEPS * times // most / _STEPS, str(percent or "<1")].append(cell)
    for (level, label), cells in sorted(alike.items()):
        mixed = (round(a + level * (b - a)) for a, b in zip(_PALE, _DARK, strict=True))
        patches.append(paint.shading(cells, grid, "#" + bytes(mixed).hex()))
        patches.append(paint.words(cells, grid, label, level > _DARKEST_UNDER_INK))
    return patches
