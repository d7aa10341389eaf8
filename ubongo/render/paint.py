"""Paints cells as SVG, seen from above.

A `Patch` is some cells with a way to paint them, such as a `region`, a `tile` or a `fault`.
`panels` lays patches one over another, and gives a *panel*, which is a figure, for each layer.
The work is in proportion to the number of cells, never to the size of their bounding box.

A layer of balls is painted on the grid of squares, with a disc in each. Its panel is then shifted,
so that each ball is drawn right above those that it rests on.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from functools import lru_cache
from itertools import pairwise
from operator import add
from typing import NamedTuple

from ubongo.grids.cubic import layer_of
from ubongo.grids.grid import Cell, FlatGrid, Grid, bounding_box
from ubongo.model.puzzle import Puzzle, supplies_of
from ubongo.model.shape import Shape, grid_of
from ubongo.model.tile import Tile, with_distinct_fills

from . import paths
from .figure import FAINT_INK, INK, Figure, escaped, number, shortened, stacked, text, wrapped
from .paths import BALL_RADIUS, CELL
from .stopping import stop_if_asked

LINE_WIDTH = 16 * CELL  # A line of panels or of loose tiles wraps at this width, as text does.
_LINE_WIDTH_OF_BALLS = 20 * CELL  # The layers of the usual pyramid fit in one such line.
REGION_FILL = "#f7f2e6"
LABEL_LENGTH = 3  # A longer name does not fit in a cell.

_LABEL_FONT_SIZES = {1: 21, 2: 14, 3: 10}  # The key is the number of characters.
_LABEL_RADIUS = 14
_NECK_WIDTH = 18  # This joins two balls of a tile.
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
    grid: Grid
    paint: Callable[[set[Cell]], str]


class Block(NamedTuple):
    """A solid tile to draw whole. `tint` is the strength of its colour, from 0 for white to 1."""

    cells: Collection[Cell]
    name: str
    color: str
    tint: float = 1
    is_named: bool = True
    is_clue: bool = False


def shown_tiles(puzzle: Puzzle) -> dict[str, Tile]:
    """A puzzle's tiles by name, with fills that differ even if the tiles are not from one set."""
    tiles = {name: supply.tile for name, supply in supplies_of(puzzle).items()}
    return with_distinct_fills(tiles, is_whole_set=False)


def region(shape: Shape) -> Patch:
    """The patch for an empty region."""
    grid = grid_of(shape)
    return Patch(shape.cells, grid, lambda flat_cells: _region_svg(frozenset(flat_cells), grid))


def optional(cells: Collection[Cell], grid: Grid) -> Patch:
    """The patch for cells that may stay empty: white, in a broken line, with a question mark."""

    def paint(flat_cells: set[Cell]) -> str:
        edges = _separate_edges(flat_cells, grid, inset=4)
        return (
            f'<g class="optional"><path d="{edges}" fill="#fff" stroke="{FAINT_INK}"'
            f' stroke-dasharray="3 3"/>{_words_svg(flat_cells, grid.layer, "?", FAINT_INK)}</g>'
        )

    return Patch(cells, grid, paint)


def tile(
    cells: Collection[Cell],
    grid: Grid,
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
    layer = grid.layer
    edge_width = 4 if is_clue else 1.6
    opacity = "" if tint == 1 else f' fill-opacity="{tint}"'

    def paint(flat_cells: set[Cell]) -> str:
        edge = paths.boundary(flat_cells, layer, inset)
        return (
            f'<g class="{classes}"><title>{escaped(name)}</title>'
            f'<path d="{edge}" fill="{color}"{opacity} stroke="{INK}" stroke-width="{edge_width}"/>'
            f"{_seams_svg(flat_cells, layer, opacity=0.25)}"
            f"{_labels_svg(flat_cells, layer, name, is_clue)}</g>"
        )

    def paint_balls(flat_cells: set[Cell]) -> str:
        # The discs and necks are painted dark and wide, and then again within that, so that one
        # edge goes round them all. White lies under the colour, which may be pale.
        discs = paths.discs(flat_cells, layer, BALL_RADIUS - edge_width / 2)
        necks = paths.necks(flat_cells, layer)
        both = f'<path d="{discs}" stroke="none"/><path d="{necks}" stroke-width="{_NECK_WIDTH}"/>'
        centres = [paths.centre(cell, layer) for cell in sorted(flat_cells)]
        names = "".join(label(x, y, name, 0.8, is_clue) for x, y in centres)
        return (
            f'<g class="{classes}"><title>{escaped(name)}</title><g stroke="{INK}">'
            f'<path d="{discs}" stroke-width="{1.5 * edge_width}"/>'
            f'<path d="{necks}" stroke-width="{_NECK_WIDTH + 1.5 * edge_width}"/></g>'
            f'<g fill="#fff" stroke="#fff">{both}</g>'
            f'<g fill="{color}" stroke="{color}" opacity="{tint}">{both}</g>{names}</g>'
        )

    return Patch(cells, grid, paint_balls if grid.has_offset_layers else paint)


def fault(cells: Collection[Cell], grid: Grid, cause: str) -> Patch:
    """The patch that crosses cells out, with the cause as its tooltip."""

    def paint(flat_cells: set[Cell]) -> str:
        centres = [paths.centre(cell, grid.layer) for cell in sorted(flat_cells)]
        crosses = "".join(f"M{x - 11} {y - 11}l22 22m0-22l-22 22" for x, y in centres)
        # A wider white stroke lies under the red one, so that a cross shows on any colour.
        return (
            f'<g class="fault" stroke-linecap="round"><title>{escaped(cause)}</title>'
            f'<path d="{crosses}" stroke="#fff" stroke-width="7"/>'
            f'<path d="{crosses}" stroke="#b00020" stroke-width="3.5"/></g>'
        )

    return Patch(cells, grid, paint)


def shading(cells: Collection[Cell], grid: Grid, fill: str) -> Patch:
    """The patch that gives some cells of a region another colour."""

    def paint(flat_cells: set[Cell]) -> str:
        edges = _separate_edges(flat_cells, grid, inset=1.5)
        return f'<path class="shaded" d="{edges}" fill="{fill}"/>'

    return Patch(cells, grid, paint)


def words(cells: Collection[Cell], grid: Grid, shown: str, on_dark: bool = False) -> Patch:
    """The patch that writes the same few characters on each of the cells."""
    ink = "#fff" if on_dark else INK
    return Patch(cells, grid, lambda flat_cells: _words_svg(flat_cells, grid.layer, shown, ink))


def figure(patches: Sequence[Patch]) -> Figure:
    """The patches, one over another, as a single figure that has their layers side by side."""
    return side_by_side(panels(patches), patches[0].grid)


def side_by_side(layers: Iterable[Figure], grid: Grid) -> Figure:
    """The panels of a solid's layers as one figure, in as many lines as they need."""
    width = _LINE_WIDTH_OF_BALLS if grid.has_offset_layers else LINE_WIDTH
    return wrapped(layers, width, gap=CELL / 2)


def panels(patches: Sequence[Patch]) -> list[Figure]:
    """The patches, one over another, as a figure for each layer that holds a cell.

    Flat cells give just one panel. The panels of a solid have captions, and are framed alike so
    that the cells of different layers can be matched up.
    """
    cells = [cell for patch in patches for cell in patch.cells]
    if not cells:
        return [Figure(CELL, CELL)]
    grid = patches[0].grid.layer
    solid_layers = [layer for layer in map(layer_of, cells) if layer is not None]
    top_layer = min(solid_layers, default=0)
    rows = _drawn_positions({cell[-2] for cell in cells}, grid.classes)
    cols = _drawn_positions({cell[-1] for cell in cells}, grid.classes)

    svg_by_layer: dict[int, list[str]] = defaultdict(list)
    drawn_by_layer: dict[int, set[Cell]] = defaultdict(set)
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
            drawn_by_layer[layer] |= flat_cells

    if patches[0].grid.has_offset_layers:
        return _panels_of_balls(svg_by_layer, drawn_by_layer)
    drawn_cells = set[Cell]().union(*drawn_by_layer.values())
    corners = {corner for cell in drawn_cells for corner in grid.corners(cell)}
    xs, ys = zip(*(paths.point(corner, grid) for corner in corners), strict=True)
    width = max(xs) - min(xs)
    height = max(ys) - min(ys)
    if not solid_layers:
        # On a grid other than squares, the leftmost and topmost corners need not be at zero.
        drawing = Figure(width, height, "".join(svg_by_layer[top_layer]))
        return [Figure(width, height, drawing.at(-min(xs), -min(ys)))]
    return [
        captioned(_framed(Figure(width, height, "".join(parts))), _layer_caption(layer, top_layer))
        for layer, parts in sorted(svg_by_layer.items())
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


def _panels_of_balls(
    svg_by_layer: Mapping[int, list[str]], cells_by_layer: Mapping[int, set[Cell]]
) -> list[Figure]:
    """A panel for each layer of balls, which is half a cell up and left of the one before.

    If all the layers have one centre, as a pyramid's do, they need no frame to be matched up.
    """
    depths = _drawn_positions(cells_by_layer, period=1)
    spans = {}  # Each layer's top, left, bottom and right, after its shift.
    for layer, cells in sorted(cells_by_layer.items()):
        origin, size = bounding_box(cells)
        ends = (*origin, *map(add, origin, size))
        spans[layer] = [CELL * (end - depths[layer] / 2) for end in ends]
    tops, lefts, bottoms, rights = zip(*spans.values(), strict=True)
    centres = {(top + bottom, left + right) for top, left, bottom, right in spans.values()}

    height = max(bottoms) - min(tops)
    figures = []
    for layer, (_, left, _, right) in spans.items():
        if len(centres) > 1:
            left = min(lefts)
            right = max(rights)
        shift = CELL * depths[layer] / 2
        drawing = Figure(right - left, height, "".join(svg_by_layer[layer]))
        panel = Figure(right - left, height, drawing.at(-shift - left, -shift - min(tops)))
        if len(centres) > 1:
            panel = _framed(panel)
        figures.append(stacked([panel, _layer_caption(layer, min(spans))], gap=4, align=0.5))
    return figures


def _framed(drawing: Figure) -> Figure:
    frame = (
        f'<rect width="{drawing.width}" height="{drawing.height}" fill="none" stroke="{FAINT_INK}"'
        ' stroke-dasharray="2 4"/>'
    )
    return Figure(drawing.width, drawing.height, frame + drawing.body)


def _layer_caption(layer: int, top_layer: int) -> Figure:
    caption = shortened(f"layer {layer}", 16)
    if layer == top_layer:
        caption += " (top)"
    return text(caption, 13, fill=FAINT_INK)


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
def _region_svg(flat_cells: Set[Cell], grid: Grid) -> str:
    if grid.has_offset_layers:
        discs = paths.discs(flat_cells, grid.layer, BALL_RADIUS)
        return f'<path class="region" d="{discs}" fill="{REGION_FILL}" stroke="{FAINT_INK}"/>'
    edge = paths.boundary(flat_cells, grid.layer, 0)
    return (
        f'<path class="region" d="{edge}" fill="{REGION_FILL}"/>'
        f"{_seams_svg(flat_cells, grid.layer, opacity=0.3)}"
        f'<path d="{edge}" fill="none" stroke="{INK}" stroke-width="2"/>'
    )


def _separate_edges(flat_cells: set[Cell], grid: Grid, inset: float) -> str:
    """Path data that goes round each cell by itself."""
    if grid.has_offset_layers:
        return paths.discs(flat_cells, grid.layer, CELL / 2 - inset)
    return "".join(paths.boundary({cell}, grid.layer, inset) for cell in sorted(flat_cells))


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
