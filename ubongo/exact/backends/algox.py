"""Knuth's Algorithm X in plain Python: the readable reference, and the one that runs anywhere.

    Choose the item with the fewest options left. If no item is left, that is a solution.
    For each of its options: take it, hide the options that now clash, go deeper, and undo.

An item may allow several options here, so it hides the others only when it is full; a colour hides
only the other colours. Where an item needs some of its options, the choice is to take the first or
to leave it out. A stack stands in for recursion, so that depth is no limit.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass

import numpy as np

from ubongo.exact.portfolio.strategy import Strategy
from ubongo.exact.strategies.algox.matrix import Matrix, matrix_of
from ubongo.exact.strategies.provers.strategy import Parity
from ubongo.exact.work import Report

from .engine import Engine

_NODES_IN_A_TURN = 50


@dataclass(slots=True)
class _Choice:
    """One level of the search."""

    options: list[int]  # To leave option k out is written ~k.
    tried: int = 0

    @property
    def in_hand(self) -> int:
        return self.options[self.tried - 1]


def _nodes(matrix: Matrix, stack: list[_Choice]) -> Iterator[bool]:
    """Visit each node of the search, and say whether the choices on the stack are a solution."""
    while True:
        options = matrix.fewest_options()
        yield options is None
        stack.append(_Choice(options or []))
        matrix.control.check()
        while stack[-1].tried == len(stack[-1].options):
            stack.pop()
            if not stack:
                return
            matrix.take_back(stack[-1].in_hand)
        stack[-1].tried += 1
        matrix.take(stack[-1].in_hand)


class AlgorithmX(Strategy):
    name, matrix = "algox", staticmethod(matrix_of)

    def steps(self) -> Generator[Report, None, None]:
        problem, stack = self.problem, list[_Choice]()
        work, total, found = 20 * len(problem.entries), 0, []
        for visited, is_solution in enumerate(_nodes(self.matrix(problem, self.control), stack), 1):
            work, total = work + 700 + 6 * problem.n_items, total + is_solution
            if is_solution and self.goal.listing:
                found.append(np.array([[c.in_hand for c in stack if c.in_hand >= 0]], np.int64))
            if self.goal.is_met_by(total):
                break
            if visited % _NODES_IN_A_TURN == 0:
                done = _fraction_done(stack)
                yield Report(work, total, found, work * (1 - done) / max(done, 1e-6), done)
                found = []
        yield Report(work, total, found, done=True)


ENGINE = Engine("algox", strategies=(AlgorithmX, Parity))


def _fraction_done(stack: list[_Choice]) -> float:
    """An estimate from the top levels, as if all branches were of one size."""
    done, share = 0.0, 1.0
    for choice in stack[:100]:
        share /= len(choice.options)
        done += share * (choice.tried - 1)
    return done
