"""Hexagons with a corner on top. Each row is half a cell further right than the one above."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from .grid import Cell, Corner
from .sixfold import ROW_HEIGHT, SixfoldGrid

_STEPS = ((-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0))
_CORNERS = ((0, 1), (1, 0), (2, 1), (2, 3), (1, 4), (0, 3))


class Hexagonal(SixfoldGrid):
    name = "hex"
    units, cell_area = (1 / 2, ROW_HEIGHT / 3), ROW_HEIGHT
    chequered = "every other diagonal"

    def neighbours(self, cell: Cell) -> Iterator[Cell]:
        *layer, row, col = cell
        return ((*layer, row + down, col + right) for down, right in _STEPS)

    def turned_once(self, cell: Cell) -> Cell:
        row, col = cell
        return row + col, -row

    def flipped(self, cell: Cell) -> Cell:
        row, col = cell
        return row, -col - row

    def corners(self, cell: Cell) -> tuple[Corner, ...]:
        row, col = cell
        return tuple((2 * col + row + x, 3 * row + y) for x, y in _CORNERS)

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
