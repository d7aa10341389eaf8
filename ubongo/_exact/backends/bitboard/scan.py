"""The scan: always cover the first uncovered item. See `tables` for its two words of state.

The stack holds states that are known to have candidates, a row each:

    | block | window | side | candidates | depth | the option that led here |

A row that comes off is dealt with in one of two ways:

- Depth first, with the memo. Each child is written on top of the stack, and kept only if it has
  candidates of its own: an addition, where a branch would mostly be guessed wrong. The row stays
  beneath its children with no candidates, and goes in the memo when it comes to the top again.
- In a burst: its whole subtree is counted breadth first, through a queue. That loop has no branch
  to guess and no step waits for the one before, so it is several times as fast. It is given up if
  the queue fills, or if it meets a solution whose options are wanted.

The memo turns a count with many copies of a tile from exponential to polynomial, but is a burden
where states seldom recur. So each block has credit: a look-up costs some, a hit earns the work that
it saves, and a block with none left uses bursts until its next allowance.
"""

from __future__ import annotations

import numpy as np

from ubongo._base.control import Control
from ubongo._exact.problem import Ints

from . import memo as memos
from .bits import ix, lowest, without_lowest
from .compiler import Kernel
from .memo import BLOCK_BITS, LIMB_BITS, LIMBS, mixed, slot_of
from .search import IntsOut, Rows, RowsOut, Search, Shard, solution_buffer, unpack
from .tables import NUMBER, Tables, child, free_options, meets_floors

_BLOCK, _WINDOW, _SIDE, _CANDIDATES, _DEPTH, _OPTION = range(6)  # A row of the stack.
_TAKEN, _FAN, _WORK_BEFORE, _TOTAL_BEFORE = range(4)  # A row of `levels`, by depth.
_TOP, _WORK, _SAVED, _FOUND, _STORED = range(5)  # The registers.

_NOT_STARTED = -1
_LOOKUP_WORK = 8
_LOOKUP_COST = 30
_ALLOWANCE = 1000
_QUEUE_ROWS = 4096
_MOST_SAVED = 2**20
_LIMB = (1 << LIMB_BITS) - 1


class Scan:
    """A scan of one problem. If not `listing`, it only counts."""

    def __init__(
        self, tables: Tables, listing: bool, control: Control, shard: Shard | None = None
    ) -> None:
        self._tables, self._listing, self._control = tables, listing, control
        self._shard = shard or Shard()
        self._kernel = scan.load(control)
        depth = tables.blocks
        self._stack = np.empty((tables.slots + depth + 1, 6), np.int64)
        self._queue = np.empty(4 * _QUEUE_ROWS, np.int64)
        self._credit = np.zeros(tables.blocks, np.int64)
        self._found = solution_buffer(depth)[: None if listing else 0]
        self._levels = np.zeros((depth + 2, _TOTAL_BEFORE + 1), np.int64)
        self._registers = np.zeros(5, np.int64)
        self._total = np.zeros(1, np.int64)
        self._memo = np.zeros((memos.FIRST_SLOTS, LIMBS + 1), np.int64)
        self._registers[_TOP] = _NOT_STARTED

    @property
    def done(self) -> bool:
        return self._registers.item(_TOP) == 0

    @property
    def work(self) -> int:
        return self._registers.item(_WORK)

    @property
    def total(self) -> int:
        return sum([limb << (LIMB_BITS * k) for k, limb in enumerate(self._total.tolist())])

    def run(self, budget: int) -> list[Rows]:
        tables = self._tables
        self._kernel(
            *tables[:6],
            tables.minimums[0],
            tables.beginnings[0, 1],
            *self._shard,
            budget,
            self._stack,
            self._queue,
            self._credit,
            self._levels,
            self._registers,
            self._total,
            self._memo,
            self._found,
        )
        return unpack(self._found[: self._registers[_FOUND]])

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
        np.maximum(self._credit, _ALLOWANCE, out=self._credit)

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


@Kernel
def scan(
    jumps: Ints,
    options: Ints,
    free: Ints,
    wide: int,
    sides: int,
    floors: Rows,
    minimums: Ints,
    first_side: int,
    shard_depth: int,
    shard: int,
    shards: int,
    budget: int,
    stack: RowsOut,
    queue: IntsOut,
    credit: IntsOut,
    levels: RowsOut,
    registers: IntsOut,
    total: IntsOut,
    memo: RowsOut,
    found: RowsOut,
) -> None:
    """Run until the budget is spent, `found` is full or `total` is nearly so."""
    top, work, saved = registers[_TOP], registers[_WORK], registers[_SAVED]
    recorded, listing = 0, len(found) > 0
    stop, end, limbs = work + budget, len(credit) - 1, len(total)

    if top == _NOT_STARTED:
        left = free_options(free, 0, 0, first_side, wide, sides)
        stack[0, _BLOCK] = stack[0, _WINDOW] = stack[0, _DEPTH] = stack[0, _OPTION] = 0
        stack[0, _SIDE], stack[0, _CANDIDATES] = first_side, left
        top = levels[0, _FAN] = int(left != 0)

    while top and work < stop:
        top -= 1
        row = ix(top)
        block, window, side = stack[row, _BLOCK], stack[row, _WINDOW], stack[row, _SIDE]
        candidates, depth = stack[row, _CANDIDATES], stack[row, _DEPTH]
        level = ix(depth)
        levels[level, _TAKEN] = stack[row, _OPTION]
        work += 2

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

        ours = depth >= shard_depth  # Higher up, the threads share each subtree.
        parting = shards > 1 and (depth == shard_depth or (block == end and not ours))
        if parting and mixed(block, window, side) % shards != shard:
            continue

        gained, hit = (
            -1,
            -1,
        )  # The solutions below, if known: a small number, or a slot of the memo.
        if block == end:
            gained = meets_floors(floors, minimums, side)
            if gained and listing:
                length = 0
                for k in range(1, depth + 1):
                    found[recorded, length + 1] = number = options[4 * levels[k, _TAKEN] + NUMBER]
                    length += number >= 0
                found[recorded, 0] = length
                recorded += 1
                work += depth
                if recorded == len(found):
                    stop = 0
        elif ours and credit[ix(block)] > 0:
            work += _LOOKUP_WORK + limbs
            credit[ix(block)] -= _LOOKUP_COST
            hit = slot_of(block, window, side, len(memo))
            tag = memo[ix(hit), 2]
            differs = (memo[ix(hit), 0] ^ window) | (memo[ix(hit), 1] ^ side)
            if not differs and tag & ((1 << BLOCK_BITS) - 1) == block + 1:
                saved += tag >> BLOCK_BITS
                credit[ix(block)] += tag >> BLOCK_BITS
                gained = 0
            else:
                levels[level, _WORK_BEFORE] = work + saved
                for k in range(limbs):
                    levels[level, _TOTAL_BEFORE + k] = total[k]
                stack[row, _CANDIDATES] = 0
                top += 1
        elif ours:
            queue[0], queue[1], queue[2], queue[3] = block, window, side, candidates
            head, tail, room, gained = 0, 4, len(queue) - 8, 0
            while head < tail < room:
                b, w = queue[ix(head)], queue[ix(head + 1)]
                s, left = queue[ix(head + 2)], queue[ix(head + 3)]
                head += 4
                if b == end:
                    gained += meets_floors(floors, minimums, s)
                    if gained and listing:
                        room = 0
                    continue
                # Take one candidate. The others go to the back of the queue, as does the child.
                option, left = 64 * b + lowest(left), without_lowest(left)
                queue[ix(tail)], queue[ix(tail + 1)] = b, w
                queue[ix(tail + 2)], queue[ix(tail + 3)] = s, left
                tail += 4 * (left != 0)
                b, w, s = child(jumps, options, option, w, s)
                left = free_options(free, b, w, s, wide, sides)
                queue[ix(tail)], queue[ix(tail + 1)] = b, w
                queue[ix(tail + 2)], queue[ix(tail + 3)] = s, left
                tail += 4 * (left != 0)
            work += head >> 2
            if tail >= room:
                credit[ix(block)] += head
                gained = -1

        if gained >= 0:
            for k in range(limbs):
                gained += total[k] + (memo[ix(hit), LIMBS + k] if hit >= 0 else 0)
                total[k] = gained & _LIMB
                gained >>= LIMB_BITS
            if total[limbs - 1] >> (LIMB_BITS - 1):  # One more hit could double it.
                stop = 0
            continue

        before = top
        while candidates:
            option = 64 * block + lowest(candidates)
            candidates = without_lowest(candidates)
            row = ix(top)
            b, w, s = child(jumps, options, option, window, side)
            left = free_options(free, b, w, s, wide, sides)
            stack[row, _BLOCK], stack[row, _WINDOW], stack[row, _SIDE] = b, w, s
            stack[row, _CANDIDATES], stack[row, _DEPTH] = left, depth + 1
            stack[row, _OPTION] = option
            top += left != 0
            work += 2
        levels[ix(depth + 1), _FAN] = top - before

    registers[_TOP], registers[_WORK], registers[_SAVED] = top, work, saved
    registers[_FOUND] = recorded
