"""Branch on the item with the fewest options, by counting bits: the kernel for small problems.

See `dense_tables` for its data. It needs next to no set-up, so it is also the kernel for a batch: a
game's task takes a few microseconds, less than a call from Python.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ubongo._base.arrays import Ints, Rows
from ubongo._base.control import Control
from ubongo._exact.backends.protocol import ENDLESS, Tally
from ubongo._exact.problem import ExactCover

from .bits import ix, mixed, shifted
from .compiler import IntsOut, Kernel, RowsOut, shared
from .dense_tables import (
    SOLVED,
    WORTH_A_TABLE,
    Tables,
    bounded,
    choose,
    copy_live,
    count_live,
    empty_tables,
    is_worth_copying,
    load_problem,
    next_option,
    node_words,
    node_work,
    number_of,
    prune,
    restore,
    save,
    table_words,
    take,
    take_back,
)
from .search import Search, solution_buffer, unpack

MOST_WORDS = 2**20  # in a table
SHORT_TASK = 50_000  # The most work on one task of a batch.

# A row of `frames`: a node, the item that it branches on, and how far it is with its options.
_TABLE, _LIVE, _ITEM, _TAKEN, _TRIED, _FAN = range(6)
_DEPTH, _WORK, _TOTAL, _FOUND = range(4)  # The registers.

_TASKS_IN_A_CALL = 100
_UNFINISHED = -1
_LEAST_SAMPLE, _MOST_SAMPLE = 32, 2048
_CAUTION = 6.0  # A small sample mostly misses the largest subtrees.


class _State(NamedTuple):
    tables: Tables
    frames: RowsOut
    registers: IntsOut


def suits(problem: ExactCover) -> bool:
    """Whether counting every item's options afresh is likely to beat keeping count."""
    if table_words(problem) > MOST_WORDS:
        return False
    items, options, entries = problem.n_items, problem.n_options, len(problem.entries)
    # Rough nanoseconds for a node. `sparse` hides the options of each item of an option, and
    # recounts the items of each of those.
    afresh = 40 + items * options // 768
    return afresh <= 30 + items // 8 + entries**3 // (2 * items * options**2 or 1)


def _new_state(problem: ExactCover) -> _State:
    frames = np.empty((problem.n_items + 2, _FAN + 1), np.int64)
    return _State(empty_tables(problem), frames, np.zeros(_FOUND + 1, np.int64))


class Dense(Search):
    def __init__(self, problem: ExactCover, listing: bool, control: Control) -> None:
        self._control = control
        arrays = problem.starts, problem.entries, problem.low, problem.high
        self._state = _new_state(problem)
        self._found = solution_buffer(problem.n_items, listing)
        kept = np.empty(problem.n_options, np.int64)
        self.useful = kept[: start.load(control)(*arrays, self._state, kept)]

    def run(self, budget: int) -> list[Rows]:
        state = self._state
        advance.load(self._control)(state, budget, self._found)
        depth, self.work, self.total, found = state.registers.tolist()
        self.done = depth < 0
        if not self.done:
            frames = state.frames[:depth]
            self._locate(frames[:, _TRIED] - 1, frames[:, _FAN])
        return unpack(self._found[:found])

    def estimate(self, pruned: ExactCover, effort: int) -> None:
        """Work out `remaining` from a sample of each depth's nodes, for about this much work."""
        path = pruned.n_items * (4 + pruned.n_items * pruned.n_options // 20_000)
        size = min(max(effort // (path + 1), _LEAST_SAMPLE), _MOST_SAMPLE)
        arrays = pruned.starts, pruned.entries, pruned.low, pruned.high
        generations = np.empty((2, size, node_words(pruned) + 2), np.int64)
        sampled = sample.load(self._control)(*arrays, empty_tables(pruned), *generations)
        self.expect((1 + _CAUTION / size**0.5) * sampled)


def short_tallies(
    problem: ExactCover, low: Rows, high: Rows, control: Control
) -> list[Tally | None]:
    """For each row of bounds, the count and the first solution; or None if that takes long."""
    if table_words(problem) > MOST_WORDS:
        return [None] * len(low)
    state, tallies = _new_state(problem), list[Tally | None]()
    for first in range(0, len(low), _TASKS_IN_A_CALL):
        control.check()
        tasks = slice(first, first + _TASKS_IN_A_CALL)
        bounds = np.ascontiguousarray(low[tasks]), np.ascontiguousarray(high[tasks])
        totals = np.empty(len(low[tasks]), np.int64)
        found = np.zeros((len(totals), problem.n_items + 1), np.int64)
        tally.load(control)(
            problem.starts, problem.entries, *bounds, state, SHORT_TASK, totals, found
        )
        lengths = found[:, 0].tolist()
        rows = found[:, 1 : max(lengths) + 1].tolist()
        tallies += [
            None if total == _UNFINISHED else (total, options[:length] if total else None)
            for total, length, options in zip(totals.tolist(), lengths, rows, strict=True)
        ]
    return tallies


@shared
def _begin(state: _State, low: Ints, high: Ints) -> None:
    state.frames[0, _TABLE], state.frames[0, _LIVE] = 1, bounded(state.tables, low, high)
    state.registers[_DEPTH] = state.registers[_TOTAL] = 0


@shared
def _search(state: _State, budget: int, found: RowsOut, pause_when_full: bool) -> None:
    """Run until the budget is spent. Each turn of the loop visits one node."""
    arena, tables, frames = state.tables.arena, state.tables.rows, state.frames
    depth, work, recorded = state.registers[_DEPTH], state.registers[_WORK], 0
    stop = work + budget
    while depth >= 0 and work < stop:
        frame = frames[ix(depth)]
        table = tables[ix(frame[_TABLE])]
        item, fan = choose(arena, table, frame[_LIVE])
        work += node_work(table, MOST_WORDS)
        if not fan:
            depth -= 1
        elif fan == SOLVED:
            state.registers[_TOTAL] += 1  # One by one, so it cannot overflow.
            if recorded < len(found):
                found[recorded, 0] = depth
                for level in range(depth):
                    table = tables[frames[level, _TABLE]]
                    found[recorded, level + 1] = number_of(arena, table, frames[level, _TAKEN])
                recorded += 1
                if recorded == len(found) and pause_when_full:
                    stop = 0
            depth -= 1
        else:
            if is_worth_copying(arena, table, frame[_LIVE]):
                work += count_live(arena, table, frame[_LIVE])
                frame[_LIVE] = copy_live(state.tables, frame[_TABLE], frame[_LIVE])
                frame[_TABLE], item = frame[_TABLE] + 1, state.tables.renumbered[item]
            frame[_ITEM], frame[_TAKEN], frame[_TRIED], frame[_FAN] = item, -1, 0, fan

        # Back up to the nearest level with an option left to try, and take that.
        while depth >= 0:
            frame = frames[ix(depth)]
            table, live = tables[ix(frame[_TABLE])], frame[_LIVE]
            if frame[_TRIED]:
                take_back(arena, table, frame[_TAKEN])
            if frame[_TRIED] < frame[_FAN]:
                option = next_option(arena, table, frame[_ITEM], live, frame[_TAKEN])
                frame[_TAKEN], frame[_TRIED] = option, frame[_TRIED] + 1
                depth += 1
                frames[ix(depth), _TABLE] = frame[_TABLE]
                frames[ix(depth), _LIVE] = take(arena, table, option, live)
                break
            depth -= 1
    state.registers[_DEPTH], state.registers[_WORK], state.registers[_FOUND] = depth, work, recorded


@Kernel
def start(starts: Ints, entries: Ints, low: Ints, high: Ints, state: _State, kept: IntsOut) -> int:
    """Get ready for one search. List the options that are of use, and return how many."""
    load_problem(state.tables, starts, entries)
    _begin(state, low, high)
    return prune(state.tables.arena, state.tables.rows[1], state.frames[0, _LIVE], kept)


@Kernel
def advance(state: _State, budget: int, found: RowsOut) -> None:
    """Run one slice of it."""
    _search(state, budget, found, True)


@Kernel
def tally(
    starts: Ints,
    entries: Ints,
    low: Rows,
    high: Rows,
    state: _State,
    budget: int,
    totals: IntsOut,
    found: RowsOut,
) -> None:
    """Search once for each row of bounds, and keep the first solution of each."""
    load_problem(state.tables, starts, entries)
    for task in range(len(totals)):
        _begin(state, low[task], high[task])
        _search(state, budget, found[task : task + 1], False)
        totals[task] = state.registers[_TOTAL] if state.registers[_DEPTH] < 0 else _UNFINISHED


@Kernel
def sample(
    starts: Ints,
    entries: Ints,
    low: Ints,
    high: Ints,
    tables: Tables,
    parents: RowsOut,
    children: RowsOut,
) -> float:
    """The work of a whole search, judged by an even sample of the nodes at each depth.

    A node's row ends with the item that it branches on, and that item's number of options.
    """
    load_problem(tables, starts, entries)
    live = bounded(tables, low, high)
    arena, table = tables.arena, tables.rows[1]
    save(arena, table, live, parents[0])
    size, weight, work, luck = 1, 1.0, 0.0, 0
    while size and work < ENDLESS:
        born = 0
        for node in parents[:size]:
            restore(arena, table, live, node)
            item, fan = choose(arena, table, live)
            node[-2], node[-1] = item, 0 if fan == SOLVED else fan
            born += node[-1]
            words = max(count_live(arena, table, live), WORTH_A_TABLE) // 40  # After copying.
            work += weight * node_work(table, words)
        luck = mixed(luck, born + 1)
        wanted, chosen = min(born, len(children)), 0
        credit = (shifted(luck, 32) * born) >> 32  # Each child adds `wanted`, and costs `born`.
        for node in parents[:size]:
            restore(arena, table, live, node)
            option = -1
            for _ in range(node[-1]):
                option, credit = next_option(arena, table, node[-2], live, option), credit + wanted
                if credit >= born:
                    save(arena, table, take(arena, table, option, live), children[chosen])
                    take_back(arena, table, option)
                    credit, chosen = credit - born, chosen + 1
        parents, children, size, weight = children, parents, wanted, weight * born / max(wanted, 1)
    return min(work, ENDLESS)


KERNELS = (start, advance, tally, sample)
