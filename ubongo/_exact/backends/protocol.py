"""What a backend must have, and the fallbacks for the faster ways that it may have."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import Protocol, TypeAlias, runtime_checkable

import numpy as np

from ubongo._base.control import Control
from ubongo._base.errors import BackendError
from ubongo._base.limits import brief
from ubongo._exact.problem import ExactCover, Ints

Tally: TypeAlias = tuple[int, Sequence[int] | None]  # A count, and one solution if there is any.


@runtime_checkable
class Backend(Protocol):
    """A solver of exact-cover problems. `name` and `solutions` are all that it must have.

    It may also have these, which the library then uses in place of its own fallbacks:

    - `count(problem, control, limit)`: the number of solutions, or any number from `limit` up.
    - `batch(problem, low, high, control)`: for each row of the two arrays of bounds, a pair of
      the number of solutions and one of them, or `(0, None)`. An option that a row does not forbid
      holds an exactly-once item under that row.
    - `prepare(control)`: do any one-time import or compile now.
    """

    @property
    def name(self) -> str:
        """What the backend is called in reports."""

    def solutions(self, problem: ExactCover, control: Control) -> Iterator[Sequence[int]]:
        """Yield each solution's option numbers once, and call `control.check()` often."""


def prepare(backend: Backend, control: Control) -> None:
    """Let the backend do any one-time work now, off the clock."""
    if hasattr(backend, "prepare"):
        with control.paused():
            backend.prepare(control)


def solutions_of(
    backend: Backend, problem: ExactCover, control: Control, *, raw: bool = False
) -> Generator[Sequence[int], None, None]:
    """The backend's solutions. Closing this closes the backend's own iterator too.

    Those of another package's backend are checked, unless the caller wants to judge them `raw`.
    """
    control.check()
    if raw or type(backend).__module__.startswith("ubongo."):
        yield from backend.solutions(problem, control)
        return
    with closing(solutions_of(backend, problem, control, raw=True)) as solutions:
        for solution in solutions:
            if not problem.is_solution(solution):
                raise BackendError(
                    f"backend {backend.name!r} gave a wrong solution: {brief(solution)}"
                )
            yield solution


def rows_of(
    backend: Backend, problem: ExactCover, length: int, control: Control
) -> Generator[Ints, None, None]:
    """Solutions that all have this many options, as the rows of arrays."""
    control.check()
    if hasattr(backend, "_solution_rows"):
        yield from backend._solution_rows(problem, control)
        return
    with closing(solutions_of(backend, problem, control)) as solutions:
        while some := [list(found) for found in islice(control._watch(solutions), 256)]:
            yield np.array(some, np.int64).reshape(len(some), length)


def first_of(backend: Backend, problem: ExactCover, control: Control) -> Sequence[int] | None:
    """One solution, or None if there is none."""
    with closing(solutions_of(backend, problem, control)) as solutions:
        return next(solutions, None)


def count_of(backend: Backend, problem: ExactCover, control: Control, limit: int | None) -> int:
    """The number of solutions, or any number from `limit` up."""
    control.check()
    if hasattr(backend, "count"):
        return int(backend.count(problem, control, limit))
    return _tally(solutions_of(backend, problem, control), control, limit)[0]


def batch_of(
    backend: Backend, problem: ExactCover, low: Ints, high: Ints, control: Control
) -> list[Tally]:
    """A tally for each row of bounds."""
    control.check()
    if hasattr(backend, "batch"):
        return list(backend.batch(problem, low, high, control))
    return [tally_of(backend, problem, *pair, control) for pair in zip(low, high, strict=True)]


def tally_of(
    backend: Backend, problem: ExactCover, low: Ints, high: Ints, control: Control
) -> Tally:
    """The number of solutions under these bounds, and one of them."""
    task, options = problem._bounded(low, high)
    solutions = solutions_of(backend, task, control, raw=True)
    if hasattr(backend, "count"):
        total = count_of(backend, task, control, None)
        first = _tally(solutions, control, 1)[1] if total else None
    else:
        total, first = _tally(solutions, control, None)
    if first is None or not all(0 <= option < len(options) for option in first):
        return total, None
    return total, options[list(first)].tolist()


def _tally(
    solutions: Generator[Sequence[int], None, None], control: Control, limit: int | None
) -> Tally:
    total, first = 0, None
    with closing(solutions):
        for total, solution in enumerate(solutions, 1):
            if first is None:
                first = tuple(solution)
            if total == limit:
                break
            control.check()
    return total, first
