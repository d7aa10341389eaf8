"""The square grid. Cell `(row, col)` is the unit square whose top left corner is `(col, row)`."""

from __future__ import annotations

from collections.abc import Collection

from .box import BoxGrid
from .grid import Cell, Corner, FlatGrid, Form


class Square(BoxGrid, FlatGrid):
    """The grid of squares. Its one object is `SQUARE`."""

    turns = 4

    def form(self, cells: Collection[Cell]) -> Form:
        """What `Grid.form` gives, but twice as fast, since every verification passes here."""
        ordered = sorted(cells)
        if not ordered or len(ordered[0]) != self.dimension:
            return ()
        first_row, first_col = ordered[0]
        steps = []
        for row, col in ordered:  # A comprehension is a third slower on Python 3.11.
            steps.append((row - first_row, col - first_col))
        return tuple(steps)

    def turned(self, cell: Cell, turns: int) -> Cell:
        row, col = cell
        by_turns = ((row, col), (col, -row), (-row, -col), (-col, row))
        return by_turns[turns % self.turns]

    def flipped(self, cell: Cell) -> Cell:
        row, col = cell
        return row, -col

    def corners(self, cell: Cell) -> tuple[Corner, ...]:
        y, x = cell
        return (x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)


SQUARE = Square()
