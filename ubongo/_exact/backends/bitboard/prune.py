"""Before a search, drop the options that would leave some needed item with no option.

Such an option clashes with every option of that item: a tile that cuts off a corner, say. With a
bit set of options for each item, they are found by OR and AND, a word at a time.
"""

from __future__ import annotations

import numpy as np

from ubongo._base.control import Control
from ubongo._exact.problem import ExactCover, Ints

from .bits import ix, lowest, without_lowest
from .compiler import Kernel
from .search import IntsOut, RowsOut

_MOST_WORDS = 2**20  # in the bit sets; a larger problem is left as it is
_BUDGET = 20_000_000  # operations on words; stopping early is sound


def useful_options(problem: ExactCover, control: Control) -> Ints:
    """The numbers of the options that are left."""
    words = (problem.n_options + 63) // 64
    if (problem.n_items + 3) * words > _MOST_WORDS:
        return np.arange(problem.n_options)
    sets = np.zeros((problem.n_items + 3, words), np.int64)
    kept = np.empty(problem.n_options, np.int64)
    arrays = problem.starts, problem.entries, problem.low, problem.high
    return kept[: prune.load(control)(*arrays, sets, kept)]


@Kernel
def prune(starts: Ints, entries: Ints, low: Ints, high: Ints, sets: RowsOut, kept: IntsOut) -> int:
    items, words = len(low), sets.shape[1]
    live, doomed, clashes = sets[items], sets[items + 1], sets[items + 2]
    for option in range(len(kept)):
        allowed = 1
        for at in range(starts[option], starts[option + 1]):
            sets[entries[at], option >> 6] |= 1 << (option & 63)
            allowed &= high[entries[at]] > 0
        live[option >> 6] |= allowed << (option & 63)

    work, item, unchanged = 0, 0, 0
    while unchanged < items and work < _BUDGET:
        unchanged += 1
        holders = sets[item]
        any_doomed = 0
        if low[item] > 0:
            for w in range(words):
                doomed[w] = live[w] & ~holders[w]
                any_doomed |= doomed[w]
            work += words
        for word in range(words):
            bits = holders[word] & live[word]
            while bits and any_doomed:
                option = 64 * word + lowest(bits)
                bits = without_lowest(bits)
                for w in range(words):
                    clashes[w] = 0
                for at in range(starts[option], starts[option + 1]):
                    if high[entries[at]] == 1:
                        others = sets[ix(entries[at])]
                        for w in range(words):
                            clashes[w] |= others[w]
                    work += words + 8
                any_doomed = 0
                for w in range(words):
                    doomed[w] &= clashes[w]
                    any_doomed |= doomed[w]
        if any_doomed:
            unchanged = 0
            for w in range(words):
                live[w] &= ~doomed[w]
        item = (item + 1) % items

    count = 0
    for option in range(len(kept)):
        kept[count] = option
        count += (live[option >> 6] >> (option & 63)) & 1
    return count
