"""The data of the `sparse` kernel, and the code that builds it.

    live      one bit for each option that is still possible
    links     for each item, and each of its colours, its options as pairs | word of live | bits |
    trail     the options that are hidden, in order, so that they are restored on the way back
    keys      one for each item with a lower bound; the least names the item to branch on
    minima    for each run of 1024 keys, the least of them, or STALE if one has changed since

A key packs four fields, from the highest:

    | closed | live options - options still needed + 1 | a countdown of its dead ends | its index |

So a key below ONE_OPTION is a dead end. A tie goes to the item that has failed most often, and only
then to the one with the least index. An item is closed once it has reached its lower bound.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.base.control import Control
from ubongo.exact.jit.bits import ix
from ubongo.exact.jit.compiler import IntsOut, Kernel, RowsOut, inlined
from ubongo.exact.problem.derived import ColorRows
from ubongo.exact.problem.exact_cover import ExactCover, has_free_options

# These are the units of a key's two highest fields.
CLOSED = 1 << 61
ONE_OPTION = 1 << 34

# A run has 2**RUN_BITS keys. In a huge problem, a node looks only at the runs that have changed.
RUN_BITS = 10
STALE = -(1 << 62)

NO_KEY = -1

# These are the columns of `spans`,
START = 0
END = 1
# and these are the columns of `links`.
WORD = 0
BITS = 1


class SparseProblem(NamedTuple):
    """What does not change during a search."""

    starts: Ints  # Option k holds the items `entries[starts[k] : starts[k + 1]]`.
    entries: Ints
    rows: Ints  # An entry's row in `spans` is that of its colour, if any, or else that of its item.
    low: Ints
    high: Ints
    needed: Ints  # These items have a lower bound. Key k is that of `needed[k]`.
    key_of: Ints  # This is the index of each item's key, or NO_KEY.
    one_dead_end: int  # The unit of a key's countdown is the power of two past all the indices.
    has_free_options: int  # It is true if an option holds no exactly-once item.
    items_with_copies: int  # This many needed items may be covered more than once.


class SparseTables(NamedTuple):
    """The index of the options, and how the options and items stand at the present node."""

    spans: RowsOut  # A row for each item and each colour says where its links start and end.
    links: RowsOut
    key_starts: IntsOut  # Option k counts towards `key_entries[key_starts[k] : key_starts[k + 1]]`.
    key_entries: IntsOut
    live: IntsOut
    trail: IntsOut
    keys: IntsOut
    minima: IntsOut
    room: IntsOut  # An item's room is how often it may yet be covered.
    sharers: IntsOut  # This many of the options that are taken give each item its colour.
    spared: IntsOut  # While an item gets a colour, this is the set of the options that agree.


def build(
    problem: ExactCover, colors: ColorRows, control: Control
) -> tuple[SparseProblem, SparseTables]:
    """Return a problem as the kernel takes it, and its tables as they are at the root."""
    rows, owners_of_colors = colors
    needed = np.flatnonzero(problem.low)
    key_of = np.full(problem.n_items, NO_KEY)
    key_of[needed] = np.arange(len(needed))
    arrays = problem.starts, problem.entries, rows, problem.low, problem.high, needed, key_of
    for array in arrays:
        array.setflags(write=False)
    fixed = SparseProblem(
        *arrays,
        one_dead_end=1 << len(needed).bit_length(),
        has_free_options=int(has_free_options(problem)),
        items_with_copies=int(np.count_nonzero(problem.high[needed] != 1)),
    )
    tables = _empty_tables(fixed, len(owners_of_colors))
    link.load(control)(fixed, tables)
    return fixed, tables


def _empty_tables(problem: SparseProblem, colors: int) -> SparseTables:
    """Return tables in which no option is live yet."""
    items = len(problem.low)
    options = len(problem.starts) - 1
    words = options // 64 + 1
    links_per_entry = 2 if colors else 1
    # No item has more options than there are, so a larger need would only overflow.
    needs = np.minimum(problem.low[problem.needed], options + 1)
    full_countdown = ONE_OPTION - problem.one_dead_end
    return SparseTables(
        spans=np.zeros((items + colors, 2), np.int64),
        links=np.empty((links_per_entry * len(problem.entries), 2), np.int64),
        key_starts=np.zeros_like(problem.starts),
        key_entries=np.empty_like(problem.entries),
        live=np.zeros(words, np.int64),
        trail=np.empty(options, np.int64),
        keys=(1 - needs) * ONE_OPTION + full_countdown + np.arange(len(needs)),
        minima=np.full((len(needs) >> RUN_BITS) + 1, STALE, np.int64),
        room=problem.high.copy(),
        sharers=np.zeros(items, np.int64),
        spared=np.zeros(words, np.int64),
    )


@Kernel
def link(problem: SparseProblem, tables: SparseTables) -> None:
    """Make the options that are not forbidden live, index them, and count them in the keys."""
    starts = problem.starts
    entries = problem.entries
    rows = problem.rows
    _reserve_links(entries, rows, tables.spans)
    key_entries = 0
    for option in range(len(starts) - 1):
        is_allowed = True
        for at in range(starts[option], starts[option + 1]):
            is_allowed &= tables.room[entries[at]] > 0
        if is_allowed:
            word = option >> 6
            bit = 1 << (option & 63)
            tables.live[word] |= bit
            for at in range(starts[option], starts[option + 1]):
                _add_link(tables.spans, tables.links, entries[at], word, bit)
                if rows[at] != entries[at]:
                    _add_link(tables.spans, tables.links, rows[at], word, bit)
                index = problem.key_of[entries[at]]
                if index != NO_KEY:
                    tables.keys[index] += ONE_OPTION
                    tables.key_entries[key_entries] = index
                    key_entries += 1
        tables.key_starts[option + 1] = key_entries


@inlined
def _reserve_links(entries: Ints, rows: Ints, spans: RowsOut) -> None:
    """Give each item and colour an empty span, with room after it for a link for each option."""
    sizes = spans[:, END]  # That column is free until the spans are set.
    for at in range(len(entries)):
        sizes[ix(entries[at])] += 1
        if rows[at] != entries[at]:
            sizes[ix(rows[at])] += 1
    place = 0
    for row in range(len(spans)):
        size = sizes[row]
        spans[row, START] = place
        spans[row, END] = place
        place += size


@inlined
def _add_link(spans: RowsOut, links: RowsOut, row: int, word: int, bit: int) -> None:
    """Add an option to an item or a colour. Options in one word share a link."""
    end = spans[row, END]
    if end > spans[row, START] and links[end - 1, WORD] == word:
        links[end - 1, BITS] |= bit
    else:
        links[end, WORD] = word
        links[end, BITS] = bit
        spans[row, END] = end + 1
