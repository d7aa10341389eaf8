"""Counts and verifies the tasks of a group of boards, with one exact-cover problem for them all.

The problem has an item for each cell of any of the regions, and for each tile of any of the tables.
A task is then just a row of *bounds*, which says how often each item is to be covered:

    cells                                     tiles
    1 if it is in the task's region, else 0   how many copies the task has

So the placements are listed once, and a backend can count hundreds of tasks in one call. That is
why the built-in deck takes only milliseconds, so keep the Python work for each task small.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise

import numpy as np

from ubongo.base.arrays import Ints, Rows, chunked
from ubongo.base.control import Control, watched
from ubongo.exact import batch
from ubongo.exact.backends.engine import Engine
from ubongo.exact.problem.derived import allowed_options, with_options
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.model.cover import Cover, unchecked_cover
from ubongo.model.deck import Board
from ubongo.model.layout.verify import verify
from ubongo.model.placement import Placement
from ubongo.model.puzzle import Puzzle, unchecked_puzzles
from ubongo.model.shape import grid_of, unchecked_shape
from ubongo.solving.encoding.encode import Encoding
from ubongo.solving.grading import Grader
from ubongo.solving.proofs import explain

from .findings import TaskReport, solved_task

# The bounds of one batch of tasks are an array of about this many numbers at most, so that a very
# long table does not take much memory.
_BOUNDS_IN_A_BATCH = 2**16


def audit_group(
    boards: list[Board], engines: list[Engine], with_difficulty: bool, control: Control
) -> Iterator[TaskReport]:
    """Yield a report for each task of the boards.

    `with_difficulty` needs a group of just one board, since a `Grader` is for a single region.
    """
    cells = frozenset().union(*(board.region.cells for board in boards))
    region = unchecked_shape(cells, grid_of(boards[0].region))
    names = sorted({name for board in boards for row in board.rolls for name in row})
    tiles = {name: boards[0].tiles[name] for name in names}
    encoding = Encoding(region, tiles.values(), control)
    grader = Grader(encoding, control) if with_difficulty else None

    tasks = [(board.name, roll) for board in boards for roll in range(1, len(board.rolls) + 1)]
    rows = ((board.region, row) for board in boards for row in board.rolls)
    batch_size = max(1, _BOUNDS_IN_A_BATCH // (len(cells) + len(tiles)))
    batches = chunked(unchecked_puzzles(tiles, rows), batch_size)
    outcomes = chain.from_iterable(
        _count_batch(puzzles, encoding, engines, control) for puzzles in batches
    )
    for (board_name, roll), outcome in zip(tasks, outcomes, strict=True):
        puzzle, count, cover, disagreement = outcome
        control.check()
        if count == 0 and disagreement is None:
            proof = explain(puzzle, control)
            yield TaskReport(board_name, roll, 0, None, str(proof), refutation=proof)
            continue
        verdict = verify(puzzle, cover)
        if verdict.faults:
            reason = disagreement or f"the backend's cover is wrong: {verdict}"
            yield TaskReport(board_name, roll, count, None, reason)
        else:
            difficulty = grader.grade(puzzle) if grader else None
            yield solved_task(board_name, roll, count, cover, disagreement, difficulty)


def _count_batch(
    puzzles: list[Puzzle], encoding: Encoding, engines: list[Engine], control: Control
) -> Iterator[tuple[Puzzle, int, Cover, str | None]]:
    """Each puzzle with its count, its cover, and words for how the engines disagree if they do.

    The count and the cover are the first engine's. The cover is not yet verified, and is empty if
    the engine gave none.
    """
    counts = [0] * len(puzzles)
    solutions: list[Sequence[int] | None] = [None] * len(puzzles)
    disagreements: list[str | None] = [None] * len(puzzles)

    bounds = encoding.bounds_of(puzzles)
    searched = _tasks_with_the_right_area(bounds, encoding)
    if len(searched):
        bounds = bounds[searched]
        # A problem needs some bounds for its tiles, but each task's own take the place of these.
        once_each = [1] * len(encoding.stencils.sizes)
        problem = encoding.problem(once_each, once_each)
        tallies = [batch.tallies(problem, bounds, bounds, engine, control) for engine in engines]
        # `row` counts only the puzzles that were searched, and `index` counts them all.
        for row, index in enumerate(searched.tolist()):
            counts[index], solutions[index] = tallies[0][row]
            if len(engines) > 1:
                claimed = [engine_tallies[row][0] for engine_tallies in tallies]
                disagreements[index] = _disagreement(
                    problem, bounds[row], engines, claimed, control
                )

    covers = map(unchecked_cover, puzzles, _layouts(encoding, solutions))
    return zip(puzzles, counts, covers, disagreements, strict=True)


def _tasks_with_the_right_area(bounds: Rows, encoding: Encoding) -> Ints:
    """The indices of the tasks that need a search: their tiles have just the area of the region."""
    cell_bounds, tile_bounds = np.hsplit(bounds, [len(encoding.cells)])
    region_areas = cell_bounds.sum(axis=1)
    tile_areas = tile_bounds @ encoding.stencils.sizes
    return np.flatnonzero(region_areas == tile_areas)


def _layouts(
    encoding: Encoding, solutions: Iterable[Sequence[int] | None]
) -> list[list[Placement]]:
    """The placements of each solution, all looked up at once.

    A faulty backend may name an option that does not exist. That solution gets no placements, so
    that `verify` rejects it.
    """
    option_count = len(encoding.kinds)
    option_lists = []
    for solution in solutions:
        options = [] if solution is None else sorted(solution)
        if options and (options[0] < 0 or options[-1] >= option_count):
            options = []
        option_lists.append(options)
    all_options = np.fromiter(chain.from_iterable(option_lists), np.int64)
    placements = encoding.shared_placements(all_options).tolist()
    offsets = accumulate(map(len, option_lists), initial=0)
    return [placements[start:end] for start, end in pairwise(offsets)]


def _disagreement(
    problem: ExactCover, bounds: Ints, engines: list[Engine], counts: list[int], control: Control
) -> str | None:
    """Words for how the engines differ on the task with these bounds, or None if they agree.

    `counts` has each engine's count. They agree if all list the same covers, and counted as many.
    """
    task_problem = with_options(problem, allowed_options(problem, bounds), (bounds, bounds))
    listings = []
    for engine in engines:
        solutions = watched(engine.listed(task_problem, control), control)
        listings.append(Counter(map(frozenset, solutions)))
    first = listings[0]
    if all(listing == first for listing in listings) and set(counts) == {len(first)}:
        return None
    details = [
        f"{engine.name} counts {count} and lists {listing.total()}"
        for engine, count, listing in zip(engines, counts, listings, strict=True)
    ]
    return f"the backends disagree on the covers: {', '.join(details)}"
