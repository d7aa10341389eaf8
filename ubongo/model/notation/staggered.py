"""Reads a text picture of hexagons or triangles, in which a mark's text column says where it is.

Only every other column holds a hexagon, and only every other column a triangle that points up. But
people begin a picture wherever they like, and indent it. So these are all good pictures:

    # #        # #        ^v^       v^v
     # #      # #

Each is read either as it stands or one column further right, and its first mark that fits only one
of those two *shifts* settles which. A later mark that needs the other shift is off the grid.
"""

from __future__ import annotations

from ubongo.base import limits
from ubongo.grids.grid import Cell, FlatGrid

from . import ambiguities
from .rows import MOST_MISTAKES, Mistake, staggered_rows_of
from .sheet import FILLED, GAPS


def read(text: str, grid: FlatGrid, others: str) -> tuple[dict[Cell, str], list[Mistake]]:
    """The mark on each cell, and all that is wrong with the picture: see `picture.read`."""
    rows = staggered_rows_of(text)
    mistakes = ambiguities.doubtful_comment(text)
    reader = _Reader(grid, others)
    for number, row in enumerate(rows):
        if cause := reader.read_row(number, row.marks):
            mistakes.append(Mistake(row.line, f"row {number + 1} {cause}"))
        if len(mistakes) >= MOST_MISTAKES:
            break
    cells = reader.cells()
    if not cells and not mistakes:
        mistakes.append(
            Mistake(1, f"the picture has no cells; write {grid.mark((0, 0))!r} for one")
        )
    return cells, mistakes


class _Reader:
    """Collects a picture's marks row by row, while it narrows down the shift."""

    def __init__(self, grid: FlatGrid, others: str) -> None:
        self._grid = grid
        self._others = others
        self._grids_marks = "".join(grid.mark((0, col)) for col in range(grid.classes))
        self._meanings = _meanings(self._grids_marks)
        self._shifts = [0, 1]  # These are the shifts that fit every mark so far.
        self._marks: dict[tuple[int, int], str] = {}  # By row and text column, before any shift.

    def read_row(self, row: int, marks: str) -> str | None:
        """Take in a row, as far as its first fault. Return that fault in words, or None."""
        if not marks:
            return "is blank; write '.' for an empty row"
        for column, mark in enumerate(marks):
            if mark == " ":
                continue
            shifts = [shift for shift in self._shifts if self._fits(mark, row, column + shift)]
            if not shifts:
                return f"has {mark!r} in column {column + 1}, which {self._why_not(mark)}"
            self._shifts = shifts
            if mark in self._others or mark not in GAPS:
                self._marks[row, column] = mark
            limits.at_most(len(self._marks), limits.CELLS, "cells in a picture")
        return None

    def cells(self) -> dict[Cell, str]:
        """The mark on each cell. If both shifts still fit, the picture is taken as it stands."""
        shift = self._shifts[0]
        cells = {}
        for (row, column), mark in self._marks.items():
            cell = self._grid.cell_at(row, column + shift)
            assert cell is not None  # The shift fits every mark that was kept.
            cells[cell] = mark
        return cells

    def _fits(self, mark: str, row: int, column: int) -> bool:
        """Whether the grid has a cell at this place, and the mark may stand for that cell."""
        cell = self._grid.cell_at(row, column)
        if cell is None:
            return False
        return self._suits_any_cell(mark) or self._meanings.get(mark) == self._grid.mark(cell)

    def _suits_any_cell(self, mark: str) -> bool:
        """A gap or a tile's name does not say which way a triangle points."""
        return mark in GAPS or mark in self._others

    def _why_not(self, mark: str) -> str:
        if self._suits_any_cell(mark) or mark in self._meanings:
            return f"is off the {self._grid.name} grid"
        return f"is none of {self._grids_marks + '.'!r}"


def _meanings(grids_marks: str) -> dict[str, str]:
    """For each mark that people may type for a cell, the grid's own mark that it stands for.

    A hexagon may be marked in any way that a square may, and a "v" may be a capital.
    """
    if grids_marks == "#":
        return dict.fromkeys(FILLED, "#")
    return {mark: mark.lower() for mark in grids_marks + grids_marks.upper()}
