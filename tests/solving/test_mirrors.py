"""`mirrors=`, and surveys up to symmetry."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from random import Random

import mirror_oracle
import oracle
import pytest
from samples import DOMINO, box

from ubongo import (
    ExactCover,
    InvalidValue,
    Puzzle,
    Tile,
    count,
    covers,
    load_tiles,
    survey,
    survey_many,
)

SEED = 3  # With this one, mirrors soon matter on every grid.
SOMA = Puzzle(box(3, 3, 3), load_tiles("soma"))
L = Tile("L", "###/#..", "rotate")
J = Tile("J", "###/..#", "rotate")


def small_puzzles(family, number, with_rules):
    random = Random(SEED)
    while number:
        puzzle = mirror_oracle.random_puzzle(random, family, with_rules)
        if 1 < count(puzzle, limit=150) < 150:
            number -= 1
            yield puzzle


@pytest.mark.parametrize("family", mirror_oracle.REGIONS)
def test_mirrors_join_the_covers_that_brute_force_joins(family):
    n_changed = 0
    for puzzle in small_puzzles(family, 6, with_rules=True):
        orbits = mirror_oracle.orbits(puzzle, map(oracle.plain, covers(puzzle)), mirrors=True)
        assert count(puzzle, distinct=True, mirrors=True) == len(orbits)
        listed = list(map(oracle.plain, covers(puzzle, distinct=True, mirrors=True)))
        assert len(listed) == len(orbits)
        assert all(not orbit.isdisjoint(listed) for orbit in orbits)
        n_changed += len(orbits) < count(puzzle, distinct=True)
    assert n_changed > 0


@pytest.mark.parametrize("family", mirror_oracle.REGIONS)
def test_a_survey_counts_each_set_as_its_own_puzzle(family):
    for puzzle in small_puzzles(family, 2, with_rules=False):
        tiles = {tile.name: tile for tile in puzzle.tiles + puzzle.spares}
        by_set = defaultdict(set)
        for cover in map(oracle.plain, covers(puzzle)):
            by_set[tuple(sorted(name for name, _ in cover))].add(cover)
        for mirrors in (False, True):
            found = {}
            for size in set(map(len, by_set)):
                pieces = puzzle.tiles + puzzle.spares
                found |= survey(puzzle.region, pieces, size, distinct=True, mirrors=mirrors)
            for names, its_covers in by_set.items():
                own = Puzzle(puzzle.region, map(tiles.get, names))
                assert found[names] == len(mirror_oracle.orbits(own, its_covers, mirrors))


def test_soma_has_240_and_a_listing_that_is_split_agrees():
    assert count(SOMA, distinct=True, mirrors=True) == 240
    assert count(SOMA, distinct=True, mirrors=True, limit=100) == 100
    assert len(set(covers(SOMA, distinct=True, mirrors=True, workers=2))) == 240
    for mirrors, expected in [(False, 480), (True, 240)]:
        found = survey(SOMA.region, SOMA.tiles, 7, distinct=True, mirrors=mirrors, workers=2)
        assert list(found.values()) == [expected]


def test_a_twin_needs_as_many_copies():
    assert count(Puzzle(box(2, 4), spares=[L, L, J, J]), distinct=True) == 2
    assert count(Puzzle(box(2, 4), spares=[L, L, J, J]), distinct=True, mirrors=True) == 1
    assert count(Puzzle(box(2, 4), spares=[L, L, J, J, J]), distinct=True, mirrors=True) == 2


def test_a_quarter_turn_swaps_tiles_only_beside_a_mirror():
    flat = Tile("H", "###/#..", "slide")
    turned = [
        Tile(name, picture, "slide")
        for name, picture in zip("ABC", ["##/.#/.#", "..#/###", "#./#./##"], strict=True)
    ]
    puzzle = Puzzle.unlimited(box(4, 4), [flat, *turned])
    assert count(puzzle, distinct=True, mirrors=True) == count(puzzle) == 3


def test_many_regions_are_surveyed_alike_on_an_executor():
    regions = [box(2, 4), box(4, 2)]
    with ThreadPoolExecutor(1) as pool:
        surveys = survey_many(regions, [DOMINO] * 4, 4, distinct=True, mirrors=True, executor=pool)
        assert [list(found.values()) for _, found in surveys] == [[4], [4]]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: count(SOMA, mirrors=True), "needs distinct"),
        (lambda: covers(SOMA, mirrors=True), "needs distinct"),
        (lambda: survey(box(1, 2), [DOMINO], 1, mirrors=True), "needs distinct"),
        (lambda: survey_many([], [DOMINO], 1, mirrors=True), "needs distinct"),
        (lambda: count(ExactCover([["a"]]), distinct=True, mirrors=True), "needs a Puzzle"),
    ],
)
def test_bad_arguments_are_refused(call, cause):
    with pytest.raises(InvalidValue, match=cause):
        call()
