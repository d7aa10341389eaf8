"""The adapter through which the library uses any backend.

A backend searches either by a portfolio of strategies or by methods of its own. `Engine.search`
hides the difference: it yields reports, rewrites a problem that the backend cannot take, and checks
the solutions of another package.
"""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing, nullcontext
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

# Solutions are kept, to notice one that comes twice, until they hold this many options in all.
_REMEMBERED_OPTIONS = 2**18

_MOST_FEATURES = 100  # A longer list of a backend's features is refused, as it may be endless.


class WrongSolution(BackendError):
    """A backend has yielded something that is no solution, or one that it had yielded before."""


@dataclass(frozen=True)
class Engine:
    """What a backend can do, and whether its solutions are `trusted` or must be checked.

    `solutions`, `count`, `batch`, `prepare` and `features` are as in `Backend`; a batch may have
    None for a task that it leaves to a full search. Only built-in backends have the rest:

    - `first` finds one solution, or None, in a way that suits that better than listing.
    - `strategies` take the place of `solutions`, `count` and `first`. To iterate over them may
      import numba, but to ask whether there are any, or whether one is among them, does not.
    - `schedule` runs the strategies, by the numbers in `tuning`. It takes the arguments of the
      scheduler's function of that name, and may wrap it, as to limit its work or to time it.
    - `stand_in` is another engine, which counts whenever this one waits for a compile.
    - `counts_by_branches` says whether a long count gains from a job for each branch of its tree.
      If not, it is split only by symmetry.
    """

    name: str
    solutions: Callable[[ExactCover, Control], Iterable[Sequence[int]]] | None = None
    trusted: bool = True
    count: Callable[[ExactCover, Control, int | None], int] | None = None
    batch: Callable[[ExactCover, Rows, Rows, Control], Iterable[Tally | None]] | None = None
    prepare: Callable[[Control], object] | None = None
    first: Callable[[ExactCover, Control], Sequence[int] | None] | None = None
    strategies: Collection[type[Strategy]] = ()
    schedule: Callable[..., Generator[Report, None, None]] = schedule
    tuning: Tuning = field(default_factory=Tuning)
    trace_level: int = logging.DEBUG
    features: frozenset[Feature] = ALL_FEATURES
    stand_in: Engine | None = None
    counts_by_branches: bool = True

    @classmethod
    def of(cls, backend: Backend) -> Engine:
        """The adapter for another package's backend."""
        declared = getattr(backend, "problem_features", USUAL_FEATURES)
        listed = checks.listed(declared, _MOST_FEATURES, "problem_features of a backend")
        features = frozenset(listed)
        if strange := features - ALL_FEATURES:
            raise unknown("problem feature", next(iter(strange)), sorted(ALL_FEATURES))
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
        """Let the backend do any one-time work now. Another package's is off the clock."""
        if self.prepare:
            with nullcontext() if self.trusted else control.paused():
                self.prepare(control)

    def for_job(self, number: float) -> Engine:
        """The engine for a long search's job of this number. Only job 0 is traced in full."""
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
        """Every solution, unchecked. Closing this closes the backend's own iterator too."""
        if self.solutions and not rewriting.needs_rewriting(problem, self.features):
            yield from self.solutions(problem, control)
            return
        with closing(self.search(problem, Goal(listing=True), control)) as reports:
            for report in reports:
                for rows in report.solutions:
                    yield from rows.tolist()

    def _by_methods(self, problem: ExactCover, goal: Goal, control: Control) -> Iterator[Report]:
        """Search by the backend's `count`, `first` or `solutions`. The reports have no work."""
        total = 0
        if self.count and not goal.listing:
            total = int(self.count(problem, control, goal.limit))
        elif self.first and goal.limit == 1:
            found = self.first(problem, control)
            if found is not None:
                total = 1
                yield Report.of_one(0, total, found)
        else:
            seen: set[frozenset[int]] = set()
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
        """Search a form of the problem that the backend takes, and translate its solutions."""
        try:
            plain = rewriting.rewritten(problem, self.features, control)
        except Unsupported as error:
            raise Unsupported(f"backend {self.name!r} cannot be used: {error}") from None
        # The solutions are about to be used as indices, so another package's are checked even if
        # the caller trusts them. Of the backends that have methods, only our own have `first`.
        is_ours = self.trusted and bool(self.first)
        engine = replace(self, trusted=is_ours, features=ALL_FEATURES)
        with closing(engine.search(plain.problem, goal, control)) as reports:
            for report in reports:
                restored: list[Rows] = []
                for rows in report.solutions:
                    restored += plain.restored(rows)
                yield report._replace(solutions=restored)

    def _check(
        self, problem: ExactCover, solution: Sequence[int], seen: set[frozenset[int]]
    ) -> None:
        """Raise `WrongSolution` unless this is a solution that is not in `seen`, and add it."""
        if not problem.is_solution(solution):
            flaw = f"{brief(solution)}: {_flaw(problem, solution)}"
            raise WrongSolution(f"backend {self.name!r} gave a wrong solution: {flaw}")
        options = frozenset(solution)
        if options in seen:
            raise WrongSolution(f"backend {self.name!r} gave a solution twice: {brief(solution)}")
        if len(seen) * len(options) < _REMEMBERED_OPTIONS:
            seen.add(options)


def _flaw(problem: ExactCover, solution: Sequence[int]) -> str:
    """Why these options are no solution, in words for an error message."""
    numbers = set(solution)
    options = list(problem.numbered_options())
    if len(numbers) < len(list(solution)) or not numbers.issubset(range(len(options))):
        return f"its options must all differ, and be from 0 to {len(options) - 1}"
    times = Counter(item for number in numbers for item in options[number])
    colored = set(problem.entries[problem.colors > 0].tolist())
    for item, (low, high) in enumerate(zip(problem.low, problem.high, strict=True)):
        if item not in colored and not low <= times[item] <= high:
            label = brief(problem.labels[item])
            return f"the item {label} is covered {plural(times[item], 'time')}"
    return "its colours clash" if colored else "it has an empty option"
