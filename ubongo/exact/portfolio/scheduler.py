"""The scheduler. No strategy is best for every problem, and no cheap test tells which is.

So several work side by side, and the first to finish has the answer. There are two rules:

- A turn goes to a strategy that is owed its share of the work, and otherwise to the leader, which
  is the one that expects the least. So a wrong guess costs only a constant factor.
- A set-up is taken once its price is at stake. So it never costs much beside the search it serves.
"""

import math
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing

from ubongo.base.arrays import Rows
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import Goal, Report

from .strategy import Standing, Strategy
from .trace import Trace
from .tuning import Tuning


def schedule(
    kinds: Sequence[type[Strategy]], problem: ExactCover, goal: Goal, tuning: Tuning, trace: Trace
) -> Generator[Report, None, None]:
    """A report after each turn. The first strategy that applies begins, and must never give up."""
    made = (kind(problem, goal, tuning, trace.control) for kind in kinds)
    with closing(_Scheduler((one for one in made if one.applies()), trace)) as scheduler:
        yield from scheduler.reports()


def turn(work: float, tuning: Tuning) -> int:
    return math.ceil(min(max(work, tuning.shortest_turn), tuning.longest_turn))


class _Scheduler:
    def __init__(self, strategies: Iterator[Strategy], trace: Trace) -> None:
        self._all = self._running = [first := next(strategies)]
        self._unmade = strategies  # Most searches end in their first turn.
        self._goal, self._tuning, self._trace = first.goal, first.tuning, trace
        self._held: dict[Strategy, list[Rows]] = defaultdict(list)  # Solutions not yet given.
        self._given: dict[Strategy, float] = defaultdict(float)  # Work, since each last began.
        self._searched = 0.0  # All the work that has been given. Set-ups and attempts add none.
        self._first_find = math.inf  # What that was when there first was a solution...
        self._untried = math.inf  # ...and at the next first turn, as it was last reported.

    def reports(self) -> Iterator[Report]:
        strategy, work, trace = self._running[0], 0.0, self._trace
        while True:
            self._run(strategy, work)
            if self._has_the_answer(strategy):
                trace.finisher = strategy.name
                yield Report(trace.spent, strategy.report.total, self._held[strategy], done=True)
                return
            self._all += self._unmade
            now = self._set_up(self._standing())
            leader, solutions = now.leader, self._release(now)
            trace.lead(leader.name, leader.report.remaining)
            trace.control.check(leader.report.fraction)
            dues = {one: one.due(now) for one in self._running}
            untried = min([math.inf, *(due for one, due in dues.items() if not one.report.work)])
            self._untried = untried
            report = Report(trace.spent, now.total, solutions, now.tree, searched=now.searched)
            may_merge = now.merging or leader.is_on_trial
            yield report._replace(merging=may_merge, untried=untried)
            trace.resume()
            strategy = min(dues, key=dues.__getitem__)
            work = self._given[strategy] / 2
            if dues[strategy] > now.searched and leader in dues:
                strategy, given = leader, self._given[leader]
                soon = min([math.inf, *(dues[one] for one in dues if one is not leader)])
                until = min(untried, max(soon, now.searched + given / 2))
                work = min(self._tuning.growth * given, until - now.searched)

    def close(self) -> None:
        for strategy in self._all:
            strategy.close()

    def _standing(self) -> Standing:
        goal, tuning, searched = self._goal, self._tuning, self._searched
        # One that only counts cannot end a listing, and gains nothing from a limit.
        able = [one for one in self._running if one.lists or not (goal.listing or goal.limit)]
        leader = min(able, key=lambda one: one.report.remaining)
        total = max(one.report.total for one in self._running)
        is_hunt = goal.limit or (goal.listing and not total)  # A lucky find may end it.
        share = tuning.hunting_share if is_hunt else tuning.trailing_share
        trust = tuning.hunting_trust if goal.limit == 1 else tuning.trust
        # An early guess is wild. And where much has been spent, the end may only seem near.
        left = min(one.report.remaining for one in able if one.lists or one.report.merging)
        stake = searched + min(left, searched * trust)
        # A strategy's first turn may end the search, and its first report may have it split.
        if self._untried < left * tuning.trailing_share:
            stake = min(stake, searched + self._untried * tuning.setup_markup)
        merging = any(one.report.merging for one in self._running)
        tree = min(one.report.remaining for one in able if one.lists)
        return Standing(self._running, leader, tree, searched, stake, share, total, merging)

    def _run(self, strategy: Strategy, work: float) -> None:
        before, work = strategy.report, turn(work, self._tuning)
        strategy.report = report = strategy.run(work)
        self._trace.charge(strategy.name, report.work - before.work)
        self._held[strategy] += report.solutions
        self._given[strategy] += (work := min(work, report.work - before.work))
        self._searched += work
        if report.solutions:
            self._first_find = min(self._first_find, self._searched)
        if report.merging and not before.merging:
            self._trace.note(f"{strategy.name} finds that states merge")
        if report.remaining == math.inf and not (report.done or report.solutions):
            self._trace.note(f"{strategy.name} gives up")

    def _has_the_answer(self, strategy: Strategy) -> bool:
        """One that only counts settles a listing by finding none, or else is of no more use."""
        report = strategy.report
        if report.done and report.total and self._goal.listing and not strategy.lists:
            strategy.report = Report(report.work)
        return strategy.report.done or self._goal.is_met_by(strategy.report.total)

    def _set_up(self, now: Standing) -> Standing:
        for strategy in self._running:
            for what, price, take in strategy.setups(now):
                if price <= now.stake:
                    self._trace.charge(strategy.name, take())
                    self._trace.set_up(strategy.name, what, now.stake, strategy.report.remaining)
                    if not strategy.report.work:  # It begins afresh.
                        self._held[strategy], self._given[strategy] = [], 0
                    now = self._standing()
        return now

    def _release(self, now: Standing) -> list[Rows]:
        """The solutions to give now. So that none comes twice, one strategy then goes on alone.

        It is the leader, a turn after the first find: by then a better one may have been set up. If
        that is slow to find any solution, it is whichever has the most.
        """
        lister = now.leader
        if len(self._running) > 1:
            if self._searched <= self._first_find * (1 if self._held[lister] else 2):
                return []
            if not self._held[lister]:
                lister = max(self._running, key=lambda one: one.report.total)
            self._running, self._held = [lister], defaultdict(list, {lister: self._held[lister]})
            self._trace.note(f"{lister.name} lists the solutions, alone")
        return self._held.pop(lister, [])
