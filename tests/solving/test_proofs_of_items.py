"""`refute` on an exact cover, against brute force."""

import pickle
from collections import Counter
from dataclasses import replace
from itertools import combinations
from random import Random
from unittest import mock

import pytest
from exact.test_colors import brute_force, build, problems
from hypothesis import given, settings
from hypothesis import strategies as st

import ubongo
from ubongo import Colored, ExactCover, Refutation, refute


def test_a_proof_names_items():
    proof = refute(ExactCover(["ab", "bc"]))
    assert (proof.kind, proof.cells, proof.check()) == ("parity", {"a", "b", "c"}, True)
    assert str(proof).startswith("Mark 'a', 'b' and 'c'. Each option holds an even number")
    assert "Each option" in ubongo.to_svg(proof)
    assert {pickle.loads(pickle.dumps(proof)), replace(proof)} == {proof}
    assert not replace(proof, cells={"a", "c"}).check()
    assert not replace(proof, cells={*"abc", "unknown"}).check()
    assert ubongo.to_data(proof)["cells"] == ["a", "b", "c"]
    with pytest.raises(ubongo.InvalidType, match="set of items"):
        replace(proof, cells=[[]])


def test_each_kind_is_found_whatever_the_labels():
    pigeons, holes = [1, "two", (3,)], [None, 2.5]
    crowded = ExactCover([[p, h] for p in pigeons for h in holes], secondary=holes)
    assert refute(crowded).weights == dict.fromkeys(pigeons, -1) | dict.fromkeys(holes, 1)
    weights = [(one["cell"], one["weight"]) for one in ubongo.to_data(refute(crowded))["weights"]]
    assert sorted(weights, key=str) == [("2.5", 1), ("None", 1), ("two", -1), (1, -1), ([3], -1)]
    assert refute(ExactCover(["a", "a"], bounds={"a": (3, None)})).cells == {"a"}
    assert refute(ExactCover.from_matrix([[1, 0], [0, 0]])).cells == {1}
    clash = ExactCover([["a", Colored("x", 1)], ["b", Colored("x", 2)]], secondary=["x"])
    triples = ExactCover(combinations(range(7), 3))
    assert [(p.kind, p.check()) for p in map(refute, [clash, triples])] == [("search", True)] * 2
    assert refute(ExactCover([])) is None


def test_a_problem_that_is_solved_at_once_waits_for_no_programme():
    with mock.patch("ubongo.exact.strategies.provers.farkas.suggest", side_effect=AssertionError):
        assert refute(ExactCover([item] for item in range(2_000))) is None


@pytest.mark.slow
def test_there_is_a_proof_just_when_there_is_no_solution():
    kinds = Counter()

    @settings(max_examples=250)
    @given(problems(), st.integers(0, 99))
    def random(drawn, seed):
        problem, solvable, luck = build(*drawn), bool(brute_force(*drawn)), Random(seed)
        proof = refute(problem)
        assert proof is None if solvable else proof.check()
        assert Refutation(problem, "search").check() != solvable
        kinds[proof and proof.kind] += 1
        for kind in ["area", "no-room", "dead-cell", "parity", "weights"] * 4 * solvable:
            weights = {item: luck.randint(-2, 2) for item in "abcxy"}
            cells = luck.sample("abcxy", luck.randint(0, 3))
            assert not Refutation(problem, kind, cells=cells, weights=weights).check()

    random()
    assert {None, "dead-cell", "parity", "weights"} <= set(kinds)
