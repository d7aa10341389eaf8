"""The `wide` kernel's view of a problem. A node is a row of words. From its lowest bit up it has:

    | depth | counters | exactly-once items | other items | colours |  if listing, the path  |
    |<-- `side` ------>|<-- `branches` ---->|                          a word for each option

A bit is set once the options that hold its item, or its colour, can no longer be taken. An item
that may be covered more than once has a counter, which starts so that its top bit is set when the
item has no more room. That top bit is the item's bit. The depth and the counters all lie in the
first word. So to take an option is an addition in the first word, and an OR in each.

The *place* of a bit is its number times `LANES`. That is where `batch.py` keeps the bit's vector.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints, scrambled
from ubongo.base.control import Control
from ubongo.exact.jit.bit_sets import LANES, BitSetProblem, fitted
from ubongo.exact.jit.bits import WORD_BITS
from ubongo.exact.jit.compiler import IntsOut, Kernel, RowsOut
from ubongo.exact.orders.layout import SideWord
from ubongo.exact.problem.derived import loosened, with_options
from ubongo.exact.problem.exact_cover import ExactCover, exactly_once, owners_of

_DEPTH_BITS = 12
DEPTH_MASK = (1 << _DEPTH_BITS) - 1  # This is also the greatest depth that a node can hold.

_NO_BIT = -1  # An item whose bounds can never be broken has no bit.


class WideTables(NamedTuple):
    """What the kernel knows of the options.

    An option with too few items for its row of `needs` or `others` fills it with its first need,
    which does no harm in an OR.
    """

    needs: RowsOut  # An option's row has the places of its exactly-once items.
    others: RowsOut  # An option's row has the places of its other items and its colours.
    effects: RowsOut  # An option's row has the words that it ORs into a node, then what it adds.
    holders: RowsOut  # A bit's row is the set of the options that it rules out.
    numbers: IntsOut  # An option's number is the one that it has in the problem.
    side: SideWord  # This describes the depth and the counters. The other bits follow them.
    branches: int  # There are this many exactly-once items.
    depth: int  # No solution has more options than this.


def work_of(problem: ExactCover) -> int:
    """Return about the work of building the tables, and of one batch at each depth."""
    needed = int(np.count_nonzero(problem.low))
    return 60_000 + 8 * len(problem.entries) + needed * (problem.n_options + 1_000) // 2


def build(whole: ExactCover, numbers: Ints, control: Control) -> WideTables | None:
    """Return the tables for the options with these numbers, or None if they do not fit.

    None of those options may be forbidden, and each must hold an exactly-once item.
    """
    if not len(numbers):
        return None
    # The options are shuffled. Neighbours tend to be live together, and `batch.py` would deal them
    # into one pile, where they would be counted as one.
    numbers = numbers[scrambled(len(numbers)).argsort(kind="stable")]
    problem = loosened(with_options(whole, numbers))
    arrays = fitted(problem)
    if arrays is None:
        return None

    bit_of = np.full(len(arrays.owners), _NO_BIT, np.int64)
    increments = np.zeros(len(arrays.owners), np.int64)
    side = _place_counters(problem, bit_of, increments)
    if side is None:
        return None
    is_exactly_once = exactly_once(problem)
    at_most_once = np.flatnonzero((problem.high == 1) & ~is_exactly_once)
    colors = np.arange(problem.n_items, len(arrays.owners))
    single_bit_items = np.concatenate([np.flatnonzero(is_exactly_once), at_most_once, colors])
    bit_of[single_bit_items] = side.bits + np.arange(len(single_bit_items))
    bits = side.bits + len(single_bit_items)
    words = (bits + 63) // 64

    option_of_entry = owners_of(problem)
    need_counts = np.bincount(option_of_entry[is_exactly_once[problem.entries]])
    other_counts = np.bincount(option_of_entry[bit_of[arrays.entries] != _NO_BIT]) - need_counts
    branches = int(is_exactly_once.sum())
    depth = branches // int(need_counts.min())
    if depth > DEPTH_MASK:
        return None

    options = len(numbers)
    tables = WideTables(
        needs=np.zeros((options, need_counts.max()), np.int64),
        others=np.zeros((options, other_counts.max()), np.int64),
        effects=np.zeros((options, words + 1), np.int64),
        holders=np.zeros((bits, (options + 63) // 64), np.int64),
        numbers=numbers,
        side=side,
        branches=branches,
        depth=depth,
    )
    families = np.zeros((len(bit_of), words), np.int64)
    fill.load(control)(arrays, bit_of, increments, families, tables)
    return tables


def _place_counters(problem: ExactCover, bit_of: IntsOut, increments: IntsOut) -> SideWord | None:
    """Give a counter to each item that may be covered more than once, if its bounds matter.

    Set such an item's bit, and its increment: what covering it adds to the first word. Return how
    that word is laid out, or None if the counters do not fit in it.
    """
    option_counts = np.bincount(problem.entries, minlength=problem.n_items)
    bounds_matter = (problem.low > 0) | (problem.high < option_counts)
    bottom = _DEPTH_BITS  # The next counter has the bits from `bottom` up to its `top`.
    start = 0
    slack = 0
    needed = 0
    for item in np.flatnonzero((problem.high > 1) & bounds_matter):
        low = int(problem.low[item])
        most = max(int(min(problem.high[item], option_counts[item])), low)
        top = bottom + max(most - 1, 0).bit_length()
        if top >= WORD_BITS:
            return None
        bit_of[item] = top
        increments[item] = 1 << bottom
        start += (1 << top) - (most << bottom)
        if low:
            slack += (most - low) << bottom
            needed += 1 << top
        bottom = top + 1
    return SideWord(bottom, start, slack, needed)


@Kernel
def fill(
    problem: BitSetProblem, bit_of: Ints, increments: Ints, families: RowsOut, tables: WideTables
) -> None:
    """Fill the tables' rows. `families` is zeroed room for a node's words for each item.

    An item's *family* is its own bit and those of its colours. An option sets the whole family of
    each of its items, but for the colour that it gives.
    """
    for item in range(len(bit_of)):
        bit = bit_of[item]
        if bit != _NO_BIT and not increments[item]:  # A counter's bit is set by adding.
            families[problem.owners[item], bit >> 6] |= 1 << (bit & 63)
    words = families.shape[1]
    for option in range(len(tables.effects)):
        needs = tables.needs[option]
        others = tables.others[option]
        effect = tables.effects[option]
        need_count = 0
        other_count = 0
        increment = 1  # Every option adds one to the depth.
        for item in problem.entries[problem.starts[option] : problem.starts[option + 1]]:
            bit = bit_of[item]
            owner = problem.owners[item]
            if bit != _NO_BIT:
                tables.holders[bit, option >> 6] |= 1 << (option & 63)
                if tables.side.bits <= bit < tables.side.bits + tables.branches:
                    needs[need_count] = LANES * bit
                    need_count += 1
                else:
                    others[other_count] = LANES * bit
                    other_count += 1
            for word in range(words):
                effect[word] |= families[owner, word]
            if owner != item:  # The item is a colour, which stays open to other options.
                effect[bit >> 6] ^= 1 << (bit & 63)
            increment += increments[item]
        effect[words] = increment
        for column in range(need_count, len(needs)):
            needs[column] = needs[0]
        for column in range(other_count, len(others)):
            others[column] = needs[0]
