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

Ring: TypeAlias = tuple[Corner, ...]
Polygon: TypeAlias = tuple[Ring, ...]

LEFT, RIGHT = -1, 1


@lru_cache(2048)
def sides(cell: Cell, grid: FlatGrid) -> tuple[tuple[Corner, Corner], ...]:
    """The two ends of each side of a cell, clockwise."""
    corners = grid.corners(cell)
    return tuple(pairwise((*corners, corners[0])))


def rings(cells: Collection[Cell], grid: FlatGrid, fork: int) -> Iterator[Ring]:
    """The closed boundaries, in reading order of their first corners.

    Where two cells touch only at a corner, a ring has two ways on. A `fork` of `RIGHT` stays with
    its cell, and `LEFT` with its gap.
    """
    every = {side for cell in cells for side in sides(cell, grid)}
    unwalked = {(start, end) for start, end in every if (end, start) not in every}
    ways_on = defaultdict(list)
    for start, end in unwalked:
        ways_on[start].append(end)
    for start, end in sorted(unwalked, key=_reading_order):
        corners = []
        while (start, end) in unwalked:
            unwalked.remove((start, end))
            turn, after = max([(fork * _turn(start, end, way), way) for way in ways_on[end]])
            if turn:
                corners.append(end)
            start, end = end, after
        if corners:
            yield (corners[-1], *corners[:-1])


def polygons(cells: Collection[Cell], grid: FlatGrid) -> tuple[Polygon, ...]:
    """For each connected part, its outer ring and then its holes. No ring touches itself."""
    return tuple(tuple(rings(part, grid, LEFT)) for part in grid.components(sorted(cells)))


@lru_cache(2048)
def _reading_order(side: tuple[Corner, Corner]) -> tuple[int, int, float]:
    """By the start, and then by the heading, clockwise from east."""
    (x, y), (next_x, next_y) = side
    return y, x, math.atan2(next_y - y, next_x - x) % math.tau


@lru_cache(2048)
def _turn(before: Corner, corner: Corner, after: Corner) -> float:
    """The angle by which a path turns to the right at a corner."""
    (x0, y0), (x1, y1), (x2, y2) = before, corner, after
    cross = (x1 - x0) * (y2 - y1) - (y1 - y0) * (x2 - x1)
    return math.atan2(cross, (x1 - x0) * (x2 - x1) + (y1 - y0) * (y2 - y1))
