"""Questions that a screen asks about a layout in progress. None of them needs a search."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from operator import sub

from ubongo.base import checks, limits
from ubongo.base.control import Cancel, Control, OnProgress, watched
from ubongo.base.errors import InvalidValue
from ubongo.base.names import unknown, valid_name
from ubongo.base.wording import brief
from ubongo.grids.grid import Cell
from ubongo.grids.known import BY_DIMENSION
from ubongo.model.cells import as_cell
from ubongo.model.placement import Placement, as_placements, unchecked_placement
from ubongo.model.puzzle import Puzzle, bans_of, supplies_of, with_clues
from ubongo.model.shape import grid_of
from ubongo.model.spot_sets import fitting
from ubongo.model.tile import Tile, lies_on

# A coordinate may be too large for a float. A longer step counts as this long, so that it fits.
_LONGEST_STEP = 2**500


def tile_at(placements: Iterable[Placement], cell: Sequence[int]) -> Placement | None:
    """The placement that covers a cell, or None. Of several, it is the last: the one on top."""
    wanted = as_cell(cell)
    for placement in reversed(as_placements(placements)):
        if wanted in placement.cells:
            return placement
    return None


def legal_spots(
    puzzle: Puzzle,
    placements: Iterable[Placement],
    tile: str | Tile,
    *,
    timeout: float | None = None,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> tuple[Placement, ...]:
    """Every way to add the tile to a layout, by orientation and then in reading order.

    There is none once all its copies are laid. A legal spot need not lead to a cover: that is the
    question of `can_finish`. The other arguments are those of `solve`.
    """
    control = Control(timeout=timeout, cancel=cancel, progress=progress)
    name = tile.name if isinstance(tile, Tile) else valid_name(tile, "tile")
    puzzles_tile, free = _room_for(puzzle, placements, name)
    grid = grid_of(puzzle.region)
    spots: list[Placement] = []
    for form, starts in fitting(puzzles_tile, free, grid, control):
        total_area = (len(spots) + len(starts)) * len(form)
        limits.at_most(total_area, limits.ENTRIES, "cells in a tile's spots")
        banned = bans_of(puzzle).starts.get((name, form), ())
        for start in watched(starts, control):
            if start not in banned:
                spots.append(unchecked_placement(name, grid.laid(form, start)))
    return tuple(spots)


def snap(
    puzzle: Puzzle,
    placements: Iterable[Placement],
    held: Placement,
    offset: Sequence[float] | None = None,
    *,
    within: float | None = None,
    timeout: float | None = None,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> Placement | None:
    """The nearest legal spot for a tile in the hand, without turning it, or None.

    The tile hovers over the cells of `held` plus `offset`, which may be fractional, such as
    `(0.4, -1.25)`. `placements` are the other tiles; if they hold every copy of this one, then
    `held` is the copy that is being moved. A spot more than `within` cells away is ignored, and of
    two that are equally near the first in reading order wins. The other arguments are those of
    `solve`.
    """
    control = Control(timeout=timeout, cancel=cancel, progress=progress)
    cells = checks.instance(held, Placement, "the held tile").cells
    others = list(as_placements(placements))
    tile, free = _room_for(puzzle, others, held.tile)
    if not free and held in others:  # No other copy is left, so it is this one that is being moved.
        others.remove(held)
        tile, free = _room_for(puzzle, others, held.tile)
    grid = grid_of(puzzle.region)
    drift = [0.0] * grid.dimension if offset is None else _as_offset(offset, grid.dimension)
    reach = _as_reach(within)
    if not lies_on(tile, cells, grid):
        raise InvalidValue(f"{held} does not have the shape of tile {tile.name!r} in this puzzle")
    held_start = min(cells)

    def distance(start: Cell) -> float:
        """How far the hovering tile must move for its first cell to lie on `start`."""
        steps = map(_clamped, map(sub, start, held_start))
        return grid.length(list(map(sub, steps, drift)))

    form, starts = next(fitting(tile, free, grid, control, only=grid.form(cells)))
    banned = bans_of(puzzle).starts.get((tile.name, form), ())
    allowed = (start for start in watched(starts, control) if start not in banned)
    nearest = min(allowed, key=distance, default=None)
    if nearest is None or distance(nearest) > reach:
        return None
    return unchecked_placement(held.tile, grid.laid(form, nearest))


def _clamped(step: int) -> int:
    return min(max(step, -_LONGEST_STEP), _LONGEST_STEP)


def _as_reach(within: float | None) -> float:
    """A user's `within`, checked. None is no limit."""
    if within is None:
        return math.inf
    reach = checks.finite(within, "within")
    if reach < 0:
        raise InvalidValue(f"within must not be negative, and it is {reach}")
    return reach


def _as_offset(offset: Sequence[float], dimension: int) -> list[float]:
    """A user's offset, checked. Unlike a cell, it may be fractional."""
    parts = checks.listed(offset, max(BY_DIMENSION), "coordinates of the offset")
    if len(parts) != dimension:
        raise InvalidValue(f"the offset {brief(offset)} must have {dimension} coordinates")
    return [checks.finite(part, "a coordinate of the offset") for part in parts]


def _room_for(
    puzzle: Puzzle, placements: Iterable[Placement], name: str
) -> tuple[Tile, list[Cell]]:
    """The tile of this name, and the cells open to it in reading order: none if no copy is left."""
    supplies = supplies_of(checks.instance(puzzle, Puzzle, "the puzzle"))
    if name not in supplies:
        raise unknown("tile", name, supplies)
    laid = with_clues(puzzle, as_placements(placements))
    tile = supplies[name].tile
    copies_laid = sum(placement.tile == name for placement in laid)
    if copies_laid >= supplies[name].high:
        return tile, []
    free = puzzle.region.cells.difference(*(placement.cells for placement in laid))
    return tile, sorted(free)
