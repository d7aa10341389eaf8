"""Finds a problem's *parts*: the smaller problems that have no item and no option in common."""

from __future__ import annotations

import numpy as np

from ubongo.base.arrays import Ints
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
    roots = _roots(problem, control)[problem.entries[problem.starts[:-1]]]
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


def _roots(problem: ExactCover, control: Control) -> Ints:
    """For each item, the first item of its part.

    Each item points to the root of a tree. In a round, every tree that shares an option with one of
    a lower root is hung from such a root, so the number of rounds is logarithmic.
    """
    roots = np.arange(problem.n_items, dtype=np.int64)
    owners = owners_of(problem)
    while True:
        control.check()
        by_entry = roots[problem.entries]
        least_by_option = np.full(problem.n_options, problem.n_items, np.int64)
        np.minimum.at(least_by_option, owners, by_entry)
        least = least_by_option[owners]
        if np.array_equal(least, by_entry):
            return roots
        np.minimum.at(roots, by_entry, least)
        while not np.array_equal(roots[roots], roots):
            roots = roots[roots]
