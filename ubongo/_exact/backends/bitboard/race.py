"""Which kernel runs next, and on how many threads.

The scan is by far the faster for each node, but a fixed order is exponentially bad when the tight
spot comes late. No cheap test tells the two cases apart, so both kernels run. Each slice goes to
the one that looks closer to finishing, while the other keeps a small share of the work in case
that estimate is wrong. The first to finish has the answer.
"""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ubongo._base.control import Control
from ubongo._exact.problem import ExactCover, Ints

from . import tables
from .fewest import Fewest
from .prune import useful_options
from .scan import Scan
from .search import Rows, Search, fraction_done

FIRST_SLICE = 50_000
LONGEST_SLICE = 3_000_000
SOLO_WORK = 400_000  # A search shorter than this is not worth threads.
SHARD_NODES = 1_000  # for each thread, at the depth where they part

_LEAST_SHARE = 32  # The kernel that is behind gets one part in this many.
_HANDICAP = 4  # The estimates are rough, and blind to the memo, so the scan wins a close call.


class Race:
    """The searches of one problem."""

    def __init__(self, problem: ExactCover, listing: bool, control: Control) -> None:
        self._control = control
        self._problem, self._listing = problem, listing
        self._kept = np.arange(problem.n_options)
        self._searches: list[Search] = []
        if tables.may_fit(problem, control):
            control.check()
            self._kept = useful_options(problem, control)
            control.check()
            bounds = problem.low[None], problem.high[None]
            if built := tables.build(problem, self._kept, *bounds, control):
                self._searches.append(Scan(built, listing, control))
        self._fractions = [0.0, 0.0]
        self._has_fewest = False  # It enters late: most puzzles are over within the first slice.
        self._threaded = control.workers == 1
        self.last: Search | None = None
        self.settled = False

    def step(self) -> list[Rows]:
        """Run one slice of the search that is then `last`, and return the solutions it listed."""
        if self.last is not None:
            self._fractions[self._searches.index(self.last)] = fraction_done(self.last)
        self._control.check(max(self._fractions))
        if not self._has_fewest and (not self._searches or self._searches[0].work >= FIRST_SLICE):
            self._searches.append(Fewest(self._problem, self._kept, self._listing, self._control))
            self._has_fewest = True
            self._control.check()
        work = sum(search.work for search in self._searches)
        if work >= SOLO_WORK:
            self._use_threads()
        behind = min(self._searches, key=lambda search: search.work)
        budget = min(FIRST_SLICE + 2 * work, LONGEST_SLICE)
        if len(self._searches) > 1 and behind.work * _LEAST_SHARE < work:
            self.last, budget = behind, max(1, budget // 16)
        else:
            self.last = self._leader()
        self.last.tidy()
        return self.last.run(budget)

    def settle(self) -> None:
        """Go on with the leader alone."""
        self._use_threads()
        self._searches, self._fractions = [self._leader()], [0.0]
        self._has_fewest, self.settled, self.last = True, True, None

    def _leader(self) -> Search:
        rates = [f / (s.work + 1) for f, s in zip(self._fractions, self._searches, strict=False)]
        return self._searches[-1 if rates[-1] > _HANDICAP * rates[0] else 0]

    def _use_threads(self) -> None:
        if not self._threaded:
            self._threaded = True
            self._searches = [Team(search, self._control.workers) for search in self._searches]


class Team:
    """One search, begun again in shards that run each slice side by side.

    The threads end with the slice, so none is ever left behind, and the order of the solutions
    does not depend on their timing.
    """

    def __init__(self, search: Search, size: int) -> None:
        fans = search.branches()[1]
        nodes = np.log(fans).cumsum()  # Estimated, level by level, from the path it was on.
        depth = int(np.searchsorted(nodes, np.log(SHARD_NODES * size)))
        self._members = search.shards(max(1, min(depth, 3 * len(fans) // 4)), size)
        self._work_before = search.work

    @property
    def done(self) -> bool:
        return all(member.done for member in self._members)

    @property
    def work(self) -> int:
        return self._work_before + sum(member.work for member in self._members)

    @property
    def total(self) -> int:
        return sum(member.total for member in self._members)

    def run(self, budget: int) -> list[Rows]:
        first, *others = (member for member in self._members if not member.done)
        budget = min(budget, 4 * LONGEST_SLICE // len(self._members))  # There may be few cores.
        with ThreadPoolExecutor(len(others) or 1) as pool:
            running = [pool.submit(member.run, budget) for member in others]
            return first.run(budget) + [found for future in running for found in future.result()]

    def tidy(self) -> None:
        for member in self._members:
            member.tidy()

    def branches(self) -> tuple[Ints, Ints]:
        return next((m for m in self._members if not m.done), self._members[0]).branches()

    def shards(self, depth: int, count: int) -> list[Search]:
        return self._members[0].shards(depth, count)
