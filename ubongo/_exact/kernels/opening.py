"""The first turn of the `dense` kernel, in plain Python, and what the two have in common.

Most searches end in that turn, long before numba would be imported. This takes the same options in
the same order, and counts the same work, so no answer depends on which of the two is used.
"""

from __future__ import annotations

from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from ubongo._base.arrays import Ints
from ubongo._base.control import Control
from ubongo._exact.problem.derived import color_rows
from ubongo._exact.problem.exact_cover import ExactCover, exactly_once, has_free_options

MOST_WORDS = 2**20  # in a table
# A copy has at most half the words, and at least this many options: with fewer, the search beneath
# would be over too soon to repay it.
WORTH_A_TABLE = 300
PRUNING_STEPS = 50  # for each option
SHORT_TASK = 50_000  # The most work for one task of a batch.
_LANES = 8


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
    stride = len(problem.starts) // 64 + _LANES
    by_items = (len(problem.owners) + _LANES) * (3 * stride + 4)
    return by_items + 2 * len(problem.starts) + len(problem.entries)


def setup_work(problem: ExactCover) -> int:
    return 8_000 + len(problem.entries) + 20 * problem.n_options


def suited(problem: ExactCover) -> Problem | None:
    """None, unless counting every item's options afresh is likely to beat keeping count."""
    items, options, entries = problem.n_items, problem.n_options, len(problem.entries)
    # Rough nanoseconds for a node. `sparse` hides the options of each item of an option, and
    # recounts the items of each of those.
    afresh = 40 + np.count_nonzero(problem.low) * options // 768
    keeping = 30 + items // 8 + entries**3 // (2 * items * options**2 or 1)
    if has_free_options(problem) or afresh > keeping or items * options > 22 * MOST_WORDS:
        return None
    return arrays if table_words(arrays := Problem.of(problem)) <= MOST_WORDS else None
