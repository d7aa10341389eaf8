"""Branch on the item with the fewest options. It fits any problem, in as many words as it takes.

    live      one bit for each option that is still possible
    links     for each item, its options as pairs (word of `live`, bits in that word)
    keys      for each item: | closed | live options | item number |, so the least key is the item
              to branch on, and finding it is one vectorised pass
    trail     the options that were hidden, in order, to be restored on the way back

Branching on an item hides all its options, so that stretch of the trail is also the list to try.
"""

from __future__ import annotations

import numpy as np

from ubongo._base.control import Control
from ubongo._exact.problem import ExactCover, Ints

from .bits import ix, lowest, without_lowest
from .compiler import Kernel
from .search import IntsOut, Rows, RowsOut, Search, Shard, solution_buffer, unpack

_FIRST, _NEXT, _END = range(3)  # A row of `frames`: places in the trail.
_DEPTH, _HEIGHT, _WORK, _TOTAL, _FOUND, _DEALT = range(6)  # The registers.

_OPTION = 1 << 28  # One live option, in a key.
_CLOSED = 1 << 56  # Not an item to branch on.
_STEPS_PER_WORK = 8  # A step is one update of a key.


class Fewest:
    """A search of the kept options. If not `listing`, it only counts."""

    def __init__(
        self,
        problem: ExactCover,
        kept: Ints,
        listing: bool,
        control: Control,
        shard: Shard | None = None,
    ) -> None:
        self._problem, self._kept, self._listing, self._control = problem, kept, listing, control
        self._shard = shard or Shard()
        self._kernel = fewest.load(control)
        low, high = problem.low, problem.high
        once = (low == 1) & (high == 1)
        self._keys = np.arange(problem.n_items) + _CLOSED * ~once
        self._spans = np.zeros((problem.n_items, 2), np.int64)
        self._links = np.empty((len(problem.entries), 2), np.int64)
        self._live = np.zeros(problem.n_options // 64 + 1, np.int64)
        arrays = self._live, self._keys, self._spans, self._links
        link.load(control)(problem.starts, problem.entries, high, kept, *arrays)
        self._room = high.copy()
        self._demands = np.flatnonzero((low > 0) & ~once)
        depth = min(int(once.sum()), len(kept))
        self._trail = np.empty(len(kept), np.int64)
        self._frames = np.empty((depth + 1, 3), np.int64)
        self._found = solution_buffer(depth)[: None if listing else 0]
        self._registers = np.zeros(6, np.int64)

    @property
    def done(self) -> bool:
        return self._registers.item(_DEPTH) < 0

    @property
    def work(self) -> int:
        return self._registers.item(_WORK) // _STEPS_PER_WORK

    @property
    def total(self) -> int:
        return self._registers.item(_TOTAL)  # Counted one by one, so it cannot reach 2**63.

    def run(self, budget: int) -> list[Rows]:
        problem = self._problem
        self._kernel(
            problem.starts,
            problem.entries,
            problem.low,
            problem.high,
            self._spans,
            self._links,
            self._demands,
            *self._shard,
            budget * _STEPS_PER_WORK,
            self._live,
            self._keys,
            self._room,
            self._trail,
            self._frames,
            self._registers,
            self._found,
        )
        return unpack(self._found[: self._registers[_FOUND]])

    def tidy(self) -> None:
        """Nothing grows here."""

    def branches(self) -> tuple[Ints, Ints]:
        first, following, end = self._frames[: max(0, self._registers.item(_DEPTH))].T
        return following - first - 1, end - first

    def shards(self, depth: int, count: int) -> list[Search]:
        parts = (Shard(depth, number, count) for number in range(count))
        return [Fewest(self._problem, self._kept, self._listing, self._control, p) for p in parts]


@Kernel
def link(
    starts: Ints,
    entries: Ints,
    high: Ints,
    kept: Ints,
    live: IntsOut,
    keys: IntsOut,
    spans: RowsOut,
    links: RowsOut,
) -> None:
    """Index the kept options by item: item i has the links from `spans[i, 0]` to `spans[i, 1]`."""
    for at in range(len(entries)):
        spans[entries[at], 1] += 1
    place = 0
    for item in range(len(spans)):
        size = spans[item, 1]
        spans[item, 0] = spans[item, 1] = place
        place += size
    for option in kept:
        allowed = True
        for at in range(starts[option], starts[option + 1]):
            allowed &= high[entries[at]] > 0
        if allowed:
            word, bit = option >> 6, 1 << (option & 63)
            live[word] |= bit
            for at in range(starts[option], starts[option + 1]):
                item = entries[at]
                keys[item] += _OPTION
                last = spans[item, 1] - 1
                if last >= spans[item, 0] and links[last, 0] == word:
                    links[last, 1] |= bit
                else:
                    links[last + 1, 0], links[last + 1, 1] = word, bit
                    spans[item, 1] += 1


@Kernel
def fewest(
    starts: Ints,
    entries: Ints,
    low: Ints,
    high: Ints,
    spans: Rows,
    links: Rows,
    demands: Ints,
    shard_depth: int,
    shard: int,
    shards: int,
    budget: int,
    live: IntsOut,
    keys: IntsOut,
    room: IntsOut,
    trail: IntsOut,
    frames: RowsOut,
    registers: IntsOut,
    found: RowsOut,
) -> None:
    """Run until the budget is spent or `found` is full. Each turn of the loop visits one node."""
    depth, height, work = registers[_DEPTH], registers[_HEIGHT], registers[_WORK]
    stop, recorded = work + budget, 0

    def hide(item: int, height: int) -> int:
        for at in range(spans[ix(item), 0], spans[ix(item), 1]):
            word = links[ix(at), 0]
            bits = live[ix(word)] & links[ix(at), 1]
            live[ix(word)] ^= bits
            while bits:
                option = 64 * word + lowest(bits)
                bits = without_lowest(bits)
                trail[ix(height)] = option
                height += 1
                entry, last = starts[ix(option)], starts[ix(option + 1)]
                while entry < last:
                    keys[ix(entries[ix(entry)])] -= _OPTION
                    entry += 1
        return height

    while depth >= 0 and work < stop:
        least = _CLOSED
        for item in range(len(keys)):
            least = min(least, keys[item])
        work += 40 + len(keys) // 4 + len(demands)
        viable = least >= _OPTION
        for item in demands:
            viable &= high[item] - room[item] + keys[item] % _CLOSED // _OPTION >= low[item]
        if viable and depth <= shard_depth and (depth == shard_depth or least == _CLOSED):
            registers[_DEALT] += 1
            viable = registers[_DEALT] % shards == shard

        if viable and least < _CLOSED:
            frames[depth, _FIRST] = frames[depth, _NEXT] = height
            frames[depth, _END] = height = hide(least % _OPTION, height)
            depth += 1
        elif viable:
            registers[_TOTAL] += 1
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
            live[ix(option >> 6)] |= 1 << (option & 63)
            entry, last = starts[ix(option)], starts[ix(option + 1)]
            work += 2 * (last - entry) + 8
            while entry < last:
                keys[ix(entries[ix(entry)])] += _OPTION
                entry += 1

        option = trail[ix(following)]
        frames[depth, _NEXT] += 1
        depth += 1
        for at in range(starts[ix(option)], starts[ix(option + 1)]):
            item = entries[ix(at)]
            room[ix(item)] -= 1
            if room[ix(item)] == 0:
                keys[ix(item)] += _CLOSED
                height = hide(item, height)

    registers[_DEPTH], registers[_HEIGHT], registers[_WORK] = depth, height, work
    registers[_FOUND] = recorded
