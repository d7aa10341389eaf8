"""Proofs that there is no solution, and help in finding one."""

from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from random import Random
from unittest import mock

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from paths import BITBOARD
from processes import python
from samples import DOMINO, box, pigeons, problems

from ubongo import Control, ExactCover, Puzzle, Shape, Tile, count, covers, solve, verify
from ubongo._exact import aids, parity, weights
from ubongo._exact.backends import registry
from ubongo._exact.backends.bitboard.restarts import RESTARTS
from ubongo._exact.backends.protocol import Unsettled

AIDS = {"parity": aids.PARITY, "restarts": RESTARTS, "weights": aids.WEIGHTS, "cpsat": aids.CPSAT}
TETROMINOES = ["####", "###/#..", "##/##", ".##/##.", "###/.#."]


def filled(region, *pictures):
    tiles = [Tile(picture, Shape.parse(picture)) for picture in pictures]
    return Puzzle(region, tiles * (len(region) // sum(len(tile.shape) for tile in tiles)))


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


def test_a_refuted_listing_is_empty_on_algox_too():
    assert list(covers(MUTILATED, backend="algox", timeout=60)) == []


@pytest.mark.parametrize("aid", AIDS.values(), ids=AIDS)
@pytest.mark.slow
def test_an_aid_never_errs_and_often_settles(aid):
    settled = []

    @settings(max_examples=120)
    @given(problems())
    def check(drawn):
        options, bounds = drawn
        expected = oracle.solutions(options, bounds)
        outcome = aid.attempt(ExactCover(options, list(bounds), bounds=bounds), 1e8, Control())
        if not isinstance(outcome, Unsettled):
            assert tuple(sorted(outcome)) in expected if expected else outcome is None
            settled.append(bool(expected))

    check()
    assert settled.count(False) > 10
    assert any(settled) == aid.finds


@contextmanager
def helped_at_once(aid):
    """A backend that asks this aid after its first tiny slice. Gives the aid's outcomes too."""
    outcomes = []

    def attempt(problem, budget, control):
        outcomes.append(aid.attempt(problem, budget * 1e6 if outcomes else 0, control))
        return outcomes[-1]

    engine = registry.resolve("bitboard", Control())
    eager = aid._replace(attempt=attempt, base_price=1, entry_price=0)
    with (
        mock.patch(f"{BITBOARD}.race.SHORTEST_SLICE", 1),
        mock.patch(f"{BITBOARD}.race.LONGEST_SLICE", 1),
    ):
        yield replace(engine, aids=(eager,)), outcomes


@pytest.mark.parametrize("aid", AIDS.values(), ids=AIDS)
def test_a_search_with_an_aid_has_the_answers_of_brute_force(aid):
    random, cells = Random(0), sorted(box(4, 5).cells)
    with helped_at_once(aid) as (engine, outcomes):
        for _ in range(25):
            puzzle = filled(less(box(4, 5), *random.sample(cells, 2)), "##")
            expected = oracle.covers(puzzle)
            assert count(puzzle, backend=engine) == len(expected)
            cover = solve(puzzle, backend=engine)
            assert oracle.plain(cover) in expected if expected else cover is None
    assert None in outcomes
    assert any(isinstance(outcome, list) for outcome in outcomes) == aid.finds


def test_weights_from_floating_point_are_not_taken_on_trust():
    square = ExactCover(["ab", "cd", "ac", "bd"])
    for suggestion in product([-1, -1e-7, 0, 1, np.nan], repeat=4):
        with mock.patch.object(weights, "suggest", return_value=np.array(suggestion)):
            assert weights.refute(square, 1e8, Control()) is Unsettled.NO_USE
    path = ExactCover(["ab", "bc"])
    assert weights.is_proof(path, np.array([-1, 1, -1]))
    assert not weights.is_proof(path, np.array([-1, 0, -1]))


def test_parity_that_runs_out_of_budget_proves_nothing():
    triangle = ExactCover(["abx", "bc", "ac", "x"])
    assert parity.refute(triangle, 1e8, Control()) is None
    assert parity.refute(triangle, -1, Control()) is Unsettled.OUT_OF_BUDGET


def holed(seed):
    random, cells = Random(seed), sorted(box(40, 40).cells)
    holes = [c for k in (0, 1) for c in random.sample([c for c in cells if sum(c) % 2 == k], 20)]
    return Puzzle(less(box(40, 40), *holes), [DOMINO] * 780)


@pytest.mark.slow
def test_auto_hands_a_dragging_search_to_cpsat_and_always_gives_the_same_cover():
    from ubongo._exact.backends import cpsat

    with mock.patch.object(cpsat, "first_within", wraps=cpsat.first_within) as asked:
        for puzzle in map(holed, [0, 9, 14]):
            cover = solve(puzzle, timeout=60)
            assert verify(puzzle, cover)
            assert solve(puzzle, timeout=60) == cover
    assert asked.called


@pytest.mark.slow
@pytest.mark.parametrize("sides", [(60, 60), (70, 80)])
def test_fresh_starts_cover_a_large_board_with_equally_many_of_each_tile(sides):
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
    assert (
        weights.refute(ExactCover(options, bounds={"kept": (most + 1, 99)}), 1e8, Control()) is None
    )
