"""The adapter through which the library uses any backend."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from ubongo._base import checks
from ubongo._base.arrays import Rows
from ubongo._base.control import Control
from ubongo._base.errors import BackendError
from ubongo._base.names import unknown
from ubongo._base.wording import brief
from ubongo._exact.aids import Aid, aided
from ubongo._exact.problem import ExactCover
from ubongo._exact.rewriting import Unsupported, needs_rewriting, rewritten

from .protocol import ALL_FEATURES, USUAL_FEATURES, Backend, Feature, Goal, Slice, Tally

_REMEMBERED_OPTIONS = 2**18  # in the solutions that are kept to notice one that comes twice


class WrongSolution(BackendError):
    """A backend has yielded something that is no solution, or one that it had yielded before."""


@dataclass(frozen=True)
class Engine:
    """What a backend can do, and whether its solutions are taken on trust.

    `solutions`, `count`, `batch`, `prepare` and `features` are as in `Backend`; a batch may have
    None for a task that it leaves to a full search. Only built-in backends have the rest:

    - `first` finds one solution, or None, in a way that suits that better than listing.
    - `slices` searches a little at a time, and says how it is getting on.
    - `aids` are tried beside those slices for as long as they have found nothing.
    """

    name: str
    solutions: Callable[[ExactCover, Control], Iterable[Sequence[int]]]
    trusted: bool
    count: Callable[[ExactCover, Control, int | None], int] | None = None
    batch: Callable[[ExactCover, Rows, Rows, Control], Iterable[Tally | None]] | None = None
    prepare: Callable[[Control], object] | None = None
    first: Callable[[ExactCover, Control], Sequence[int] | None] | None = None
    slices: Callable[[ExactCover, Goal, Control], Iterator[Slice]] | None = None
    aids: tuple[Aid, ...] = ()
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

    def search(
        self, problem: ExactCover, goal: Goal, control: Control
    ) -> Generator[Slice, None, None]:
        """Pursue a goal in the best way that the backend has. The last slice has the total."""
        control.check()
        if needs_rewriting(problem, self.features):
            yield from self._by_rewriting(problem, goal, control)
        elif self.slices:
            yield from aided(self.slices(problem, goal, control), self.aids, problem, goal, control)
        elif self.count and not goal.listing:
            yield Slice(0, int(self.count(problem, control, goal.limit)))
        elif self.first and goal.limit == 1:
            found = self.first(problem, control)
            yield Slice(0, 0) if found is None else Slice.of_one(0, 1, found)
        else:
            yield from self._one_by_one(problem, goal, control)

    def listed(self, problem: ExactCover, control: Control) -> Generator[Sequence[int], None, None]:
        """Just what `solutions` yields. Closing this closes the backend's own iterator too."""
        if not needs_rewriting(problem, self.features):
            yield from self.solutions(problem, control)
            return
        with closing(self._by_rewriting(problem, Goal(listing=True), control)) as slices:
            yield from (row for one in slices for rows in one.solutions for row in rows.tolist())

    def _by_rewriting(
        self, problem: ExactCover, goal: Goal, control: Control
    ) -> Generator[Slice, None, None]:
        try:
            plain = rewritten(problem, self.features, control)
        except Unsupported as error:
            raise Unsupported(f"backend {self.name!r} cannot be used: {error}") from None
        # Another package's solutions are about to be used as indices, so they are always checked.
        is_ours = self.trusted and bool(self.slices or self.first)
        engine = replace(self, trusted=is_ours, features=ALL_FEATURES)
        with closing(engine.search(plain.problem, goal, control)) as slices:
            for latest in slices:
                found = [one for rows in latest.solutions for one in plain.restored(rows)]
                yield latest._replace(solutions=found)

    def _one_by_one(self, problem: ExactCover, goal: Goal, control: Control) -> Iterator[Slice]:
        total, seen = 0, set[frozenset[int]]()
        with closing(self.listed(problem, control)) as solutions:
            for total, solution in enumerate(solutions, 1):
                if not self.trusted:
                    self._check(problem, solution, seen)
                if goal.listing:
                    yield Slice.of_one(0, total, solution)
                if goal.is_met_by(total):
                    break
                control.check()
        yield Slice(0, total)

    def _check(
        self, problem: ExactCover, solution: Sequence[int], seen: set[frozenset[int]]
    ) -> None:
        if not problem.is_solution(solution):
            raise WrongSolution(f"backend {self.name!r} gave a wrong solution: {brief(solution)}")
        options = frozenset(solution)
        if options in seen:
            raise WrongSolution(f"backend {self.name!r} gave a solution twice: {brief(solution)}")
        if len(seen) * len(options) < _REMEMBERED_OPTIONS:
            seen.add(options)
