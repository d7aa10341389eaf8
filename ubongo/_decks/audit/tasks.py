"""Solving and verifying some boards: one problem for them all, with bounds for each task."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, pairwise

import numpy as np

from ubongo._base.control import Control
from ubongo._decks.difficulty import Grader
from ubongo._exact.backends.protocol import Backend, Tally, batch_of, solutions_of
from ubongo._exact.problem import ExactCover, Ints
from ubongo._exact.runner import chunked
from ubongo._model.deck import Board
from ubongo._model.puzzle import Cover, Placement, Puzzle
from ubongo._model.shape import Shape
from ubongo._model.verify import verify
from ubongo._solving.encode import Encoding, Stencils, why_none
from ubongo._solving.search import find_cover

from .findings import Mend, TaskReport

_Task = tuple[Board, int]
_Outcome = tuple[int, Sequence[Placement], str | None]  # A count, a cover, and any doubt of them.

_BOUNDS_IN_A_BATCH = 2**16


def audit_group(
    boards: list[Board], backends: list[Backend], graded: bool, control: Control
) -> Iterator[TaskReport]:
    """A report for each task of the boards. If `graded`, there must be just one board."""
    region = Shape._of(frozenset().union(*(board.region.cells for board in boards)))
    names = sorted({name for board in boards for row in board.rolls for name in row})
    tiles = [boards[0].tiles[name] for name in names]
    encoding = Encoding(region, Stencils(tiles, region.dimension, control), control)
    grader = Grader(encoding, control) if graded else None
    tasks = ((board, roll) for board in boards for roll in range(1, len(board.rolls) + 1))
    for batch in chunked(tasks, max(1, _BOUNDS_IN_A_BATCH // (len(region) + len(tiles)))):
        outcomes = _search(batch, encoding, backends, control)
        for (board, roll), (total, layout, doubt) in zip(batch, outcomes, strict=True):
            control.check()
            puzzle = board._puzzle(roll)
            if not total and not doubt:
                mends = tuple(_mends(board, board.rolls[roll - 1], backends[0], control))
                yield TaskReport(board.name, roll, 0, None, why_none(puzzle), mends)
            elif verdict := verify(puzzle, cover := Cover._of(puzzle, layout)):
                grade = grader.grade(puzzle) if grader else None
                yield TaskReport(board.name, roll, total, cover, doubt, (), grade)
            else:
                reason = doubt or f"the backend's cover is wrong: {verdict}"
                yield TaskReport(board.name, roll, total, None, reason)


def _search(
    tasks: list[_Task], encoding: Encoding, backends: list[Backend], control: Control
) -> list[_Outcome]:
    outcomes: list[_Outcome] = [(0, (), None)] * len(tasks)
    bounds, sizes = _bounds(tasks, encoding), encoding.stencils.sizes
    # No backend is asked to search for what the areas rule out.
    searched = np.flatnonzero(bounds @ np.append(np.full(len(encoding.cells), -1), sizes) == 0)
    if not len(searched):
        return outcomes
    bounds = bounds[searched]
    problem = encoding.problem(np.ones_like(sizes), np.ones_like(sizes))
    tallies = [batch_of(backend, problem, bounds, bounds, control) for backend in backends]
    for row, (task, layout) in enumerate(
        zip(searched.tolist(), _layouts(encoding, tallies[0]), strict=True)
    ):
        doubt = None
        if len(backends) > 1:
            own = problem._bounded(bounds[row], bounds[row])[0]
            doubt = _disagreement(backends, own, [each[row][0] for each in tallies], control)
        outcomes[task] = tallies[0][row][0], layout, doubt
    return outcomes


def _bounds(tasks: list[_Task], encoding: Encoding) -> Ints:
    """For each task, how often each item is covered: its board's cells, and its row's tiles."""
    cells = [encoding.cells[number] for number in encoding.scan_order.tolist()]
    kinds = {name: kind for kind, name in enumerate(encoding.stencils.names)}
    regions = {board.name: board.region.cells for board, _ in tasks}
    inside = np.array([[cell in region for cell in cells] for region in regions.values()], np.int64)
    rolls = list(Counter([board.name for board, _ in tasks]).values())
    uses = [
        task * len(kinds) + kinds[name]
        for task, (board, roll) in enumerate(tasks)
        for name in board.rolls[roll - 1]
    ]
    copies = np.bincount(np.array(uses, np.int64), minlength=len(tasks) * len(kinds))
    return np.hstack([inside.repeat(rolls, axis=0), copies.reshape(len(tasks), len(kinds))])


def _layouts(encoding: Encoding, tallies: list[Tally]) -> list[list[Placement]]:
    """Each solution's placements. One with a number that is no option's is left empty."""
    options = len(encoding.kinds)
    solutions = [[] if solution is None else sorted(solution) for _, solution in tallies]
    solutions = [s if s and s[0] >= 0 and s[-1] < options else [] for s in solutions]
    placements = encoding.placements(list(chain.from_iterable(solutions)))
    return [placements[a:b] for a, b in pairwise(accumulate(map(len, solutions), initial=0))]


def _disagreement(
    backends: list[Backend], problem: ExactCover, counts: list[int], control: Control
) -> str | None:
    """How the backends differ on a task, in their counts or their sets of covers, if they do."""
    found = [
        Counter(map(frozenset, control._watch(solutions_of(backend, problem, control, raw=True))))
        for backend in backends
    ]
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
