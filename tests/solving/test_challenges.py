"""Challenges that are as good as a printed booklet's."""

from itertools import combinations
from random import Random
from statistics import median

import mirror_oracle
import oracle
import pytest
from samples import box, dominoes, pentominoes

from ubongo import (
    GenerationFailed,
    InvalidValue,
    Puzzle,
    Shape,
    count,
    covers,
    difficulty,
    generate_challenge,
    load_tiles,
)
from ubongo.benchmark.cases import known_counts, known_puzzle
from ubongo.solving import challenges
from ubongo.solving.levels import level_of

KANOODLE = Puzzle(box(5, 11), load_tiles("kanoodle"))
KNOWN = known_counts()
OTHERS = {
    **{
        name: known_puzzle(KNOWN[name])
        for name in ["hexiamonds_6x6", "tetrahexes_4x7", "soma_3x3x3", "kanoodle_pyramid"]
    },
    "copies": dominoes(6, 6),
    "spares": known_puzzle(KNOWN["any_tetrominoes_6x6"]),
    "optional cells": Puzzle(box(7, 9), load_tiles("pentominoes"), optional=box(7, 9)),
}


def empty_cells(challenge):
    return challenge.remaining(()).region


@pytest.mark.parametrize(("left", "least"), [(4, 7), (5, 18), (6, 50)])
def test_kanoodle_is_left_one_hole_that_is_hard_to_fill(left, least):
    made = [generate_challenge(KANOODLE, seed, left) for seed in range(25)]
    assert len(set(made)) == 25
    assert all(empty_cells(one).is_connected for one in made)
    assert {(count(one), len(one.clues)) for one in made} == {(1, 12 - left)}
    assert median(map(difficulty, made)) >= least


@pytest.mark.parametrize("name", OTHERS)
def test_other_puzzles_are_left_one_hole_too(name):
    challenge = generate_challenge(OTHERS[name], 1, left=4)
    (cover,) = covers(challenge)
    assert len(cover) - len(challenge.clues) == 4
    assert empty_cells(challenge).is_connected


@pytest.mark.parametrize("family", ["square", "hex"])
def test_the_hole_is_connected_whenever_brute_force_finds_one_so(family, monkeypatch):
    monkeypatch.setattr(challenges, "MOST_STEPS", 300)
    random = Random(1)
    n_possible = 0
    while n_possible < 5:
        puzzle = mirror_oracle.random_puzzle(random, family)
        every = oracle.covers(puzzle) if count(puzzle, limit=50) < 50 else set()
        given = oracle.plain(puzzle.clues)
        clue_sets = {c - set(two) for c in every for two in combinations(c - given, 2)}
        holes = [
            Shape(puzzle.region.cells.difference(*(cells for _, cells in clues)), family)
            for clues in clue_sets
            if sum(clues <= cover for cover in every) == 1
        ]
        if any(hole.is_connected for hole in holes):
            n_possible += 1
            assert empty_cells(generate_challenge(puzzle, 1, left=2)).is_connected


def test_a_region_in_two_parts_may_be_left_two_holes(monkeypatch):
    monkeypatch.setattr(challenges, "MOST_STEPS", 200)
    puzzle = Puzzle(Shape.parse("####.####"), dominoes(2, 4).tiles)
    assert empty_cells(generate_challenge(puzzle, 1, left=2)).is_connected
    assert len(generate_challenge(puzzle, 1, left=3).clues) == 1


@pytest.mark.parametrize(("left", "aim"), [(6, 90), (6, 15), (None, 4), (None, 40)])
def test_a_difficulty_is_met(left, aim):
    challenge = generate_challenge(KANOODLE, 1, left, difficulty=aim)
    assert aim / 1.15 <= difficulty(challenge) <= aim * 1.15
    assert left in (None, 12 - len(challenge.clues))
    assert count(challenge) == 1
    assert empty_cells(challenge).is_connected


def test_a_difficulty_that_cannot_be_met_names_the_closest(monkeypatch):
    monkeypatch.setattr(challenges, "MOST_STEPS", 50)
    with pytest.raises(GenerationFailed, match=r"near 50 was found: the closest had 2\.0"):
        generate_challenge(dominoes(1, 4), 1, left=2, difficulty=50)
    for bad in (0, float("nan"), "hard"):
        with pytest.raises((InvalidValue, TypeError), match="difficulty"):
            generate_challenge(KANOODLE, 1, difficulty=bad)


def test_a_seed_gives_the_same_challenge_on_every_backend(backend):
    puzzle = Puzzle(box(3, 4), spares=load_tiles("tetrominoes").pieces * 2, optional=box(1, 4))
    for wish in ({}, {"left": 2}):
        expected = generate_challenge(puzzle, "a seed", **wish, backend="algox")
        assert generate_challenge(puzzle, "a seed", **wish, backend=backend) == expected


def test_a_large_puzzle_is_drawn_alike_by_another_backend():
    puzzle = Puzzle(box(11, 15), load_tiles("kanoodle").pieces * 3)
    challenge = generate_challenge(puzzle, 1, left=5)
    assert (count(challenge), len(challenge.clues)) == (1, 31)
    large = dominoes(8, 10)
    assert generate_challenge(large, 1, 5) == generate_challenge(large, 1, 5, backend="algox")


def test_a_large_puzzle_with_no_cover_is_found_out():
    mutilated = Shape(box(8, 8).cells - {(0, 0), (7, 7)})
    with pytest.raises(GenerationFailed, match="has no cover"):
        generate_challenge(Puzzle(mutilated, dominoes(2, 31).tiles), 1)


@pytest.mark.parametrize("name", ["soma_3x3x3", "kanoodle_pyramid"])
def test_standing_clues_rest_only_on_clues(name):
    puzzle = OTHERS[name]
    left = len(puzzle.tiles) // 2
    challenge = generate_challenge(puzzle, 1, left, standing=True)
    hole = empty_cells(challenge)
    for cell in puzzle.region.cells - hole.cells:
        beneath = [other for other in puzzle.region.neighbors(cell) if other[0] > cell[0]]
        assert hole.cells.isdisjoint(beneath)
    assert count(challenge) == 1


def test_workers_do_not_change_a_challenge():
    puzzle = pentominoes(3, 4, 5)
    assert generate_challenge(puzzle, 2, 5, workers=2) == generate_challenge(puzzle, 2, 5)


def test_the_printed_booklets_medians_are_a_level_apart():
    assert [level_of(tries) for tries in (0, 4, 9, 26, 91, 485, 486)] == [1, 1, 2, 3, 4, 5, 6]
