"""Triangles in rows. A cell points up when its row and column add up to an even number.

    ^v^v      (0,0) (0,1) (0,2) (0,3)
    v^v^      (1,0) (1,1) (1,2) (1,3)

Class 0 points up and class 1 points down. A shift must keep each cell in its class, so its row and
column must have an even sum. A turn is about the top corner of cell (0, 0).
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from .grid import Cell, Corner
from .sixfold import ROW_HEIGHT, SixfoldGrid

_UP = 0

# In the units of these corners a triangle is 2 wide and 1 high, and columns are 1 apart.
_CORNERS_BY_CLASS = (
    ((1, 0), (2, 1), (0, 1)),
    ((0, 0), (2, 0), (1, 1)),
)
_MARKS_BY_CLASS = "^v"


class Triangular(SixfoldGrid):
    """The grid of triangles. Its one object is `TRIANGULAR`."""

    name = "triangle"
    classes = 2
    units = (1 / 2, ROW_HEIGHT)
    cell_area = ROW_HEIGHT / 2
    chequered = "the triangles that point one way"

    def class_of(self, cell: Cell) -> int:
        return sum(cell) % 2

    def anchor(self, cell: Cell) -> Cell:
        """The cell itself if it points up, and otherwise the one to its left."""
        row, col = cell
        return row, col - self.class_of(cell)

    def neighbours(self, cell: Cell) -> Iterator[Cell]:
        *layer, row, col = cell  # A cover that nobody has checked may give a cell a layer.
        across_the_base = 1 if self.class_of((row, col)) == _UP else -1
        steps = ((0, -1), (0, 1), (across_the_base, 0))
        return ((*layer, row + down, col + right) for down, right in steps)

    def turned_once(self, cell: Cell) -> Cell:
        """Turn the cell's centre, and see which cell it lands in.

        The centre is measured from the pivot in thirds of the `units`, which makes it whole: it is
        two thirds of the way down a cell that points up, and one third down the others. In these
        units a sixth of a turn takes (x, y) to ((x - 3y) / 2, (x + y) / 2). A further division by
        3, rounded down, gives the column and the row.
        """
        row, col = cell
        x = 3 * col
        y = 3 * row + 2 - self.class_of(cell)
        return (x + y) // 6, (x - 3 * y) // 6

    def flipped(self, cell: Cell) -> Cell:
        row, col = cell
        return row, -col

    def scaled(self, cell: Cell, factor: int) -> Iterator[Cell]:
        row, col = cell
        # Every cell moves right by the same even number, so that (0, 0) gets no negative column.
        middle = col * factor + 2 * (factor // 2)
        for down in range(factor):
            reach = down if self.class_of(cell) == _UP else factor - 1 - down
            for column in range(middle - reach, middle + reach + 1):
                yield row * factor + down, column

    def corners(self, cell: Cell) -> tuple[Corner, ...]:
        row, col = cell
        return tuple((col + x, row + y) for x, y in _CORNERS_BY_CLASS[self.class_of(cell)])

    def length(self, offset: Sequence[float]) -> float:
        down, right = offset
        return math.hypot(down * ROW_HEIGHT, right / 2)

    def mark(self, cell: Cell) -> str:
        return _MARKS_BY_CLASS[self.class_of(cell)]


TRIANGULAR = Triangular()
