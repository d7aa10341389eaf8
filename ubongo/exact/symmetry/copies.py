"""Merges items that are copies of each other, as when each copy of a tile has a name of its own.

Exactly-once items are *copies* if their options are the same but for the item itself. Any way to
exchange k copies is a symmetry, and to branch on orbits would gain only a small part of those k!
ways. So the first copy is covered k times instead, the others go, and the weight is k!.

Each of the options must hold another exactly-once item. Otherwise two copies might take the same
option, which the merged item cannot do.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Flags, Ints, mixed, scrambled
from ubongo.base.control import Control
from ubongo.exact.problem.derived import color_rows, with_options
from ubongo.exact.problem.exact_cover import ExactCover, exactly_once, owners_of

# A smaller problem is left as it is. To look for copies would take longer than most such searches.
_LEAST_ENTRIES = 2_000


class Merged(NamedTuple):
    """A problem whose copies are merged. Each solution stands for `weight` of the whole's."""

    problem: ExactCover
    weight: int
    options: Ints  # The whole's number for each of its options.
    # For each set of copies: each option of the first copy, and its twin for each copy in turn.
    twins: list[dict[int, tuple[int, ...]]]

    def restored(self, solution: Sequence[int]) -> list[int]:
        """A solution of the merged problem as one of the whole."""
        options = set(self.options[list(solution)].tolist())
        for twins in self.twins:
            taken = sorted(options & twins.keys())
            options.difference_update(taken)
            options.update(twins[option][copy] for copy, option in enumerate(taken))
        return sorted(options)


def merged_copies(problem: ExactCover, control: Control) -> Merged | None:
    """The problem with its copies merged, or None if it has none."""
    if len(problem.entries) < _LEAST_ENTRIES:
        return None
    is_once = exactly_once(problem)
    is_once_entry = is_once.take(problem.entries)
    if np.count_nonzero(is_once_entry) <= problem.n_options:  # Few options can hold two.
        return None
    owners = owners_of(problem)
    holds_one = np.bincount(owners[is_once_entry], minlength=problem.n_options) == 1
    may_merge = is_once.copy()
    may_merge[problem.entries[holds_one.take(owners)]] = False
    rows, _ = color_rows(problem)
    suspects = _alike_items(problem, rows, owners, may_merge)
    if not suspects:
        return None

    by_item = problem.entries.argsort(kind="stable")
    item_starts = problem.entries[by_item].searchsorted(np.arange(problem.n_items + 1))
    low = problem.low.copy()
    high = problem.high.copy()
    is_claimed = np.zeros(problem.n_options, bool)  # No option belongs to two sets of copies.
    is_kept = np.ones(problem.n_options, bool)
    weight = 1
    all_twins = []
    for items in suspects:
        holders = [owners[by_item[item_starts[item] : item_starts[item + 1]]] for item in items]
        all_holders = np.concatenate(holders)
        if is_claimed[all_holders].any():
            continue
        twins = _twins(problem, rows, items, holders, control)
        if twins is None:
            continue
        is_claimed[all_holders] = True
        is_kept[np.concatenate(holders[1:])] = False
        for bounds in (low, high):
            bounds[items] = 0
            bounds[items[0]] = len(items)
        weight *= math.factorial(len(items))
        all_twins.append(twins)
    if not all_twins:
        return None
    options = np.flatnonzero(is_kept)
    return Merged(with_options(problem, options, (low, high)), weight, options, all_twins)


def _alike_items(
    problem: ExactCover, rows: Ints, owners: Ints, may_merge: Flags
) -> list[list[int]]:
    """Sets of the items that `may_merge` and seem to be copies, by a hash of their options."""
    codes = scrambled(int(rows.max()) + 1).astype(np.uint64).take(rows)
    option_codes = np.zeros(problem.n_options, np.uint64)
    np.add.at(option_codes, owners, codes)
    item_codes = np.zeros(problem.n_items, np.uint64)
    np.add.at(item_codes, problem.entries, mixed(option_codes.take(owners) - codes))

    items = np.flatnonzero(may_merge & (item_codes != 0))
    in_order = np.sort(item_codes[items])
    repeats = in_order[1:][in_order[1:] == in_order[:-1]]
    if not len(repeats):
        return []
    alike: dict[int, list[int]] = {}
    for item in items[np.isin(item_codes[items], repeats)].tolist():
        alike.setdefault(int(item_codes[item]), []).append(item)
    return sorted(alike.values(), key=len, reverse=True)


def _twins(
    problem: ExactCover, rows: Ints, items: list[int], holders: list[Ints], control: Control
) -> dict[int, tuple[int, ...]] | None:
    """Match up the options that hold each of these items, or return None if they are no copies."""
    first_rests = None
    options_by_copy = []
    for item, options in zip(items, holders, strict=True):
        control.check()
        pairs = []
        for option in options.tolist():
            rest = sorted(rows[problem.starts[option] : problem.starts[option + 1]].tolist())
            rest.remove(item)
            pairs.append((rest, option))
        rests, in_order = zip(*sorted(pairs), strict=True)
        first_rests = first_rests or rests
        if rests != first_rests:
            return None
        options_by_copy.append(in_order)
    return {twins[0]: twins for twins in zip(*options_by_copy, strict=True)}
