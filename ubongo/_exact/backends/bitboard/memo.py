"""The scan's memo: how many solutions lie below a state.

It is a hash table with one entry to a slot, and a newer entry takes the place of an older one. An
entry holds its whole key, so a full memo costs time and never a wrong count. Counts have as many
62-bit limbs as they need, the lowest first.

    | window | side | block + 1, and the work it saves | limb 0 | limb 1 | ...
"""

from __future__ import annotations

import numpy as np

from ubongo._base.control import Control

from .bits import inlined, shifted, times
from .compiler import Kernel
from .search import Rows, RowsOut

MOST_BYTES = 256 * 2**20  # for one search, all its threads together
LISTING_BYTES = 2**18  # The memo of dead ends grows no further once solutions are flowing.
FIRST_SLOTS = 512

LIMB_BITS = 62
LIMBS = 3  # The column of the first limb.
BLOCK_BITS = 32

_MOVE_SLOTS = 2**17  # in one call


@inlined
def mixed(block: int, window: int, side: int) -> int:
    """A 32-bit hash of a state."""
    word = times(window, 0x2545F4914F6CDD1D) ^ times(side ^ (block << 40), 0x369DEA0F31A53F85)
    return shifted(times(word ^ shifted(word, 29), 0x5851F42D4C957F2D), 32)


@inlined
def slot_of(block: int, window: int, side: int, slots: int) -> int:
    """By the top bits of the hash, so that moving to a larger table runs through it in order."""
    return (mixed(block, window, side) * slots) >> 32


def resized(memo: Rows, slots: int, limbs: int, control: Control) -> RowsOut:
    """A new memo with the entries of an old one."""
    new = np.zeros((slots, LIMBS + limbs), np.int64)
    for first in range(0, len(memo), _MOVE_SLOTS):
        control.check()
        move.load(control)(memo[first : first + _MOVE_SLOTS], new)
    return new


@Kernel
def move(old: Rows, new: RowsOut) -> None:
    for row in range(len(old)):
        block = (old[row, 2] & ((1 << BLOCK_BITS) - 1)) - 1
        if block >= 0:
            slot = slot_of(block, old[row, 0], old[row, 1], len(new))
            for column in range(old.shape[1]):
                new[slot, column] = old[row, column]
