"""The search that learns, on problems that take it thousands of dead ends, against plain MRV."""

from functools import partial
from itertools import combinations, islice, product
from random import Random
from unittest import mock

import pytest
from paths import traced, tuned
from samples import box, filled, tangled

from ubongo import Colored, Control, ExactCover, covers, encode, solve, verify
from ubongo.exact.strategies.cdcl import clauses
from ubongo.exact.strategies.cdcl import kernel as learning
from ubongo.exact.strategies.cdcl.kernel import CdclSearch
from ubongo.exact.strategies.mrv.strategy import Mrv

# With so many options about half of the problems have a solution, and those have few.
FAMILIES = {
    "plain": partial(tangled, items=70, options=195),
    "colours": partial(tangled, items=56, options=190, colors=True),
    "bounds": partial(tangled, items=56, options=190, bounds=True),
    "multiplicities": partial(tangled, items=110, options=265, copies=True),
    "all of them": partial(tangled, items=56, options=180, colors=True, bounds=True, copies=True),
}


def clauses_of(state):
    at, end = 1, state.registers.item(clauses.END)
    words = state.arena[:end].tolist()
    while at < end:
        first, at = at + clauses.HEADER, at + clauses.HEADER + words[at + clauses.SIZE]
        yield words[first:at]


def hunt(problem):
    """Check its answer, and that no clause rules out a solution. Return what it went through."""
    kernel, signs = CdclSearch(problem, 2, Control()), set()
    state, course = kernel._state, kernel._course
    while not (kernel.done or kernel.total):
        before = state.registers[clauses.END]
        report = kernel.run(10_000)
        if state.registers[clauses.END] < before:
            signs.add("forgets" + " early" * (course.item(learning._FAILURES) < learning._PURGE))
        assert report.work < 10**8

    solutions = list(islice(covers(problem, backend=tuned([Mrv])), 10))
    assert report.total == bool(solutions)
    assert all(problem.is_solution(rows[0].tolist()) for rows in report.solutions)
    # A colour's variable is taken to hold just where one of the chosen options has it.
    kept = list(clauses_of(state))
    for solution in solutions:
        rows = {row for k in solution for row in state.entries[slice(*state.starts[k : k + 2])]}
        pairs = {row - problem.n_items + state.options for row in rows if row >= problem.n_items}
        true = {2 * k + (k not in pairs and k not in solution) for k in range(len(state.values))}
        assert not any(map(true.isdisjoint, kept))

    turn, failures = course[[learning._LUBY_ROUND, learning._FAILURES]].tolist()
    signs |= {"restarts"} if turn > 1 else set()
    signs |= {"starts afresh"} if turn > 4 else set()
    signs |= {"scales its weights"} if learning._DECAY**failures < 1e-60 else set()
    return signs | {("finds one" if report.total else "proves none") + " late" * (turn > 4)}


@pytest.mark.parametrize("family", FAMILIES)
def test_what_it_learns_is_true_and_so_is_its_answer(family):
    signs = {sign for seed in range(20) for sign in hunt(FAMILIES[family](seed))}
    late = {"finds one late", "proves none late"}
    assert {"restarts", "starts afresh", "forgets", "scales its weights", *late} <= signs


def test_it_forgets_early_when_it_has_no_room_for_another_clause():
    with mock.patch.object(clauses, "_LEAST_WORDS", 500):
        signs = [hunt(tangled(seed, 48, 150, colors=seed % 2)) for seed in range(12)]
    for end in ("finds one late", "proves none late"):
        assert any({"forgets early", end} <= one for one in signs)


def test_among_thousands_of_items_it_still_chooses_each_that_is_open():
    answers = set()
    for seed in range(8):
        core = tangled(seed, 48, 150)
        easy = [[("easy", k), ("easy", k + step)] for k in range(0, 5000, 2) for step in (1, -1)]
        easy[1] = [("easy", 0), ("easy", 4999)]  # A ring of dominoes...
        easy += [[("loose", k // 2)] for k in range(600)]  # ...and many choices.
        whole = ExactCover(easy[:3000] + list(core.labelled_options()) + easy[3000:])
        plain = ExactCover(core.labelled_options())
        kernel = CdclSearch(whole, 2, Control())
        report = kernel.run(10**8)
        assert kernel._course[learning._WINNERS] != learning._STALE
        assert report.done != (report.total == 1) == any(map(bool, covers(plain, backend="algox")))
        assert all(whole.is_solution(rows[0].tolist()) for rows in report.solutions)
        answers.add(report.total)
    assert answers == {0, 1}


@pytest.mark.parametrize("sides", [(45, 50), (60, 60), (35, 100)])
def test_it_meets_fewer_dead_ends_than_it_lays_tiles_on_an_easy_board(sides):
    problem = encode(filled(box(*sides), "###/##.")).problem
    kernel = CdclSearch(problem, 100, Control())
    ((solution,),) = kernel.run(10**8).solutions
    assert problem.is_solution(solution.tolist())
    assert kernel._course[learning._FAILURES] < len(solution)


def test_a_plain_search_that_is_stuck_neither_starves_it_nor_has_it_begun_again():
    puzzle = filled(box(25, 25), "####/#...")
    with traced() as heard:
        assert verify(puzzle, solve(puzzle, backend="bitboard")).ok
    assert (heard.times("learning finishes"), heard.times("split into")) == (1, 0)


def matched(seed):
    """Some pairs of items each allow only some pairs of colours."""
    random, options = Random(seed), []
    for pair in random.sample(list(combinations(range(14), 2)), 60):
        for colors in random.sample(list(product(range(6), repeat=2)), 25):
            options.append([pair, *map(Colored, pair, colors)])
    return ExactCover(options, secondary=range(14))


def test_its_clauses_of_support_rule_out_no_solution():
    assert CdclSearch(matched(0), 2, Control())._state.registers[clauses.LEARNT] > 1
    signs = {sign for seed in range(12) for sign in hunt(matched(seed))}
    assert {"finds one late", "proves none late"} <= signs
