"""A solution that varies with a seed: the first one, with the options in a shuffled order.

A large problem that is easy in its own order may be hopeless in another. Then a solution is found
in its own, and each half of that is solved again, shuffled, with the rest left in place; and so on
down.
"""

from __future__ import annotations

from contextlib import suppress
from random import Random

import numpy as np

from ubongo.base.arrays import Ints, scrambled
from ubongo.base.control import Control
from ubongo.solving.subjects import Subject, first_items

from . import search
from .backends.engine import Engine
from .metering import OutOfWork, metered
from .problem.derived import with_options
from .problem.exact_cover import ExactCover, exactly_once, has_free_options, owners_of
from .problem.rewriting import SWEPT_FEATURES, rewritten
from .work import WORK_IN_A_SECOND

_FIRST_BUDGET, _FOR_AN_ENTRY = WORK_IN_A_SECOND // 50, 20
_ROUNDS, _GROWTH = 5, 4  # Each has so much more work, and is content with so much less change.
_HALVINGS, _FEWEST = 7, 16  # A part of fewer options is not worth solving again.


def varied(subject: Subject, random: Random, engine: Engine, control: Control) -> list[int] | None:
    """One solution, or None if there is none."""
    problem, plain = subject.problem, None
    shuffler = _Shuffler(problem, random, engine, control)
    for turn in range(_ROUNDS):
        with suppress(OutOfWork):
            return shuffler.first(np.arange(problem.n_options))
        if (plain := plain or search.first(problem, engine, control, subject.planner)) is None:
            return None
        found = shuffler.stirred(plain)
        if len(set(plain).difference(found)) * _GROWTH ** (turn + 1) >= len(plain):
            break
        shuffler.budget *= _GROWTH
    return found


class _Shuffler:
    def __init__(
        self, problem: ExactCover, random: Random, engine: Engine, control: Control
    ) -> None:
        self._problem, self._random, self._engine, self._control = problem, random, engine, control
        self.budget = _FIRST_BUDGET + _FOR_AN_ENTRY * len(problem.entries)

    def first(self, options: Ints) -> list[int] | None:
        """A solution among these options, within the budget."""
        problem = with_options(self._problem, options)
        if has_free_options(problem):  # To leave one out becomes an option, and is shuffled too.
            with suppress(OutOfWork):
                anchored, numbers = rewritten(problem, SWEPT_FEATURES, self._control)
                return self._shuffled(anchored, np.append(options, -1)[numbers])
        return self._shuffled(problem, options)

    def _shuffled(self, problem: ExactCover, numbers: Ints) -> list[int] | None:
        order = scrambled(len(numbers), self._random.getrandbits(40)).argsort(kind="stable")
        engine = metered(self._engine, self.budget)
        found = search.first(with_options(problem, order), engine, self._control)
        return None if found is None else sorted(set(numbers[order[found]].tolist()) - {-1})

    def stirred(self, solution: list[int]) -> list[int]:
        """Another solution. The items' order says which options are near each other."""
        problem, owners = self._problem, owners_of(self._problem)
        once, places = exactly_once(problem)[problem.entries], first_items(problem)
        middle, taken = problem.n_items // 2, np.array(solution, np.int64)
        spans = [(0, middle, 1), (middle, problem.n_items + 1, 1)]
        for start, end, depth in spans:
            kept = taken[(places[taken] < start) | (places[taken] >= end)]
            if len(taken) - len(kept) < _FEWEST:
                continue
            is_kept, is_closed = np.zeros(problem.n_options, bool), np.zeros(problem.n_items, bool)
            is_kept[kept] = True
            is_closed[problem.entries[is_kept[owners] & once]] = True
            clashes = np.bincount(owners[is_closed[problem.entries]], minlength=problem.n_options)
            try:
                taken = np.array(self.first(np.flatnonzero(is_kept | (clashes == 0))), np.int64)
            except OutOfWork:
                middle = (start + end) // 2
                spans += [(start, middle, depth + 1), (middle, end, depth + 1)] * (
                    depth < _HALVINGS
                )
        return sorted(taken.tolist())
