"""The adapter through which the library uses any backend."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from ubongo.base import checks
from ubongo.base.arrays import Rows
from ubongo.base.control import Control
from ubongo.base.errors import BackendError
from ubongo.base.names import unknown
from ubongo.base.wording import brief, plural
from ubongo.exact.portfolio.scheduler import schedule
from ubongo.exact.portfolio.strategy import Strategy
from ubongo.exact.portfolio.trace import DETAIL, Trace
from ubongo.exact.portfolio.tuning import Tuning
from ubongo.exact.problem import rewriting
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.problem.rewriting import ALL_FEATURES, USUAL_FEATURES, Feature, Unsupported
from ubongo.exact.work import Goal, Report, Tally

from .protocol import Backend

_REMEMBERED_OPTIONS = 2**18  # in the solutions that are kept to notice one that comes twice


class WrongSolution(BackendError):
    """A backend has yielded something that is no solution, or one that it had yielded before."""


@dataclass(frozen=True)
class Engine:
    """What a backend can do, and whether its solutions are taken on trust.

    `solutions`, `count`, `batch`, `prepare` and `features` are as in `Backend`; a batch may have
    None for a task that it leaves to a full search. Only built-in backends have the rest:

    - `first` finds one solution, or None, in a way that suits that better than listing.
    - `strategies` take the place of all those methods but `batch`. `schedule` runs them.
    """

    name: str
    solutions: Callable[[ExactCover, Control], Iterable[Sequence[int]]] | None = None
    trusted: bool = True
    count: Callable[[ExactCover, Control, int | None], int] | None = None
    batch: Callable[[ExactCover, Rows, Rows, Control], Iterable[Tally | None]] | None = None
    prepare: Callable[[Control], object] | None = None
    first: Callable[[ExactCover, Control], Sequence[int] | None] | None = None
    strategies: tuple[type[Strategy], ...] = ()
    schedule: Callable[..., Generator[Report, None, None]] = schedule
    tuning: Tuning = field(default_factory=Tuning)
    trace_level: int = logging.DEBUG
    features: frozenset[Feature] = ALL_FEATURES

    @classmethod
    def of(cls, backend: Backend) -> Engine:
        """The adapter for another package's backend."""
        declared = getattr(backend, "problem_features", USUAL_FEATURES)
        features = frozenset(checks.listed(declared, 100, "problem_features of a backend"))
        for feature in features - ALL_FEATURES:
            raise unknown("problem feature", feature, sorted(ALL_FEATURES))
        return cls(
            backend.name,
            backend.solutions,
            trusted=False,
            count=getattr(backend, "count", None),
            batch=getattr(backend, "batch", None) if "bounds" in features else None,
            features=features,
            prepare=getattr(backend, "prepare", None),
        )

    def warm_up(self, control: Control) -> None:
        """Let the backend do any one-time work now, off the clock."""
        if self.prepare:
            with control.paused():
                self.prepare(control)

    def for_job(self, number: float) -> Engine:
        """Of a long search's jobs, only the first is traced in full."""
        return replace(self, trace_level=DETAIL) if number else self

    def search(
        self, problem: ExactCover, goal: Goal, control: Control
    ) -> Generator[Report, None, None]:
        """Pursue a goal in the best way that the backend has. The last report has the total."""
        control.check()
        if rewriting.needs_rewriting(problem, self.features):
            yield from self._by_rewriting(problem, goal, control)
            return
        with closing(Trace(control, self.trace_level)) as trace:
            trace.begin(self.name, problem, goal)
            if self.strategies:
                yield from self.schedule(self.strategies, problem, goal, self.tuning, trace)
                return
            try:
                for report in self._by_methods(problem, goal, control):
                    if report.done or goal.is_met_by(report.total):
                        trace.finisher = self.name
                    yield report
            finally:
                trace.charge(self.name, 0)

    def listed(self, problem: ExactCover, control: Control) -> Generator[Sequence[int], None, None]:
        """Just what `solutions` yields. Closing this closes the backend's own iterator too."""
        if self.solutions and not rewriting.needs_rewriting(problem, self.features):
            yield from self.solutions(problem, control)
            return
        with closing(self.search(problem, Goal(listing=True), control)) as reports:
            yield from (row for one in reports for rows in one.solutions for row in rows.tolist())

    def _by_methods(self, problem: ExactCover, goal: Goal, control: Control) -> Iterator[Report]:
        total, seen = 0, set[frozenset[int]]()
        if self.count and not goal.listing:
            total = int(self.count(problem, control, goal.limit))
        elif self.first and goal.limit == 1:
            if (found := self.first(problem, control)) is not None:
                yield Report.of_one(0, total := 1, found)
        else:
            with closing(self.listed(problem, control)) as solutions:
                for total, solution in enumerate(solutions, 1):
                    if not self.trusted:
                        self._check(problem, solution, seen)
                    if goal.listing:
                        yield Report.of_one(0, total, solution)
                    if goal.is_met_by(total):
                        break
                    control.check()
        yield Report(0, total, done=True)

    def _by_rewriting(
        self, problem: ExactCover, goal: Goal, control: Control
    ) -> Generator[Report, None, None]:
        try:
            plain = rewriting.rewritten(problem, self.features, control)
        except Unsupported as error:
            raise Unsupported(f"backend {self.name!r} cannot be used: {error}") from None
        # Another package's solutions are about to be used as indices, so they are always checked.
        is_ours = self.trusted and bool(self.first)
        engine = replace(self, trusted=is_ours, features=ALL_FEATURES)
        with closing(engine.search(plain.problem, goal, control)) as reports:
            for latest in reports:
                found = [one for rows in latest.solutions for one in plain.restored(rows)]
                yield latest._replace(solutions=found)

    def _check(
        self, problem: ExactCover, solution: Sequence[int], seen: set[frozenset[int]]
    ) -> None:
        if not problem.is_solution(solution):
            flaw = f"{brief(solution)}: {_flaw(problem, solution)}"
            raise WrongSolution(f"backend {self.name!r} gave a wrong solution: {flaw}")
        options = frozenset(solution)
        if options in seen:
            raise WrongSolution(f"backend {self.name!r} gave a solution twice: {brief(solution)}")
        if len(seen) * len(options) < _REMEMBERED_OPTIONS:
            seen.add(options)


def _flaw(problem: ExactCover, solution: Sequence[int]) -> str:
    """Why these options are no solution."""
    numbers, labels, options = set(solution), problem.labels, list(problem.numbered_options())
    if len(numbers) < len(list(solution)) or not numbers.issubset(range(len(options))):
        return f"its options must all differ, and be from 0 to {len(options) - 1}"
    times = Counter(item for number in numbers for item in options[number])
    colored = set(problem.entries[problem.colors > 0].tolist())
    for item, (low, high) in enumerate(zip(problem.low, problem.high, strict=True)):
        if item not in colored and not low <= times[item] <= high:
            return f"the item {brief(labels[item])} is covered {plural(times[item], 'time')}"
    return "its colours clash" if colored else "it has an empty option"
