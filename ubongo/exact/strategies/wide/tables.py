"""The `wide` kernel's view of a problem. A node is a row of words, from the lowest bit up:

    | depth | counters | exactly-once items | other items, and colours | if listing, the path |

A bit is set once the options that hold its item, or its colour, can no longer be taken. An item
with other bounds has a counter, as in the scan, and its bit is the counter's top one. So to take an
option is an addition in the first word, and an OR in each.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints, scrambled
from ubongo.base.control import Control
from ubongo.exact.jit.bit_sets import LANES, BitSetProblem, fitted
from ubongo.exact.jit.bits import WORD_BITS
from ubongo.exact.jit.compiler import IntsOut, Kernel, RowsOut
from ubongo.exact.orders.tables import SideWord
from ubongo.exact.problem.derived import loosened, with_options
from ubongo.exact.problem.exact_cover import ExactCover, exactly_once, owners_of

MOST_DEPTH = 2**12 - 1


class Tables(NamedTuple):
    """A bit's *place* is its number times `LANES`. A short option repeats its first."""

    needs: RowsOut  # By option: the places of its exactly-once items...
    others: RowsOut  # ...and of the rest.
    effects: RowsOut  # By option: the words that it ORs, and then what it adds.
    holders: RowsOut  # By bit: the set of its options.
    numbers: IntsOut  # By option: its number in the problem.
    side: SideWord  # The bits of the exactly-once items begin where this ends.
    branches: int  # How many those are.
    depth: int  # The most options in a solution.


def work_of(problem: ExactCover) -> int:
    """About the work of building the tables, and of a batch at each depth."""
    needed, entries = int(np.count_nonzero(problem.low)), len(problem.entries)
    return 60_000 + 8 * entries + needed * (problem.n_options + 1_000) // 2


def build(whole: ExactCover, numbers: Ints, control: Control) -> Tables | None:
    """The tables for these options, none of them forbidden; or None if they do not fit.

    They are shuffled, for neighbours tend to be live together, and would be counted as one.
    """
    numbers = numbers[scrambled(len(numbers)).argsort(kind="stable")]
    problem = loosened(with_options(whole, numbers))
    if not len(numbers) or not (arrays := fitted(problem)):
        return None
    bits, adds = np.full(len(arrays.owners), -1, np.int64), np.zeros(len(arrays.owners), np.int64)
    side, once, owners = (
        _place_counters(problem, bits, adds),
        exactly_once(problem),
        owners_of(problem),
    )
    needs, branches = np.bincount(owners[once[problem.entries]]), int(once.sum())
    if not side or (depth := branches // int(needs.min())) > MOST_DEPTH:
        return None
    kinds = once, (problem.high == 1) & ~once, np.arange(len(bits)) >= problem.n_items
    plain = np.concatenate([np.flatnonzero(kind) for kind in kinds])
    bits[plain] = side.bits + np.arange(len(plain))
    others = np.bincount(owners[bits[arrays.entries] >= 0]) - needs
    words = (side.bits + len(plain) + 63) // 64
    rows = (np.zeros((len(numbers), n), np.int64) for n in (needs.max(), others.max(), words + 1))
    holders = np.zeros((side.bits + len(plain), (len(numbers) + 63) // 64), np.int64)
    tables = Tables._make([*rows, holders, numbers, side, branches, depth])
    fill.load(control)(arrays, bits, adds, np.zeros((len(bits), words), np.int64), tables)
    return tables


def _place_counters(problem: ExactCover, bits: IntsOut, adds: IntsOut) -> SideWord | None:
    """Give one to each item whose bounds matter, and take more than a bit. None if too many."""
    sizes = np.bincount(problem.entries, minlength=problem.n_items)
    at, start, slack, needed = MOST_DEPTH.bit_length(), 0, 0, 0
    for item in np.flatnonzero((problem.high > 1) & ((problem.low > 0) | (problem.high < sizes))):
        low = int(problem.low[item])
        most = max(int(min(problem.high[item], sizes[item])), low)
        if (top := at + max(most - 1, 0).bit_length()) >= WORD_BITS:
            return None
        bits[item], adds[item], start = top, 1 << at, start + (1 << top) - (most << at)
        if low:
            slack, needed = slack + (most - low << at), needed + (1 << top)
        at = top + 1
    return SideWord(at, start, slack, needed)


@Kernel
def fill(problem: BitSetProblem, bits: Ints, adds: Ints, families: RowsOut, tables: Tables) -> None:
    """An item's family is its own bit and its colours'. An option sets all but its colour's."""
    for item in range(len(bits)):
        if bits[item] >= 0 and not adds[item]:
            families[problem.owners[item], bits[item] >> 6] |= 1 << (bits[item] & 63)
    for option in range(len(tables.effects)):
        needs, others, effect = tables.needs[option], tables.others[option], tables.effects[option]
        own, other, effect[-1] = 0, 0, 1
        for item in problem.entries[problem.starts[option] : problem.starts[option + 1]]:
            bit, owner = bits[item], problem.owners[item]
            if 0 <= bit - tables.side.bits < tables.branches:
                needs[own], own = LANES * bit, own + 1
            elif bit >= 0:
                others[other], other = LANES * bit, other + 1
            if bit >= 0:
                tables.holders[bit, option >> 6] |= 1 << (option & 63)
            for word in range(families.shape[1]):
                effect[word] |= families[owner, word]
            if owner != item:
                effect[bit >> 6] ^= 1 << (bit & 63)
            effect[-1] += adds[item]
        for column in range(own, len(needs)):
            needs[column] = needs[0]
        for column in range(other, len(others)):
            others[column] = needs[0]
