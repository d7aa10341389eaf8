"""Solving and verifying some boards: one problem for them all, with bounds for each task."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise

import numpy as np

from ubongo.base.arrays import chunked
from ubongo.base.control import Control, watched
from ubongo.decks.difficulty import Grader
from ubongo.exact import batch
from ubongo.exact.backends.engine import Engine
from ubongo.exact.problem.derived import allowed_options, with_options
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import Tally
from ubongo.model.cover import Cover, unchecked_cover
from ubongo.model.deck import Board
from ubongo.model.layout.verify import verify
from ubongo.model.placement import Placement
from ubongo.model.puzzle import Puzzle, unchecked_puzzles
from ubongo.model.shape import grid_of, unchecked_shape
from ubongo.solving.encoding.encode import Encoding
from ubongo.solving.proofs import explain

from .findings import TaskReport, solved_task

_BOUNDS_IN_A_BATCH = 2**16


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
    places = ((board, roll) for board in boards for roll in range(1, len(board.rolls) + 1))
    every = unchecked_puzzles(tiles, ((b.region, names) for b in boards for names in b.rolls))
    for puzzles in chunked(every, max(1, _BOUNDS_IN_A_BATCH // (len(region) + len(names)))):
        outcomes = _search(puzzles, encoding, engines, control)
        for puzzle, (total, cover, doubt), (board, roll) in zip(
            puzzles, outcomes, places, strict=False
        ):
            control.check()
            if not total and not doubt:
                proof = explain(puzzle, control)
                yield TaskReport(board.name, roll, 0, None, str(proof), refutation=proof)
            elif (verdict := verify(puzzle, cover)).faults:
                reason = doubt or f"the backend's cover is wrong: {verdict}"
                yield TaskReport(board.name, roll, total, None, reason)
            else:
                grade = grader.grade(puzzle) if grader else None
                yield solved_task(board.name, roll, total, cover, doubt, grade)


def _search(
    puzzles: list[Puzzle], encoding: Encoding, engines: list[Engine], control: Control
) -> Iterator[tuple[int, Cover, str | None]]:
    """For each puzzle: its count, what the backend gave as a cover, and any disagreement."""
    tallies: list[Tally] = [(0, None)] * len(puzzles)
    doubts: list[str | None] = [None] * len(puzzles)
    bounds, sizes = encoding.bounds_of(puzzles), encoding.stencils.sizes
    cells, copies = np.hsplit(bounds, [len(encoding.cells)])
    if len(searched := np.flatnonzero(cells.sum(axis=1) == copies @ sizes)):
        problem, bounds = encoding.problem([1] * len(sizes), [1] * len(sizes)), bounds[searched]
        first, *others = (batch.tallies(problem, bounds, bounds, one, control) for one in engines)
        for row, task in enumerate(searched.tolist()):
            tallies[task] = first[row]
            if others:
                times = bounds[row]
                own = with_options(problem, allowed_options(problem, times), (times, times))
                counts = [each[row][0] for each in (first, *others)]
                doubts[task] = _disagreement(engines, own, counts, control)
    totals, solutions = zip(*tallies, strict=True)
    covers = map(unchecked_cover, puzzles, _layouts(encoding, solutions))
    return zip(totals, covers, doubts, strict=True)


def _layouts(encoding: Encoding, found: Iterable[Sequence[int] | None]) -> list[list[Placement]]:
    """Each solution's placements. One with a number that is no option's is left empty."""
    options = len(encoding.kinds)
    solutions = [[] if solution is None else sorted(solution) for solution in found]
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
