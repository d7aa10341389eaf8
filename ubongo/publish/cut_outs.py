"""Draws one player's tiles at their true size, to be cut out or built."""

from __future__ import annotations

from ubongo.model.shape import grid_of
from ubongo.model.tile import Tile, TileSet, fill_of
from ubongo.render import paint
from ubongo.render.figure import Figure, lines, stacked, text, wrapped
from ubongo.render.pages import GAP, MM, Paper, sized
from ubongo.render.tiles import as_shown, caption, lying_flat, tile_figure

_NOTE_FOR_MOVES = {"flip": "", "rotate": "(do not flip)", "slide": "(only slide)"}


def cut_out_figures(tiles: TileSet, paper: Paper, cell_mm: float, tint: float) -> list[Figure]:
    """Lines that hold every piece of the set, the tallest first so that little paper is wasted."""
    figures = []
    for tile in sorted(tiles.pieces, key=_rows_of, reverse=True):
        parts = _parts(tile, paper, cell_mm, tint)
        whole = wrapped(parts, paper.width, GAP)
        # The parts of a tile stay together, unless they are too many for one page.
        if whole.height <= paper.height:
            figures.append(whole)
        else:
            figures += parts
    return list(lines(figures, paper.width, GAP))


def _rows_of(tile: Tile) -> int:
    return lying_flat(tile).size[-2]


def _parts(tile: Tile, paper: Paper, cell_mm: float, tint: float) -> list[Figure]:
    """A figure for each layer of a tile. A solid tile starts with a half-size view of the whole."""
    shape = lying_flat(tile)
    grid = grid_of(shape)
    # With no inset, the line to cut along is the tile's true edge.
    patch = paint.tile(shape.cells, grid, tile.name, fill_of(tile), inset=0, tint=tint)
    parts = [sized(panel, cell_mm) for panel in paint.panels([patch])]
    if grid.is_solid:
        view = tile_figure(tile, as_shown(tile), tint=tint)
        parts.insert(0, sized(view, cell_mm / 2))
    if words := caption(tile, _NOTE_FOR_MOVES[tile.moves]):
        note = text(words, 3 * MM).within(paper.width, GAP)
        parts[0] = stacked([parts[0], note], gap=MM)
    return parts
