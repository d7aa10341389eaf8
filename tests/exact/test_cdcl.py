"""The CDCL search, on problems that take it thousands of conflicts, against plain searches.

A false clause leaves the answer right if there is no solution, and mostly if there is one. So the
clauses themselves are checked: against solutions, and by a plain unit propagation.
"""

from collections import defaultdict
from functools import partial
from itertools import combinations, islice, product
from random import Random
from unittest import mock

import pytest
from paths import traced, tuned
from samples import box, filled, tangled

from ubongo import Colored, Control, ExactCover, Puzzle, covers, encode, load_tiles, solve, verify
from ubongo.exact.portfolio.tuning import Tuning
from ubongo.exact.problem.derived import color_rows
from ubongo.exact.strategies.cdcl import epochs, preparation
from ubongo.exact.strategies.cdcl.clauses import HEADER, SIZE
from ubongo.exact.strategies.cdcl.epochs import CdclSearch
from ubongo.exact.strategies.cdcl.state import (
    ARENA_END,
    BUMP,
    HEIGHT,
    LEVEL,
    N_CONFLICTS,
    N_MINIMISED,
    N_RECENT_CONFLICTS,
    N_RESTARTS,
)
from ubongo.exact.strategies.cdcl.strategy import Cdcl
from ubongo.exact.strategies.mrv.strategy import Mrv
from ubongo.exact.work import Goal

# With so many options about half of the problems have a solution, and those have few.
FAMILIES = {
    "plain": partial(tangled, items=70, options=195),
    "colours": partial(tangled, items=56, options=190, colors=True),
    "bounds": partial(tangled, items=56, options=190, bounds=True),
    "multiplicities": partial(tangled, items=110, options=265, copies=True),
    "all of them": partial(tangled, items=56, options=180, colors=True, bounds=True, copies=True),
}


EVERY_PATH = {
    "minimises",
    "forgets",
    "restarts when stable",
    "restarts when focused",
    "rephases",
    "forgets its activity",
}


class Rules:
    """A problem as bounds on sets of the search's variables, and clauses that tie in the pairs."""

    def __init__(self, problem):
        rows, pair_items = color_rows(problem)
        first_pair = problem.n_options
        self.n_variables = first_pair + len(pair_items)
        self.bounds = list(zip(problem.low.tolist(), problem.high.tolist(), strict=True))
        self.holders = [set() for _ in self.bounds]
        self.pairs = defaultdict(list)  # By option.
        for option in range(problem.n_options):
            for row in rows[problem.starts[option] : problem.starts[option + 1]].tolist():
                if row < problem.n_items:
                    self.holders[row].add(option)
                else:
                    self.pairs[option].append(row - problem.n_items + first_pair)
        for pair, item in enumerate(pair_items.tolist(), first_pair):
            self.holders[item].add(pair)
            self.bounds[item] = (1, 1)
        self.clauses = [
            frozenset([2 * option + 1, 2 * pair])
            for option, pairs in self.pairs.items()
            for pair in pairs
        ]

    def literals_of(self, solution):
        """The literals that hold in a solution. An item that it leaves alone gets some colour."""
        true = {*solution, *(pair for option in solution for pair in self.pairs[option])}
        for holders, (low, _) in zip(self.holders, self.bounds, strict=True):
            if low and true.isdisjoint(holders):
                true.add(max(holders))
        return {2 * v if v in true else 2 * v + 1 for v in range(self.n_variables)}

    def imply(self, clause):
        """Whether unit propagation finds a conflict, once all the clause's literals are false."""
        false = set(clause)
        size = -1
        while size < len(false):
            size = len(false)
            for known in self.clauses:
                left = known - false
                if not left:
                    return True
                if len(left) == 1:
                    false.add(min(left) ^ 1)
            for holders, (low, high) in zip(self.holders, self.bounds, strict=True):
                true = {v for v in holders if 2 * v + 1 in false}
                possible = {v for v in holders if 2 * v not in false}
                if len(true) > high or len(possible) < low:
                    return True
                if len(true) == high:
                    false.update(2 * v for v in holders - true)
                if len(possible) == low:
                    false.update(2 * v + 1 for v in possible)
        return any(literal ^ 1 in false for literal in false)


def new_search(problem, unit):
    return CdclSearch(problem, color_rows(problem), unit, Control())


def clauses_of(state):
    """Each clause in the arena, and then one for each literal that holds at level 0."""
    registers = state.registers
    words = state.arena[: registers[ARENA_END]].tolist()
    clause = 0
    while clause < len(words):
        end = clause + HEADER + words[clause + SIZE]
        yield frozenset(words[clause + HEADER : end])
        clause = end
    root_end = state.level_ends[0] if registers[LEVEL] else registers[HEIGHT]
    for literal in state.trail[:root_end].tolist():
        yield frozenset([literal])


def slices(search, work, signs):
    """Run a search to its end, and yield the report of each slice. Add what it does to `signs`."""
    state = search.state
    registers = state.registers
    while not (search.done or search.total):
        before = registers.copy()
        epoch = search.epoch
        arena_size = len(search.state.arena)
        bump = state.gauges[BUMP]
        report = search.run(work)
        assert report.work < 10**8
        n_conflicts = registers[N_CONFLICTS] - before[N_CONFLICTS]
        has_restarted = registers[N_RECENT_CONFLICTS] < before[N_RECENT_CONFLICTS] + n_conflicts
        is_same_epoch = search.epoch == epoch
        happenings = {
            "minimises": registers[N_MINIMISED],
            "forgets": registers[ARENA_END] < before[ARENA_END],
            "ends an epoch early": not is_same_epoch and registers[N_CONFLICTS] < epoch.end,
            "grows": len(search.state.arena) > arena_size,
            "restarts when stable": registers[N_RESTARTS],
            "restarts when focused": has_restarted and is_same_epoch and not epoch.is_stable,
            "rephases": search.epoch.seed > 0,
            "forgets its activity": search.epoch.seed > 1,
            "scales its activity": state.gauges[BUMP] < bump,
        }
        signs.update(sign for sign, has_happened in happenings.items() if has_happened)
        yield report


def checked_search(problem, unit=2):
    """Check the answer, and that no clause rules out a solution. Return what the search did."""
    solutions = list(islice(covers(problem, backend=tuned([Mrv])), 10))
    rules = Rules(problem)
    models = [rules.literals_of(solution) for solution in solutions]
    search = new_search(problem, unit)
    signs = set()
    for report in slices(search, 2_000, signs):
        assert all(problem.is_solution(rows[0].tolist()) for rows in report.solutions)
        if models:
            for clause in clauses_of(search.state):
                assert not any(model.isdisjoint(clause) for model in models)
    assert report.total == bool(solutions)
    return signs | {"finds one" if solutions else "proves none"}


def checked_steps(problem, unit=1):
    """Check that each clause follows from those before it. Return what the search did."""
    search = new_search(problem, unit)
    rules = Rules(problem)
    known = set()
    signs = set()
    for _ in slices(search, 1, signs):
        # The literals at level 0 may follow from a new clause, and a shortened clause from them.
        for clause in clauses_of(search.state):
            if clause not in known:
                assert rules.imply(clause)
                rules.clauses.append(clause)
                known.add(clause)
    assert search.total or rules.imply([])
    return signs | {"finds one" if search.total else "proves none"}


def assert_both_ends(runs, wanted):
    """Assert that one search does all that is wanted and finds a solution, and one finds none."""
    for end in ("finds one", "proves none"):
        assert any({*wanted, end} <= signs for signs in runs), end


@pytest.mark.parametrize("family", FAMILIES)
def test_what_it_learns_is_true_and_so_is_its_answer(family):
    runs = [checked_search(FAMILIES[family](seed)) for seed in range(20)]
    assert_both_ends(runs, EVERY_PATH)


@pytest.mark.parametrize("features", [{}, {"colors": True, "bounds": True, "copies": True}])
def test_each_step_of_a_refutation_follows_by_unit_propagation(features):
    runs = [checked_steps(tangled(seed, 54, 150, **features)) for seed in range(3)]
    assert any({*EVERY_PATH, "proves none"} <= signs for signs in runs)


def test_a_false_clause_fails_that_check():
    rules = Rules(ExactCover(["ab", "a", "b", "bc", "c"]))
    assert rules.imply([2 * 0 + 1, 2 * 4])  # With "ab", only "c" is left to cover c.
    assert not rules.imply([2 * 1 + 1, 2 * 4])


def test_it_scales_its_activity_before_that_overflows():
    with mock.patch.multiple(epochs, _STABLE_MEMORY=1, _FOCUSED_MEMORY=1):
        runs = [checked_search(FAMILIES["plain"](seed)) for seed in range(8)]
    assert_both_ends(runs, ["scales its activity"])


@pytest.mark.parametrize("most", [0, 10_000])
def test_it_ends_an_epoch_early_when_it_has_no_room_for_another_clause(most):
    with mock.patch.multiple(preparation, _LEAST_ARENA=200, _MOST_ARENA=most):
        runs = [checked_search(tangled(seed, 48, 150, colors=seed % 2), 1000) for seed in range(12)]
    assert_both_ends(runs, ["ends an epoch early", "grows" if most else "forgets"])


def test_long_rows_do_what_lists_of_rivals_do():
    with mock.patch.object(preparation, "_SHORT_ROW", 0):
        runs = [checked_search(FAMILIES["all of them"](seed)) for seed in range(20)]
    assert_both_ends(runs, EVERY_PATH)


def test_among_thousands_of_items_it_still_chooses_each_that_is_open():
    answers = set()
    for seed in range(8):
        core = tangled(seed, 48, 150)
        easy = [[("easy", k), ("easy", k + step)] for k in range(0, 5000, 2) for step in (1, -1)]
        easy[1] = [("easy", 0), ("easy", 4999)]  # A ring of dominoes...
        easy += [[("loose", k // 2)] for k in range(600)]  # ...and many choices.
        whole = ExactCover(easy[:3000] + list(core.labelled_options()) + easy[3000:])
        plain = ExactCover(core.labelled_options())
        search = new_search(whole, 2)
        report = search.run(10**8)
        assert len(search.state.winners) > 1
        is_solvable = solve(plain, backend="algox") is not None
        assert (report.total == 1) == is_solvable
        assert report.done != is_solvable
        assert all(whole.is_solution(rows[0].tolist()) for rows in report.solutions)
        answers.add(report.total)
    assert answers == {0, 1}


@pytest.mark.parametrize("sides", [(45, 50), (60, 60), (35, 100)])
def test_it_meets_fewer_conflicts_than_it_lays_tiles_on_an_easy_board(sides):
    problem = encode(filled(box(*sides), "###/##.")).problem
    search = new_search(problem, 100)
    ((solution,),) = search.run(10**8).solutions
    assert problem.is_solution(solution.tolist())
    assert search.state.registers[N_CONFLICTS] < len(solution)


def test_a_plain_search_that_is_stuck_neither_starves_it_nor_has_it_begun_again():
    puzzle = filled(box(25, 25), "####/#...")
    with traced() as heard:
        assert verify(puzzle, solve(puzzle, backend="bitboard")).ok
    assert (heard.times("cdcl finishes"), heard.times("split into")) == (1, 0)


def test_it_earns_more_of_the_work_where_its_clauses_leave_decisions_out():
    def share_in(puzzle):
        strategy = Cdcl(encode(puzzle).problem, Goal(True, 1), Tuning(), Control())
        strategy.report = strategy.run(300_000)
        assert strategy.report.work >= 300_000
        return strategy._share()

    # In a small cube each piece is in the way of all the others. On a large board it is not.
    assert share_in(Puzzle(box(3, 4, 5), load_tiles("pentominoes"))) == Tuning().least_cdcl_share
    assert share_in(filled(box(25, 25), "####/.#..")) == Tuning().cdcl_share


def matched(seed):
    """Some pairs of items each allow only some pairs of colours."""
    random = Random(seed)
    options = []
    for pair in random.sample(list(combinations(range(14), 2)), 60):
        for colors in random.sample(list(product(range(6), repeat=2)), 25):
            options.append([pair, *map(Colored, pair, colors)])
    return ExactCover(options, secondary=range(14))


def test_its_clauses_of_support_rule_out_no_solution():
    assert new_search(matched(0), 2).state.registers[ARENA_END]
    assert_both_ends(
        [checked_search(matched(seed)) for seed in range(12)], ["minimises", "forgets"]
    )
