"""Questions that a screen asks about a layout in progress. None of them needs a search."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import add, sub

from ubongo._base import limits
from ubongo._base.errors import InvalidValue
from ubongo._base.names import unknown, valid_name
from ubongo._grids import grid
from ubongo._grids.grid import Cell

from .puzzle import Placement, Puzzle, as_placements
from .shape import as_cells
from .tile import Tile

_FAR = 2**500  # A longer step counts as this long, so that its length fits in a float.


def tile_at(placements: Iterable[Placement], cell: Sequence[int]) -> Placement | None:
    """The placement that covers a cell, or None. Of several, it is the last: the one on top."""
    [wanted] = as_cells([cell])
    return next((p for p in reversed(as_placements(placements)) if wanted in p.cells), None)


def legal_spots(
    puzzle: Puzzle, placements: Iterable[Placement], tile: str | Tile
) -> tuple[Placement, ...]:
    """Every way to add the tile to a layout, by orientation and then in reading order.

    There is none once all its copies are laid. A legal spot need not lead to a cover: that is the
    question of `can_finish`.
    """
    name = tile.name if isinstance(tile, Tile) else valid_name(tile, "tile")
    kind, free = _room_for(puzzle, placements, name)
    starts = sorted(free)
    spots: list[Placement] = []
    for shape in kind.orientations_in(puzzle.region.dimension) if free else ():
        for cells in _fits(shape.cells, starts, free):
            spots.append(Placement._of(name, cells))
            limits.at_most(len(spots) * len(shape), limits.ENTRIES, "cells in a tile's spots")
    return tuple(spots)


def snap(
    puzzle: Puzzle,
    placements: Iterable[Placement],
    held: Placement,
    offset: Sequence[float] | None = None,
    *,
    within: float | None = None,
) -> Placement | None:
    """The nearest legal spot for a tile in the hand, without turning it, or None.

    The tile hovers over the cells of `held` plus `offset`, which may be fractional, such as
    `(0.4, -1.25)`. `placements` are the other tiles. A spot more than `within` cells away is
    ignored, and of two that are equally near the first in reading order wins.
    """
    cells = limits.instance(held, Placement, "the held tile").cells
    tile, free = _room_for(puzzle, placements, held.tile)
    dimension = puzzle.region.dimension
    drift = [0.0] * dimension if offset is None else _as_offset(offset, dimension)
    reach = math.inf if within is None else limits.finite(within, "within")
    if reach < 0:
        raise InvalidValue(f"within must not be negative, and it is {reach}")
    if not tile._lies_on(cells, dimension):
        raise InvalidValue(f"{held} does not have the shape of tile {tile.name!r} in this puzzle")
    first = min(cells)

    def distance(start: Cell) -> float:
        return math.dist([min(max(step, -_FAR), _FAR) for step in map(sub, start, first)], drift)

    starts = [start for far, start in sorted((distance(c), c) for c in free) if far <= reach]
    return next((Placement._of(held.tile, spot) for spot in _fits(cells, starts, free)), None)


def _as_offset(offset: Sequence[float], dimension: int) -> list[float]:
    parts = limits.listed(offset, max(grid.DIMENSIONS), "coordinates of the offset")
    if len(parts) != dimension:
        raise InvalidValue(f"the offset {limits.brief(offset)} must have {dimension} coordinates")
    return [limits.finite(part, "a coordinate of the offset") for part in parts]


def _room_for(
    puzzle: Puzzle, placements: Iterable[Placement], name: str
) -> tuple[Tile, frozenset[Cell]]:
    """The tile of this name, and the cells open to it: none if no copy is left."""
    supplies = limits.instance(puzzle, Puzzle, "the puzzle")._supplies
    if name not in supplies:
        raise unknown("tile", name, supplies)
    laid = as_placements(placements)
    tile, _, copies = supplies[name]
    if sum(placement.tile == name for placement in laid) >= copies:
        return tile, frozenset()
    return tile, puzzle.region.cells.difference(*(p.cells for p in laid))


def _fits(
    cells: Collection[Cell], starts: Iterable[Cell], free: frozenset[Cell]
) -> Iterator[frozenset[Cell]]:
    """The cells slid so that their first is on each start in turn, wherever all are free."""
    form = grid.anchored(cells)
    for start in starts:
        if all(tuple(map(add, cell, start)) in free for cell in form):
            yield grid.moved(form, start)
