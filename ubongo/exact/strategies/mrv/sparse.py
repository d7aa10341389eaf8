"""Branch on the item with the fewest options, by keeping count: the kernel that takes any problem.

A node costs only the options that it hides, and a look at the keys of their neighbourhood.

    live      one bit for each option that is still possible
    links     for each item, and each of its colours: its options as pairs (word of `live`, bits)
    keys      for each item with a lower bound, so that the least is the item to branch on:
              | closed | live options - needed + 1 | less the dead ends that it caused | number |
    least     for each run of keys: the least of them, or _STALE if one has changed since
    trail     the options that were hidden, in order, to be restored on the way back

So a tie goes to the item that has failed most often, and not to the caller's first.

Branching on an item that has room for just one more hides all its options, so that stretch of the
trail is also the list to try. For any other, only its first option is hidden: that is taken, and
then left out. So it goes too for the options that are left when nothing more is needed.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.base.control import Control
from ubongo.exact.jit.bits import ix, lowest, without_lowest
from ubongo.exact.jit.compiler import IntsOut, Kernel, RowsOut, inlined
from ubongo.exact.jit.resumable import Search
from ubongo.exact.jit.solutions import solution_buffer, unpack
from ubongo.exact.problem.derived import color_rows
from ubongo.exact.problem.exact_cover import ExactCover, has_free_options
from ubongo.exact.work import Goal, Report

# A row of `frames`: places in the trail. A `_LAST` past `_END` stands for leaving the option out.
_FIRST, _NEXT, _END, _LAST = range(4)
_DEPTH, _HEIGHT, _WORK, _TOTAL, _FOUND = range(5)  # The registers.

_OPTION = 1 << 34  # One live option, in a key.
_CLOSED = 1 << 61  # Not an item to branch on.
_STALE, _RUN_BITS = -(1 << 62), 10
_COMPARED = 64
_STEPS_PER_WORK = 8  # A step is one update of a key.


class _Problem(NamedTuple):
    starts: Ints
    entries: Ints
    rows: Ints  # By entry: that of its colour, or else of its item.
    low: Ints
    high: Ints
    needed: Ints  # The items with a lower bound, which have keys.
    key_of: Ints  # By item: its place among those, or -1.
    dead_end: int  # One of them, in a key: the power of two that is past all the numbers.
    has_free_options: int
    has_copies: int


class _State(NamedTuple):
    spans: RowsOut  # Row i has the links from `spans[i, 0]` to `spans[i, 1]`.
    links: RowsOut
    key_starts: IntsOut  # Option k counts towards `key_entries[key_starts[k]:key_starts[k + 1]]`.
    key_entries: IntsOut
    live: IntsOut
    spared: IntsOut  # While a colour is set: by word, the options that agree.
    keys: IntsOut
    least: IntsOut
    room: IntsOut  # How often each item may yet be covered.
    sharers: IntsOut  # How many options that are taken give each item its colour.
    trail: IntsOut
    frames: RowsOut
    registers: IntsOut
    found: RowsOut


class Sparse(Search):
    def __init__(self, problem: ExactCover, goal: Goal, control: Control) -> None:
        self._control, self.setup_work = control, 15_000 + 2 * len(problem.entries)
        needed, is_free = np.flatnonzero(problem.low), has_free_options(problem)
        rows, pairs = color_rows(problem)
        key_of = np.full(problem.n_items, -1)
        key_of[needed] = np.arange(len(needed))
        once = int(np.count_nonzero(problem.high[needed] == 1))
        arrays = problem.starts, problem.entries, rows, problem.low, problem.high, needed, key_of
        for array in arrays:
            array.setflags(write=False)
        dead_end = 1 << len(needed).bit_length()
        self._arrays = _Problem(*arrays, dead_end, int(is_free), len(needed) - once)
        most_taken = problem.n_options if is_free else min(once, problem.n_options)
        # No item has more options than there are, so a larger need would only overflow.
        lacking = np.minimum(problem.low[needed], problem.n_options + 1)
        self._state = _State(
            spans=np.zeros((problem.n_items + len(pairs), 2), np.int64),
            links=np.empty((len(rows) * (2 if len(pairs) else 1), 2), np.int64),
            key_starts=np.zeros_like(problem.starts),
            key_entries=np.empty_like(problem.entries),
            live=np.zeros(problem.n_options // 64 + 1, np.int64),
            spared=np.zeros(problem.n_options // 64 + 1, np.int64),
            keys=np.arange(len(needed)) + (2 - lacking) * _OPTION - dead_end,
            least=np.full((len(needed) >> _RUN_BITS) + 1, _STALE, np.int64),
            room=problem.high.copy(),
            sharers=np.zeros(problem.n_items, np.int64),
            trail=np.empty(problem.n_options, np.int64),
            frames=np.empty((problem.n_options + 1, _LAST + 1), np.int64),
            registers=np.zeros(_FOUND + 1, np.int64),
            found=solution_buffer(most_taken, goal),
        )
        link.load(control)(self._arrays, self._state)

    def run(self, budget: int) -> Report:
        state = self._state
        search.load(self._control)(self._arrays, state, budget * _STEPS_PER_WORK)
        depth, _, steps, self.total, found = state.registers.tolist()
        self.done, self.work = depth < 0, steps // _STEPS_PER_WORK
        if not self.done:
            first, following, _, last = state.frames[:depth].T
            self._locate(following - first - 1, last - first)
        return self.report(unpack(state.found[:found]))


@inlined
def _add_link(state: _State, row: int, word: int, bit: int) -> None:
    spans, links = state.spans, state.links
    last = spans[row, 1] - 1
    if last >= spans[row, 0] and links[last, 0] == word:
        links[last, 1] |= bit
    else:
        links[last + 1, 0], links[last + 1, 1] = word, bit
        spans[row, 1] += 1


@Kernel
def link(problem: _Problem, state: _State) -> None:
    """Index the options that are not forbidden, by item and by colour."""
    starts, entries, rows, spans = problem.starts, problem.entries, problem.rows, state.spans
    for at in range(len(entries)):
        spans[ix(entries[at]), 1] += 1
        spans[ix(rows[at]), 1] += rows[at] != entries[at]
    place = 0
    for row in range(len(spans)):
        size = spans[row, 1]
        spans[row, 0] = spans[row, 1] = place
        place += size
    place = 0
    for option in range(len(starts) - 1):
        allowed = True
        for at in range(starts[option], starts[option + 1]):
            allowed &= state.room[entries[at]] > 0
        word, bit = option >> 6, int(allowed) << (option & 63)
        state.live[word] |= bit
        for at in range(starts[option], starts[option + 1] if allowed else 0):
            _add_link(state, entries[at], word, bit)
            if rows[at] != entries[at]:
                _add_link(state, rows[at], word, bit)
            key = problem.key_of[entries[at]]
            if key >= 0:
                state.keys[key] += _OPTION
                state.key_entries[place], place = key, place + 1
        state.key_starts[option + 1] = place


@inlined
def _change_key(state: _State, key: int, change: int) -> None:
    state.keys[ix(key)] += change
    state.least[ix(key >> _RUN_BITS)] = _STALE


@inlined
def _mark_stale(state: _State, first: int, end: int) -> None:
    """The runs of the keys of these options on the trail. It is kept out of the hot loops."""
    for option in state.trail[first : end if len(state.least) > 1 else first]:
        for at in range(state.key_starts[ix(option)], state.key_starts[ix(option + 1)]):
            state.least[ix(state.key_entries[ix(at)] >> _RUN_BITS)] = _STALE


@inlined
def _least_key(state: _State) -> tuple[int, int]:
    """And the steps."""
    least, steps = _CLOSED, 40 + len(state.least)
    for run in range(len(state.least)):
        if state.least[run] == _STALE or len(state.least) == 1:
            keys, own = state.keys[run << _RUN_BITS : (run + 1) << _RUN_BITS], _CLOSED
            for key in range(len(keys)):
                own = min(own, keys[key])
            state.least[run], steps = own, steps + len(keys) // 4
        least = min(least, state.least[run])
    return least, steps


@inlined
def _recount(state: _State, option: int, change: int) -> int:
    """Change the keys of an option's items, and return the steps."""
    at, end = state.key_starts[ix(option)], state.key_starts[ix(option + 1)]
    steps = end - at + 4
    while at < end:
        state.keys[ix(state.key_entries[ix(at)])] += change
        at += 1
    return int(steps)


@inlined
def _hide_word(state: _State, word: int, bits: int, height: int) -> int:
    """Put these live options on the trail, and return its new height."""
    state.live[ix(word)] ^= bits
    while bits:
        option, bits = 64 * word + lowest(bits), without_lowest(bits)
        state.trail[ix(height)] = option
        height += 1
        _recount(state, option, -_OPTION)
    return height


@inlined
def _hide(state: _State, item: int, height: int) -> int:
    for at in range(state.spans[ix(item), 0], state.spans[ix(item), 1]):
        word = state.links[ix(at), 0]
        height = _hide_word(state, word, state.live[ix(word)] & state.links[ix(at), 1], height)
    return height


@inlined
def _hide_other_colors(state: _State, item: int, row: int, height: int) -> int:
    links, spared = state.links, state.spared
    for at in range(state.spans[ix(row), 0], state.spans[ix(row), 1]):
        spared[ix(links[ix(at), 0])] = links[ix(at), 1]
    for at in range(state.spans[ix(item), 0], state.spans[ix(item), 1]):
        word = links[ix(at), 0]
        bits, spared[ix(word)] = state.live[ix(word)] & links[ix(at), 1] & ~spared[ix(word)], 0
        height = _hide_word(state, word, bits, height)
    return height


@inlined
def _first_live(state: _State, item: int) -> int:
    """Of an item's options, or of all if that is -1. It is -1 if there is none."""
    if item < 0:
        for word in range(len(state.live)):
            if state.live[word]:
                return 64 * word + lowest(state.live[word])
        return -1
    for at in range(state.spans[item, 0], state.spans[item, 1]):
        word = state.links[at, 0]
        bits = state.live[word] & state.links[at, 1]
        if bits:
            return int(64 * word + lowest(bits))
    return -1


@inlined
def _key_change(problem: _Problem, item: int, room: int) -> int:
    """What one more option on an item did to its key, if it now has this much room."""
    lacking = room - problem.high[ix(item)] + problem.low[ix(item)]
    return _OPTION if lacking > 0 else _CLOSED if lacking == 0 else 0


@inlined
def _take(problem: _Problem, state: _State, option: int, height: int) -> int:
    for at in range(problem.starts[ix(option)], problem.starts[ix(option + 1)]):
        item = problem.entries[ix(at)]
        if problem.rows[ix(at)] != item:
            state.sharers[ix(item)] += 1
            if state.sharers[ix(item)] == 1:
                height = _hide_other_colors(state, item, problem.rows[ix(at)], height)
            continue
        state.room[ix(item)] = room = state.room[ix(item)] - 1
        change = _key_change(problem, item, room)
        if change:
            _change_key(state, problem.key_of[ix(item)], change)
        if room == 0:
            height = _hide(state, item, height)
    return height


@inlined
def _take_back(problem: _Problem, state: _State, option: int) -> None:
    for at in range(problem.starts[ix(option)], problem.starts[ix(option + 1)]):
        item = problem.entries[ix(at)]
        if problem.rows[ix(at)] != item:
            state.sharers[ix(item)] -= 1
            continue
        change = _key_change(problem, item, state.room[ix(item)])
        if change:
            _change_key(state, problem.key_of[ix(item)], -change)
        state.room[ix(item)] += 1


@inlined
def _use_evenly(problem: _Problem, state: _State, first: int, end: int) -> int:
    """Of these options on the trail, move the one whose items are most behind to the front.

    Taking options as they come would use up one kind of tile, and leave the awkward ones for the
    last corner. Return the steps.
    """
    trail, best, most, steps = state.trail, first, 0.0, 0
    for place in range(first, min(end, first + _COMPARED)):
        for at in range(problem.starts[ix(trail[place])], problem.starts[ix(trail[place] + 1)]):
            item, steps = problem.entries[ix(at)], steps + 1
            if problem.low[item] > 1:
                lacking = 1 - (problem.high[item] - state.room[item]) / problem.low[item]
                if lacking > most:
                    best, most = place, lacking
    trail[first], trail[best] = trail[best], trail[first]
    return steps


@inlined
def _record(state: _State, depth: int, solution: IntsOut) -> None:
    length = 0
    for level in range(depth):
        if state.frames[level, _NEXT] <= state.frames[level, _END]:
            length += 1
            solution[length] = state.trail[state.frames[level, _NEXT] - 1]
    solution[0] = length


@Kernel
def search(problem: _Problem, state: _State, budget: int) -> None:
    """Run until the budget is spent or `found` is full. Each turn of the loop visits one node."""
    trail, frames, registers = state.trail, state.frames, state.registers
    depth, height, work = registers[_DEPTH], registers[_HEIGHT], registers[_WORK]
    stop, recorded, marked = work + budget, 0, 0
    while depth >= 0 and work < stop:
        _mark_stale(state, marked, height)
        marked, (least, steps) = height, _least_key(state)
        number, work = least & (problem.dead_end - 1), work + steps
        if least < _OPTION:
            _change_key(state, number, -problem.dead_end * (least % _OPTION >= problem.dead_end))
        else:
            item, first = problem.needed[ix(number)] if least < _CLOSED else -1, -1
            is_last_one = item >= 0 and state.room[item] == 1
            if not is_last_one and (item >= 0 or problem.has_free_options):
                first = _first_live(state, item)
                work += len(state.live) if item < 0 else state.spans[item, 1] - state.spans[item, 0]
            frames[depth, _FIRST] = frames[depth, _NEXT] = height
            if is_last_one:
                frames[depth, _END] = frames[depth, _LAST] = height = _hide(state, item, height)
                depth += 1
            elif first >= 0:
                height = _hide_word(state, first >> 6, 1 << (first & 63), height)
                frames[depth, _END], frames[depth, _LAST], depth = height, height + 1, depth + 1
            else:
                registers[_TOTAL] += 1  # One by one, so it cannot overflow.
                if len(state.found):
                    _record(state, depth, state.found[recorded])
                    recorded, work = recorded + 1, work + _STEPS_PER_WORK * depth
                    stop = stop if recorded < len(state.found) else 0

        # Back up to the nearest level with something left to try.
        depth -= 1
        while depth >= 0:
            following, end = frames[depth, _NEXT], frames[depth, _END]
            if frames[depth, _FIRST] < following <= end:
                _take_back(problem, state, trail[ix(following - 1)])
            if following < frames[depth, _LAST]:
                break
            depth -= 1
        if depth < 0:
            break
        _mark_stale(state, end, height)
        marked = min(marked, end)
        while height > end:
            height -= 1
            option = trail[ix(height)]
            state.live[ix(option >> 6)] |= 1 << (option & 63)
            work += 2 * _recount(state, option, _OPTION)

        depth += 1
        frames[depth - 1, _NEXT] += 1
        if following < end:
            if len(state.found) and problem.has_copies:
                work += _use_evenly(problem, state, following, end)
            height = _take(problem, state, trail[ix(following)], height)

    registers[_DEPTH], registers[_HEIGHT], registers[_WORK] = depth, height, work
    registers[_FOUND] = recorded
