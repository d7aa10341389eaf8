"""Draws a tile by itself, and the key to a set of tiles."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from ubongo.base.wording import printable
from ubongo.grids.cubic import lifted
from ubongo.grids.grid import Grid
from ubongo.grids.known import in_layers
from ubongo.model.shape import Shape, grid_of, unchecked_shape
from ubongo.model.tile import Tile, TileSet, any_solid, fill_of, grid_of_tiles, orientations_on

from . import balls, paint, solids
from .figure import Figure, shortened, stacked, text

TILE_GAP = 30  # This is the space between loose tiles.


def lying_flat(tile: Tile) -> Shape:
    """The tile's orientation that has the fewest layers, and then the fewest rows."""
    return min(tile.orientations, key=lambda shape: grid_of(shape).extent(shape.cells))


@lru_cache(128)  # A deck's tables show the same tiles again and again.
def as_shown(tile: Tile, grid: Grid | None = None) -> Shape:
    """The orientation to show a tile in. On a solid `grid`, a flat tile is shown as a solid."""
    own_grid = grid_of(tile.shape)
    shown_on = grid if grid is not None and grid.has_room_for(own_grid) else own_grid
    if not shown_on.is_solid:
        return lying_flat(tile)
    if not shown_on.has_offset_layers:
        return solids.clearest(orientations_on(tile, shown_on))
    if not own_grid.is_solid:
        return unchecked_shape(lifted(lying_flat(tile).cells), shown_on)
    return balls.clearest(tile.orientations)


def bare_figure(orientation: Shape, name: str, fill: str, tint: float = 1) -> Figure:
    """A tile without a caption."""
    grid = grid_of(orientation)
    block = paint.Block(orientation.cells, name, fill, tint)
    if grid.has_offset_layers:
        return balls.figure([block], view=balls.FROM_ABOVE)
    if grid.is_solid:
        return solids.figure([block])
    return paint.figure([paint.tile(orientation.cells, grid, name, fill, tint=tint)])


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
    picture = bare_figure(orientation, tile.name, fill, tint)
    note = f"\N{MULTIPLICATION SIGN}{copies}" if copies > 1 else ""
    words = caption(tile, note)
    return stacked([picture, text(words, 20)], gap=4) if words else picture


def key_figures(tiles: TileSet) -> Iterator[Figure]:
    """Yield a figure of each tile in a set, with its name and its number of copies."""
    grid = in_layers(grid_of_tiles(tiles)) if any_solid(tiles) else None
    for name, tile in tiles.items():
        yield tile_figure(tile, as_shown(tile, grid), tiles.copies[name])
