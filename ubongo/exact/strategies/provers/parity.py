"""A proof by parity that a problem has no solution.

Each item whose bounds are equal gives an equation: the chosen options that hold it add up to that
number. If some of these equations, added modulo 2, say that 0 is 1, there is no solution. On a
board that is a colouring argument. Gaussian elimination finds one if there is one.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, takewhile

import numpy as np

from ubongo.base.control import Control
from ubongo.exact.problem.exact_cover import ExactCover, exactly_once, owners_of
from ubongo.exact.work import ENDLESS, Report

_MOST_BITS = 2**30  # in all the equations
_BITS_PER_WORK = 500  # in the sum of two equations, beyond its fixed cost...
_SUM_WORK = 15  # ...which is this


def setup_work(problem: ExactCover) -> int:
    fixed = np.count_nonzero(problem.low == problem.high)
    return 2 * len(problem.entries) + int(fixed) * (100 + problem.n_options // 50)


def refute(problem: ExactCover, budget: float, control: Control) -> Report:
    if problem.n_items * problem.n_options > _MOST_BITS:
        return Report()
    work = setup = setup_work(problem)
    equations = chain([_implied_equation(problem)], _equations(problem).values())
    for total, spent in _sums(equations, 0, control):
        work = setup + spent
        if total or spent > budget:
            return Report(work, remaining=ENDLESS, done=bool(total))
    return Report(work)


def colorings(problem: ExactCover, budget: float, control: Control) -> tuple[int, list[int]] | None:
    """Items whose equations add up to 0 = 1, as bits; and other sets, which add up to 0 = 0."""
    if (items := problem.n_items) * (items + problem.n_options) > _MOST_BITS:
        return None
    equations = (equation << items | 1 << item for item, equation in _equations(problem).items())
    steps = takewhile(lambda step: step[1] <= budget, _sums(equations, items, control))
    sums = [total for total, _ in steps if total]
    if not (proof := next((total for total in sums if total >> items), 0)):
        return None
    neutral = [total ^ proof if total >> items else total for total in sums if total != proof]
    return proof ^ 1 << items, neutral


def _sums(equations: Iterable[int], notes: int, control: Control) -> Iterator[tuple[int, int]]:
    """For each equation: what is left if others cancel all its terms, or else 0; and the work.

    Each has so many low bits of `notes`.
    """
    by_top_bit, work = dict[int, int](), 0
    for equation in equations:
        control.check()
        while (top := equation.bit_length()) in by_top_bit:
            equation ^= by_top_bit[top]
            work += _SUM_WORK + top // _BITS_PER_WORK
        if top > notes + 1:
            by_top_bit[top], equation = equation, 0
        yield equation, work


def _equations(problem: ExactCover) -> dict[int, int]:
    """By item, as an integer: bit 0 is the sum, and bit k + 1 says whether option k is a term."""
    is_fixed = problem.low == problem.high
    items, terms = np.flatnonzero(is_fixed).tolist(), is_fixed[problem.entries]
    owners, rows = owners_of(problem)[terms], (is_fixed.cumsum() - 1)[problem.entries[terms]]
    matrix = np.zeros((len(items), problem.n_options // 8 + 1), np.uint8)
    places = rows * matrix.shape[1] + (owners >> 3)
    np.add.at(matrix.reshape(-1), places, (1 << (owners & 7)).astype(np.uint8))
    return {
        item: int.from_bytes(row.tobytes(), "little") << 1 | problem.low.item(item) % 2
        for item, row in zip(items, matrix, strict=True)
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
