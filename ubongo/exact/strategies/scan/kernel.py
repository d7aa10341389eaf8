"""The scan: always cover the first uncovered item. See `tables` for its two words of state.

The stack holds states that are known to have candidates, a row each:

    | block | window | side | candidates | depth | the option that led here |

A row that comes off is dealt with in one of two ways:

- Depth first, with the memo. Each child is written on top of the stack, and kept only if it has
  candidates of its own: an addition, where a branch would mostly be guessed wrong. The row stays
  beneath its children with no candidates, and goes in the memo when it comes to the top again.
- In a burst: its whole subtree is searched breadth first, through a queue. That loop has no branch
  to guess and no step waits for the one before, so it is several times as fast. It is given up if
  the queue fills.

The memo has the number of solutions below a state; when listing, only of states with none. It is a
hash table with one entry to a slot, which holds its whole key, so a full memo costs time and never
a wrong count:

    | window | side | block + 1, and the work that a hit saves | solutions |

It is a burden where states seldom recur. So each block has credit: a look-up costs some, a hit
earns the work that it saves, and a block with none left uses bursts until its next allowance.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Rows
from ubongo.base.control import Control
from ubongo.exact.jit.bits import ix, lowest, mixed, ones, shifted, without_lowest
from ubongo.exact.jit.compiler import IntsOut, Kernel, RowsOut, inlined, shared
from ubongo.exact.jit.resumable import Search
from ubongo.exact.jit.solutions import solution_buffer, unpack
from ubongo.exact.orders.tables import (
    NUMBER,
    Tables,
    child,
    free_by_width,
    free_options,
    look_ahead,
    meets_lower_bounds,
)
from ubongo.exact.work import ENDLESS, Goal, Report

MEMO_BYTES = 128 * 2**20

_BLOCK, _WINDOW, _SIDE, _CANDIDATES, _DEPTH, _OPTION = range(6)  # A row of the stack.
_ROW = 4  # A row of the queue has only the first four.
_TAKEN, _FAN, _WORK_BEFORE, _TOTAL_BEFORE = range(4)  # A row of `levels`, by depth.
_KEY_WINDOW, _KEY_SIDE, _TAG, _BELOW = range(4)  # A row of the memo.
_TOP, _WORK, _SAVED, _TOTAL, _FOUND, _STORED = range(6)  # The registers.

_NOT_STARTED = -1
_UNKNOWN = -1
_BLOCK_BITS = 32
_LOOKUP_WORK = 8
_LOOKUP_COST = 30
_CACHED_SLOTS = 2**15
_MOST_SAVED = 2**20
_MOST_TOTAL = 2**61  # One more hit could double it. Such a count is left to the sweep.
_MOVE_SLOTS = 2**17  # in one call
_LEAST_SAMPLE = 32  # states at each depth


class _State(NamedTuple):
    stack: RowsOut
    queue: IntsOut
    ways: IntsOut  # When listing, by row of the queue: | the row before | the option from there |
    ends: IntsOut  # When listing: the rows of the queue that are solutions.
    credit: IntsOut
    levels: RowsOut
    registers: IntsOut
    found: RowsOut


class Scan(Search):
    """Call `estimate` before `run`."""

    memo_slots, queue_rows, allowance = 2048, 4096, 1000  # The memo begins with so many.

    def __init__(self, tables: Tables, options: int, goal: Goal, control: Control) -> None:
        self.tables, self._control = tables, control
        self.look_ahead_work = 50 * options  # Until it is done.
        self._state = _State(
            stack=np.empty((options + 2 * tables.blocks + 1, _OPTION + 1), np.int64),
            queue=np.empty(_ROW * (self.queue_rows + 3), np.int64),
            ways=np.empty(self.queue_rows + 3, np.int64),
            ends=np.empty(self.queue_rows + 3, np.int64),
            credit=np.zeros(tables.blocks, np.int64),
            levels=np.zeros((tables.blocks + 2, _TOTAL_BEFORE + 1), np.int64),
            registers=np.array([_NOT_STARTED, 0, 0, 0, 0, 0], np.int64),
            found=solution_buffer(tables.blocks, goal),
        )
        self._memo = np.zeros((self.memo_slots, _BELOW + 1), np.int64)

    def estimate(self, effort: float) -> int:
        """Work out `remaining` from a sample of each depth's states. Return the work of that."""
        size = max(int(effort) // (self.tables.blocks + 10), _LEAST_SAMPLE)
        generations = np.empty((2, size, _CANDIDATES + 1), np.int64)
        self._sampled, steps = sample.load(self._control)(self.tables, *generations)
        self.effort, self.remaining = effort, (1 - self.fraction) * self._sampled
        return 1_000 + steps

    def look_ahead(self) -> int:
        """Add forward checking, which saves about a quarter of the work. Return its own."""
        work, self.look_ahead_work = self.look_ahead_work, 0
        if work:
            look_ahead(self.tables, self._control)
        return work

    def run(self, budget: int) -> Report:
        state = self._state
        np.maximum(state.credit, self.allowance, out=state.credit)
        scan.load(self._control)(self.tables, state, self._memo, budget)
        top, self.work, saved, self.total, found, stored = state.registers.tolist()
        self.done, self.merging = top == 0, saved > 3 * self.work
        if not self.done:
            self._grow_memo(stored, saved)
            self._expected = self._sampled * self.work / (self.work + saved)
            self._locate(*self._branches(top))
        if self.total >= _MOST_TOTAL:
            self.remaining = math.inf
        return self.report(unpack(state.found[:found]))

    def _grow_memo(self, stored: int, saved: int) -> None:
        """Beyond the processor's cache a memo is slow, so it grows that far only while it pays."""
        old = self._memo
        slots = min(4 * max(len(old), stored), MEMO_BYTES // old[0].nbytes)
        if saved < self.work:
            slots = min(slots, _CACHED_SLOTS)
        if 2 * stored > len(old) and slots > len(old):
            self._memo = np.zeros((slots, _BELOW + 1), np.int64)
            for first in range(0, len(old), _MOVE_SLOTS):
                self._control.check()
                move.load(self._control)(old[first : first + _MOVE_SLOTS], self._memo)

    def _branches(self, top: int) -> tuple[IntsOut, IntsOut]:
        rows = self._state.stack[:top]
        waiting = np.bincount(rows[rows[:, _CANDIDATES] != 0, _DEPTH])
        fans = self._state.levels[: len(waiting), _FAN]
        finished = fans - waiting - 1  # One branch of each level is under way...
        finished[-1:] += 1  # ...except at the deepest.
        return finished, fans


@inlined
def _slot(block: int, window: int, side: int, slots: int) -> int:
    """By the top bits of a hash, so that moving to a larger memo runs through it in order."""
    return (shifted(mixed(window * 0x9E3779B1, side ^ (block << 40)), 32) * slots) >> 32


@inlined
def _remember(state: _State, memo: RowsOut, row: IntsOut, total: int, progress: int) -> None:
    """All below a state is searched: store how much the total has grown."""
    level = state.levels[ix(row[_DEPTH])]
    below = total - level[_TOTAL_BEFORE]
    if not below or not len(state.found):
        entry = memo[ix(_slot(row[_BLOCK], row[_WINDOW], row[_SIDE], len(memo)))]
        state.registers[_STORED] += entry[_TAG] == 0
        worth = min(progress - level[_WORK_BEFORE], _MOST_SAVED)
        entry[_KEY_WINDOW], entry[_KEY_SIDE] = row[_WINDOW], row[_SIDE]
        entry[_TAG], entry[_BELOW] = (worth << _BLOCK_BITS) | (row[_BLOCK] + 1), below


@inlined
def _recall(memo: RowsOut, block: int, window: int, side: int) -> tuple[int, int]:
    """The solutions below a state, if they are known, and the work that this saves."""
    entry = memo[ix(_slot(block, window, side, len(memo)))]
    differs = (entry[_KEY_WINDOW] ^ window) | (entry[_KEY_SIDE] ^ side)
    if differs or entry[_TAG] & ((1 << _BLOCK_BITS) - 1) != block + 1:
        return _UNKNOWN, 0
    return entry[_BELOW], entry[_TAG] >> _BLOCK_BITS


@inlined
def _record(tables: Tables, state: _State, depth: int, at: int, row: int) -> None:
    """Write down a solution: the path on the stack, and that to a row of the queue."""
    solution, length = state.found[ix(row)], 0
    for level in range(1, depth + 1):
        solution[ix(length + 1)] = tables.options[ix(4 * state.levels[ix(level), _TAKEN] + NUMBER)]
        length += solution[ix(length + 1)] >= 0
    while at:
        at, option = divmod(state.ways[ix(at >> 2)], 1 << 32)
        solution[ix(length + 1)] = tables.options[ix(4 * option + NUMBER)]
        length += solution[ix(length + 1)] >= 0
    solution[0] = length


@inlined
def _enqueue(queue: IntsOut, at: int, block: int, window: int, side: int, candidates: int) -> None:
    queue[ix(at + _BLOCK)], queue[ix(at + _WINDOW)] = block, window
    queue[ix(at + _SIDE)], queue[ix(at + _CANDIDATES)] = side, candidates


@inlined
def _burst(
    tables: Tables, state: _State, row: IntsOut, wide: int, sides: int, listing: bool
) -> tuple[int, int]:
    """The solutions below a state, unless its subtree does not fit; and the work done."""
    queue, ways, end, room = state.queue, state.ways, tables.blocks - 1, len(state.queue) - 3 * _ROW
    _enqueue(queue, 0, row[_BLOCK], row[_WINDOW], row[_SIDE], row[_CANDIDATES])
    head, tail, below = 0, _ROW, 0
    while head < tail < room:
        block, window = queue[ix(head + _BLOCK)], queue[ix(head + _WINDOW)]
        side, left = queue[ix(head + _SIDE)], queue[ix(head + _CANDIDATES)]
        here, head = head, head + _ROW
        if block == end:
            if meets_lower_bounds(tables, side):
                if listing:
                    state.ends[ix(below)] = here
                below += 1
            continue
        # Take one candidate. The others go to the back of the queue, as does the child.
        option, left = 64 * block + lowest(left), without_lowest(left)
        _enqueue(queue, tail, block, window, side, left)
        if listing:
            ways[ix(tail >> 2)] = here << 32 | 64 * end  # The last block's option is no option.
        tail += _ROW * (left != 0)
        block, window, side = child(tables, option, window, side)
        left = free_by_width(tables.free, wide, sides, block, window, side)
        _enqueue(queue, tail, block, window, side, left)
        if listing:
            ways[ix(tail >> 2)] = here << 32 | option
        tail += _ROW * (left != 0)
    return below if tail < room else _UNKNOWN, head // _ROW


# The three functions below only turn the widths in `tables` into constants. Each call becomes a
# copy of the burst's loop with no test of them left in it, which makes it about a tenth faster.


@inlined
def _burst_by_mode(
    tables: Tables, state: _State, row: IntsOut, wide: int, sides: int
) -> tuple[int, int]:
    if len(state.found):
        return _burst(tables, state, row, wide, sides, True)
    return _burst(tables, state, row, wide, sides, False)


@inlined
def _burst_by_side(tables: Tables, state: _State, row: IntsOut, wide: int) -> tuple[int, int]:
    if tables.side_bytes == 2:
        return _burst_by_mode(tables, state, row, wide, 2)
    if tables.side_bytes == 0:
        return _burst_by_mode(tables, state, row, wide, 0)
    if tables.side_bytes == 4:
        return _burst_by_mode(tables, state, row, wide, 4)
    return _burst_by_mode(tables, state, row, wide, 8)


@shared
def _burst_by_window(tables: Tables, state: _State, row: IntsOut) -> tuple[int, int]:
    if tables.window_bytes == 1:
        return _burst_by_side(tables, state, row, 1)
    if tables.window_bytes == 3:
        return _burst_by_side(tables, state, row, 3)
    if tables.window_bytes == 4:
        return _burst_by_side(tables, state, row, 4)
    if tables.window_bytes == 6:
        return _burst_by_side(tables, state, row, 6)
    return _burst_by_side(tables, state, row, 8)


@inlined
def _expand(tables: Tables, stack: RowsOut, row: IntsOut, candidates: int, top: int) -> int:
    """Push a state's children, and return the new top. The first may overwrite the row itself."""
    block, window, side, depth = row[_BLOCK], row[_WINDOW], row[_SIDE], row[_DEPTH]
    while candidates:
        option, candidates = 64 * block + lowest(candidates), without_lowest(candidates)
        new = stack[ix(top)]
        new[_BLOCK], new[_WINDOW], new[_SIDE] = b, w, s = child(tables, option, window, side)
        new[_CANDIDATES] = left = free_options(tables, b, w, s)
        new[_DEPTH], new[_OPTION] = depth + 1, option
        top += left != 0
    return top


@Kernel
def scan(tables: Tables, state: _State, memo: RowsOut, budget: int) -> None:
    """Run until the budget is spent, `found` is full or the total is nearly so."""
    stack, credit, levels, registers = state.stack, state.credit, state.levels, state.registers
    top, work = registers[_TOP], registers[_WORK]
    saved, total = registers[_SAVED], registers[_TOTAL]
    stop, recorded, listing = work + budget, 0, len(state.found) > 0
    if top == _NOT_STARTED:
        row = stack[0]
        row[_BLOCK] = row[_WINDOW] = row[_DEPTH] = row[_OPTION] = 0
        row[_SIDE] = tables.side.start
        row[_CANDIDATES] = free_options(tables, 0, 0, row[_SIDE])
        top = levels[0, _FAN] = int(row[_CANDIDATES] != 0)

    while top and work < stop and total < _MOST_TOTAL:
        top -= 1
        row = stack[ix(top)]
        block, candidates, depth = row[_BLOCK], row[_CANDIDATES], row[_DEPTH]
        level = levels[ix(depth)]
        level[_TAKEN] = row[_OPTION]
        work += 2
        if not candidates:
            _remember(state, memo, row, total, work + saved)
            continue
        if credit[ix(block)] > 0 and block < tables.blocks - 1:
            below, worth = _recall(memo, block, row[_WINDOW], row[_SIDE])
            work, saved = work + _LOOKUP_WORK, saved + worth
            credit[ix(block)] += worth - _LOOKUP_COST
            if below == _UNKNOWN:
                level[_WORK_BEFORE], level[_TOTAL_BEFORE] = work + saved, total
                row[_CANDIDATES] = 0
                top += 1
        else:
            below, spent = _burst_by_window(tables, state, row)
            work += spent
            if below == _UNKNOWN or (listing and recorded + below > len(state.found)):
                below = _UNKNOWN
                credit[ix(block)] += 4 * spent
        if below == _UNKNOWN:
            before, top = top, _expand(tables, stack, row, candidates, top)
            levels[ix(depth + 1), _FAN] = top - before
            work += 2 * ones(candidates)
        else:
            total += below
            if listing and below:
                for k in range(below):  # The memo has no state with solutions, so a burst did this.
                    _record(tables, state, depth, state.ends[k], recorded + k)
                recorded, work = recorded + below, work + below * depth
                if 2 * recorded >= len(state.found):
                    break

    registers[_TOP], registers[_WORK], registers[_FOUND] = top, work, recorded
    registers[_SAVED], registers[_TOTAL] = saved, total


@Kernel
def move(old: Rows, new: RowsOut) -> None:
    """Copy a memo's entries to a larger one."""
    for row in range(len(old)):
        block = (old[row, _TAG] & ((1 << _BLOCK_BITS) - 1)) - 1
        if block >= 0:
            slot = _slot(block, old[row, _KEY_WINDOW], old[row, _KEY_SIDE], len(new))
            for column in range(_BELOW + 1):
                new[slot, column] = old[row, column]


@Kernel
def sample(tables: Tables, parents: RowsOut, children: RowsOut) -> tuple[float, int]:
    """The work of a whole scan without its memo, by an even sample of each depth; and its own."""
    start, steps = tables.side.start, 0
    parents[0, _BLOCK], parents[0, _WINDOW], parents[0, _SIDE] = 0, 0, start
    parents[0, _CANDIDATES] = free_options(tables, 0, 0, start) if tables.blocks > 1 else 0
    size, born, weight, work, luck = 1, ones(parents[0, _CANDIDATES]), 1.0, 0.0, 0
    while born and work < ENDLESS:
        luck, wanted = mixed(luck, born), min(born, len(children))
        credit = (shifted(luck, 32) * born) >> 32  # Each child adds `wanted`, and costs `born`.
        chosen = next_born = 0
        for parent in parents[:size]:
            candidates = parent[_CANDIDATES]
            while candidates:
                credit += wanted
                if credit >= born:
                    option, new = 64 * parent[_BLOCK] + lowest(candidates), children[ix(chosen)]
                    b, w, s = child(tables, option, parent[_WINDOW], parent[_SIDE])
                    left = free_options(tables, b, w, s) if b < tables.blocks - 1 else 0
                    new[_BLOCK], new[_WINDOW], new[_SIDE], new[_CANDIDATES] = b, w, s, left
                    credit, chosen = credit - born, chosen + (left != 0)
                    next_born += ones(left)
                candidates = without_lowest(candidates)
        work, steps = work + weight * born, steps + born + 4 * wanted
        weight = weight * born / wanted
        parents, children, size, born = children, parents, chosen, next_born
    return min(work, ENDLESS), steps // 4
