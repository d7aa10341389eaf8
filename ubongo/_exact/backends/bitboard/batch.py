"""Many short tasks over one set of tables, in one call of a plain depth-first kernel.

A game's task takes a few microseconds, less than a call from Python. The tasks differ only in the
state that they start from.
"""

from __future__ import annotations

import numpy as np

from ubongo._base.control import Control
from ubongo._exact.backends.protocol import Tally
from ubongo._exact.problem import Ints

from .bits import ix, lowest, without_lowest
from .compiler import Kernel
from .search import Rows, RowsOut
from .tables import NUMBER, Tables, child, free_options, meets_floors

SHORT_TASK = 50_000  # options tried; a task that needs more is left to the full search

_TASKS_IN_A_CALL = 100
_UNFINISHED = -1


def short_tallies(tables: Tables, control: Control) -> list[Tally | None]:
    """Each task's count and first solution, or None if it is not short."""
    stack = np.empty((tables.blocks + 1, 5), np.int64)
    tallies: list[Tally | None] = []
    for first in range(0, len(tables.beginnings), _TASKS_IN_A_CALL):
        control.check()
        tasks = slice(first, first + _TASKS_IN_A_CALL)
        beginnings = tables.beginnings[tasks]
        found = np.zeros((len(beginnings), tables.blocks + 2), np.int64)
        each = tables.minimums[tasks], beginnings, SHORT_TASK
        tally.load(control)(*tables[:6], *each, stack, found)
        for total, length, *options in found[:, : found[:, 1].max() + 2].tolist():
            solution = options[:length] if total else None
            tallies.append(None if total == _UNFINISHED else (total, solution))
    return tallies


@Kernel
def tally(
    jumps: Ints,
    options: Ints,
    free: Ints,
    wide: int,
    sides: int,
    floors: Rows,
    minimums: Rows,
    beginnings: Rows,
    budget: int,
    stack: RowsOut,
    found: RowsOut,
) -> None:
    """A row of `found` gets a task's count, then its first solution's length and options."""
    end = len(stack) - 2
    for task in range(len(found)):
        passed = lowest(~beginnings[task, 0])
        block, window, side = jumps[passed], beginnings[task, 0] >> passed, beginnings[task, 1]
        left = free_options(free, block, window, side, wide, sides)
        depth, total, work = 0, 0, 0
        while work < budget and (left or depth):
            if not left:
                depth -= 1
                row = stack[ix(depth)]
                block, window, side, left = row[0], row[1], row[2], row[3]
            elif block == end:
                left = 0
                if meets_floors(floors, minimums[task], side):
                    total += 1
                    for level in range(depth if total == 1 else 0):
                        found[task, 2 + found[task, 1]] = options[4 * stack[level, 4] + NUMBER]
                        found[task, 1] += options[4 * stack[level, 4] + NUMBER] >= 0
            else:
                work += 1
                option, left = 64 * block + lowest(left), without_lowest(left)
                b, w, s = child(jumps, options, option, window, side)
                below = free_options(free, b, w, s, wide, sides)
                if below:
                    row = stack[ix(depth)]
                    row[0], row[1], row[2], row[3], row[4] = block, window, side, left, option
                    block, window, side, left, depth = b, w, s, below, depth + 1
        found[task, 0] = _UNFINISHED if left or depth else total
