"""Prints covers and proofs as pictures: plain text in a file or pipe, coloured on a terminal."""

from __future__ import annotations

import sys
from collections.abc import Mapping

import click

from ubongo.exact.refutation.claim import is_shading
from ubongo.grids.grid import Cell, Grid
from ubongo.model.colors import as_hex
from ubongo.model.cover import Cover, labels_of
from ubongo.model.notation import lettered
from ubongo.model.pictures.labels import heading
from ubongo.model.proofs.checking import open_cells
from ubongo.model.proofs.explaining import marked
from ubongo.model.proofs.refutation import Refutation
from ubongo.model.puzzle import supplies_of
from ubongo.model.shape import grid_of
from ubongo.model.tile import Tile, fill_of

from .terminal import Styled, say

# The rich styles of a proof's cells: a dead cell, a shaded one and a plain one; and then weights.
_SHADING_STYLES = {"X": "bold white on red", "#": "grey62 on grey30", "o": "grey62 on grey93"}
_POSITIVE_STYLE = "black on #f2b880"
_ZERO_STYLE = "grey50 on grey93"
_NEGATIVE_STYLE = "black on #a9cdee"

# A colour that is brighter than this, on a scale from 0 to 255, gets black letters and not white.
_LIGHT_COLOR = 120


def say_cover(cover: Cover) -> None:
    """Print a cover's lettered picture. On a terminal it is in the tiles' colours."""
    labels = labels_of(cover)
    styles = {}
    if sys.stdout.isatty():
        from ubongo.render.paint import shown_tiles

        tiles = shown_tiles(cover.puzzle)
        for placement in cover:
            label = labels[min(placement.cells)]
            styles[label] = style_of(tiles[placement.tile])
    grid = grid_of(cover.puzzle.region)
    for line in heading(labels, supplies_of(cover.puzzle), grid).splitlines():
        say(line)
    _say_picture(labels, grid, styles)


def say_proof(proof: Refutation) -> None:
    """Print the region with a proof's shading or weights. Print nothing if it has neither."""
    marked_cells = marked(proof)
    if not marked_cells:
        return
    labels = {}
    if is_shading(proof):
        styles = _SHADING_STYLES
        mark = "X" if proof.kind == "dead-cell" else "#"
        for cell in open_cells(proof.puzzle):
            labels[cell] = mark if cell in marked_cells else "o"
    else:
        styles = {}
        for cell in open_cells(proof.puzzle):
            label, style = _shown_weight(proof.weights.get(cell, 0))
            labels[cell] = label
            styles[label] = style
    _say_picture(labels, grid_of(proof.puzzle.region), styles)


def _shown_weight(weight: int) -> Styled:
    if weight > 0:
        return f"+{weight}", _POSITIVE_STYLE
    if weight < 0:
        return str(weight), _NEGATIVE_STYLE
    return "0", _ZERO_STYLE


def _say_picture(labels: Mapping[Cell, str], grid: Grid, styles: Mapping[str, str]) -> None:
    """Print labelled cells. On a terminal, each label has its style from `styles`."""
    if not sys.stdout.isatty():
        click.echo(lettered.write(labels, grid))
        return
    column_width = max(map(len, labels.values()))
    # Hexagons stand in every other column, so a blank one parts them. Other cells need a space.
    has_a_cell_in_each_column = grid.cell_at(0, 1) is not None
    if has_a_cell_in_each_column:
        column_width += 1
    for number, rows in enumerate(lettered.by_layer(labels, grid)):
        if grid.is_solid:
            say(layer_title(number))
        for row in rows:
            say(*_styled_row(row, column_width, styles))


def _styled_row(row: list[str], column_width: int, styles: Mapping[str, str]) -> list[Styled]:
    """Pad and style a row's labels. The blank column after a hexagon takes that one's colour."""
    pieces = []
    previous = ""
    for label in row:
        owner = previous if label == " " else label
        pieces.append((label.ljust(column_width), styles.get(owner, "dim")))
        previous = label
    return pieces


def layer_title(number: int) -> Styled:
    """Return the line that stands above one layer of a solid."""
    title = "layer 0 (top)" if number == 0 else f"layer {number}"
    return title, "dim"


def style_of(tile: Tile) -> str:
    """Return the rich style of a tile's cells, which is empty unless the output is a terminal."""
    if not sys.stdout.isatty():
        return ""
    color = as_hex(fill_of(tile))
    red, green, blue = bytes.fromhex(color.removeprefix("#"))
    brightness = (3 * red + 6 * green + blue) / 10  # The eye sees green best, and blue least.
    text_color = "black" if brightness > _LIGHT_COLOR else "bright_white"
    return f"bold {text_color} on {color}"
