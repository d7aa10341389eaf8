"""What searches work out from a problem: smaller or looser ones, and facts about its options."""

from typing import Any, TypeAlias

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

# A table of all possible keys is ten times as fast as sorting the keys that there are. It is used
# unless it would have more than so many slots for each entry, and so be mostly empty.
_MOST_SLOTS_PER_ENTRY = 8

ColorRows: TypeAlias = tuple[Ints, Ints]  # See `color_rows`.


def allowed_options(problem: ExactCover, high: Ints | None = None) -> Ints:
    """Return the numbers of the options that hold no item whose high bound is zero.

    The bounds are the problem's own, unless `high` gives others.
    """
    is_full = (problem.high if high is None else high) == 0
    is_allowed = np.ones(problem.n_options, bool)
    if np.count_nonzero(is_full):
        is_allowed[owners_of(problem)[is_full[problem.entries]]] = False
    return np.flatnonzero(is_allowed)


def first_items(problem: ExactCover) -> Ints:
    """Return each option's lowest-numbered exactly-once item, or `n_items` if it has none."""
    firsts = np.full(problem.n_options, problem.n_items)
    is_once = exactly_once(problem)[problem.entries]
    np.minimum.at(firsts, owners_of(problem)[is_once], problem.entries[is_once])
    return firsts


def with_options(
    problem: ExactCover, options: Ints, bounds: tuple[Ints, Ints] | None = None
) -> ExactCover:
    """Return the problem with only these options, in this order. It has no costs.

    `bounds`, if given, is a new `low` and `high`.
    """
    old_starts = problem.starts.take(options)
    sizes = problem.starts[1:].take(options) - old_starts
    starts = np.zeros(len(options) + 1, np.int64)
    sizes.cumsum(out=starts[1:])
    # All the entries of one option move by the same distance, as its start does.
    old_places = repeated(old_starts - starts[:-1], sizes) + np.arange(starts[-1])
    entries = problem.entries.take(old_places)
    low, high = (problem.low, problem.high) if bounds is None else bounds
    extensions = extensions_of(problem)
    if extensions is not None and extensions.colors is not None:
        extensions = extensions._replace(colors=extensions.colors.take(old_places))
    return unchecked_problem(problem.labels, starts, entries, low, high, extensions)


def color_rows(problem: ExactCover) -> ColorRows:
    """Give a number, a row, to each pair of an item and a colour that some entry has.

    The rows below `n_items` are the items with no colour, and the pairs come after them. Return the
    row of each entry, and the item of each pair.
    """
    n_items = problem.n_items
    n_colors = len(palette_of(problem)) + 1  # Colour 0 is no colour.
    if n_colors == 1:
        return problem.entries, problem.entries[:0]

    # Each entry's key is one number for its item and its colour, and has a slot in a table of rows.
    keys = problem.entries * n_colors + problem.colors
    if n_items * n_colors > _MOST_SLOTS_PER_ENTRY * len(keys):
        used_keys, entry_slots = np.unique(keys, return_inverse=True)
        used_slots = np.arange(len(used_keys))
    else:  # A key is its own slot.
        used_keys = np.flatnonzero(np.bincount(keys))
        entry_slots = keys
        used_slots = used_keys

    key_items = used_keys // n_colors
    is_pair = used_keys % n_colors > 0
    pair_rows = n_items - 1 + is_pair.cumsum()
    n_slots = used_slots[-1] + 1 if len(keys) else 0
    row_in_slot = np.empty(n_slots, np.int64)
    row_in_slot[used_slots] = np.where(is_pair, pair_rows, key_items)
    return row_in_slot.take(entry_slots), key_items[is_pair]


def is_idle(low: Any, high: Any, size: Any, area: int) -> Any:
    """Whether an item's bounds need no counter, because the area enforces them anyway.

    Each of the item's options covers at least `size` of `area` exactly-once items, so one more than
    `high` of them would not fit. A spare tile is such an item. This takes numbers or arrays.
    """
    return (low == 0) & (high > 1) & ((high + 1) * size > area)


def loosened(problem: ExactCover) -> ExactCover:
    """Return the problem with no limit on each item whose high bound `is_idle`."""
    is_capped = (problem.low == 0) & (problem.high > 1) & (problem.high < UNBOUNDED)
    if not np.count_nonzero(is_capped):
        return problem
    entries = problem.entries
    owners = owners_of(problem)
    is_once = exactly_once(problem)

    # The area is the exactly-once items that the options of capped items can cover.
    holds_capped = np.bincount(owners[is_capped[entries]], minlength=problem.n_options) > 0
    is_reached = np.bincount(entries, weights=holds_capped[owners], minlength=len(is_once)) > 0
    area = int((is_once & is_reached).sum())

    # An option's size is its exactly-once items, and an item's size is that of its least option.
    option_sizes = np.bincount(owners[is_once[entries]], minlength=problem.n_options)
    item_sizes = np.full(problem.n_items, problem.n_items)
    np.minimum.at(item_sizes, entries, option_sizes[owners])

    is_lifted = is_capped & is_idle(0, problem.high, item_sizes, area)
    high = np.where(is_lifted, UNBOUNDED, problem.high)
    extensions = extensions_of(problem)
    return unchecked_problem(problem.labels, problem.starts, entries, problem.low, high, extensions)
