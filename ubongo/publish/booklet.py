"""Makes a booklet of puzzles, with their solutions at the back."""

from __future__ import annotations

from collections.abc import Sequence

from ubongo.base import limits
from ubongo.base.control import Control, portion
from ubongo.base.errors import InvalidValue
from ubongo.exact.backends.engine import Engine
from ubongo.model.puzzle import Puzzle
from ubongo.model.shape import grid_of
from ubongo.render.figure import Figure, lines, paragraph, stacked, text
from ubongo.render.layouts import cover_figure, layout_figure, tray_figure
from ubongo.render.pages import GAP, MM, Paper, sized
from ubongo.render.paths import CELL
from ubongo.solving.encoding.area import reason_for_no_cover
from ubongo.solving.levels import level_name
from ubongo.solving.solving import find_cover

_SMALL_CELL_MM = 5  # The loose tiles and the solutions have cells of this size.
_TRAY_WIDTH = 40 * CELL  # A line of loose tiles wraps at this width, before it is sized.
_TINT = 0.55  # Pale tiles save ink.
_DRAWINGS_OF_A_PUZZLE = 3  # Its cells are drawn as a region, as loose tiles and as a solution.


def booklet(
    puzzles: Sequence[Puzzle],
    difficulties: Sequence[float],
    paper: Paper,
    cell_mm: float,
    with_solutions: bool,
    engine: Engine,
    control: Control,
) -> str:
    """The HTML of a booklet, in which the puzzles are numbered from 1.

    If it is given their `difficulties`, it prints their levels.
    """
    if not puzzles:
        raise InvalidValue("a booklet needs at least one puzzle")
    cells = sum(len(puzzle.region) for puzzle in puzzles)
    limits.at_most(_DRAWINGS_OF_A_PUZZLE * cells, limits.DRAWN_CELLS, "cells to draw")

    tasks = []
    solutions = []
    for number, puzzle in enumerate(puzzles, 1):
        control.check()
        title = str(number)
        if difficulties:
            title += f". {level_name(difficulties[number - 1]).capitalize()}"
        tasks.append(_task_figure(title, puzzle, paper, cell_mm))
        if with_solutions:
            with portion((number - 1) / len(puzzles), 1 / len(puzzles), control):
                solution = _solution_figure(number, puzzle, engine, control)
            solutions.append(paper.fitted(solution))

    rules = paragraph(_rules(puzzles), columns=100, size=3.6 * MM)
    pages = paper.pages("Puzzles", [rules, *lines(tasks, paper.width, 2 * GAP)])
    pages += paper.pages("Solutions", lines(solutions, paper.width, GAP))
    return paper.html(title="Puzzles", note="Puzzles", pages=pages)


def _rules(puzzles: Sequence[Puzzle]) -> str:
    """The rules, with a sentence on each feature that one of these puzzles has."""
    sentences = ["Lay the loose tiles so that they cover the board."]
    if any(grid_of(puzzle.region).is_solid for puzzle in puzzles):
        sentences.append("Each layer is shown from above.")
    if any(puzzle.clues for puzzle in puzzles):
        sentences.append("Tiles with a heavy edge are laid already, and stay.")
    if any(puzzle.optional for puzzle in puzzles):
        sentences.append("A cell with a question mark may stay empty.")
    if any(puzzle.banned for puzzle in puzzles):
        sentences.append("Some places are not allowed, and the pictures do not show which.")
    return " ".join(sentences)


def _task_figure(title: str, puzzle: Puzzle, paper: Paper, cell_mm: float) -> Figure:
    """A puzzle's title, above its region and its loose tiles, all small enough for one page."""
    heading = text(title, 6 * MM, bold=True)
    region = sized(layout_figure(puzzle, (), tint=_TINT), cell_mm)
    tray = sized(tray_figure(puzzle, (), width=_TRAY_WIDTH, tint=_TINT), _SMALL_CELL_MM)
    return paper.fitted(stacked([heading, region, paper.fitted(tray)], gap=2 * MM))


def _solution_figure(number: int, puzzle: Puzzle, engine: Engine, control: Control) -> Figure:
    """A puzzle's number, above one of its covers or the reason why it has none."""
    cover = find_cover(puzzle, engine, control)
    if cover is None:
        answer = paragraph(f"No solution: {reason_for_no_cover(puzzle)}", columns=24, size=3 * MM)
    elif grid_of(puzzle.region).has_offset_layers:  # With its steps, a pile would fill a page.
        answer = sized(layout_figure(puzzle, cover.placements, tint=_TINT), _SMALL_CELL_MM)
    else:
        answer = sized(cover_figure(cover, tint=_TINT), _SMALL_CELL_MM)
    return stacked([text(str(number), 4 * MM, bold=True), answer], gap=MM)
