"""Text pictures of cells, read."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from ubongo.base import limits
from ubongo.grids.grid import Cell, FlatGrid

from . import sheet
from .sheet import FILLED, GAPS

_MOST_MISTAKES = 100
_A_SHEET = "a sheet has equally many fields on each line, each one mark or empty"


class Mistake(NamedTuple):
    """Something wrong in a picture, and its line in the text, counted from 1."""

    line: int
    cause: str


class _Row(NamedTuple):
    line: int
    indent: str
    marks: str


def read(
    text: str, grid: FlatGrid, *, after_quotes: bool = False, others: str = ""
) -> tuple[dict[Cell, str], list[Mistake]]:
    """A picture's cells with their marks, which may be `others`; and all that is wrong with it.

    A ";" starts a comment, unless the picture is a sheet. A first row that may come `after_quotes`
    need not be indented like the rest.
    """
    limits.at_most(len(text), limits.GRID_CELLS, "characters in a picture")
    if grid.is_staggered:
        return _read_staggered(text, grid, others)
    text = sheet.as_picture(text, sheet.SEPARATORS, others) or text
    layers = list(_layers(text))
    cells, filled = dict[Cell, str](), FILLED + others
    mistakes = _side_by_side(text) + _marks_as_comments(text)
    for depth, (rows, last_line) in enumerate(layers):
        if not rows and depth < len(layers) - 1:
            mistakes.append(
                Mistake(last_line, f"layer {depth + 1} has no rows; write '.' for a gap")
            )
        mistakes += _uneven_indent(rows, after_quotes)
        for number, row in enumerate(rows):
            place = (depth, number) if len(layers) > 1 else (number,)
            cells |= {(*place, col): mark for col, mark in enumerate(row.marks) if mark in filled}
            limits.at_most(len(cells), limits.CELLS, "cells in a picture")
            if cause := _wrong_marks(row.marks, filled):
                mistakes.append(Mistake(row.line, f"row {number + 1} {cause}"))
            if len(mistakes) >= _MOST_MISTAKES:
                return cells, mistakes
        if len(mistakes) >= _MOST_MISTAKES:
            break
    if not cells and not mistakes:
        mistakes.append(Mistake(1, "the picture has no cells; write '#' for a cell"))
    return cells, mistakes


def _read_staggered(
    text: str, grid: FlatGrid, others: str
) -> tuple[dict[Cell, str], list[Mistake]]:
    """Spaces count here. By its first mark, a picture may count as one column further right."""
    rows = _trimmed(
        [
            _Row(number, "", part.rstrip())
            for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1)
            if not line.lstrip().startswith(";")
            for part in line.partition(";")[0].rstrip().removesuffix("/").split("/")
        ]
    )
    limits.at_most(len(rows), 2 * limits.EXTENT, "rows in a picture")
    own = "".join(dict.fromkeys(grid.mark((0, col)) for col in range(grid.classes)))
    meanings = (
        dict.fromkeys(FILLED, "#") if own == "#" else {m: m.lower() for m in own + own.upper()}
    )
    marks, mistakes, shifts = {}, _marks_as_comments(text), [0, 1]
    for number, row in enumerate(rows):
        causes = [] if row.marks else ["is blank; write '.' for an empty row"]
        for column, mark in ((x, mark) for x, mark in enumerate(row.marks) if mark != " "):
            spots = {shift: grid.cell_at(number, column + shift) for shift in shifts}
            fitting = [
                shift
                for shift, cell in spots.items()
                if cell and (mark in GAPS + others or meanings.get(mark) == grid.mark(cell))
            ]
            if not fitting:
                is_known = mark in GAPS + others or mark in meanings
                why = f"is off the {grid.name} grid" if is_known else f"is none of {own + '.'!r}"
                causes.append(f"has {mark!r} in column {column + 1}, which {why}")
                break
            shifts = fitting
            if mark in others or mark not in GAPS:
                marks[number, column] = mark
            limits.at_most(len(marks), limits.CELLS, "cells in a picture")
        mistakes += [Mistake(row.line, f"row {number + 1} {cause}") for cause in causes]
        if len(mistakes) >= _MOST_MISTAKES:
            break
    cells = {grid.cell_at(row, x + shifts[0]) or (): mark for (row, x), mark in marks.items()}
    if not cells and not mistakes:
        mistakes.append(Mistake(1, f"the picture has no cells; write {own[0]!r} for one"))
    return cells, mistakes


def _layers(text: str) -> Iterator[tuple[list[_Row], int]]:
    """The rows of each layer, without the blank lines around them, and the line that ends it."""
    rows: list[_Row] = []
    number = 1
    for number, whole in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        line, comment, _ = whole.partition(";")
        if comment and not line.strip():
            continue
        line = "|" if re.fullmatch("=+", line.strip()) else line.rstrip().removesuffix("/")
        for index, layer in enumerate(line.replace(" | ", "|").split("|")):
            if index:
                yield _trimmed(rows), number
                rows = []
            for part in layer.replace(" / ", "/").split("/"):
                indent = part[: len(part) - len(part.lstrip())]
                rows.append(_Row(number, indent, part.strip()))
            limits.at_most(len(rows), 2 * limits.EXTENT, "rows in a picture")
    yield _trimmed(rows), number


def _trimmed(rows: list[_Row]) -> list[_Row]:
    drawn = [index for index, row in enumerate(rows) if row.marks]
    return rows[drawn[0] : drawn[-1] + 1] if drawn else []


def _uneven_indent(rows: list[_Row], after_quotes: bool) -> list[Mistake]:
    """Leading spaces may be meant as gaps, unless they are all alike."""
    drawn = [row for row in rows if row.marks]
    starts = {row.line: row for row in reversed(drawn)}  # Each line's first row.
    widths = {len(row.marks) for row in drawn}
    is_box = len(starts) > 2 and len(widths) == 1
    if after_quotes and is_box and drawn[0].line == 1 and not drawn[0].indent:
        drawn = drawn[1:] if drawn[1].indent not in ("", " ") else drawn
    odd = [r for r in drawn if r.indent != (drawn[0].indent if r is starts[r.line] else "")]
    return [Mistake(r.line, "the rows are indented unevenly; write '.' for a gap") for r in odd[:1]]


def _side_by_side(text: str) -> list[Mistake]:
    """A "|" on line after line is a border, or layers side by side: not what it means here."""
    drawn = (line.partition(";")[0].strip() for line in text.splitlines())
    barred = ("|" in line and "/" not in line and line != "|" for line in drawn)
    cause = "'|' ends a layer, so type layers one below another, with a line of '=' between"
    lines = (number for number, pair in enumerate(pairwise(barred), 2) if all(pair))
    return [Mistake(number, cause) for number in islice(lines, 1)]


def _marks_as_comments(text: str) -> list[Mistake]:
    """A ";" before what looks like more of the picture may be meant to part cells or rows."""
    lines = [line.partition(";") for line in text.splitlines()]
    is_one_column = all(len(row.strip()) <= 1 for row, _, _ in lines)
    for number, (row, _, comment) in enumerate(lines, 1):
        if is_one_column and _are_fields(row, comment):
            other = f"part the cells; {_A_SHEET}"
        elif row.strip() and _is_a_row(row, comment):
            other = "end a row, for which there is '/'"
        else:
            continue
        cause = f"';' could start a comment, or {other}; start a comment with a word"
        return [Mistake(number, cause)]
    return []


def _are_fields(row: str, comment: str) -> bool:
    if not row.strip():
        return not comment.startswith(" ") and sheet.looks_drawn(comment)
    if row[-1].isspace():
        return ";" in comment and sheet.looks_drawn(comment)
    return bool(comment.strip("; ")) and not re.search(r"[^\W\d_]{2}", comment)  # It has no word.


def _is_a_row(row: str, comment: str) -> bool:
    is_set_apart = row[-1].isspace() and "#" not in comment
    return sheet.looks_drawn(comment) and not is_set_apart and comment.strip() != "1"


def _wrong_marks(marks: str, filled: str) -> str:
    if not marks:
        return "is blank; write '.' for an empty row, or '=' between layers"
    stray = [mark for mark in dict.fromkeys(marks) if mark not in filled + GAPS]
    if not stray:
        return ""
    return (
        f"has a stray {', '.join(map(repr, stray[:5]))} in column {marks.index(stray[0]) + 1};"
        " write '#' for a cell and '.' for a gap"
        + (f"; {_A_SHEET}" if set(stray) & set(sheet.SEPARATORS) else "")
    )
