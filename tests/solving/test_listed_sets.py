"""`cover_set` of a puzzle that is too wide to sweep, and whose covers are listed instead."""

from collections import Counter
from unittest import mock

import oracle
import pytest
from samples import dominoes, pentominoes
from solving.test_properties import MUTILATED, ROOMY

from ubongo import ExactCover, LimitExceeded, Placement, Puzzle, Shape, cover_set, load_tiles
from ubongo.exact.diagram import listed


@pytest.fixture
def no_sweep():
    with mock.patch("ubongo.solving.cover_sets.diagram_of", side_effect=LimitExceeded("wide")):
        yield


@pytest.mark.parametrize("puzzle", [*ROOMY[1:], MUTILATED])
def test_the_set_holds_just_the_covers_of_brute_force(no_sweep, puzzle):
    expected = [frozenset(Placement(*pair) for pair in cover) for cover in oracle.covers(puzzle)]
    every = cover_set(puzzle)
    assert Counter(map(frozenset, every)) == Counter(expected)
    tally = Counter(placement for cover in expected for placement in cover)
    assert every.tally() == tally
    for placement, times in tally.most_common(3):
        assert every.given([placement]).count == times


def test_too_many_covers_or_too_much_work_is_a_limit_and_no_count(no_sweep, monkeypatch):
    with pytest.raises(LimitExceeded):
        cover_set(ExactCover(["a", "a"], bounds={"a": (1, 2)}))
    monkeypatch.setattr(listed, "_MOST_MOVES", 1_000)
    with pytest.raises(LimitExceeded):
        cover_set(dominoes(6, 6))
    monkeypatch.setattr(listed, "_MOST_MOVES", 10**9)
    monkeypatch.setattr(listed, "_TO_LIST", 100_000)
    with pytest.raises(LimitExceeded):
        cover_set(pentominoes(3, 4, 5))


@pytest.mark.slow
def test_the_pyramid_has_a_set():
    every = cover_set(Puzzle(Shape.pyramid(5), load_tiles("kanoodle")))
    assert every.count == 2448
    assert sum(every.tally().values()) == 12 * 2448
