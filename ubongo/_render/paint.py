"""Cells as SVG: regions, tiles and faults, a panel for each layer.

The work is in proportion to the cells, never to their bounding box.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from ubongo._base.wording import brief
from ubongo._grids import outline
from ubongo._grids.cubic import layer_of
from ubongo._grids.grid import Cell, Corner, FlatGrid
from ubongo._model.shape import Shape, grid_of

from .figure import FAINT_INK, INK, Figure, escaped, number, shortened, stacked, text

CELL = 40  # The width of a cell, in the picture's units.
LABEL_LENGTH = 3  # A longer name does not fit in a cell.

_LONG_GAP, _SHORT_GAP = 64, 3  # A longer run of empty rows or columns is drawn this short.

Point: TypeAlias = tuple[float, float]


class Patch(NamedTuple):
    """Cells, and how to paint those of them that lie in one layer."""

    cells: Collection[Cell]
    grid: FlatGrid
    paint: Callable[[set[Cell]], str]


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
    cells, grid = shape.cells, grid_of(shape).layer

    def paint(layer: set[Cell]) -> str:
        edge = _boundary(layer, grid, 0)
        return (
            f'<path class="region" d="{edge}" fill="#f7f2e6"/>{_seams(layer, grid, 0.3)}'
            f'<path d="{edge}" fill="none" stroke="{INK}" stroke-width="2"/>'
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


def numbers(cells: Collection[Cell], grid: FlatGrid, value: int) -> Patch:
    """One number, on each of the cells."""
    shown = shortened(brief(value), 8).replace("-", "\N{MINUS SIGN}")
    return words(cells, grid, shown)


def words(cells: Collection[Cell], grid: FlatGrid, shown: str, on_dark: bool = False) -> Patch:
    """A few characters, on each of the cells."""
    return Patch(
        cells, grid, lambda layer: _written(layer, grid, shown, "#fff" if on_dark else INK)
    )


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
    for patch in patches:
        layers: dict[int, set[Cell]] = defaultdict(set)
        for cell in patch.cells:  # A faulty layout may mix flat cells with solid ones.
            own = layer_of(cell)
            layers[first_layer or 0 if own is None else own].add((rows[cell[-2]], cols[cell[-1]]))
        for layer, flat in layers.items():
            bodies[layer].append(patch.paint(flat))
    drawn = {(rows[cell[-2]], cols[cell[-1]]) for cell in cells}
    corners = {corner for cell in drawn for corner in grid.corners(cell)}
    xs, ys = zip(*(_point(corner, grid) for corner in corners), strict=True)
    width, height = max(xs) - min(xs), max(ys) - min(ys)
    if first_layer is None:
        return [Figure(width, height, Figure(0, 0, "".join(bodies[0])).at(-min(xs), -min(ys)))]
    frame = (
        f'<rect width="{width}" height="{height}" fill="none" stroke="{FAINT_INK}"'
        ' stroke-dasharray="2 4"/>'
    )
    return [
        stacked(
            [
                Figure(width, height, frame + "".join(bodies[layer])),
                _caption(layer, layer == first_layer, width),
            ],
            gap=4,
        )
        for layer in sorted(bodies)
    ]


def _caption(layer: int, is_top: bool, width: float) -> Figure:
    words = shortened(f"layer {layer}", 16) + " (top)" * is_top
    return text(words, 13, fill=FAINT_INK).within(1.3 * width, CELL)._replace(width=width)


def _positions(coordinates: Iterable[int], period: int) -> dict[int, int]:
    """Where each coordinate is drawn: near zero, with very long gaps cut short by whole periods."""
    ordered = sorted(coordinates)
    positions = {ordered[0]: ordered[0] % period}
    for before, after in pairwise(ordered):
        gap = after - before - 1
        drawn = gap if gap <= _LONG_GAP else _SHORT_GAP + (gap - _SHORT_GAP) % period
        positions[after] = positions[before] + 1 + drawn
    return positions


def _point(corner: Corner, grid: FlatGrid) -> Point:
    x, y = grid.point(corner)
    return x * CELL, y * CELL


def _boundary(layer: set[Cell], grid: FlatGrid, inset: float) -> str:
    """Path data for the edge. A corner moves to where its two sides meet, once both are inset."""
    parts = []
    for lattice in outline.rings(layer, grid, outline.RIGHT):
        ring, corners = [_point(corner, grid) for corner in lattice], []
        for index, (x, y) in enumerate(ring):
            ax, ay = _heading(ring[index - 1], (x, y))
            bx, by = _heading((x, y), ring[(index + 1) % len(ring)])
            reach = inset / (1 + ax * bx + ay * by)
            dx, dy = -(ay + by) * reach, (ax + bx) * reach
            corners.append(f"{number(x + dx)} {number(y + dy)}")
        parts.append(f"M{'L'.join(corners)}Z")
    return "".join(parts)


def _heading(start: Point, end: Point) -> Point:
    (x0, y0), (x1, y1) = start, end
    length = math.dist(start, end)
    return (x1 - x0) / length, (y1 - y0) / length


def _seams(layer: set[Cell], grid: FlatGrid, opacity: float) -> str:
    """The lines between cells. Each stops a little short of the corners."""
    seen, seams = set(), []
    for cell in sorted(layer):
        for side in outline.sides(cell, grid):
            start, end = (_point(corner, grid) for corner in sorted(side))
            if (start, end) in seen:
                (x, y), (dx, dy) = start, _heading(start, end)
                length = math.dist(start, end) - 6
                seams.append(
                    f"M{number(x + 3 * dx)} {number(y + 3 * dy)}" + _line(dx * length, dy * length)
                )
            seen.add((start, end))
    path = "".join(seams)
    return f'<path d="{path}" stroke="#000" stroke-opacity="{opacity}"/>' if seams else ""


def _line(dx: float, dy: float) -> str:
    """The shortest path data for a straight step."""
    if dx and dy:
        return f"l{number(dx)} {number(dy)}"
    return f"h{number(dx)}" if dx else f"v{number(dy)}"


def _centre(cell: Cell, grid: FlatGrid) -> tuple[int, int]:
    xs, ys = zip(*(_point(corner, grid) for corner in grid.corners(cell)), strict=True)
    return round(sum(xs) / len(xs)), round(sum(ys) / len(ys))


def _room(grid: FlatGrid) -> float:
    """The size of what is written in a cell, where a square's is 1."""
    return min(1, round(1.1 * math.sqrt(grid.cell_area), 1))


def _label(layer: set[Cell], grid: FlatGrid, name: str, is_dark: bool) -> str:
    """The name, in the best connected cell of each part."""

    def joins(cell: Cell) -> int:
        return len(layer.intersection(grid.neighbours(cell)))

    best = (max(sorted(part), key=joins) for part in grid.components(sorted(layer)))
    return "".join(label(*_centre(cell, grid), name, _room(grid), is_dark) for cell in best)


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
