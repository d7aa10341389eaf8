"""`dataclasses.replace` changes what it is told to, and nothing else."""

import dataclasses
import pickle

import pytest

import ubongo
from ubongo import Board, Colored, Deck, ExactCover, Pose, Puzzle, Shape, Tile


@pytest.mark.parametrize("grid", ["square", "hex", "triangle"])
def test_every_value_keeps_its_grid_and_its_rules(grid):
    pair, row = (Shape([(0, n) for n in range(size)], grid) for size in (2, 6))
    tile = Tile("D", pair, "rotate", "teal")
    plain = Puzzle(row, [tile] * 3)
    cover = ubongo.solve(plain)
    ruled = Puzzle(row, [tile], [tile], clues=cover[:1], optional=cover[1].cells, banned=cover[1:2])
    deck = Deck([tile], [Board("A1", row, [["D"] * 3, ["D"]], [tile])], "name")
    report = ubongo.audit(deck, difficulty=True)
    game = ubongo.GameState.start(deck).roll(1)
    values = [
        *(pair, Shape([], grid), tile, ruled, cover, cover[0], Pose(1, True, (1, 1), grid)),
        *(deck, deck.boards["A1"], report, *report.tasks, *report.warnings),
        *(report.tasks[1].refutation, ubongo.encode(ruled), ubongo.hint(plain)),
        *(ubongo.verify(plain, []), *ubongo.verify(plain, []).faults),
        *(game, game.claim(0, cover), *game.history, ubongo.SoloState.start(deck).roll(1)),
    ]
    for value in values:
        copy = dataclasses.replace(value)
        assert copy == value == pickle.loads(pickle.dumps(copy))
    assert dataclasses.replace(pair, cells=row.cells) == row == Shape(**dataclasses.asdict(row))
    assert dataclasses.replace(pair, grid="hex") == Shape(pair, "hex")
    assert dataclasses.replace(ruled, spares=()).banned == ruled.banned


@pytest.mark.parametrize(
    "problem",
    [
        ExactCover([]),
        ExactCover.from_matrix([[0, 0], [1, 1]], secondary=[0]),
        ExactCover([["a", Colored("x", "red")], "a"], secondary="x", bounds={"a": (1, None)}),
    ],
)
def test_an_exact_cover_keeps_its_solutions(problem):
    copy = dataclasses.replace(problem)
    assert copy == problem
    assert sorted(ubongo.covers(copy)) == sorted(ubongo.covers(problem))


def test_an_exact_cover_takes_other_labels_and_bounds():
    problem = ExactCover([["a", Colored("x", "red")]] * 3, secondary="x")
    changed = dataclasses.replace(problem, labels="by", high=[2, 1])
    assert changed == ExactCover([["b", Colored("y", "red")]] * 3, None, "y", {"b": (1, 2)})
    assert ubongo.count(changed) == 6
    for wrong in {"labels": "bb"}, {"low": [2, 0]}, {"high": [1, 2]}, {"low": [1]}, {"starts": [0]}:
        with pytest.raises(ubongo.InvalidValue):
            dataclasses.replace(problem, **wrong)
