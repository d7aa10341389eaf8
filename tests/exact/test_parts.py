"""Problems that fall into independent parts, against the product of the parts' counts."""

import math
from itertools import product
from random import Random

import pytest
from exact import test_colors
from hypothesis import given, settings
from hypothesis import strategies as st
from paths import FREE_SET_UP, Slow, traced, tuned

from ubongo import Colored, Control, ExactCover, count
from ubongo.exact.metering import metered
from ubongo.exact.strategies.parts.separating import options_by_part
from ubongo.exact.strategies.parts.strategy import Parts, PlainParts


def side_by_side(parts):
    """One problem of several, each drawn by `test_colors.problems`, with their options mixed."""

    def renamed(number, entry):
        if isinstance(entry, Colored):
            return Colored((number, entry.item), entry.color)
        return (number, entry)

    options = []
    bounds = {}
    for number, (its_options, its_bounds) in enumerate(parts):
        options += [[renamed(number, entry) for entry in option] for option in its_options]
        bounds |= {(number, item): bound for item, bound in its_bounds.items()}
    Random(0).shuffle(options)
    return ExactCover(options, list(bounds), product(range(len(parts)), "xy"), bounds)


@pytest.mark.parametrize("kind", [Parts, PlainParts])
def test_the_parts_counts_are_multiplied(kind):
    class Eager(kind):
        def due(self):
            return -1 if self.report.remaining < math.inf else math.inf

    backend = tuned([Slow, Eager], **FREE_SET_UP)
    solvable = test_colors.problems().filter(lambda drawn: test_colors.brute_force(*drawn))

    @settings(max_examples=30)
    @given(st.lists(solvable, min_size=1, max_size=3), test_colors.problems(), st.integers(1, 40))
    def random(some, another, limit):
        check([*some, another], limit)

    def check(parts, limit):
        problem = side_by_side(parts)
        expected = math.prod(len(test_colors.brute_force(*drawn)) for drawn in parts)
        assert count(problem, backend=backend) == expected
        assert count(problem, limit=limit, backend=backend) == min(limit, expected)

    random()
    many = (["a", "b", "c", "ab", "bc", "ac", "abc"], dict.fromkeys("abc", (1, 1)))
    none = (["ab", "bc", "ac"] * 3, dict.fromkeys("abc", (3, 3)))
    for last, limit in [(many, 15_624), (many, 15_625), (many, 15_626), (none, 3)]:  # 5 ** 6
        with traced() as heard:
            check([many] * 5 + [last], limit)
        assert heard.times("parts finishes") == 2


def test_parts_are_joined_by_chains_of_any_length():
    random = Random(1)
    names = random.sample(range(1000), 1000)
    links = [(names[k], names[k + 1]) for k in range(999) if k not in (99, 399)]
    problem = ExactCover(random.sample(links, len(links)), range(1000))
    assert [len(options) for options in options_by_part(problem, Control())] == [99, 299, 599]


def test_parts_that_are_too_wide_to_sweep_are_searched_once_each():
    options = [
        [(size, "row", row), (size, "col", col), (size, "up", row + col), (size, "down", row - col)]
        for size in (10, 11, 12)
        for row, col in product(range(size), repeat=2)
    ]
    diagonals = {item: None for option in options for item in option[2:]}
    with traced() as heard:
        total = count(ExactCover(options, secondary=diagonals), backend=metered(tuned(), 10**7))
    assert total == 724 * 2_680 * 14_200  # OEIS A000170
    assert heard.times("parts finishes")
