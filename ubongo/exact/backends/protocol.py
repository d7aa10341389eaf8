"""What a backend must have."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Protocol, runtime_checkable

from ubongo.base.control import Control
from ubongo.exact.problem.exact_cover import ExactCover


@runtime_checkable
class Backend(Protocol):
    """A solver of exact-cover problems. `name` and `solutions` are all that it must have.

    It may also have these, which the library then uses in place of its own fallbacks:

    - `count(problem, control, limit)`: the number of solutions, or any number from `limit` up.
    - `batch(problem, low, high, control)`: for each row of the two arrays of bounds, a pair of
      the number of solutions and one of them, or `(0, None)`. An option that a row does not forbid
      holds an exactly-once item under that row.
    - `prepare(control)`: do any one-time import or compile now.
    - `problem_features`: the set of what its problems may have, by default "secondary" items and
      other "bounds". It may leave those out, or add "colors", and "multiplicities" for options with
      no exactly-once item. A problem that has more is rewritten for it, where that can be done.
    """

    @property
    def name(self) -> str:
        """What the backend is called in reports."""

    def solutions(self, problem: ExactCover, control: Control) -> Iterator[Sequence[int]]:
        """Yield each solution's option numbers once, and call `control.check()` often."""
