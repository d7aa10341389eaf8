"""Puzzle codes, what a layout leaves, and solids for a 3D front end."""

import json
import re
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strips import FIXTURES

import ubongo
from ubongo import InvalidValue, LimitExceeded, Placement, Puzzle, Shape, Tile, UbongoError, to_data
from ubongo.model.notation import bits
from ubongo.model.notation import code as codes

DECK = ubongo.load_deck()
CODE = DECK.puzzle("B3", 17).to_code()
DOMINO = Tile("D", Shape.parse("##"))


@st.composite
def puzzles(draw):
    dimension = draw(st.sampled_from([2, 3]))

    def shapes(dimension, least):
        cells = st.tuples(*[st.integers(0, 5) | st.just(20_000)] * dimension)
        return st.builds(Shape, st.sets(cells, min_size=least, max_size=12))

    offset = draw(st.tuples(*[st.integers(-(10**30), 10**30)] * dimension))
    lists = [], []
    for name in draw(st.sets(st.text(st.characters(), min_size=1, max_size=4), max_size=4)):
        tile = Tile(
            name,
            draw(shapes(2, 1) | shapes(dimension, 1)),
            draw(st.sampled_from(["flip", "rotate", "slide"])),
            draw(st.sampled_from([None, "#00ab0c", "#00AB0C", "#abc", "teal"])),
        )
        for tiles in lists:
            tiles += [tile] * draw(st.integers(0, 3))
    return Puzzle(draw(shapes(dimension, 0)).moved(offset), *lists)


@given(puzzles())
def test_a_code_is_its_puzzle(puzzle):
    assert re.fullmatch("[A-Za-z0-9_-]+", puzzle.to_code())
    assert Puzzle.from_code(puzzle.to_code()) == puzzle


def test_every_task_has_a_short_code_of_its_own():
    found = {DECK.puzzle(*task).to_code() for task in DECK.tasks()}
    assert len(found) == 360
    assert max(map(len, found)) < 160


def test_codes_of_format_1_are_read():
    stored = json.loads((FIXTURES / "codes-1.json").read_text())
    assert len(stored) == 3
    for code, form in stored.items():
        assert Puzzle.from_code(f" {code}\n") == ubongo.from_data(Puzzle, form)


@settings(max_examples=300)
@given(st.integers(0, len(CODE) - 1), st.integers(0, 3), st.text(bits.ALPHABET + "é=", max_size=2))
def test_a_damaged_code_is_refused(at, cut, put):
    if (damaged := CODE[:at] + put + CODE[at + cut :]) != CODE:
        with pytest.raises(InvalidValue, match="damaged"):
            Puzzle.from_code(damaged)


def sealed(body):
    return body + codes.checksum(body)


@settings(max_examples=500)
@given(st.integers(1, len(CODE)), st.integers(0, 99), st.text(bits.ALPHABET, max_size=9))
def test_a_forged_code_is_refused_or_is_a_puzzle(at, cut, put):
    try:
        puzzle = Puzzle.from_code(sealed(CODE[:-6][:at] + put + CODE[:-6][at + cut :]))
    except UbongoError:
        return
    assert Puzzle.from_code(puzzle.to_code()) == puzzle


@pytest.mark.parametrize(
    ("code", "error", "cause"),
    [
        ("1" * 200_000, LimitExceeded, "characters"),
        (sealed("1" + "A" * 9_000), LimitExceeded, "bits in a number"),
        (
            sealed("1" + bits.as_characters(bits.of_numbers(0, 0, 99_999, 0, 99_999, 1, 0, 10**9))),
            LimitExceeded,
            "too many cells",
        ),
        (sealed("3" + CODE[1:-6]), InvalidValue, "format 3.*upgrade"),
        (sealed("1" + bits.as_characters(bits.of_numbers(9))), InvalidValue, "grid; upgrade"),
        ("", InvalidValue, "not a puzzle's code"),
        (CODE.encode(), InvalidValue, "must be of type str"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_bad_code_is_refused_with_its_cause(code, error, cause):
    with pytest.raises(error, match=cause):
        Puzzle.from_code(code)


def test_a_layout_leaves_a_puzzle():
    puzzle = Puzzle(Shape.parse("######"), [DOMINO], [DOMINO] * 3)
    laid = [Placement("D", [(0, k), (0, k + 1)]) for k in (0, 4, 2)]
    assert puzzle.remaining([]) == puzzle
    assert puzzle.remaining(laid[:2]) == Puzzle(Shape.parse("..##"), [], [DOMINO] * 2)
    assert ubongo.count(puzzle.remaining(laid)) == 1
    with pytest.raises(InvalidValue, match=r"not legal: tile D overlaps another at [^;]*$"):
        puzzle.remaining(laid[:1] * 2)


def test_a_deck_is_read_from_memory_as_from_a_file():
    text = (FIXTURES / "strips.toml").read_text()
    deck = ubongo.load_deck(FIXTURES / "strips.toml")
    for content in (text, "\ufeff" + text.replace("\n", "\r\n"), text.encode("utf-16")):
        assert ubongo.parse_deck(content) == deck
    with pytest.raises(ubongo.InvalidFile, match="the deck: boards: expected"):
        ubongo.parse_deck("format = 1")
    with pytest.raises(InvalidValue, match="load_deck takes a path"):
        ubongo.parse_deck(FIXTURES)


def test_turns_about_the_axes_give_just_the_rotations_of_a_solid():
    screw = Shape.parse("###/#..|.../#..")
    reached = {
        screw.turned(a, axis=0).turned(b, axis=1).turned(c, axis=2)
        for a, b, c in product(range(4), repeat=3)
    }
    assert reached == set(Tile("S", screw).orientations)
    assert len(reached) == 24


def test_a_solid_turns_clockwise_as_seen_from_the_start_of_its_axis():
    flat = Shape.parse("#./#./##")
    assert flat.stacked(2).turned(axis=0) == flat.turned().stacked(2)
    arm = Placement("D", [(5, 5, 5), (4, 5, 5)])  # It points up.
    assert arm.turned(axis=1, about=(5, 5, 5)).cells == {(5, 5, 5), (5, 5, 4)}
    assert arm.turned(axis=2, about=(5, 5, 5)).cells == {(5, 5, 5), (5, 6, 5)}
    for shape, axis in [(flat, 0), (arm.shape, None), (arm.shape, 3)]:
        with pytest.raises(InvalidValue, match="axis"):
            shape.turned(axis=axis)


def test_json_lists_every_orientation_that_a_cover_in_space_uses():
    (domino,) = to_data(Puzzle(Shape.parse("#|#"), [DOMINO]))["tiles"]
    assert (len(domino["orientations"]), len(domino["orientations_3d"])) == (2, 3)
    assert ubongo.from_data(Tile, domino) == DOMINO
    deck = ubongo.generate_deck(1, tiles=ubongo.load_tiles("3d"), sizes=[3], boards=2, rolls=3)
    export = ubongo.export_deck(deck)
    listed = {tile["name"]: tile["orientations_3d"] for tile in export["tiles"]}
    covers = [roll["cover"] for board in export["boards"] for roll in board["rolls"]]
    for placement in (one for cover in covers for one in cover):
        shapes = [Shape(one["cells"]) for one in listed[placement["tile"]]]
        index = shapes.index(Shape(placement["cells"]).normalized())
        turned = [shapes[k] for k in listed[placement["tile"]][index]["turn"]]
        assert turned == [shapes[index].turned(axis=axis) for axis in range(3)]
