"""Fits one board of a printed set to the paper: its region and table, and its solutions."""

from __future__ import annotations

import math
from collections.abc import Container, Sequence
from typing import NamedTuple

from ubongo.base.arrays import chunked
from ubongo.decks.audit.findings import TaskReport
from ubongo.model.deck import Board
from ubongo.render.boards import region_figures, table_rows
from ubongo.render.figure import Figure, in_columns, lines, paragraph, shortened, stacked, text
from ubongo.render.layouts import cover_figure
from ubongo.render.pages import GAP, MM, Paper, sized
from ubongo.render.paths import CELL
from ubongo.solving.encoding.area import reason_for_no_cover

# The solutions have cells of this size, and so does a table that has pages of its own.
_SMALL_CELL_MM = 4
# Such a table has two columns if they would be less than this many pages wide, before it is shrunk.
_WIDEST_TWO_COLUMNS = 1.4
# A table goes on its region's page if the room left there is over this share of the height that
# the table would have with small cells.
_LEAST_SHARE_OF_HEIGHT = 0.7
# On that page it has up to this many columns, and its rows are stretched by up to this factor.
_MOST_COLUMNS = 3
_MOST_STRETCH = 2

_SOLUTION_GAP = 3 * MM
# The words for a task with no solution take no more room in their line than six small cells do.
_WIDEST_REASON = 6 * _SMALL_CELL_MM * MM


def board_figures(
    board: Board, paper: Paper, cell_mm: float, tint: float, struck: Container[int] = ()
) -> list[Figure]:
    """A board's figures from top to bottom: its region at true size, and then its table.

    If the table is legible in the room under the region, it fills that room. Otherwise it runs on
    over further pages. The rolls in `struck` are struck out.
    """
    panels = [sized(panel, cell_mm) for panel in region_figures(board.region)]
    region = list(lines(panels, paper.width, GAP))
    # One unit is kept in hand, so that rounding cannot push the table on to the next page.
    room = paper.height - sum(line.height + GAP for line in region) - 1

    rows = table_rows(board, tint=tint, struck=struck)
    small_rows = [sized(row, _SMALL_CELL_MM) for row in rows]
    small_columns = 2 if 2 * small_rows[0].width < _WIDEST_TWO_COLUMNS * paper.width else 1
    if room > _LEAST_SHARE_OF_HEIGHT * in_columns(small_rows, small_columns, GAP).height:
        space = _Space(paper.width, room, cell_mm)
        columns = space.best_columns(rows)
        row_height = space.row_height_to_fill(rows, columns)
        if row_height is not None:
            rows = table_rows(board, tint=tint, struck=struck, height=row_height)
        table = [space.fitted(rows, columns)]
    else:
        table = _table_on_pages(small_rows, small_columns, paper)
    return [figure.centred(paper.width, figure.height) for figure in region + table]


class _Space(NamedTuple):
    """The room for a table under its region. The table's cells may be up to `cell_mm` wide."""

    width: float
    height: float
    cell_mm: float

    def best_columns(self, rows: list[Figure]) -> int:
        """The number of columns that lets a table of these rows be drawn largest."""
        choices = range(1, min(len(rows), _MOST_COLUMNS) + 1)
        return max(choices, key=lambda columns: self._scale(in_columns(rows, columns, CELL)))

    def row_height_to_fill(self, rows: list[Figure], columns: int) -> float | None:
        """How high to draw the rows so that they fill the space, or None if they do already."""
        scale = self._scale(in_columns(rows, columns, CELL))
        rows_in_a_column = math.ceil(len(rows) / columns)
        room_for_a_row = self.height / scale / rows_in_a_column
        highest = max(row.height for row in rows)
        if room_for_a_row <= highest:
            return None
        return min(room_for_a_row, _MOST_STRETCH * highest)

    def fitted(self, rows: list[Figure], columns: int) -> Figure:
        """The table of these rows, as large as it may be."""
        table = in_columns(rows, columns, CELL)
        return table.scaled(self._scale(table))

    def _scale(self, table: Figure) -> float:
        true_size = self.cell_mm * MM / CELL
        return min(self.width / table.width, self.height / table.height, true_size)


def _table_on_pages(rows: list[Figure], columns: int, paper: Paper) -> list[Figure]:
    """A long table, cut into a figure for each page."""
    highest = max(row.height for row in rows)
    rows_in_a_column = max(1, int(paper.height // highest))
    pages = chunked(rows, columns * rows_in_a_column)
    return [paper.fitted(in_columns(page_rows, columns, GAP)) for page_rows in pages]


def solution_figures(tasks: Sequence[TaskReport], paper: Paper, tint: float) -> list[Figure]:
    """The small covers of one board's tasks, in lines that stay together if they fit on a page."""
    solutions = [_solution_figure(task, paper, tint) for task in tasks]
    solution_lines = list(lines(solutions, paper.width, _SOLUTION_GAP))
    space_after = Figure(0, MM)
    whole = stacked([*solution_lines, space_after], _SOLUTION_GAP)
    return [whole] if whole.height <= paper.height else solution_lines


def _solution_figure(task: TaskReport, paper: Paper, tint: float) -> Figure:
    """A task's board and roll, above its cover or the reason why it has none."""
    label = text(f"{shortened(task.board, 16)}: {task.roll}", 3 * MM, bold=True)
    if task.cover is None:
        reason = reason_for_no_cover(task.refutation.puzzle) if task.refutation else task.reason
        words = paragraph(f"No solution: {reason}", columns=16, size=2.4 * MM)
        return stacked([label, words.with_width(min(words.width, _WIDEST_REASON))], gap=MM)
    cover = sized(cover_figure(task.cover, tint=tint), _SMALL_CELL_MM)
    return paper.fitted(stacked([label, cover], gap=MM / 2))
