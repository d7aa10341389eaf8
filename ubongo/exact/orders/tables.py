"""The scan's view of a problem: two words of state, and tables of the options that they leave free.

The scan always covers the first uncovered item. All items before it are covered, and none far
after it is, so a sliding window serves any number of them. The other items, such as a puzzle's
tiles, are small counters in a second word:

    scanned items   ####################.#..##.#.....................
                                        |<- window ->|     bit 0 is the item in hand
    side word       | F | I | L | D D D |        a counter's top bit is set when its item is full

Options are grouped by the first scanned item that they hold, in blocks of up to 63. For each block
and each byte of the two words, a table has the bit set of options which that byte leaves free:

    free[block, byte, value]        candidates = the AND of one entry for each byte

So a node costs a few loads, with no branch on each option. Three more things are in the tables, so
that the kernel needs no code for them:

- A longer group goes on in the next block, by way of a 64th option that covers nothing.
- If an item must be full and has no options ahead, a side byte without its bit leaves nothing free.
- The end of the scan is a last block, whose one option is free just when no such item is lacking.

A long scan adds forward checking. The window's first byte mostly tells which item comes after an
option, and often that nothing will be free for it, as when a tile seals off a cell.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.base.control import Control
from ubongo.exact.jit import lanes
from ubongo.exact.jit.bits import WORD_BITS, counter_width, ix, lowest, shifted, without_lowest
from ubongo.exact.jit.compiler import IntsOut, Kernel, inlined
from ubongo.exact.jit.lanes import LANES
from ubongo.exact.problem.exact_cover import ExactCover

from .order import Schedule

BLOCK_OPTIONS = 63
MOST_BYTES = 128 * 2**20

# `Tables.options` has these words for each option. The next block is `jumps[JUMP + items passed]`.
COVERS, ADDS, JUMP, NUMBER = range(4)

_WINDOW_BYTES = (1, 3, 4, 6, 8)  # The widths that `free_by_width` can read.
_SIDE_BYTES = (0, 2, 4, 8)
_FILL_BLOCKS, _CHECKED_BLOCKS = 1024, 128  # in one call


class SideWord(NamedTuple):
    """The side word as a whole. Each counter starts so that `high` additions reach its top bit."""

    bits: int
    start: int
    slack: int  # Adding this to the word at the end...
    needed: int  # ...sets all these top bits just when every item has reached its lower bound.


class Tables(NamedTuple):
    jumps: IntsOut  # By scanned item, its first block; and then by block, itself.
    options: IntsOut  # Four words to an option, 64 options to a block.
    free: IntsOut
    window_bytes: int
    side_bytes: int
    side: SideWord
    blocks: int


class _Items(NamedTuple):
    """By item, what is worked out on the way."""

    place: IntsOut  # In the order; for one that is not in it, after them all.
    size: IntsOut  # Its options.
    reach: IntsOut  # How far it is from the first item of any of its options.
    last: IntsOut  # The last group that holds it.
    one: IntsOut  # The lowest bit of its counter, if it has one...
    top: IntsOut  # ...and the highest.


class _Blocks(NamedTuple):
    """What `deal` leaves for `fill`."""

    present: IntsOut  # By block: its options, as bits.
    due: IntsOut  # By block: the side bits that must be set by then.
    blockers: IntsOut  # By option: the side bits that rule it out.


def work_of(schedule: Schedule) -> int:
    """About the work of building the tables."""
    return 15_000 + 100 * len(schedule.items) + len(schedule.options)


def build(problem: ExactCover, schedule: Schedule, control: Control) -> Tables | None:
    """The tables for a problem with no forbidden option, or None if it does not fit them."""
    items = _Items(*np.zeros((len(_Items._fields), problem.n_items), np.int64))
    scanned, reach = measure.load(control)(problem.starts, problem.entries, schedule, items)
    if reach >= WORD_BITS:
        return None
    side = SideWord(*place_counters.load(control)(problem.low, problem.high, scanned, items))
    if side.bits > WORD_BITS:
        return None
    tables = _empty_tables(np.diff(schedule.starts[: scanned + 1]), reach, side)
    if tables is not None:
        blocks = _Blocks(*(np.zeros(tables.blocks * n, np.int64) for n in (1, 1, 64)))
        deal.load(control)(problem.starts, problem.entries, schedule, items, tables, blocks)
        for first in range(0, tables.blocks, _FILL_BLOCKS):
            control.check()
            fill.load(control)(tables, blocks, first, min(tables.blocks, first + _FILL_BLOCKS))
    return tables


def look_ahead(tables: Tables, control: Control) -> None:
    """Do this once at most: it relies on a later block's tables being as they were built."""
    for first in range(0, tables.blocks - 1, _CHECKED_BLOCKS):
        control.check()
        check_forward.load(control)(tables, first, min(tables.blocks - 1, first + _CHECKED_BLOCKS))


def _empty_tables(groups: Ints, reach: int, side: SideWord) -> Tables | None:
    """Room for groups of these sizes and for the last block, unless that is too much."""
    ends = np.maximum(-(-groups // BLOCK_OPTIONS), 1).cumsum()
    blocks = int(ends[-1]) + 1 if len(ends) else 1
    window_bytes = next(n for n in _WINDOW_BYTES if 8 * n >= reach)
    side_bytes = next(n for n in _SIDE_BYTES if 8 * n >= side.bits)
    if blocks * (window_bytes + side_bytes + 2) * 256 * 8 > MOST_BYTES:
        return None
    jumps = np.concatenate([[0], ends, np.arange(blocks)])
    options = np.empty(blocks * 64 * 4, np.int64)
    free = np.empty(blocks * (window_bytes + side_bytes) * 256, np.int64)
    return Tables(jumps, options, free, window_bytes, side_bytes, side, blocks)


@inlined
def free_options(tables: Tables, block: int, window: int, side: int) -> int:
    """A state's candidates."""
    return free_by_width(tables.free, tables.window_bytes, tables.side_bytes, block, window, side)


@inlined
def free_by_width(free: Ints, wide: int, sides: int, block: int, window: int, side: int) -> int:
    """Loops of a fixed length are unrolled, and for known widths their tests vanish."""
    at, left = block * ((wide + sides) << 8), -1
    for byte in range(8):
        if byte == wide:
            break
        left &= free[ix(at + 256 * byte + ((window >> (8 * byte + 1)) & 255))]
    for byte in range(8):
        if byte == sides:
            break
        left &= free[ix(at + 256 * (wide + byte) + ((side >> 8 * byte) & 255))]
    return int(left)


@inlined
def child(tables: Tables, option: int, window: int, side: int) -> tuple[int, int, int]:
    """The block, window and side word after an option is taken."""
    options = tables.options
    covered = window | options[ix(4 * option + COVERS)]
    passed = lowest(~covered)
    block = tables.jumps[ix(options[ix(4 * option + JUMP)] + passed)]
    return block, covered >> passed, side + options[ix(4 * option + ADDS)]


@inlined
def meets_lower_bounds(tables: Tables, side: int) -> bool:
    """Whether a state at the end of the scan is a solution."""
    return (side + tables.side.slack) & tables.side.needed == tables.side.needed


@Kernel
def measure(starts: Ints, entries: Ints, schedule: Schedule, items: _Items) -> tuple[int, int]:
    """Return how many items of the order to scan, and how far options reach among those."""
    levels, scanned, reach = len(schedule.items), 0, 0
    for item in range(len(items.place)):
        items.place[item], items.last[item] = levels, -1
    for place in range(levels):
        items.place[schedule.items[place]] = place
    for place in range(levels):
        for k in range(schedule.starts[place], schedule.starts[place + 1]):
            option, scanned = schedule.options[ix(k)], place + 1
            for at in range(starts[ix(option)], starts[ix(option + 1)]):
                item = ix(entries[ix(at)])
                items.size[item] += 1
                items.reach[item] = max(items.reach[item], items.place[item] - place)
                items.last[item] = place
    # Each option's first item must be scanned. Those after come along while the window holds them.
    for place in range(levels):
        own = items.reach[schedule.items[place]]
        if place == scanned and own <= min(WORD_BITS - 1, max(8, (reach + 7) // 8 * 8)):
            scanned += 1
        if place < scanned:
            reach = max(reach, own)
    return scanned, reach


@Kernel
def place_counters(low: Ints, high: Ints, scanned: int, items: _Items) -> tuple[int, int, int, int]:
    """Give a counter to each other item whose bounds matter. Return the fields of `SideWord`."""
    bits = start = slack = needed = 0
    for item in range(len(low)):
        if items.place[item] >= scanned and (low[item] or high[item] < items.size[item]):
            most = max(min(high[item], items.size[item]), low[item])
            width = counter_width(most)
            if bits + width <= WORD_BITS:
                items.one[item], items.top[item] = 1 << bits, 1 << (bits + width - 1)
                start += items.top[item] - (most << bits)
                if low[item]:
                    slack += (most - low[item]) << bits
                    needed += items.top[item]
                if low[item] < most:
                    items.last[item] = scanned  # It need not be full, so it is never due.
            bits += width
    return bits, start, slack, needed


@inlined
def _put(
    tables: Tables, blocks: _Blocks, slot: int, covers: int, adds: int, jump: int, number: int
) -> None:
    blocks.present[slot >> 6] |= 1 << (slot & 63)
    tables.options[4 * slot + COVERS], tables.options[4 * slot + ADDS] = covers, adds
    tables.options[4 * slot + JUMP], tables.options[4 * slot + NUMBER] = jump, number


@Kernel
def deal(
    starts: Ints, entries: Ints, schedule: Schedule, items: _Items, tables: Tables, blocks: _Blocks
) -> None:
    """Put each option in its block."""
    jumps = tables.jumps
    scanned = len(jumps) - tables.blocks - 1
    for place in range(scanned):
        slot = 64 * jumps[place]
        for k in range(schedule.starts[place], schedule.starts[place + 1]):
            if slot & 63 == BLOCK_OPTIONS:
                _put(tables, blocks, slot, 0, 0, scanned + 1 + (slot >> 6) + 1, -1)
                slot += 1
            option, covers, adds = schedule.options[ix(k)], 0, 0
            for at in range(starts[ix(option)], starts[ix(option + 1)]):
                item = ix(entries[ix(at)])
                if items.place[item] < scanned:
                    covers |= 1 << (items.place[item] - place)
                adds += items.one[item]
                blocks.blockers[ix(slot)] |= items.top[item]
            _put(tables, blocks, slot, covers, adds, place, option)
            slot += 1
    _put(tables, blocks, 64 * jumps[scanned], 0, 0, 0, -1)
    for item in range(len(items.last)):
        if items.last[item] < scanned:
            blocks.due[jumps[items.last[item] + 1]] |= items.top[item]
    for block in range(1, tables.blocks):
        blocks.due[block] |= blocks.due[block - 1]


@inlined
def _double(free: IntsOut, at: int, due: int) -> None:
    """Fill in one byte's table, bit by bit. A value that lacks a `due` bit leaves nothing free."""
    for bit in range(8):
        size, kept = 1 << bit, (due >> bit & 1) - 1
        own = free[ix(at + size)]
        if size < LANES:
            for low in range(at, at + size):
                free[ix(low + size)], free[ix(low)] = free[ix(low)] & own, free[ix(low)] & kept
        else:
            for low in range(at, at + size, LANES):
                half = lanes.load(free, low)
                lanes.store(free, low + size, lanes.both(half, lanes.spread(own)))
                lanes.store(free, low, lanes.both(half, lanes.spread(kept)))


@Kernel
def fill(tables: Tables, blocks: _Blocks, first: int, last: int) -> None:
    """Fill the tables of some blocks."""
    free, window_bytes = tables.free, tables.window_bytes
    width = window_bytes + tables.side_bytes
    for block in range(first, last):
        present, base = blocks.present[block], block * width * 256
        # First the entries for no bit and for one bit...
        for bit in range(8 * width):
            at = base + 256 * (bit >> 3)
            free[ix(at)] = free[ix(at + (1 << (bit & 7)))] = present
        while present:
            slot = lowest(present)
            present = without_lowest(present)
            bits, offset = tables.options[4 * (64 * block + slot) + COVERS] >> 1, 0
            for _ in range(2):
                while bits:
                    bit = lowest(bits) + offset
                    bits = without_lowest(bits)
                    free[ix(base + 256 * (bit >> 3) + (1 << (bit & 7)))] &= ~(1 << slot)
                bits, offset = blocks.blockers[64 * block + slot], 8 * window_bytes
        # ...then each further bit doubles the table.
        for byte in range(width):
            at, due = base + 256 * byte, 0
            if byte >= window_bytes:
                due = shifted(blocks.due[block], 8 * (byte - window_bytes)) & 255
            _double(free, at, due)


@inlined
def _check_option(tables: Tables, slot: int, passed: int) -> None:
    """For each value of the first byte with which this option would pass so many items."""
    free, size = tables.free, 256 * (tables.window_bytes + tables.side_bytes)
    covers, place = tables.options[4 * slot + COVERS], tables.options[4 * slot + JUMP] + passed
    filled = (1 << passed) - 1 & ~covers
    if covers >> passed & 1 or filled & 1:
        return
    own, at, further = size * (slot >> 6), size * tables.jumps[place], -1
    for byte in range(1, tables.window_bytes):
        further &= free[ix(at + 256 * byte + (covers >> passed >> 8 * byte + 1 & 255))]
    others = subset = 511 & ~covers & -2 << passed
    while True:
        candidates = further & free[ix(at + ((covers | subset) >> passed + 1 & 255))]
        free[ix(own + ((filled | subset) >> 1))] &= ~((candidates == 0) << (slot & 63))
        if not subset:
            return
        subset = subset - 1 & others


@Kernel
def check_forward(tables: Tables, first: int, last: int) -> None:
    """Drop from the first byte's table each option whose child has no candidates.

    The window's other bytes are taken to be empty. That leaves more free, so long as the child's
    item is within the first byte.
    """
    size, scanned = (
        256 * (tables.window_bytes + tables.side_bytes),
        len(tables.jumps) - tables.blocks - 1,
    )
    for block in range(first, last):
        left = tables.free[block * size]
        while left:
            slot, left = 64 * block + lowest(left), without_lowest(left)
            place = tables.options[4 * slot + JUMP]
            for passed in range(1 if place > scanned else min(9, scanned - place)):
                _check_option(tables, slot, passed)
