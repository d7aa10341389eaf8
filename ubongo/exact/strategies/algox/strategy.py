"""Knuth's Algorithm X.

    Choose the item with the fewest options left. If no item is left, that is a solution.
    For each of its options: take it, hide the options that now clash, go deeper, and undo.

An item may allow several options here, so it hides the others only when it is full; a colour hides
only the other colours. Where an item needs some of its options, the choice is to take the first or
to leave it out. A stack stands in for recursion, so that depth is no limit.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass

import numpy as np

from ubongo.base.arrays import Rows
from ubongo.exact.portfolio.strategy import Strategy
from ubongo.exact.work import Report

from .matrix import Matrix, matrix_of

# A turn of so many nodes outweighs the scheduler's own cost, and still gives solutions promptly.
_NODES_IN_A_TURN = 50

# These convert plain Python's steps to work, so that a unit takes as long as in the kernels.
# benchmarks/work_units.py checks them.
_SETUP_WORK_PER_ENTRY = 20
_NODE_WORK = 700
_NODE_WORK_PER_ITEM = 6

# Levels deeper than this add next to nothing to the fraction that is done.
_LEVELS_TO_ESTIMATE = 100
# The fraction is taken to be at least this, so that the work expected is finite from the start.
_LEAST_FRACTION = 1e-6


@dataclass(slots=True)
class _Level:
    """One level of the search: its choices, as `Matrix.take` takes them, and how many are tried."""

    choices: list[int]
    tried: int = 0

    @property
    def in_hand(self) -> int:
        """The choice that is being tried."""
        return self.choices[self.tried - 1]


def _nodes(matrix: Matrix, stack: list[_Level]) -> Iterator[bool]:
    """Visit each node of the search, and say whether the choices on the stack are a solution."""
    while True:
        choices = matrix.next_choices()
        yield choices is None
        stack.append(_Level(choices or []))
        matrix.control.check()
        while stack[-1].tried == len(stack[-1].choices):
            stack.pop()
            if not stack:
                return
            matrix.take_back(stack[-1].in_hand)
        stack[-1].tried += 1
        matrix.take(stack[-1].in_hand)


class AlgorithmX(Strategy):
    """Runs that search in turns, and reports its solutions and its work."""

    name = "algox"
    matrix = staticmethod(matrix_of)  # A test may put one kind of matrix here.

    def steps(self) -> Generator[Report, None, None]:
        matrix = self.matrix(self.problem, self.control)
        stack: list[_Level] = []
        work = _SETUP_WORK_PER_ENTRY * len(self.problem.entries)
        node_work = _NODE_WORK + _NODE_WORK_PER_ITEM * self.problem.n_items
        total = 0
        solutions = []
        for visited, is_solution in enumerate(_nodes(matrix, stack), 1):
            work += node_work
            if is_solution:
                total += 1
                if self.goal.listing:
                    solutions.append(_solution_on(stack))
            if self.goal.is_met_by(total):
                break
            if visited % _NODES_IN_A_TURN == 0:
                fraction = _fraction_done(stack)
                remaining = work * (1 - fraction) / max(fraction, _LEAST_FRACTION)
                yield Report(work, total, solutions, remaining, fraction)
                solutions = []
        yield Report(work, total, solutions, done=True)


def _solution_on(stack: list[_Level]) -> Rows:
    """The options that have been taken, as an array of one row."""
    return np.array([[level.in_hand for level in stack if level.in_hand >= 0]], np.int64)


def _fraction_done(stack: list[_Level]) -> float:
    """An estimate of how much of the tree is done, as if all branches were of one size."""
    fraction = 0.0
    branch_share = 1.0
    for level in stack[:_LEVELS_TO_ESTIMATE]:
        branch_share /= len(level.choices)
        fraction += branch_share * (level.tried - 1)
    return fraction
