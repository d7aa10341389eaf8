"""The scan's memo, or transposition table: how many solutions lie below a state that it has met.

It is a hash table with one entry for each hash, and a newer entry replaces an older one. An entry
holds its whole key, so a full memo costs time and never a wrong count:

    | window | side | tag: the work that a hit saves, and block + 1 | solutions |

A tag of 0 marks an empty entry. When solutions are listed, only states with none are stored.
"""

from __future__ import annotations

import numpy as np

from ubongo.base.arrays import Rows
from ubongo.base.control import Control
from ubongo.exact.jit.bits import ix, mixed, shifted
from ubongo.exact.jit.compiler import IntsOut, Kernel, RowsOut, inlined

from .state import (
    BLOCK,
    DEPTH,
    N_STORED,
    SIDE,
    TOTAL_BEFORE,
    UNKNOWN,
    WINDOW,
    WORK_BEFORE,
    ScanState,
)

# These are the columns of the memo.
_KEY_WINDOW = 0
_KEY_SIDE = 1
_TAG = 2
_SOLUTIONS = 3
_COLUMNS = 4

_BLOCK_BITS = 32  # The low bits of a tag.
_BLOCK_MASK = (1 << _BLOCK_BITS) - 1
_MOST_SAVED = 2**20  # No hit is said to save more work than this.

# These scatter a state's window and block before they are hashed.
_WINDOW_FACTOR = 0x9E3779B1
_BLOCK_HASH_SHIFT = 40

_MOST_ENTRIES = 128 * 2**20 // (8 * _COLUMNS)  # That is 128 MiB.
_CACHED_ENTRIES = 2**15  # A memo of this size stays in the processor's cache.
_GROWTH = 4  # A memo grows by at least this factor, up to its limit, so that entries seldom move.
_ENTRIES_IN_A_CALL = 2**17  # `rehash` returns after so many, so that a time limit is noticed.


def new_memo(n_entries: int) -> Rows:
    """An empty memo."""
    return np.zeros((n_entries, _COLUMNS), np.int64)


def grown(memo: Rows, n_stored: int, is_paying: bool, control: Control) -> Rows:
    """A larger copy of a memo that is over half full, if it may grow; or else the memo itself.

    Beyond the processor's cache a memo is slow, so it grows that far only while it pays.
    """
    most_entries = _MOST_ENTRIES if is_paying else _CACHED_ENTRIES
    n_entries = min(_GROWTH * max(len(memo), n_stored), most_entries)
    if 2 * n_stored <= len(memo) or n_entries <= len(memo):
        return memo
    larger = new_memo(n_entries)
    for first in range(0, len(memo), _ENTRIES_IN_A_CALL):
        control.check()
        rehash.load(control)(memo[first : first + _ENTRIES_IN_A_CALL], larger)
    return larger


@inlined
def _place_of(block: int, window: int, side: int, n_entries: int) -> int:
    """Where a state belongs in a memo.

    The top bits of a hash decide, so that `rehash` writes to the larger memo in order.
    """
    digest = mixed(window * _WINDOW_FACTOR, side ^ (block << _BLOCK_HASH_SHIFT))
    return (shifted(digest, 32) * n_entries) >> 32


@inlined
def remember(state: ScanState, memo: RowsOut, row: IntsOut, total: int, progress: int) -> None:
    """Store the state in a row of the stack, now that all below it has been searched.

    Its solutions are what `total` has grown by since that began. The work that a hit will save is
    the growth of `progress`, which is the work done and saved.
    """
    level = state.levels[ix(row[DEPTH])]
    solutions = total - level[TOTAL_BEFORE]
    is_listing = len(state.found) > 0
    if solutions and is_listing:
        return  # A listing has to visit these solutions each time.
    entry = memo[ix(_place_of(row[BLOCK], row[WINDOW], row[SIDE], len(memo)))]
    state.registers[N_STORED] += entry[_TAG] == 0
    saving = min(progress - level[WORK_BEFORE], _MOST_SAVED)
    entry[_KEY_WINDOW] = row[WINDOW]
    entry[_KEY_SIDE] = row[SIDE]
    entry[_TAG] = (saving << _BLOCK_BITS) | (row[BLOCK] + 1)
    entry[_SOLUTIONS] = solutions


@inlined
def recall(memo: RowsOut, block: int, window: int, side: int) -> tuple[int, int]:
    """The solutions below a state, or `UNKNOWN`; and the work that knowing them saves."""
    entry = memo[ix(_place_of(block, window, side, len(memo)))]
    differences = (entry[_KEY_WINDOW] ^ window) | (entry[_KEY_SIDE] ^ side)
    if differences or entry[_TAG] & _BLOCK_MASK != block + 1:
        return UNKNOWN, 0
    return entry[_SOLUTIONS], entry[_TAG] >> _BLOCK_BITS


@Kernel
def rehash(entries: Rows, larger: RowsOut) -> None:
    """Copy some of a memo's entries to a larger memo."""
    for row in range(len(entries)):
        block = (entries[row, _TAG] & _BLOCK_MASK) - 1
        if block >= 0:
            window = entries[row, _KEY_WINDOW]
            side = entries[row, _KEY_SIDE]
            place = _place_of(block, window, side, len(larger))
            for column in range(_COLUMNS):
                larger[place, column] = entries[row, column]
