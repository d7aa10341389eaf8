"""Looks for the simplest proof that a problem has no solution.

The mathematics is that of the solver's own provers. Here it is made fit for people, with as few
items and as small weights as can be found.

A proof is found in one of three ways:

- *At sight*, which needs no more than a look at the options.
- By *algebra*: a linear programme suggests weights, or equations modulo 2 give a proof by parity.
- By a complete search that finds no solution.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ubongo.base.arrays import Flags, Ints, chunked
from ubongo.base.control import Control
from ubongo.exact.backends.engine import Engine
from ubongo.exact.metering import OutOfWork, metered
from ubongo.exact.problem.exact_cover import ExactCover, exactly_once, owners_of
from ubongo.exact.strategies.provers import farkas, parity
from ubongo.exact.subject import Subject
from ubongo.exact.work import WORK_IN_A_SECOND

from . import checking
from .claim import Claim, is_shading

# Algebra gets little work while there may still be a solution, and much once there is none. The
# short search that comes before any algebra has the brief budget too.
_BRIEF_BUDGET = WORK_IN_A_SECOND // 10
_LONG_BUDGET = 10 * WORK_IN_A_SECOND
# Changes to a proof by parity are tried in every combination, so only this many at a time.
_TRIED_TOGETHER = 10
# Suggested weights are scaled so that the largest is 1, 2, 3 and so on up to `_SMALL_WEIGHT`. After
# that it is each power of two, up to 2 to the power of `_LARGEST_WEIGHT_BITS`.
_SMALL_WEIGHT = 128
_LARGEST_WEIGHT_BITS = 40


class Finder:
    """Looks for proofs about an exact cover. A subclass looks for those about a puzzle.

    Attributes:
        whole: The exact cover or the puzzle that a proof is about.
        problem: The `whole` as an exact cover.
        names: What a proof calls the first items of the `problem`. It cannot speak of the others.
            An exact cover names all its items, and a puzzle only its cells.
    """

    problem: ExactCover
    names: Sequence[Any]

    def __init__(self, whole: Any, control: Control) -> None:
        self.whole = whole
        self.control = control
        self.problem = whole
        self.names = whole.labels

    def simplest(self, make_subject: Callable[[], Subject], engine: Engine) -> Claim | None:
        """A proof, or None if there is a solution. Quick ways come first, and slow ones last."""
        if proof := self.at_sight():
            return proof
        subject = make_subject()
        # On a large problem that is easy, even brief algebra takes seconds, and a search does not.
        with suppress(OutOfWork):
            brief_engine = metered(engine, _BRIEF_BUDGET)
            # A backend without strategies does not report its work, so it could not be stopped.
            if engine.strategies and subject.first(brief_engine, self.control) is not None:
                return None
        if proof := self._by_algebra(_BRIEF_BUDGET):
            return proof
        if subject.first(engine, self.control) is not None:
            return None
        return self._by_algebra(_LONG_BUDGET) or Claim(self.whole, "search")

    def after_a_search(self) -> Claim:
        """A proof, where a complete search has already found no solution."""
        return self.at_sight() or self._by_algebra(_LONG_BUDGET) or Claim(self.whole, "search")

    def at_sight(self) -> Claim | None:
        """A proof that takes no search and no algebra: some item has too few options."""
        holders = np.bincount(self.problem.entries, minlength=self.problem.n_items)
        dead = self.named(holders < self.problem.low)
        return Claim(self.whole, "dead-cell", cells=dead) if dead else None

    def by_weights(self, budget: float) -> Claim | None:
        """A proof by the smallest weights that a linear programme leads to."""
        problem = self.problem
        # `most` has how often each item can be covered. Any number of options may share a colour.
        most = problem.high.copy()
        most[problem.entries[problem.colors > 0]] = problem.n_options
        wanted = farkas.Wanted(most, problem.n_items, budget)
        suggested, _ = farkas.suggest(problem, self.control, wanted)
        if suggested is None:
            return None
        owners = owners_of(problem)
        for weights in roundings(suggested):
            self.control.check()
            option_weights = np.zeros(problem.n_options, np.int64)
            np.add.at(option_weights, owners, weights[problem.entries])
            # Rounding may leave an option a little short. The exactly-once items make that up.
            weights[exactly_once(problem)] -= option_weights.min(initial=0)
            times = np.where(weights > 0, most, problem.low).astype(float)
            if (weights * times).sum() < 0:  # This is only a sieve. The check is in whole numbers.
                pairs = zip(self.names, weights.tolist(), strict=True)
                by_name = {name: weight for name, weight in pairs if weight}
                proof = Claim(self.whole, "weights", weights=by_name)
                if checking.holds(proof, self.control):
                    return proof
        return None

    def named(self, flags: Flags) -> frozenset[Any]:
        """The names of the items that have a flag."""
        return frozenset(compress(self.names, flags.tolist()))

    def _by_algebra(self, budget: float) -> Claim | None:
        """The simpler of a proof by weights and one by parity."""
        if not self.names:
            return None
        proofs = [self.by_weights(budget), self._by_parity(budget)]
        return min(filter(None, proofs), key=difficulty_of, default=None)

    def _by_parity(self, budget: float) -> Claim | None:
        """A proof by parity, with as few marked items as can be found.

        A set of items is an integer, with a bit for each. `marks` is a proof, and it stays one when
        the items of any of the `changes` are toggled in it.
        """
        found = parity.colorings(self.problem, budget, self.control)
        if not found:
            return None
        marks, changes = found
        named_items = (1 << len(self.names)) - 1
        for some_changes in chunked(changes, _TRIED_TOGETHER):
            self.control.check()
            choices = [marks & named_items]
            for change in some_changes:
                choices += [choice ^ (change & named_items) for choice in choices]
            marks = min(choices, key=int.bit_count)
        marked = (name for number, name in enumerate(self.names) if marks >> number & 1)
        return Claim(self.whole, "parity", cells=frozenset(marked))


def roundings(suggested: NDArray[np.float64]) -> Iterator[Ints]:
    """Whole numbers in about the same proportions as these, the smallest first."""
    finite = np.nan_to_num(suggested)
    unit = np.abs(finite).max() or 1
    powers = (2**bits for bits in range(_SMALL_WEIGHT.bit_length(), _LARGEST_WEIGHT_BITS + 1))
    for largest in (*range(1, _SMALL_WEIGHT + 1), *powers):
        yield np.rint(finite / unit * largest).astype(np.int64)


def difficulty_of(proof: Claim) -> int:
    """Score how much a reader must hold in mind, so that the proof with the least can be chosen.

    The score is the number of marked cells, plus the sizes of the weights. Those count double
    unless they are a shading.
    """
    total_weight = sum(abs(weight) for weight in proof.weights.values())
    return len(proof.cells) + (total_weight if is_shading(proof) else 2 * total_weight)
