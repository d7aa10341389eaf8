"""Draws a tile by itself, and the key to a set of tiles."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from ubongo.base.wording import printable
from ubongo.grids.cubic import CUBIC
from ubongo.model.shape import Shape, grid_of
from ubongo.model.tile import Tile, TileSet, any_solid, fill_of

from . import paint, solids
from .figure import Figure, shortened, stacked, text

TILE_GAP = 30  # This is the space between loose tiles.


def lying_flat(tile: Tile) -> Shape:
    """The tile's orientation that has the fewest layers, and then the fewest rows."""
    return min(tile.orientations, key=lambda shape: grid_of(shape).extent(shape.cells))


@lru_cache(128)  # A deck's tables show the same tiles again and again.
def as_shown(tile: Tile, in_space: bool = False) -> Shape:
    """The orientation to show a tile in. With `in_space`, even a flat tile is shown as a solid."""
    if in_space or grid_of(tile.shape).is_solid:
        return solids.clearest(tile.orientations_in(CUBIC.dimension))
    return lying_flat(tile)


def caption(tile: Tile, note: str) -> str:
    """The words to go under a tile: its name, if that is too long for its label, and the note."""
    if len(printable(tile.name)) <= paint.LABEL_LENGTH:
        return note
    return f"{shortened(tile.name, 24)} {note}".strip()


def tile_figure(tile: Tile, orientation: Shape, copies: int = 1, *, tint: float = 1) -> Figure:
    """A tile in one orientation. Its caption gives the number of copies, if there are several."""
    return _tile_figure(tile, fill_of(tile), orientation, copies, tint)


@lru_cache(128)  # Equal tiles of two sets may have different fills, so the fill is an argument.
def _tile_figure(tile: Tile, fill: str, orientation: Shape, copies: int, tint: float) -> Figure:
    grid = grid_of(orientation)
    if grid.is_solid:
        picture = solids.figure([solids.Block(orientation.cells, tile.name, fill, tint)])
    else:
        patch = paint.tile(orientation.cells, grid.layer, tile.name, fill, tint=tint)
        picture = paint.figure([patch])
    note = f"\N{MULTIPLICATION SIGN}{copies}" if copies > 1 else ""
    words = caption(tile, note)
    return stacked([picture, text(words, 20)], gap=4) if words else picture


def key_figures(tiles: TileSet) -> Iterator[Figure]:
    """Yield a figure of each tile in a set, with its name and its number of copies."""
    in_space = any_solid(tiles)
    for name, tile in tiles.items():
        yield tile_figure(tile, as_shown(tile, in_space), tiles.copies[name])
