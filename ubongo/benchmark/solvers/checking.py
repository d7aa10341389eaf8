"""A check of many solutions at a time, which keeps up with a backend that lists them fast."""

from __future__ import annotations

import numpy as np

from ubongo.base.arrays import Rows
from ubongo.base.control import Control
from ubongo.exact.backends.engine import Engine, WrongSolution
from ubongo.exact.problem.derived import with_options
from ubongo.exact.problem.exact_cover import ExactCover, owners_of, palette_of
from ubongo.exact.work import Goal

# One step has a counter for each item in each of its solutions. This bounds their number.
_COUNTERS_IN_A_STEP = 2**15
# To notice a solution that comes twice, the hashes of about this many first ones are kept.
_MOST_REMEMBERED = 2**16


def check(name: str, problem: ExactCover, solutions: Rows, seen: set[int]) -> None:
    """Raise `WrongSolution`, unless each row is a new solution. `seen` gains their hashes.

    `name` is the backend's, for the message.
    """
    step = _COUNTERS_IN_A_STEP // (problem.n_items + 1) + 1
    for rows in np.split(solutions, range(step, len(solutions), step)):
        sorted_rows = np.sort(rows)
        hashes = set(map(hash, map(np.ndarray.tobytes, sorted_rows)))
        if len(hashes) < len(rows) or not _are_plainly_solutions(problem, sorted_rows):
            _check_one_by_one(name, problem, rows)
        if not seen.isdisjoint(hashes):
            raise WrongSolution(f"backend {name!r} gave a solution twice")
        if len(seen) < _MOST_REMEMBERED:
            seen |= hashes


def _check_one_by_one(name: str, problem: ExactCover, rows: Rows) -> None:
    """Put the rows through the library's slower check, which says which is wrong, and why."""
    replay = Engine(name, lambda *_: rows.tolist(), trusted=False)
    for _ in replay.search(problem, Goal(listing=False), Control()):
        pass


def _are_plainly_solutions(problem: ExactCover, rows: Rows) -> bool:
    """Whether every row, which must be sorted, is a solution. An empty row is left in doubt."""
    if rows.dtype.kind != "i" or rows.ndim != 2 or not rows.size:
        return False
    repeats_an_option = not np.diff(rows).all()
    if repeats_an_option or rows.min() < 0 or rows.max() >= problem.n_options:
        return False

    # `chosen` has the options of all the rows in turn. Each of its entries raises one counter.
    chosen = with_options(problem, rows.ravel())
    if not np.diff(chosen.starts).all():  # One of the options is empty.
        return False
    row_of_entry = owners_of(chosen) // rows.shape[1]
    counters = row_of_entry * problem.n_items + chosen.entries
    colors = chosen.colors
    if colors.any():  # In a row, all the entries of one item and colour count as one.
        n_colors = len(palette_of(problem)) + 1
        colored = np.unique((counters * n_colors + colors)[colors > 0]) // n_colors
        counters = np.append(counters[colors == 0], colored)

    times_covered = np.bincount(counters.astype(np.intp), minlength=len(rows) * problem.n_items)
    times_covered = times_covered.reshape(len(rows), problem.n_items)
    return bool(np.all(times_covered == times_covered.clip(problem.low, problem.high)))
