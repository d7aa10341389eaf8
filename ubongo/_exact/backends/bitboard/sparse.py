"""Branch on the item with the fewest options, by keeping count: the kernel for large problems.

A node costs only the options that it hides, and one pass over the items.

    live      one bit for each option that is still possible
    links     for each item, its options as pairs (word of `live`, bits in that word)
    keys      for each item: | closed | live options | item number |, so the least key is the item
              to branch on, and finding it is one vectorised pass
    trail     the options that were hidden, in order, to be restored on the way back

Branching on an item hides all its options, so that stretch of the trail is also the list to try.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ubongo._base.arrays import Ints, Rows
from ubongo._base.control import Control
from ubongo._exact.problem import ExactCover, allowed_options, exactly_once

from .bits import ix, lowest, without_lowest
from .compiler import IntsOut, Kernel, RowsOut, inlined
from .search import Search, solution_buffer, unpack

_FIRST, _NEXT, _END = range(3)  # A row of `frames`: places in the trail.
_DEPTH, _HEIGHT, _WORK, _TOTAL, _FOUND = range(5)  # The registers.

_OPTION = 1 << 28  # One live option, in a key.
_CLOSED = 1 << 56  # Not an item to branch on.
_COMPARED = 64
_STEPS_PER_WORK = 8  # A step is one update of a key.


class _State(NamedTuple):
    spans: RowsOut  # Item i has the links from `spans[i, 0]` to `spans[i, 1]`.
    links: RowsOut
    demands: IntsOut  # The items with a lower bound that are not branched on.
    live: IntsOut
    keys: IntsOut
    room: IntsOut  # How often each item may yet be covered.
    trail: IntsOut
    frames: RowsOut
    registers: IntsOut
    found: RowsOut


class Sparse(Search):
    def __init__(self, problem: ExactCover, listing: bool, control: Control) -> None:
        self._arrays = problem.starts, problem.entries, problem.low, problem.high
        self._control = control
        self._problem = problem
        once = exactly_once(problem)
        depth = min(int(once.sum()), problem.n_options)
        self._state = _State(
            spans=np.zeros((problem.n_items, 2), np.int64),
            links=np.empty((len(problem.entries), 2), np.int64),
            demands=np.flatnonzero((problem.low > 0) & ~once),
            live=np.zeros(problem.n_options // 64 + 1, np.int64),
            keys=np.arange(problem.n_items) + _CLOSED * ~once,
            room=problem.high.copy(),
            trail=np.empty(problem.n_options, np.int64),
            frames=np.empty((depth + 1, _END + 1), np.int64),
            registers=np.zeros(_FOUND + 1, np.int64),
            found=solution_buffer(depth, listing),
        )
        link.load(control)(problem.starts, problem.entries, self._state)

    def run(self, budget: int) -> list[Rows]:
        state = self._state
        search.load(self._control)(*self._arrays, state, budget * _STEPS_PER_WORK)
        depth, _, steps, self.total, found = state.registers.tolist()
        self.done, self.work = depth < 0, steps // _STEPS_PER_WORK
        if not self.done:
            first, following, end = state.frames[:depth].T
            self._locate(following - first - 1, end - first)
        return unpack(state.found[:found])

    @cached_property
    def useful(self) -> Ints:
        """The options that are not forbidden."""
        return allowed_options(self._problem, self._problem.high)

    def estimate(self, pruned: ExactCover, size: int) -> None:
        """In a large problem, the path that it is on is all the sample that can be had."""
        self._expected = None


@Kernel
def link(starts: Ints, entries: Ints, state: _State) -> None:
    """Index the options that are not forbidden, by item."""
    spans, links = state.spans, state.links
    for at in range(len(entries)):
        spans[entries[at], 1] += 1
    place = 0
    for item in range(len(spans)):
        size = spans[item, 1]
        spans[item, 0] = spans[item, 1] = place
        place += size
    for option in range(len(starts) - 1):
        allowed = True
        for at in range(starts[option], starts[option + 1]):
            allowed &= state.room[entries[at]] > 0
        if allowed:
            word, bit = option >> 6, 1 << (option & 63)
            state.live[word] |= bit
            for at in range(starts[option], starts[option + 1]):
                item = entries[at]
                state.keys[item] += _OPTION
                last = spans[item, 1] - 1
                if last >= spans[item, 0] and links[last, 0] == word:
                    links[last, 1] |= bit
                else:
                    links[last + 1, 0], links[last + 1, 1] = word, bit
                    spans[item, 1] += 1


@inlined
def _recount(starts: Ints, entries: Ints, keys: IntsOut, option: int, change: int) -> int:
    """Change the keys of an option's items, and return the steps."""
    at, end = starts[ix(option)], starts[ix(option + 1)]
    steps = end - at + 4
    while at < end:
        keys[ix(entries[ix(at)])] += change
        at += 1
    return int(steps)


@inlined
def _hide(starts: Ints, entries: Ints, state: _State, item: int, height: int) -> int:
    """Put an item's live options on the trail, and return its new height."""
    for at in range(state.spans[ix(item), 0], state.spans[ix(item), 1]):
        word = state.links[ix(at), 0]
        bits = state.live[ix(word)] & state.links[ix(at), 1]
        state.live[ix(word)] ^= bits
        while bits:
            option, bits = 64 * word + lowest(bits), without_lowest(bits)
            state.trail[ix(height)] = option
            height += 1
            _recount(starts, entries, state.keys, option, -_OPTION)
    return height


@inlined
def _use_evenly(
    starts: Ints, entries: Ints, low: Ints, high: Ints, state: _State, first: int, end: int
) -> int:
    """Of these options on the trail, move the one whose items are most behind to the front.

    Taking options as they come would use up one kind of tile, and leave the awkward ones for the
    last corner. Return the steps.
    """
    trail, best, most, steps = state.trail, first, 0.0, 0
    for place in range(first, min(end, first + _COMPARED)):
        for at in range(starts[ix(trail[place])], starts[ix(trail[place] + 1)]):
            item, steps = entries[ix(at)], steps + 1
            if low[item] > 1:
                lacking = 1 - (high[item] - state.room[item]) / low[item]
                if lacking > most:
                    best, most = place, lacking
    trail[first], trail[best] = trail[best], trail[first]
    return steps


@Kernel
def search(starts: Ints, entries: Ints, low: Ints, high: Ints, state: _State, budget: int) -> None:
    """Run until the budget is spent or `found` is full. Each turn of the loop visits one node."""
    keys, room, trail, frames = state.keys, state.room, state.trail, state.frames
    registers, found = state.registers, state.found
    depth, height, work = registers[_DEPTH], registers[_HEIGHT], registers[_WORK]
    stop, recorded = work + budget, 0
    while depth >= 0 and work < stop:
        least = _CLOSED
        for item in range(len(keys)):
            least = min(least, keys[item])
        work += 40 + len(keys) // 4 + len(state.demands)
        viable = least >= _OPTION
        for item in state.demands:
            viable &= high[item] - room[item] + keys[item] % _CLOSED // _OPTION >= low[item]

        if viable and least < _CLOSED:
            frames[depth, _FIRST] = frames[depth, _NEXT] = height
            frames[depth, _END] = height = _hide(starts, entries, state, least % _OPTION, height)
            depth += 1
        elif viable:
            registers[_TOTAL] += 1  # One by one, so it cannot overflow.
            if len(found):
                found[recorded, 0] = depth
                for level in range(depth):
                    found[recorded, level + 1] = trail[frames[level, _NEXT] - 1]
                recorded += 1
                if recorded == len(found):
                    stop = 0

        # Back up to the nearest level with an option left to try.
        depth -= 1
        while depth >= 0:
            following, end = frames[depth, _NEXT], frames[depth, _END]
            if following > frames[depth, _FIRST]:
                option = trail[ix(following - 1)]
                for at in range(starts[ix(option)], starts[ix(option + 1)]):
                    item = entries[ix(at)]
                    keys[ix(item)] -= _CLOSED * (room[ix(item)] == 0)
                    room[ix(item)] += 1
            if following < end:
                break
            depth -= 1
        if depth < 0:
            break
        while height > end:
            height -= 1
            option = trail[ix(height)]
            state.live[ix(option >> 6)] |= 1 << (option & 63)
            work += 2 * _recount(starts, entries, keys, option, _OPTION)

        if len(found) and len(state.demands):
            work += _use_evenly(starts, entries, low, high, state, following, end)
        option = trail[ix(following)]
        frames[depth, _NEXT] += 1
        depth += 1
        for at in range(starts[ix(option)], starts[ix(option + 1)]):
            item = entries[ix(at)]
            room[ix(item)] -= 1
            if room[ix(item)] == 0:
                keys[ix(item)] += _CLOSED
                height = _hide(starts, entries, state, item, height)

    registers[_DEPTH], registers[_HEIGHT], registers[_WORK] = depth, height, work
    registers[_FOUND] = recorded


KERNELS = (link, search)
