"""The geometry of flat cells in a picture: their corners and centres, and SVG path data for edges.

Every picture starts at the origin, so the same corners and sides keep coming up. The functions
that work on one of them therefore remember their results.
"""

from __future__ import annotations

import math
from collections.abc import Set
from functools import lru_cache
from typing import TypeAlias

from ubongo.grids import outline
from ubongo.grids.grid import Cell, Corner, FlatGrid

from .figure import number
from .stopping import stop_if_asked

CELL = 40  # A cell is this many of a figure's units wide.
BALL_RADIUS = 0.46 * CELL  # Balls are drawn a little apart, so that the necks between them show.

_SEAM_GAP = 3  # A line between two cells stops this far short of each corner.

Point: TypeAlias = tuple[float, float]  # It is x and y, with y growing downwards.


@lru_cache(2048)
def point(corner: Corner, grid: FlatGrid) -> Point:
    """Where a corner of the grid is drawn."""
    stop_if_asked()  # A large region has many more corners than are remembered.
    x, y = grid.point(corner)
    return x * CELL, y * CELL


@lru_cache(2048)
def centre(cell: Cell, grid: FlatGrid) -> tuple[int, int]:
    """Where the middle of a cell is drawn, to the nearest unit."""
    points = [point(corner, grid) for corner in grid.corners(cell)]
    xs, ys = zip(*points, strict=True)
    return round(sum(xs) / len(xs)), round(sum(ys) / len(ys))


def boundary(cells: Set[Cell], grid: FlatGrid, inset: float) -> str:
    """Path data for the edge of the cells and of their holes, `inset` inside the true edge."""
    stop_if_asked()
    loops = []
    for ring in outline.rings(cells, grid, outline.RIGHT):
        previous_corners = ring[-1:] + ring[:-1]
        next_corners = ring[1:] + ring[:1]
        bends = zip(previous_corners, ring, next_corners, strict=True)
        points = [_inset_corner(bend, grid, inset) for bend in bends]
        loops.append(f"M{'L'.join(points)}Z")
    return "".join(loops)


def discs(cells: Set[Cell], grid: FlatGrid, radius: float) -> str:
    """Path data for a circle around the middle of each cell."""
    stop_if_asked()
    half_circle = f"a{number(radius)} {number(radius)} 0 0 1 0"
    circle = f"m0 {number(-radius)}{half_circle} {number(2 * radius)}"
    circle += f"{half_circle} {number(-2 * radius)}Z"
    centres = [centre(cell, grid) for cell in sorted(cells)]
    return "".join(f"M{x} {y}{circle}" for x, y in centres)


def necks(cells: Set[Cell], grid: FlatGrid) -> str:
    """Path data for a line between the middles of each two neighbours. It may be empty."""
    lines = []
    for cell in sorted(cells):
        stop_if_asked()
        x, y = centre(cell, grid)
        for other in grid.neighbours(cell):
            if other > cell and other in cells:
                other_x, other_y = centre(other, grid)
                lines.append(f"M{x} {y}{_line(other_x - x, other_y - y)}")
    return "".join(lines)


def seams(cells: Set[Cell], grid: FlatGrid) -> str:
    """Path data for the lines between neighbouring cells. It is empty if there are none."""
    sides: set[tuple[Corner, Corner]] = set()
    for cell in cells:
        stop_if_asked()
        sides.update(outline.sides(cell, grid))
    # Each cell's sides run clockwise, so a side that two cells share is there in both directions.
    shared = [(start, end) for start, end in sides if start < end and (end, start) in sides]
    return "".join([_seam(side, grid) for side in sorted(shared)])


@lru_cache(2048)
def _inset_corner(bend: tuple[Corner, Corner, Corner], grid: FlatGrid, inset: float) -> str:
    """Path data for the middle of three corners, moved to where its sides meet once inset."""
    before, corner, after = (point(each, grid) for each in bend)
    in_x, in_y = _heading(before, corner)
    out_x, out_y = _heading(corner, after)
    # The inside is to the right of a heading (x, y), which is towards (-y, x). The corner moves
    # along the sum of those two directions, as in a mitre joint: further where the bend is sharper.
    reach = inset / (1 + in_x * out_x + in_y * out_y)
    x, y = corner
    return f"{number(x - (in_y + out_y) * reach)} {number(y + (in_x + out_x) * reach)}"


@lru_cache(2048)
def _seam(side: tuple[Corner, Corner], grid: FlatGrid) -> str:
    """Path data for a line along one side of a cell, which stops a little short of its corners."""
    start = point(side[0], grid)
    end = point(side[1], grid)
    x, y = start
    dx, dy = _heading(start, end)
    length = math.dist(start, end) - 2 * _SEAM_GAP
    move = f"M{number(x + _SEAM_GAP * dx)} {number(y + _SEAM_GAP * dy)}"
    return move + _line(dx * length, dy * length)


def _heading(start: Point, end: Point) -> Point:
    """The vector of length 1 that points from `start` towards `end`."""
    length = math.dist(start, end)
    return (end[0] - start[0]) / length, (end[1] - start[1]) / length


def _line(dx: float, dy: float) -> str:
    """The shortest path data for a straight step."""
    if dx == 0:
        return f"v{number(dy)}"
    if dy == 0:
        return f"h{number(dx)}"
    return f"l{number(dx)} {number(dy)}"
