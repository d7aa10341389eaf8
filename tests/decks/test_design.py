"""Difficulty, the generator, and the built-in deck."""

from collections import Counter
from itertools import pairwise
from statistics import median

import pytest
from samples import DOMINO, box, dominoes, puzzle

import ubongo
from ubongo import Puzzle, audit, difficulty, generate_deck, generate_puzzle, load_deck, load_tiles


def test_the_built_in_deck_never_changes():
    """Saved games point at its tasks."""
    assert (
        load_deck().fingerprint
        == "90f048a02df37d1ae02281613dfd480c98aa69fc9888ac6bb56c8ac4e716e31f"
    )


@pytest.mark.parametrize(
    "make", [load_deck, lambda: generate_deck(2027), lambda: generate_deck("x")]
)
@pytest.mark.slow
def test_a_duel_deck_is_graded_and_fair(make):
    deck = make()
    assert list(deck.boards) == [side + str(n) for side in "AB" for n in range(1, 10)]
    assert len({board.region.canonical() for board in deck.boards.values()}) == 18
    tasks = audit(deck, difficulty=True).tasks
    assert {task.count for task in tasks} == {1}
    medians = []
    for name, board in deck.boards.items():
        assert board.region.is_connected
        assert max(board.region.size) <= 6
        assert len({frozenset(row) for row in board.rolls}) == len(board.rolls) == 20
        assert {len(set(row)) for row in board.rolls} == {4 if name[0] == "A" else 5}
        grades = [task.difficulty for task in tasks if task.board == name]
        assert max(grades) <= 2 * min(grades)
        medians.append(median(grades))
    assert all(easier < harder for easier, harder in pairwise(medians))
    used = Counter(name for board in deck.boards.values() for row in board.rolls for name in row)
    assert len(used) == 21
    assert max(used.values()) <= 2 * min(used.values())


@pytest.mark.parametrize(
    ("tiles", "size", "rolls"), [("classic", 4, 6), ("3d", 3, 3), ("mini-red", 3, 1)]
)
def test_a_deck_for_another_game(tiles, size, rolls, tmp_path):
    deck = generate_deck(1, tiles=load_tiles(tiles), boards=2, sizes=[size], rolls=rolls)
    assert [(len(task.cover), task.count) for task in audit(deck).tasks] == [(size, 1)] * 2 * rolls
    ubongo.save_deck(deck, tmp_path / "deck.toml")
    assert load_deck(tmp_path / "deck.toml") == deck


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"sizes": [2], "boards": 1}, "0 turned up with 20 sets of 2 tiles"),
        ({"sizes": [1], "rolls": 22}, "at most 21"),
        ({"tiles": [DOMINO]}, "needs more than the set's 1"),
        ({"extent": 3}, "too many for extent 3"),
        ({"boards": 0}, "from 1 to"),
    ],
)
@pytest.mark.slow
def test_a_request_that_cannot_be_met_ends_with_the_reason(settings, reason):
    with pytest.raises(ubongo.UbongoError, match=reason):
        generate_deck(1, **settings)


@pytest.mark.parametrize("aim", [5, 20, 60])
def test_a_fresh_puzzle_has_one_cover_and_the_difficulty_asked_for(aim):
    fresh = generate_puzzle("2027-01-01", aim)
    assert ubongo.count(fresh) == 1
    assert aim / 1.15 <= difficulty(fresh) <= aim * 1.15
    assert generate_puzzle("2027-01-01", aim) == fresh != generate_puzzle("2027-01-02", aim)


def test_a_puzzle_that_the_tiles_cannot_give_ends_with_the_closest():
    with pytest.raises(ubongo.GenerationFailed, match=r"the closest had 1\.0"):
        generate_puzzle(1, 50, tiles=[DOMINO])


def test_difficulty_counts_the_expected_placements():
    assert difficulty(dominoes(1, 60)) == 30  # Never a wrong move.
    # At either end, the square and the domino both fit and both lead to a cover.
    assert difficulty(puzzle("###", "#", "##")) == 2
    # The tail has room only for the domino; then the rest has room only for the bar.
    assert difficulty(puzzle("#..../#####", "##", "####")) == 2
    # The tail takes the domino, and then the square fits one way: 2 tries. Half the time the
    # spare triomino is tried there first, and leaves a dead pocket of 3 cells: 1 try in vain.
    tailed = puzzle("##/##/#./#.", "##", "##/##")
    assert difficulty(Puzzle(tailed.region, tailed.tiles, [ubongo.Tile("I", box(1, 3))])) == 2.5
    with pytest.raises(ubongo.Unsolvable):
        difficulty(Puzzle(box(1, 3), [DOMINO]))
