"""The boundary of cells on any flat grid, as rings of corners.

Every ring runs with the cells on its right: clockwise on a screen around a part, and anticlockwise
around a hole.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import TypeAlias

from .grid import Cell, Corner, FlatGrid

Side: TypeAlias = tuple[Corner, Corner]  # Its start and its end.
Ring: TypeAlias = tuple[Corner, ...]
Polygon: TypeAlias = tuple[Ring, ...]  # Its outer ring, and then its holes.

# These are the signs of a turn to each side: see `_turn`.
LEFT = -1
RIGHT = 1

# The tiles and boards of a deck all lie near the origin, so the same cells are outlined again and
# again. This trades memory for working out their sides and angles anew.
_CACHE_SIZE = 2048


@lru_cache(_CACHE_SIZE)
def sides(cell: Cell, grid: FlatGrid) -> tuple[Side, ...]:
    """The sides of a cell, clockwise."""
    corners = grid.corners(cell)
    return tuple(pairwise((*corners, corners[0])))


def rings(cells: Collection[Cell], grid: FlatGrid, fork: int) -> Iterator[Ring]:
    """The closed boundaries of the cells, in reading order of their first corners.

    Where two cells touch only at a corner, a ring can go on in two ways, and `fork` says which it
    takes. With `RIGHT` it keeps going round the same cell, and with `LEFT` it crosses to the other
    cell and so keeps going round the same gap. A ring lists only the corners at which it turns.
    """
    unwalked = _boundary(cells, grid)
    ways_on = defaultdict(list)
    for start, end in unwalked:
        ways_on[start].append(end)
    for start, end in sorted(unwalked, key=_reading_order):
        corners = []
        while (start, end) in unwalked:
            unwalked.remove((start, end))
            choices = [(fork * _turn(start, end, way), way) for way in ways_on[end]]
            angle, next_end = max(choices)
            if angle != 0:
                corners.append(end)
            start, end = end, next_end
        if corners:
            # The walk came to the corner that it began from last, but the ring lists it first.
            yield (corners[-1], *corners[:-1])


def polygons(cells: Collection[Cell], grid: FlatGrid) -> tuple[Polygon, ...]:
    """For each connected part, its outer ring and then its holes. No ring touches itself."""
    parts = grid.components(sorted(cells))
    return tuple(tuple(rings(part, grid, LEFT)) for part in parts)


def _boundary(cells: Collection[Cell], grid: FlatGrid) -> set[Side]:
    """The sides that only one cell has. Two cells that share a side run along it opposite ways."""
    all_sides = {side for cell in cells for side in sides(cell, grid)}
    return {(start, end) for start, end in all_sides if (end, start) not in all_sides}


@lru_cache(_CACHE_SIZE)
def _reading_order(side: Side) -> tuple[int, int, float]:
    """A key that sorts sides by their starts, and then by their headings, clockwise from east."""
    (x, y), (end_x, end_y) = side
    heading = math.atan2(end_y - y, end_x - x) % math.tau
    return y, x, heading


@lru_cache(_CACHE_SIZE)
def _turn(before: Corner, corner: Corner, after: Corner) -> float:
    """The angle by which a path turns to the right at a corner. A left turn is negative."""
    in_x = corner[0] - before[0]
    in_y = corner[1] - before[1]
    out_x = after[0] - corner[0]
    out_y = after[1] - corner[1]
    cross_product = in_x * out_y - in_y * out_x
    dot_product = in_x * out_x + in_y * out_y
    return math.atan2(cross_product, dot_product)
