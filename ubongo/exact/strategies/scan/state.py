"""The arrays of a scan. A state is a block, a window and a side word: see `orders/layout.py`.

    stack    | block | window | side | candidates | depth | slot |     a row for each waiting state
    queue    | block | window | side | candidates |                    the same, during a burst
    levels   | slot taken | fan | work before | total before |         a row for each depth
    found    | length | option | option | ... |                        a row for each solution

The stack and the queue hold only states that are known to have candidates. The exception is a
state whose subtree is being searched: it stays on the stack beneath its children, with none.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ubongo.exact.jit.compiler import IntsOut, RowsOut
from ubongo.exact.jit.solutions import solution_buffer
from ubongo.exact.orders.layout import ScanTables
from ubongo.exact.work import Goal

# These are the columns of the stack. The queue has only the first four.
BLOCK = 0
WINDOW = 1
SIDE = 2
CANDIDATES = 3  # The options that it has yet to try, as bits.
DEPTH = 4
SLOT = 5  # The slot of the option that led here.
_STACK_COLUMNS = 6
QUEUE_SHIFT = 2  # The queue is flat. `at >> QUEUE_SHIFT` is the row that begins at a place.
QUEUE_COLUMNS = 1 << QUEUE_SHIFT
SPARE_QUEUE_ROWS = 3  # A step of a burst writes to the queue before it looks whether that is full.

# These are the columns of `levels`, which describe the path to the state in hand.
SLOT_TAKEN = 0  # The slot of the option that led to this depth.
FAN = 1  # How many states were pushed at this depth. It shows how far the search has got.
WORK_BEFORE = 2  # The work, done and saved, when the search below this depth's state began.
TOTAL_BEFORE = 3  # The solutions at that time.
_LEVEL_COLUMNS = 4

# These are the places in `registers`.
TOP = 0  # The height of the stack, or `NOT_STARTED`.
WORK = 1
SAVED = 2  # The work that the memo has saved.
TOTAL = 3  # The solutions so far.
N_FOUND = 4  # The rows of `found` that the last call filled.
N_STORED = 5  # The entries of the memo that are in use.
_N_REGISTERS = 6

NOT_STARTED = -1
UNKNOWN = -1  # This stands for a number of solutions that the memo or a burst could not give.


class ScanState(NamedTuple):
    """All that a scan changes as it runs, but for the memo, which is replaced as it grows."""

    stack: RowsOut
    queue: IntsOut
    links: IntsOut  # When listing, by row of the queue: | its parent's place | the slot taken |
    ends: IntsOut  # When listing: the places in the queue of the solutions of a burst.
    credit: IntsOut  # By block: it uses the memo while this is positive.
    levels: RowsOut
    registers: IntsOut
    found: RowsOut  # The solutions to hand over. It has no rows when they are only counted.


def new_state(tables: ScanTables, n_options: int, queue_rows: int, goal: Goal) -> ScanState:
    """The state of a scan that has not started."""
    # A path meets a block once at most, and leaves there its own state and a child for each slot.
    stack_rows = n_options + 2 * tables.blocks + 1
    queue_rows += SPARE_QUEUE_ROWS
    registers = np.zeros(_N_REGISTERS, np.int64)
    registers[TOP] = NOT_STARTED
    return ScanState(
        stack=np.empty((stack_rows, _STACK_COLUMNS), np.int64),
        queue=np.empty(QUEUE_COLUMNS * queue_rows, np.int64),
        links=np.empty(queue_rows, np.int64),
        ends=np.empty(queue_rows, np.int64),
        credit=np.zeros(tables.blocks, np.int64),
        levels=np.zeros((tables.blocks + 2, _LEVEL_COLUMNS), np.int64),
        registers=registers,
        found=solution_buffer(tables.blocks, goal),
    )
