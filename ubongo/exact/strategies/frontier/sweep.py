"""The sweep: count by covering the items in order, for all partial solutions at once.

A state says how often each item in play is covered, and how many partial solutions leave them so.
One level takes all states past one item. Equal states merge, which makes a count on a narrow board
polynomial. Only two levels are held at a time, each in a buffer. That has a row for each state,

    | word 0 | word 1 | ... | limb 0 of the count | limb 1 | ... |

and after the rows a hash table of where they are. States go on in batches: first all the moves,
of which a vector test of one word rules out most; then the merges, which can be recorded.
A level whose states outgrow the table, or whose counts outgrow their limbs, is done again.
With large tiles, most states just pass an item that is covered already, and few meet. So unless it
is recording, a level skips the table while few options have been taken since the last merge.

An item has bits only from its first option to its last, and another then takes them over. So a
state has as many words as the items in play at once need, and a count as many limbs. The bits are
a counter, as in `tables`, whose top bit is set when the item is full. An item with colours has a
colour's number and its complement, which block any other; with no colour an option sets them all.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ubongo.base.control import Control
from ubongo.exact.jit import lanes
from ubongo.exact.jit.bits import (
    WORD_BITS,
    counter_width,
    ix,
    lowest,
    mixed,
    shifted,
    without_lowest,
)
from ubongo.exact.jit.compiler import IntsOut, Kernel, RowsOut, inlined
from ubongo.exact.jit.resumable import Arrays, Search
from ubongo.exact.orders.order import Order, Schedule
from ubongo.exact.problem.derived import color_rows
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import TARGET_BITS, Report

_CACHED_SLOTS = 2**17  # A larger table is slow to reach.
_BATCH = 128  # moves
_STALENESS = 1.2  # The options taken for each state, by which a level must merge.
_LIMB_BITS, _SIEVED = 62, 7 * lanes.LANES
_MANY_PATHS = 2**18  # No state counts for more in `_PATHS`: a level has under 2 ** 44 moves.

# Rows of `masks`, for the level in hand. Two for each way on follow, the first for "take nothing".
_BIAS, _SLACK, _NEEDED, _KEPT, _COLORS, _WAYS = range(6)
_ADDS, _BLOCKERS = range(2)
# Columns of `moves`: the count's place in the old buffer, its record, the slot, the new state.
_SOURCE, _RECORD, _SLOT, _WORDS = range(4)
# The registers. A level is read from one buffer and written to the other.
_LEVEL, _ROW, _WORK, _LEVEL_WORK, _LAST_WORK, _SLOTS, _PATHS = range(7)
_TAKEN, _UNMERGED, _MERGES = range(7, 10)  # Options taken: in this level, and since the last merge.
_OLD_LIMBS, _OLD_STATES, _NEW_LIMBS, _NEW_STATES = range(10, 14)
_NOT_BEGUN = _EMPTY = -1
_DONE, _PAUSED, _NEEDS_ROOM, _CROWDED, _OVERFLOWED = range(5)


class _Counters(NamedTuple):
    """By item: the levels of its first and last option, and its counter, if it has one."""

    first: IntsOut
    last: IntsOut
    most: IntsOut  # Its upper bound, or its number of options if that is less.
    word: IntsOut
    shift: IntsOut
    width: IntsOut
    rail: IntsOut  # The bits of a colour's number, if it has colours.
    next_spare: IntsOut  # While they are laid out: the next item whose bits are free, plus 1.


class _Inputs(NamedTuple):
    problem: Arrays
    colors: IntsOut  # By entry: 0, or its place from 1 among its item's colours.
    schedule: Schedule
    counters: _Counters


class _State(NamedTuple):
    masks: RowsOut
    moves: RowsOut
    sieve: IntsOut  # By option of the level: its blockers, in the word of the level's item.
    record: IntsOut  # Every move, if there is room. Level k's are from `ends[k]` to `ends[k + 1]`.
    ends: IntsOut
    registers: IntsOut
    even: IntsOut  # The two buffers.
    odd: IntsOut


class Sweep(Search):
    """A count of a problem with no forbidden option.

    If one level's masks would not fit, it has given up from the start, and must not be run.
    """

    level_bytes, mask_bytes = 128 * 2**20, 32 * 2**20  # There are two levels.

    def __init__(self, problem: ExactCover, order: Order, control: Control, room: int = 0) -> None:
        self.order, self._control, schedule = order, control, order.schedule
        used = np.flatnonzero(np.diff(schedule.starts))  # A level with no options changes nothing.
        starts = np.append(schedule.starts[used], problem.n_options)
        self.schedule = schedule = Schedule(schedule.items[used], starts, schedule.options)
        counters = _Counters(*np.zeros((len(_Counters._fields), problem.n_items), np.int64))
        rows, items = color_rows(problem)
        ranks = np.arange(len(items)) - items.searchsorted(items) + 1  # Among its item's colours.
        colors = np.append(np.zeros(problem.n_items, np.int64), ranks).take(rows)
        self._inputs = _Inputs(Arrays.of(problem), colors, schedule, counters)
        self._words: int = lay_out.load(control)(self._inputs, np.zeros(64, np.int64))
        ways = int(np.diff(starts).max(initial=0)) + 1
        shapes = (_WAYS + 2 * ways, self._words), (_BATCH + ways, _WORDS + self._words)
        fits = 8 * sum(map(math.prod, shapes)) <= self.mask_bytes
        self.remaining = order.sweep_work if fits else math.inf
        masks, moves = (np.empty((rows * fits, width), np.int64) for rows, width in shapes)
        # An item with too few options may never come into play, so no level would notice.
        possible = (np.bincount(problem.entries, minlength=problem.n_items) >= problem.low).all()
        registers = np.zeros(_NEW_STATES + 1, np.int64)
        registers[[_OLD_LIMBS, _NEW_LIMBS, _MERGES]] = 1
        registers[[_OLD_STATES, _ROW]] = possible, _NOT_BEGUN
        first = np.array([0] * self._words + [1], np.int64)
        self.record, self.ends = np.empty(room, np.int64), np.zeros(len(used) + 1, np.int64)
        arrays = np.zeros(ways + lanes.LANES, np.int64), self.record, self.ends, registers
        self._state = _State(masks, moves, *arrays, first, np.empty(0, np.int64))

    def run(self, budget: int) -> Report:
        registers, stop, status = self._state.registers, self.work + budget, _NEEDS_ROOM
        kernel = sweep.load(self._control)
        while status == _NEEDS_ROOM:
            status = kernel(self._inputs, self._state, stop, self.level_bytes // 8)
            if status == _NEEDS_ROOM and not self._make_room():
                self.remaining, self.merging = math.inf, False
                return self.report()
        self.work, level, levels = registers.item(_WORK), registers.item(_LEVEL), len(self.ends) - 1
        if status == _DONE:
            self.done, self.total = True, self._count()
        else:
            paths, states = registers.item(_PATHS), registers.item(_NEW_STATES)
            self.merging |= registers.item(_OLD_LIMBS) > 1 or paths > 4 * states > 0
            each = max(registers.item(_LAST_WORK), self.work - registers.item(_LEVEL_WORK))
            left = each * (levels - level)
            self.fraction = min(self.work / (self.work + left), level / levels)
            # Until states merge it is still widening, though not far past what its order allows.
            widened = left if self.merging else 16 * left
            self.remaining = min(widened, max(self.order.sweep_work, self.work))
        return self.report()

    def _make_room(self) -> bool:
        """Enlarge the buffer that is to be written, if it may grow. If not, let both go."""
        state, registers = self._state, self._state.registers
        words = _size(registers.item(_SLOTS), self._words + registers.item(_NEW_LIMBS))
        if words * 8 > self.level_bytes:
            self._state = state._replace(even=registers[:0], odd=registers[:0])
            return False
        buffer = np.empty(min(max(4 * words, 1024), self.level_bytes // 8), np.int64)
        is_odd = registers.item(_LEVEL) % 2
        self._state = state._replace(even=buffer) if is_odd else state._replace(odd=buffer)
        return True

    def _count(self) -> int:
        """At the end no item is in play, so there is one state at most."""
        *_, registers, even, odd = self._state
        row = (odd if registers[_LEVEL] % 2 else even)[self._words :]
        limbs = row[: registers[_OLD_LIMBS] * registers[_OLD_STATES]]
        return sum(limb << (_LIMB_BITS * k) for k, limb in enumerate(limbs.tolist()))


@Kernel
def lay_out(inputs: _Inputs, spares: IntsOut) -> int:
    """Give a counter to each item whose bounds matter. Return how many words they take."""
    (starts, entries, low, high), colors, schedule, counters = inputs
    first, last, most, width = counters.first, counters.last, counters.most, counters.width
    for level in range(len(schedule.items)):
        for k in range(schedule.starts[level], schedule.starts[level + 1]):
            for at in range(starts[schedule.options[k]], starts[schedule.options[k] + 1]):
                item = ix(entries[ix(at)])
                first[item], last[item] = first[item] if most[item] else level, level
                most[item] += 1
                counters.rail[item] = max(counters.rail[item], counter_width(colors[at] + 1) - 1)
    for item in range(len(low)):
        counters.word[item] = counters.next_spare[item] = -1
        if low[item] or high[item] < most[item]:
            most[item] = min(most[item], high[item])
            width[item] = 2 * counters.rail[item] or counter_width(most[item])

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
def _make_masks(inputs: _Inputs, masks: RowsOut, sieve: IntsOut, level: int) -> int:
    """Work out what one level does to a state. Return the work."""
    (starts, entries, low, _), colors, schedule, counters = inputs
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
                adds, blockers, field, rail = one, top, top | (top - one), counters.rail[item]
                if rail:
                    code = (colors[at] << rail | ~colors[at] & ((1 << rail) - 1)) << shift
                    adds, blockers = (code, field ^ code) if colors[at] else (field, field)
                    masks[_COLORS, word] |= field
                elif counters.first[item] == level:
                    masks[_BIAS, word] |= top - (most << shift)
                masks[way + _ADDS, word] |= adds
                masks[way + _BLOCKERS, word] |= blockers
                if counters.last[item] == level:
                    masks[_KEPT, word] &= ~field
                    if low[item]:
                        masks[_SLACK, word] |= (most - low[item]) << shift
                        masks[_NEEDED, word] |= top
        sieve[k] = masks[way + _BLOCKERS, counters.word[schedule.items[level]]]
    return int(work)


@inlined
def _capacity(slots: int) -> int:
    """How many states a table with so many slots may hold."""
    return 3 * slots // 4


@inlined
def _size(slots: int, width: int) -> int:
    return _capacity(slots) * width + slots


@inlined
def _move(state: _State, old: IntsOut, at: int, way: int, tag: int, move: int, words: int) -> bool:
    """Note where one way on leads from a state. Return whether the bounds allow it."""
    masks, moves, faults = state.masks, state.moves, 0
    moves[ix(move), _SOURCE], moves[ix(move), _RECORD] = at + words, tag + way
    for word in range(words):
        before = old[ix(at + word)] + masks[_BIAS, word]
        blocked = before & masks[ix(_WAYS + 2 * way + _BLOCKERS), word]
        adds = masks[ix(_WAYS + 2 * way + _ADDS), word]
        after = (before & ~(blocked | adds & masks[_COLORS, word])) + adds
        faults |= blocked | ~(after + masks[_SLACK, word]) & masks[_NEEDED, word]
        moves[ix(move), _WORDS + word] = after & masks[_KEPT, word]
    return not faults


@inlined
def _merge(state: _State, old: IntsOut, new: IntsOut, batch: int, words: int, limbs: int) -> int:
    """Add each move's count to that of its new state. If all of them fit, the level is paused."""
    moves, r, width = state.moves, state.registers, words + limbs
    slots, old_limbs, states, paths = r[_SLOTS], r[_OLD_LIMBS], r[_NEW_STATES], r[_PATHS]
    table, overflow, recorded = _capacity(slots) * width, 0, state.ends[r[_LEVEL] + 1]
    for move in range(batch):
        digest = 0
        for word in range(words):
            digest = mixed(digest, moves[move, _WORDS + word])
        moves[move, _SLOT] = slot = (shifted(digest, 32) * slots) >> 32
        lanes.prefetch(new, table + slot)
    for move in range(batch):
        lanes.prefetch(new, new[ix(table + moves[move, _SLOT])])
    for move in range(batch):
        slot, source = moves[move, _SLOT], moves[move, _SOURCE]
        while True:
            at, differs = new[ix(table + slot)], 0
            if at == _EMPTY:
                if states == _capacity(slots):
                    return _CROWDED
                new[ix(table + slot)] = at = states * width
                states += 1
                for k in range(width):
                    new[ix(at + k)] = moves[move, _WORDS + k] if k < words else 0
                break
            for word in range(words):
                differs |= new[ix(at + word)] ^ moves[move, _WORDS + word]
            if not differs:
                break
            slot = slot + 1 if slot + 1 < slots else 0
        if recorded + move < len(state.record):
            state.record[ix(recorded + move)] = moves[move, _RECORD] << TARGET_BITS | at // width
        carry = 0
        for k in range(limbs):
            carry += new[ix(at + words + k)] + (old[ix(source + k)] if k < old_limbs else 0)
            new[ix(at + words + k)] = carry & ((1 << _LIMB_BITS) - 1)
            carry >>= _LIMB_BITS
        overflow, paths = overflow | carry, paths + min(old[ix(source)], _MANY_PATHS)
    r[_NEW_STATES], r[_PATHS], state.ends[r[_LEVEL] + 1] = states, paths, recorded + batch
    return _OVERFLOWED if overflow else _PAUSED


@inlined
def _append(state: _State, old: IntsOut, new: IntsOut, batch: int, words: int, limbs: int) -> int:
    """As `_merge`, but each move makes a state of its own."""
    moves, r = state.moves, state.registers
    at, old_limbs, paths = r[_NEW_STATES] * (words + limbs), r[_OLD_LIMBS], r[_PATHS]
    if r[_NEW_STATES] + batch > _capacity(r[_SLOTS]):
        return _CROWDED
    for move in range(batch):
        source = moves[move, _SOURCE]
        for k in range(words):
            new[ix(at + k)] = moves[move, _WORDS + k]
        for k in range(limbs):
            new[ix(at + words + k)] = old[ix(source + k)] if k < old_limbs else 0
        at, paths = at + words + limbs, paths + min(old[ix(source)], _MANY_PATHS)
    r[_NEW_STATES], r[_PATHS] = r[_NEW_STATES] + batch, paths
    return _PAUSED


@inlined
def _go_on(
    state: _State, word: int, shift: int, size: int, stop: int, words: int, limbs: int
) -> int:
    """Take states past the item whose bit is given, and which has `size` options left."""
    r, status = state.registers, _PAUSED
    old, new = (state.odd, state.even) if r[_LEVEL] % 2 else (state.even, state.odd)
    row, rows, width = r[_ROW], r[_OLD_STATES], words + r[_OLD_LIMBS]
    merge_work = words + limbs + r[_MERGES] * (4 + 3 * (r[_SLOTS] > _CACHED_SLOTS))
    while status == _PAUSED and r[_WORK] < stop:
        batch = tries = 0
        while row < rows and batch < _BATCH and tries < 16 * _BATCH:
            at, record, row, tries = row * width, row * (size + 1), row + 1, tries + 1
            if old[ix(at + word)] >> shift & 1:
                batch += _move(state, old, at, 0, record, batch, words)
                continue
            r[_TAKEN] -= batch
            own = lanes.spread(old[ix(at + word)] + state.masks[_BIAS, word])
            for first in range(0, size, _SIEVED):
                free, count = 0, min(size - first, _SIEVED)
                for k in range(0, count, lanes.LANES):
                    free |= lanes.zeros(lanes.both(own, lanes.load(state.sieve, first + k))) << k
                free, tries = free & ((1 << count) - 1), tries + 1 + count // lanes.LANES
                while free:
                    way, free, tries = first + lowest(free) + 1, without_lowest(free), tries + 1
                    batch += _move(state, old, at, way, record, batch, words)
            r[_TAKEN] += batch
        r[_ROW], r[_WORK] = row, r[_WORK] + (tries * words + batch * merge_work) // 3 + 1
        if r[_MERGES]:
            status = _merge(state, old, new, batch, words, limbs)
        else:
            status = _append(state, old, new, batch, words, limbs)
        if status == _PAUSED and row == rows:
            status = _DONE
    return status


@Kernel
def sweep(inputs: _Inputs, state: _State, stop: int, most_words: int) -> int:
    """Run until the work reaches `stop`, or the buffer that is being written is too small."""
    _, _, schedule, counters = inputs
    masks, r, words = state.masks, state.registers, state.masks.shape[1]
    while r[_LEVEL] < len(schedule.items) and r[_OLD_STATES]:
        level, limbs = r[_LEVEL], r[_NEW_LIMBS]
        most_slots = max(4 * most_words // (3 * (words + limbs) + 4), 2)
        if r[_ROW] == _NOT_BEGUN:
            slots = r[_SLOTS] = r[_SLOTS] or min(3 * r[_OLD_STATES] + 8, most_slots)
            new, size = state.even if level % 2 else state.odd, _size(slots, words + limbs)
            if size > len(new):
                return _NEEDS_ROOM
            for at in range(size - slots * r[_MERGES], size):
                new[ix(at)] = _EMPTY
            r[_LEVEL_WORK] = r[_WORK]
            r[_WORK] += _make_masks(inputs, masks, state.sieve, level)
            state.ends[level + 1] = state.ends[level]
            r[_ROW] = r[_NEW_STATES] = r[_PATHS] = r[_TAKEN] = 0

        item, size = schedule.items[level], schedule.starts[level + 1] - schedule.starts[level]
        word, shift = counters.word[item], counters.shift[item]
        if words == limbs == 1:  # The same, but compiled without its loops.
            status = _go_on(state, word, shift, size, stop, 1, 1)
        else:
            status = _go_on(state, word, shift, size, stop, words, limbs)
        if status == _PAUSED:
            return _PAUSED
        r[_ROW] = _NOT_BEGUN  # Of the next level; or of this one again, with more room.
        if status == _CROWDED and not r[_MERGES]:
            r[_MERGES] = 1
        elif status == _CROWDED:
            r[_SLOTS] = max(min(4 * r[_SLOTS], most_slots), r[_SLOTS] + 2)
        elif status == _OVERFLOWED:
            r[_NEW_LIMBS], r[_SLOTS] = limbs + 1, 0
        else:
            r[_OLD_LIMBS], r[_OLD_STATES], r[_SLOTS] = limbs, r[_NEW_STATES], 0
            r[_LEVEL], own = level + 1, r[_WORK] - r[_LEVEL_WORK]
            r[_LAST_WORK] = own if r[_MERGES] else max(own, r[_LAST_WORK])
            r[_UNMERGED] = 0 if r[_MERGES] else r[_UNMERGED] + r[_TAKEN]
            is_due = r[_UNMERGED] + r[_TAKEN] > _STALENESS * r[_NEW_STATES]
            r[_MERGES] = is_due or len(state.record) > 0 or level + 2 == len(schedule.items)
    return _DONE
