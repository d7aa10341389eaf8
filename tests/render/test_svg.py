"""Pictures are sound SVG, show what they should, and keep names as text."""

import re
from xml.etree import ElementTree

import pytest
from strips import DECK

from ubongo import (
    Board,
    Cover,
    InvalidType,
    LimitExceeded,
    Placement,
    Puzzle,
    Refutation,
    Shape,
    Tile,
    load_tiles,
    to_svg,
)

DOMINO = Tile("D", Shape.parse("##"), color="teal")
SQUARE = Puzzle(Shape.parse("##/##"), [DOMINO] * 2)
TOP, BOTTOM = (Placement("D", [(row, 0), (row, 1)]) for row in (0, 1))


def parsed(*arguments):
    return ElementTree.fromstring(to_svg(*arguments).encode())


def of_class(root, name):
    return root.findall(f".//*[@class='{name}']")


def texts(root):
    return [element.text for element in root.findall(".//{*}text")]


@pytest.mark.parametrize(
    ("value", "regions", "tiles"),
    [
        (SQUARE.region, 1, 0),
        (Shape([]), 0, 0),
        (DOMINO, 0, 1),
        (SQUARE, 1, 1),
        (Cover(SQUARE, [TOP, BOTTOM]), 1, 2),
        (Board("X", SQUARE.region, [["D"], [], ["D", "D"]], [DOMINO]), 1, 2),
        (Shape.parse("##|#.|#."), 3, 0),
    ],
)
def test_every_value_draws_itself_in_a_notebook(value, regions, tiles):
    assert value._repr_svg_() == to_svg(value)
    root = parsed(value)
    assert (len(of_class(root, "region")), len(of_class(root, "tile"))) == (regions, tiles)


def test_a_board_shows_its_name_and_every_roll():
    shown = [
        text for text in texts(parsed(DECK.boards["B3"])) if text[-1].isdigit() and text.isascii()
    ]
    assert shown == ["B3", *map(str, range(1, 21))]


def test_touching_tiles_of_one_colour_have_a_gap_between_them():
    paths = [tile.find("{*}path") for tile in of_class(parsed(SQUARE, [TOP, BOTTOM]), "tile")]
    upper, lower = ([float(y) for y in re.findall(r" ([\d.]+)", p.get("d"))] for p in paths)
    assert [path.get("fill") for path in paths] == ["teal", "teal"]
    assert max(upper) + float(paths[0].get("stroke-width")) < min(lower)


def test_tiles_without_colours_get_different_ones():
    root = parsed(Puzzle(SQUARE.region, spares=load_tiles("pentominoes")))
    assert len({tile.find("{*}path").get("fill") for tile in of_class(root, "tile")}) == 12
    assert "spares" in texts(root)


def test_a_layout_shows_what_is_left_to_lay_and_marks_only_real_faults():
    assert "\N{MULTIPLICATION SIGN}2" in texts(parsed(SQUARE, []))
    root = parsed(SQUARE, [TOP])
    assert (len(of_class(root, "tile")), of_class(root, "fault")) == (2, [])
    root = parsed(SQUARE, [TOP, TOP.moved((0, 1))])
    assert [fault[0].text for fault in of_class(root, "fault")] == [
        "tile D sticks out of the region at (0, 2)",
        "tile D overlaps another at (0, 1)",
    ]


def test_even_a_nonsensical_layout_is_drawn():
    layout = [Placement("?", []), Placement("D", [(4, 0, 0)]), TOP.moved((-(10**300), 0))]
    assert len(of_class(parsed(SQUARE, layout), "tile")) == 2


def test_a_proof_that_was_made_by_hand_is_drawn():
    proof = Refutation(SQUARE, "weights", cells={(1, 1)}, weights={(0, 0): 2, (0, 1): -1})
    assert len(of_class(parsed(proof), "shaded")) == 2


@pytest.mark.parametrize("grid", ["square", "hex", "triangle"])
def test_a_cover_with_solid_cells_on_a_flat_region_still_prints(grid):
    region = Shape([(0, 0), (0, 1)], grid=grid)
    cover = Cover(Puzzle(region, [Tile("D", region)]), [Placement("D", [(0, 0, 0), (0, 0, 1)])])
    assert str(cover).count("D") == 2


def test_a_solid_is_drawn_layer_by_layer():
    assert texts(parsed(Shape([(-1, 0, 0), (7, 0, 0)]))) == ["layer -1 (top)", "layer 7"]


def test_far_apart_cells_make_a_small_picture():
    assert len(to_svg(Shape([(0, 0), (10**9, 10**300)]))) < 1_000


@pytest.mark.parametrize("name", ['"><script>&', "]]><!--", "a\x00\x1b[31m", "\ud800\ufffe", "é"])
def test_names_stay_text(name):
    tile = Tile(name, Shape.parse("#"))
    board = Board(name, tile.shape, [[name]], [tile])
    for root in (parsed(tile), parsed(board), parsed(board.puzzle(1), [Placement(name, [(1, 1)])])):
        tags = {element.tag.partition("}")[2] for element in root.iter()}
        assert tags <= {"svg", "title", "g", "rect", "path", "circle", "text"}
        shown = name if name.isprintable() else ascii(name)[1:-1]
        assert of_class(root, "tile")[0][0].text == shown


def test_what_cannot_be_drawn_is_refused():
    with pytest.raises(InvalidType, match="not '##'"):
        to_svg("##")
    with pytest.raises(InvalidType, match="must be of type Puzzle"):
        to_svg(SQUARE.region, [TOP])
    bar = Tile("I", Shape.parse("#" * 1000))
    with pytest.raises(LimitExceeded, match="cells to draw"):
        to_svg(Board("X", bar.shape, [["I"]] * 2000, [bar]))
