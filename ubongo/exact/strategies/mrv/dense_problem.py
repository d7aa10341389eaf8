"""Which problems the `dense` kernel suits, and the numbers that it shares with `opening.py`.

This module needs no numba, so a short search can be chosen and made without loading it.
"""

from __future__ import annotations

import numpy as np

from ubongo.exact.jit.bit_sets import GROUP, BitSetProblem, fitted
from ubongo.exact.problem.exact_cover import ExactCover, has_free_options

# Pruning may take this many steps for each option. More would find more useless options, at a
# cost that a short search does not repay.
PRUNING_STEPS = 50
# A task of a batch may take this much work. No search copies its table before it has done as
# much, so `opening.py`, which never copies, counts the same work up to here.
SHORT_TASK = 50_000
# The choice of an item looks at this many items at a time, which is a *glance*. It stops after the
# first glance with an item that has fewer than two options. Most nodes have such an item.
GLANCE = 2 * GROUP


def setup_work(problem: ExactCover) -> int:
    """Return the work that is charged for building the first tables and pruning them."""
    return 8_000 + len(problem.entries) + 20 * problem.n_options


def suited(problem: ExactCover) -> BitSetProblem | None:
    """Return the problem as `dense` takes it, or None if it should go to `sparse`.

    `dense` branches only on exactly-once items, so every option must hold one. And its way, which
    is to count every item's options afresh at each node, must be likely to beat keeping count.
    """
    items = problem.n_items
    options = problem.n_options
    entries = len(problem.entries)
    # These are rough nanoseconds for a node. `sparse` hides the options of each item of an option,
    # and recounts the items of each of those. The constant terms favour `dense` on small problems.
    dense_cost = 40 + np.count_nonzero(problem.low) * options // 768
    sparse_cost = 130 + items // 8 + entries**3 // (2 * items * options**2 or 1)
    if has_free_options(problem) or dense_cost > sparse_cost:
        return None
    return fitted(problem)
