"""Paints cells as SVG, seen from above.

A `Patch` is some cells with a way to paint them, such as a `region`, a `tile` or a `fault`.
`panels` lays patches one over another, and gives a *panel*, which is a figure, for each layer.
The work is in proportion to the number of cells, never to the size of their bounding box.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence, Set
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ubongo.grids.cubic import layer_of
from ubongo.grids.grid import Cell, FlatGrid
from ubongo.model.puzzle import Puzzle, supplies_of
from ubongo.model.shape import Shape, grid_of
from ubongo.model.tile import Tile, with_distinct_fills

from . import paths
from .figure import FAINT_INK, INK, Figure, escaped, number, shortened, stacked, text, wrapped
from .paths import CELL
from .stopping import stop_if_asked

LINE_WIDTH = 16 * CELL  # A line of panels or of loose tiles wraps at this width, as text does.
REGION_FILL = "#f7f2e6"
LABEL_LENGTH = 3  # A longer name does not fit in a cell.

_LABEL_FONT_SIZES = {1: 21, 2: 14, 3: 10}  # The key is the number of characters.
_LABEL_RADIUS = 14
# Text looks centred on a point if its baseline is this share of the font's size below that point.
_BASELINE_DROP = 0.36

# A run of more than `_LONG_GAP` empty rows or columns is drawn only about `_SHORT_GAP` long.
_LONG_GAP = 64
_SHORT_GAP = 3


class Patch(NamedTuple):
    """Some cells, and a function that gives the SVG for those of them that lie in one layer.

    The function gets flat cells, which have been moved to where they are drawn.
    """

    cells: Collection[Cell]
    grid: FlatGrid
    paint: Callable[[set[Cell]], str]


def shown_tiles(puzzle: Puzzle) -> dict[str, Tile]:
    """A puzzle's tiles by name, with fills that differ even if the tiles are not from one set."""
    tiles = {name: supply.tile for name, supply in supplies_of(puzzle).items()}
    return with_distinct_fills(tiles, is_whole_set=False)


def region(shape: Shape) -> Patch:
    """The patch for an empty region."""
    grid = grid_of(shape).layer
    return Patch(shape.cells, grid, lambda flat_cells: _region_svg(frozenset(flat_cells), grid))


def optional(cells: Collection[Cell], grid: FlatGrid) -> Patch:
    """The patch for cells that may stay empty: white, in a broken line, with a question mark."""

    def paint(flat_cells: set[Cell]) -> str:
        edges = _separate_edges(flat_cells, grid, inset=4)
        return (
            f'<g class="optional"><path d="{edges}" fill="#fff" stroke="{FAINT_INK}"'
            f' stroke-dasharray="3 3"/>{_words_svg(flat_cells, grid, "?", FAINT_INK)}</g>'
        )

    return Patch(cells, grid, paint)


def tile(
    cells: Collection[Cell],
    grid: FlatGrid,
    name: str,
    color: str,
    *,
    inset: float = 2.5,
    tint: float = 1,
    is_clue: bool = False,
) -> Patch:
    """The patch for a tile, with its name on it.

    It is drawn `inset` from its true edge, so that it stands apart from a neighbour of its colour.
    `tint` is the opacity of that colour. A clue has a heavy edge, and its name is on a dark disc.
    """
    classes = "tile clue" if is_clue else "tile"
    edge_width = 4 if is_clue else 1.6
    opacity = "" if tint == 1 else f' fill-opacity="{tint}"'

    def paint(flat_cells: set[Cell]) -> str:
        edge = paths.boundary(flat_cells, grid, inset)
        return (
            f'<g class="{classes}"><title>{escaped(name)}</title>'
            f'<path d="{edge}" fill="{color}"{opacity} stroke="{INK}" stroke-width="{edge_width}"/>'
            f"{_seams_svg(flat_cells, grid, opacity=0.25)}"
            f"{_labels_svg(flat_cells, grid, name, is_clue)}</g>"
        )

    return Patch(cells, grid, paint)


def fault(cells: Collection[Cell], grid: FlatGrid, cause: str) -> Patch:
    """The patch that crosses cells out, with the cause as its tooltip."""

    def paint(flat_cells: set[Cell]) -> str:
        centres = [paths.centre(cell, grid) for cell in sorted(flat_cells)]
        crosses = "".join(f"M{x - 11} {y - 11}l22 22m0-22l-22 22" for x, y in centres)
        # A wider white stroke lies under the red one, so that a cross shows on any colour.
        return (
            f'<g class="fault" stroke-linecap="round"><title>{escaped(cause)}</title>'
            f'<path d="{crosses}" stroke="#fff" stroke-width="7"/>'
            f'<path d="{crosses}" stroke="#b00020" stroke-width="3.5"/></g>'
        )

    return Patch(cells, grid, paint)


def shading(cells: Collection[Cell], grid: FlatGrid, fill: str) -> Patch:
    """The patch that gives some cells of a region another colour."""

    def paint(flat_cells: set[Cell]) -> str:
        edges = _separate_edges(flat_cells, grid, inset=1.5)
        return f'<path class="shaded" d="{edges}" fill="{fill}"/>'

    return Patch(cells, grid, paint)


def words(cells: Collection[Cell], grid: FlatGrid, shown: str, on_dark: bool = False) -> Patch:
    """The patch that writes the same few characters on each of the cells."""
    ink = "#fff" if on_dark else INK
    return Patch(cells, grid, lambda flat_cells: _words_svg(flat_cells, grid, shown, ink))


def figure(patches: Sequence[Patch]) -> Figure:
    """The patches, one over another, as a single figure that has their layers side by side."""
    return side_by_side(panels(patches))


def side_by_side(layers: Iterable[Figure]) -> Figure:
    """The panels of a solid's layers as one figure, in as many lines as they need."""
    return wrapped(layers, LINE_WIDTH, gap=CELL / 2)


def panels(patches: Sequence[Patch]) -> list[Figure]:
    """The patches, one over another, as a figure for each layer that holds a cell.

    Flat cells give just one panel. The panels of a solid are all one size, and each has a frame and
    a caption, so that the cells of different layers can be matched up.
    """
    cells = [cell for patch in patches for cell in patch.cells]
    if not cells:
        return [Figure(CELL, CELL)]
    grid = patches[0].grid
    solid_layers = [layer for layer in map(layer_of, cells) if layer is not None]
    top_layer = min(solid_layers, default=0)
    rows = _drawn_positions({cell[-2] for cell in cells}, grid.classes)
    cols = _drawn_positions({cell[-1] for cell in cells}, grid.classes)

    svg_by_layer: dict[int, list[str]] = defaultdict(list)
    drawn_cells: set[Cell] = set()
    for patch in patches:
        cells_by_layer: dict[int, set[Cell]] = defaultdict(set)
        for cell in patch.cells:
            layer = layer_of(cell)
            if layer is None:
                layer = top_layer  # A faulty layout may mix flat cells with solid ones.
            cells_by_layer[layer].add((rows[cell[-2]], cols[cell[-1]]))
        for layer, flat_cells in cells_by_layer.items():
            stop_if_asked()
            svg_by_layer[layer].append(patch.paint(flat_cells))
            drawn_cells |= flat_cells

    corners = {corner for cell in drawn_cells for corner in grid.corners(cell)}
    xs, ys = zip(*(paths.point(corner, grid) for corner in corners), strict=True)
    width = max(xs) - min(xs)
    height = max(ys) - min(ys)
    if not solid_layers:
        # On a grid other than squares, the leftmost and topmost corners need not be at zero.
        drawing = Figure(width, height, "".join(svg_by_layer[top_layer]))
        return [Figure(width, height, drawing.at(-min(xs), -min(ys)))]
    return [
        _layer_panel(Figure(width, height, "".join(svg_by_layer[layer])), layer, top_layer)
        for layer in sorted(svg_by_layer)
    ]


def captioned(panel: Figure, caption: Figure) -> Figure:
    """A panel above its caption, which is shrunk if it is much wider than the panel."""
    fitted = caption.within(1.3 * panel.width, CELL)
    return stacked([panel, fitted.with_width(panel.width)], gap=4)


@lru_cache(2048)
def label(x: float, y: float, name: str, scale: float = 1, is_dark: bool = False) -> str:
    """The SVG for a tile's name at a point. It is on a disc, so that it reads on any colour."""
    disc = INK if is_dark else "#fff"
    ink = "#fff" if is_dark else INK
    shown = shortened(name, LABEL_LENGTH)
    size = _LABEL_FONT_SIZES[len(shown)] * scale
    radius = _LABEL_RADIUS * scale
    return (
        f'<circle cx="{number(x)}" cy="{number(y)}" r="{number(radius)}" fill="{disc}"'
        f' fill-opacity=".88"/><text x="{number(x)}" y="{number(y + _BASELINE_DROP * size)}"'
        f' font-size="{number(size)}" font-weight="bold" text-anchor="middle" fill="{ink}">'
        f"{escaped(shown)}</text>"
    )


def _layer_panel(drawing: Figure, layer: int, top_layer: int) -> Figure:
    """The drawing of one layer of a solid, in a dotted frame and above the layer's number."""
    frame = (
        f'<rect width="{drawing.width}" height="{drawing.height}" fill="none" stroke="{FAINT_INK}"'
        ' stroke-dasharray="2 4"/>'
    )
    caption = shortened(f"layer {layer}", 16)
    if layer == top_layer:
        caption += " (top)"
    framed = Figure(drawing.width, drawing.height, frame + drawing.body)
    return captioned(framed, text(caption, 13, fill=FAINT_INK))


def _drawn_positions(coordinates: Iterable[int], period: int) -> dict[int, int]:
    """Where each row, or each column, is drawn: near zero, and with very long gaps cut short.

    Each moves by a multiple of `period`, the grid's number of `classes`, so that a triangle still
    points the same way.
    """
    ordered = sorted(coordinates)
    positions = {ordered[0]: ordered[0] % period}
    for before, after in pairwise(ordered):
        gap = after - before - 1
        if gap > _LONG_GAP:
            gap = _SHORT_GAP + (gap - _SHORT_GAP) % period
        positions[after] = positions[before] + 1 + gap
    return positions


@lru_cache(4)  # The solutions of one board are drawn one after another.
def _region_svg(flat_cells: Set[Cell], grid: FlatGrid) -> str:
    edge = paths.boundary(flat_cells, grid, 0)
    return (
        f'<path class="region" d="{edge}" fill="{REGION_FILL}"/>'
        f"{_seams_svg(flat_cells, grid, opacity=0.3)}"
        f'<path d="{edge}" fill="none" stroke="{INK}" stroke-width="2"/>'
    )


def _separate_edges(flat_cells: set[Cell], grid: FlatGrid, inset: float) -> str:
    """Path data that goes round each cell by itself."""
    return "".join(paths.boundary({cell}, grid, inset) for cell in sorted(flat_cells))


def _seams_svg(flat_cells: Set[Cell], grid: FlatGrid, opacity: float) -> str:
    path = paths.seams(flat_cells, grid)
    return f'<path d="{path}" stroke="#000" stroke-opacity="{opacity}"/>' if path else ""


def _words_svg(flat_cells: set[Cell], grid: FlatGrid, shown: str, ink: str) -> str:
    # One or two characters get the full size. More share the width of the cell.
    size_in_a_square = min(20, 56 // len(shown))
    size = round(size_in_a_square * _text_scale(grid))
    centres = [paths.centre(cell, grid) for cell in sorted(flat_cells)]
    return "".join(
        f'<text x="{x}" y="{number(y + _BASELINE_DROP * size)}" font-size="{size}"'
        f' font-weight="bold" text-anchor="middle" fill="{ink}">{escaped(shown)}</text>'
        for x, y in centres
    )


def _text_scale(grid: FlatGrid) -> float:
    """How large writing may be in a cell of this grid, where it is 1 in a square."""
    return min(1, round(1.1 * math.sqrt(grid.cell_area), 1))


def _labels_svg(flat_cells: set[Cell], grid: FlatGrid, name: str, is_dark: bool) -> str:
    """The SVG for a tile's name, once on each connected part that it has in this layer."""
    # The cells are moved to the origin, so that the cache of `_hubs` serves wherever a tile lies.
    top, left = grid.anchor(min(flat_cells))
    form = frozenset([(row - top, col - left) for row, col in flat_cells])
    labels = []
    for row, col in _hubs(form, grid):
        x, y = paths.centre((row + top, col + left), grid)
        labels.append(label(x, y, name, _text_scale(grid), is_dark))
    return "".join(labels)


@lru_cache(256)
def _hubs(form: frozenset[Cell], grid: FlatGrid) -> list[Cell]:
    """The cells to put a name on: in each connected part, the first with the most neighbours."""
    neighbours = {cell: len(form.intersection(grid.neighbours(cell))) for cell in sorted(form)}
    return [max(sorted(part), key=neighbours.__getitem__) for part in grid.components(neighbours)]
