"""`cheapest`: put a cost on each option, and have `exact/cheapest.py` find the least total."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, overload

from ubongo.base import checks
from ubongo.base.arrays import chunked
from ubongo.base.control import Cancel, Control, OnProgress, watched
from ubongo.base.errors import InvalidType, InvalidValue
from ubongo.base.wording import brief
from ubongo.exact.backends.registry import DEFAULT, resolve
from ubongo.exact.cheapest import least
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.subject import Solution, Subject
from ubongo.model.cover import Cover
from ubongo.model.placement import Placement
from ubongo.model.puzzle import Puzzle

from .subjects import subject_of

_DECODED_AT_ONCE = 4096  # Options become placements in batches, so that the call can be stopped.


@overload
def cheapest(
    puzzle: Puzzle,
    cost: Callable[[Placement], int],
    *,
    timeout: float | None = ...,
    workers: int = ...,
    cancel: Cancel | None = ...,
    progress: OnProgress | None = ...,
) -> Cover | None: ...
@overload
def cheapest(
    puzzle: ExactCover,
    cost: Callable[[int], int] | None = ...,
    *,
    timeout: float | None = ...,
    workers: int = ...,
    cancel: Cancel | None = ...,
    progress: OnProgress | None = ...,
) -> Solution | None: ...
def cheapest(
    puzzle: Puzzle | ExactCover,
    cost: Callable[[Any], int] | None = None,
    *,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> Cover | Solution | None:
    """A cover whose total of `cost(placement)` is proved least, or None if there is no cover.

    A cost is a whole number, and may be negative. For an `ExactCover`, `cost` is given an option's
    number, and defaults to the problem's own `costs`. If time runs out there is no answer.

    >>> cheapest(ExactCover(["ab", "a", "b"], costs=[100, 5, 5]))
    (1, 2)
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    if cost is not None and not callable(cost):
        raise InvalidType(f"the cost must be a function of a placement, not {brief(cost)}")
    subject = subject_of(puzzle, control)
    costs = subject.problem.costs if cost is None else _costs_by(cost, subject, control)
    if costs is None:
        raise InvalidValue("cheapest needs a cost function, or an ExactCover that has costs")
    found = least(subject, costs, resolve(DEFAULT, control), control)
    answer: Cover | Solution | None = None if found is None else subject.answer(sorted(found))
    return answer


def _costs_by(cost: Callable[[Any], int], subject: Subject, control: Control) -> list[int]:
    """Return each option's cost. A gap, which stands for no placement, is free.

    A cost may also be True or False, which count as 1 and 0.
    """
    costs = [0] * subject.problem.n_options
    for options in chunked(range(len(costs)), _DECODED_AT_ONCE):
        for option, part in watched(subject.parts(options).items(), control):
            price = cost(part)
            costs[option] = (
                int(price) if isinstance(price, bool) else checks.integer(price, "a cost")
            )
    return costs
