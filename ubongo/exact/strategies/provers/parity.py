"""A proof by parity that a problem has no solution.

Each item whose bounds are equal gives an equation: the chosen options that hold it add up to that
number. If some of these equations, added modulo 2, say that 0 is 1, there is no solution. On a
board that is a colouring argument. Gaussian elimination finds one if there is one.

An equation is a Python integer, so the sum of two is their exclusive or:

    | a bit for each option that is a term | the right-hand side | notes, if there are any |

The notes have a bit for each item, and so record which items' equations have been added up.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from ubongo.base.control import Control
from ubongo.exact.problem.exact_cover import ExactCover, exactly_once, owners_of
from ubongo.exact.work import ENDLESS, Report

# A problem is not tried if all its equations would take more than this, which is 128 MiB.
_MOST_BITS = 2**30
# The sum of two equations takes this much work, and one unit more for so many of their bits.
_WORK_OF_A_SUM = 15
_BITS_PER_WORK = 500
# To write the equations down takes work for each entry, and for each equation and its options.
_WORK_OF_AN_ENTRY = 2
_WORK_OF_AN_EQUATION = 100
_OPTIONS_PER_WORK = 50


def setup_work(problem: ExactCover) -> int:
    n_equations = int(np.count_nonzero(problem.low == problem.high))
    work_of_each = _WORK_OF_AN_EQUATION + problem.n_options // _OPTIONS_PER_WORK
    return _WORK_OF_AN_ENTRY * len(problem.entries) + n_equations * work_of_each


def refute(problem: ExactCover, budget: float, control: Control) -> Report:
    """A report that is `done` if parity rules out a solution. Past the budget it expects more."""
    if problem.n_items * problem.n_options > _MOST_BITS:
        return Report()
    setup = setup_work(problem)
    spent = 0
    equations = chain([_implied_equation(problem)], _equations(problem).values())
    for contradiction, spent in _eliminated(equations, 0, control):
        if contradiction or spent > budget:
            return Report(setup + spent, remaining=ENDLESS, done=bool(contradiction))
    return Report(setup + spent)


def colorings(problem: ExactCover, budget: float, control: Control) -> tuple[int, list[int]] | None:
    """A set of items whose equations add up to 0 = 1, and other sets, which add up to 0 = 0.

    Each set is an integer, with a bit for each item. The first stays a proof if any of the others
    is added to it. The result is None if no proof is found within the budget.
    """
    n_items = problem.n_items
    if n_items * (n_items + problem.n_options) > _MOST_BITS:
        return None
    noted = (equation << n_items | 1 << item for item, equation in _equations(problem).items())
    remainders = []
    for remainder, spent in _eliminated(noted, n_items, control):
        if spent > budget:
            break
        if remainder:
            remainders.append(remainder)
    says_one = 1 << n_items
    proof = next((remainder for remainder in remainders if remainder & says_one), None)
    if proof is None:
        return None
    others = [remainder for remainder in remainders if remainder != proof]
    neutral = [other ^ proof if other & says_one else other for other in others]
    return proof ^ says_one, neutral


def _eliminated(
    equations: Iterable[int], n_notes: int, control: Control
) -> Iterator[tuple[int, int]]:
    """For each equation, its remainder and the work so far.

    If earlier equations cancel all its terms, the remainder is its right-hand side and its notes.
    Otherwise it is kept, to cancel the terms of later ones, and the remainder is 0.
    """
    by_length: dict[int, int] = {}  # The equations that are kept, each by its highest term.
    work = 0
    for equation in equations:
        control.check()
        while (length := equation.bit_length()) in by_length:
            equation ^= by_length[length]
            work += _WORK_OF_A_SUM + length // _BITS_PER_WORK
        has_terms = length > n_notes + 1
        if has_terms:
            by_length[length] = equation
        yield 0 if has_terms else equation, work


def _equations(problem: ExactCover) -> dict[int, int]:
    """The equation of each item whose bounds are equal, without notes."""
    is_fixed = problem.low == problem.high
    items = np.flatnonzero(is_fixed).tolist()
    is_term = is_fixed[problem.entries]
    options = owners_of(problem)[is_term]
    rows = (is_fixed.cumsum() - 1)[problem.entries[is_term]]
    matrix = np.zeros((len(items), problem.n_options // 8 + 1), np.uint8)  # Eight options a byte.
    places = rows * matrix.shape[1] + (options >> 3)
    np.add.at(matrix.reshape(-1), places, (1 << (options & 7)).astype(np.uint8))
    return {
        item: _equation(row.tobytes(), problem.low.item(item))
        for item, row in zip(items, matrix, strict=True)
    }


def _implied_equation(problem: ExactCover) -> int:
    """The sum of the exactly-once items' equations, divided by its terms' common factor.

    That says more than the sum modulo 2 does. For tiles of one size it gives their number, which
    the area implies.
    """
    is_once = exactly_once(problem)
    sizes = np.bincount(owners_of(problem)[is_once[problem.entries]], minlength=problem.n_options)
    divisor = int(np.gcd.reduce(sizes)) or 1
    total, left_over = divmod(int(is_once.sum()), divisor)
    if left_over:
        return _equation(b"", 1)  # No choice of options has the right size.
    terms = np.packbits(sizes // divisor % 2, bitorder="little")
    return _equation(terms.tobytes(), total)


def _equation(terms: bytes, right_hand_side: int) -> int:
    return int.from_bytes(terms, "little") << 1 | right_hand_side % 2
