"""Other ways to settle a search that has long found nothing.

A search can run for ever where a short argument shows that there is no solution, or where a solver
that learns from its mistakes finds one at once. Each aid has a price, in work. It is tried when the
search has done that much, and again with more patience whenever the search has gone four times as
far. Nothing depends on the clock, so every run takes the same course.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from ubongo._base.control import Control

from . import parity, weights
from .backends.protocol import Goal, Slice, Unsettled
from .problem import ExactCover

Outcome: TypeAlias = Sequence[int] | Unsettled | None  # None is a proof that there is no solution.

_LONG_SHOT = 50  # While this many times an aid's price is expected, the search waits for it.
_ORTOOLS_OPTIONS = 500_000  # Its solvers take about a kilobyte for each.


class Aid(NamedTuple):
    attempt: Callable[[ExactCover, float, Control], Outcome]  # Within a budget of work.
    base_price: int
    entry_price: int
    finds: bool = False  # It looks for a solution, so it helps only where one is enough.
    most_options: float = math.inf

    def price(self, problem: ExactCover) -> int:
        return self.base_price + self.entry_price * len(problem.entries)


def _ask_cpsat(problem: ExactCover, budget: float, control: Control) -> Outcome:
    with control.paused():
        from .backends import cpsat
    # Its clock runs slow, and it looks twice.
    return cpsat.first_within(problem, budget / 4, control)


PARITY = Aid(parity.refute, 100_000, 5)
WEIGHTS = Aid(weights.refute, 10_000_000, 100, most_options=_ORTOOLS_OPTIONS)
CPSAT = Aid(_ask_cpsat, 20_000_000, 200, finds=True, most_options=_ORTOOLS_OPTIONS)
BY_ORTOOLS = (WEIGHTS, CPSAT)


def aided(
    slices: Iterator[Slice], aids: Sequence[Aid], problem: ExactCover, goal: Goal, control: Control
) -> Iterator[Slice]:
    """A search's slices, cut short if an aid settles it."""
    fitting = (aid for aid in aids if problem.n_options <= aid.most_options)
    due = {aid: aid.price(problem) for aid in fitting if goal.limit == 1 or not aid.finds}
    for latest in slices:
        if latest.total or not due:
            yield latest
            yield from slices
            return
        # Splitting the problem now would have every part pay for the same proof.
        waiting = latest.divisible > _LONG_SHOT * min(due.values()) and any(
            work == aid.price(problem) for aid, work in due.items()
        )
        yield latest._replace(divisible=0.0) if waiting else latest
        for aid in [aid for aid, work in due.items() if work <= latest.work and not latest.is_last]:
            # The budget grows more slowly than the search, which may simply be a long one.
            outcome = aid.attempt(problem, 2 * math.sqrt(latest.work * aid.price(problem)), control)
            if outcome is Unsettled.OUT_OF_BUDGET:
                due[aid] = 4 * latest.work
            elif outcome is Unsettled.NO_USE:
                del due[aid]
            else:
                yield (
                    Slice(latest.work, 0)
                    if outcome is None
                    else Slice.of_one(latest.work, 1, outcome)
                )
                return
