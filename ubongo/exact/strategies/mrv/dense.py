"""The search loop of the `dense` kernel, which is for small problems.

It needs next to no set-up, so it is also the kernel for a batch of tasks: a game's task takes a few
microseconds, which is less than a call from Python.

The path from the root is a stack of frames, so that a slice can end at any node:

    frames[0]          | table | live | item | fan | tried | taken | work at start |     the root
    frames[1]          | table | live | item | fan | tried | taken | work at start |     its child
    frames[depth]      | table | live |                                 the node to visit next

`dense_tables.py` has the tables and nodes that a frame points to.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints, Rows
from ubongo.base.control import Control
from ubongo.exact.jit.bit_sets import BitSetProblem, fitted
from ubongo.exact.jit.bits import ix
from ubongo.exact.jit.compiler import IntsOut, Kernel, RowsOut, inlined, shared
from ubongo.exact.jit.resumable import Search
from ubongo.exact.jit.solutions import LENGTH, solution_buffer, unpack
from ubongo.exact.problem.derived import with_options
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import Goal, Report, Tally

from . import dense_nodes as nodes
from . import dense_tables
from .dense_problem import SHORT_TASK, setup_work
from .dense_sample import estimate_work
from .dense_tables import ITEMS, ROOT_TABLE, WORDS, DenseTables

# These are the columns of a frame.
_TABLE = 0  # The node is in the table with this number,
_LIVE = 1  # at this place in the arena.
_ITEM = 2  # It branches on this item,
_FAN = 3  # which has this many options.
_TRIED = 4  # This many of them have been taken so far,
_TAKEN = 5  # and this one last.
_WORK_AT_START = 6  # The search had done this much work when it reached the node.
_FRAME_COLUMNS = 7

# These are the registers, which keep the search's variables between slices.
_DEPTH = 0  # It is negative once the search has ended.
_WORK = 1
_TOTAL = 2  # This many solutions have been counted,
_RECORDED = 3  # and the last slice recorded this many.
_REGISTERS = 4

# A node is copied to a smaller table only if the work expected under it is this many times the
# copy's own, since a copy saves only a part of that work.
_COPY_REPAID = 4
# A copy is charged this much work, and one unit more for each live option and each item.
_COPY_BASE_WORK = 50
# With less work than this expected, a node's options are not even counted to price a copy.
_LEAST_WORK_AHEAD = 500

# Compiled code cannot be interrupted, so a batch returns to Python after this many tasks.
_TASKS_IN_A_CALL = 100
# The result of a task is a row: | length | a solution's options | ... | total, or _UNFINISHED |.
_TASK_TOTAL = -1
_UNFINISHED = -1


class _State(NamedTuple):
    tables: DenseTables
    frames: RowsOut
    registers: IntsOut


def _new_state(problem: BitSetProblem) -> _State:
    return _State(
        tables=dense_tables.empty_tables(problem),
        frames=np.empty((len(problem.low) + 2, _FRAME_COLUMNS), np.int64),
        registers=np.zeros(_REGISTERS, np.int64),
    )


class Dense(Search):
    """A search by the `dense` kernel. `useful` lists the options that pruning has left."""

    def __init__(
        self, problem: ExactCover, arrays: BitSetProblem, goal: Goal, control: Control
    ) -> None:
        self._control = control
        self._problem = problem
        self._state = _new_state(arrays)
        self._found = solution_buffer(problem.n_items, goal)
        kept = np.empty(problem.n_options, np.int64)
        count = start.load(control)(arrays, self._state, kept)
        self.useful = kept[:count]
        self.setup_work = setup_work(problem)

    def run(self, budget: int) -> Report:
        state = self._state
        advance.load(self._control)(state, budget, self._found)
        registers = state.registers.tolist()
        self.work = registers[_WORK]
        self.total = registers[_TOTAL]
        self.done = registers[_DEPTH] < 0
        if not self.done:
            path = state.frames[: registers[_DEPTH]]
            self._locate(path[:, _TRIED] - 1, path[:, _FAN])
        return self.report(unpack(self._found[: registers[_RECORDED]]))

    def estimate(self, effort: float) -> int:
        """Work out `remaining` from a sample of the tree, and return the work that this took."""
        self.effort = effort
        pruned = with_options(self._problem, self.useful)
        expected, spent = estimate_work(pruned, effort, self._control)
        self.expect(expected)
        return spent


def short_tallies(
    problem: ExactCover, low: Rows, high: Rows, control: Control, budget: int = SHORT_TASK
) -> list[Tally | None]:
    """Search a problem once for each *task*, which is a row of lower bounds and one of upper.

    Return each task's count and first solution, or None for one that needs more work than `budget`.
    """
    arrays = fitted(problem)
    if arrays is None:
        return [None] * len(low)
    state = _new_state(arrays)
    tallies: list[Tally | None] = []
    for first in range(0, len(low), _TASKS_IN_A_CALL):
        control.check()
        lows = np.ascontiguousarray(low[first : first + _TASKS_IN_A_CALL])
        highs = np.ascontiguousarray(high[first : first + _TASKS_IN_A_CALL])
        results = np.zeros((len(lows), problem.n_items + 2), np.int64)
        tally.load(control)(arrays, lows, highs, state, budget, results)
        tallies += _read_results(results)
    return tallies


def _read_results(results: Rows) -> list[Tally | None]:
    totals = results[:, _TASK_TOTAL].tolist()
    longest = results[:, LENGTH].max()
    solutions = results[:, : longest + 1].tolist()
    tallies: list[Tally | None] = []
    for total, (length, *options) in zip(totals, solutions, strict=True):
        if total == _UNFINISHED:
            tallies.append(None)
        else:
            tallies.append((total, options[:length] if total else None))
    return tallies


@Kernel
def start(problem: BitSetProblem, state: _State, kept: IntsOut) -> int:
    """Get ready for one search. List the options that survive pruning, and return how many."""
    tables = state.tables
    dense_tables.load_problem(tables, problem.starts, problem.entries, problem.owners)
    _begin(state, problem.low, problem.high)
    return nodes.prune(tables.arena, tables.rows[ROOT_TABLE], state.frames[0, _LIVE], kept)


@Kernel
def advance(state: _State, budget: int, found: RowsOut) -> None:
    """Run one slice of the search: until the budget is spent, or `found` is full."""
    _search(state, budget, found, True)


@Kernel
def tally(
    problem: BitSetProblem, low: Rows, high: Rows, state: _State, budget: int, results: RowsOut
) -> None:
    """Search once for each row of bounds, each time within the budget, and fill `results`."""
    dense_tables.load_problem(state.tables, problem.starts, problem.entries, problem.owners)
    for task in range(len(results)):
        _begin(state, low[task], high[task])
        _search(state, budget, results[task : task + 1], False)
        has_ended = state.registers[_DEPTH] < 0
        results[task, _TASK_TOTAL] = state.registers[_TOTAL] if has_ended else _UNFINISHED


@shared
def _begin(state: _State, low: Ints, high: Ints) -> None:
    """Stand at the root of a search within these bounds."""
    state.frames[0, _TABLE] = ROOT_TABLE
    state.frames[0, _LIVE] = dense_tables.apply_bounds(state.tables, low, high)
    state.registers[_DEPTH] = 0
    state.registers[_WORK] = 0
    state.registers[_TOTAL] = 0


@shared
def _search(state: _State, budget: int, found: RowsOut, pause_when_full: bool) -> None:
    """Visit nodes until the budget is spent. Record as many solutions as `found` has rows.

    Once `found` is full, the slice ends if `pause_when_full`. Otherwise the rest are only counted.
    """
    arena = state.tables.arena
    tables = state.tables.rows
    frames = state.frames
    depth = state.registers[_DEPTH]
    work = state.registers[_WORK]
    stop = work + budget
    recorded = 0
    while depth >= 0 and work < stop:
        frame = frames[ix(depth)]
        table = tables[ix(frame[_TABLE])]
        item, fan = nodes.choose(arena, table, frame[_LIVE])
        work += nodes.node_work(table, table[WORDS])
        if fan == nodes.DEAD_END:
            depth -= 1
        elif fan == nodes.SOLVED:
            state.registers[_TOTAL] += 1  # It grows by ones, so it cannot overflow.
            if recorded < len(found):
                _record(state, depth, found[recorded])
                recorded += 1
                if recorded == len(found) and pause_when_full:
                    stop = 0
            depth -= 1
        else:
            frame[_ITEM] = item
            frame[_FAN] = fan
            frame[_TRIED] = 0
            frame[_TAKEN] = nodes.BEFORE_FIRST
            frame[_WORK_AT_START] = work

        # Back up to the nearest node with an option left to try.
        while depth >= 0:
            frame = frames[ix(depth)]
            if frame[_TRIED]:
                nodes.take_back(arena, tables[ix(frame[_TABLE])], frame[_TAKEN])
            if frame[_TRIED] < frame[_FAN]:
                break
            depth -= 1
        if depth < 0:
            break

        # The work ahead of that node is the mean of its finished branches, times those left. To
        # spare a division at every node, both sides of the test are multiplied by the number that
        # are finished. If none is, both sides are 0, so there is no division by 0.
        scaled_ahead = (work - frame[_WORK_AT_START]) * (frame[_FAN] - frame[_TRIED])
        if scaled_ahead > _LEAST_WORK_AHEAD * frame[_TRIED] and work > SHORT_TASK:
            work += _shrink(state, frame, scaled_ahead // frame[_TRIED])

        # Take its next option, and go down to the child.
        table = tables[ix(frame[_TABLE])]
        live = frame[_LIVE]
        option = nodes.next_option(arena, table, frame[_ITEM], live, frame[_TAKEN])
        frame[_TAKEN] = option
        frame[_TRIED] += 1
        depth += 1
        frames[ix(depth), _TABLE] = frame[_TABLE]
        frames[ix(depth), _LIVE] = nodes.take(arena, table, option, live)
    state.registers[_DEPTH] = depth
    state.registers[_WORK] = work
    state.registers[_RECORDED] = recorded


@inlined
def _record(state: _State, depth: int, solution: IntsOut) -> None:
    """Write the options that are taken on the path into a row of a solution buffer."""
    solution[LENGTH] = depth
    for level in range(depth):
        table = state.tables.rows[state.frames[level, _TABLE]]
        option = state.frames[level, _TAKEN]
        solution[1 + level] = nodes.number_of(state.tables.arena, table, option)


@shared
def _shrink(state: _State, frame: IntsOut, work_ahead: int) -> int:
    """Move a node to a smaller table, if the work ahead would repay it. Return the copy's work."""
    tables = state.tables
    old = tables.rows[frame[_TABLE]]
    options = dense_tables.count_live(tables.arena, old, frame[_LIVE])
    halves_the_words = 0 < options <= 64 * (old[WORDS] // 2)  # The arena's size relies on this.
    work = _COPY_BASE_WORK + options + old[ITEMS]
    if not halves_the_words or _COPY_REPAID * work > work_ahead:
        return 0
    frame[_LIVE] = dense_tables.copy_live(tables, frame[_TABLE], frame[_LIVE])
    frame[_TABLE] += 1
    frame[_ITEM] = tables.renumbered[frame[_ITEM]]
    # Options keep their order in a copy, so the last one taken is found again by counting.
    new = tables.rows[frame[_TABLE]]
    option = nodes.BEFORE_FIRST
    for _ in range(frame[_TRIED]):
        option = nodes.next_option(tables.arena, new, frame[_ITEM], frame[_LIVE], option)
    frame[_TAKEN] = option
    return int(work)
