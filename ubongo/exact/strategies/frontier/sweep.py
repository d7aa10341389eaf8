"""The sweep: count by covering the items in order, for all partial solutions at once.

An item is *in play* from the level of its first option to that of its last. A *state* has words,
which say how often each item in play is covered, and a count of the partial solutions that leave
them so. The count may outgrow a word, so it is held in large digits, or *limbs*, lowest first:

    | word 0 | word 1 | ... | limb 0 of the count | limb 1 | ... |

One *level* takes all states past one item. A *way* to do so is to take one of the item's options
or, where it is covered already, to take nothing, which is way 0. A *move* is one state going one
way. Equal states merge, which makes a count on a narrow board polynomial. Only two levels' states
are held at a time, each in a buffer.

This module sets a sweep up, finds room for it, and guesses how far it has to go.
"""

from __future__ import annotations

import math

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.base.control import Control
from ubongo.exact.jit.bit_sets import LANES
from ubongo.exact.jit.bits import WORD_BITS
from ubongo.exact.jit.resumable import ProblemArrays, Search
from ubongo.exact.orders.order import Order
from ubongo.exact.problem.derived import color_rows
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import Report

from .buffers import LIMB_BITS, buffer_size
from .counters import NO_SPARE, lay_out
from .kernel import sweep
from .state import (
    BATCH,
    DONE,
    FIRST_WAY,
    FIRST_WORD,
    IS_MERGING,
    LAST_LEVEL_WORK,
    LEVEL,
    N_PATHS,
    N_REGISTERS,
    N_SLOTS,
    NEEDS_ROOM,
    NEW_LIMBS,
    NEW_STATES,
    NOT_BEGUN,
    OLD_LIMBS,
    OLD_STATES,
    ROW,
    ROWS_OF_A_WAY,
    WORK,
    WORK_BEFORE_LEVEL,
    Counters,
    Inputs,
    SweepState,
)

# States are said to merge once they stand for more than so many partial solutions each.
_MERGING_PATHS = 4

# Until states merge, their number is still growing. So the levels to come are guessed to take this
# many times the work of the last one.
_WIDENING = 16

# A buffer is made this many times as long as is needed, so that it is seldom made again.
_BUFFER_GROWTH = 4
_SMALLEST_BUFFER = 1024


class Sweep(Search):
    """A count of the solutions of a problem with no forbidden option.

    A sweep that has no room gives up: its `remaining` is infinite, and it must not be run again.
    That may be so from the start, if one level's masks would not fit.
    """

    level_bytes = 128 * 2**20  # The most that each of the two buffers may take.
    mask_bytes = 32 * 2**20  # The most that a level's masks and a batch of moves may take.

    def __init__(self, problem: ExactCover, order: Order, control: Control, room: int = 0) -> None:
        """The sweep records its first `room` moves in `record`: see `SweepState`."""
        self.order = order
        self.schedule = order.schedule.without_empty_groups()
        self.record = np.empty(room, np.int64)
        self.ends = np.zeros(len(self.schedule.items) + 1, np.int64)
        self._control = control

        counters = Counters(*np.zeros((len(Counters._fields), problem.n_items), np.int64))
        self._inputs = Inputs(
            ProblemArrays.of(problem), _color_numbers(problem), self.schedule, counters
        )
        first_spare = np.full(WORD_BITS + 1, NO_SPARE, np.int64)
        self._n_words: int = lay_out.load(control)(self._inputs, first_spare)

        most_ways = int(np.diff(self.schedule.starts).max(initial=0)) + 1
        mask_shape = (FIRST_WAY + ROWS_OF_A_WAY * most_ways, self._n_words)
        move_shape = (BATCH + most_ways, FIRST_WORD + self._n_words)
        if 8 * (math.prod(mask_shape) + math.prod(move_shape)) > self.mask_bytes:
            self.remaining = math.inf
            return
        self.remaining = order.sweep_work

        # An item with too few options may never come into play, so no level would notice.
        is_possible = (counters.n_options >= problem.low).all()
        registers = np.zeros(N_REGISTERS, np.int64)
        registers[ROW] = NOT_BEGUN
        registers[IS_MERGING] = 1
        registers[OLD_LIMBS] = 1
        registers[NEW_LIMBS] = 1
        registers[OLD_STATES] = 1 if is_possible else 0
        first_state = [0] * self._n_words + [1]  # One partial solution covers nothing.
        self._state = SweepState(
            masks=np.empty(mask_shape, np.int64),
            moves=np.empty(move_shape, np.int64),
            sieve=np.zeros(most_ways + LANES, np.int64),
            record=self.record,
            ends=self.ends,
            registers=registers,
            even=np.array(first_state, np.int64),
            odd=np.empty(0, np.int64),
        )

    def run(self, budget: int) -> Report:
        kernel = sweep.load(self._control)
        stop = self.work + budget
        while True:
            status = kernel(self._inputs, self._state, stop, self.level_bytes // 8)
            if status != NEEDS_ROOM:
                break
            if not self._enlarge_buffer():
                self._give_up()
                return self.report()

        self.work = self._state.registers.item(WORK)
        if status == DONE:
            self.done = True
            self.total = self._final_count()
        else:
            self._guess_progress()
        return self.report()

    def _enlarge_buffer(self) -> bool:
        """Replace the buffer that the level is to write, and return whether that was allowed."""
        registers = self._state.registers
        size = buffer_size(registers.item(N_SLOTS), self._n_words + registers.item(NEW_LIMBS))
        largest = self.level_bytes // 8  # In words.
        if size > largest:
            return False
        buffer = np.empty(min(max(_BUFFER_GROWTH * size, _SMALLEST_BUFFER), largest), np.int64)
        if registers.item(LEVEL) % 2:
            self._state = self._state._replace(even=buffer)
        else:
            self._state = self._state._replace(odd=buffer)
        return True

    def _give_up(self) -> None:
        """Say that the sweep will never end, and let its buffers go."""
        self.remaining = math.inf
        self.merging = False
        nothing = np.empty(0, np.int64)
        self._state = self._state._replace(even=nothing, odd=nothing)

    def _guess_progress(self) -> None:
        """Update `merging`, `fraction` and `remaining`, as if each level were like the last."""
        registers = self._state.registers.tolist()
        n_states = registers[NEW_STATES]
        has_many_paths = n_states > 0 and registers[N_PATHS] > _MERGING_PATHS * n_states
        if has_many_paths or registers[OLD_LIMBS] > 1:
            self.merging = True

        level = registers[LEVEL]
        n_levels = len(self.schedule.items)
        level_work = max(registers[LAST_LEVEL_WORK], self.work - registers[WORK_BEFORE_LEVEL])
        work_left = level_work * (n_levels - level)
        self.fraction = min(self.work / (self.work + work_left), level / n_levels)
        if not self.merging:
            work_left *= _WIDENING
        # The guess is capped at what the order's spread suggests, unless the sweep outruns that.
        at_this_pace = self.work * (n_levels - level) / (level + 1)
        self.remaining = min(work_left, max(self.order.sweep_work, self.work, at_this_pace))

    def _final_count(self) -> int:
        """The number of solutions. At the end no item is in play, so there is one state at most."""
        registers = self._state.registers
        if not registers[OLD_STATES]:
            return 0
        buffer = self._state.odd if registers[LEVEL] % 2 else self._state.even
        limbs = buffer[self._n_words : self._n_words + registers[OLD_LIMBS]].tolist()
        return sum(limb << (LIMB_BITS * k) for k, limb in enumerate(limbs))


def _color_numbers(problem: ExactCover) -> Ints:
    """For each entry, 0 if it has no colour; or else its colour's number, from 1, in its item."""
    rows, pair_items = color_rows(problem)
    first_pairs = pair_items.searchsorted(pair_items)  # By pair: the first one of its item.
    numbers = np.arange(len(pair_items)) - first_pairs + 1
    by_row = np.append(np.zeros(problem.n_items, np.int64), numbers)
    return by_row.take(rows)
