"""Every "no" has a proof that checks, and nothing else does."""

import pickle
import sys
from collections import Counter
from dataclasses import replace
from random import Random
from unittest import mock
from xml.etree import ElementTree

import oracle
import pytest
from exact.test_provers import IMPOSSIBLE, less
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from samples import DOMINO, box, dominoes, filled, pentominoes, puzzle, puzzles

import ubongo
from ubongo import InvalidValue, Puzzle, Refutation, Shape, Tile, refute, to_data, to_svg

CHESSBOARD = filled(less(box(8, 8), (0, 0), (7, 7)), "##")
CLASSICS = {name: one for name, one in IMPOSSIBLE.items() if isinstance(one, Puzzle)}


def wrong_rows(count):
    """Random sets of the right area with no cover, on the built-in boards."""
    random, deck, found = Random(1), ubongo.load_deck(), []
    while len(found) < count:
        board = random.choice(list(deck.boards.values()))
        tiles = random.sample(list(deck.tiles.values()), len(board.rolls[0]))
        row = Puzzle(board.region, tiles)
        if sum(len(t.shape) for t in tiles) == len(board.region) and not ubongo.solve(row):
            found.append(row)
    return found


def test_the_mutilated_chessboard_reads_as_in_a_book():
    assert str(refute(CHESSBOARD)) == (
        "Shade the region like a chessboard: 30 of the 62 cells. Wherever it lies, each tile covers"
        " exactly 1 shaded cell and 1 other. So the 31 tiles would cover 31, but the region has"
        " only 30."
    )


@pytest.mark.parametrize("name", CLASSICS)
def test_the_classics_get_a_shading(name):
    proof = refute(CLASSICS[name], backend="algox", timeout=60)
    assert proof.check()
    named = ("Shade the region like a chessboard", "Shade every other")
    assert str(proof).startswith("Shade the 140 cells" if name == "two boards" else named)


@pytest.mark.parametrize(
    ("subject", "kind", "words"),
    [
        (puzzle("##/##", "###"), "area", "the tiles have 3 cells, but the region has 4"),
        (Puzzle(box(1, 3), [], [DOMINO] * 5), "area", "no choice of the tiles"),
        (Puzzle(Shape([]), [DOMINO]), "area", "the region has 0"),
        (puzzle("##/##", "#", "###"), "no-room", "Tile B must be used"),
        (puzzle("#/#", "##", moves="slide"), "no-room", "Tile A must be used"),
        (puzzle("##/#.|#./..", "##/#.|.#/.."), "no-room", "fits nowhere"),
        (puzzle("###.#", "##", "##"), "dead-cell", "no tile fits over (0, 4)."),
        (Puzzle(box(2, 2), [], [Tile("I", box(1, 4))]), "dead-cell", "(1, 0) and (1, 1)."),
        (puzzle("###/.#.", "##", "##"), "weights", "only 1"),
        (filled(box(6, 6), "###/.#."), "parity", "9 odd numbers make an odd number"),
        (filled(box(3, 3), "##/#."), "weights", "at most 1 shaded cell"),
    ],
)
def test_the_first_kind_that_applies_is_given(backend, subject, kind, words):
    proof = refute(subject, backend=backend)
    assert (proof.kind, proof.check()) == (kind, True)
    assert words in str(proof)
    assert pickle.loads(pickle.dumps(proof)) in {proof}
    assert to_data(proof)["message"] == str(proof)
    assert words.split()[-1] in "".join(ElementTree.fromstring(to_svg(proof)).itertext())


@pytest.mark.slow
def test_a_puzzle_is_refuted_just_when_brute_force_finds_no_cover():
    kinds = Counter()

    @settings(max_examples=300)
    @given(puzzles())
    def check(subject):
        assume(ubongo.count(subject, limit=150) < 150)
        proof = refute(subject)
        assert (proof is None) == bool(oracle.covers(subject))
        assert Refutation(subject, "search").check() == (proof is not None)
        if proof:
            assert proof.check()
            assert len(str(proof).split(". ")) <= 3
            kinds[proof.kind] += 1

    check()
    assert {"area", "no-room", "weights"} <= set(kinds)


@settings(max_examples=200)
@given(puzzles(), st.data())
def test_nothing_checks_for_a_puzzle_with_a_cover(subject, data):
    assume(ubongo.solve(subject))
    cells = st.sampled_from(sorted(subject.region.cells))
    details = {
        "tile": data.draw(st.sampled_from("ABCDYZ?")),
        "cells": data.draw(st.sets(cells)),
        "weights": data.draw(st.dictionaries(cells, st.integers(-2, 2))),
    }
    for kind in ("area", "no-room", "dead-cell", "parity", "weights", "search"):
        assert not Refutation(subject, kind, **details).check()


@pytest.mark.slow
def test_most_wrong_rows_get_a_short_argument_with_small_weights():
    proofs = list(map(refute, wrong_rows(40)))
    assert all(proof.check() for proof in proofs)
    largest = [max(map(abs, p.weights.values())) for p in proofs if p.kind == "weights"]
    assert len(largest) >= 20
    assert sorted(largest)[len(largest) // 2] <= 3
    assert "search" in {proof.kind for proof in proofs}


def test_a_parity_with_no_name_is_found_and_made_small():
    """Two boards that need different stripes, and room for a third that needs none."""
    ell, bar = Tile("L", Shape.parse("###/#..")), Tile("I", box(1, 4))
    apart = Shape(box(6, 6).cells | box(4, 2).moved((0, 7)).cells | box(2, 4).moved((7, 1)).cells)
    assert refute(Puzzle(apart, [ell] * 13)).check()
    subject = Puzzle(Shape(box(6, 6).cells | box(6, 6).moved((1, 7)).cells), [bar] * 18)
    with mock.patch("ubongo.solving.proofs.named_shadings", return_value=[]):
        proof = refute(subject)
    assert (proof.kind, len(proof.cells), proof.check()) == ("parity", 9, True)


def test_a_spoiled_proof_does_not_check():
    weights, parity = refute(CHESSBOARD), refute(filled(box(6, 6), "####"))
    spoiled = [
        replace(weights, weights={**weights.weights, (0, 1): 1}),
        replace(weights, weights={**weights.weights, (0, 0): -5}),
        replace(weights, weights={}),
        replace(weights, puzzle=dominoes(8, 8)),
        replace(parity, cells=parity.cells - {min(parity.cells)}),
        replace(parity, cells=parity.cells | {(9, 9)}),
        replace(parity, kind="dead-cell"),
        replace(parity, kind="no-room", tile="####"),
    ]
    assert [proof.check() for proof in spoiled] == [False] * len(spoiled)


def test_the_check_needs_no_encoder_and_no_orientation_table():
    proofs = [refute(CHESSBOARD), Refutation(filled(box(3, 3), "##/#."), "search")]
    broken = mock.Mock(side_effect=AssertionError)
    with (
        mock.patch("ubongo.solving.encoding.encode.Encoding.__init__", broken),
        mock.patch("ubongo.model.tile._images", broken),
    ):
        assert all(proof.check() for proof in proofs)


def test_without_or_tools_weights_with_no_name_are_skipped():
    row = next(row for row in wrong_rows(9) if "picture" in str(refute(row)))
    with mock.patch.dict(sys.modules, {"ortools": None}):
        assert refute(row).kind == "search"
        assert refute(CHESSBOARD).kind == "weights"


def test_running_out_of_time_is_no_proof():
    with pytest.raises(ubongo.SearchTimeout):
        refute(pentominoes(6, 10), timeout=0)
    with pytest.raises(ubongo.SearchTimeout):
        Refutation(CHESSBOARD, "search").check(timeout=0)


@pytest.mark.parametrize(
    "details", [{"kind": "hunch"}, {"weights": {(0, 0): 0.5}}, {"weights": [1]}, {"cells": [1]}]
)
def test_a_malformed_refutation_is_refused(details):
    with pytest.raises(InvalidValue):
        replace(refute(CHESSBOARD), **details)
