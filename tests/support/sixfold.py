"""Hexagons and triangles: random puzzles, and a geometry that knows only the cells' centres."""

import cmath
import math

from hypothesis import strategies as st

from ubongo import Puzzle, Shape, Tile

GRIDS = ["hex", "triangle"]
HEIGHT = math.sqrt(3) / 2
SYMMETRIC = {
    "hex": [" # #/# # #/ # #", "# # #/ # # #", "# # #/ # #/. #", " # #/# . #/ # #", "# # # #"],
    "triangle": ["^v^/v^v", "..^/.^v^/^v^v^", "^v^v", "v^v/^v^", ".^v^v/^v^v", "^.^.^"],
}
PICTURES = {
    "hex": ["#", "# #", "# # #", "# #/ #", "# #/ . #"],
    "triangle": ["^", "v", "^v", "^v^", "^.^", ".^v/^v"],
}


def centre(cell, grid):
    row, col = cell
    if grid == "hex":
        return complex(col + row / 2, row * HEIGHT)
    return complex(col / 2, (row + (1 if (row + col) % 2 else 2) / 3) * HEIGHT)


def spot(point):
    return round(point.real * 2), round(point.imag / HEIGHT * 3)


def motions(moves):
    turns = [cmath.exp(1j * math.pi * k / 3) for k in range(1 if moves == "slide" else 6)]
    return [
        (turn, flip) for turn in turns for flip in ([False, True] if moves == "flip" else [False])
    ]


def images(cells, region, grid, moves):
    """Each way to lay the cells in the region, as a mapping. A shift is by whole rows."""
    at = {spot(centre(cell, grid)): cell for cell in region}
    for turn, flip in motions(moves):
        points = [turn * (-p.conjugate() if flip else p) for p in (centre(c, grid) for c in cells)]
        for target in region:
            shift = centre(target, grid) - points[0]
            is_whole = spot(shift)[1] % 3 == 0
            if is_whole and all(spot(point + shift) in at for point in points):
                yield {c: at[spot(p + shift)] for c, p in zip(cells, points, strict=True)}


def spots(puzzle, tile):
    found = images(list(tile.shape), puzzle.region.cells, tile.shape.grid, tile.moves)
    return {frozenset(image.values()) for image in found}


@st.composite
def puzzles(draw):
    grid = draw(st.sampled_from(GRIDS))
    cells = st.sets(st.tuples(st.integers(0, 2), st.integers(0, 3)), min_size=1, max_size=9)
    drawn = st.sampled_from(SYMMETRIC[grid]).map(lambda text: Shape.parse(text, grid))
    region = draw(drawn | cells.map(lambda some: Shape(some, grid)))
    region = region.moved(draw(st.sampled_from([(0, 0), (-3, 1), (10**6 + 1, 1)])))
    tiles, spares = [], []
    for name in "ABC"[: draw(st.integers(1, 3))]:
        shape = Shape.parse(draw(st.sampled_from(PICTURES[grid])), grid)
        tile = Tile(name, shape, draw(st.sampled_from(["flip", "flip", "rotate", "slide"])))
        tiles += [tile] * draw(st.sampled_from([0, 0, 1]))
        spares += [tile] * draw(st.sampled_from([1, 2, 9]))
    return Puzzle(region, tiles, spares)
