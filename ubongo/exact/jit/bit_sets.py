"""A problem as the bit-set kernels of `mrv` and `wide` take it, and whether it is small enough.

This module needs no numba, so a problem can be judged before any kernel is loaded.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.exact.problem.derived import color_rows
from ubongo.exact.problem.exact_cover import ExactCover

# A vector of `lanes.py` has this many 64-bit words. They fill a cache line.
LANES = 8
# The options of this many items are counted in one loop, so a table is padded to whole groups.
GROUP = 3 * LANES
# A table of bit sets grows as items times options. It may have this many words, which is 8 MiB.
MOST_TABLE_WORDS = 2**20


class BitSetProblem(NamedTuple):
    """A problem in which each colour of an item is one more item, numbered after the real ones.

    An option that gives an item a colour holds that colour in place of the item.
    """

    starts: Ints  # Option k holds the items `entries[starts[k] : starts[k + 1]]`.
    entries: Ints
    owners: Ints  # A colour's owner is the item that it is a colour of. A real item owns itself.
    low: Ints  # Each real item must be covered at least this often,
    high: Ints  # and at most this often.

    @classmethod
    def of(cls, problem: ExactCover) -> BitSetProblem:
        entries, owners_of_colors = color_rows(problem)
        owners = np.concatenate([np.arange(problem.n_items), owners_of_colors])
        return cls(problem.starts, entries, owners, problem.low, problem.high)


def table_words(problem: BitSetProblem) -> int:
    """Return the most words that a table of the problem takes, with the nodes of a search in it.

    An item has two bit sets of its options, and five single words. It also has room for a third
    set, because a search has at most one node for each item. An option has two words.
    """
    set_words = len(problem.starts) // 64 + LANES
    for_items = (len(problem.owners) + GROUP) * (3 * set_words + 5)
    return for_items + 2 * len(problem.starts) + len(problem.entries)


def fitted(problem: ExactCover) -> BitSetProblem | None:
    """Return the problem as the bit-set kernels take it, or None if its table is too large."""
    if problem.n_items * problem.n_options > 64 * MOST_TABLE_WORDS:
        return None  # This is known without converting a huge problem.
    arrays = BitSetProblem.of(problem)
    return arrays if table_words(arrays) <= MOST_TABLE_WORDS else None
