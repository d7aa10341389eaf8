"""The kernel that searches many nodes at once, against brute force and Algorithm X."""

import math
from itertools import product

import oracle
import pytest
from exact import test_colors
from exact.test_kernels import roomy
from hypothesis import given, settings
from paths import taking, traced
from samples import tangled

from ubongo import Control, ExactCover, count, covers
from ubongo.exact.problem.derived import allowed_options
from ubongo.exact.strategies.wide import tables as wide_tables
from ubongo.exact.strategies.wide.batch import BATCH, MOST_PILES
from ubongo.exact.strategies.wide.kernel import _HEIGHT, Wide
from ubongo.exact.work import Goal

BROODS = pytest.mark.parametrize("brood", [1, 20, Wide.brood])


def tables_of(problem):
    return wide_tables.build(problem, allowed_options(problem), Control())


def check(problem, expected, brood=Wide.brood):
    """Count and list with the kernel alone. Return the most nodes that its stack held."""
    most_nodes = 0
    sized = type("Sized", (Wide,), {"brood": brood})
    for listing in (False, True):
        kernel = sized(tables_of(problem), Goal(listing), Control())
        found = []
        kernel.estimate(0)
        while not kernel.done:
            found += [row for rows in kernel.run(1).solutions for row in rows.tolist()]
            most_nodes = max(most_nodes, kernel._state.registers[_HEIGHT])
        assert kernel.total == len(expected)
        listed = sorted(tuple(sorted(row)) for row in found)
        assert listed == (sorted(expected) if listing else [])
    return most_nodes


def test_colours_and_bounds_give_the_solutions_of_brute_force():
    @settings(max_examples=150)
    @given(test_colors.problems())
    def random(drawn):
        test_colors.check(drawn, **how)
        test_colors.check((drawn[0], dict.fromkeys("abc", (1, 1))), **how)

    with taking("wide") as how:
        random()


@BROODS
def test_it_is_right_whatever_room_it_has(brood):
    for options, bounds in map(roomy, range(40)):
        problem = ExactCover(options, items=list(bounds), bounds=bounds)
        check(problem, oracle.solutions_by_item(options, bounds), brood)


@pytest.mark.parametrize(("colors", "bounds"), list(product([False, True], repeat=2)))
def test_full_batches_give_the_solutions_of_algorithm_x(colors, bounds):
    options = 180 if colors else 130
    problems = [tangled(seed, 20, options, colors=colors, bounds=bounds) for seed in (0, 1)]
    heights = [check(problem, list(covers(problem, backend="algox"))) for problem in problems]
    assert max(heights) > 2 * BATCH


@BROODS
@pytest.mark.parametrize("before", [0, 49, 50, 51, 52, 115, 300])
def test_a_node_may_have_any_number_of_words(before, brood):
    """Items with one option each come first, and push the others across the ends of words."""
    core = tangled(before, 12, 50, colors=True)
    forced = [[("forced", k)] for k in range(before)]
    labels = list(core.labels)
    first = [label for (label,) in forced]
    problem = ExactCover([*core.labelled_options(), *forced], first + labels[:12], labels[12:])
    check(problem, list(covers(problem, backend="algox")), brood)


@BROODS
@pytest.mark.parametrize("alike", [MOST_PILES, 128, 256, BATCH + 1, Wide.brood + 1])
def test_an_item_may_have_more_options_than_a_count_a_batch_or_a_brood_holds(alike, brood):
    problem = ExactCover([["a"]] * alike + [["b"]] * 3)
    check(problem, list(product(range(alike), range(alike, alike + 3))), brood)


@pytest.mark.parametrize(("counters", "fits"), [(25, True), (26, False)])
def test_a_problem_with_too_many_counters_is_left_to_the_others(counters, fits):
    """Each counter takes two bits of the first word."""
    cells = list(product(range(counters), range(3)))
    options = [[cell, cell[0]] for cell in cells] + [[cell] for cell in cells if cell[0] < 2]
    options += [[(k, 0)] for k in range(2, counters)]
    problem = ExactCover(options, bounds=dict.fromkeys(range(counters), (2, 2)))
    assert bool(tables_of(problem)) == fits
    with taking("wide", "wide finishes" if fits else "mrv finishes") as how:
        assert count(problem, **how) == math.comb(3, 2) ** 2


def test_a_bushy_tree_goes_to_it_by_default():
    lines = [[r, ("c", c), ("+", r + c), ("-", r - c)] for r, c in product(range(14), repeat=2)]
    queens = ExactCover(lines, secondary={item for line in lines for item in line[2:]})
    with traced() as heard:
        assert count(queens) == 365_596  # OEIS A000170
    assert heard.times("wide finishes")
