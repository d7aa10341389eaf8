"""The first turn of the `dense` kernel, in plain Python, where a set of options is an integer.

Most searches end in that turn, and so need not load numba. This takes the same options in the same
order as the kernel, and counts the same work, so no answer depends on which of the two is used.
Change both, or neither.

Apart from that work, it counts its own *steps*, of about a microsecond each. They tell the backend
when it would have been quicker to load the kernels.
"""

import math
from collections.abc import Iterator
from itertools import cycle, pairwise

from ubongo.base.arrays import Ints, Rows, chunked
from ubongo.base.control import Control, watched
from ubongo.exact.jit.bit_sets import LANES, BitSetProblem
from ubongo.exact.jit.solutions import LENGTH, solution_buffer, unpack
from ubongo.exact.problem.derived import allowed_options, with_options
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import Goal, Report, Tally

from .dense_problem import GLANCE, PRUNING_STEPS, SHORT_TASK, setup_work


def setup_steps(problem: ExactCover) -> int:
    """Return about how many steps it takes to make an `Opening` of a problem."""
    return 100 + len(problem.entries) * (20 + problem.n_options // 64) // 200


class Opening:
    """One search of a problem, within these bounds. Its `steps` say how long it has taken.

    Its attributes have the names of the kernel's tables: see `dense_tables.py`.
    """

    def __init__(self, whole: ExactCover, low: Ints, high: Ints, control: Control) -> None:
        self._whole = whole
        self._control = control
        self._numbers = allowed_options(whole, high)
        problem = with_options(whole, self._numbers, (low, high))
        arrays = BitSetProblem.of(problem)
        entries = arrays.entries.tolist()
        self._items_of = [entries[start:end] for start, end in pairwise(arrays.starts.tolist())]
        self._holders = _holders_of(arrays, self._items_of, control)
        colors = len(arrays.owners) - len(low)
        self._high: list[int] = high.tolist() + [1] * colors
        needs = {item: least for item, least in enumerate(low.tolist()) if least}
        self._branches = [item for item in needs if self._high[item] == 1]
        self._demands = {item: least for item, least in needs.items() if self._high[item] > 1}
        self._live = (1 << problem.n_options) - 1
        self._words = (problem.n_options + 63) // 64
        self._known_clashes: dict[int, int] = {}
        self._work = 0
        self._total = 0
        self.steps = setup_steps(problem)

    def first_turn(self, goal: Goal, budget: int) -> Report | None:
        """Return the search's last report, or None if it would need a second turn."""
        found = solution_buffer(self._whole.n_items, goal)
        if not self._prune():
            return None
        has_ended = self._search(budget, found, pause_when_full=goal.listing)
        if not (has_ended or goal.is_met_by(self._total)):
            return None
        work = setup_work(self._whole) + self._work
        return Report(work, self._total, unpack(found[: self._total]), done=True)

    def tally(self) -> Tally | None:
        """Return the count and the first solution, or None, as `dense.short_tallies` would."""
        found = solution_buffer(self._whole.n_items, Goal(listing=True, limit=1))
        if not self._search(SHORT_TASK, found, pause_when_full=False):
            return None
        if not self._total:
            return 0, None
        length = found[0, LENGTH]
        return self._total, found[0, 1 : length + 1].tolist()

    def _prune(self) -> bool:
        """Drop the options that `dense_nodes.prune` would.

        Return False if the kernel might have run out of steps, and so might have dropped fewer.
        """
        needed = [*self._branches, *self._demands]
        vectors = math.ceil(self._words / LANES)
        kernel_steps_left = PRUNING_STEPS * len(self._items_of)
        items_without_change = 0
        for item in cycle(needed):
            if items_without_change == len(needed) or not self._live:
                break
            if kernel_steps_left <= 0:
                return False
            doomed = self._live & ~self._holders[item]
            tried = 0
            for option in _members(self._live & self._holders[item]):
                doomed &= self._clashing(option)
                tried += 1
                if not doomed:
                    break
            self._live &= ~doomed
            items_without_change = 0 if doomed else items_without_change + 1
            kernel_steps_left -= (tried + 1 + self._words // 8) * vectors
            self.steps += 1 + tried
            self._control.check()
        return True

    def _search(self, budget: int, found: Rows, *, pause_when_full: bool) -> bool:
        """Search depth first, as `dense._search` does. Return whether the search has ended."""
        holders = self._holders
        high = self._high
        items_of = self._items_of
        node_work = 7 + len(self._branches) * self._words // 100  # As `dense_nodes.node_work`.
        has_multiplicities = max(high, default=0) > 1
        glances = list(chunked(((item, holders[item]) for item in self._branches), GLANCE))
        # A node is the set of its live options, and the options that are taken.
        stack: list[tuple[int, tuple[int, ...]]] = [(self._live, ())]
        while stack and self._work < budget:
            if pause_when_full and self._total == len(found):
                break
            live, taken = stack.pop()
            self._work += node_work
            self.steps += node_work // 2
            self._control.check()
            covered = [item for option in taken for item in items_of[option]]
            choices = _fewest_options(glances, live, set(covered))
            if choices == 0 or not self._can_meet_demands(live, covered):
                continue
            if choices is None:
                self._count_solution(taken, found)
                continue
            for option in reversed(list(_members(choices))):
                child = live & ~self._clashing(option)
                if has_multiplicities:
                    for item in items_of[option]:
                        if high[item] > 1 and covered.count(item) + 1 == high[item]:
                            child &= ~holders[item]
                stack.append((child, (*taken, option)))
        return not stack

    def _can_meet_demands(self, live: int, covered: list[int]) -> bool:
        for item, least in self._demands.items():
            if covered.count(item) + (self._holders[item] & live).bit_count() < least:
                return False
        return True

    def _count_solution(self, taken: tuple[int, ...], found: Rows) -> None:
        """Count a solution, and record it too if there is room."""
        if self._total < len(found):
            found[self._total, LENGTH] = len(taken)
            found[self._total, 1 : len(taken) + 1] = self._numbers[list(taken)]
        self._total += 1

    def _clashing(self, option: int) -> int:
        """Return the options that this one rules out, whatever else is taken."""
        if option not in self._known_clashes:
            clashing = 0
            for item in self._items_of[option]:
                if self._high[item] == 1:
                    clashing |= self._holders[item]
            self._known_clashes[option] = clashing
        return self._known_clashes[option]


def _holders_of(problem: BitSetProblem, items_of: list[list[int]], control: Control) -> list[int]:
    """Return each item's set of options. A colour's set is the options that it rules out."""
    holders = [0] * len(problem.owners)
    for option, items in enumerate(watched(items_of, control)):
        bit = 1 << option
        for item in items:
            holders[item] |= bit
    first_color = len(problem.low)
    colors = list(enumerate(problem.owners[first_color:].tolist(), first_color))
    for color, owner in colors:
        holders[owner] |= holders[color]
    for color, owner in colors:
        holders[color] ^= holders[owner]
    return holders


def _fewest_options(
    glances: list[list[tuple[int, int]]], live: int, covered: set[int]
) -> int | None:
    """Return the live options of the open item that has fewest, or None if no item is open.

    A glance is a list of items, each with its holders. Like the kernel, this looks no further than
    the first glance in which an item has fewer than two options.
    """
    fan = math.inf
    choices = None
    for glance in glances:
        for item, holders in glance:
            if item not in covered:
                count = (holders & live).bit_count()
                if count < fan:
                    fan = count
                    choices = holders & live
        if fan < 2:
            break
    return choices


def _members(bits: int) -> Iterator[int]:
    """Yield the indices of the set bits, from the lowest."""
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1
