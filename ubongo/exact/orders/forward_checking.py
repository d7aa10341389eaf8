"""Forward checking: drops from the scan's tables the options that lead straight to a dead end.

The window's first byte mostly tells which item comes after an option, and often that nothing will
be free for that item, as when a tile seals off a cell. Such an option is taken out of the first
byte's table, so the scan gains without any code of its own. See `layout.py` for the tables.

    bit of the window      0 1 2 3 4 5 6 7 8
    the option covers      # . # . . # . . .
    the window has         . # . # . ? ? ? ?       so 4 items are passed, whatever each ? is
"""

from __future__ import annotations

from ubongo.base.control import Control
from ubongo.exact.jit.bits import ix, lowest, without_lowest
from ubongo.exact.jit.compiler import Kernel, inlined

from .layout import (
    BLOCK_SHIFT,
    BLOCK_SLOTS,
    BYTE_VALUES,
    COVERS,
    JUMP,
    LAST_BIT,
    SLOT_WORDS,
    ScanTables,
)

_KNOWN_BITS = 9  # The first byte's table knows the item in hand, and the eight after it.
_BLOCKS_IN_A_CALL = 128  # The kernel returns after so many, so that a time limit is noticed.


def add_forward_checking(tables: ScanTables, control: Control) -> None:
    """Change the tables in place. Do it once at most: it needs later blocks as they were built."""
    last_block = tables.blocks - 1
    for first in range(0, last_block, _BLOCKS_IN_A_CALL):
        control.check()
        check_forward.load(control)(tables, first, min(last_block, first + _BLOCKS_IN_A_CALL))


@Kernel
def check_forward(tables: ScanTables, first_block: int, end_block: int) -> None:
    """In a range of blocks, drop from the first byte's table each option with a hopeless child.

    The window's other bytes are taken to be empty. That leaves more free, and so loses no solution,
    so long as the child's item is within the first byte.
    """
    block_size = BYTE_VALUES * (tables.window_bytes + tables.side_bytes)
    n_scanned = len(tables.jumps) - tables.blocks - 1
    for block in range(first_block, end_block):
        unchecked = tables.free[block * block_size]
        while unchecked:
            slot = BLOCK_SLOTS * block + lowest(unchecked)
            unchecked = without_lowest(unchecked)
            place = tables.options[SLOT_WORDS * slot + JUMP]
            # A slot that only leads on to the next block passes no item.
            leads_on = place > n_scanned
            most_passed = 0 if leads_on else min(_KNOWN_BITS, n_scanned - place) - 1
            for passed in range(most_passed + 1):
                _check_option(tables, slot, passed)


@inlined
def _check_option(tables: ScanTables, slot: int, passed: int) -> None:
    """Check an option, for each value of the first byte with which it passes so many items."""
    free = tables.free
    block_size = BYTE_VALUES * (tables.window_bytes + tables.side_bytes)
    covers = tables.options[SLOT_WORDS * slot + COVERS]
    child_place = tables.options[SLOT_WORDS * slot + JUMP] + passed

    # The items that are passed, and that the option does not cover, must be covered already.
    filled = ((1 << passed) - 1) & ~covers
    # The child's item must be left uncovered, and the item in hand never is covered beforehand.
    if (covers >> passed) & 1 or filled & 1:
        return  # No window makes it pass just so many.

    first_table = block_size * (slot >> BLOCK_SHIFT)
    child_tables = block_size * tables.jumps[child_place]
    free_by_later_bytes = -1
    for byte in range(1, tables.window_bytes):
        value = ((covers >> passed) >> (8 * byte + 1)) & 0xFF
        free_by_later_bytes &= free[ix(child_tables + BYTE_VALUES * byte + value)]

    # The bits after the child's item may be anything. This goes through every subset of them.
    after_the_child = -2 << passed  # These are all the bits above bit `passed`.
    open_bits = ((1 << _KNOWN_BITS) - 1) & ~covers & after_the_child
    subset = open_bits
    while True:
        child_value = ((covers | subset) >> (passed + 1)) & 0xFF
        candidates = free_by_later_bytes & free[ix(child_tables + child_value)]
        is_hopeless = candidates == 0
        # The option's bit is cleared by arithmetic, since a branch here would be hard to guess.
        free[ix(first_table + ((filled | subset) >> 1))] &= ~(is_hopeless << (slot & LAST_BIT))
        if not subset:
            return
        subset = (subset - 1) & open_bits
