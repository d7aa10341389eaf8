"""A puzzle's picture means the same to `Puzzle.parse` and to the commands, or is refused."""

import json
from pathlib import Path

import pytest
from samples import DOMINO

import ubongo
from ubongo import InvalidValue, Puzzle, Shape, Tile, TileSet, count, load_tiles

PENTOMINOES = load_tiles("pentominoes")
KANOODLE = load_tiles("kanoodle")
ONE_CLUE = "##########/##########/#X########/XXX#######/#X########/##########"
CHALLENGE = "JJJJ......./" + ".........../" * 4
RHOMBUS = Tile("R", Shape.parse("^v", "triangle"))


def on_the_command_line(run, picture, tiles, command="solve region.txt --count"):
    box = TileSet(tiles)
    lines = [
        f'"{name}" = {{shape = {json.dumps(str(tile.shape))}, copies = {box.copies[name]}}}'
        for name, tile in box.items()
    ]
    grid = box.pieces[0].shape.grid
    Path("tiles.toml").write_text("\n".join([f'grid = "{grid}"', "[tiles]", *lines]), "utf-8")
    Path("region.txt").write_text(picture.replace("/", "\n"), "utf-8")
    return run(f"{command} --tiles tiles.toml")


def dominoes(*names):
    return [Tile(name, "##") for name in names]


@pytest.mark.parametrize(
    ("picture", "tiles", "total"),
    [
        (ONE_CLUE, PENTOMINOES, 442),
        (ONE_CLUE.replace("#", "x"), PENTOMINOES, 442),
        (ONE_CLUE.replace("#", "."), PENTOMINOES, 442),
        ("/".join(["X" * 20] * 3), PENTOMINOES, 8),
        ("X" + "/".join(["#" * 20] * 3)[1:], PENTOMINOES, 8),
        (CHALLENGE, KANOODLE, 28_513),
        (CHALLENGE.replace(".", "X"), KANOODLE, 28_513),
        *[(f"{name * 2}#/###", dominoes(name, *"AB"), 2) for name in "Xx10_"],
        ("111/111", dominoes("1", *"AB"), 18),
        ("11/11", dominoes("11", "A"), 4),
        ("XX/XX", dominoes(*"XX"), 2),
        ("0110/1111", dominoes("0", *"AB"), 6),
        ("001/111", dominoes("0", *"AB"), 2),
        ("0011", dominoes("0", "1"), 1),
        (".X./XXX/.X.", [PENTOMINOES["X"]], 1),
        ("AA./...", dominoes(*"ABC"), 2),
        ("AA.-/...-", dominoes(*"ABC"), 2),
        ("A,A,/,,".replace("/", "\n"), dominoes(*"ABC"), 2),
        ("AA./.BB", dominoes(*"AB"), 1),
        ("AA.#/...#", dominoes(*"AB"), 1),
        ("A A/ . .", [Tile(name, Shape.parse("# #", "hex")) for name in "AB"], 1),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_python_and_the_command_line_count_alike(run, picture, tiles, total):
    assert count(Puzzle.parse(picture, tiles)) == total
    assert on_the_command_line(run, picture, tiles) == (0, f"{total}\n", "")


@pytest.mark.parametrize(
    ("picture", "tiles", "cause"),
    [
        (CHALLENGE + ".", KANOODLE, "have 51 cells, but the picture has 52 dots"),
        ("JJJJ", KANOODLE, "have 51 cells, but the picture has 0 dots"),
        (ONE_CLUE.replace("#", ".")[:-1], PENTOMINOES, "54 dots"),
        ("X" + ONE_CLUE[1:], PENTOMINOES, "'X' could be a clue of tile 'X', or a cell"),
        ("XX#XX#", dominoes(*"XAB"), "'X' could be a clue"),
        ("00#/###", dominoes("0", "A"), "'0' could be a clue of tile '0', or a gap"),
        ("001/111", dominoes("0", "A"), "or a gap"),
        ("RR", [RHOMBUS], "could point up or down"),
        ("first triangle: v/^v", [RHOMBUS], "first triangle"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_a_picture_that_reads_two_ways_or_none_is_refused(run, picture, tiles, cause):
    with pytest.raises(InvalidValue, match=cause):
        Puzzle.parse(picture, tiles)
    status, out, err = on_the_command_line(run, picture, tiles)
    assert (status, out, cause in err) == (2, "", True)


def test_a_region_of_just_a_tiles_shape_is_refused_if_other_tiles_could_fill_it():
    with pytest.raises(InvalidValue, match="could be a clue"):
        Puzzle.parse("XX", [], spares=dominoes(*"XA"))


def test_the_option_for_clues_takes_every_name_for_one(run):
    tiles = dominoes(*"XA")
    command = "solve region.txt --count"
    assert on_the_command_line(run, "X###", tiles, command)[:2] == (0, "2\n")
    assert "shape of tile 'X'" in on_the_command_line(run, "X###", tiles, f"{command} --clues")[2]


def test_other_commands_see_the_same_clues(run):
    tiles = dominoes(*"XAB")
    assert "drawn as a clue" in on_the_command_line(run, "XX#/###", tiles, "survey region.txt 3")[2]
    assert on_the_command_line(run, "XXX/XXX", tiles, "survey region.txt 3")[1].endswith("=18\n")
    for picture in ("XX#/###", "AA./..."):
        command = "bench region.txt --backend algox --repeats 1"
        assert "it counts 2" in on_the_command_line(run, picture, tiles, f"{command} --json")[1]


def test_a_clue_need_not_be_among_the_named_tiles(run):
    command = "solve region.txt A B --count"
    assert on_the_command_line(run, "CC./...", dominoes(*"ABCD"), command)[1] == "2\n"


@pytest.mark.parametrize("picture", ["v^", "^v", "v^v^", "^v^v^v", "v^/..^v", "^v/v^"])
def test_a_cover_of_triangles_parses_back(run, picture):
    region = Shape.parse(picture, "triangle")
    tiles = [RHOMBUS] * (len(region) // 2)
    for cover in ubongo.covers(Puzzle(region, tiles)):
        assert set(Puzzle.parse(str(cover), tiles).clues) == set(cover)
    printed = on_the_command_line(run, picture, tiles, "solve region.txt")[1]
    assert Puzzle.parse(printed, tiles).region == region


def test_so_do_triangles_that_are_all_optional():
    region = Shape.parse("v^v", "triangle")
    puzzle = Puzzle(region, [RHOMBUS], optional=region)
    assert str(puzzle) == "first triangle: v\n???"
    assert Puzzle.parse(str(puzzle), [RHOMBUS]) == puzzle


def test_a_plain_region_needs_no_clue():
    assert Puzzle.parse("XX", [DOMINO]) == Puzzle(Shape.box(1, 2), [DOMINO])


def laid(placements):
    return sorted((placement.tile, sorted(placement.cells)) for placement in placements)


@pytest.mark.parametrize(
    ("region", "names"),
    [
        ("##/##", "22"),  # The row "22" is a domino, and not the second copy's label.
        ("##/##/##", "AA3"),
        ("###/###", "112"),
        ("#/#/#/#", "22"),  # Here "22" is that label.
        ("##|##", "33"),
        ("##/##/##/##", ["x", "x", "x", "X2"]),
        ("###/###/##.", ["x", "x", "x", "X2"]),
        ("###/###", ["#", "x", "x"]),
        *[("###/###", [sign, sign, "A"]) for sign in [*"#^./|;,=", "=="]],
    ],
)
def test_covers_and_challenges_with_awkward_names_parse_back(region, names):
    tiles = dominoes(*names)
    shape = Shape.parse(region)
    covers = list(ubongo.covers(Puzzle(shape, tiles), backend="algox"))
    assert covers
    for cover in covers:
        assert laid(Puzzle.parse(str(cover), tiles).clues) == laid(cover)
        challenge = Puzzle(shape, tiles, clues=list(cover)[:-1])
        assert Puzzle.parse(str(challenge), tiles) == challenge


def test_a_row_of_short_names_is_not_taken_for_a_long_one():
    puzzle = Puzzle.parse("11/##", dominoes("1", "11"))
    assert [clue.tile for clue in puzzle.clues] == ["1"]


def test_a_packing_whose_only_tile_is_named_as_a_mark_parses_back():
    tiles = [PENTOMINOES["X"]]
    tray = Shape.box(3, 3)
    cover = ubongo.solve(Puzzle(tray, tiles, optional=tray), backend="algox")
    assert laid(Puzzle.parse(str(cover), tiles).clues) == laid(cover)


def test_the_mark_in_a_heading_is_not_a_plain_cell():
    tiles = [Tile("V", RHOMBUS.shape)] * 2
    assert len(Puzzle.parse("first triangle: ^\nVVvv", tiles).clues) == 2


def test_other_commands_see_a_challenge_whose_only_clue_is_named_as_a_mark(run):
    tiles = dominoes(*"XAB")
    assert "drawn as a clue" in on_the_command_line(run, "XX./...", tiles, "survey region.txt 3")[2]
    command = "bench region.txt --backend algox --repeats 1 --json"
    assert "it counts 2" in on_the_command_line(run, "XX./...", tiles, command)[1]
