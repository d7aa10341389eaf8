"""Problems that are made from another: with other options, or other bounds."""

from typing import Any

import numpy as np

from ubongo.base.arrays import Ints, repeated

from .exact_cover import (
    ExactCover,
    exactly_once,
    extensions_of,
    owners_of,
    palette_of,
    unchecked_problem,
)
from .reading import UNBOUNDED


def allowed_options(problem: ExactCover, high: Ints | None = None) -> Ints:
    """The options that hold no item whose upper bound, its own or among these, is zero."""
    allowed = np.ones(problem.n_options, bool)
    is_full = (problem.high if high is None else high) == 0
    allowed[owners_of(problem)[is_full[problem.entries]]] = False
    return np.flatnonzero(allowed)


def with_options(
    problem: ExactCover, options: Ints, bounds: tuple[Ints, Ints] | None = None
) -> ExactCover:
    """The problem with only these options, in this order, and perhaps with other bounds."""
    firsts, starts = problem.starts.take(options), np.zeros(len(options) + 1, np.int64)
    (sizes := problem.starts[1:].take(options) - firsts).cumsum(out=starts[1:])
    kept = repeated(firsts - starts[:-1], sizes) + np.arange(starts[-1])
    low, high = bounds or (problem.low, problem.high)
    if (extensions := extensions_of(problem)) and extensions.colors is not None:
        extensions = extensions._replace(colors=extensions.colors.take(kept))
    entries = problem.entries.take(kept)
    return unchecked_problem(problem.labels, starts, entries, low, high, extensions)


def color_rows(problem: ExactCover) -> tuple[Ints, Ints]:
    """Number the pairs of an item and a colour, after the items.

    Return each entry's pair, or its item if it has no colour; and each pair's item.
    """
    items, count = problem.n_items, len(palette_of(problem)) + 1
    if count == 1:
        return problem.entries, problem.entries[:0]
    keys = problem.entries * count + problem.colors
    if items * count > 8 * len(keys):
        present, keys = np.unique(keys, return_inverse=True)
        places = np.arange(len(present))
    else:  # A table is ten times as fast as sorting.
        present = places = np.flatnonzero(np.bincount(keys))
    is_pair, rows = present % count > 0, np.empty(places[-1] + 1 if len(keys) else 0, np.int64)
    rows[places] = np.where(is_pair, items - 1 + is_pair.cumsum(), present // count)
    return rows.take(keys), present[is_pair] // count


def is_idle(low: Any, high: Any, size: Any, area: int) -> Any:
    """Whether a spare tile needs no counter, as one copy too many would pass the area."""
    return (low == 0) & (high > 1) & ((high + 1) * size > area)


def loosened(problem: ExactCover) -> ExactCover:
    """The problem without the bounds that its exactly-once items enforce."""
    is_loose = (problem.low == 0) & (problem.high > 1) & (problem.high < UNBOUNDED)
    if not np.count_nonzero(is_loose):
        return problem
    once, owners, entries = exactly_once(problem), owners_of(problem), problem.entries
    sizes = np.bincount(owners[once[entries]], minlength=problem.n_options)
    holds_loose = np.bincount(owners[is_loose[entries]], minlength=problem.n_options) > 0
    area = int((once & (np.bincount(entries, holds_loose[owners], len(once)) > 0)).sum())
    least = np.full(problem.n_items, problem.n_items)
    np.minimum.at(least, entries, sizes[owners])
    high = np.where(is_loose & is_idle(0, problem.high, least, area), UNBOUNDED, problem.high)
    arrays = problem.starts, entries, problem.low, high
    return unchecked_problem(problem.labels, *arrays, extensions_of(problem))


def first_items(problem: ExactCover) -> Ints:
    """For each option, the number of its first exactly-once item, or `n_items` if it has none."""
    firsts = np.full(problem.n_options, problem.n_items)
    is_once = exactly_once(problem)[problem.entries]
    np.minimum.at(firsts, owners_of(problem)[is_once], problem.entries[is_once])
    return firsts
