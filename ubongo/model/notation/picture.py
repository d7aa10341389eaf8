"""Reads a text picture of cells, such as "##./###".

A picture has a mark for each cell, and one for each gap. A newline or "/" ends a row, and "|" or a
line of "=" ends a layer. A ";" starts a comment, unless the picture is a spreadsheet's.

Mistakes are collected and not raised, so that a file's reader can report them all, by line.
"""

from __future__ import annotations

from ubongo.base import limits
from ubongo.grids.grid import Cell, Grid

from . import ambiguities, sheet, staggered
from .rows import MOST_MISTAKES, Mistake, layers_of
from .sheet import FILLED, GAPS

_MOST_STRAYS_SHOWN = 5


def read(
    text: str, grid: Grid, *, after_quotes: bool = False, others: str = ""
) -> tuple[dict[Cell, str], list[Mistake]]:
    """The mark on each cell of a picture, and all that is wrong with the picture.

    A line that names the grid has been taken off already, by `grid_line.read`.
    `others` are further characters that stand for cells, such as the names of tiles.
    `after_quotes` says that the text may begin right after the opening quotes of a string, so that
    its first row need not be indented like the rest.
    """
    limits.at_most(len(text), limits.GRID_CELLS, "characters in a picture")
    if grid.is_staggered:
        return staggered.read(text, grid.layer, others)
    # A sheet is tried first, so that "1;0" is two fields, and not a cell with a comment.
    text = sheet.as_picture(text, sheet.SEPARATORS, others) or text
    return _read_squares(text, FILLED + others, after_quotes, grid.is_solid)


def _read_squares(
    text: str, filled: str, after_quotes: bool, is_always_solid: bool
) -> tuple[dict[Cell, str], list[Mistake]]:
    """What `read` returns, for squares, cubes or balls whose cells are marked `filled`."""
    layers = list(layers_of(text))
    is_solid = is_always_solid or len(layers) > 1
    cells: dict[Cell, str] = {}
    mistakes = ambiguities.layers_side_by_side(text) + ambiguities.doubtful_comment(text)
    for depth, layer in enumerate(layers):
        # The last layer may have no rows: "##|" is how a solid of just one layer is written.
        if not layer.rows and depth < len(layers) - 1:
            cause = f"layer {depth + 1} has no rows; write '.' for a gap"
            mistakes.append(Mistake(layer.last_line, cause))
        mistakes += ambiguities.uneven_indent(layer.rows, after_quotes)
        for number, row in enumerate(layer.rows):
            for col, mark in enumerate(row.marks):
                if mark in filled:
                    cell = (depth, number, col) if is_solid else (number, col)
                    cells[cell] = mark
            limits.at_most(len(cells), limits.CELLS, "cells in a picture")
            if fault := _fault_of_row(row.marks, filled):
                mistakes.append(Mistake(row.line, f"row {number + 1} {fault}"))
            if len(mistakes) >= MOST_MISTAKES:
                break
        if len(mistakes) >= MOST_MISTAKES:
            break
    if not cells and not mistakes:
        mistakes.append(Mistake(1, "the picture has no cells; write '#' for a cell"))
    return cells, mistakes


def _fault_of_row(marks: str, filled: str) -> str | None:
    """What is wrong with a row's marks, in words that follow "row 2"; or None.

    A blank line between rows is refused, since it could be an empty row or the end of a layer. A
    space within a row is a stray like any other, since "# #" could have a gap or not.
    """
    if not marks:
        return "is blank; write '.' for an empty row, or '=' between layers"
    strays = [mark for mark in dict.fromkeys(marks) if mark not in filled + GAPS]
    if not strays:
        return None
    shown = ", ".join(map(repr, strays[:_MOST_STRAYS_SHOWN]))
    column = marks.index(strays[0]) + 1
    fault = f"has a stray {shown} in column {column}; write '#' for a cell and '.' for a gap"
    if any(stray in sheet.SEPARATORS for stray in strays):
        fault += f"; {sheet.DEFINITION}"
    return fault
