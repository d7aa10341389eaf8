"""Tiles of one set can be told apart. The measure here is CIELAB's, which the code does not use."""

import math
import pickle
from itertools import combinations
from string import ascii_lowercase, ascii_uppercase
from xml.etree import ElementTree

import numpy as np
import pytest
from rich.color import Color, ColorSystem

import ubongo
from ubongo import Puzzle, Shape, Tile, TileSet, load_tiles, to_data

UNCOLOURED = ["calendar", "hexiamonds", "pentominoes", "soma", "tetrahexes", "tetrominoes"]
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def lab(color):
    parts = np.array(color.get_truecolor()) / 255
    linear = np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)
    x, y, z = np.cbrt(TO_XYZ @ linear / TO_XYZ.sum(axis=1))
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)


def least_distance(fills):
    """The least difference in full colour or in 256 colours. The eye notices about 2.3."""
    full = [Color.parse(fill) for fill in fills]
    few = [color.downgrade(ColorSystem.EIGHT_BIT) for color in full]
    pairs = [*combinations(map(lab, full), 2), *combinations(map(lab, few), 2)]
    return min(math.dist(*pair) for pair in pairs)


def fills(tiles):
    return [to_data(tile)["fill"] for tile in tiles.values()]


def drawn(value):
    tiles = ElementTree.fromstring(ubongo.to_svg(value)).findall(".//*[@class='tile']")
    return {tile[0].text: tile[1].get("fill") for tile in tiles}


@pytest.mark.parametrize("name", UNCOLOURED)
def test_a_built_in_set_has_unlike_colours(name):
    assert least_distance(fills(load_tiles(name))) > 25


@pytest.mark.parametrize(
    ("names", "least"),
    [
        ("VA", 25),
        ("av", 25),
        ("123456789", 25),
        ([f"piece {n}" for n in range(12)], 25),
        (ascii_uppercase, 12),
        (ascii_lowercase, 12),
        ([f"S{n}" for n in range(35)], 12),
    ],
)
def test_any_uncoloured_set_has_unlike_colours_and_keeps_them(names, least):
    tiles = [Tile(name, "#") for name in names]
    box = TileSet(tiles)
    assert least_distance(fills(box)) > least
    assert list(box.values()) == tiles
    assert list(drawn(box).values()) == fills(box) == fills(pickle.loads(pickle.dumps(box)))
    some = list(box.values())[::2]
    assert drawn(Puzzle(Shape.box(1, len(some)), some)).items() <= drawn(box).items()


def test_tiles_from_no_set_are_unlike_in_a_picture():
    cover = ubongo.solve(Puzzle(Shape.box(1, 2), [Tile("a", "#"), Tile("v", "#")]))
    assert least_distance(drawn(cover).values()) > 25


def test_given_colours_stay_and_the_others_avoid_them():
    assert len(set(fills(load_tiles("duel")))) == 7
    box = TileSet([Tile("L", "#"), Tile("A", "#", color="green"), Tile("B", "#", color="green")])
    assert fills(box)[1:] == ["green", "green"]
    assert least_distance([fills(box)[0], "#008000"]) > 25
