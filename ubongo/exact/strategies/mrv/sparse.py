"""The search loop of the `sparse` kernel, which takes any problem.

A node costs only the options that it hides, and a look at the runs of keys that have changed. The
hidden options lie on the trail (see `sparse_tables.py`), and each node on the path has a frame of
places in it:

    trail    | ... | the node's own options | those hidden by the one that is taken | ...
                   ^ FIRST      ^ NEXT      ^ END

A node branches in one of two ways:

- If its item has room for just one more option, it hides them all, and takes each in turn. That
  stretch of the trail is the list to try.
- Otherwise it hides only the item's first option. One branch takes that, and the other leaves it
  out. If no item needs more and some options are still live, it does the same with the first.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ubongo.base.control import Control
from ubongo.exact.jit.bits import ix
from ubongo.exact.jit.compiler import IntsOut, Kernel, RowsOut, inlined
from ubongo.exact.jit.resumable import Search
from ubongo.exact.jit.solutions import LENGTH, solution_buffer, unpack
from ubongo.exact.problem.derived import ColorRows
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import Goal, Report

from . import sparse_nodes as nodes
from .sparse_nodes import NO_ITEM, NO_OPTION
from .sparse_tables import CLOSED, ONE_OPTION, SparseProblem, SparseTables, build

# These are the columns of a frame. Each is a place in the trail.
_FIRST = 0
_NEXT = 1  # The option before this place is the one that is taken.
_END = 2
_END_OF_BRANCHES = 3  # It is one past `_END` if a last branch leaves the option out.
_FRAME_COLUMNS = 4

# These are the registers, which keep the search's variables between slices.
_DEPTH = 0  # It is negative once the search has ended.
_HEIGHT = 1  # The trail has this many options.
_STEPS = 2
_TOTAL = 3  # This many solutions have been counted,
_RECORDED = 4  # and the last slice recorded this many.
_REGISTERS = 5

# The kernel counts steps, each of which is one update of a key. This many are a unit of work.
_STEPS_PER_WORK = 8


class _Path(NamedTuple):
    """Where a search is in its tree, and what its last slice found."""

    frames: RowsOut
    registers: IntsOut
    found: RowsOut


class Sparse(Search):
    """A search by the `sparse` kernel."""

    def __init__(
        self, problem: ExactCover, colors: ColorRows, goal: Goal, control: Control
    ) -> None:
        self._control = control
        self.setup_work = 15_000 + 2 * len(problem.entries)
        self._problem, self._tables = build(problem, colors, control)
        most_taken = problem.n_options
        if not self._problem.has_free_options:
            exactly_once_items = len(self._problem.needed) - self._problem.items_with_copies
            most_taken = min(most_taken, exactly_once_items)
        self._path = _Path(
            frames=np.empty((problem.n_options + 1, _FRAME_COLUMNS), np.int64),
            registers=np.zeros(_REGISTERS, np.int64),
            found=solution_buffer(most_taken, goal),
        )

    def run(self, budget: int) -> Report:
        path = self._path
        search.load(self._control)(self._problem, self._tables, path, budget * _STEPS_PER_WORK)
        registers = path.registers.tolist()
        self.work = registers[_STEPS] // _STEPS_PER_WORK
        self.total = registers[_TOTAL]
        self.done = registers[_DEPTH] < 0
        if not self.done:
            frames = path.frames[: registers[_DEPTH]]
            first = frames[:, _FIRST]
            self._locate(frames[:, _NEXT] - first - 1, frames[:, _END_OF_BRANCHES] - first)
        return self.report(unpack(path.found[: registers[_RECORDED]]))


@Kernel
def search(problem: SparseProblem, tables: SparseTables, path: _Path, budget: int) -> None:
    """Visit nodes until this budget of steps is spent, or `found` is full."""
    frames = path.frames
    registers = path.registers
    is_listing = len(path.found) > 0
    depth = registers[_DEPTH]
    height = registers[_HEIGHT]
    steps = registers[_STEPS]
    stop = steps + budget
    recorded = 0
    marked = 0  # `mark_stale` has seen the trail up to here.
    while depth >= 0 and steps < stop:
        nodes.mark_stale(tables, marked, height)
        marked = height
        key, steps_to_choose = nodes.least_key(tables)
        steps += steps_to_choose
        index = key & (problem.one_dead_end - 1)  # This is the key's lowest field.
        if key < ONE_OPTION:  # This is a dead end. The key's countdown goes down, unless it is 0.
            can_count_down = key % ONE_OPTION >= problem.one_dead_end
            nodes.change_key(tables, index, -problem.one_dead_end if can_count_down else 0)
            depth -= 1
        else:
            item = problem.needed[ix(index)] if key < CLOSED else NO_ITEM
            lone_option = NO_OPTION
            tries_each_option = item != NO_ITEM and tables.room[item] == 1
            if not tries_each_option and (item != NO_ITEM or problem.has_free_options):
                lone_option, steps_to_find = nodes.first_live(tables, item)
                steps += steps_to_find
            frames[depth, _FIRST] = height
            frames[depth, _NEXT] = height
            if tries_each_option:
                height = nodes.hide_item(tables, item, height)
                frames[depth, _END] = height
                frames[depth, _END_OF_BRANCHES] = height
            elif lone_option != NO_OPTION:
                height = nodes.hide_bits(tables, lone_option >> 6, 1 << (lone_option & 63), height)
                frames[depth, _END] = height
                frames[depth, _END_OF_BRANCHES] = height + 1
            else:  # Nothing is left to decide, so this is a solution.
                registers[_TOTAL] += 1  # It grows by ones, so it cannot overflow.
                if is_listing:
                    _record(frames, tables.trail, depth, path.found[recorded])
                    recorded += 1
                    steps += _STEPS_PER_WORK * depth
                    if recorded == len(path.found):
                        stop = 0
                depth -= 1

        # Back up to the nearest node with a branch left to try.
        while depth >= 0:
            place = frames[depth, _NEXT]
            end = frames[depth, _END]
            if frames[depth, _FIRST] < place <= end:
                nodes.take_back(problem, tables, tables.trail[ix(place - 1)])
            if place < frames[depth, _END_OF_BRANCHES]:
                break
            depth -= 1
        if depth < 0:
            break

        # Restore all that was hidden below that node.
        nodes.mark_stale(tables, end, height)
        marked = min(marked, end)
        while height > end:
            height -= 1
            option = tables.trail[ix(height)]
            tables.live[ix(option >> 6)] |= 1 << (option & 63)
            steps += 2 * nodes.recount(tables, option, ONE_OPTION)  # This pays for hiding it too.

        # Go down its next branch. One that leaves the option out has nothing to take.
        frames[depth, _NEXT] += 1
        depth += 1
        if place < end:
            if is_listing and problem.items_with_copies:
                steps += nodes.use_evenly(problem, tables, place, end)
            height = nodes.take(problem, tables, tables.trail[ix(place)], height)

    registers[_DEPTH] = depth
    registers[_HEIGHT] = height
    registers[_STEPS] = steps
    registers[_RECORDED] = recorded


@inlined
def _record(frames: RowsOut, trail: IntsOut, depth: int, solution: IntsOut) -> None:
    """Write the options that are taken on the path into a row of a solution buffer."""
    length = 0
    for level in range(depth):
        is_taken = frames[level, _NEXT] <= frames[level, _END]
        if is_taken:
            length += 1
            solution[length] = trail[frames[level, _NEXT] - 1]
    solution[LENGTH] = length
