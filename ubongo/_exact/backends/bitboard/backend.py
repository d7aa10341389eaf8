"""The `bitboard` backend, as the library sees it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ubongo._base.control import Control
from ubongo._exact import aids
from ubongo._exact.backends.engine import Engine
from ubongo._exact.backends.protocol import Goal, Slice
from ubongo._exact.problem import ExactCover

from . import dense, order, scan, sparse, sweep, tables
from .race import Race


def slices(problem: ExactCover, goal: Goal, control: Control) -> Iterator[Slice]:
    return Race(problem, goal, control).slices()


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
    aids=(aids.PARITY,),
)
