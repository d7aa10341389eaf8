"""Whatever is written of balls is read back as balls, and never as cubes."""

import json
import pickle

import ball_oracle
import pytest
from hypothesis import given, settings

import ubongo
from ubongo import (
    Board,
    Deck,
    InvalidFile,
    InvalidValue,
    Puzzle,
    Shape,
    Tile,
    from_data,
    load_tiles,
    to_data,
)

KANOODLE = load_tiles("kanoodle")
PYRAMID = Shape.pyramid(2)


@settings(max_examples=40)
@given(ball_oracle.puzzles())
def test_a_puzzle_comes_back_from_each_of_its_forms(plain):
    cover = ubongo.solve(plain)
    clues = cover[:1] if cover else ()
    optional = [max(plain.region)]
    puzzle = Puzzle(plain.region, plain.tiles, plain.spares, clues=clues, optional=optional)
    puzzle = puzzle.where(lambda one: one in clues or min(plain.region) not in one.cells)
    assert Puzzle.from_code(puzzle.to_code()) == puzzle
    assert from_data(Puzzle, json.loads(json.dumps(to_data(puzzle)))) == puzzle
    assert pickle.loads(pickle.dumps(puzzle)) == puzzle
    assert eval(repr(puzzle.region)) == puzzle.region
    assert Shape.parse(str(puzzle.region)) == puzzle.region.normalized()
    if cover:
        shown = Puzzle.parse(str(cover), plain.tiles, plain.spares)
        assert shown.region == plain.region.normalized()
        assert len(shown.clues) == len(cover)


@pytest.mark.parametrize("suffix", ["", "-long"])
def test_a_printed_challenge_is_read_back(suffix):
    tiles = [Tile(name + suffix, tile.shape) for name, tile in KANOODLE.items()]
    cover = ubongo.solve(Puzzle(Shape.pyramid(5), tiles))
    challenge = Puzzle(cover.puzzle.region, tiles, clues=cover[:7])
    first_line, rest = str(challenge).split("\n", 1)
    assert first_line == "grid: sphere"
    assert Puzzle.parse(str(challenge), tiles) == challenge
    assert Puzzle.parse(rest, tiles, grid="sphere") == challenge
    assert Puzzle.parse(str(challenge).replace("#", "."), tiles) == challenge


@pytest.mark.parametrize(
    "text",
    [
        "grid: sphere/#|##/##",
        "\ufeff; a note\r\n\r\n  Grid : Sphere ; of balls\r\n#\r\n==\r\n##\r\n##\r\n",
        'grid = "sphere"\n #\n=\n##\n##',
        "grid: sphere,\n1,\n=,\n1,1\n1,1",
        'sep=;\n"grid: sphere";\nx;\n=;\nx;x\nx;x',
        "grid: sphere\n#\n=\n# #\n# #",
    ],
)
def test_a_region_file_names_its_grid_however_it_was_saved(tmp_path, text):
    path = tmp_path / "region.txt"
    path.write_bytes(text.encode())
    assert ubongo.load_region(path) == ubongo.load_region(path, "sphere") == PYRAMID


def test_a_first_line_may_name_any_grid_but_no_other_than_is_asked_for(tmp_path):
    assert Shape.parse("grid: hex\n# #") == Shape.parse("# #", "hex")
    with pytest.raises(InvalidValue, match="says 'grid: sphere', but it is read on the hex grid"):
        Shape.parse("grid: sphere\n#", "hex")
    with pytest.raises(InvalidValue, match="sphere"):
        Shape.parse("grid: sphear\n#")
    path = tmp_path / "region.txt"
    path.write_text("grid: sphere\n#\n=\n##!")
    with pytest.raises(InvalidFile, match="line 4"):
        ubongo.load_region(path)


def test_a_deck_may_have_flat_boards_beside_balls_but_no_cubes(tmp_path):
    tiles = [Tile("D", "##"), Tile("L", "#./##"), Tile("B", Shape.parse("#|##", "sphere"))]
    flat = Board("A1", Shape.parse("##./###"), [("D", "L")], tiles)
    deck = Deck(
        tiles, [flat, Board("A2", PYRAMID.moved((1, 0, 2)), [("D", "L"), ("D", "B")], tiles)]
    )
    ubongo.save_deck(deck, tmp_path / "deck.toml")
    assert ubongo.load_deck(tmp_path / "deck.toml") == deck
    assert [task.count for task in ubongo.audit(deck).tasks] == [2, 4, 4]

    boards = [
        Board(grid, Shape(PYRAMID, grid), [("D", "L")], tiles[:2]) for grid in ("sphere", "square")
    ]
    assert len({Deck(tiles[:2], [board]).fingerprint for board in boards}) == 2
    with pytest.raises(InvalidValue, match="cubes or balls"):
        Deck(tiles[:2], boards)


def test_a_file_may_name_the_grid_of_all_its_pictures(tmp_path):
    board = '[boards.A1]\nregion = "#|##/##"\nrolls = ["F"]'
    deck = ubongo.parse_deck(f'grid = "sphere"\ntiles = "kanoodle"\n{board}')
    assert deck.boards["A1"].region == PYRAMID
    with pytest.raises(InvalidFile, match="unlike this deck"):
        ubongo.parse_deck(f'grid = "sphere"\ntiles = "soma"\n{board}')
    exported = ubongo.export_deck(deck)
    (tile,) = to_data(Puzzle(PYRAMID, [KANOODLE["A"]]))["tiles"]
    assert (exported["grid"], exported["tiles"][0]) == ("sphere", tile | {"copies": 1})
    path = tmp_path / "tiles.toml"
    path.write_text('grid = "sphere"\n[tiles]\nP = "#|##/##"')
    assert load_tiles(path)["P"].shape == PYRAMID


def test_a_client_gets_every_way_that_a_flat_tile_lies_among_balls():
    puzzle = Puzzle(Shape.pyramid(5), [KANOODLE["A"]])
    (tile,) = to_data(puzzle)["tiles"]
    shapes = [Shape(one["cells"], "sphere") for one in tile["orientations_3d"]]
    spots = ball_oracle.spots(puzzle, KANOODLE["A"])
    assert set(shapes) == {Shape(spot, "sphere").normalized() for spot in spots}
    for shape, one in zip(shapes, tile["orientations_3d"], strict=True):
        assert [shapes[index] for index in one["turn"]] == [shape.turned(axis=k) for k in range(3)]
