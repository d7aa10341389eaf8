"""Branch on the item with the fewest options, by counting bits: the kernel for small problems.

See `dense_tables` for its data. It needs next to no set-up, so it is also the kernel for a batch: a
game's task takes a few microseconds, less than a call from Python.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints, Rows
from ubongo.base.control import Control
from ubongo.exact.jit.bit_sets import MOST_TABLE_WORDS, BitSetProblem, fitted
from ubongo.exact.jit.bits import ix, mixed, shifted
from ubongo.exact.jit.compiler import IntsOut, Kernel, RowsOut, shared
from ubongo.exact.jit.resumable import Search
from ubongo.exact.jit.solutions import solution_buffer, unpack
from ubongo.exact.problem.derived import with_options
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import ENDLESS, Goal, Report, Tally

from . import dense_tables as nodes
from .dense_problem import SHORT_TASK, setup_work
from .dense_tables import SOLVED, Tables

# A row of `frames`: a node, the item that it branches on, and how far it is with its options.
_TABLE, _LIVE, _ITEM, _TAKEN, _TRIED, _BEGUN, _FAN = range(7)
_DEPTH, _WORK, _TOTAL, _FOUND = range(4)  # The registers.

_REPAID, _LEAST_AHEAD = 4, 500  # The work ahead of a copy: over the copy's own, and at least.
_SHRUNK_WORDS = 8  # What a sample takes a table to have at least.
_TASKS_IN_A_CALL = 100
_UNFINISHED = -1
_LEAST_SAMPLE, _MOST_SAMPLE = 32, 2048
_CAUTION = 6.0  # A small sample mostly misses the largest subtrees.


class _State(NamedTuple):
    tables: Tables
    frames: RowsOut
    registers: IntsOut


def _new_state(problem: BitSetProblem) -> _State:
    frames = np.empty((len(problem.low) + 2, _FAN + 1), np.int64)
    return _State(nodes.empty_tables(problem), frames, np.zeros(_FOUND + 1, np.int64))


class Dense(Search):
    def __init__(
        self, problem: ExactCover, arrays: BitSetProblem, goal: Goal, control: Control
    ) -> None:
        self._control, self._problem = control, problem
        self._state = _new_state(arrays)
        self._found = solution_buffer(problem.n_items, goal)
        kept = np.empty(problem.n_options, np.int64)
        self.useful = kept[: start.load(control)(arrays, self._state, kept)]
        self.setup_work = setup_work(problem)

    def run(self, budget: int) -> Report:
        state = self._state
        advance.load(self._control)(state, budget, self._found)
        depth, self.work, self.total, found = state.registers.tolist()
        self.done = depth < 0
        if not self.done:
            frames = state.frames[:depth]
            self._locate(frames[:, _TRIED] - 1, frames[:, _FAN])
        return self.report(unpack(self._found[:found]))

    def estimate(self, effort: float) -> int:
        """Work out `remaining` from a sample of each depth's nodes. Return the work of that."""
        self.effort, pruned = effort, with_options(self._problem, self.useful)
        path = pruned.n_items * (4 + pruned.n_items * pruned.n_options // 20_000)
        size = min(max(int(effort) // (path + 1), _LEAST_SAMPLE), _MOST_SAMPLE)
        arrays = BitSetProblem.of(pruned)
        generations = np.empty((2, size, nodes.node_words(arrays) + 2), np.int64)
        sampled = sample.load(self._control)(arrays, nodes.empty_tables(arrays), *generations)
        self.expect((1 + _CAUTION / size**0.5) * sampled)
        return size * path


def short_tallies(
    problem: ExactCover, low: Rows, high: Rows, control: Control, budget: int = SHORT_TASK
) -> list[Tally | None]:
    """For each row of bounds, the count and the first solution; or None past the budget of work."""
    if not (arrays := fitted(problem)):
        return [None] * len(low)
    state, tallies = _new_state(arrays), list[Tally | None]()
    for first in range(0, len(low), _TASKS_IN_A_CALL):
        control.check()
        tasks = slice(first, first + _TASKS_IN_A_CALL)
        bounds = np.ascontiguousarray(low[tasks]), np.ascontiguousarray(high[tasks])
        found = np.zeros((len(low[tasks]), problem.n_items + 2), np.int64)
        tally.load(control)(arrays, *bounds, state, budget, found)
        rows = found[:, : found[:, 0].max() + 1].tolist()
        tallies += [
            None if total == _UNFINISHED else (total, options[:length] if total else None)
            for total, (length, *options) in zip(found[:, -1].tolist(), rows, strict=True)
        ]
    return tallies


@shared
def _begin(state: _State, low: Ints, high: Ints) -> None:
    state.frames[0, _TABLE], state.frames[0, _LIVE] = 1, nodes.bounded(state.tables, low, high)
    state.registers[_DEPTH] = state.registers[_TOTAL] = state.registers[_WORK] = 0


@shared
def _shrink(state: _State, frame: IntsOut, ahead: int) -> int:
    """Go on in a smaller table, if the work ahead of this node would repay it. Return its own."""
    arena, tables = state.tables.arena, state.tables.rows
    work = nodes.work_to_copy(arena, tables[frame[_TABLE]], frame[_LIVE])
    if _REPAID * work > ahead:
        return 0
    frame[_LIVE] = nodes.copy_live(state.tables, frame[_TABLE], frame[_LIVE])
    frame[_TABLE], frame[_ITEM] = frame[_TABLE] + 1, state.tables.renumbered[frame[_ITEM]]
    table, frame[_TAKEN] = tables[frame[_TABLE]], -1
    for _ in range(frame[_TRIED]):
        frame[_TAKEN] = nodes.next_option(arena, table, frame[_ITEM], frame[_LIVE], frame[_TAKEN])
    return work


@shared
def _search(state: _State, budget: int, found: RowsOut, pause_when_full: bool) -> None:
    """Run until the budget is spent. Each turn of the loop visits one node."""
    arena, tables, frames = state.tables.arena, state.tables.rows, state.frames
    depth, work, recorded = state.registers[_DEPTH], state.registers[_WORK], 0
    stop = work + budget
    while depth >= 0 and work < stop:
        frame = frames[ix(depth)]
        table = tables[ix(frame[_TABLE])]
        item, fan = nodes.choose(arena, table, frame[_LIVE])
        work += nodes.node_work(table, MOST_TABLE_WORDS)
        if not fan:
            depth -= 1
        elif fan == SOLVED:
            state.registers[_TOTAL] += 1  # One by one, so it cannot overflow.
            if recorded < len(found):
                found[recorded, 0] = depth
                for level in range(depth):
                    table, taken = tables[frames[level, _TABLE]], frames[level, _TAKEN]
                    found[recorded, level + 1] = nodes.number_of(arena, table, taken)
                recorded += 1
                if recorded == len(found) and pause_when_full:
                    stop = 0
            depth -= 1
        else:
            frame[_ITEM], frame[_TAKEN], frame[_TRIED], frame[_FAN] = item, -1, 0, fan
            frame[_BEGUN] = work

        # Back up to the nearest level with an option left to try, and take that.
        while depth >= 0:
            frame = frames[ix(depth)]
            if frame[_TRIED]:
                nodes.take_back(arena, tables[ix(frame[_TABLE])], frame[_TAKEN])
            if frame[_TRIED] < frame[_FAN]:
                ahead = (work - frame[_BEGUN]) * (frame[_FAN] - frame[_TRIED])
                if ahead > _LEAST_AHEAD * frame[_TRIED] and work > SHORT_TASK:  # See `opening`.
                    work += _shrink(state, frame, ahead // frame[_TRIED])
                table, live = tables[ix(frame[_TABLE])], frame[_LIVE]
                option = nodes.next_option(arena, table, frame[_ITEM], live, frame[_TAKEN])
                frame[_TAKEN], frame[_TRIED] = option, frame[_TRIED] + 1
                depth += 1
                frames[ix(depth), _TABLE] = frame[_TABLE]
                frames[ix(depth), _LIVE] = nodes.take(arena, table, option, live)
                break
            depth -= 1
    state.registers[_DEPTH], state.registers[_WORK], state.registers[_FOUND] = depth, work, recorded


@Kernel
def start(problem: BitSetProblem, state: _State, kept: IntsOut) -> int:
    """Get ready for one search. List the options that are of use, and return how many."""
    nodes.load_problem(state.tables, problem.starts, problem.entries, problem.owners)
    _begin(state, problem.low, problem.high)
    return nodes.prune(state.tables.arena, state.tables.rows[1], state.frames[0, _LIVE], kept)


@Kernel
def advance(state: _State, budget: int, found: RowsOut) -> None:
    """Run one slice of it."""
    _search(state, budget, found, True)


@Kernel
def tally(
    problem: BitSetProblem, low: Rows, high: Rows, state: _State, work: int, out: RowsOut
) -> None:
    """Search once for each row of bounds. A row of `out` gets a solution, and last the total."""
    nodes.load_problem(state.tables, problem.starts, problem.entries, problem.owners)
    for task in range(len(out)):
        _begin(state, low[task], high[task])
        _search(state, work, out[task : task + 1], False)
        out[task, -1] = state.registers[_TOTAL] if state.registers[_DEPTH] < 0 else _UNFINISHED


@Kernel
def sample(problem: BitSetProblem, tables: Tables, parents: RowsOut, children: RowsOut) -> float:
    """The work of a whole search, judged by an even sample of the nodes at each depth.

    A node's row ends with the item that it branches on, and that item's number of options.
    """
    nodes.load_problem(tables, problem.starts, problem.entries, problem.owners)
    live = nodes.bounded(tables, problem.low, problem.high)
    arena, table = tables.arena, tables.rows[1]
    nodes.copy_node(arena, table, live, parents[0], back=False)
    size, weight, work, luck = 1, 1.0, 0.0, 0
    while size and work < ENDLESS:
        born = 0
        for node in parents[:size]:
            nodes.copy_node(arena, table, live, node, back=True)
            item, fan = nodes.choose(arena, table, live)
            node[-2], node[-1] = item, 0 if fan == SOLVED else fan
            born += node[-1]
            after_copying = max(nodes.count_live(arena, table, live) // 40, _SHRUNK_WORDS)
            work += weight * nodes.node_work(table, after_copying)
        luck = mixed(luck, born + 1)
        wanted, chosen = min(born, len(children)), 0
        credit = (shifted(luck, 32) * born) >> 32  # Each child adds `wanted`, and costs `born`.
        for node in parents[:size]:
            nodes.copy_node(arena, table, live, node, back=True)
            option = -1
            for _ in range(node[-1]):
                option = nodes.next_option(arena, table, node[-2], live, option)
                credit += wanted
                if credit >= born:
                    child = nodes.take(arena, table, option, live)
                    nodes.copy_node(arena, table, child, children[chosen], back=False)
                    nodes.take_back(arena, table, option)
                    credit, chosen = credit - born, chosen + 1
        parents, children, size, weight = children, parents, wanted, weight * born / max(wanted, 1)
    return min(work, ENDLESS)
