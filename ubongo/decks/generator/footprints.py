"""Random flat shapes that look like the regions of a game's boards.

A *footprint* is a region seen from above. A *spot* is the cells on which a tile might be laid, and
it is the *snugger* the more sides it shares with the cells that are laid already.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import product
from random import Random

from ubongo.grids.cubic import lifted
from ubongo.grids.grid import Cell, Form, Grid
from ubongo.grids.square import SQUARE
from ubongo.model.shape import Shape, grid_of, unchecked_shape
from ubongo.model.tile import Tile, forms_on

# Each tile is laid at the snuggest of this many random spots. More spots make rounder regions.
_SPOTS_FOR_A_TILE = 60
# A clump's cells have so little choice of spot that its outline stays ragged.
_SPOTS_FOR_A_CELL = 2
# Under a heap, each further side at which a new cell would touch makes it this much likelier.
_LIKING_FOR_A_SIDE = 8
_ONE_CELL = Tile("square", Shape([(0, 0)]))

# A board has at most this many *tips*, which are cells with fewer than two neighbours. It fills at
# least this share of its box.
_MOST_TIPS = 3
_LEAST_FILLED_SHARE = 0.6


def cells_under(tiles: Sequence[Tile], extent: int, random: Random) -> set[Cell]:
    """The cells of flat tiles, laid snugly within an extent. A tile with no room is left out."""
    return _lay(tiles, extent, random, _SPOTS_FOR_A_TILE)


def clump(area: int, extent: int, random: Random) -> set[Cell]:
    """Up to `area` square cells within an extent, each laid beside the ones before it."""
    return _lay([_ONE_CELL] * area, extent, random, _SPOTS_FOR_A_CELL)


def heap(footprint: Collection[Cell], layers: int) -> list[Cell]:
    """Balls on a footprint, and on every four that make a square, up to this many layers."""
    balls = []
    places = set(footprint)
    for layer in reversed(range(layers)):
        balls += lifted(places, layer)
        places = {
            (row, col)
            for row, col in places
            if places.issuperset([(row, col + 1), (row + 1, col), (row + 1, col + 1)])
        }
    return balls


def under_a_heap(n_balls: int, layers: int, random: Random) -> set[Cell]:
    """A footprint whose `heap` has this many balls, or a few more. It grows a cell at a time."""
    cells: set[Cell] = {(0, 0)}
    while len(heap(cells, layers)) < n_balls:
        rim = [other for cell in sorted(cells) for other in SQUARE.neighbours(cell)]
        contacts = Counter(cell for cell in rim if cell not in cells)
        weights = [_LIKING_FOR_A_SIDE**sides for sides in contacts.values()]
        cells.update(random.choices(list(contacts), weights))
    return cells


def nudged(footprint: Shape, random: Random) -> Shape:
    """The footprint with a random cell of its edge moved to a random place beside it."""
    cells = footprint.cells
    grid = grid_of(footprint)
    edges = [
        (inside, outside)
        for inside in sorted(cells)
        for outside in grid.neighbours(inside)
        if outside not in cells
    ]
    removed, _ = random.choice(edges)
    _, added = random.choice(edges)
    return unchecked_shape(cells ^ {removed, added}, grid).normalized()


def looks_like_a_board(footprint: Shape) -> bool:
    """Whether a shape is in one piece with no holes, fills most of its box, and has few tips."""
    cells = footprint.cells
    grid = grid_of(footprint).layer
    tips = sum(len(cells.intersection(grid.neighbours(cell))) < 2 for cell in cells)
    if tips > _MOST_TIPS:
        return False
    height, width = grid.extent(cells)
    if len(cells) * grid.cell_area < _LEAST_FILLED_SHARE * height * width:
        return False
    return footprint.is_connected and not _has_hole(footprint)


def _has_hole(footprint: Shape) -> bool:
    """Whether the empty cells, in a box with a margin all round, are in more than one piece."""
    top, left = footprint.origin
    height, width = footprint.size
    rows = range(top - 1, top + height + 1)
    # A single column of triangles is not connected, so the margin at each side is two wide.
    cols = range(left - 2, left + width + 2)
    cells = footprint.cells
    empty = [cell for cell in product(rows, cols) if cell not in cells]
    return len(grid_of(footprint).components(empty)) > 1


def _lay(tiles: Sequence[Tile], extent: int, random: Random, spots_tried: int) -> set[Cell]:
    """The cells of the tiles, laid one by one at the snuggest of some random spots that fit."""
    cells: set[Cell] = set()
    grid = grid_of(tiles[0].shape) if tiles else SQUARE
    for tile in tiles:
        # For each empty cell beside the laid ones, this counts the sides at which it touches them.
        contacts = Counter(
            neighbour
            for cell in sorted(cells)
            for neighbour in grid.neighbours(cell)
            if neighbour not in cells
        )
        targets = list(contacts) or [(0, 0)]
        forms = list(forms_on(tile, grid))
        spots = _random_spots(forms, targets, grid, random, spots_tried)
        free_spots = [spot for spot in spots if cells.isdisjoint(spot)]
        free_spots.sort(key=lambda spot: sum(contacts[cell] for cell in spot), reverse=True)
        for spot in free_spots:
            if max(grid.extent([*cells, *spot])) <= extent:
                cells.update(spot)
                break
    return cells


def _random_spots(
    forms: list[Form], targets: list[Cell], grid: Grid, random: Random, tries: int
) -> list[list[Cell]]:
    """Up to `tries` spots, each of which puts a random cell of a random form on a random target."""
    spots: list[list[Cell]] = []
    for _ in range(tries):
        form = random.choice(forms)
        target_row, target_col = random.choice(targets)
        form_row, form_col = random.choice(form)
        down = target_row - form_row
        right = target_col - form_col
        # A grid allows only the shifts of class 0. Others would turn a triangle upside down.
        if grid.class_of((down, right)) == 0:
            spots.append([(row + down, col + right) for row, col in form])
    return spots
