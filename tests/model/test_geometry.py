"""What front ends would otherwise write by hand: turns, poses, spots, snapping and outlines."""

import itertools
import math
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ubongo import (
    InvalidValue,
    Placement,
    Pose,
    Puzzle,
    Shape,
    Tile,
    UnknownName,
    legal_spots,
    load_tiles,
    snap,
    tile_at,
    verify,
)

picture = Shape.parse
ELL = Tile("L", picture("#./#./##"))
DOMINO = Tile("D", picture("##"))
seeded = settings(derandomize=True, deadline=None, max_examples=150)
blots = st.sets(st.tuples(st.integers(-2, 2), st.integers(-2, 2)), min_size=1, max_size=22)


@pytest.mark.parametrize(
    ("turns", "result"), [(1, "###/#.."), (2, "##/.#/.#"), (-1, "..#/###"), (4, "#./#./##")]
)
def test_turns_are_clockwise_and_keep_the_corner(turns, result):
    assert ELL.shape.moved((5, -7)).turned(turns) == picture(result).moved((5, -7))


def test_a_flip_swaps_left_and_right():
    assert ELL.shape.moved((5, -7)).flipped() == picture(".#/.#/##").moved((5, -7))


def test_the_cell_under_the_pointer_can_stay_where_it_is():
    held = Placement("L", ELL.shape)
    assert held.turned(about=(2, 0)) == Placement("L", [(2, 0), (2, 1), (2, 2), (3, 0)])
    assert held.flipped(about=(2, 0)) == Placement("L", [(0, 0), (1, 0), (2, 0), (2, -1)])
    assert held.moved((1, 1)).shape == picture(".../.#./.#./.##")


def test_xy_lists_have_the_column_first():
    assert picture(".##/#..").to_xy() == [(1, 0), (2, 0), (0, 1)]
    assert Shape.from_xy([(1, 0), (2, 0), (0, 1)]) == picture(".##/#..")
    assert Shape.from_xy([(1, 2, 3)]).cells == {(3, 2, 1)}


def test_a_pose_flips_then_turns_then_moves():
    pose = Pose(1, True, [2, 3])
    assert pose.place(ELL) == Placement("L", picture("#../###").moved((2, 3)))
    assert pickle.loads(pickle.dumps(pose)) == pose == Pose(-3, True, (2, 3))


@pytest.mark.parametrize("name", load_tiles("pentominoes"))
def test_poses_and_orientations_match_one_to_one(name):
    tile = load_tiles("pentominoes")[name]
    for shape in tile.orientations:
        placement = Placement(tile, shape.moved((-4, 9)))
        assert Pose.of(tile, placement).place(tile) == placement


def test_a_symmetric_tile_gets_its_simplest_pose():
    assert Pose.of(DOMINO, Pose(3, True, (1, 1)).place(DOMINO)) == Pose(1, False, (1, 1))


def test_poses_honour_a_tiles_moves():
    turning = Tile("L", ELL.shape, "rotate")
    sliding = Tile("L", ELL.shape, "slide")
    with pytest.raises(InvalidValue, match="may not be flipped"):
        Pose(flipped=True).place(turning)
    with pytest.raises(InvalidValue, match="may not be turned"):
        Pose(turns=1).place(sliding)
    with pytest.raises(InvalidValue, match="cannot lie as"):
        Pose.of(turning, Placement("L", ELL.shape.flipped()))


def test_solids_have_no_pose_outline_or_turn_in_place():
    solid = Tile("S", picture("##|#."))
    for call in (
        solid.shape.outline,
        solid.shape.turned,
        solid.shape.flipped,
        lambda: Pose().place(solid),
        lambda: Pose.of(DOMINO, Placement("D", [(0, 0, 0), (0, 0, 1)])),
    ):
        with pytest.raises(InvalidValue, match="only a flat shape"):
            call()


@pytest.mark.parametrize(
    ("shape", "polygons"),
    [
        ("#./##", [["00 10 11 21 22 02"]]),
        ("###/#.#/###", [["00 30 33 03", "11 12 22 21"]]),
        ("#./.#", [["00 10 11 01"], ["11 21 22 12"]]),
        ("###/#.#/##.", [["00 30 32 22 23 03", "11 12 22 21"]]),
        ("####/#.##/##.#/####", [["00 40 44 04", "11 12 22 21", "22 23 33 32"]]),
        ("#####/#...#/#.#.#/#...#/#####", [["00 50 55 05", "11 14 44 41"], ["22 32 33 23"]]),
    ],
)
def test_outlines(shape, polygons):
    found = picture(shape).outline()
    assert [[" ".join(f"{x}{y}" for x, y in ring) for ring in part] for part in found] == polygons


@seeded
@given(blots)
def test_an_outline_winds_once_around_each_cell_and_no_other(cells):
    rings = [ring for polygon in Shape(cells).outline() for ring in polygon]
    assert all(len(set(ring)) == len(ring) for ring in rings)
    sides = [side for ring in rings for side in zip(ring, ring[1:] + ring[:1], strict=True)]
    for row, col in itertools.product(range(-3, 4), repeat=2):
        winding = sum((y0 <= row < y1) - (y1 <= row < y0) for (x, y0), (_, y1) in sides if x > col)
        assert winding == ((row, col) in cells)


def test_the_tile_on_a_cell_is_the_one_on_top():
    under = Placement("A", [(0, 0), (0, 1)])
    over = Placement("B", [(0, 1)])
    assert [tile_at([under, over], [0, col]) for col in range(3)] == [under, over, None]


@seeded
@given(blots, st.sampled_from(["flip", "rotate", "slide"]), st.floats(-3, 3), st.floats(-3, 3))
def test_spots_and_snapping_agree_with_trying_every_set_of_cells(cells, moves, down, across):
    corner = Tile("C", picture("#./##"), moves)
    dot = Tile("o", picture("#"))
    puzzle = Puzzle(Shape(cells), [corner, dot])
    laid = [Placement("o", [min(cells)])]
    near = (c for c in itertools.combinations(cells, 3) if math.dist(min(c), max(c)) < 2)
    candidates = [Placement("C", trio) for trio in near]
    legal = [spot for spot in candidates if verify(puzzle, [*laid, spot]).legal]
    spots = legal_spots(puzzle, laid, corner)
    assert (len(spots), set(spots)) == (len(legal), set(legal))

    slid = [p for p in legal if p.shape.normalized() == corner.shape]
    nearest = min(
        slid,
        key=lambda p: (math.dist(p.shape.origin, (down, across)), p.shape.origin),
        default=None,
    )
    assert snap(puzzle, laid, Placement("C", corner.shape), (down, across)) == nearest


def test_a_domino_has_twelve_spots_in_a_cube_and_snaps_between_layers():
    cube = Puzzle(picture("##/##").stacked(2), [DOMINO] * 4)
    assert len(legal_spots(cube, [], "D")) == 12
    low = Placement("D", [(0, 0, 0), (0, 0, 1)])
    assert snap(cube, [low], low, (0.3, 0.1, 0)) == low.moved((1, 0, 0))


def test_a_tile_that_is_laid_may_be_dragged_from_where_it_lies():
    laid = Placement("D", [(0, 0), (0, 1)])
    strip = Puzzle(Shape.box(1, 3), [Tile("D", "##")])
    assert snap(strip, [laid], laid, (0, 0.8)) == laid.moved((0, 1))
    assert snap(strip, [laid], laid.moved((0, 1))) is None


def test_a_tile_has_no_spot_once_its_copies_are_laid():
    laid = [Placement("D", [(0, 0), (0, 1)])]
    assert legal_spots(Puzzle(picture("####"), [DOMINO]), laid, "D") == ()
    assert len(legal_spots(Puzzle(picture("####"), [DOMINO], [DOMINO]), laid, "D")) == 1


def test_snapping_reaches_only_as_far_as_asked():
    puzzle = Puzzle(picture("##"), [DOMINO])
    spot = Placement("D", [(0, 0), (0, 1)])
    assert snap(puzzle, [], spot, (0, 0.75), within=0.75) == spot
    assert snap(puzzle, [], spot, (0, 0.76), within=0.75) is None
    assert snap(puzzle, [], spot.moved((2**1023, -(2**1023)))) == spot


def test_bad_questions_are_refused():
    puzzle = Puzzle(picture("##"), [DOMINO])
    held = Placement("D", [(0, 0), (0, 1)])
    with pytest.raises(UnknownName, match="unknown tile 'd'"):
        legal_spots(puzzle, [], "d")
    with pytest.raises(InvalidValue, match="does not have the shape"):
        snap(puzzle, [], Placement("D", [(0, 0)]))
    with pytest.raises(InvalidValue, match="finite"):
        snap(puzzle, [], held, (0, math.nan))
    with pytest.raises(InvalidValue, match="2 coordinates"):
        snap(puzzle, [], held, (0,))
    with pytest.raises(InvalidValue, match="negative"):
        snap(puzzle, [], held, within=-1)


def test_spots_for_a_huge_tile_are_found_or_time_out():
    tile = Tile("B", Shape([*itertools.product(range(31), repeat=2), (31, 0)]))
    holes = set(itertools.product(range(31, 200, 32), repeat=2))
    region = Shape(set(itertools.product(range(200), repeat=2)) - holes)
    puzzle = Puzzle(region, [], [tile])
    held = Placement(tile, tile.shape.cells)
    assert snap(puzzle, [], held, (0.2, 0.2)) == held
    for ask in (legal_spots, snap):
        with pytest.raises(TimeoutError):
            ask(puzzle, [], held if ask is snap else tile, timeout=0)
