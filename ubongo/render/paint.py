"""Cells as SVG: regions, tiles and faults, a panel for each layer.

The work is in proportion to the cells, never to their bounding box.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence, Set
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from ubongo.grids import outline
from ubongo.grids.cubic import layer_of
from ubongo.grids.grid import Cell, Corner, FlatGrid
from ubongo.model.puzzle import Puzzle, supplies_of
from ubongo.model.shape import Shape, grid_of
from ubongo.model.tile import Tile, told_apart

from .figure import FAINT_INK, INK, Figure, escaped, number, shortened, stacked, text
from .stopping import stop_if_asked

CELL = 40  # The width of a cell, in the picture's units.
LABEL_LENGTH = 3  # A longer name does not fit in a cell.

_LONG_GAP, _SHORT_GAP = 64, 3  # A longer run of empty rows or columns is drawn this short.
_remembered = lru_cache(2048)  # Pictures start at the origin, so the same places keep coming up.

Point: TypeAlias = tuple[float, float]


class Patch(NamedTuple):
    """Cells, and how to paint those of them that lie in one layer."""

    cells: Collection[Cell]
    grid: FlatGrid
    paint: Callable[[set[Cell]], str]


def shown_tiles(puzzle: Puzzle) -> dict[str, Tile]:
    """A puzzle's tiles by name, with fills that are unlike even if they come from no one set."""
    tiles = {name: supply.tile for name, supply in supplies_of(puzzle).items()}
    return told_apart(tiles, is_whole_set=False)


def optional(cells: Collection[Cell], grid: FlatGrid) -> Patch:
    """Cells that may stay empty: white, in a broken line, with a question mark."""

    def paint(layer: set[Cell]) -> str:
        edges = "".join(_boundary({cell}, grid, 4) for cell in sorted(layer))
        return (
            f'<g class="optional"><path d="{edges}" fill="#fff" stroke="{FAINT_INK}"'
            f' stroke-dasharray="3 3"/>{_written(layer, grid, "?", FAINT_INK)}</g>'
        )

    return Patch(cells, grid, paint)


def region(shape: Shape) -> Patch:
    """An empty region."""
    grid = grid_of(shape).layer
    return Patch(shape.cells, grid, lambda layer: _region(frozenset(layer), grid))


@lru_cache(4)  # A board's solutions are drawn one after another.
def _region(layer: Set[Cell], grid: FlatGrid) -> str:
    edge = _boundary(layer, grid, 0)
    return (
        f'<path class="region" d="{edge}" fill="#f7f2e6"/>{_seams(layer, grid, 0.3)}'
        f'<path d="{edge}" fill="none" stroke="{INK}" stroke-width="2"/>'
    )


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
    """A tile. It is drawn `inset` from its true edge, to stand apart from one of its colour.

    A clue has a heavy edge, and its name on a dark disc.
    """

    def paint(layer: set[Cell]) -> str:
        pale = "" if tint == 1 else f' fill-opacity="{tint}"'
        return (
            f'<g class="tile{" clue" * is_clue}"><title>{escaped(name)}</title>'
            f'<path d="{_boundary(layer, grid, inset)}" fill="{color}"{pale} stroke="{INK}"'
            f' stroke-width="{4 if is_clue else 1.6}"/>{_seams(layer, grid, 0.25)}'
            f"{_label(layer, grid, name, is_clue)}</g>"
        )

    return Patch(cells, grid, paint)


def fault(cells: Collection[Cell], grid: FlatGrid, cause: str) -> Patch:
    """A cross on each cell."""

    def paint(layer: set[Cell]) -> str:
        centres = (_centre(cell, grid) for cell in sorted(layer))
        crosses = "".join(f"M{x - 11} {y - 11}l22 22m0-22l-22 22" for x, y in centres)
        return (
            f'<g class="fault" stroke-linecap="round"><title>{escaped(cause)}</title>'
            f'<path d="{crosses}" stroke="#fff" stroke-width="7"/>'
            f'<path d="{crosses}" stroke="#b00020" stroke-width="3.5"/></g>'
        )

    return Patch(cells, grid, paint)


def shading(cells: Collection[Cell], grid: FlatGrid, fill: str) -> Patch:
    """Cells of a region in another colour."""

    def paint(layer: set[Cell]) -> str:
        edges = "".join(_boundary({cell}, grid, 1.5) for cell in sorted(layer))
        return f'<path class="shaded" d="{edges}" fill="{fill}"/>'

    return Patch(cells, grid, paint)


def words(cells: Collection[Cell], grid: FlatGrid, shown: str, on_dark: bool = False) -> Patch:
    """A few characters, on each of the cells."""
    ink = "#fff" if on_dark else INK
    return Patch(cells, grid, lambda layer: _written(layer, grid, shown, ink))


def _written(layer: set[Cell], grid: FlatGrid, shown: str, ink: str) -> str:
    size = round(min(20, 56 // len(shown)) * _room(grid))
    return "".join(
        f'<text x="{x}" y="{number(y + 0.36 * size)}" font-size="{size}" font-weight="bold"'
        f' text-anchor="middle" fill="{ink}">{escaped(shown)}</text>'
        for x, y in (_centre(cell, grid) for cell in sorted(layer))
    )


def panels(patches: Sequence[Patch]) -> list[Figure]:
    """The patches, one over another: a figure for each layer that holds a cell."""
    cells = [cell for patch in patches for cell in patch.cells]
    if not cells:
        return [Figure(CELL, CELL)]
    first_layer = min((n for n in map(layer_of, cells) if n is not None), default=None)
    grid = patches[0].grid
    rows, cols = (_positions({cell[axis] for cell in cells}, grid.classes) for axis in (-2, -1))
    bodies: dict[int, list[str]] = defaultdict(list)
    drawn: set[Cell] = set()
    for patch in patches:
        layers: dict[int, set[Cell]] = defaultdict(set)
        for cell in patch.cells:  # A faulty layout may mix flat cells with solid ones.
            own = layer_of(cell)
            layers[first_layer or 0 if own is None else own].add((rows[cell[-2]], cols[cell[-1]]))
        for layer, flat in layers.items():
            stop_if_asked()
            bodies[layer].append(patch.paint(flat))
            drawn |= flat
    corners = {corner for cell in drawn for corner in grid.corners(cell)}
    xs, ys = zip(*(_point(corner, grid) for corner in corners), strict=True)
    width, height = max(xs) - min(xs), max(ys) - min(ys)
    if first_layer is None:
        return [Figure(width, height, Figure(0, 0, "".join(bodies[0])).at(-min(xs), -min(ys)))]
    frame = (
        f'<rect width="{width}" height="{height}" fill="none" stroke="{FAINT_INK}"'
        ' stroke-dasharray="2 4"/>'
    )

    def panel(layer: int) -> Figure:
        words = shortened(f"layer {layer}", 16) + " (top)" * (layer == first_layer)
        caption = text(words, 13, fill=FAINT_INK).within(1.3 * width, CELL)._replace(width=width)
        return stacked([Figure(width, height, frame + "".join(bodies[layer])), caption], gap=4)

    return list(map(panel, sorted(bodies)))


def _positions(coordinates: Iterable[int], period: int) -> dict[int, int]:
    """Where each coordinate is drawn: near zero, with very long gaps cut short by whole periods."""
    ordered = sorted(coordinates)
    positions = {ordered[0]: ordered[0] % period}
    for before, after in pairwise(ordered):
        gap = after - before - 1
        drawn = gap if gap <= _LONG_GAP else _SHORT_GAP + (gap - _SHORT_GAP) % period
        positions[after] = positions[before] + 1 + drawn
    return positions


@_remembered
def _point(corner: Corner, grid: FlatGrid) -> Point:
    stop_if_asked()  # A large region has many more corners than are remembered.
    x, y = grid.point(corner)
    return x * CELL, y * CELL


def _boundary(layer: Set[Cell], grid: FlatGrid, inset: float) -> str:
    """Path data for the edge."""
    stop_if_asked()
    parts = []
    for ring in outline.rings(layer, grid, outline.RIGHT):
        bends = zip(ring[-1:] + ring[:-1], ring, ring[1:] + ring[:1], strict=True)
        parts.append(f"M{'L'.join([_inset(bend, grid, inset) for bend in bends])}Z")
    return "".join(parts)


@_remembered
def _inset(bend: tuple[Corner, ...], grid: FlatGrid, inset: float) -> str:
    """The middle of three corners, moved to where its two sides meet once both are inset."""
    before, (x, y), after = (_point(corner, grid) for corner in bend)
    (ax, ay), (bx, by) = _heading(before, (x, y)), _heading((x, y), after)
    reach = inset / (1 + ax * bx + ay * by)
    return f"{number(x - (ay + by) * reach)} {number(y + (ax + bx) * reach)}"


def _heading(start: Point, end: Point) -> Point:
    (x0, y0), (x1, y1) = start, end
    length = math.dist(start, end)
    return (x1 - x0) / length, (y1 - y0) / length


def _seams(layer: Set[Cell], grid: FlatGrid, opacity: float) -> str:
    """The lines between cells."""
    sides: set[tuple[Corner, Corner]] = set()
    for cell in layer:
        stop_if_asked()
        sides.update(outline.sides(cell, grid))
    shared = sorted([(start, end) for start, end in sides if start < end and (end, start) in sides])
    path = "".join([_seam(side, grid) for side in shared])
    return f'<path d="{path}" stroke="#000" stroke-opacity="{opacity}"/>' if path else ""


@_remembered
def _seam(side: tuple[Corner, Corner], grid: FlatGrid) -> str:
    """It stops a little short of the corners."""
    start, end = (_point(corner, grid) for corner in side)
    (x, y), (dx, dy), length = start, _heading(start, end), math.dist(start, end) - 6
    return f"M{number(x + 3 * dx)} {number(y + 3 * dy)}" + _line(dx * length, dy * length)


def _line(dx: float, dy: float) -> str:
    """The shortest path data for a straight step."""
    if dx and dy:
        return f"l{number(dx)} {number(dy)}"
    return f"h{number(dx)}" if dx else f"v{number(dy)}"


@_remembered
def _centre(cell: Cell, grid: FlatGrid) -> tuple[int, int]:
    xs, ys = zip(*(_point(corner, grid) for corner in grid.corners(cell)), strict=True)
    return round(sum(xs) / len(xs)), round(sum(ys) / len(ys))


def _room(grid: FlatGrid) -> float:
    """The size of what is written in a cell, where a square's is 1."""
    return min(1, round(1.1 * math.sqrt(grid.cell_area), 1))


def _label(layer: set[Cell], grid: FlatGrid, name: str, is_dark: bool) -> str:
    """The name, in the best connected cell of each part."""
    top, left = grid.anchor(min(layer))
    best = _hubs(frozenset([(row - top, col - left) for row, col in layer]), grid)
    centres = (_centre((row + top, col + left), grid) for row, col in best)
    return "".join(label(x, y, name, _room(grid), is_dark) for x, y in centres)


@lru_cache(256)
def _hubs(form: frozenset[Cell], grid: FlatGrid) -> list[Cell]:
    joins = {cell: len(form.intersection(grid.neighbours(cell))) for cell in sorted(form)}
    return [max(sorted(part), key=joins.__getitem__) for part in grid.components(joins)]


@_remembered
def label(x: float, y: float, name: str, scale: float = 1, is_dark: bool = False) -> str:
    """The name on a disc, which reads on any colour."""
    disc, ink = (INK, "#fff") if is_dark else ("#fff", INK)
    shown = shortened(name, LABEL_LENGTH)
    size = (21, 14, 10)[len(shown) - 1] * scale
    return (
        f'<circle cx="{number(x)}" cy="{number(y)}" r="{number(14 * scale)}" fill="{disc}"'
        f' fill-opacity=".88"/><text x="{number(x)}" y="{number(y + 0.36 * size)}"'
        f' font-size="{number(size)}" font-weight="bold" text-anchor="middle" fill="{ink}">'
        f"{escaped(shown)}</text>"
    )
