"""The sweep: count by covering the items in order, for all partial solutions at once.

A state says how often each item in play is covered, and how many partial solutions leave them so.
One level takes all states past one item. Equal states merge, which makes a count on a narrow board
polynomial. Only two levels are held at a time, each a hash table with a state in a row:

    | word 0, with the sign bit for "in use" | word 1 | ... | limb 0 of the count | limb 1 | ... |

An item has bits only from its first option to its last, and another then takes them over. So a
state has as many words as the items in play at once need, and a count as many limbs. The bits are
a counter, as in `tables`, whose top bit is set when the item is full.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ubongo._base.arrays import Ints, Rows
from ubongo._base.control import Control
from ubongo._exact.problem import ExactCover

from .bits import WORD_BITS, counter_width, ix, mixed, shifted
from .compiler import IntsOut, Kernel, RowsOut, inlined
from .order import Order, Schedule
from .search import Search

MOST_BYTES = 128 * 2**20  # for each of the two levels

MASK_BYTES = 32 * 2**20
_CACHED_SLOTS = 2**15  # A larger table is slow to reach.
_IN_USE = -(2**63)
_LIMB_BITS = 62
_TOP_LIMB_BITS = 18  # Past this a count gets another limb: a level has under 2 ** 44 additions.

# Rows of `masks`, for the level in hand. Two for each way on follow, the first for "take nothing".
_BIAS, _SLACK, _NEEDED, _KEPT, _OLD, _NEW, _WAYS = range(7)
_ADDS, _BLOCKERS = range(2)
# The registers. A level is read from one buffer and written to the other.
_LEVEL, _SLOT, _WORK, _LEVEL_WORK, _LAST_WORK, _HIGHEST = range(6)
_OLD_SLOTS, _OLD_LIMBS, _OLD_STATES, _NEW_SLOTS, _NEW_LIMBS, _NEW_STATES, _PATHS = range(6, 13)
_NOT_BEGUN = -1
_DONE, _PAUSED, _NEEDS_ROOM = range(3)


class _Counters(NamedTuple):
    """By item: the levels of its first and last option, and its counter, if it has one."""

    first: IntsOut
    last: IntsOut
    most: IntsOut  # Its upper bound, or its number of options if that is less.
    word: IntsOut
    shift: IntsOut
    width: IntsOut
    next_spare: IntsOut  # While they are laid out: the next item whose bits are free, plus 1.


class _State(NamedTuple):
    masks: RowsOut
    registers: IntsOut
    even: IntsOut  # The two buffers.
    odd: IntsOut


class Sweep(Search):
    """A count of a problem with no forbidden option.

    If one level's masks would not fit, it has given up from the start, and must not be run.
    """

    def __init__(self, problem: ExactCover, order: Order, control: Control) -> None:
        self.order, self._control, schedule = order, control, order.schedule
        used = np.flatnonzero(np.diff(schedule.starts))  # A level with no options changes nothing.
        starts = np.append(schedule.starts[used], problem.n_options)
        schedule = Schedule(schedule.items[used], starts, schedule.options)
        counters = _Counters(*np.zeros((len(_Counters._fields), problem.n_items), np.int64))
        self._inputs = problem.starts, problem.entries, problem.low, schedule, counters
        self._words: int = lay_out.load(control)(
            *self._inputs, problem.high, np.zeros(64, np.int64)
        )
        self._levels = len(used)
        rows = _WAYS + 2 * (int(np.diff(starts).max(initial=0)) + 1)
        fits = rows * self._words * 8 <= MASK_BYTES
        self.remaining = order.sweep_work if fits else math.inf
        first = np.zeros(self._words + 1, np.int64)
        # An item with too few options may never come into play, so no level would notice.
        possible = (np.bincount(problem.entries, minlength=problem.n_items) >= problem.low).all()
        first[0], first[-1] = _IN_USE if possible else 0, 1
        registers = np.zeros(_PATHS + 1, np.int64)
        registers[[_OLD_SLOTS, _OLD_LIMBS, _OLD_STATES, _SLOT]] = 1, 1, possible, _NOT_BEGUN
        masks = np.empty((rows * fits, self._words), np.int64)
        self._state = _State(masks, registers, first, np.empty(0, np.int64))

    def run(self, budget: int) -> list[Rows]:
        registers, stop, status = self._state.registers, self.work + budget, _NEEDS_ROOM
        while status == _NEEDS_ROOM:
            status = sweep.load(self._control)(*self._inputs, self._state, stop, MOST_BYTES // 8)
            if status == _NEEDS_ROOM and not self._make_room():
                self.remaining, self.remembers = math.inf, False
                return []
        self.work, level = registers.item(_WORK), registers.item(_LEVEL)
        if status == _DONE:
            self.done, self.total = True, self._count()
        else:
            paths, states = registers.item(_PATHS), registers.item(_NEW_STATES)
            self.remembers |= registers.item(_OLD_LIMBS) > 1 or paths > 4 * states > 0
            each = max(registers.item(_LAST_WORK), self.work - registers.item(_LEVEL_WORK))
            left = each * (self._levels - level)
            self.fraction = min(self.work / (self.work + left), level / self._levels)
            # Until states merge it is still widening, though not far past what its order allows.
            widened = left if self.remembers else 16 * left
            self.remaining = min(widened, max(self.order.sweep_work, self.work))
        return []

    def _make_room(self) -> bool:
        """Enlarge the buffer that is to be written, if it may grow. If not, let both go."""
        state, registers = self._state, self._state.registers
        words = registers.item(_NEW_SLOTS) * (self._words + registers.item(_NEW_LIMBS))
        if words * 8 > MOST_BYTES:
            self._state = state._replace(even=registers[:0], odd=registers[:0])
            return False
        buffer = np.empty(min(max(4 * words, 1024), MOST_BYTES // 8), np.int64)
        is_odd = registers.item(_LEVEL) % 2
        self._state = state._replace(even=buffer) if is_odd else state._replace(odd=buffer)
        return True

    def _count(self) -> int:
        """At the end no item is in play, so there is one state at most."""
        state = self._state
        buffer = state.odd if state.registers[_LEVEL] % 2 else state.even
        slots, width = state.registers[_OLD_SLOTS], self._words + state.registers[_OLD_LIMBS]
        rows = buffer[: slots * width].reshape(slots, width)
        limbs = rows[rows[:, 0] != 0, self._words :].ravel().tolist()
        return sum(limb << (_LIMB_BITS * k) for k, limb in enumerate(limbs))


@Kernel
def lay_out(
    starts: Ints,
    entries: Ints,
    low: Ints,
    schedule: Schedule,
    counters: _Counters,
    high: Ints,
    spares: IntsOut,
) -> int:
    """Give a counter to each item whose bounds matter. Return how many words they take."""
    first, last, most, width = counters.first, counters.last, counters.most, counters.width
    for level in range(len(schedule.items)):
        for k in range(schedule.starts[level], schedule.starts[level + 1]):
            for at in range(starts[schedule.options[k]], starts[schedule.options[k] + 1]):
                item = ix(entries[ix(at)])
                first[item], last[item] = first[item] if most[item] else level, level
                most[item] += 1
    for item in range(len(low)):
        counters.word[item] = counters.next_spare[item] = -1
        if low[item] or high[item] < most[item]:
            most[item] = min(most[item], high[item])
            width[item] = counter_width(most[item])

    words, bits = 1, 0
    for level in range(len(schedule.items)):
        for leaving in range(2):  # Those that come into play, and then those that leave it.
            for k in range(schedule.starts[level], schedule.starts[level + 1]):
                for at in range(starts[schedule.options[k]], starts[schedule.options[k] + 1]):
                    item = entries[ix(at)]
                    if not width[item]:
                        continue
                    if leaving and last[item] == level and counters.next_spare[item] < 0:
                        counters.next_spare[item] = spares[width[item]]
                        spares[width[item]] = item + 1
                    elif counters.word[item] < 0 and spares[width[item]]:
                        spare = spares[width[item]] - 1
                        spares[width[item]] = counters.next_spare[spare]
                        counters.word[item] = counters.word[spare]
                        counters.shift[item] = counters.shift[spare]
                    elif counters.word[item] < 0:
                        if bits + width[item] > WORD_BITS:
                            words, bits = words + 1, 0
                        counters.word[item], counters.shift[item] = words - 1, bits
                        bits += width[item]
    return words


@inlined
def _make_masks(
    starts: Ints,
    entries: Ints,
    low: Ints,
    schedule: Schedule,
    counters: _Counters,
    masks: RowsOut,
    level: int,
) -> int:
    """Work out what one level does to a state. Return the work."""
    begin, size = schedule.starts[level], schedule.starts[level + 1] - schedule.starts[level]
    for row in range(_WAYS + 2 * (size + 1)):
        for word in range(masks.shape[1]):
            masks[row, word] = -(row == _KEPT)
    work = size * masks.shape[1]
    for k in range(size):
        option, way = schedule.options[begin + k], _WAYS + 2 * (k + 1)
        for at in range(starts[option], starts[option + 1]):
            item, work = entries[at], work + 1
            if counters.width[item]:
                word, shift, most = counters.word[item], counters.shift[item], counters.most[item]
                one, top = 1 << shift, 1 << (shift + counters.width[item] - 1)
                masks[way + _ADDS, word] |= one
                masks[way + _BLOCKERS, word] |= top
                if counters.first[item] == level:
                    masks[_BIAS, word] |= top - (most << shift)
                if counters.last[item] == level:
                    masks[_KEPT, word] &= ~(top | (top - one))
                    if low[item]:
                        masks[_SLACK, word] |= (most - low[item]) << shift
                        masks[_NEEDED, word] |= top
    return int(work)


@inlined
def _goes_on(masks: RowsOut, way: int) -> bool:
    """Take one way on from the state in `_OLD`, to `_NEW`, if no bound forbids it."""
    for word in range(masks.shape[1]):
        old = masks[_OLD, word]
        if old & masks[ix(way + _BLOCKERS), word]:
            return False
        new = old + masks[ix(way + _ADDS), word]
        if ~(new + masks[_SLACK, word]) & masks[_NEEDED, word]:
            return False
        masks[_NEW, word] = new & masks[_KEPT, word]
    return True


@inlined
def _merge(state: _State, old: IntsOut, count_at: int, new: IntsOut, salt: int) -> None:
    """Add a count to that of the state in `_NEW`."""
    masks, registers, words = state.masks, state.registers, state.masks.shape[1]
    slots, limbs, old_limbs = registers[_NEW_SLOTS], registers[_NEW_LIMBS], registers[_OLD_LIMBS]
    digest = salt  # Rows that come in the order of their hash would otherwise pile up.
    for word in range(words):
        digest = mixed(digest, masks[_NEW, word])
    slot = (shifted(digest, 32) * slots) >> 32
    while True:
        at, differs = slot * (words + limbs), 0
        if not new[ix(at)]:
            registers[_NEW_STATES] += 1
            for k in range(words + limbs):
                new[ix(at + k)] = masks[_NEW, k] if k < words else 0
            break
        for word in range(words):
            differs |= new[ix(at + word)] ^ masks[_NEW, word]
        if not differs:
            break
        slot = slot + 1 if slot + 1 < slots else 0
    carry = limb = 0
    for k in range(limbs):
        carry += new[ix(at + words + k)] + (old[ix(count_at + k)] if k < old_limbs else 0)
        new[ix(at + words + k)] = limb = carry & ((1 << _LIMB_BITS) - 1)
        carry >>= _LIMB_BITS
    registers[_HIGHEST] |= limb
    registers[_PATHS] += old[ix(count_at)] if old_limbs == 1 else 0


@Kernel
def sweep(
    starts: Ints,
    entries: Ints,
    low: Ints,
    schedule: Schedule,
    counters: _Counters,
    state: _State,
    stop: int,
    most_words: int,
) -> int:
    """Run until the work reaches `stop`, or the buffer that is being written is too small."""
    masks, r, words = state.masks, state.registers, state.masks.shape[1]
    while r[_LEVEL] < len(schedule.items) and r[_OLD_STATES]:
        level = r[_LEVEL]
        old, new = (state.odd, state.even) if level % 2 else (state.even, state.odd)
        if r[_SLOT] == _NOT_BEGUN:
            if not r[_NEW_SLOTS]:
                r[_NEW_LIMBS] = r[_OLD_LIMBS] + (r[_HIGHEST] >> _TOP_LIMB_BITS > 0)
                room = most_words // (words + r[_NEW_LIMBS])
                r[_NEW_SLOTS] = max(min(3 * r[_OLD_STATES] + 8, room), 2)
            if r[_NEW_SLOTS] * (words + r[_NEW_LIMBS]) > len(new):
                return _NEEDS_ROOM
            for slot in range(r[_NEW_SLOTS]):
                new[ix(slot * (words + r[_NEW_LIMBS]))] = 0
            r[_LEVEL_WORK] = r[_WORK]
            r[_WORK] += _make_masks(starts, entries, low, schedule, counters, masks, level)
            r[_SLOT] = r[_NEW_STATES] = r[_HIGHEST] = r[_PATHS] = 0

        item, size = schedule.items[level], schedule.starts[level + 1] - schedule.starts[level]
        salt, crowded, width = mixed(0, level), 3 * r[_NEW_SLOTS] // 4, words + r[_OLD_LIMBS]
        slot, work = r[_SLOT], r[_WORK]
        merge_work = 3 + width // 4 + 4 * (r[_NEW_SLOTS] > _CACHED_SLOTS)
        while slot < r[_OLD_SLOTS] and r[_NEW_STATES] <= crowded and work < stop:
            at, slot = slot * width, slot + 1
            if old[ix(at)]:
                for word in range(words):
                    masks[_OLD, word] = old[ix(at + word)] + masks[_BIAS, word]
                is_covered = masks[_OLD, counters.word[item]] >> counters.shift[item] & 1
                first, last = (0, 0) if is_covered else (1, size)
                for way in range(first, last + 1):
                    if _goes_on(masks, _WAYS + 2 * way) and r[_NEW_STATES] <= crowded:
                        _merge(state, old, at + words, new, salt)
                        work += merge_work
                work += 1 + (last - first) // 4
        r[_SLOT], r[_WORK] = slot, work

        if r[_NEW_STATES] > crowded:  # Do the level again, with more room.
            room = most_words // (words + r[_NEW_LIMBS])
            r[_NEW_SLOTS] = max(min(4 * r[_NEW_SLOTS], room), r[_NEW_SLOTS] + 1)
            r[_SLOT] = _NOT_BEGUN
        elif slot == r[_OLD_SLOTS]:
            r[_OLD_SLOTS], r[_OLD_LIMBS], r[_OLD_STATES] = (
                r[_NEW_SLOTS],
                r[_NEW_LIMBS],
                r[_NEW_STATES],
            )
            r[_LEVEL], r[_LAST_WORK] = level + 1, work - r[_LEVEL_WORK]
            r[_SLOT], r[_NEW_SLOTS] = _NOT_BEGUN, 0
        else:
            return _PAUSED
    return _DONE


KERNELS = (lay_out, sweep)
