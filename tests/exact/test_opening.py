"""`bitboard` begins in plain Python. No answer may tell whether the kernels have been loaded."""

from collections import Counter
from itertools import product
from random import Random
from unittest import mock

import numpy as np
import pytest
from exact import test_colors
from hypothesis import given, settings
from hypothesis import strategies as st
from paths import AlwaysSparse, tuned
from processes import python
from samples import dominoes, problems, tangled

import ubongo
from ubongo import Control, ExactCover, covers
from ubongo.exact.backends.bitboard import Handover
from ubongo.exact.portfolio.tuning import Tuning
from ubongo.exact.strategies.mrv.dense import short_tallies
from ubongo.exact.strategies.mrv.dense_problem import SHORT_TASK, suited
from ubongo.exact.strategies.mrv.opening import Opening
from ubongo.exact.strategies.mrv.strategy import Mrv
from ubongo.exact.work import Goal

GOALS = [Goal(False), Goal(False, 2), Goal(True), Goal(True, 1), Goal(True, 3)]
FIRST_TURN = Tuning().shortest_turn


def in_python(problem, goal, budget):
    return Opening(problem, problem.low, problem.high, Control()).first_turn(goal, budget)


def compiled(problem, goal, budget):
    return Mrv(problem, goal, Tuning(), Control()).run(budget)


def figures(report):
    return report.work, report.total, [rows.tolist() for rows in report.solutions]


def first_turn(problem, goal, budget):
    """Assert that a first turn is the same in plain Python and compiled, and say how it ends."""
    plain = in_python(problem, goal, budget)
    by_kernel = compiled(problem, goal, budget)
    if not (by_kernel.done or goal.is_met_by(by_kernel.total)):
        assert plain is None
        return "goes on"
    assert figures(plain) == figures(by_kernel)
    if not by_kernel.done:
        return "enough"
    return "all" if by_kernel.total else "none"


def test_the_first_turn_is_the_same_on_small_problems():
    plain = problems().map(lambda drawn: ExactCover(drawn[0], list(drawn[1]), bounds=drawn[1]))
    colored = test_colors.problems().map(lambda drawn: test_colors.build(*drawn))
    ends = Counter()

    @settings(max_examples=150)
    @given((plain | colored).filter(suited), st.sampled_from([1, 14, 15, FIRST_TURN]))
    def check(problem, budget):
        ends.update(first_turn(problem, goal, budget) for goal in GOALS)

    check()
    assert set(ends) == {"goes on", "enough", "all", "none"}


# The items fill one vector or several, and the options one word, several, or several vectors.
SIZES = [(7, 40), (9, 64), (16, 65), (17, 130), (40, 70), (12, 520), (70, 600)]


@pytest.mark.parametrize(("colors", "bounds"), list(product([False, True], repeat=2)))
def test_the_first_turn_is_the_same_on_larger_ones(colors, bounds):
    ends = Counter()
    for seed, (size, goal) in enumerate(product(SIZES, GOALS)):
        if suited(problem := tangled(seed, *size, colors=colors, bounds=bounds)):
            ends[first_turn(problem, goal, FIRST_TURN)] += 1
    assert set(ends) == {"goes on", "enough", "all", "none"}


def three_tasks(problem, cells, random):
    """Rows of lower and upper bounds: the problem's own, and two with some changed at random."""
    low = np.tile(problem.low, (3, 1))
    high = np.tile(problem.high, (3, 1))
    for task, item in product((1, 2), range(cells + 4)):
        if item >= cells:
            bounds = [(0, 0), (0, 1), (1, 1), (1, 3), (2, 2)]
        elif random.random() < 0.15:
            bounds = [(0, 0)]
        else:
            continue
        low[task, item], high[task, item] = random.choice(bounds)
    return low, high


def test_each_task_of_a_batch_is_the_same():
    random = Random(0)
    control = Control()
    ends = Counter()
    for seed, (cells, options) in enumerate(SIZES * 2):
        problem = tangled(seed, cells, options, colors=seed % 2, bounds=True)
        low, high = three_tasks(problem, cells, random)
        tallies = short_tallies(problem, low, high, control)
        tasks = zip(low, high, strict=True)
        assert [Opening(problem, *task, control).tally() for task in tasks] == tallies
        ends.update(tally and min(tally[0], 2) for tally in tallies)
    assert {None, 0, 2} <= set(ends)


@pytest.mark.parametrize("bounds", [False, True])
def test_colours_survive_a_copy_to_a_smaller_table(bounds):
    """`Opening` never copies, so it is by copying that the kernel's work comes to differ."""
    for seed in range(2):
        problem = tangled(seed, 36 if bounds else 42, 200, colors=True, bounds=bounds)
        expected = sorted(covers(problem, backend=tuned([AlwaysSparse])))
        assert sorted(covers(problem, backend=tuned([Mrv]))) == expected
        plain = in_python(problem, Goal(False), 10**9)
        copying = compiled(problem, Goal(False), 10**9)
        assert plain.total == copying.total == len(expected) > 0
        assert SHORT_TASK < copying.work != plain.work


@pytest.mark.slow
def test_a_game_never_loads_numba_and_its_answers_are_the_same_afterwards():
    code = """
        import contextlib, io, sys, ubongo
        from ubongo.cli import main

        def answers():
            game = ubongo.GameState.start().roll(1)
            task = game.puzzle(0)
            square = ubongo.Puzzle.parse("####/" * 3 + "####", dominoes)
            yield ubongo.solve(task), ubongo.count(task), ubongo.hint(task, [])
            yield list(ubongo.covers(task)), list(ubongo.covers(square, backend="bitboard"))
            yield ubongo.audit().tasks
            with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.suppress(SystemExit):
                main(["solve", "B3", "17"])
            yield out.getvalue()

        dominoes = [ubongo.Tile("D", "##")] * 8
        before = list(answers())
        print("numba" in sys.modules, all(before))
        print(ubongo.count(ubongo.Puzzle.parse("/".join(["#" * 8] * 8), dominoes * 4)))
        print("numba" in sys.modules, list(answers()) == before)
    """
    assert python(code).split() == ["False", "True", "12988816", "True", "True"]


def opens_in_plain_python():
    turn = mock.patch.object(Opening, "first_turn", autospec=True, side_effect=Opening.first_turn)
    with turn as watched:
        assert ubongo.count(dominoes(2, 2)) == 2
    return watched.called


@pytest.mark.parametrize("asks", [False, True, False, True])  # noqa: PT014
def test_a_test_opens_in_plain_python_only_if_it_asks_whatever_came_before(request, asks):
    if asks:
        request.getfixturevalue("plain_opening")
    assert opens_in_plain_python() == asks
    assert ubongo.count(dominoes(8, 8)) == 12_988_816  # This needs the kernels.
    assert not opens_in_plain_python()


def test_a_batch_may_be_handed_over_half_way():
    expected = ubongo.audit(backend=tuned()).tasks
    with (
        mock.patch.multiple(Handover, steps_left=20_000, is_over=False),
        mock.patch.object(Opening, "tally", autospec=True, side_effect=Opening.tally) as tally,
    ):
        assert ubongo.audit(backend="bitboard").tasks == expected
    assert 0 < tally.call_count < len(expected)


@pytest.mark.slow
def test_with_a_broken_numba_auto_falls_back_with_a_warning_and_bitboard_fails(tmp_path):
    (tmp_path / "numba.py").write_text("import llvmlite_is_missing")
    code = """
        import logging, samples, sys, ubongo
        logging.basicConfig(stream=sys.stdout, format="%(levelname)s %(message)s")
        long = samples.tangled(0, 20, 150, colors=True)  # It needs a second turn.
        print(ubongo.count(samples.dominoes(4, 4), backend="bitboard"))
        print(ubongo.count(long) == ubongo.count(long, backend="algox"))
        deck = ubongo.load_deck()
        print(ubongo.audit(ubongo.Deck(deck.tiles, [deck.boards["A1"]])).ok)
        try:
            ubongo.count(long, backend="bitboard")
        except ubongo.BackendError as error:
            print(error)
    """
    cause = "numba cannot be loaded: ModuleNotFoundError: No module named 'llvmlite_is_missing'"
    assert python(code, tmp_path).splitlines() == [
        "36",
        f"WARNING {cause}; the far slower 'algox' stands in",
        "True",
        "True",
        f"{cause}; install it again, or use another backend: 'algox' runs everywhere",
    ]
