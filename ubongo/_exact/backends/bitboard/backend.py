"""The `bitboard` backend, as the library sees it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ubongo._base.control import Control
from ubongo._exact import aids
from ubongo._exact.backends.engine import Engine
from ubongo._exact.backends.protocol import USUAL_FEATURES, Goal, Slice
from ubongo._exact.problem import ExactCover, extras_of
from ubongo._exact.rewriting import rewritten

from . import dense, order, scan, sparse, sweep, tables
from .race import Race
from .restarts import RESTARTS

_REWRITE_PRICE = 100  # for each entry
_REWRITE_SHARE = 16  # It gets one part in this many of the work.


def slices(problem: ExactCover, goal: Goal, control: Control) -> Iterator[Slice]:
    own, extras = Race(problem, goal, control).slices(), extras_of(problem)
    if extras and not extras.palette and not goal.listing:
        return _beside_a_rewrite(own, problem, goal, control)
    return own


def _beside_a_rewrite(
    own: Iterator[Slice], problem: ExactCover, goal: Goal, control: Control
) -> Iterator[Slice]:
    """A count with multiplicities. In the form that all the kernels take, a memo may be faster."""

    def rewrite() -> Iterator[Slice]:
        yield from Race(rewritten(problem, USUAL_FEATURES, control).problem, goal, control).slices()

    other, price, rival = rewrite(), _REWRITE_PRICE * len(problem.entries), Slice(0, 0)
    for latest in own:
        while not latest.is_last and latest.work > _REWRITE_SHARE * (price + rival.work):
            if (rival := next(other)).is_last:
                yield Slice(latest.work, rival.total)
                return
        yield latest if rival.divisible else latest._replace(divisible=0.0)  # For the memo's sake.


def solutions(problem: ExactCover, control: Control) -> Iterator[Sequence[int]]:
    for latest in slices(problem, Goal(listing=True), control):
        for rows in latest.solutions:
            yield from rows.tolist()


def prepare(control: Control) -> None:
    for module in (dense, sparse, order, tables, scan, sweep):
        for kernel in module.KERNELS:
            kernel.load(control)


ENGINE = Engine(
    "bitboard",
    solutions,
    trusted=True,
    batch=dense.short_tallies,
    prepare=prepare,
    slices=slices,
    aids=(aids.PARITY, RESTARTS),
)
