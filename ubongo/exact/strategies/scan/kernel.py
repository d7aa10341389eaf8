"""The scan's search: always cover the first uncovered item.

`orders/layout.py` explains blocks, slots, the window, the side word and candidates: read it first.
The stack holds states that are known to have candidates, a row each (see `state.py`):

    | block | window | side | candidates | depth | the slot of the option that led here |

A row that comes off is dealt with in one of two ways:

- Depth first, with the memo. If the memo does not know the state, its children are pushed. The row
  stays beneath them with no candidates, and goes in the memo when it comes to the top again.
- In a burst, which searches its whole subtree much faster, but learns nothing for the memo. If the
  subtree is too large for a burst, the children are pushed instead.

The memo is a burden where states seldom recur. So each block has credit: a look-up costs some, a
hit earns the work that it saves, and a block with none left uses bursts until its next allowance.
"""

from __future__ import annotations

import math

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.base.control import Control
from ubongo.exact.jit.bits import ix, lowest, ones, without_lowest
from ubongo.exact.jit.compiler import IntsOut, Kernel, RowsOut, inlined
from ubongo.exact.jit.resumable import Search
from ubongo.exact.jit.solutions import unpack
from ubongo.exact.orders.forward_checking import add_forward_checking
from ubongo.exact.orders.layout import BLOCK_SLOTS, ScanTables, child, free_options
from ubongo.exact.work import Goal, Report

from .burst import burst, record_solution
from .memo import grown, new_memo, recall, remember
from .sampling import sample
from .state import (
    BLOCK,
    CANDIDATES,
    DEPTH,
    FAN,
    N_FOUND,
    N_STORED,
    NOT_STARTED,
    QUEUE_COLUMNS,
    SAVED,
    SIDE,
    SLOT,
    SLOT_TAKEN,
    TOP,
    TOTAL,
    TOTAL_BEFORE,
    UNKNOWN,
    WINDOW,
    WORK,
    WORK_BEFORE,
    ScanState,
    new_state,
)

# These are the units of work that each step of the depth-first search counts for.
_POP_WORK = 2
_CHILD_WORK = 2
_LOOKUP_WORK = 8

_FORWARD_CHECKING_WORK_PER_OPTION = 50
_WORK_OF_A_SAMPLE = 1_000  # Each sample is charged this, besides the work that it counts.

# A look-up takes this much of a block's credit, so its hits must save as much on average.
_LOOKUP_COST = 30

# A burst that is given up was wasted. Its block gets this many times its work as credit, and so
# goes depth first for a while.
_FAILED_BURST_CREDIT = 4

# States are said to merge when the memo has saved this many times the work that was done.
_MERGING_GAIN = 3

# The scan gives up at this total, since one more hit could double it. The sweep counts further.
_MOST_TOTAL = 2**61

# A sample's effort is shared out among the blocks, and so many more. That gives the number of
# states that it has room for at each depth, which is never less than `_LEAST_SAMPLE`.
_EXTRA_SAMPLE_BLOCKS = 10
_LEAST_SAMPLE = 32


class Scan(Search):
    """A count or a listing of one problem's solutions. Call `estimate` before `run`."""

    memo_entries = 2048  # The memo begins with so many, and grows as it fills.
    queue_rows = 4096  # A burst is given up after about so many steps.
    allowance = 1000  # Each block has at least this much credit at the start of a turn.

    def __init__(self, tables: ScanTables, n_options: int, goal: Goal, control: Control) -> None:
        self.tables = tables
        # This is the work of `add_forward_checking`, or 0 once that is done.
        self.forward_checking_work = _FORWARD_CHECKING_WORK_PER_OPTION * n_options
        self._control = control
        self._state = new_state(tables, n_options, self.queue_rows, goal)
        self._memo = new_memo(self.memo_entries)

    def estimate(self, effort: float) -> int:
        """Work out `remaining` from a sample of each depth's states. Return the work of that."""
        rows = max(int(effort) // (self.tables.blocks + _EXTRA_SAMPLE_BLOCKS), _LEAST_SAMPLE)
        parents, children = np.empty((2, rows, QUEUE_COLUMNS), np.int64)
        self._tree_work, work = sample.load(self._control)(self.tables, parents, children)
        self.effort = effort
        self.remaining = (1 - self.fraction) * self._tree_work
        return _WORK_OF_A_SAMPLE + work

    def add_forward_checking(self) -> int:
        """Add forward checking, which saves about a quarter of a search. Return the work of it."""
        work = self.forward_checking_work
        self.forward_checking_work = 0
        if work:
            add_forward_checking(self.tables, self._control)
        return work

    def run(self, budget: int) -> Report:
        state = self._state
        np.maximum(state.credit, self.allowance, out=state.credit)
        scan.load(self._control)(self.tables, state, self._memo, budget)

        registers = state.registers.tolist()
        saved = registers[SAVED]
        self.work = registers[WORK]
        self.total = registers[TOTAL]
        self.done = registers[TOP] == 0
        self.merging = saved > _MERGING_GAIN * self.work
        if not self.done:
            memo_pays = saved >= self.work
            self._memo = grown(self._memo, registers[N_STORED], memo_pays, self._control)
            # The sample knew nothing of the memo, which is expected to go on saving as it has.
            self._expected = self._tree_work * self.work / (self.work + saved)
            self._locate(*self._branches(registers[TOP]))
        if self.total >= _MOST_TOTAL:
            self.remaining = math.inf
        return self.report(unpack(state.found[: registers[N_FOUND]]))

    def _branches(self, top: int) -> tuple[Ints, Ints]:
        """By depth of the path in hand: how many branches are finished, and how many there are."""
        rows = self._state.stack[:top]
        is_waiting = rows[:, CANDIDATES] != 0
        waiting = np.bincount(rows[is_waiting, DEPTH])
        fans = self._state.levels[: len(waiting), FAN]
        # One branch is under way at each depth, except at the deepest.
        finished = fans - waiting - 1
        finished[-1:] += 1
        return finished, fans


@Kernel
def scan(tables: ScanTables, state: ScanState, memo: RowsOut, budget: int) -> None:
    """Search until the budget is spent, `found` is half full or the total is too large."""
    stack = state.stack
    credit = state.credit
    levels = state.levels
    registers = state.registers
    top = registers[TOP]
    work = registers[WORK]
    saved = registers[SAVED]
    total = registers[TOTAL]
    stop = work + budget
    n_found = 0
    is_listing = len(state.found) > 0
    if top == NOT_STARTED:
        root = stack[0]
        root[BLOCK] = 0
        root[WINDOW] = 0
        root[SIDE] = tables.side.start
        root[CANDIDATES] = free_options(tables, 0, 0, root[SIDE])
        root[DEPTH] = 0
        root[SLOT] = 0
        top = 1 if root[CANDIDATES] else 0
        levels[0, FAN] = top

    while top and work < stop and total < _MOST_TOTAL:
        top -= 1
        row = stack[ix(top)]
        block = row[BLOCK]
        candidates = row[CANDIDATES]
        depth = row[DEPTH]
        level = levels[ix(depth)]
        level[SLOT_TAKEN] = row[SLOT]
        work += _POP_WORK
        if not candidates:  # All of its children have been searched.
            remember(state, memo, row, total, work + saved)
            continue

        # A state in the last block always goes to a burst, which is what recognises a solution.
        if credit[ix(block)] > 0 and block < tables.blocks - 1:
            solutions, saving = recall(memo, block, row[WINDOW], row[SIDE])
            work += _LOOKUP_WORK
            saved += saving
            credit[ix(block)] += saving - _LOOKUP_COST
            if solutions == UNKNOWN:  # The row stays beneath its children, to be remembered.
                level[WORK_BEFORE] = work + saved
                level[TOTAL_BEFORE] = total
                row[CANDIDATES] = 0
                top += 1
        else:
            solutions, burst_work = burst(tables, state, row)
            work += burst_work
            # A burst also fails if `found` has no room for its solutions.
            if solutions == UNKNOWN or (is_listing and n_found + solutions > len(state.found)):
                solutions = UNKNOWN
                credit[ix(block)] += _FAILED_BURST_CREDIT * burst_work

        if solutions == UNKNOWN:
            new_top = _push_children(tables, stack, row, candidates, top)
            levels[ix(depth + 1), FAN] = new_top - top
            top = new_top
            work += _CHILD_WORK * ones(candidates)
        else:
            total += solutions
            if is_listing and solutions:  # Only a burst gives a listing any: see `remember`.
                for k in range(solutions):
                    record_solution(tables, state, depth, state.ends[k], n_found + k)
                n_found += solutions
                work += solutions * depth
                if 2 * n_found >= len(state.found):
                    break

    registers[TOP] = top
    registers[WORK] = work
    registers[SAVED] = saved
    registers[TOTAL] = total
    registers[N_FOUND] = n_found


@inlined
def _push_children(
    tables: ScanTables, stack: RowsOut, parent: IntsOut, untried: int, top: int
) -> int:
    """Push the child for each of a row's `untried` candidates, and return the stack's new height.

    Each child is written on top, and kept only if it has candidates of its own. That takes an
    addition, where a branch would mostly be guessed wrong.
    """
    # The first child may overwrite the parent's row, so that is read beforehand.
    parent_block = parent[BLOCK]
    parent_window = parent[WINDOW]
    parent_side = parent[SIDE]
    depth = parent[DEPTH] + 1
    while untried:
        slot = BLOCK_SLOTS * parent_block + lowest(untried)
        untried = without_lowest(untried)
        block, window, side = child(tables, slot, parent_window, parent_side)
        row = stack[ix(top)]
        row[BLOCK] = block
        row[WINDOW] = window
        row[SIDE] = side
        candidates = free_options(tables, block, window, side)
        row[CANDIDATES] = candidates
        row[DEPTH] = depth
        row[SLOT] = slot
        top += candidates != 0
    return top
