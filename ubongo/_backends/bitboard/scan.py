"""The scan: always cover the first uncovered item. See `tables` for its two words of state.

The stack holds states that are known to have candidates, a row each:

    | position | window | side | block | candidates | depth | the option that led here |

Taking a row off tries all its candidates in one tight loop. Each child is written on top of the
stack, and kept only if it has candidates of its own: an addition, where a branch would mostly be
guessed wrong. A row that is to go in the memo stays beneath its children, with no candidates, and
is stored when it comes to the top again.

The memo turns a count with many copies of a tile from exponential to polynomial, but is a burden
where states seldom recur. So each depth has credit: a look-up costs some, a hit earns the work
that it saves, and a depth with none left does without until its next allowance.
"""

from __future__ import annotations

import numpy as np

from ..._control import Control
from ..._exact_cover import Ints
from . import memo as memos
from .bits import inlined, ix, lowest, shifted, without_lowest
from .compiler import Kernel
from .memo import BLOCK_BITS, LIMB_BITS, LIMBS, mixed, slot_of
from .search import IntsOut, Rows, RowsOut, Search, Shard, solution_buffer, unpack
from .tables import ADDS, NUMBER, WINDOW, Tables

_POSITION, _WINDOW, _SIDE, _BLOCK, _CANDIDATES, _DEPTH, _OPTION = range(7)  # A row of the stack.
_TAKEN, _FAN, _CREDIT, _WORK_BEFORE, _TOTAL_BEFORE = range(5)  # A row of `levels`, by depth.
_TOP, _WORK, _SAVED, _FOUND, _STORED, _LEVEL = range(6)  # The registers.

_NOT_STARTED = -1
_LOOKUP_COST = 6
_FIRST_CREDIT = 2000
_MOST_SAVED = 2**20
_LIMB = (1 << LIMB_BITS) - 1


class Scan:
    """A scan of one task. If not `listing`, it counts, and records only the first solution."""

    def __init__(
        self, tables: Tables, listing: bool, control: Control, shard: Shard | None = None
    ) -> None:
        self._tables, self._listing, self._control = tables, listing, control
        self._shard = shard or Shard()
        self._kernel = scan.load(control)
        depth = len(tables.blocks) - 2
        self._stack = np.empty((tables.stack_size, 8), np.int64)
        self._found = solution_buffer(depth) if listing else np.empty((1, depth + 1), np.int64)
        self._levels = np.zeros((depth + 2, _TOTAL_BEFORE + 1), np.int64)
        self._registers = np.zeros(6, np.int64)
        self._total = np.zeros(1, np.int64)
        self._memo = np.zeros((memos.FIRST_SLOTS, LIMBS + 1), np.int64)
        self._task = 0
        self._registers[_TOP] = _NOT_STARTED

    def restart(self, task: int) -> None:
        """Begin another task of the same tables. The memo is off: these are meant to be short."""
        self._task = task
        self._registers[:] = _NOT_STARTED, 0, 0, 0, 0, 0
        self._total[0] = 0

    @property
    def done(self) -> bool:
        return self._registers.item(_TOP) == 0

    @property
    def work(self) -> int:
        return self._registers.item(_WORK)

    @property
    def total(self) -> int:
        return sum([limb << (LIMB_BITS * k) for k, limb in enumerate(self._total.tolist())])

    @property
    def first(self) -> list[int]:
        """The first solution of a count that has found any."""
        row: list[int] = self._found[0].tolist()
        return row[1 : row[0] + 1]

    def run(self, budget: int) -> list[list[int]]:
        tables = self._tables
        self._kernel(
            *tables[:6],
            tables.minimums[self._task],
            tables.sides[self._task],
            *self._shard,
            self._listing,
            budget,
            self._stack,
            self._levels,
            self._registers,
            self._total,
            self._memo,
            self._found,
        )
        return unpack(self._found[: self._registers[_FOUND]]) if self._listing else []

    def tidy(self) -> None:
        """Widen the counts before they can overflow, grow the memo, and renew its credit."""
        slots, limbs = len(self._memo), len(self._total)
        if self._total[-1] >> (LIMB_BITS - 1):
            self._total = np.pad(self._total, (0, limbs))
            self._levels = np.pad(self._levels, ((0, 0), (0, limbs)))
        row_bytes = 8 * (LIMBS + len(self._total))
        most = memos.MOST_BYTES // self._shard.of // row_bytes
        if self._listing and self.total:
            most = min(most, max(slots, memos.LISTING_BYTES // row_bytes))
        if 2 * self._registers[_STORED] > slots:
            slots = max(4 * slots, 4 * self._registers.item(_STORED))
        slots = max(1, min(slots, most))
        if (slots, len(self._total)) != (len(self._memo), limbs):
            self._memo = memos.resized(self._memo, slots, len(self._total), self._control)
        # Above the depth at which threads part, a count is only one thread's share.
        credit = self._levels[self._shard.depth :, _CREDIT]
        np.maximum(credit, _FIRST_CREDIT, out=credit)

    def branches(self) -> tuple[Ints, Ints]:
        rows = self._stack[: max(0, self._registers.item(_TOP))]
        depths = rows[rows[:, _CANDIDATES] != 0, _DEPTH]
        waiting = np.bincount(depths)
        fans = self._levels[: len(waiting), _FAN]
        finished = fans - waiting - 1  # One branch of each level is under way...
        finished[-1:] += 1  # ...except at the deepest.
        return finished, fans

    def shards(self, depth: int, count: int) -> list[Search]:
        return [
            Scan(self._tables, self._listing, self._control, Shard(depth, number, count))
            for number in range(count)
        ]


@inlined
def _candidates(free: Ints, at: int, window: int, window_bytes: int, side: int, width: int) -> int:
    candidates = free[ix(at + (window & 255))]
    for byte in range(1, width):
        window = side if byte == window_bytes else window >> 8
        candidates &= free[ix(at + 256 * byte + (window & 255))]
    return int(candidates)


@Kernel
def scan(
    blocks: Ints,
    options: Rows,
    free: Ints,
    window_bytes: int,
    side_bytes: int,
    floors: Rows,
    minimums: Ints,
    first_side: int,
    shard_depth: int,
    shard: int,
    shards: int,
    listing: int,
    budget: int,
    stack: RowsOut,
    levels: RowsOut,
    registers: IntsOut,
    total: IntsOut,
    memo: RowsOut,
    found: RowsOut,
) -> None:
    """Run until the budget is spent, `found` is full or `total` is nearly so."""
    top, work, saved = registers[_TOP], registers[_WORK], registers[_SAVED]
    recorded = 0 if listing else registers[_FOUND]
    stop, end, limbs = work + budget, len(blocks) - 2, len(total)
    width = window_bytes + side_bytes
    if top == _NOT_STARTED:
        top = 0
        for block in range(blocks[1]):
            stack[top, _POSITION] = stack[top, _WINDOW] = stack[top, _DEPTH] = 0
            stack[top, _SIDE], stack[top, _BLOCK], stack[top, _OPTION] = first_side, block, 0
            left = _candidates(free, block * width * 256, 0, window_bytes, first_side, width)
            stack[top, _CANDIDATES] = left
            top += left != 0
        levels[0, _FAN] = top

    while top and work < stop:
        top -= 1
        row = ix(top)
        position, window, side = stack[row, _POSITION], stack[row, _WINDOW], stack[row, _SIDE]
        block, candidates, depth = stack[row, _BLOCK], stack[row, _CANDIDATES], stack[row, _DEPTH]
        level = ix(depth)
        levels[level, _TAKEN] = stack[row, _OPTION]

        if not candidates:  # All below it is searched: store how much the total has grown.
            slot = ix(slot_of(block, window, side, len(memo)))
            if not listing or total[0] == levels[level, _TOTAL_BEFORE]:
                registers[_STORED] += memo[slot, 2] == 0
                worth = min(work + saved - levels[level, _WORK_BEFORE], _MOST_SAVED)
                memo[slot, 0], memo[slot, 1] = window, side
                memo[slot, 2] = (worth << BLOCK_BITS) | (block + 1)
                carry = 0
                for k in range(limbs):
                    carry += total[k] - levels[level, _TOTAL_BEFORE + k]
                    memo[slot, LIMBS + k] = carry & _LIMB
                    carry >>= LIMB_BITS
            continue

        if depth <= shard_depth and (depth == shard_depth or position == end):
            if mixed(block, window, side) % shards != shard:
                continue

        if position == end:
            carry = 1
            for k in range(len(floors)):
                carry &= ((side >> floors[k, 0]) & floors[k, 1]) >= minimums[k]
            if carry and recorded < len(found):
                found[recorded, 0] = depth
                for k in range(1, depth + 1):
                    found[recorded, k] = options[levels[k, _TAKEN], NUMBER]
                recorded += 1
                work += depth
                if listing and recorded == len(found):
                    stop = 0
            for k in range(limbs):
                carry += total[k]
                total[k] = carry & _LIMB
                carry >>= LIMB_BITS
            continue

        if levels[level, _CREDIT] > 0:
            work += _LOOKUP_COST + limbs
            levels[level, _CREDIT] -= _LOOKUP_COST
            slot = ix(slot_of(block, window, side, len(memo)))
            tag = memo[slot, 2]
            differs = (memo[slot, 0] ^ window) | (memo[slot, 1] ^ side)
            if not differs and tag & ((1 << BLOCK_BITS) - 1) == block + 1:
                saved += tag >> BLOCK_BITS
                levels[level, _CREDIT] += tag >> BLOCK_BITS
                carry = 0
                for k in range(limbs):
                    carry += total[k] + memo[slot, LIMBS + k]
                    total[k] = carry & _LIMB
                    carry >>= LIMB_BITS
                if total[limbs - 1] >> (LIMB_BITS - 1):  # A hit at most doubles the total.
                    stop = 0
                continue
            levels[level, _WORK_BEFORE] = work + saved
            for k in range(limbs):
                levels[level, _TOTAL_BEFORE + k] = total[k]
            stack[row, _CANDIDATES] = 0
            top += 1

        before = top
        while candidates:
            option = 64 * block + lowest(candidates)
            candidates = without_lowest(candidates)
            covered = window | options[ix(option), WINDOW]
            run = lowest(~covered)
            after, next_window = position + run + 1, shifted(covered, run) >> 1
            next_side = side + options[ix(option), ADDS]
            next_block = blocks[ix(after)]
            while True:
                at = next_block * width * 256
                left = _candidates(free, at, next_window, window_bytes, next_side, width)
                row = ix(top)
                stack[row, _POSITION], stack[row, _WINDOW] = after, next_window
                stack[row, _SIDE], stack[row, _BLOCK] = next_side, next_block
                stack[row, _CANDIDATES], stack[row, _DEPTH] = left, depth + 1
                stack[row, _OPTION] = option
                top += left != 0
                work += 1
                next_block += 1
                if next_block == blocks[ix(after + 1)]:
                    break
        levels[ix(depth + 1), _FAN] = top - before

    registers[_TOP], registers[_WORK], registers[_SAVED] = top, work, saved
    registers[_FOUND] = recorded
