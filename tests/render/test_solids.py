"""Solids that can be read and built."""

import re
from itertools import islice
from xml.etree import ElementTree

import ubongo
from ubongo import Board, Puzzle, Shape, to_svg
from ubongo._render import solids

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
        step = {cell: number for number, one in enumerate(order) for cell in one.cells}
        too_early = any(step[(0, *place)] < step[(1, *place)] for place in FOOTPRINT)
        on_top = {(step[(0, *place)], step[(1, *place)]) for place in FOOTPRINT}
        for k in range(len(order)):  # With all that lies on it through others.
            on_top |= {(a, c) for a, b in on_top for d, c in on_top if b == d == k}
        assert not too_early or any(a != b and (b, a) in on_top for a, b in on_top)
    shown = words(to_svg(cover))
    assert "layer 0 (top)" in shown
    assert [w for w in shown if re.match(r"\d\. ", w)] == [
        f"{n}. {p.tile}" for n, p in enumerate(order, 1)
    ]


def test_a_board_of_equal_layers_is_one_footprint():
    level = words(to_svg(Board("A1", FOOTPRINT.stacked(2), [["A", "D"]], TILES)))
    stepped = words(to_svg(Board("A1", Shape.parse("#.|##"), [["H"]], TILES)))
    assert ("2 layers high" in level, "layer 1" in level, "layer 1" in stepped) == (
        True,
        False,
        True,
    )
