"""The first turn of the `dense` kernel, in plain Python. A set of options is an integer.

Most searches end in that turn. This takes the same options in the same order, and counts the same
work, so no answer depends on which of the two is used: change both, or neither.
"""

import math
from collections.abc import Iterator
from itertools import cycle, pairwise

from ubongo.base.arrays import Ints, Rows, chunked
from ubongo.base.control import Control, watched
from ubongo.exact.jit.bit_sets import LANES, BitSetProblem
from ubongo.exact.jit.solutions import solution_buffer, unpack
from ubongo.exact.problem.derived import allowed_options, with_options
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import Goal, Report, Tally

from .dense_problem import GLANCE, PRUNING_STEPS, SHORT_TASK, setup_work


def setup_steps(problem: ExactCover) -> int:
    """A step is about a microsecond."""
    return 100 + len(problem.entries) * (20 + problem.n_options // 64) // 200


class Opening:
    """One search, within these bounds. Its `steps` say how long it has taken."""

    def __init__(self, whole: ExactCover, low: Ints, high: Ints, control: Control) -> None:
        self._whole, self._control, self._numbers = whole, control, allowed_options(whole, high)
        problem = with_options(whole, self._numbers, (low, high))
        arrays = BitSetProblem.of(problem)
        entries = arrays.entries.tolist()
        self._items_of = [entries[a:b] for a, b in pairwise(arrays.starts.tolist())]
        self._holders = holders = [0] * len(arrays.owners)
        for option, items in enumerate(watched(self._items_of, control)):
            bit = 1 << option
            for item in items:
                holders[item] |= bit
        colors = list(enumerate(arrays.owners[len(low) :].tolist(), len(low)))
        for color, owner in colors:
            holders[owner] |= holders[color]
        for color, owner in colors:
            holders[color] ^= holders[owner]
        self._high: list[int] = high.tolist() + [1] * len(colors)
        needs = {item: least for item, least in enumerate(low.tolist()) if least}
        self._branches = [item for item in needs if self._high[item] == 1]
        self._demands = {item: least for item, least in needs.items() if self._high[item] > 1}
        self._live, self._words = (1 << problem.n_options) - 1, (problem.n_options + 63) // 64
        self._clashes: dict[int, int] = {}
        self._work, self._total, self.steps = 0, 0, setup_steps(problem)

    def first_turn(self, goal: Goal, budget: int) -> Report | None:
        """The last report of the search, if there is no need for a second turn."""
        found = solution_buffer(self._whole.n_items, goal)
        if not self._prune():
            return None
        is_done = self._search(budget, found, pause_when_full=goal.listing)
        if not (is_done or goal.is_met_by(self._total)):
            return None
        work = setup_work(self._whole) + self._work
        return Report(work, self._total, unpack(found[: self._total]), done=True)

    def tally(self) -> Tally | None:
        """As for one task of `dense.short_tallies`."""
        found = solution_buffer(self._whole.n_items, Goal(listing=True, limit=1))
        if not self._search(SHORT_TASK, found, pause_when_full=False):
            return None
        return self._total, found[0, 1 : found[0, 0] + 1].tolist() if self._total else None

    def _prune(self) -> bool:
        """As `dense_tables.prune`. Return False if that might have run out of steps."""
        items, unchanged = [*self._branches, *self._demands], 0
        steps = PRUNING_STEPS * len(self._items_of)
        for item in cycle(items):
            if unchanged == len(items) or not self._live:
                break
            if steps <= 0:
                return False
            doomed, tried = self._live & ~self._holders[item], 0
            for option in _members(self._live & self._holders[item]):
                doomed, tried = doomed & self._clashing(option), tried + 1
                if not doomed:
                    break
            steps -= (tried + 1 + self._words // 8) * math.ceil(self._words / LANES)
            self._live, unchanged = self._live & ~doomed, 0 if doomed else unchanged + 1
            self.steps += 1 + tried
            self._control.check()
        return True

    def _search(self, budget: int, found: Rows, *, pause_when_full: bool) -> bool:
        """Return whether it has ended. A node is its live options, and those that are taken."""
        holders, high, items_of = self._holders, self._high, self._items_of
        each, has_counters = 7 + len(self._branches) * self._words // 100, max([0, *high]) > 1
        glances = list(chunked(((item, holders[item]) for item in self._branches), GLANCE))
        stack: list[tuple[int, tuple[int, ...]]] = [(self._live, ())]
        while stack and self._work < budget and not (pause_when_full and self._total == len(found)):
            live, taken = stack.pop()
            self._work, self.steps = self._work + each, self.steps + each // 2
            self._control.check()
            covered = [item for option in taken for item in items_of[option]]
            if (options := _fewest(glances, live, set(covered))) == 0:
                continue
            demands = self._demands.items()
            if any(n > covered.count(i) + (holders[i] & live).bit_count() for i, n in demands):
                continue
            if options is None:
                if self._total < len(found):
                    found[self._total, : len(taken) + 1] = len(taken), *self._numbers[[*taken]]
                self._total += 1
                continue
            for option in reversed(list(_members(options))):
                left = live & ~self._clashing(option)
                for item in items_of[option] if has_counters else ():
                    if 1 < high[item] == covered.count(item) + 1:
                        left &= ~holders[item]
                stack.append((left, (*taken, option)))
        return not stack

    def _clashing(self, option: int) -> int:
        if option not in self._clashes:
            clashing = 0
            for item in self._items_of[option]:
                if self._high[item] == 1:
                    clashing |= self._holders[item]
            self._clashes[option] = clashing
        return self._clashes[option]


def _fewest(glances: list[list[tuple[int, int]]], live: int, covered: set[int]) -> int | None:
    """The options of the open item with fewest, up to the first glance that leaves no choice."""
    fan, options = math.inf, None
    for glance in glances:
        for item, holders in glance:
            if item not in covered and (size := (holders & live).bit_count()) < fan:
                fan, options = size, holders & live
        if fan < 2:
            break
    return options


def _members(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1
