"""The CDCL search, on problems that take it thousands of conflicts, against plain MRV."""

from functools import partial
from itertools import combinations, islice, product
from random import Random
from unittest import mock

import pytest
from paths import traced, tuned
from samples import box, filled, tangled

from ubongo import Colored, Control, ExactCover, covers, encode, solve, verify
from ubongo.exact.strategies.cdcl import kernel, preparation
from ubongo.exact.strategies.cdcl.clauses import FIRST_CLAUSE, HEADER, SIZE
from ubongo.exact.strategies.cdcl.kernel import CdclSearch
from ubongo.exact.strategies.cdcl.state import (
    ARENA_END,
    FIRST_LEARNT,
    LUBY_ROUND,
    N_CONFLICTS,
    STALE,
)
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
    """The literals of each clause in the arena."""
    words = state.arena[: state.registers[ARENA_END]].tolist()
    clause = FIRST_CLAUSE
    while clause < len(words):
        end = clause + HEADER + words[clause + SIZE]
        yield words[clause + HEADER : end]
        clause = end


def literals_of(solution, problem, state):
    """The literals that hold in a solution. A pair is true just where a chosen option has it."""
    true_variables = set(solution)
    for option in solution:
        for row in state.entries[state.starts[option] : state.starts[option + 1]]:
            if row >= problem.n_items:
                true_variables.add(row - problem.n_items + state.n_options)
    variables = range(len(state.values))
    return {2 * v if v in true_variables else 2 * v + 1 for v in variables}


def checked_search(problem):
    """Check the answer, and that no clause rules out a solution. Return what the search did."""
    search = CdclSearch(problem, 2, Control())
    registers = search._state.registers
    signs = set()
    while not (search.done or search.total):
        arena_end = registers[ARENA_END]
        report = search.run(10_000)
        if registers[ARENA_END] < arena_end:
            is_early = registers[N_CONFLICTS] < kernel._PURGE_INTERVAL
            signs.add("forgets early" if is_early else "forgets")
        assert report.work < 10**8

    solutions = list(islice(covers(problem, backend=tuned([Mrv])), 10))
    assert report.total == bool(solutions)
    assert all(problem.is_solution(rows[0].tolist()) for rows in report.solutions)
    clauses = list(clauses_of(search._state))
    for solution in solutions:
        literals = literals_of(solution, problem, search._state)
        assert not any(literals.isdisjoint(clause) for clause in clauses)

    outcome = "finds one" if report.total else "proves none"
    signs.add(outcome)
    if registers[LUBY_ROUND] > 1:
        signs.add("restarts")
    if registers[LUBY_ROUND] > 4:
        signs |= {"starts afresh", f"{outcome} late"}
    if kernel._DECAY ** registers.item(N_CONFLICTS) < kernel._RESCALING:
        signs.add("scales its activity")
    return signs


@pytest.mark.parametrize("family", FAMILIES)
def test_what_it_learns_is_true_and_so_is_its_answer(family):
    signs = {sign for seed in range(20) for sign in checked_search(FAMILIES[family](seed))}
    late = {"finds one late", "proves none late"}
    assert {"restarts", "starts afresh", "forgets", "scales its activity", *late} <= signs


def test_it_forgets_early_when_it_has_no_room_for_another_clause():
    with mock.patch.object(preparation, "_LEAST_ARENA", 500):
        signs = [checked_search(tangled(seed, 48, 150, colors=seed % 2)) for seed in range(12)]
    for end in ("finds one late", "proves none late"):
        assert any({"forgets early", end} <= of_one for of_one in signs)


def test_among_thousands_of_items_it_still_chooses_each_that_is_open():
    answers = set()
    for seed in range(8):
        core = tangled(seed, 48, 150)
        easy = [[("easy", k), ("easy", k + step)] for k in range(0, 5000, 2) for step in (1, -1)]
        easy[1] = [("easy", 0), ("easy", 4999)]  # A ring of dominoes...
        easy += [[("loose", k // 2)] for k in range(600)]  # ...and many choices.
        whole = ExactCover(easy[:3000] + list(core.labelled_options()) + easy[3000:])
        plain = ExactCover(core.labelled_options())
        search = CdclSearch(whole, 2, Control())
        report = search.run(10**8)
        assert search._state.winners[0] != STALE
        is_solvable = solve(plain, backend="algox") is not None
        assert (report.total == 1) == is_solvable
        assert report.done != is_solvable
        assert all(whole.is_solution(rows[0].tolist()) for rows in report.solutions)
        answers.add(report.total)
    assert answers == {0, 1}


@pytest.mark.parametrize("sides", [(45, 50), (60, 60), (35, 100)])
def test_it_meets_fewer_conflicts_than_it_lays_tiles_on_an_easy_board(sides):
    problem = encode(filled(box(*sides), "###/##.")).problem
    search = CdclSearch(problem, 100, Control())
    ((solution,),) = search.run(10**8).solutions
    assert problem.is_solution(solution.tolist())
    assert search._state.registers[N_CONFLICTS] < len(solution)


def test_a_plain_search_that_is_stuck_neither_starves_it_nor_has_it_begun_again():
    puzzle = filled(box(25, 25), "####/#...")
    with traced() as heard:
        assert verify(puzzle, solve(puzzle, backend="bitboard")).ok
    assert (heard.times("cdcl finishes"), heard.times("split into")) == (1, 0)


def matched(seed):
    """Some pairs of items each allow only some pairs of colours."""
    random = Random(seed)
    options = []
    for pair in random.sample(list(combinations(range(14), 2)), 60):
        for colors in random.sample(list(product(range(6), repeat=2)), 25):
            options.append([pair, *map(Colored, pair, colors)])
    return ExactCover(options, secondary=range(14))


def test_its_clauses_of_support_rule_out_no_solution():
    assert CdclSearch(matched(0), 2, Control())._state.registers[FIRST_LEARNT] > FIRST_CLAUSE
    signs = {sign for seed in range(12) for sign in checked_search(matched(seed))}
    assert {"finds one late", "proves none late"} <= signs
