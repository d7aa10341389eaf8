"""Knuth's Algorithm X in plain Python: the readable reference, and the one that runs anywhere.

    Choose the item with the fewest options left. If no item is left, that is a solution.
    For each of its options: take it, hide the options that now clash, go deeper, and undo.

An item may allow several options here, so it hides the others only when it is full; a colour hides
only the other colours. Where an item needs some of its options, the choice is to take the first or
to leave it out. A stack stands in for recursion, so that depth is no limit.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ubongo._base.control import Control
from ubongo._exact import aids
from ubongo._exact.problem import ExactCover

from .engine import Engine
from .matrix import matrix_of
from .protocol import Goal, Slice

_NODE_WORK = 10_000
_NODES_IN_A_SLICE = 50


@dataclass(slots=True)
class _Choice:
    """One level of the search."""

    options: list[int]  # To leave option k out is written ~k.
    tried: int = 0

    @property
    def in_hand(self) -> int:
        return self.options[self.tried - 1]


def _nodes(problem: ExactCover, stack: list[_Choice], control: Control) -> Iterator[bool]:
    """Visit each node of the search, and say whether the choices on the stack are a solution."""
    matrix = matrix_of(problem, control)
    while True:
        options = matrix.fewest_options()
        yield options is None
        stack.append(_Choice(options or []))
        control.check()
        while stack[-1].tried == len(stack[-1].options):
            stack.pop()
            if not stack:
                return
            matrix.take_back(stack[-1].in_hand)
        stack[-1].tried += 1
        matrix.take(stack[-1].in_hand)


def solutions(problem: ExactCover, control: Control) -> Iterator[Sequence[int]]:
    stack: list[_Choice] = []
    for is_solution in _nodes(problem, stack, control):
        if is_solution:
            yield _taken(stack)


def slices(problem: ExactCover, goal: Goal, control: Control) -> Iterator[Slice]:
    stack: list[_Choice] = []
    visited, total, found = 0, 0, []
    for visited, is_solution in enumerate(_nodes(problem, stack, control), 1):
        total += is_solution
        if is_solution and goal.listing:
            found.append(np.array([_taken(stack)], np.int64))
        if goal.is_met_by(total):
            break
        if visited % _NODES_IN_A_SLICE == 0:
            work, done = visited * _NODE_WORK, _fraction_done(stack)
            control.check(done)
            yield Slice(work, total, found, work * (1 - done) / max(done, 1e-6), is_last=False)
            found = []
    yield Slice(visited * _NODE_WORK, total, found)


ENGINE = Engine("algox", solutions, trusted=True, slices=slices, aids=(aids.PARITY,))


def _taken(stack: list[_Choice]) -> list[int]:
    return [option for choice in stack if (option := choice.in_hand) >= 0]


def _fraction_done(stack: list[_Choice]) -> float:
    """An estimate from the top levels, as if all branches were of one size."""
    done, share = 0.0, 1.0
    for choice in stack[:100]:
        share /= len(choice.options)
        done += share * (choice.tried - 1)
    return done
