"""The scheduler, which decides whose turn is next, and how long that turn is.

No strategy is best for every problem, and no cheap test tells which is. So several take turns, and
the first to finish has the answer. The scheduler's clock is `searched`, the work of all turns so
far. It never looks at the time, so a search takes the same course in every run.

The first turn is the baseline's, which is the first strategy that applies. After each turn:

1. If that strategy has finished, or has found as many solutions as are wanted, the search ends.
2. The standing is posted on the blackboard. The LEADER is the strategy that expects the least
   work; unless the goal is a full count, it must be one that `lists`. The SET-UP BUDGET is the
   work so far, plus as much of the work ahead as is believed.
3. Each strategy offers set-ups, and every one whose price is within that budget is taken. So
   preparing never costs much beside the search that it serves.
4. If solutions are being listed and some have been found, one strategy may be chosen to give them.
   It then goes on alone.
5. Each strategy says when it is DUE: the value of `searched` from which it is owed a turn. By
   default that is its own work divided by its share. With 1,000 units of work and a share of 1/64,
   it is due at 64,000. So a wrong guess at the leader costs only a constant factor.
6. The next turn goes to the strategy that was due earliest, if `searched` has reached that.
   Otherwise it goes to the leader. In a tie, the strategy that is earlier in the roster wins.
"""

import math
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from operator import attrgetter

from ubongo.base.arrays import Rows
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import Goal, Report

from .blackboard import Blackboard
from .strategy import Strategy
from .trace import Trace
from .tuning import Tuning

# A turn that is owed adds this much to the strategy's work so far. Turns thus grow geometrically,
# so that a long search has few, and yet no strategy gets far ahead of its share.
_OWED_TURN = 1 / 2

# A leader that has no solution may search until the work at the first find has been multiplied by
# this, before a strategy that does have solutions is chosen to list them.
_WAIT_FOR_LEADER = 2

_remaining_of = attrgetter("report.remaining")
_total_of = attrgetter("report.total")
_merging_of = attrgetter("report.merging")


def schedule(
    kinds: Iterable[type[Strategy]], problem: ExactCover, goal: Goal, tuning: Tuning, trace: Trace
) -> Generator[Report, None, None]:
    """Search with those of the strategies that apply, and yield a report after each turn."""
    board = Blackboard()
    made = (kind(problem, goal, tuning, trace.control, board) for kind in kinds)
    strategies = (strategy for strategy in made if strategy.applies())
    with closing(_Scheduler(next(strategies), board, trace)) as scheduler:
        yield from scheduler.reports(strategies)


def turn_length(work: float, tuning: Tuning) -> int:
    """The allowed length of a turn that is nearest to this much work."""
    return math.ceil(min(max(work, tuning.shortest_turn), tuning.longest_turn))


class _Scheduler:
    """The state of one search. The numbers in `reports` are those of the module's docstring."""

    def __init__(self, baseline: Strategy, board: Blackboard, trace: Trace) -> None:
        self._baseline = baseline
        self._board = board
        self._trace = trace
        self._goal = baseline.goal
        self._tuning = baseline.tuning
        self._strategies = [baseline]
        self._leader = baseline
        # By strategy, since it last began: the work of its turns, and solutions not yet given out.
        self._given: dict[Strategy, float] = defaultdict(float)
        self._held: dict[Strategy, list[Rows]] = defaultdict(list)
        # The values of `searched` at the first solution, and at the next turn that is someone's
        # first, as that was last reported.
        self._first_find = math.inf
        self._next_debut = math.inf

    def reports(self, others: Iterator[Strategy]) -> Iterator[Report]:
        """Run the search. Most end in their first turn, so the `others` are made only after it."""
        board = self._board
        trace = self._trace
        strategy = self._baseline
        self._take_turn(strategy, self._tuning.shortest_turn)
        if not self._has_the_answer(strategy):
            self._strategies.extend(others)
            self._keep_running(self._strategies)
        while not self._has_the_answer(strategy):  # 1
            self._post_standing()  # 2
            on_trial = self._take_setups()  # 3
            solutions = self._release_solutions()  # 4
            trace.lead(board.leader_name, board.leader_report.remaining)
            trace.control.check(board.leader_report.fraction)
            dues = self._ask_dues()  # 5
            yield Report(
                trace.spent,
                board.total,
                solutions,
                remaining=board.tree_remaining,
                merging=board.merging or self._leader in on_trial,
                leader_remaining=board.leader_report.remaining,
                searched=board.searched,
                next_debut=self._next_debut,
            )
            trace.resume()
            strategy, work = self._next_turn(dues)  # 6
            self._take_turn(strategy, work)
        trace.finisher = strategy.name
        yield Report(trace.spent, strategy.report.total, self._held[strategy], done=True)

    def close(self) -> None:
        for strategy in self._strategies:
            strategy.close()

    def _keep_running(self, strategies: list[Strategy]) -> None:
        """Give turns to these strategies from now on, and note which of them may lead."""
        self._running = strategies
        listers = [strategy for strategy in strategies if strategy.lists]
        self._listers = listers
        self._rivals = [strategy for strategy in listers if strategy is not self._baseline]
        # A strategy that only counts cannot end a listing, and gains nothing from a limit.
        self._may_lead = strategies if self._goal.is_full_count else listers

    def _next_turn(self, dues: dict[Strategy, float]) -> tuple[Strategy, float]:
        """The strategy whose turn is next, and the work that it should get."""
        searched = self._board.searched
        leader = self._leader
        earliest = min(dues, key=dues.__getitem__)
        is_owed = dues[earliest] <= searched
        if is_owed or leader not in dues:  # The leader is out if another now lists alone.
            return earliest, _OWED_TURN * self._given[earliest]

        # The leader runs until another strategy is due, but for no less than an owed turn, so
        # that turns stay few. It does stop for a strategy's first turn, which may end the search.
        given = self._given[leader]
        others_dues = [due for strategy, due in dues.items() if strategy is not leader]
        stop = max(min(others_dues, default=math.inf), searched + _OWED_TURN * given)
        stop = min(stop, self._next_debut)
        # Its guess may prove wrong, so the standing is looked at before its work has grown much.
        return leader, min(stop - searched, self._tuning.growth * given)

    def _take_turn(self, strategy: Strategy, work: float) -> None:
        """Run a strategy for about this much work, and book what it has done and found."""
        allowed = turn_length(work, self._tuning)
        before = strategy.report
        report = strategy.run(allowed)
        strategy.report = report
        spent = report.work - before.work
        self._trace.charge(strategy.name, spent)

        # Work beyond the turn, such as a prover's whole attempt, does not move the clock.
        # Otherwise it would make every other strategy due, and raise the set-up budget.
        counted = min(allowed, spent)
        self._given[strategy] += counted
        self._board.searched += counted

        if report.solutions:
            self._held[strategy] += report.solutions
            self._first_find = min(self._first_find, self._board.searched)
        if report.merging and not before.merging:
            self._trace.note(f"{strategy.name} finds that states merge")
        if report.remaining == math.inf and not (report.done or report.solutions):
            self._trace.note(f"{strategy.name} gives up")
            if not self._board.may_restart:
                raise RuntimeError(f"{strategy.name} has given some solutions, so it must finish")

        # A strategy that only counts can settle a listing by finding none, but in no other way.
        if report.done and report.total and self._goal.listing and not strategy.lists:
            strategy.report = Report(report.work)

    def _has_the_answer(self, strategy: Strategy) -> bool:
        return strategy.report.done or self._goal.is_met_by(strategy.report.total)

    def _post_standing(self) -> None:
        """Work out the leader, and all else on the blackboard that follows from the reports."""
        board = self._board
        leader = min(self._may_lead, key=_remaining_of)
        self._leader = leader
        board.leader_name = leader.name
        board.leader_report = leader.report
        board.total = max(map(_total_of, self._running))
        board.merging = any(map(_merging_of, self._running))
        board.tree_remaining = min(map(_remaining_of, self._listers))
        board.tree_size_decides = leader.lists and not board.merging
        board.baseline_leads = leader is self._baseline
        board.baseline_remaining = self._baseline.report.remaining
        board.rivals_remaining = min(map(_remaining_of, self._rivals), default=math.inf)
        board.setup_budget = self._setup_budget()

        awaits_first_solution = self._goal.listing and not board.total
        luck_may_end_it = self._goal.limit or awaits_first_solution
        board.share = self._tuning.lucky_share if luck_may_end_it else self._tuning.trailing_share

    def _setup_budget(self) -> float:
        """The most work that may go into a set-up, which is the most that one could save."""
        tuning = self._tuning
        searched = self._board.searched

        # The guess of a strategy that only counts is ignored until it has seen states merge.
        ahead = self._board.tree_remaining
        if self._board.merging:
            for strategy in self._may_lead:
                if strategy.report.merging:
                    ahead = min(ahead, strategy.report.remaining)

        # An early guess is wild, so it is believed only up to a multiple of the work so far. That
        # work counts too, because where much has been spent the end may only seem near.
        trust = tuning.first_solution_trust if self._goal.limit == 1 else tuning.trust
        budget = searched + min(ahead, trust * searched)

        # A strategy's first turn may end the search, and its first report may have it split into
        # jobs. If such a turn comes soon, dear set-ups wait for it.
        if self._next_debut < ahead * tuning.trailing_share:
            return min(budget, searched + self._next_debut * tuning.setup_markup)
        return budget

    def _take_setups(self) -> list[Strategy]:
        """Take every set-up that the budget allows. Return the strategies that are on trial."""
        board = self._board
        on_trial = []
        for strategy in self._running:
            for setup in strategy.setups():
                if setup.price > board.setup_budget:
                    continue
                self._trace.charge(strategy.name, setup.take())
                report = strategy.report
                self._trace.set_up(strategy.name, setup.what, board.setup_budget, report.remaining)
                if not report.work:  # The strategy begins afresh.
                    self._held[strategy] = []
                    self._given[strategy] = 0
                self._post_standing()
            if strategy.is_on_trial():
                on_trial.append(strategy)
        board.on_trial = bool(on_trial)
        return on_trial

    def _release_solutions(self) -> list[Rows]:
        """The solutions to give out now. So that none comes twice, all come from one strategy."""
        if len(self._running) > 1:
            lister = self._choose_lister()
            if lister is None:
                return []
            self._keep_running([lister])
            self._board.may_restart = False
            self._held = defaultdict(list, {lister: self._held[lister]})
            self._trace.note(f"{lister.name} lists the solutions, alone")
        return self._held.pop(self._running[0], [])

    def _choose_lister(self) -> Strategy | None:
        """The strategy that is to list all the solutions, or None if it is too early to choose.

        It is the leader, a turn after the first find: by then a better one may have been set up.
        If the leader is slow to find any solution, it is whichever strategy has the most.
        """
        searched = self._board.searched
        if searched <= self._first_find:
            return None
        if self._held[self._leader]:
            return self._leader
        if searched <= _WAIT_FOR_LEADER * self._first_find:
            return None
        return max(self._running, key=_total_of)

    def _ask_dues(self) -> dict[Strategy, float]:
        """When each strategy is due. This also notes when the next first turn is."""
        dues = {strategy: strategy.due() for strategy in self._running}
        debuts = [due for strategy, due in dues.items() if not strategy.report.work]
        self._next_debut = min(debuts, default=math.inf)
        return dues
