"""Balls: random puzzles, and a geometry that knows only distances and handedness."""

import math
from functools import cache
from itertools import combinations

import numpy as np
from hypothesis import strategies as st

from ubongo import Puzzle, Shape, Tile

REGIONS = ["#|##/##", "##/##|##/##", "#|##/##|../.#", "##/##|###/###/###", "#|#./##|#../#../###"]
TILES = ["#", "##", "#|#", "#./##", "#|##", "#|#.|##", "##|#./..|#", "#.#", "#|../.#", "#./.#"]


def centre(ball):
    """Where a ball of width 1 is. One with no layer is in layer 0."""
    layer, row, col = (0, *ball)[-3:]
    return col - layer / 2, row - layer / 2, -layer / math.sqrt(2)


@cache
def distance(a, b):
    return round(math.dist(centre(a), centre(b)), 6)


def hands(balls):
    """For each four of the balls, whether they are left-handed, in a plane, or right-handed."""
    for first, *others in combinations(np.array([centre(ball) for ball in balls]), 4):
        yield np.sign(round(np.linalg.det(others - first), 6))


def isometries(balls, region):
    """Each list of the region's balls that are as far from each other as these are."""
    found = [[]]
    for ball in balls:
        found = [
            [*laid, target]
            for laid in found
            for target in region
            if all(
                distance(ball, old) == distance(target, new)
                for old, new in zip(balls, laid, strict=False)
            )
        ]
    return found


def steps(balls):
    return np.array([centre(ball) for ball in balls]) - centre(balls[0])


def is_allowed(balls, image, moves):
    if moves == "slide":
        return np.allclose(steps(balls), steps(image))
    if moves == "rotate":  # A turn about the vertical keeps heights, and areas as seen from above.
        old, new = steps(balls), steps(image)
        areas = [np.cross(some[:, None], some)[..., 2] for some in (old, new)]
        return np.allclose(old[:, 2], new[:, 2]) and np.allclose(*areas)
    return list(hands(balls)) == list(hands(image))


def spots(puzzle, tile):
    balls = list(tile.shape)
    images = isometries(balls, puzzle.region.cells)
    return {frozenset(image) for image in images if is_allowed(balls, image, tile.moves)}


def symmetries(puzzle):
    """The isometries of the region that take each tile's spots to its spots."""
    region = list(puzzle.region)
    maps = [dict(zip(region, image, strict=True)) for image in isometries(region, region)]
    for tile in set(puzzle.tiles + puzzle.spares):
        own = spots(puzzle, tile)
        maps = [m for m in maps if {frozenset(map(m.get, spot)) for spot in own} == own]
    return maps


@st.composite
def puzzles(draw):
    region = Shape.parse(draw(st.sampled_from(REGIONS)), "sphere")
    region = region.moved(draw(st.sampled_from([(0, 0, 0), (-3, 1, 2)])))
    tiles, spares = [], []
    for name in "ABC"[: draw(st.integers(1, 3))]:
        picture = draw(st.sampled_from(TILES))
        grid = "sphere" if "|" in picture else draw(st.sampled_from(["square", "sphere"]))
        moves = draw(st.sampled_from(["flip", "flip", "rotate", "slide"]))
        tile = Tile(name, Shape.parse(picture, grid), moves)
        tiles += [tile] * draw(st.sampled_from([0, 0, 1]))
        spares += [tile] * draw(st.sampled_from([1, 2, 9]))
    return Puzzle(region, tiles, spares)
