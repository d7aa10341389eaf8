"""The boundary of flat cells, as rings of `(x, y)` corners.

Cell `(row, col)` is the unit square whose top left corner is `(col, row)`. Every ring runs with
the cells on its right: clockwise on a screen around a part, and anticlockwise around a hole.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TypeAlias

from . import grid
from .grid import Cell

Point: TypeAlias = tuple[int, int]
Ring: TypeAlias = tuple[Point, ...]
Polygon: TypeAlias = tuple[Ring, ...]

_STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1))  # East, south, west, north: each a right turn.
_STARTS = ((0, 0), (1, 0), (1, 1), (0, 1))  # The corner of a cell where each such side begins.
LEFT, RIGHT = -1, 1


def rings(cells: Collection[Cell], fork: int) -> Iterator[Ring]:
    """The closed boundaries, in reading order of their first corners.

    Where two cells touch only at a corner, a ring has two ways on. A `fork` of `RIGHT` stays with
    its cell, and `LEFT` with its gap.
    """
    sides = {
        (row + down, col + across, heading)
        for row, col in cells
        for heading, ((dx, dy), (across, down)) in enumerate(zip(_STEPS, _STARTS, strict=True))
        if (row - dx, col + dy) not in cells
    }
    unwalked = set(sides)
    for y, x, heading in sorted(sides):
        corners = []
        while (y, x, heading) in unwalked:
            unwalked.remove((y, x, heading))
            x, y = x + _STEPS[heading][0], y + _STEPS[heading][1]
            turn = next(t for t in (fork, 0, -fork) if (y, x, (heading + t) % 4) in sides)
            heading = (heading + turn) % 4
            if turn:
                corners.append((x, y))
        if corners:
            yield (corners[-1], *corners[:-1])


def polygons(cells: Collection[Cell]) -> tuple[Polygon, ...]:
    """For each connected part, its outer ring and then its holes. No ring touches itself."""
    return tuple(tuple(rings(set(part), LEFT)) for part in grid.components(sorted(cells)))
