"""Hexagons with a corner on top. Each row is half a cell further right than the one above.

These are the usual *axial* coordinates. In a text picture a cell is two columns wide, so that the
half is one column:

    (0,0) (0,1) (0,2)             # # #
       (1,0) (1,1) (1,2)           # # #
          (2,0) (2,1) (2,2)         # # #
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from .grid import Cell, Corner
from .sixfold import ROW_HEIGHT, SixfoldGrid

_STEPS_TO_NEIGHBOURS = ((-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0))

# These are the corners of cell (0, 0). In their units a cell is 2 wide and 4 high, and rows are 3
# apart, because the tips of each row reach into the next.
_CORNERS = ((0, 1), (1, 0), (2, 1), (2, 3), (1, 4), (0, 3))


class Hexagonal(SixfoldGrid):
    """The grid of hexagons. Its one object is `HEXAGONAL`."""

    name = "hex"
    units = (1 / 2, ROW_HEIGHT / 3)
    cell_area = ROW_HEIGHT
    chequered = "every other diagonal"

    def neighbours(self, cell: Cell) -> Iterator[Cell]:
        *layer, row, col = cell  # A cover that nobody has checked may give a cell a layer.
        return ((*layer, row + down, col + right) for down, right in _STEPS_TO_NEIGHBOURS)

    def turned_once(self, cell: Cell) -> Cell:
        row, col = cell
        return row + col, -row

    def flipped(self, cell: Cell) -> Cell:
        row, col = cell
        return row, -col - row

    def corners(self, cell: Cell) -> tuple[Corner, ...]:
        row, col = cell
        left = 2 * col + row
        top = 3 * row
        return tuple((left + x, top + y) for x, y in _CORNERS)

    def length(self, offset: Sequence[float]) -> float:
        down, right = offset
        return math.hypot(down * ROW_HEIGHT, right + down / 2)

    def column(self, cell: Cell) -> int:
        row, col = cell
        return 2 * col + row

    def cell_at(self, row: int, column: int) -> Cell | None:
        col, is_between = divmod(column - row, 2)
        return None if is_between else (row, col)


HEXAGONAL = Hexagonal()
