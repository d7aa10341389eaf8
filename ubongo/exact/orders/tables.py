"""Builds the scan's tables, which `layout.py` describes, for one order of the items.

Four kernels run in turn:

1. `measure` finds which items go in the window, and how wide that must be.
2. `place_counters` gives the other items their counters in the side word.
3. `deal` puts each option in its slot.
4. `fill` works out which options each value of each byte leaves free.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.base.control import Control
from ubongo.exact.jit import lanes
from ubongo.exact.jit.bit_sets import LANES
from ubongo.exact.jit.bits import WORD_BITS, counter_width, ix, lowest, shifted, without_lowest
from ubongo.exact.jit.compiler import IntsOut, Kernel, inlined
from ubongo.exact.problem.exact_cover import ExactCover

from .layout import (
    ADDS,
    BLOCK_SHIFT,
    BLOCK_SLOTS,
    BYTE_VALUES,
    COVERS,
    JUMP,
    LAST_BIT,
    NO_OPTION,
    NUMBER,
    SLOT_WORDS,
    ScanTables,
    SideWord,
)
from .schedule import Schedule

# Tables are rounded up to one of these widths, since the scan has a copy of its loop for each.
WINDOW_BYTES = (1, 3, 4, 6, 8)
SIDE_BYTES = (0, 2, 4, 8)

_BLOCK_OPTIONS = BLOCK_SLOTS - 1  # A block's last slot is kept to lead on to the next block.
_MOST_BYTES = 128 * 2**20  # A problem whose tables would be larger has no scan.
_BLOCKS_IN_A_CALL = 1024  # `fill` returns after so many, so that a time limit is noticed.

# To build the tables is charged this work, with more for each item, and a unit for each option.
_WORK_OF_A_BUILD = 15_000
_WORK_PER_ITEM = 100


class _Items(NamedTuple):
    """What is worked out about the items on the way. Each array is by item."""

    place: IntsOut  # Its place in the order. One that is not in the order comes after them all.
    n_options: IntsOut
    reach: IntsOut  # The most places by which it follows the first item of one of its options.
    last_place: IntsOut  # The place of the last group that holds it. See `_Blocks.due`.
    low_bit: IntsOut  # The lowest bit of its counter, as a mask; or 0 if it has none.
    top_bit: IntsOut  # The highest bit of its counter, likewise.


class _Blocks(NamedTuple):
    """What `deal` leaves for `fill`."""

    present: IntsOut  # By block: the slots that are in use, as bits.
    due: IntsOut  # By block: the top bits of items that must be full, and have no option ahead.
    blockers: IntsOut  # By slot: the side bits that rule its option out.


def work_of(schedule: Schedule) -> int:
    """About the work of building the tables."""
    return _WORK_OF_A_BUILD + _WORK_PER_ITEM * len(schedule.items) + len(schedule.options)


def build(problem: ExactCover, schedule: Schedule, control: Control) -> ScanTables | None:
    """The tables for a problem with no forbidden option, or None if it does not fit them."""
    items = _Items(*np.zeros((len(_Items._fields), problem.n_items), np.int64))
    n_scanned, reach = measure.load(control)(problem.starts, problem.entries, schedule, items)
    if reach >= WORD_BITS:
        return None
    side = SideWord(*place_counters.load(control)(problem.low, problem.high, n_scanned, items))
    if side.bits > WORD_BITS:
        return None
    group_sizes = np.diff(schedule.starts[: n_scanned + 1])
    tables = _empty_tables(group_sizes, reach, side)
    if tables is None:
        return None

    blocks = _Blocks(
        present=np.zeros(tables.blocks, np.int64),
        due=np.zeros(tables.blocks, np.int64),
        blockers=np.zeros(tables.blocks * BLOCK_SLOTS, np.int64),
    )
    deal.load(control)(problem.starts, problem.entries, schedule, items, tables, blocks)
    for first in range(0, tables.blocks, _BLOCKS_IN_A_CALL):
        control.check()
        end = min(tables.blocks, first + _BLOCKS_IN_A_CALL)
        fill.load(control)(tables, blocks, first, end)
    return tables


def _empty_tables(group_sizes: Ints, reach: int, side: SideWord) -> ScanTables | None:
    """Tables with only `jumps` filled in, for groups of these sizes; or None if too large."""
    blocks_by_group = np.maximum((group_sizes + _BLOCK_OPTIONS - 1) // _BLOCK_OPTIONS, 1)
    n_blocks = int(blocks_by_group.sum()) + 1  # One more ends the scan.
    window_bytes = next(width for width in WINDOW_BYTES if 8 * width >= reach)
    side_bytes = next(width for width in SIDE_BYTES if 8 * width >= side.bits)
    tables_in_a_block = window_bytes + side_bytes
    # A block's slots take as much room as one more table, and another is allowed for the rest.
    if 8 * n_blocks * (tables_in_a_block + 2) * BYTE_VALUES > _MOST_BYTES:
        return None
    return ScanTables(
        jumps=np.concatenate([[0], blocks_by_group.cumsum(), np.arange(n_blocks)]),
        options=np.empty(n_blocks * BLOCK_SLOTS * SLOT_WORDS, np.int64),
        free=np.empty(n_blocks * tables_in_a_block * BYTE_VALUES, np.int64),
        window_bytes=window_bytes,
        side_bytes=side_bytes,
        side=side,
        blocks=n_blocks,
    )


@Kernel
def measure(starts: Ints, entries: Ints, schedule: Schedule, items: _Items) -> tuple[int, int]:
    """Return how many items of the order to scan, and how far options reach among those."""
    n_places = len(schedule.items)
    for item in range(len(items.place)):
        items.place[item] = n_places
        items.last_place[item] = -1
    for place in range(n_places):
        items.place[schedule.items[place]] = place

    # Each option's first item must be scanned.
    n_scanned = 0
    for place in range(n_places):
        for k in range(schedule.starts[place], schedule.starts[place + 1]):
            option = schedule.options[ix(k)]
            n_scanned = place + 1
            for at in range(starts[ix(option)], starts[ix(option + 1)]):
                item = ix(entries[ix(at)])
                items.n_options[item] += 1
                items.reach[item] = max(items.reach[item], items.place[item] - place)
                items.last_place[item] = place

    # The items after those are scanned too, for as long as that adds no byte to the window.
    reach = 0
    for place in range(n_places):
        item_reach = items.reach[schedule.items[place]]
        window_bits = max(8, (reach + 7) // 8 * 8)
        if place == n_scanned and item_reach <= min(WORD_BITS - 1, window_bits):
            n_scanned += 1
        if place < n_scanned:
            reach = max(reach, item_reach)
    return n_scanned, reach


@Kernel
def place_counters(
    low: Ints, high: Ints, n_scanned: int, items: _Items
) -> tuple[int, int, int, int]:
    """Give a counter to each unscanned item whose bounds matter. Return `SideWord`'s fields."""
    bits = 0
    start = 0
    slack = 0
    needed = 0
    for item in range(len(low)):
        if items.place[item] < n_scanned:
            continue
        if not low[item] and high[item] >= items.n_options[item]:
            continue  # No choice of options can break its bounds.
        most = max(min(high[item], items.n_options[item]), low[item])
        width = counter_width(most)
        if bits + width <= WORD_BITS:  # Otherwise the caller will see that `bits` is too large.
            items.low_bit[item] = 1 << bits
            items.top_bit[item] = 1 << (bits + width - 1)
            start += items.top_bit[item] - (most << bits)
            if low[item]:
                slack += (most - low[item]) << bits
                needed += items.top_bit[item]
            if low[item] < most:
                items.last_place[item] = n_scanned  # It need not be full, so it is never due.
        bits += width
    return bits, start, slack, needed


@Kernel
def deal(
    starts: Ints,
    entries: Ints,
    schedule: Schedule,
    items: _Items,
    tables: ScanTables,
    blocks: _Blocks,
) -> None:
    """Put each option in its slot, and note by which block each counter must be full."""
    jumps = tables.jumps
    n_scanned = len(jumps) - tables.blocks - 1  # `layout.py` shows the three parts of `jumps`.
    for place in range(n_scanned):
        slot = BLOCK_SLOTS * jumps[place]
        for k in range(schedule.starts[place], schedule.starts[place + 1]):
            if slot & LAST_BIT == _BLOCK_OPTIONS:
                # The block is full. Its last slot leads on, through the last part of `jumps`.
                next_block = (slot >> BLOCK_SHIFT) + 1
                _put(tables, blocks, slot, 0, 0, n_scanned + 1 + next_block, NO_OPTION)
                slot += 1
            option = schedule.options[ix(k)]
            covers = 0
            adds = 0
            for at in range(starts[ix(option)], starts[ix(option + 1)]):
                item = ix(entries[ix(at)])
                if items.place[item] < n_scanned:
                    covers |= 1 << (items.place[item] - place)
                adds += items.low_bit[item]
                blocks.blockers[ix(slot)] |= items.top_bit[item]
            _put(tables, blocks, slot, covers, adds, place, option)
            slot += 1
    last_block = jumps[n_scanned]
    _put(tables, blocks, BLOCK_SLOTS * last_block, 0, 0, 0, NO_OPTION)

    for item in range(len(items.last_place)):
        if items.last_place[item] < n_scanned:
            blocks.due[jumps[items.last_place[item] + 1]] |= items.top_bit[item]
    for block in range(1, tables.blocks):
        blocks.due[block] |= blocks.due[block - 1]


@inlined
def _put(
    tables: ScanTables, blocks: _Blocks, slot: int, covers: int, adds: int, jump: int, number: int
) -> None:
    """Write the words of a slot, and mark it as present in its block."""
    blocks.present[slot >> BLOCK_SHIFT] |= 1 << (slot & LAST_BIT)
    at = SLOT_WORDS * slot
    tables.options[at + COVERS] = covers
    tables.options[at + ADDS] = adds
    tables.options[at + JUMP] = jump
    tables.options[at + NUMBER] = number


@Kernel
def fill(tables: ScanTables, blocks: _Blocks, first_block: int, end_block: int) -> None:
    """Fill in `free` for a range of blocks.

    Only the entries for values with no bit or one bit are worked out from the options. Every other
    entry is an AND of those, which is far quicker.
    """
    free = tables.free
    window_bytes = tables.window_bytes
    n_bytes = window_bytes + tables.side_bytes
    for block in range(first_block, end_block):
        window_tables = block * n_bytes * BYTE_VALUES
        side_tables = window_tables + window_bytes * BYTE_VALUES
        present = blocks.present[block]
        for byte in range(n_bytes):
            table = window_tables + BYTE_VALUES * byte
            free[ix(table)] = present
            for bit in range(8):
                free[ix(table + (1 << bit))] = present

        while present:
            option_bit = lowest(present)
            present = without_lowest(present)
            slot = BLOCK_SLOTS * block + option_bit
            covers = tables.options[SLOT_WORDS * slot + COVERS]
            _rule_out(free, window_tables, covers >> 1, option_bit)  # Bit 0 has no table.
            _rule_out(free, side_tables, blocks.blockers[slot], option_bit)

        for byte in range(n_bytes):
            due = 0
            if byte >= window_bytes:
                due = shifted(blocks.due[block], 8 * (byte - window_bytes)) & 0xFF
            _complete(free, window_tables + BYTE_VALUES * byte, due)


@inlined
def _rule_out(free: IntsOut, first_table: int, blockers: int, option_bit: int) -> None:
    """Take an option out of the one-bit entry of each bit of a word that blocks it."""
    while blockers:
        blocker = lowest(blockers)
        blockers = without_lowest(blockers)
        byte = blocker >> 3
        value = 1 << (blocker & 7)
        free[ix(first_table + BYTE_VALUES * byte + value)] &= ~(1 << option_bit)


@inlined
def _complete(free: IntsOut, table: int, due: int) -> None:
    """Fill in one byte's table from its one-bit entries. Each bit doubles the part that is done.

    A value that lacks one of the `due` bits leaves nothing free.
    """
    for bit in range(8):
        n_done = 1 << bit
        if_set = free[ix(table + n_done)]
        if_clear = 0 if (due >> bit) & 1 else -1
        if n_done < LANES:
            for at in range(table, table + n_done):
                entry = free[ix(at)]
                free[ix(at + n_done)] = entry & if_set
                free[ix(at)] = entry & if_clear
        else:  # This is the same, a vector at a time.
            for at in range(table, table + n_done, LANES):
                vector = lanes.load(free, at)
                lanes.store(free, at + n_done, lanes.both(vector, lanes.spread(if_set)))
                lanes.store(free, at, lanes.both(vector, lanes.spread(if_clear)))
