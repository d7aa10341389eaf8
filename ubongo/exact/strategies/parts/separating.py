"""Finds a problem's *parts*: the smaller problems that have no item and no option in common."""

from __future__ import annotations

import numpy as np

from ubongo.base.arrays import Ints, joined
from ubongo.base.control import Control
from ubongo.exact.problem.derived import with_options
from ubongo.exact.problem.exact_cover import (
    ExactCover,
    extensions_of,
    owners_of,
    unchecked_problem,
)


def options_by_part(problem: ExactCover, control: Control) -> list[Ints]:
    """The numbers of each part's options. The part with the most comes last. None may be empty."""
    first_items = problem.entries[problem.starts[:-1]]
    items = np.arange(problem.n_items, dtype=np.int64)
    roots = joined(items, problem.entries, first_items[owners_of(problem)], control)[first_items]
    numbers = roots.argsort(kind="stable").astype(np.int64, copy=False)
    return sorted(np.split(numbers, np.flatnonzero(np.diff(roots[numbers])) + 1), key=len)


def part_with(problem: ExactCover, options: Ints) -> ExactCover:
    """The problem with only these options, and only the items that they hold."""
    part = with_options(problem, options)
    items, entries = np.unique(part.entries, return_inverse=True)
    return unchecked_problem(
        range(len(items)),
        part.starts,
        entries.astype(np.int64, copy=False),
        problem.low[items],
        problem.high[items],
        extensions_of(part),
    )
