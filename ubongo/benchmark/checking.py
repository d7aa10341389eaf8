"""A check of many solutions at a time, which keeps up with a backend that lists them fast."""

from __future__ import annotations

from collections import deque

import numpy as np

from ubongo.base.arrays import Rows
from ubongo.base.control import Control
from ubongo.exact.backends.engine import Engine, WrongSolution
from ubongo.exact.problem.derived import with_options
from ubongo.exact.problem.exact_cover import ExactCover, owners_of, palette_of
from ubongo.exact.work import Goal

_CELLS = 2**15  # Solutions times items, in one step.
_REMEMBERED = 2**16  # Solutions, to notice one that comes twice.


def check(name: str, problem: ExactCover, solutions: Rows, seen: set[int]) -> None:
    """Raise `WrongSolution`, unless all are right and new. `seen` gains their hashes."""
    step = _CELLS // (problem.n_items + 1) + 1
    for rows in np.split(solutions, range(step, len(solutions), step)):
        hashes = set(map(hash, map(np.ndarray.tobytes, ordered := np.sort(rows))))
        if len(hashes) < len(rows) or not _are_solutions(problem, ordered):
            # The library's check of one at a time says which is wrong, and why.
            again = Engine(name, lambda *_, some=rows: some.tolist(), trusted=False)
            deque(again.search(problem, Goal(listing=False), Control()), maxlen=0)
        if not seen.isdisjoint(hashes):
            raise WrongSolution(f"backend {name!r} gave a solution twice")
        if len(seen) < _REMEMBERED:
            seen |= hashes


def _are_solutions(problem: ExactCover, rows: Rows) -> bool:
    """`ExactCover.is_solution` of every row, where each is sorted."""
    if rows.dtype.kind != "i" or rows.ndim != 2 or not np.diff(rows).all():
        return False
    if not rows.size or rows.min() < 0 or rows.max() >= problem.n_options:
        return False
    chosen, shades = with_options(problem, rows.ravel()), len(palette_of(problem)) + 1
    places = owners_of(chosen) // rows.shape[1] * problem.n_items + chosen.entries
    if (colors := chosen.colors).any():  # All the entries of one item and colour count as one.
        shared = np.unique((places * shades + colors)[colors > 0]) // shades
        places = np.append(places[colors == 0], shared)
    times = np.bincount(places.astype(np.intp), None, len(rows) * problem.n_items)
    times = times.reshape(len(rows), problem.n_items)
    return bool(
        np.diff(chosen.starts).all() & np.all(times == times.clip(problem.low, problem.high))
    )
