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
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ubongo._base.control import Control
from ubongo._exact.problem import ExactCover, Ints

from .bits import inlined, ix, lowest, shifted, without_lowest
from .compiler import Kernel
from .search import IntsOut, Rows, RowsOut

WORD_BITS = 63  # One short of a word, so that no shift is by 64 and no sum reaches the sign.
BLOCK_OPTIONS = 63
MOST_BYTES = 128 * 2**20

# `Tables.options` has these words for each option. The next block is `jumps[JUMP + items passed]`.
COVERS, ADDS, JUMP, NUMBER = range(4)

_SIZE, _REACH, _LAST = range(3)  # The facts about each item.
_ONE, _TOP, _DUE = range(3)  # Each side item's bits.
_FILL_BLOCKS = 1024  # in one call


class Tables(NamedTuple):
    jumps: Ints
    options: Ints  # Four words to an option, 64 options to a block.
    free: Ints
    window_bytes: int
    side_bytes: int
    floors: Rows  # The shift and mask of each counter whose lower bound is tested at the end.
    minimums: Rows  # By task: the least that each of those counters may end at.
    beginnings: Rows  # By task: the window and the side word at the start.
    blocks: int
    slots: int  # The options in all blocks.


@inlined
def free_options(free: Ints, block: int, window: int, side: int, wide: int, sides: int) -> int:
    """A state's candidates. The tests go the same way every time, so they beat a loop."""
    at = block * ((wide + sides) << 8)
    left = free[ix(at + ((window >> 1) & 255))]
    if wide > 1:
        left &= free[ix(at + 256 + ((window >> 9) & 255))]
        left &= free[ix(at + 512 + ((window >> 17) & 255))]
        if wide > 3:
            left &= free[ix(at + 768 + ((window >> 25) & 255))]
            if wide > 4:
                left &= free[ix(at + 1024 + ((window >> 33) & 255))]
                left &= free[ix(at + 1280 + ((window >> 41) & 255))]
                if wide > 6:
                    left &= free[ix(at + 1536 + ((window >> 49) & 255))]
                    left &= free[ix(at + 1792 + (window >> 57))]
    if sides:
        at += wide << 8
        left &= free[ix(at + (side & 255))]
        left &= free[ix(at + 256 + ((side >> 8) & 255))]
        if sides > 2:
            left &= free[ix(at + 512 + ((side >> 16) & 255))]
            left &= free[ix(at + 768 + ((side >> 24) & 255))]
            if sides > 4:
                left &= free[ix(at + 1024 + ((side >> 32) & 255))]
                left &= free[ix(at + 1280 + ((side >> 40) & 255))]
                left &= free[ix(at + 1536 + ((side >> 48) & 255))]
                left &= free[ix(at + 1792 + (side >> 56))]
    return int(left)


@inlined
def child(jumps: Ints, options: Ints, option: int, window: int, side: int) -> tuple[int, int, int]:
    """The block, window and side word after an option is taken."""
    covered = window | options[ix(4 * option + COVERS)]
    passed = lowest(~covered)
    block = jumps[ix(options[ix(4 * option + JUMP)] + passed)]
    return block, covered >> passed, side + options[ix(4 * option + ADDS)]


@inlined
def meets_floors(floors: Rows, minimums: Ints, side: int) -> int:
    """1 if, at the end of the scan, the counters have reached their lower bounds; otherwise 0."""
    met = 1
    for k in range(len(floors)):
        met &= ((side >> floors[k, 0]) & floors[k, 1]) >= minimums[k]
    return met


_WINDOW_BYTES = (1, 3, 4, 6, 8)  # The widths that `free_options` can read.
_SIDE_BYTES = (0, 2, 4, 8)


def may_fit(problem: ExactCover, control: Control) -> bool:
    """A quick test, before any effort is spent on pruning the problem for a scan."""
    once = (problem.low == 1) & (problem.high == 1)
    *_, facts, scanned, reach = _measured(problem, np.arange(problem.n_options), once, control)
    binding = (problem.low > 0) | (problem.high < facts[_SIZE])
    return max(reach, int(np.count_nonzero(binding)) - scanned) <= 2 * WORD_BITS


def _measured(
    problem: ExactCover, kept: Ints, scannable: NDArray[np.bool_], control: Control
) -> tuple[Ints, Ints, Rows, int, int]:
    ranks = np.where(scannable, scannable.cumsum() - 1, problem.n_items)
    firsts = np.empty(len(kept), np.int64)
    facts = np.zeros((3, problem.n_items), np.int64)
    sizes = measure.load(control)(problem.starts, problem.entries, kept, ranks, firsts, facts)
    return ranks, firsts, facts, *sizes


def build(
    problem: ExactCover, kept: Ints, low: Rows, high: Rows, control: Control
) -> Tables | None:
    """Tables for the kept options under each row of bounds, or None if the problem does not fit.

    A scanned item that a task forbids is simply covered at its start.
    """
    scannable = (low == high).all(axis=0) & (high.max(axis=0) == 1)
    ranks, firsts, facts, scanned, reach = _measured(problem, kept, scannable, control)
    forbidden = 1 - high[:, ranks < scanned]
    if reach >= WORD_BITS or forbidden[:, WORD_BITS - 1 :].any():
        return None
    windows = forbidden[:, : WORD_BITS - 1] @ (1 << np.arange(min(scanned, WORD_BITS - 1)))

    sizes = facts[_SIZE]
    side = np.flatnonzero((ranks >= scanned) & ((low > 0) | (high < sizes)).any(axis=0))
    low = low[:, side]
    high = np.minimum(high[:, side], np.maximum(sizes[side], low))
    widths = np.frexp(np.maximum(high.max(axis=0) - 1, 0))[1].astype(np.int64) + 1
    side_bits = int(widths.sum())
    if side_bits > WORD_BITS:
        return None
    shifts = widths.cumsum() - widths
    biases = (1 << (widths - 1)) - high  # So `high` additions reach the top bit.
    exact = (low == high).all(axis=0)
    floored = ~exact & (low > 0).any(axis=0)
    fields = np.zeros((3, problem.n_items), np.int64)
    fields[_ONE, side] = 1 << shifts
    fields[_TOP, side] = tops = 1 << (shifts + widths - 1)
    fields[_DUE, side] = tops * exact

    groups = np.bincount(firsts, minlength=scanned + 1)
    ends = np.maximum(-(-groups // BLOCK_OPTIONS), 1).cumsum()
    blocks = int(ends[-1])
    window_bytes = next(n for n in _WINDOW_BYTES if 8 * n >= reach)
    side_bytes = next(n for n in _SIDE_BYTES if 8 * n >= side_bits)
    if blocks * (window_bytes + side_bytes + 2) * 256 * 8 > MOST_BYTES:
        return None

    control.check()
    jumps = np.concatenate([[0], ends[:-1], np.arange(blocks)])  # By scanned item, then by block.
    options = np.empty(blocks * 64 * 4, np.int64)
    blockers = np.empty(blocks * 64, np.int64)
    headers = np.zeros((blocks, 2), np.int64)
    dealt = np.zeros(scanned + 1, np.int64)
    layout = problem.starts, problem.entries, kept, ranks, firsts
    deal.load(control)(*layout, facts[_LAST], fields, jumps, dealt, options, blockers, headers)
    free = np.empty(blocks * (window_bytes + side_bytes) * 256, np.int64)
    for first in range(0, blocks, _FILL_BLOCKS):
        control.check()
        span = first, min(blocks, first + _FILL_BLOCKS)
        fill.load(control)(options, blockers, headers, *span, window_bytes, side_bytes, free)
    return Tables(
        jumps,
        options,
        free,
        window_bytes,
        side_bytes,
        floors=np.ascontiguousarray(np.array([shifts, (1 << widths) - 1]).T[floored]),
        minimums=np.ascontiguousarray((biases + low)[:, floored]),
        beginnings=np.column_stack([windows, (biases << shifts).sum(axis=1)]).copy(),
        blocks=blocks,
        slots=len(kept) + blocks,
    )


@Kernel
def measure(
    starts: Ints, entries: Ints, kept: Ints, ranks: Ints, firsts: IntsOut, facts: RowsOut
) -> tuple[int, int]:
    """Find each option's first item. Return how many items to scan, and how far options reach."""
    items, scanned = len(ranks), 0
    for item in range(items):
        facts[_LAST, item] = -1
    for k in range(len(kept)):
        first, at, end = items, starts[kept[k]], starts[kept[k] + 1]
        while at < end:
            first = min(first, ranks[ix(entries[ix(at)])])
            at += 1
        if first == items:
            return 0, WORD_BITS
        firsts[k] = first
        scanned = max(scanned, first + 1)
        for at in range(starts[kept[k]], end):
            item = ix(entries[ix(at)])
            facts[_SIZE, item] += 1
            facts[_REACH, item] = max(facts[_REACH, item], ranks[item] - first)
            facts[_LAST, item] = max(facts[_LAST, item], first)
    # Each option's first item must be scanned. Those after come along while the window holds them.
    reach = 0
    for item in range(items):
        room = min(WORD_BITS - 1, max(8, (reach + 7) // 8 * 8))
        if ranks[item] == scanned and ranks[item] < items and facts[_REACH, item] <= room:
            scanned += 1
        if ranks[item] < scanned:
            reach = max(reach, facts[_REACH, item])
    return scanned, reach


@Kernel
def deal(
    starts: Ints,
    entries: Ints,
    kept: Ints,
    ranks: Ints,
    firsts: Ints,
    lasts: Ints,
    fields: Rows,
    jumps: Ints,
    dealt: IntsOut,
    options: IntsOut,
    blockers: IntsOut,
    headers: RowsOut,
) -> None:
    """Put each option in its block. A block's header is its options and the side bits now due."""
    scanned = len(dealt) - 1

    def put(slot: int, covers: int, adds: int, blocked_by: int, jump: int, number: int) -> None:
        headers[slot >> 6, 0] |= 1 << (slot & 63)
        blockers[slot] = blocked_by
        options[4 * slot + COVERS], options[4 * slot + ADDS] = covers, adds
        options[4 * slot + JUMP], options[4 * slot + NUMBER] = jump, number

    for k in range(len(kept)):
        first, covers, adds, blocked_by = firsts[k], 0, 0, 0
        for at in range(starts[kept[k]], starts[kept[k] + 1]):
            item = ix(entries[ix(at)])
            if ranks[item] < scanned:
                covers |= 1 << (ranks[item] - first)
            adds += fields[_ONE, item]
            blocked_by |= fields[_TOP, item]
        slot = 64 * jumps[first] + dealt[first]
        if slot & 63 == BLOCK_OPTIONS:
            put(slot, 0, 0, 0, scanned + 1 + (slot >> 6) + 1, -1)
            slot += 1
        put(slot, covers, adds, blocked_by, first, kept[k])
        dealt[first] = slot + 1 - 64 * jumps[first]
    put(64 * jumps[scanned], 0, 0, 0, 0, -1)
    for item in range(len(ranks)):
        headers[jumps[lasts[item] + 1], 1] |= fields[_DUE, item]
    for block in range(1, len(headers)):
        headers[block, 1] |= headers[block - 1, 1]


@Kernel
def fill(
    options: Ints,
    blockers: Ints,
    headers: Rows,
    first: int,
    last: int,
    window_bytes: int,
    side_bytes: int,
    free: IntsOut,
) -> None:
    """Fill the tables of some blocks."""
    width = window_bytes + side_bytes
    for block in range(first, last):
        present, base = headers[block, 0], block * width * 256
        # First the entries for no bit and for one bit...
        for bit in range(8 * width):
            at = base + 256 * (bit >> 3)
            free[ix(at)] = free[ix(at + (1 << (bit & 7)))] = present
        while present:
            slot = lowest(present)
            present = without_lowest(present)
            bits, offset = options[4 * (64 * block + slot) + COVERS] >> 1, 0
            for _ in range(2):
                while bits:
                    bit = lowest(bits) + offset
                    bits = without_lowest(bits)
                    free[ix(base + 256 * (bit >> 3) + (1 << (bit & 7)))] &= ~(1 << slot)
                bits, offset = blockers[64 * block + slot], 8 * window_bytes
        # ...then each further bit doubles the table.
        for byte in range(width):
            at, size = base + 256 * byte, 2
            while size < 256:
                own = free[ix(at + size)]
                for value in range(size):
                    free[ix(at + size + value)] = free[ix(at + value)] & own
                size *= 2
            if byte >= window_bytes:
                due = shifted(headers[block, 1], 8 * (byte - window_bytes)) & 255
                for value in range(256 if due else 0):
                    free[ix(at + value)] &= -((value & due) == due)
