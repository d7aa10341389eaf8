"""Hexagons and triangles, against an oracle that knows only where their centres are."""

import cmath
import json
import math
import pickle
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import oracle
import pytest
from hypothesis import assume, given, settings
from paths import taking
from sixfold import (
    HEIGHT,
    centre,
    images,
    puzzles,
    spot,
    spots,
)

import ubongo
from ubongo import InvalidValue, Placement, Pose, Puzzle, Shape, Tile, count, covers, polyforms


def check(puzzle, **how):
    assume(count(puzzle, limit=200) < 200)
    expected = {frozenset(Placement(*one) for one in c) for c in oracle.covers(puzzle)}
    assert Counter(map(frozenset, covers(puzzle, **how))) == Counter(expected)
    assert count(puzzle, **how) == len(expected)
    assert all(ubongo.verify(puzzle, cover) for cover in expected)
    if all(tile.moves == "flip" for tile in puzzle.tiles + puzzle.spares):
        region = puzzle.region
        maps = list(images(list(region), region.cells, region.grid, "flip"))
        orbits = {
            frozenset(frozenset(Placement(p.tile, map(m.get, p.cells)) for p in c) for m in maps)
            for c in expected
        }
        assert count(puzzle, distinct=True, **how) == len(orbits)
        assert len(list(covers(puzzle, distinct=True, **how))) == len(orbits)


@settings(max_examples=60)
@given(puzzle=puzzles())
def test_each_backend_finds_the_covers_and_orbits_of_brute_force(backend, puzzle):
    check(puzzle, backend=backend)


@pytest.mark.slow
def test_so_does_a_plan_that_uses_the_symmetry():
    @settings(max_examples=80)
    @given(puzzles())
    def random(puzzle):
        check(puzzle, **how)

    with taking("plan") as how:
        random()


@settings(max_examples=120)
@given(puzzles())
def test_a_front_end_gets_just_the_true_spots(puzzle):
    grid = puzzle.region.grid
    for tile in set(puzzle.spares):
        found = ubongo.legal_spots(puzzle, [], tile)
        assert Counter(one.cells for one in found) == Counter(spots(puzzle, tile))
        for one in found[:4]:
            pose = pickle.loads(pickle.dumps(Pose.of(tile, one)))
            assert ubongo.from_data(Pose, ubongo.to_data(pose)).place(tile) == one
            assert ubongo.snap(puzzle, [], one.moved((0, 2), grid=grid), (0.1, -1.8)) == one
            aside = Placement(tile, [(row, col + 1) for row, col in one.cells])
            if aside.cells <= puzzle.region.cells:
                assert ubongo.verify(puzzle, [aside]).legal == (aside.cells in spots(puzzle, tile))
    proof = ubongo.refute(puzzle)
    assert proof.check() if proof else ubongo.can_finish(puzzle, [ubongo.hint(puzzle).place])
    assert ubongo.Refutation(puzzle, "search").check() == (ubongo.solve(puzzle) is None)


@given(puzzles())
def test_a_value_keeps_its_grid_in_every_form(puzzle):
    region = puzzle.region
    assert Puzzle.from_code(puzzle.to_code()) == pickle.loads(pickle.dumps(puzzle)) == puzzle
    assert ubongo.from_data(Puzzle, json.loads(json.dumps(ubongo.to_data(puzzle)))) == puzzle
    assert eval(repr(region)) == region != Shape(region.cells)
    assert Shape.parse(str(region), region.grid).normalized() == region.normalized()
    assert Shape.from_matrix(region.to_matrix(), region.grid) == region.normalized()
    assert ElementTree.fromstring(ubongo.to_svg(puzzle)).get("role") == "img"
    rings = [ring for polygon in region.normalized().outline() for ring in polygon]
    area = sum(
        a * d - b * c for r in rings for (a, b), (c, d) in zip(r, r[1:] + r[:1], strict=True)
    )
    assert area / 2 == pytest.approx(len(region) * HEIGHT / (1 if region.grid == "hex" else 2))


@given(puzzles())
def test_turns_are_clockwise_sixths(puzzle):
    shape = puzzle.region.normalized()
    grid = puzzle.region.grid
    about = min(shape.cells)
    pivot = centre(about, grid)
    if grid == "triangle":  # Its top, or top left, corner.
        pivot = complex((about[1] - sum(about) % 2) / 2, about[0] * HEIGHT)
    turned = {pivot + (centre(cell, grid) - pivot) * cmath.exp(1j * math.pi / 3) for cell in shape}
    assert {spot(centre(cell, grid)) for cell in shape.turned(about=about)} == set(
        map(spot, turned)
    )
    assert shape.turned(2).turned(4) == shape == shape.flipped(about=about).flipped(about=about)
    assert about in shape.flipped(about=about)


def test_pictures_stand_at_any_offset():
    ring = Shape([(0, 1), (0, 2), (0, 3), (1, 0), (1, 1), (1, 3), (2, 0), (2, 1), (2, 2)], "hex")
    assert Shape.parse(" # # #\n# # . #\n # # #", "hex") == ring
    assert Shape.parse("\n    # # #  ; top\n   # # . #\n    # # #\n", "hex") == ring.moved((0, 1))
    assert Shape.parse(".^v/^v", "triangle") == Shape([(0, 2), (0, 3), (1, 1), (1, 2)], "triangle")
    assert Shape.parse("v", "triangle").normalized().cells == {(0, 1)}


HEX = Shape.parse("# #", "hex")
TRIANGLE = Shape.parse("^v", "triangle")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Shape.parse("# #/##", "hex"), "row 2 has '#' in column 1, which is off the hex"),
        (lambda: Shape.parse("^v/^v", "triangle"), r"row 2 has '\^' in column 1, which is off"),
        (lambda: Shape.parse("##", "triangle"), "row 1 has '#' in column 1, which is none of"),
        (lambda: Shape.parse("^v"), "stray"),
        (lambda: Shape([(0, 0)], "hexagon"), "did you mean 'hex'"),
        (lambda: Shape([(0, 0, 0)], "hex"), "no layers"),
        (lambda: HEX.stacked(2), "no layers"),
        (lambda: TRIANGLE.moved((0, 1)), "point the other way"),
        (lambda: Pose(offset=(1, 0), grid="triangle"), "point the other way"),
        (lambda: Pose().place(Tile("A", HEX)), "give the pose grid='hex'"),
        (lambda: Puzzle(HEX, [Tile("A", TRIANGLE)]), "'A' is on the triangle grid, but the region"),
        (lambda: ubongo.TileSet([Tile("A", HEX), Tile("B", TRIANGLE)]), "'B' is on the triangle"),
        (lambda: ubongo.parse_deck('grid = "hex"\ntiles = "duel"'), "'duel' is on the square grid"),
        (lambda: ubongo.generate_deck(1, tiles=polyforms(4, "hex"), layers=2), "no layers"),
        (lambda: polyforms(9), "too many different tiles"),
    ],
)
def test_a_mistake_is_named(call, cause):
    with pytest.raises(InvalidValue, match=cause):
        call()


@pytest.mark.parametrize(
    ("how", "counts"),
    [
        ({"grid": "hex"}, [1, 1, 3, 7, 22]),  # OEIS A000228
        ({"grid": "triangle"}, [1, 1, 1, 3, 4, 12]),  # A000577
        ({"grid": "triangle", "moves": "slide"}, [2, 3, 6, 14]),  # A001420
        ({"moves": "rotate"}, [1, 1, 2, 7, 18]),  # A000988
        ({"dimension": 3}, [1, 1, 2, 8, 29]),  # A000162
    ],
)
def test_polyforms_are_counted_as_published(how, counts):
    assert [len(polyforms(n + 1, **how)) for n in range(len(counts))] == counts


@pytest.mark.parametrize(
    ("name", "n", "grid"), [("tetrahexes", 4, "hex"), ("hexiamonds", 6, "triangle")]
)
def test_a_deck_is_made_saved_audited_played_and_printed(run, name, n, grid):
    tiles = ubongo.load_tiles(name)
    assert {t.shape.canonical() for t in tiles.values()} == {
        t.shape for t in polyforms(n, grid).values()
    }
    assert run(f"generate --seed 1 --tiles {name} --size 3 --boards 1 --rolls 3 -o d.toml")[0] == 0
    deck = ubongo.load_deck("d.toml")
    assert deck == ubongo.generate_deck("1", tiles=tiles, sizes=[3], boards=1, rolls=3)
    assert f'grid = "{grid}"' in Path("d.toml").read_text()  # So the first release refuses it.
    assert all(
        task.count == 1 and task.difficulty for task in ubongo.audit(deck, difficulty=True).tasks
    )
    game = ubongo.GameState.start(deck).roll(2)
    assert game.view(0)["region"]["grid"] == ubongo.export_deck(deck)["grid"] == grid
    assert game.claim(1, ubongo.to_data(ubongo.solve(game.puzzle(1)))).winner == 1
    Path("region.txt").write_text(str(deck.boards["A1"].region))
    row = " ".join(deck.boards["A1"].rolls[0])
    assert f"* {row} ; solutions=1" in run(f"survey region.txt 3 --tiles {name}")[1]
    assert run(f"solve region.txt {row} --tiles {name}")[1] == run("solve A1 1 --deck d.toml")[1]
    assert [run(line)[0] for line in ("print d.toml -o d.html", f"tiles {name}")] == [0, 0]


def test_corners_beyond_floats_are_a_limit():
    with pytest.raises(ubongo.LimitExceeded, match="too far out"):
        ubongo.Shape([(2**1023, 2**1023)], grid="hex").outline()
