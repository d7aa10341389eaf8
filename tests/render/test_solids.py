"""Solids that can be read and built."""

import re
from itertools import islice, permutations
from xml.etree import ElementTree

import ubongo
from ubongo import Board, Puzzle, Shape, Tile, to_svg
from ubongo.render import solids

TILES = ubongo.load_tiles("3d")
FOOTPRINT = Shape.parse("###/###/#..")


def words(svg):
    return [node.text for node in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def test_the_view_is_from_above_and_not_mirrored():
    """Along a row, and then down a column, is a right turn on the screen, as it is in a layer."""
    (x0, y0), (x1, y1), (x2, y2) = map(solids._point, [(0, 0, 0), (0, 0, 1), (0, 1, 1)])
    assert (x1 - x0) * (y2 - y1) - (y1 - y0) * (x2 - x1) > 0
    assert solids._point((1, 0, 0))[1] > y0


def test_each_tile_is_one_figure_with_no_cube_behind_another():
    assert words(to_svg(TILES)) == list(TILES)
    for tile in TILES.values():
        shown = solids.clearest(tile.orientations_in(3))
        assert len({(row + layer, col + layer) for layer, row, col in shown}) == len(tile.shape)


def test_a_cover_is_built_from_the_table_up():
    puzzle = Puzzle(FOOTPRINT.stacked(2), spares=TILES)
    for cover in islice(ubongo.covers(puzzle), 200):
        order = list(solids.from_the_table_up(cover))
        step = {cell: n for n, some in enumerate(order) for one in some for cell in one.cells}
        assert all(step[(0, *place)] >= step[(1, *place)] for place in FOOTPRINT)
        block = {cell: one for one in cover for cell in one.cells}
        on_top = {(block[(0, *place)], block[(1, *place)]) for place in FOOTPRINT}
        for k in cover:  # With all that lies on it through others.
            on_top |= {(a, c) for a, b in on_top for d, c in on_top if b == d == k}
        assert all((a, b) in on_top for some in order for a, b in permutations(some, 2))
    shown = words(to_svg(cover))
    assert "layer 0 (top)" in shown
    assert [w for w in shown if re.match(r"\d\. ", w)] == [
        f"{n}. {' + '.join(p.tile for p in some)}" for n, some in enumerate(order, 1)
    ]


def test_the_picture_says_which_blocks_cannot_be_lowered_one_by_one():
    rings = [Tile(name, "###/#.#/###") for name in "AB"]
    linked = Shape.parse("..../.###/....|###./####/###.|..../.###/....")
    said = " ".join(words(to_svg(ubongo.solve(Puzzle(linked, rings)))))
    assert re.search("Step 1: the blocks [AB] and [AB] cannot be lowered one by one", said)
    assert "cannot be lowered" in ubongo.to_html([Puzzle(linked, rings)])
    piled = ubongo.solve(Puzzle(rings[0].shape.stacked(2), rings))
    assert "cannot" not in to_svg(piled)


def test_a_board_of_equal_layers_is_one_footprint():
    level = words(to_svg(Board("A1", FOOTPRINT.stacked(2), [["A", "D"]], TILES)))
    stepped = words(to_svg(Board("A1", Shape.parse("#.|##"), [["H"]], TILES)))
    assert ("2 layers high" in level, "layer 1" in level, "layer 1" in stepped) == (
        True,
        False,
        True,
    )
