"""Solving and verifying a deck: one problem for a board, with bounds for each of its tasks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from .._backends.protocol import Backend, Tally, batch_of, solutions_of
from .._backends.registry import DEFAULT, chosen, resolve
from .._control import Cancel, Control, OnProgress
from .._deck import Board, Deck
from .._design.difficulty import Grader
from .._encode import Encoding, Stencils, area_mismatch, why_none
from .._exact_cover import ExactCover
from .._files.deck import deck_or_built_in
from .._parallel import chunked, run_chunks
from .._puzzle import Puzzle
from .._solver import find_cover
from .._verify import verify
from .findings import Mend, TaskReport
from .report import AuditReport

if TYPE_CHECKING:
    from concurrent.futures import Executor

_BOARDS_IN_A_CHUNK = 6


def audit(
    deck: Deck | None = None,
    *,
    backend: str | Backend | Iterable[str | Backend] = DEFAULT,
    difficulty: bool = False,
    executor: Executor | None = None,
    timeout: float | None = None,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> AuditReport:
    """Count the covers of every task of a deck, by default the built-in one, and verify one.

    With several backends, or "all" that can be loaded, their sets of covers must agree too.
    `difficulty` adds each task's. With an `executor` the work goes out in chunks of boards, and
    the report is the same. The rest is as for `solve`; `timeout` is for the whole audit.
    """
    control = Control(timeout=timeout, cancel=cancel, progress=progress)
    deck = deck_or_built_in(deck)
    with control.paused():
        backends = chosen(backend)
    names = tuple(resolve(one, control).name for one in backends)
    chunks = list(chunked(deck.boards.values(), _BOARDS_IN_A_CHUNK))
    tasks: list[TaskReport] = []
    job = partial(_audit_boards, backends, difficulty)
    with closing(run_chunks(job, chunks, executor, control)) as results:
        for index in range(len(chunks)):
            with control._part(index, len(chunks)):
                tasks += next(results)
    control._finish()
    return AuditReport(deck, tuple(tasks), names)


def _audit_boards(
    backends: list[str | Backend], graded: bool, boards: list[Board], control: Control
) -> list[TaskReport]:
    engines = [resolve(backend, control) for backend in backends]
    stencils: dict[int, Stencils] = {}
    reports = []
    for index, board in enumerate(boards):
        dimension = board.region.dimension
        if dimension not in stencils:
            alike = (other for other in boards if other.region.dimension == dimension)
            used = sorted({name for other in alike for row in other.rolls for name in row})
            stencils[dimension] = Stencils(map(board.tiles.__getitem__, used), dimension, control)
        with control._part(index, len(boards)):
            encoding = Encoding(board.region, stencils[dimension], control)
            grader = Grader(encoding, control) if graded else None
            for report in _audit_board(board, encoding, engines, control):
                if grader and report.cover:
                    report = replace(report, difficulty=grader.grade(report.cover.puzzle))
                reports.append(report)
    return reports


def _audit_board(
    board: Board, encoding: Encoding, backends: list[Backend], control: Control
) -> Iterator[TaskReport]:
    puzzles = [board.puzzle(roll) for roll in control._watch(range(1, len(board.rolls) + 1))]
    misfits = [area_mismatch(puzzle) for puzzle in puzzles]
    kind_of = {tile.name: kind for kind, tile in enumerate(encoding.stencils.tiles)}
    cells = len(board.region)
    rows = [row for row, misfit in zip(board.rolls, misfits, strict=True) if not misfit]
    bounds = np.zeros((len(rows), cells + len(kind_of)), np.int64)
    bounds[:, :cells] = 1
    places = [(task, cells + kind_of[name]) for task, row in enumerate(rows) for name in row]
    np.add.at(bounds, tuple(np.array(places, np.int64).reshape(-1, 2).T), 1)
    problem = encoding.problem(*[np.ones(len(kind_of), np.int64)] * 2)
    tallies = [batch_of(one, problem, bounds, bounds, control) if rows else [] for one in backends]

    searched = iter(range(len(rows)))
    for roll, (puzzle, reason) in enumerate(zip(puzzles, misfits, strict=True), 1):
        control.check()
        if not reason:
            task = next(searched)
            total, solution = tallies[0][task]
            if len(backends) > 1:
                own = problem._bounded(bounds[task], bounds[task])
                reason = _disagreement(backends, own, [each[task] for each in tallies], control)
            if total or reason:
                yield _checked(board, roll, puzzle, total, solution, encoding, reason)
                continue
            reason = why_none(puzzle)
        mends = tuple(_mends(board, board.rolls[roll - 1], backends[0], control))
        yield TaskReport(board.name, roll, 0, None, reason, mends)


def _checked(
    board: Board,
    roll: int,
    puzzle: Puzzle,
    total: int,
    solution: Sequence[int] | None,
    encoding: Encoding,
    reason: str | None,
) -> TaskReport:
    """A task's report, with the backend's cover only if the verifier accepts it."""
    options = len(encoding.kinds)
    if solution is None or not all(0 <= option < options for option in solution):
        fault = "it is not made of the problem's options"
    else:
        cover = encoding.cover(puzzle, solution)
        if verdict := verify(puzzle, cover):
            return TaskReport(board.name, roll, total, cover, reason)
        fault = str(verdict)
    return TaskReport(board.name, roll, total, None, reason or f"the cover is wrong: {fault}")


def _disagreement(
    backends: list[Backend], problem: ExactCover, tallies: list[Tally], control: Control
) -> str | None:
    """How the backends differ on a task, in their counts or their sets of covers, if they do."""
    found = [
        Counter(map(frozenset, control._watch(solutions_of(backend, problem, control))))
        for backend in backends
    ]
    counts = [total for total, _ in tallies]
    if all(one == found[0] for one in found) and set(counts) == {len(found[0])}:
        return None
    each = zip(backends, counts, found, strict=True)
    details = (f"{b.name} counts {total} and lists {listed.total()}" for b, total, listed in each)
    return f"the backends disagree on the covers: {', '.join(details)}"


def _mends(board: Board, row: Sequence[str], backend: Backend, control: Control) -> Iterator[Mend]:
    """The changes of one tile that give a row a cover."""
    tiles, used = board.tiles, Counter(row)
    lacking = len(board.region) - sum(len(tiles[name].shape) for name in row)
    fitting = [
        name
        for name, tile in tiles.items()
        if used[name] < tiles.copies[name] and tile.shape.dimension <= board.region.dimension
    ]
    area = {None: 0} | {name: len(tile.shape) for name, tile in tiles.items()}
    for remove in (*used, None):
        for add in (*fitting, None):
            if add != remove and area[add] - area[remove] == lacking:
                names = (Counter([*row, add]) - Counter([remove])).elements()
                puzzle = Puzzle._of(board.region, tuple(tiles[name] for name in names if name))
                cover = find_cover(puzzle, backend, control)
                if cover and verify(puzzle, cover):
                    yield Mend(remove, add)
