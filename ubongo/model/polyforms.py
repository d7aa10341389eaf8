"""Lists every connected shape of some number of cells, such as the twelve pentominoes."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import count, product
from string import ascii_lowercase

from ubongo.base import checks, limits
from ubongo.grids.grid import Cell, Form, Grid, GridName, Moves
from ubongo.grids.known import grid_named, in_layers

from .shape import unchecked_shape
from .tile import Tile, TileSet, check_moves


def polyforms(
    n: int, grid: GridName = "square", moves: Moves = "flip", dimension: int | None = None
) -> TileSet:
    """Every connected shape of `n` cells, once, as tiles named such as "4a" and "4b".

    Two shapes are the same if these `moves` take one to the other. A set holds up to 1,000.
    Squares are flat, unless `dimension` is 3, which gives cubes.
    """
    size = checks.integer(n, "the number of cells", 1, limits.TILE_CELLS)
    tile_grid = grid_named(grid)
    what = f"the dimension on the {grid} grid" if tile_grid.is_solid else "the dimension"
    if dimension is not None and checks.integer(dimension, what, tile_grid.dimension, 3) == 3:
        tile_grid = in_layers(tile_grid)
    check_moves(moves)
    shapes = sorted(_grown(size, tile_grid, moves))
    return TileSet(
        Tile(f"{size}{suffix}", unchecked_shape(cells, tile_grid), moves)
        for cells, suffix in zip(shapes, _suffixes(), strict=False)
    )


def _grown(size: int, grid: Grid, moves: Moves) -> set[Form]:
    """The shapes of a size, found by adding a cell in every way to each that is one smaller."""

    def representative(cells: Collection[Cell]) -> Form:
        """The least of the shape's images, which is the same for all shapes that count as one."""
        return min(tuple(sorted(image)) for image in grid.orientations(cells, moves))

    # The first row has a cell of each class. Triangles that cannot turn need both.
    first_row = (0,) * (grid.dimension - 1)
    shapes = {representative([(*first_row, col)]) for col in range(grid.classes)}
    for _ in range(size - 1):
        shapes = {representative([*shape, cell]) for shape in shapes for cell in _rim(shape, grid)}
        limits.at_most(len(shapes), limits.TILE_KINDS, "different tiles")
    return shapes


def _rim(cells: Form, grid: Grid) -> set[Cell]:
    """The other cells that share a side with one of these."""
    return {other for cell in cells for other in grid.neighbours(cell)}.difference(cells)


def _suffixes() -> Iterator[str]:
    """The letters a to z, then aa, ab and so on."""
    for length in count(1):
        yield from map("".join, product(ascii_lowercase, repeat=length))
