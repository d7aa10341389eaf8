"""The scan's view of a problem: two words of state, and tables of the options that they leave free.

The scan always covers the first uncovered item, at `position`. All items before it are covered,
and none far after it is, so a window on the next 63 serves any number of them. The other items,
such as a puzzle's tiles, are small counters in a second word:

    scanned items   ####################.#..##.#.....................
                               position ^|<- window ->|
    side word       | F | I | L | D D D |        a counter's top bit is set when its item is full

Options are grouped by the first scanned item that they hold, in blocks of up to 64. For each block
and each byte of the two words, a table has the bit set of options which that byte leaves free:

    tables[block, byte, value]      candidates = the AND of one entry for each byte

So a node costs a few loads, with no branch on each option. An item that must be full and has no
options left ahead is in the tables too: a side byte without its bit leaves nothing free. The end
of the scan is one more block, whose only option is free when the state is a solution.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..._control import Control
from ..._exact_cover import ExactCover, Ints
from .bits import lowest, shifted, without_lowest
from .compiler import Kernel
from .search import IntsOut, Rows, RowsOut

WORD_BITS = 63  # One short of a word, so that no shift is by 64 and no sum reaches the sign.
MOST_BYTES = 128 * 2**20

WINDOW, ADDS, NUMBER, BLOCKED_BY = range(4)  # The columns of `Tables.options`.
_SIZE, _REACH, _LAST = range(3)
_FILL_BLOCKS = 1024  # in one call


class Tables(NamedTuple):
    blocks: Ints  # Position p has blocks[p] up to blocks[p + 1]; the last position is the end.
    options: Rows  # 64 rows to a block.
    free: Ints  # By block, byte and value, flattened.
    window_bytes: int
    side_bytes: int
    floors: Rows  # For each counter with a lower bound: its shift and mask.
    minimums: Rows  # By task: the least that each of those counters may end at.
    sides: Ints  # By task: the side word at the start.
    stack_size: int


def build(problem: ExactCover, kept: Ints, low: Rows, high: Rows, control: Control) -> Tables | None:
    """Tables for the kept options under each row of bounds, or None if the problem does not fit."""
    once = ((low == 1) & (high == 1)).all(axis=0)
    ranks = np.where(once, once.cumsum() - 1, problem.n_items)
    firsts = np.empty(len(kept), np.int64)
    facts = np.zeros((3, problem.n_items), np.int64)
    scanned, reach = measure.load(control)(problem.starts, problem.entries, kept, ranks, firsts, facts)
    if reach > WORD_BITS:
        return None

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

    fields = np.zeros((3, problem.n_items), np.int64)  # Each item's one, top bit and due bit.
    fields[0, side] = 1 << shifts
    fields[1, side] = tops = 1 << (shifts + widths - 1)
    fields[2, side] = tops * exact

    groups = np.bincount(firsts, minlength=scanned + 1)
    spans = np.maximum((groups + 63) // 64, 1)
    blocks = np.concatenate([[0], spans.cumsum()])
    count = int(blocks[-1])
    window_bytes, side_bytes = max(1, (reach + 7) // 8), (side_bits + 7) // 8
    if count * (window_bytes + side_bytes + 1) * 256 * 8 > MOST_BYTES:
        return None

    control.check()
    options = np.zeros((64 * count, 4), np.int64)
    headers = np.zeros((count, 2), np.int64)
    arrays = problem.starts, problem.entries, kept, ranks, firsts, facts[_LAST], fields
    deal.load(control)(*arrays, blocks, groups * 0, options, headers)
    free = np.empty(count * (window_bytes + side_bytes) * 256, np.int64)
    for first in range(0, count, _FILL_BLOCKS):
        control.check()
        last = min(count, first + _FILL_BLOCKS)
        fill.load(control)(options, headers, first, last, window_bytes, side_bytes, free)
    return Tables(
        blocks,
        options,
        free,
        window_bytes,
        side_bytes,
        floors=np.ascontiguousarray(np.array([shifts, (1 << widths) - 1]).T[floored]),
        minimums=np.ascontiguousarray((biases + low)[:, floored]),
        sides=(biases << shifts).sum(axis=1),
        stack_size=int((np.minimum(groups, 64) + 2).sum() * spans.max()),
    )


@Kernel
def measure(
    starts: Ints, entries: Ints, kept: Ints, ranks: Ints, firsts: IntsOut, facts: RowsOut
) -> tuple[int, int]:
    """Find each option's first item. Return how many items to scan, and the window they need."""
    items, scanned = len(ranks), 0
    for item in range(items):
        facts[_LAST, item] = -1
    for k in range(len(kept)):
        first = items
        for at in range(starts[kept[k]], starts[kept[k] + 1]):
            first = min(first, ranks[entries[at]])
        if first == items:
            return 0, WORD_BITS + 1
        firsts[k] = first
        scanned = max(scanned, first + 1)
        for at in range(starts[kept[k]], starts[kept[k] + 1]):
            item = entries[at]
            facts[_SIZE, item] += 1
            facts[_REACH, item] = max(facts[_REACH, item], ranks[item] - first)
            facts[_LAST, item] = max(facts[_LAST, item], first)
    # Each option's first item must be scanned. Those after come along while the window holds them.
    reach = 0
    for item in range(items):
        room = min(WORD_BITS, max(8, (reach + 7) // 8 * 8))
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
    blocks: Ints,
    dealt: IntsOut,
    options: RowsOut,
    headers: RowsOut,
) -> None:
    """Put each option in its block. A block's header is its options and the side bits now due."""
    scanned = len(blocks) - 2
    for k in range(len(kept)):
        first = firsts[k]
        row = 64 * blocks[first] + dealt[first]
        dealt[first] += 1
        headers[row >> 6, 0] |= 1 << (row & 63)
        options[row, NUMBER] = kept[k]
        for at in range(starts[kept[k]], starts[kept[k] + 1]):
            item = entries[at]
            if first < ranks[item] < scanned:
                options[row, WINDOW] |= 1 << (ranks[item] - first - 1)
            options[row, ADDS] += fields[0, item]
            options[row, BLOCKED_BY] |= fields[1, item]
    headers[blocks[scanned], 0] = 1
    for item in range(len(ranks)):
        headers[blocks[lasts[item] + 1], 1] |= fields[2, item]
    for block in range(1, len(headers)):
        headers[block, 1] |= headers[block - 1, 1]


@Kernel
def fill(
    options: Rows,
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
        # First the entries for one bit...
        for byte in range(width):
            free[base + 256 * byte] = present
            for bit in range(8):
                free[base + 256 * byte + (1 << bit)] = present
        rest = present
        while rest:
            slot = lowest(rest)
            rest = without_lowest(rest)
            for column in (WINDOW, BLOCKED_BY):
                bits = options[64 * block + slot, column]
                while bits:
                    bit = lowest(bits) + (8 * window_bytes if column == BLOCKED_BY else 0)
                    bits = without_lowest(bits)
                    free[base + 256 * (bit >> 3) + (1 << (bit & 7))] &= ~(1 << slot)
        # ...then each further bit doubles the table.
        for byte in range(width):
            table = free[base + 256 * byte :]
            for bit in range(1, 8):
                upper = table[1 << bit :]
                own = upper[0]
                for value in range(1 << bit):
                    upper[value] = table[value] & own
            if byte >= window_bytes:
                due = shifted(headers[block, 1], 8 * (byte - window_bytes)) & 255
                for value in range(256 if due else 0):
                    table[value] &= -((value & due) == due)
