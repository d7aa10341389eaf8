"""Makes placements of the cells that bear a tile's label.

Cells with one label may be several copies of the tile that touch, as in "DDDD". They are accepted
if copies fill them in just one way. "DD/DD" is refused, since the dominoes could lie either way.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from ubongo.base.errors import InvalidValue
from ubongo.base.wording import brief
from ubongo.grids.grid import Cell, Grid
from ubongo.grids.known import grid_for
from ubongo.model.placement import Placement, unchecked_placement
from ubongo.model.tile import Supply, Tile, forms_on

# Telling copies apart is a tiling puzzle of its own, and reading a picture must stay quick. So the
# search gives up after taking back this many cells, and the user is asked to label the copies.
_MOST_CELLS_TAKEN_BACK = 100_000


class _Fillings(NamedTuple):
    """Up to two ways to fill some cells with copies of a tile. A way lists each copy's cells."""

    ways: list[list[frozenset[Cell]]]
    are_all: bool  # The search ran to its end, so there is no other way.


def clues_in(labels: Mapping[Cell, str], tiles: Mapping[str, Tile], named: Grid) -> list[Placement]:
    """The placements that the labels of `tiles` show. Each label must show them in just one way."""
    grid = grid_for(labels, named)
    cells_by_label = defaultdict(list)
    for cell, label in labels.items():
        if label in tiles:
            cells_by_label[label].append(cell)
    clues = []
    for label, cells in cells_by_label.items():
        tile = tiles[label]
        for part in _parts(tile, cells, grid):
            for copy in _only_filling(tile, label, part, grid):
                clues.append(unchecked_placement(tile.name, copy))
    return clues


def has_a_copy(supply: Supply, cells: Collection[Cell], grid: Grid) -> bool:
    """Whether some connected part of the cells can be filled by the copies that a tile has."""
    if not cells:
        return False
    tile = supply.tile
    for part in _parts(tile, cells, grid):
        copies, cells_over = divmod(len(part), len(tile.shape))
        if copies <= supply.high and not cells_over and _fillings(tile, part, grid).ways:
            return True
    return False


def _parts(tile: Tile, cells: Collection[Cell], grid: Grid) -> Iterable[Collection[Cell]]:
    """The cells of one label, in groups that no copy of the tile can lie across."""
    return grid.components(cells) if tile.shape.is_connected else [cells]


def _only_filling(
    tile: Tile, label: str, cells: Collection[Cell], grid: Grid
) -> list[frozenset[Cell]]:
    """The cells of each copy of the tile. It is an error unless they fill `cells` in one way."""
    ways, are_all = _fillings(tile, cells, grid)
    subject = f"the cells marked {brief(label)}, from {min(cells)},"
    if not are_all:
        verb = "are copies of" if len(ways) > 1 else "could be"
        advice = "mark copies that touch as D, d, D2, D3"
        raise InvalidValue(f"{subject} {verb} tile {tile.name!r} in more than one way; {advice}")
    if not ways:
        raise InvalidValue(f"{subject} do not have the shape of tile {tile.name!r}")
    return ways[0]


def _fillings(tile: Tile, cells: Collection[Cell], grid: Grid) -> _Fillings:
    """Search for two ways to fill the cells, by backtracking on the first cell that is free.

    The search keeps its own stack, because there may be more copies than Python can recurse.
    """
    ordered = sorted(cells)
    free = set(cells)
    laid: list[frozenset[Cell]] = []
    ways: list[list[frozenset[Cell]]] = []
    cells_taken_back = 0
    # Each level has the index of the cell that it must cover, and the copies still to try there.
    stack = [(0, _copies_starting_on(ordered[0], tile, grid))]
    while stack and len(ways) < 2 and cells_taken_back < _MOST_CELLS_TAKEN_BACK:
        index, untried = stack[-1]
        copy = next(filter(free.issuperset, untried), None)
        if copy is None:
            stack.pop()
        else:
            free -= copy
            laid.append(copy)
            if free:
                while ordered[index] not in free:
                    index += 1
                stack.append((index, _copies_starting_on(ordered[index], tile, grid)))
                continue
            ways.append(laid.copy())
        # After a dead end or a whole filling, the last copy is taken back.
        if laid:
            free |= laid.pop()
        cells_taken_back += len(tile.shape)
    return _Fillings(ways, are_all=not stack)


def _copies_starting_on(start: Cell, tile: Tile, grid: Grid) -> Iterator[frozenset[Cell]]:
    """The cells of the tile in each orientation whose first cell can lie on `start`."""
    for form in forms_on(tile, grid):
        if grid.class_of(form[0]) == grid.class_of(start):
            yield frozenset(grid.laid(form, start))
