"""Solving and verifying some boards: one problem for them all, with bounds for each task."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, compress, pairwise
from typing import NamedTuple

import numpy as np

from ubongo._base.control import Control, watched
from ubongo._decks.difficulty import Grader
from ubongo._exact import batch
from ubongo._exact.backends.engine import Engine
from ubongo._exact.backends.protocol import Tally
from ubongo._exact.problem import ExactCover, allowed_options, with_options
from ubongo._exact.runner import chunked
from ubongo._model.cover import unchecked_cover
from ubongo._model.deck import Board
from ubongo._model.placement import Placement
from ubongo._model.puzzle import Puzzle, unchecked_puzzles
from ubongo._model.shape import grid_of, unchecked_shape
from ubongo._model.verify import verify
from ubongo._solving.area import area_mismatch, why_none
from ubongo._solving.encode import Encoding

from .findings import TaskReport
from .mends import find_mends

_BOUNDS_IN_A_BATCH = 2**16


class _Task(NamedTuple):
    board: Board
    roll: int
    puzzle: Puzzle


class _Outcome(NamedTuple):
    total: int = 0
    layout: Sequence[Placement] = ()  # What the backend gave as a cover.
    doubt: str | None = None  # How the backends disagree, if they do.


def audit_group(
    boards: list[Board], engines: list[Engine], graded: bool, control: Control
) -> Iterator[TaskReport]:
    """A report for each task of the boards. If `graded`, there must be just one board."""
    cells = frozenset().union(*(board.region.cells for board in boards))
    region = unchecked_shape(cells, grid_of(boards[0].region))
    names = sorted({name for board in boards for selection in board.rolls for name in selection})
    tiles = {name: boards[0].tiles[name] for name in names}
    encoding = Encoding(region, tiles.values(), control)
    grader = Grader(encoding, control) if graded else None
    tasks = (
        _Task(board, roll, puzzle)
        for board in boards
        for roll, puzzle in enumerate(unchecked_puzzles(board.region, tiles, board.rolls), 1)
    )
    for some in chunked(tasks, max(1, _BOUNDS_IN_A_BATCH // (len(region) + len(names)))):
        possible = [not area_mismatch(task.puzzle) for task in some]
        puzzles = [task.puzzle for task in compress(some, possible)]
        outcomes = iter(_search(puzzles, encoding, engines, control) if puzzles else ())
        for task, is_possible in zip(some, possible, strict=True):
            control.check()
            outcome = next(outcomes) if is_possible else _Outcome()
            yield _report(task, outcome, grader, engines[0], control)


def _search(
    puzzles: list[Puzzle], encoding: Encoding, engines: list[Engine], control: Control
) -> list[_Outcome]:
    ones = [1] * len(encoding.stencils.tiles)
    problem, bounds = encoding.problem(ones, ones), encoding.bounds_of(puzzles)
    by_engine = [batch.tallies(problem, bounds, bounds, engine, control) for engine in engines]
    doubts: list[str | None] = [None] * len(puzzles)
    for task, times in enumerate(bounds if len(engines) > 1 else ()):
        own = with_options(problem, allowed_options(problem, times), (times, times))
        counts = [tallies[task].total for tallies in by_engine]
        doubts[task] = _disagreement(engines, own, counts, control)
    totals = [tally.total for tally in by_engine[0]]
    return list(map(_Outcome, totals, _layouts(encoding, by_engine[0]), doubts))


def _layouts(encoding: Encoding, tallies: list[Tally]) -> list[list[Placement]]:
    """Each solution's placements. One with a number that is no option's is left empty."""
    options = len(encoding.kinds)
    solutions = [[] if tally.solution is None else sorted(tally.solution) for tally in tallies]
    solutions = [s if s and s[0] >= 0 and s[-1] < options else [] for s in solutions]
    every = np.fromiter(chain.from_iterable(solutions), np.int64)
    placements = encoding.shared_placements(every).tolist()
    return [placements[a:b] for a, b in pairwise(accumulate(map(len, solutions), initial=0))]


def _disagreement(
    engines: list[Engine], problem: ExactCover, counts: list[int], control: Control
) -> str | None:
    """How the backends differ on a task, in their counts or their sets of covers, if they do."""
    found = [
        Counter(map(frozenset, watched(engine.listed(problem, control), control)))
        for engine in engines
    ]
    if all(one == found[0] for one in found) and set(counts) == {len(found[0])}:
        return None
    each = zip(engines, counts, found, strict=True)
    details = (f"{e.name} counts {total} and lists {listed.total()}" for e, total, listed in each)
    return f"the backends disagree on the covers: {', '.join(details)}"


def _report(
    task: _Task, outcome: _Outcome, grader: Grader | None, engine: Engine, control: Control
) -> TaskReport:
    board, roll, puzzle = task.board, task.roll, task.puzzle
    if not outcome.total and not outcome.doubt:
        mends = tuple(find_mends(board, board.rolls[roll - 1], engine, control))
        return TaskReport(board.name, roll, 0, None, why_none(puzzle), mends)
    cover = unchecked_cover(puzzle, outcome.layout)
    if (verdict := verify(puzzle, cover)).faults:
        reason = outcome.doubt or f"the backend's cover is wrong: {verdict}"
        return TaskReport(board.name, roll, outcome.total, None, reason)
    grade = grader.grade(puzzle) if grader else None
    return TaskReport(board.name, roll, outcome.total, cover, outcome.doubt, (), grade)
