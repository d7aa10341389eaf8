"""Triangles in rows. A cell points up when its row and column add up to an even number.

A shift must keep that, and a turn is about the top corner of cell (0, 0).
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from .grid import Cell, Corner
from .sixfold import ROW_HEIGHT, SixfoldGrid

_CORNERS = (((1, 0), (2, 1), (0, 1)), ((0, 0), (2, 0), (1, 1)))  # By class: up, and down.


class Triangular(SixfoldGrid):
    name = "triangle"
    classes = 2
    units, cell_area = (1 / 2, ROW_HEIGHT), ROW_HEIGHT / 2
    chequered = "the triangles that point one way"

    def class_of(self, cell: Cell) -> int:
        return sum(cell) % 2

    def anchor(self, cell: Cell) -> Cell:
        row, col = cell
        return row, col - self.class_of(cell)

    def neighbours(self, cell: Cell) -> Iterator[Cell]:
        *layer, row, col = cell
        steps = (0, -1), (0, 1), (1 - 2 * self.class_of((row, col)), 0)
        return ((*layer, row + down, col + right) for down, right in steps)

    def turned_once(self, cell: Cell) -> Cell:
        row, col = cell
        x, y = 3 * col, 3 * row + 2 - self.class_of(cell)  # Its centre, in thirds of the units.
        return (x + y) // 6, (x - 3 * y) // 6

    def flipped(self, cell: Cell) -> Cell:
        row, col = cell
        return row, -col

    def corners(self, cell: Cell) -> tuple[Corner, ...]:
        row, col = cell
        return tuple((col + x, row + y) for x, y in _CORNERS[self.class_of(cell)])

    def length(self, offset: Sequence[float]) -> float:
        down, right = offset
        return math.hypot(down * ROW_HEIGHT, right / 2)

    def mark(self, cell: Cell) -> str:
        return "^v"[self.class_of(cell)]


TRIANGULAR = Triangular()
