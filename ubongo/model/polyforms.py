"""Every shape of some number of cells."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain, product
from string import ascii_lowercase

from ubongo.base import checks, limits
from ubongo.base.names import unknown
from ubongo.grids.grid import MOVES, Cell, GridName, Moves
from ubongo.grids.known import grid_named, in_layers

from .shape import unchecked_shape
from .tile import Tile, TileSet


def polyforms(
    n: int, grid: GridName = "square", moves: Moves = "flip", dimension: int = 2
) -> TileSet:
    """Every connected shape of `n` cells, once, as tiles named such as "4a" and "4b".

    Two shapes are the same if these `moves` take one to the other. A set holds up to 1,000.
    """
    size, flat = checks.integer(n, "the number of cells", 1, limits.TILE_CELLS), grid_named(grid)
    own = flat if checks.integer(dimension, "the dimension", 2, 3) == 2 else in_layers(flat)
    if not isinstance(moves, str) or moves not in MOVES:
        raise unknown("moves", moves, MOVES)

    def least_image(cells: Iterable[Cell]) -> tuple[Cell, ...]:
        return min(tuple(sorted(one)) for one in own.images(list(cells), own.allowed_by(moves)))

    found = {least_image([(0,) * (own.dimension - 1) + (kind,)]) for kind in range(own.classes)}
    for _ in range(size - 1):
        rims = ((one, set(chain(*map(own.neighbours, one))).difference(one)) for one in found)
        found = {least_image([*one, cell]) for one, rim in rims for cell in rim}
        limits.at_most(len(found), limits.TILE_KINDS, "different tiles")
    letters = chain.from_iterable(product(ascii_lowercase, repeat=length) for length in (1, 2, 3))
    return TileSet(
        Tile(f"{size}{''.join(name)}", unchecked_shape(cells, own), moves)
        for cells, name in zip(sorted(found), letters, strict=False)
    )
