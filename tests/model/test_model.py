"""Shapes, tiles, puzzles, decks and the verifier."""

import pickle

import numpy as np
import pytest
from samples import DOMINO, box, dominoes, puzzle

import ubongo
from ubongo import Board, Cover, Deck, Placement, Puzzle, Shape, Tile, load_tiles, verify


def test_a_picture_gives_rows_and_columns():
    assert Shape.parse("..#/##.").cells == {(0, 2), (1, 0), (1, 1)}
    assert Shape.parse("#.|.#").cells == Shape.parse("#.\n==\n.#").cells == {(0, 0, 0), (1, 0, 1)}


@pytest.mark.parametrize("picture", ["##./.##", "#.|.#", "#/.|./#", "##/#.|"])
def test_a_shape_survives_text_and_matrices(picture):
    shape = Shape.parse(picture)
    assert Shape.parse(str(shape)) == Shape.from_matrix(shape.to_matrix()) == shape
    assert eval(repr(shape.moved([7] * shape.dimension))) == shape.moved([7] * shape.dimension)


def test_the_pentominoes_have_their_well_known_orientations():
    tiles = load_tiles("pentominoes")
    assert [len(t.orientations) for t in tiles.values()] == [8, 2, 8, 8, 8, 4, 4, 4, 4, 1, 8, 4]
    assert sum(len(tile.orientations_in(3)) for tile in tiles.values()) == 186
    corner = Shape.parse("#./##")
    assert [len(Tile("L", corner, m).orientations_in(3)) for m in ("rotate", "slide")] == [4, 1]


def test_the_built_in_tile_sets():
    sizes = {name: len(load_tiles(name)) for name in ubongo.available_tile_sets()}
    minis = {f"mini-{colour}": 7 for colour in ("blue", "green", "red", "yellow")}
    assert sizes == {
        "duel": 21,
        "classic": 12,
        "3d": 16,
        "pentominoes": 12,
        "hexiamonds": 12,
        "tetrahexes": 7,
        "tetrominoes": 5,
        "soma": 7,
        "kanoodle": 12,
        "iq-puzzler": 12,
        "calendar": 8,
        **minis,
    }
    assert {tile.moves for name in minis for tile in load_tiles(name).values()} == {"rotate"}
    assert len({tile.shape.canonical() for tile in load_tiles("Duel").values()}) == 21
    assert load_tiles()["A"].color == "#2c6dab"


def values():
    deck = ubongo.load_deck()
    task = deck.puzzle("B3", 17)
    cover = ubongo.solve(task)
    return [task.region, DOMINO, task, cover[0], cover, deck.tiles, deck.boards["A1"], deck]


def test_values_are_picklable_hashable_immutable_and_brief():
    for value in values():
        copy = pickle.loads(pickle.dumps(value))
        assert copy == value
        assert hash(copy) == hash(value)
        assert len(repr(value)) < 90
    for value, name in zip(
        values(), ["cells", "name", "tiles", "tile", "placements"], strict=False
    ):
        with pytest.raises(AttributeError):
            setattr(value, name, None)
    with pytest.raises(TypeError):
        ubongo.load_deck().boards["A1"] = None


def test_errors_survive_pickling():
    error = pickle.loads(pickle.dumps(ubongo.InvalidFile("a.toml", ["one", "two"])))
    assert str(error) == "a.toml has 2 mistakes:\n  one\n  two"


def test_a_cover_prints_as_letters_and_tells_touching_copies_apart():
    assert str(ubongo.solve(puzzle("###/#.#", "#.#/###"))) == "AAA\nA.A"
    assert str(ubongo.solve(dominoes(1, 6))) == "DDddDD"
    assert str(ubongo.solve(dominoes(2, 1, 1))) == "D\n=\nD"
    long = Puzzle(box(1, 2), [Tile("big\x1b", box(1, 2))])
    assert str(ubongo.solve(long)) == r"big\x1b big\x1b"


def test_the_verifier_reports_every_fault_at_once():
    task = puzzle("###/###/###", "##", "###", "##/##")
    layout = [
        Placement("A", [(0, 0), (0, 1)]),
        Placement("A", [(0, 1), (1, 1)]),
        Placement("B", [(2, 2), (2, 3), (3, 3)]),
        Placement("Z", [(2, 0)]),
    ]
    verdict = verify(task, layout)
    assert [(fault.kind, fault.tile, fault.cells) for fault in verdict.faults] == [
        ("extra-tile", "A", {(0, 1), (1, 1)}),
        ("overlap", "A", {(0, 1)}),
        ("wrong-shape", "B", {(2, 2), (2, 3), (3, 3)}),
        ("overhang", "B", {(2, 3), (3, 3)}),
        ("unknown-tile", "Z", {(2, 0)}),
        ("uncovered", None, {(0, 2), (1, 0), (1, 2), (2, 1)}),
        ("unused-tile", "C", set()),
    ]
    assert not verdict
    assert not verdict.legal
    assert str(verdict.faults[3]) == "tile B sticks out of the region at (2, 3), (3, 3)"


def test_an_unfinished_layout_is_legal_and_spares_may_be_left_over():
    task = Puzzle(box(2, 2), [DOMINO], [DOMINO] * 3)
    top, bottom = (Placement("D", [(row, 0), (row, 1)]) for row in (0, 1))
    assert (verify(task, [top]).legal, verify(task, [top]).ok) == (True, False)
    assert verify(task, Cover(task, [top, bottom])).ok


def test_the_verifier_honours_moves_and_dimension():
    task = puzzle("##./.##", ".##/##.", moves="rotate")
    assert [f.kind for f in verify(task, [Placement("A", task.region.cells)]).faults] == [
        "wrong-shape"
    ]
    assert not verify(dominoes(1, 2), [Placement("D", [(0, 0, 0), (0, 0, 1)])]).legal
    assert not verify(dominoes(1, 2), [Placement("D", [])]).legal


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda: Shape.parse("#?#"), ValueError, r"stray '\?' in column 2"),
        (lambda: Shape.parse("..."), ValueError, "no cells"),
        (lambda: Shape.parse(" ##\n##"), ValueError, "indented unevenly"),
        (lambda: Shape.parse("###\n #.#\n###"), ValueError, "indented unevenly"),
        (lambda: Shape.parse("##|#.\n##|.."), ValueError, "one below another"),
        (lambda: Tile("T", box(1, 1), color="reed"), ValueError, "colour"),
        (lambda: Shape.parse("##/ ##"), ValueError, "indented unevenly"),
        (lambda: Shape.parse("#\n\n#"), ValueError, "row 2 is blank"),
        (lambda: Shape([(0, 0), (0, 0, 0)]), ValueError, "differ in dimension"),
        (lambda: Shape([(0.0, 1)]), TypeError, "whole number"),
        (lambda: Shape([(True, 1)]), TypeError, "whole number"),
        (lambda: Shape([3]), TypeError, "a cell is"),
        (lambda: Shape.from_matrix(np.array([[np.nan]])), ValueError, "zeros and ones"),
        (lambda: Tile("T", Shape([])), ValueError, "'T' is empty"),
        (lambda: Tile("T", box(1, 1), "spin"), ValueError, "flip, rotate, slide"),
        (lambda: Tile("T", box(1, 1), color='"><b>'), ValueError, "colour"),
        (lambda: Puzzle(box(1, 3), [DOMINO, Tile("D", box(1, 1))]), ValueError, "named 'D'"),
        (lambda: Puzzle(box(1, 2), [Tile("S", box(2, 1, 1))]), ValueError, "'S' is solid"),
        (lambda: Puzzle(box(1, 2), ["D"]), TypeError, "Tile objects"),
        (lambda: verify(dominoes(1, 2), [("D", [])]), TypeError, "Placement objects"),
        (lambda: load_tiles()["Z"], KeyError, "unknown tile 'Z'.*A, B, C"),
        (lambda: load_tiles("dual"), KeyError, "did you mean 'duel'"),
        (lambda: ubongo.load_deck().puzzle("C1", 1), KeyError, "unknown board 'C1'.*A1, A2"),
        (lambda: ubongo.load_deck().puzzle("A1", 0), ValueError, "from 1 to 20, not 0"),
        (lambda: ubongo.load_deck().puzzle("A1", 21), ValueError, "from 1 to 20, not 21"),
        (lambda: ubongo.load_deck("nowhere.toml"), FileNotFoundError, "nowhere.toml"),
        (lambda: Board("A1", box(1, 2), [["Q"]], [DOMINO]), KeyError, "'A1', roll 1: unknown tile"),
        (lambda: Deck([DOMINO], []), ValueError, "at least one board"),
    ],
)
def test_bad_input_names_its_cause(call, kind, cause):
    with pytest.raises(ubongo.UbongoError, match=cause) as caught:
        call()
    assert isinstance(caught.value, kind)
