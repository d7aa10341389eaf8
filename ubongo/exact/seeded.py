"""A solution that varies with a seed: the first one, with the options in a shuffled order.

A large problem that is easy in its own order may be hopeless in a shuffled one. Then a solution is
found in its own order, and *stirred*: each half of it is solved again, shuffled, while the other
half stays in place. A half that is still too hard is halved again.
"""

from __future__ import annotations

from collections import deque
from contextlib import suppress
from random import Random

import numpy as np

from ubongo.base.arrays import Ints, scrambled
from ubongo.base.control import Control

from . import search
from .backends.engine import Engine
from .metering import OutOfWork, metered
from .problem.derived import first_items, with_options
from .problem.exact_cover import ExactCover, exactly_once, has_free_options, owners_of
from .problem.rewriting import SWEPT_FEATURES, rewritten
from .subject import Subject
from .work import WORK_IN_A_SECOND

# A shuffled search first gets about 20 ms, and enough for its set-up, which grows with the entries.
_FIRST_BUDGET = WORK_IN_A_SECOND // 50
_FOR_AN_ENTRY = 20
# If stirring changes too little, there is another round. Each has `_GROWTH` times the budget of the
# last, and is content with as many times less change, so that the rounds soon end.
_ROUNDS = 5
_GROWTH = 4
# Halving stops at this depth, and at parts with too few options to have another solution often.
_HALVINGS = 7
_FEWEST_OPTIONS = 16
_SHUFFLE_SEED_BITS = 40


def varied(subject: Subject, random: Random, engine: Engine, control: Control) -> list[int] | None:
    """The option numbers of one solution, or None if there is none."""
    shuffler = _Shuffler(subject.problem, random, engine, control)
    unshuffled = None
    for rounds_made in range(1, _ROUNDS + 1):
        with suppress(OutOfWork):
            return shuffler.first(np.arange(subject.problem.n_options))
        if not unshuffled:
            unshuffled = subject.first(engine, control)
        if unshuffled is None:
            return None
        stirred = shuffler.stirred(unshuffled)
        n_changed = len(set(unshuffled).difference(stirred))
        if n_changed * _GROWTH**rounds_made >= len(unshuffled):
            break
        shuffler.budget *= _GROWTH
    return stirred


class _Shuffler:
    """Searches one problem in shuffled orders. Each search may take `budget` work."""

    def __init__(
        self, problem: ExactCover, random: Random, engine: Engine, control: Control
    ) -> None:
        self._problem = problem
        self._random = random
        self._engine = engine
        self._control = control
        self.budget = _FIRST_BUDGET + _FOR_AN_ENTRY * len(problem.entries)

    def first(self, options: Ints) -> list[int] | None:
        """A solution among these options, or None. Past the budget it raises `OutOfWork`."""
        problem = with_options(self._problem, options)
        if has_free_options(problem):
            # In the rewritten problem, to leave an option out is an option, and is shuffled too.
            with suppress(OutOfWork):
                anchored, numbers = rewritten(problem, SWEPT_FEATURES, self._control)
                return self._shuffled(anchored, np.append(options, -1)[numbers])
        return self._shuffled(problem, options)

    def _shuffled(self, problem: ExactCover, numbers: Ints) -> list[int] | None:
        """The first solution in a new order, as the `numbers` of its options, without any -1."""
        keys = scrambled(len(numbers), self._random.getrandbits(_SHUFFLE_SEED_BITS))
        order = keys.argsort(kind="stable")
        engine = metered(self._engine, self.budget)
        found = search.first(with_options(problem, order), engine, self._control)
        if found is None:
            return None
        return sorted(set(numbers[order[found]].tolist()) - {-1})

    def stirred(self, solution: list[int]) -> list[int]:
        """Another solution, made by solving parts of this one again.

        A part is the options whose first item is in some range. In a tiling, items with near
        numbers are cells that are near each other, so a part is a band of the region.
        """
        places = first_items(self._problem)
        taken = np.array(solution, np.int64)
        middle = self._problem.n_items // 2
        parts = deque([(0, middle, 1), (middle, self._problem.n_items + 1, 1)])
        while parts:
            start, end, depth = parts.popleft()
            kept = taken[(places[taken] < start) | (places[taken] >= end)]
            if len(taken) - len(kept) < _FEWEST_OPTIONS:
                continue
            try:
                taken = np.array(self.first(self._options_beside(kept)), np.int64)
            except OutOfWork:
                if depth < _HALVINGS:
                    middle = (start + end) // 2
                    parts += [(start, middle, depth + 1), (middle, end, depth + 1)]
        return sorted(taken.tolist())

    def _options_beside(self, kept: Ints) -> Ints:
        """The kept options, and all the others that share no exactly-once item with them."""
        problem = self._problem
        owners = owners_of(problem)
        is_kept = np.zeros(problem.n_options, bool)
        is_kept[kept] = True
        is_closed = np.zeros(problem.n_items, bool)
        is_closed[problem.entries[is_kept[owners]]] = True
        is_closed &= exactly_once(problem)
        clashes = np.bincount(owners[is_closed[problem.entries]], minlength=problem.n_options)
        return np.flatnonzero(is_kept | (clashes == 0))
