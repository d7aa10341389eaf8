"""Guesses at which items are global. No guess is trusted: each only leads to more trials.

A low closeness, which `item_index.index` defines, is the sign of a global item. But the hub of a
tree has it too, and so may the inner cells of a strip. So each guess takes fewer items for global
than the one before, and the last takes none.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ubongo.base.arrays import Ints
from ubongo.exact.problem.exact_cover import ExactCover, exactly_once, owners_of

from .item_index import CLOSE
from .trial import FOLLOWED, GLOBAL, IGNORED, LOCAL

# A guess takes an item for global if it has less than one of these shares of the usual closeness.
# That is the median of the exactly-once items', or `CLOSE` if that is less. The first share suits
# a puzzle of different tiles.
_GLOBAL_CLOSENESS = (0.65, 0.25, 0.08, 0)


class Guess(NamedTuple):
    roles: Ints  # By item: see `trial.py`.
    local_items: Ints  # These are in the caller's order, and so are the global ones.
    global_items: Ints

    def forwards(self) -> Ints:
        """The caller's order, but with the global items last."""
        return np.concatenate([self.local_items, self.global_items])

    def backwards(self) -> Ints:
        """The reverse of the caller's order, but with the global items last."""
        return np.concatenate([self.local_items[::-1], self.global_items[::-1]])


def guesses(problem: ExactCover, n_given: int, closeness: NDArray[np.float64]) -> Iterator[Guess]:
    """The guesses that differ. The caller gave `n_given` items, and rewriting added the rest."""
    is_once = exactly_once(problem)
    items = np.flatnonzero(is_once).astype(np.int64, copy=False)
    if n_given < problem.n_items:
        items = items[_given_places(problem, n_given)[items].argsort(kind="stable")]
    ranked = np.sort(closeness[items])
    usual = min(ranked[len(ranked) // 2], CLOSE) if len(ranked) else CLOSE

    n_before = -1
    for share in _GLOBAL_CLOSENESS:
        is_scattered = closeness < share * usual
        n_scattered = int(np.count_nonzero(is_scattered))
        if n_scattered == n_before:
            continue
        n_before = n_scattered
        roles = np.full(problem.n_items, FOLLOWED, np.int64)
        roles[is_scattered] = IGNORED
        is_global = is_scattered[items]
        guess = Guess(roles, items[~is_global], items[is_global])
        roles[guess.local_items] = LOCAL
        roles[guess.global_items] = GLOBAL
        yield guess


def _given_places(problem: ExactCover, n_given: int) -> Ints:
    """Each item's place in the caller's order. An added one shares that of its option's first."""
    owners = owners_of(problem)
    first_items = np.full(problem.n_options, problem.n_items)
    np.minimum.at(first_items, owners, problem.entries)
    is_added = problem.entries >= n_given
    places = np.arange(problem.n_items)
    np.minimum.at(places, problem.entries[is_added], first_items[owners[is_added]])
    return places
