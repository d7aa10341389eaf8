"""Pictures of balls that can be read and built."""

import re
from xml.etree import ElementTree

import ball_oracle
import numpy as np
import pytest

import ubongo
from ubongo import Placement, Puzzle, Shape, Tile, to_svg
from ubongo.render import balls, paint

TILES = ubongo.load_tiles("kanoodle")
PYRAMID = Puzzle(Shape.pyramid(5), TILES)


def words(svg):
    return [node.text for node in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def places_of_words(figure):
    """Where each text of a figure is, after the shifts of the groups around it."""

    def walk(node, at):
        shift = re.fullmatch(r"translate\((\S+) (\S+)\)", node.get("transform", "translate(0 0)"))
        at = at + np.array([float(shift[1]), float(shift[2])])
        if node.tag == "text":
            yield node.text, at + np.array([float(node.get("x", 0)), float(node.get("y"))])
        for child in node:
            yield from walk(child, at)

    return dict(walk(ElementTree.fromstring(f"<g>{figure.body}</g>"), np.zeros(2)))


def test_a_cover_shows_each_ball_in_its_layer_in_the_pile_and_in_its_step():
    cover = ubongo.solve(PYRAMID)
    shown = words(to_svg(cover))
    assert "layer 0 (top)" in shown
    for name, tile in TILES.items():
        assert shown.count(name) >= 3 * len(tile.shape)
    steps = [word for word in shown if re.match(r"\d+\. ", word)]
    assert sorted(step.split()[1].rstrip(",") for step in steps) == list(TILES)


def test_a_step_names_the_pieces_that_it_goes_under():
    cover = ubongo.solve(PYRAMID)
    cells = {placement.tile: placement.cells for placement in cover}
    built = []
    steps = [word for word in words(to_svg(cover)) if re.match(r"\d+\. ", word)]
    for _, name, *rest in (step.replace(",", "").split() for step in steps):
        above = [
            other
            for other in built
            for ball in cells[other]
            for own in cells[name]
            if ball[0] < own[0] and ball_oracle.distance(ball, own) == 1
        ]
        assert set(rest[1:]) == set(above)
        built.append(name)


def test_the_panels_put_a_ball_amid_those_that_it_rests_on():
    region = Shape.parse("#|###/###", "sphere")
    grid = paint.region(region).grid
    named = {"T": (0, 0, 0), "A": (1, 0, 0), "B": (1, 1, 1)}
    patches = [paint.words([cell], grid, name) for name, cell in named.items()]
    top, bottom = map(places_of_words, paint.panels([paint.region(region), *patches]))
    assert top["T"] == pytest.approx((bottom["A"] + bottom["B"]) / 2)


@pytest.mark.parametrize("view", [balls.FROM_THE_FRONT, balls.FROM_ABOVE])
def test_a_pile_is_not_mirrored_and_a_ball_hides_those_under_it(view):
    named = {"A": (1, 0, 0), "B": (1, 0, 1), "C": (1, 1, 1), "T": (0, 0, 0)}
    blocks = [paint.Block([cell], name, "red") for name, cell in named.items()]
    at = places_of_words(balls.figure(blocks, view=view))
    assert np.linalg.det([at["B"] - at["A"], at["C"] - at["B"]]) > 0
    assert list(at).index("T") > list(at).index("A")


def test_a_faulty_layout_and_a_region_far_out_are_drawn():
    wrong = [Placement("A", [(4, 0, 0), (9, 9, 9)]), Placement("B", [(0, 0)])]
    assert 'class="fault"' in to_svg(PYRAMID, wrong)
    tiles = [Tile("B", Shape.parse("#|##", "sphere")), Tile("D", "##")]
    far = Puzzle(Shape.pyramid(2).moved((10**300, 0, -(10**300))), tiles)
    assert words(to_svg(ubongo.solve(far))).count("B") >= 9
    sparse = Shape([(0, 0, 0), (90_000, 0, 0)], "sphere")
    assert len(to_svg(Puzzle(sparse, tiles))) < 20_000
