"""Balls, against published counts and an oracle that knows only distances and handedness."""

import math
from collections import Counter
from itertools import product

import ball_oracle
import oracle
import pytest
from hypothesis import assume, given, settings

import ubongo
from ubongo import (
    InvalidValue,
    LimitExceeded,
    Placement,
    Puzzle,
    Shape,
    Tile,
    count,
    covers,
    load_tiles,
)
from ubongo.model.proofs.checking import stocks_of


def balls(picture):
    return Shape.parse(picture, grid="sphere")


@pytest.mark.parametrize(
    ("tiles", "total", "distinct"), [("kanoodle", 2448, 306), ("iq-puzzler", 26720, 3340)]
)
def test_the_pyramids_have_their_published_counts(tiles, total, distinct):
    puzzle = Puzzle(Shape.pyramid(5), load_tiles(tiles))
    assert count(puzzle) == total
    assert count(puzzle, distinct=True) == distinct


def test_a_pyramid_is_its_picture():
    assert Shape.pyramid(3) == balls("#|##/##|###/###/###")
    assert str(Shape.pyramid(2)) == "grid: sphere\n#\n==\n##\n##"
    assert Shape.pyramid(1) == balls("#") == Shape([(0, 0, 0)], "sphere") != Shape([(0, 0, 0)])
    assert not Shape.pyramid(0)
    with pytest.raises(LimitExceeded):
        Shape.pyramid(10**9)
    with pytest.raises(InvalidValue, match="layer, row, col"):
        Shape([(0, 0)], "sphere")


def test_a_ball_touches_those_that_are_one_width_away():
    space = Shape(product(range(-2, 3), repeat=3), "sphere")
    touching = [ball for ball in space if ball_oracle.distance(ball, (0, 0, 0)) == 1]
    assert len(touching) == 12
    assert space.neighbors((0, 0, 0)) == tuple(touching)


@pytest.mark.parametrize("moves", ["flip", "rotate", "slide"])
@pytest.mark.parametrize(
    "cells",
    [
        [(0, 0), (1, 0), (2, 0), (2, 1)],  # It is flat, and made of squares.
        [(0, 0, 0), (0, 0, 1), (0, 0, 2), (1, 0, 3)],  # It lies in a slanting plane.
        [(0, 0, 0), (0, 0, 1), (0, 1, 1), (1, 2, 2)],  # It is not its own mirror image.
        [(0, 0, 0), (0, 0, 3)],  # Other steps are as long as this one, and no row of balls.
        [(0, 0, 0), (0, 0, 3), (0, 3, 0)],
        [(0, 0, 0), (0, 0, 1), (1, 0, 1), (3, 1, 2)],
    ],
)
def test_a_tile_lies_just_where_distances_and_handedness_allow(cells, moves):
    tile = Tile("T", Shape(cells, "sphere" if len(cells[0]) == 3 else "square"), moves)
    puzzle = Puzzle(Shape.pyramid(5), [tile])
    found = Counter(spot.cells for spot in ubongo.legal_spots(puzzle, [], tile))
    assert found == Counter(ball_oracle.spots(puzzle, tile))
    assert Counter(map(frozenset, stocks_of(puzzle, ubongo.Control())["T"].spots)) == found


@settings(max_examples=25)
@given(puzzle=ball_oracle.puzzles())
def test_each_backend_finds_the_covers_and_orbits_of_balls(backend, puzzle):
    assume(count(puzzle, limit=150) < 150)
    expected = oracle.covers(puzzle)
    assert Counter(map(oracle.plain, covers(puzzle, backend=backend))) == Counter(expected)
    if all(tile.moves == "flip" for tile in puzzle.spares):
        n_orbits = len(oracle.orbits(puzzle, expected))
        assert count(puzzle, distinct=True, backend=backend) == n_orbits


def test_the_shapes_of_balls_are_as_many_as_published():
    """OEIS A038173 takes a shape and its mirror image as one."""
    sets = [ubongo.polyforms(n, "sphere") for n in range(1, 5)]
    shapes = [{tile.shape.canonical() for tile in tiles.values()} for tiles in sets]
    assert list(map(len, shapes)) == [1, 1, 4, 20]


def test_balls_that_are_very_far_apart_are_refused_as_a_tile():
    tile = Tile("T", Shape([(0, 0, 0), (0, 0, 90_000)], "sphere"))
    with pytest.raises(LimitExceeded, match="too far apart"):
        count(Puzzle(balls("##"), [tile]))


def test_flat_squares_go_with_balls_and_cubes_do_not():
    flat, ball, cube = Tile("F", "##"), Tile("B", balls("#|##")), Tile("C", "#|#")
    assert count(Puzzle(Shape.pyramid(2), [flat, ball])) == 4
    with pytest.raises(InvalidValue, match="'C' is made of cubes"):
        Puzzle(Shape.pyramid(2), [flat, cube])
    with pytest.raises(InvalidValue, match="share a grid"):
        ubongo.TileSet([ball, cube])
    for region in Shape.box(1, 3), Shape.box(1, 1, 3):
        with pytest.raises(InvalidValue, match="'B' is on the sphere grid"):
            Puzzle(region, [ball])


@settings(max_examples=60)
@given(ball_oracle.puzzles())
def test_a_puzzle_of_balls_has_a_cover_or_a_proof(puzzle):
    cover = ubongo.solve(puzzle)
    if cover is None:
        assert ubongo.refute(puzzle).check()
    else:
        assert ubongo.verify(puzzle, cover)
        assert not ubongo.Refutation(puzzle, "search").check()
        assert ubongo.verify(puzzle, ubongo.hint(puzzle, cover[1:]).applied(cover[1:]))


def test_a_mirror_image_is_the_wrong_shape_but_a_sixth_of_a_turn_is_not():
    screw = Shape([(0, 0, 0), (0, 0, 1), (0, 1, 1), (1, 2, 2)], "sphere")
    hook = balls("###|...#")  # It lies in a slanting plane, so its mirror image is a turn of it.
    for shape, fits in (screw, False), (hook, True):
        mirrored = Shape([(layer, col, row) for layer, row, col in shape], "sphere")
        puzzle = Puzzle(mirrored, [Tile("T", shape)])
        assert ubongo.verify(puzzle, [Placement("T", mirrored)]).ok == fits
        assert ubongo.Refutation(puzzle, "search").check() != fits


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_a_quarter_turn_of_balls_is_a_rotation(axis):
    cells = [(0, 0, 0), (0, 0, 1), (0, 1, 1), (1, 2, 2)]
    turned = [min(Shape([cell], "sphere").turned(axis=axis, about=(1, 0, 0))) for cell in cells]
    assert turned in ball_oracle.isometries(cells, turned)
    assert list(ball_oracle.hands(cells)) == list(ball_oracle.hands(turned))
    shape = Shape(cells, "sphere")
    assert shape.turned(2, axis=axis) != shape == shape.turned(axis=axis).turned(3, axis=axis)


def test_a_held_ball_snaps_to_the_nearest_in_space():
    puzzle = Puzzle(Shape.pyramid(3), spares=[Tile("O", "#")])
    for offset in product([0.3, 1.4], [-0.2, 0.9], [0.1, 1.6]):
        held_at = ball_oracle.centre(offset)
        nearest = min(puzzle.region, key=lambda ball: math.dist(ball_oracle.centre(ball), held_at))
        assert ubongo.snap(puzzle, [], Placement("O", [(0, 0, 0)]), offset).cells == {nearest}


def test_a_generated_puzzle_of_balls_is_a_heap_with_one_cover():
    puzzle = ubongo.generate_puzzle(1, 15, tiles=ubongo.polyforms(4, "sphere"))
    assert count(puzzle) == 1
    assert ubongo.difficulty(puzzle) == pytest.approx(15, rel=0.15)
    on_top = [ball for ball in puzzle.region if ball[0] == 0]
    assert {sum(other[0] == 1 for other in puzzle.region.neighbors(ball)) for ball in on_top} == {4}
