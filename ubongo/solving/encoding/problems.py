"""Builds the flat arrays of an `ExactCover` from the rows of an encoding.

In those arrays, option k holds the items `entries[starts[k] : starts[k + 1]]`. With three cells,
the tiles of kinds 0 and 1 are the items 3 and 4:

    spots           kinds           entries   0 1 3   1 2 3   0 4
    0, 1            0               starts    0       3       6     8
    1, 2            0
    0, PADDING      1
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ubongo.base.arrays import Ints, Rows
from ubongo.base.control import Control
from ubongo.exact.problem.exact_cover import ExactCover, unchecked_problem

from .stencils import PADDING


def assemble(
    spots: Rows,
    kinds: Ints,
    n_cells: int,
    low: Sequence[int],
    high: Sequence[int],
    control: Control,
) -> ExactCover:
    """Return the problem whose option k holds the cells `spots[k]` and the item of `kinds[k]`.

    Each cell must be covered once, and each kind must be used between its `low` and `high` times.
    """
    rows = np.empty((len(spots), spots.shape[1] + 1), np.int64)
    rows[:, :-1] = spots
    rows[:, -1] = kinds + n_cells
    control.check()
    padded_entries = rows.ravel()
    entries = padded_entries.compress(padded_entries != PADDING)
    control.check()

    # An option ends with the item of its kind, so the next one starts just after that.
    starts = np.zeros(len(rows) + 1, np.int64)
    starts[1:] = (entries >= n_cells).nonzero()[0] + 1

    n_items = n_cells + len(low)
    bounds = np.empty((2, n_items), np.int64)  # The lower bounds, and the upper ones.
    bounds[:, :n_cells] = 1
    bounds[:, n_cells:] = (low, high)
    return unchecked_problem(range(n_items), starts, entries, bounds[0], bounds[1])


def with_item(problem: ExactCover, options: Ints, low: int, high: int) -> ExactCover:
    """Return an assembled problem, changed so that a solution has `low` to `high` of these options.

    The options, which must be in increasing order, each gain one new item that has those bounds.
    """
    new_item = problem.n_items
    growth = np.zeros(problem.n_options + 1, np.int64)
    growth[options + 1] = 1
    starts = problem.starts + growth.cumsum()

    # The new item is the last entry of each of the options. The old entries fill the other places.
    is_old = np.ones(starts[-1], bool)
    is_old[starts[options + 1] - 1] = False
    entries = np.full(starts[-1], new_item)
    entries[is_old] = problem.entries

    lows = np.concatenate([problem.low, [low]])
    highs = np.concatenate([problem.high, [high]])
    return unchecked_problem(range(new_item + 1), starts, entries, lows, highs)
