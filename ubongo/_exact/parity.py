"""A proof by parity that a problem has no solution.

Each item whose bounds are equal gives an equation: the chosen options that hold it add up to that
number. If some of these equations, added modulo 2, say that 0 is 1, there is no solution. On a
board that is a colouring argument. Gaussian elimination finds one if there is one.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ubongo._base.control import Control

from .backends.protocol import Unsettled
from .problem import ExactCover, exactly_once, owners_of

_MOST_BITS = 2**30  # in all the equations
_BITS_PER_WORK = 500  # in the sum of two equations, beyond its fixed cost...
_SUM_WORK = 10  # ...which is this


def refute(problem: ExactCover, budget: float, control: Control) -> Unsettled | None:
    """None if it is proved that there is no solution."""
    if problem.n_items * problem.n_options > _MOST_BITS:
        return Unsettled.NO_USE
    by_top_bit: dict[int, int] = {}
    for equation in _equations(problem):
        control.check()
        while (top := equation.bit_length()) in by_top_bit:
            equation ^= by_top_bit[top]
            budget -= _SUM_WORK + top // _BITS_PER_WORK
        if equation == 1:
            return None
        if equation:
            by_top_bit[top] = equation
        if budget < 0:
            return Unsettled.OUT_OF_BUDGET
    return Unsettled.NO_USE


def _equations(problem: ExactCover) -> Iterator[int]:
    """Each as an integer: bit 0 is the sum, and bit k + 1 says whether option k is a term."""
    owners, once = owners_of(problem), exactly_once(problem)
    # The exactly-once items give one more, once it is divided by what the options' shares of them
    # have in common. For tiles of one size it is their number, which the area implies.
    shares = np.bincount(owners[once[problem.entries]], minlength=problem.n_options)
    divisor = int(np.gcd.reduce(shares)) or 1
    total, left_over = divmod(int(once.sum()), divisor)
    terms = np.packbits(shares // divisor % 2, bitorder="little")
    yield 1 if left_over else int.from_bytes(terms.tobytes(), "little") << 1 | total % 2

    matrix = np.zeros((problem.n_items, problem.n_options // 8 + 1), np.uint8)
    places = problem.entries * matrix.shape[1] + (owners >> 3)
    np.add.at(matrix.reshape(-1), places, (1 << (owners & 7)).astype(np.uint8))
    for item in np.flatnonzero(problem.low == problem.high).tolist():
        yield int.from_bytes(matrix[item].tobytes(), "little") << 1 | problem.low.item(item) % 2
