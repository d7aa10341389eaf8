"""`bitboard`, with the long counts that its scan would make without a memo handed to the GPU."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ubongo._base.control import Control
from ubongo._exact.aids import PARITY
from ubongo._exact.backends.bitboard import backend as bitboard
from ubongo._exact.backends.bitboard.race import Race
from ubongo._exact.backends.protocol import Goal, Slice
from ubongo._exact.problem import ExactCover, extras_of

from . import search

WORTH_A_GPU = 2_000_000  # A shorter search would be over before the GPU was full.


def slices(problem: ExactCover, goal: Goal, control: Control) -> Iterator[Slice]:
    if goal.listing or goal.limit or extras_of(problem):
        yield from bitboard.slices(problem, goal, control)
        return
    race, is_ripe = Race(problem, goal, control), False
    for latest in race.slices():
        yield latest
        if is_ripe and latest.divisible > WORTH_A_GPU and (tables := race.tables()):
            yield from search.count(tables, latest.work, control)
            return
        # Once parity has had its turn, the library may split the problem by its symmetry.
        is_ripe = latest.work >= PARITY.price(problem)


ENGINE = replace(bitboard.ENGINE, name="cuda", slices=slices)
