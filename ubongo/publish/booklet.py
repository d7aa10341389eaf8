"""A booklet of puzzles, with their solutions at the back."""

from __future__ import annotations

from collections.abc import Sequence

from ubongo.base import limits
from ubongo.base.control import Control, portion
from ubongo.base.errors import InvalidValue
from ubongo.exact.backends.engine import Engine
from ubongo.model.puzzle import Puzzle
from ubongo.render import paint, values
from ubongo.render.figure import Figure, lines, paragraph, stacked, text
from ubongo.render.pages import GAP, MM, Paper, sized
from ubongo.solving.encoding.area import why_none
from ubongo.solving.solving import find_cover

_SMALL_CELL = 5  # In millimetres, for solutions.
_TINT = 0.55
_RULES = "Lay the loose tiles so that they cover the board."
_CLUES = "Tiles with a heavy edge are laid already, and stay."
_OPTIONAL = "A cell with a question mark may stay empty."
_BANS = "Some places are not allowed, and the pictures do not show which."


def booklet(
    puzzles: Sequence[Puzzle],
    sheet: Paper,
    cell_mm: float,
    solutions: bool,
    engine: Engine,
    control: Control,
) -> str:
    if not puzzles:
        raise InvalidValue("a booklet needs at least one puzzle")
    limits.at_most(3 * sum(len(one.region) for one in puzzles), limits.DRAWN_CELLS, "cells to draw")
    rules = [_RULES] + [_CLUES] * any(one.clues for one in puzzles)
    rules += [_OPTIONAL] * any(one.optional for one in puzzles)
    rules += [_BANS] * any(one.banned for one in puzzles)
    tasks, answers = [], []
    for number, puzzle in enumerate(puzzles, 1):
        control.check()
        board = sized(values.layout_figure(puzzle, (), tint=_TINT), cell_mm)
        tray = sized(values.tray(puzzle, (), 40 * paint.CELL, _TINT), _SMALL_CELL)
        title, tray = text(str(number), 6 * MM, bold=True), tray.within(sheet.width, sheet.height)
        tasks.append(stacked([title, board, tray], 2 * MM).within(sheet.width, sheet.height))
        if solutions:
            with portion((number - 1) / len(puzzles), 1 / len(puzzles), control):
                answer = _solution(puzzle, engine, control)
            labelled = stacked([text(str(number), 4 * MM, bold=True), answer], MM)
            answers.append(labelled.within(sheet.width, sheet.height))
    words = paragraph(" ".join(rules), 100, 3.6 * MM)
    pages = sheet.pages("Puzzles", [words, *lines(tasks, sheet.width, 2 * GAP)])
    pages += sheet.pages("Solutions", lines(answers, sheet.width, GAP))
    return sheet.html("Puzzles", "Puzzles", pages)


def _solution(puzzle: Puzzle, engine: Engine, control: Control) -> Figure:
    if (cover := find_cover(puzzle, engine, control)) is None:
        return paragraph(f"No solution: {why_none(puzzle)}", 24, 3 * MM)
    return sized(values.cover_figure(cover, tint=_TINT), _SMALL_CELL)
