"""A proof by parity that a problem has no solution.

Each item whose bounds are equal gives an equation: the chosen options that hold it add up to that
number. If some of these equations, added modulo 2, say that 0 is 1, there is no solution. On a
board that is a colouring argument. Gaussian elimination finds one if there is one.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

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
    equations = chain([_implied_equation(problem)], _equations(problem).values())
    for total in _empty_sums(equations, 0, budget, control):
        if total:
            return total if isinstance(total, Unsettled) else None
    return Unsettled.NO_USE


def colourings(
    problem: ExactCover, budget: float, control: Control
) -> tuple[int, list[int]] | None:
    """Items whose equations add up to 0 = 1, as bits; and other sets, which add up to 0 = 0."""
    if (items := problem.n_items) * (items + problem.n_options) > _MOST_BITS:
        return None
    equations = (equation << items | 1 << item for item, equation in _equations(problem).items())
    sums = [s for s in _empty_sums(equations, items, budget, control) if isinstance(s, int)]
    if not (proof := next((total for total in sums if total >> items), 0)):
        return None
    neutral = [total ^ proof if total >> items else total for total in sums if total != proof]
    return proof ^ 1 << items, neutral


def _empty_sums(
    equations: Iterable[int], notes: int, budget: float, control: Control
) -> Iterator[int | Unsettled]:
    """The sums of equations in which no term is left. Each has so many low bits of `notes`."""
    by_top_bit: dict[int, int] = {}
    for equation in equations:
        control.check()
        while (top := equation.bit_length()) in by_top_bit:
            equation ^= by_top_bit[top]
            budget -= _SUM_WORK + top // _BITS_PER_WORK
        if top > notes + 1:
            by_top_bit[top] = equation
        else:
            yield equation
        if budget < 0:
            yield Unsettled.OUT_OF_BUDGET
            return


def _equations(problem: ExactCover) -> dict[int, int]:
    """By item, as an integer: bit 0 is the sum, and bit k + 1 says whether option k is a term."""
    owners = owners_of(problem)
    matrix = np.zeros((problem.n_items, problem.n_options // 8 + 1), np.uint8)
    places = problem.entries * matrix.shape[1] + (owners >> 3)
    np.add.at(matrix.reshape(-1), places, (1 << (owners & 7)).astype(np.uint8))
    return {
        item: int.from_bytes(matrix[item].tobytes(), "little") << 1 | problem.low.item(item) % 2
        for item in np.flatnonzero(problem.low == problem.high).tolist()
    }


def _implied_equation(problem: ExactCover) -> int:
    """The sum of the exactly-once items, divided by what the options' shares have in common.

    For tiles of one size it gives their number, which the area implies.
    """
    once = exactly_once(problem)
    shares = np.bincount(owners_of(problem)[once[problem.entries]], minlength=problem.n_options)
    divisor = int(np.gcd.reduce(shares)) or 1
    total, left_over = divmod(int(once.sum()), divisor)
    terms = np.packbits(shares // divisor % 2, bitorder="little")
    return 1 if left_over else int.from_bytes(terms.tobytes(), "little") << 1 | total % 2
