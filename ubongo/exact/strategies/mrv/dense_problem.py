"""Which problems the `dense` kernel takes, in what form and at what cost. This needs no numba."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.exact.problem.derived import color_rows
from ubongo.exact.problem.exact_cover import ExactCover, has_free_options

MOST_WORDS = 2**20  # in a table
PRUNING_STEPS = 50  # for each option
SHORT_TASK = 50_000  # The most work for a task of a batch. Until then no table is copied.
LANES = 8  # The words in a vector.
GROUP = 3 * LANES  # The items whose options are counted in one loop...
GLANCE = 2 * GROUP  # ...and before one that leaves no choice is taken.


class Problem(NamedTuple):
    """As `dense` takes it: each colour of an item is one more item, which that one owns."""

    starts: Ints
    entries: Ints
    owners: Ints
    low: Ints
    high: Ints

    @classmethod
    def of(cls, problem: ExactCover) -> Problem:
        entries, colored = color_rows(problem)
        owners = np.concatenate([np.arange(problem.n_items), colored])
        return cls(problem.starts, entries, owners, problem.low, problem.high)


def table_words(problem: Problem) -> int:
    """The most room that one table takes, with the nodes that follow it."""
    stride = len(problem.starts) // 64 + LANES
    by_items = (len(problem.owners) + GROUP) * (3 * stride + 5)
    return by_items + 2 * len(problem.starts) + len(problem.entries)


def setup_work(problem: ExactCover) -> int:
    return 8_000 + len(problem.entries) + 20 * problem.n_options


def fitted(problem: ExactCover) -> Problem | None:
    """None if its tables would be too large."""
    if problem.n_items * problem.n_options > 64 * MOST_WORDS:
        return None
    return arrays if table_words(arrays := Problem.of(problem)) <= MOST_WORDS else None


def suited(problem: ExactCover) -> Problem | None:
    """None, unless counting every item's options afresh is likely to beat keeping count."""
    items, options, entries = problem.n_items, problem.n_options, len(problem.entries)
    # Rough nanoseconds for a node. `sparse` hides the options of each item of an option, and
    # recounts the items of each of those. A small problem is given the benefit of any doubt.
    afresh = 40 + np.count_nonzero(problem.low) * options // 768
    keeping = 130 + items // 8 + entries**3 // (2 * items * options**2 or 1)
    return None if has_free_options(problem) or afresh > keeping else fitted(problem)
