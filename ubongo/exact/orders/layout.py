"""The scan's view of a problem: two words of state, and tables of the options that they leave free.

The scan always covers the first uncovered item. All items before it are covered, and none far
after it is, so a sliding *window* serves any number of them. The other items, such as a puzzle's
tiles, are small counters in a second word, the *side* word:

    scanned items   ####################.#..##.#.....................
                                        |<- window ->|     bit 0 is the item in hand
    side word       | F | I | L | D D D |        a counter's top bit is set when its item is full

Options are grouped by the first scanned item that they hold, in *blocks* of up to 63. An option's
*slot* is 64 times its block, plus its bit in the block. A state is a block and the two words. Its
*candidates* are the options of the block that fit, as a bit set. For each block and each byte of
the two words, a table has the options which that byte leaves free:

    free[block, byte, value]        candidates = the AND of one entry for each byte
    options[slot]                   | covers | adds | jump | number |
    jumps                           | by place: its first block | last block | by block: itself |

So a node costs a few loads, with no branch on each option. Three more things are in the tables, so
that the kernel needs no code for them:

- A longer group goes on in the next block, by way of a 64th option that covers nothing.
- If an item must be full and has no options ahead, a side byte without its bit leaves nothing free.
- The end of the scan is a last block, whose one option is free just when no such item is lacking.

The GPU compiles `child`, `free_by_width` and `meets_lower_bounds` too. They may call only `ix` and
`lowest`, for which it has versions of its own.
"""

from __future__ import annotations

from typing import NamedTuple

from ubongo.base.arrays import Ints
from ubongo.exact.jit.bits import ix, lowest
from ubongo.exact.jit.compiler import IntsOut, inlined

BLOCK_SHIFT = 6  # `slot >> BLOCK_SHIFT` is a slot's block.
BLOCK_SLOTS = 1 << BLOCK_SHIFT
LAST_BIT = BLOCK_SLOTS - 1  # `slot & LAST_BIT` is a slot's bit in its block.
BYTE_VALUES = 256  # The entries in one byte's table.

# These are the words of a slot in `ScanTables.options`.
COVERS = 0  # The bits that the option sets in the window.
ADDS = 1  # What it adds to the side word.
# The block that comes after it is `jumps[jump + the items passed]`. A real option's jump is the
# place of its first item. A slot that only leads on points into the last part of `jumps`.
JUMP = 2
NUMBER = 3  # Its number in the problem, or `NO_OPTION`.
SLOT_WORDS = 4

NO_OPTION = -1  # The number of a slot that only leads on to the next block, or ends the scan.


class SideWord(NamedTuple):
    """The side word as a whole. Each counter starts so that `high` additions reach its top bit.

    Every item has reached its lower bound just when adding `slack` sets all the bits of `needed`.
    """

    bits: int  # How many bits the counters take.
    start: int  # The word before any option is taken.
    slack: int  # In each counter: its upper bound less its lower bound.
    needed: int  # The top bit of each counter that has a lower bound.


class ScanTables(NamedTuple):
    """All that a scan reads. The arrays are flat, and the module's picture shows their shapes."""

    jumps: IntsOut
    options: IntsOut
    free: IntsOut
    window_bytes: int
    side_bytes: int
    side: SideWord
    blocks: int  # How many there are, with the last one, which ends the scan.


@inlined
def free_options(tables: ScanTables, block: int, window: int, side: int) -> int:
    """A state's candidates, as a bit set of its block's options."""
    return free_by_width(tables.free, tables.window_bytes, tables.side_bytes, block, window, side)


@inlined
def free_by_width(
    free: Ints, window_bytes: int, side_bytes: int, block: int, window: int, side: int
) -> int:
    """A state's candidates, for a caller that may have the tables' widths as constants.

    The loops have a fixed length so that they are unrolled. For constant widths their tests vanish.
    """
    first = block * ((window_bytes + side_bytes) * BYTE_VALUES)
    candidates = -1
    for byte in range(8):
        if byte == window_bytes:
            break
        value = (window >> (8 * byte + 1)) & 0xFF  # Bit 0 is never set, so the bytes begin at 1.
        candidates &= free[ix(first + BYTE_VALUES * byte + value)]
    for byte in range(8):
        if byte == side_bytes:
            break
        value = (side >> (8 * byte)) & 0xFF
        candidates &= free[ix(first + BYTE_VALUES * (window_bytes + byte) + value)]
    return int(candidates)


@inlined
def child(tables: ScanTables, slot: int, window: int, side: int) -> tuple[int, int, int]:
    """The block, window and side word after the option in a slot is taken."""
    options = tables.options
    at = SLOT_WORDS * slot
    covered = window | options[ix(at + COVERS)]
    passed = lowest(~covered)  # The window slides on to the first item that is still uncovered.
    block = tables.jumps[ix(options[ix(at + JUMP)] + passed)]
    return block, covered >> passed, side + options[ix(at + ADDS)]


@inlined
def meets_lower_bounds(tables: ScanTables, side: int) -> bool:
    """Whether a state at the end of the scan is a solution."""
    return (side + tables.side.slack) & tables.side.needed == tables.side.needed
