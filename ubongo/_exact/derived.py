"""Problems that are made from another: with fewer options, other bounds or one more item."""

from __future__ import annotations

import numpy as np

from ubongo._base.arrays import Ints, repeated

from .problem import ExactCover, exactly_once, extras_of, owners_of, unchecked_problem
from .reading import UNBOUNDED


def allowed_options(problem: ExactCover, high: Ints) -> Ints:
    """The options that hold no item whose upper bound, among these, is zero."""
    allowed = np.ones(problem.n_options, bool)
    allowed[owners_of(problem)[(high == 0)[problem.entries]]] = False
    return np.flatnonzero(allowed)


def with_options(
    problem: ExactCover, options: Ints, bounds: tuple[Ints, Ints] | None = None
) -> ExactCover:
    """The problem with only these options, which are in order, and perhaps with other bounds."""
    sizes, kept = problem.starts[1:] - problem.starts[:-1], np.zeros(problem.n_options, bool)
    kept[options] = True
    starts = np.zeros(len(options) + 1, np.int64)
    sizes[options].cumsum(out=starts[1:])
    low, high = bounds or (problem.low, problem.high)
    kept, extras = repeated(kept, sizes), extras_of(problem)
    if extras and extras.colors is not None:
        extras = extras._replace(colors=extras.colors.compress(kept))
    entries = problem.entries.compress(kept)
    return unchecked_problem(problem.labels, starts, entries, low, high, extras)


def reordered(problem: ExactCover, order: Ints) -> ExactCover:
    """The problem with its options in this order."""
    sizes, extras = np.diff(problem.starts)[order], extras_of(problem)
    starts = np.append(0, sizes.cumsum())
    places = np.arange(starts[-1]) + repeated(problem.starts[order] - starts[:-1], sizes)
    if extras and extras.colors is not None:
        extras = extras._replace(colors=extras.colors[places])
    entries = problem.entries[places]
    return unchecked_problem(problem.labels, starts, entries, problem.low, problem.high, extras)


def loosened(problem: ExactCover) -> ExactCover:
    """A problem with no extras, without the upper bounds that its exactly-once items enforce.

    A tile needs no counter if one copy too many would cover more cells than there are.
    """
    is_loose = (problem.low == 0) & (problem.high > 1) & (problem.high < UNBOUNDED)
    if not np.count_nonzero(is_loose):
        return problem
    once, owners, entries = exactly_once(problem), owners_of(problem), problem.entries
    sizes = np.bincount(owners[once[entries]], minlength=problem.n_options)
    holds_loose = np.bincount(owners[is_loose[entries]], minlength=problem.n_options) > 0
    area = np.count_nonzero(once & (np.bincount(entries, holds_loose[owners], len(once)) > 0))
    least = np.full(problem.n_items, problem.n_items)
    np.minimum.at(least, entries, sizes[owners])
    high = np.where(is_loose & (problem.high >= area // least), UNBOUNDED, problem.high)
    return unchecked_problem(problem.labels, problem.starts, entries, problem.low, high)


def with_item(problem: ExactCover, options: Ints, low: int, high: int) -> ExactCover:
    """A problem that has no extras, with one more item, held by these options, in order."""
    added = np.zeros(problem.n_options + 1, np.int64)
    added[options + 1] = 1
    starts = problem.starts + added.cumsum()
    is_old = np.ones(starts[-1], bool)
    is_old[starts[options + 1] - 1] = False
    entries = np.full(starts[-1], problem.n_items)
    entries[is_old] = problem.entries
    bounds = np.concatenate([problem.low, [low]]), np.concatenate([problem.high, [high]])
    return unchecked_problem(range(problem.n_items + 1), starts, entries, *bounds)
