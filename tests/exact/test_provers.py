"""Proofs that there is no solution, and help in finding one."""

import math
import os
import signal
import threading
from itertools import product
from random import Random

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from paths import TINY_TURNS, Slow, traced, tuned
from processes import leaving_no_thread, python
from samples import DOMINO, box, dominoes, filled, pigeons, problems

import ubongo
from ubongo import Colored, Control, ExactCover, Puzzle, Shape, count, covers, solve, verify
from ubongo.exact.portfolio.tuning import Tuning
from ubongo.exact.strategies.provers import background, farkas, parity
from ubongo.exact.strategies.provers.strategy import CpSat, Farkas, Parity
from ubongo.exact.work import ENDLESS, Goal

PROVERS = [Parity, Farkas, CpSat]
TETROMINOES = ["####", "###/#..", "##/##", ".##/##.", "###/.#."]


def less(region, *cells):
    return Shape(region.cells.difference(cells))


MUTILATED = filled(less(box(30, 30), (0, 0), (29, 29)), "##")
TWO_BOARDS = Shape(
    less(box(12, 12), (0, 0), (11, 11)).cells
    | less(box(12, 12), (0, 11), (11, 0)).moved((0, 14)).cells
)
IMPOSSIBLE = {
    "mutilated chessboard": MUTILATED,
    "the same with spares": Puzzle(MUTILATED.region, spares=MUTILATED.tiles),
    "straight tetrominoes": filled(box(22, 22), "####"),
    "bricks": filled(box(6, 6, 6), "####/####"),
    "T tetrominoes": filled(box(22, 22), "###/.#."),
    "L tetrominoes": filled(box(14, 14), "###/#.."),
    "five of each tetromino": filled(box(10, 10), *TETROMINOES),
    "two boards": filled(TWO_BOARDS, "##"),
    "pigeons": pigeons(30),
}


@pytest.mark.parametrize("name", IMPOSSIBLE)
def test_the_classic_impossible_boards_are_refuted(name):
    assert solve(IMPOSSIBLE[name], timeout=60) is None
    assert count(IMPOSSIBLE[name], timeout=60) == 0


def test_a_board_that_parity_cannot_refute_is_left_to_the_linear_programme():
    board = less(box(20, 20), (0, 0), (0, 2), (19, 17), (19, 19))
    with traced() as heard:
        assert solve(filled(board, "##"), timeout=60) is None
    assert heard.times("linear programme finishes")


def test_the_linear_programme_gives_up_soon_where_fractions_cover_the_board():
    problem = ubongo.encode(filled(box(24, 24), "###/.#.")).problem
    report = Farkas(problem, Goal(True, 1), Tuning(), Control()).run(10**8)
    assert (report.done, report.remaining) == (False, math.inf)
    assert report.work < 10**7


def test_a_refuted_listing_is_empty_on_algox_too():
    assert list(covers(MUTILATED, backend="algox", timeout=60)) == []


def attempt(prover, problem):
    """The solutions that it gives, if it settles the problem."""
    strategy = prover(problem, Goal(True, 1), Tuning(), Control())
    report = strategy.run(10**7) if prover is Farkas else strategy.attempt(1e8)
    found = [tuple(sorted(rows[0])) for rows in report.solutions]
    return found if found or report.done else None


@pytest.mark.parametrize("prover", PROVERS)
@pytest.mark.slow
def test_a_prover_never_errs_and_often_settles(prover):
    settled = []

    @settings(max_examples=120)
    @given(problems())
    def check(drawn):
        options, bounds = drawn
        expected = oracle.solutions(options, bounds)
        if (found := attempt(prover, ExactCover(options, list(bounds), bounds=bounds))) is not None:
            assert found[0] in expected if expected else not found
            settled.append(bool(expected))

    check()
    assert settled.count(False) > 10
    assert any(settled) == (prover is CpSat)


@pytest.mark.parametrize("prover", PROVERS)
def test_a_search_with_a_prover_has_the_answers_of_brute_force(prover):
    class Eager(prover):
        def price(self):
            return 1

        def budget(self):
            return 1e8 if self.report.work else 0

    random, cells = Random(0), sorted(box(4, 5).cells)
    engine = tuned([Slow, Eager], lp_price=1, lp_share=1e6, **TINY_TURNS)
    with traced() as heard:
        for _ in range(25):
            puzzle = filled(less(box(4, 5), *random.sample(cells, 2)), "##")
            expected = oracle.covers(puzzle)
            assert count(puzzle, backend=engine) == len(expected)
            cover = solve(puzzle, backend=engine)
            assert oracle.plain(cover) in expected if expected else cover is None
    assert heard.times(f"{prover.name} finishes") > 3


def test_weights_from_floating_point_are_not_taken_on_trust():
    square = ExactCover(["ab", "cd", "ac", "bd"])
    for suggestion in product([-1, -1e-7, 0, 1, np.nan], repeat=4):
        assert not farkas.is_proof(square, np.array(suggestion))
    path = ExactCover(["ab", "bc"])
    assert farkas.is_proof(path, np.array([-1.0, 1, -1]))
    assert not farkas.is_proof(path, np.array([-1.0, 0, -1]))


def test_parity_that_runs_out_of_budget_proves_nothing():
    triangle = ExactCover(["abx", "bc", "ac", "x"])
    assert parity.refute(triangle, 1e8, Control()).done
    short = parity.refute(triangle, -1, Control())
    assert (short.done, short.remaining) == (False, ENDLESS)


def padded(options, **more):
    """A problem that is too large for OR-Tools to be trusted with a thread."""
    problem = ExactCover([*options, *([(lambda: 0, k)] for k in range(8_000))], **more)
    assert background.is_large(problem)
    return problem


def children():
    with open(f"/proc/self/task/{threading.get_native_id()}/children") as listed:
        return set(listed.read().split())


@pytest.mark.slow
def test_a_large_problem_is_settled_in_a_process_of_its_own():
    path = padded(["ab", "bc"])
    weights, _ = farkas.suggest(path, Control(), farkas.Wanted(path.high, path.n_items, 1e8))
    assert farkas.is_proof(path, weights)
    red, blue = (Colored("x", lambda: 0) for _ in range(2))  # These cannot be pickled.
    colored = padded([["a", red], ["b", red], ["b", blue], ["a", "b"]], secondary="x")
    assert sorted(covers(colored, backend="cpsat")) == sorted(covers(colored))
    assert solve(padded(["ab", "bc", "ac"]), backend="cpsat") is None


@pytest.mark.skipif(not os.path.exists("/proc/self/task"), reason="needs Linux")
@pytest.mark.slow
def test_that_process_is_ended_with_the_search_and_its_death_is_no_proof():
    hard, before = ubongo.encode(dominoes(90, 90)).problem, children()
    with leaving_no_thread(), pytest.raises(ubongo.SearchTimeout):
        count(hard, backend="cpsat", timeout=0.3)
    assert children() == before

    def kill(_):
        for child in children() - before:
            os.kill(int(child), signal.SIGKILL)

    with leaving_no_thread(), pytest.raises(ubongo.BackendError, match="OR-Tools ended early"):
        count(hard, backend="cpsat", progress=kill, timeout=60)
    assert children() == before


def test_a_huge_problem_with_nothing_to_choose_waits_for_no_prover():
    with traced() as heard:
        assert len(solve(ExactCover([item] for item in range(100_000)), timeout=60)) == 100_000
    assert heard.times("mrv finishes")
    assert not heard.times("linear programme|cp-sat")


def holed(seed):
    random, cells = Random(seed), sorted(box(40, 40).cells)
    holes = [c for k in (0, 1) for c in random.sample([c for c in cells if sum(c) % 2 == k], 20)]
    return Puzzle(less(box(40, 40), *holes), [DOMINO] * 780)


@pytest.mark.slow
def test_a_dragging_search_is_settled_by_another_strategy_and_always_in_the_same_way():
    with traced() as heard:
        for puzzle in map(holed, [0, 9, 14]):
            cover = solve(puzzle, timeout=60)
            assert verify(puzzle, cover)
            assert solve(puzzle, timeout=60) == cover
    assert heard.times("(cdcl|cp-sat) finishes")


@pytest.mark.slow
@pytest.mark.parametrize("sides", [(60, 60), (70, 80)])
def test_restarts_cover_a_large_board_with_equally_many_of_each_tile(sides):
    puzzle = filled(box(*sides), *TETROMINOES)
    cover = solve(puzzle, backend="bitboard", timeout=60)
    assert verify(puzzle, cover)
    assert solve(puzzle, backend="bitboard", timeout=60) == cover


@pytest.mark.slow
def test_a_backend_by_name_is_alone_and_auto_falls_back_on_algox():
    code = """
        import sys, samples, ubongo
        try:
            ubongo.solve(samples.pigeons(70), backend="bitboard", timeout=1.5)
        except ubongo.SearchTimeout:
            print("ortools" in sys.modules)
    """
    assert python(code) == "False"
    code = """
        import sys
        sys.modules["numba"] = sys.modules["ortools"] = None
        import samples, ubongo
        print(*ubongo.available_backends(), *ubongo.audit().backends)
        try:
            ubongo.count(samples.dominoes(2, 2), backend="bitboard")
        except ubongo.BackendError as error:
            print("'algox' runs everywhere" in str(error))
    """
    assert python(code).split() == ["algox", "algox", "True"]


def test_weights_may_be_of_any_size():
    """Brickwork cannot be kept beyond a point, for a reason that needs a slope of weights."""
    cells = sorted(box(6, 6).cells)
    pairs = [
        (a, b) for a, b in product(cells, cells) if (b[0] - a[0], b[1] - a[1]) in [(0, 1), (1, 0)]
    ]
    bricks = [(a, b) for a, b in pairs if a[0] == b[0] and sum(a) % 2 == 0]
    options = [[*pair, "kept"] if pair in bricks else pair for pair in pairs]
    most = max(
        k
        for k in range(16)
        if solve(ExactCover(options, bounds={"kept": (k, 99)}), backend="cpsat")
    )
    assert attempt(Farkas, ExactCover(options, bounds={"kept": (most + 1, 99)})) == []
