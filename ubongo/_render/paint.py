"""Cells as SVG: regions, tiles and faults, a panel for each layer.

The work is in proportion to the cells, never to their bounding box.
"""

from __future__ import annotations

import colorsys
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ubongo._grids import grid, outline
from ubongo._grids.grid import Cell

from .figure import FAINT_INK, INK, Figure, escaped, number, shortened, stacked, text

CELL = 40  # The side of a cell, in the picture's units.
LABEL_LENGTH = 3  # A longer name does not fit in a cell.

_LONG_GAP, _SHORT_GAP = 64, 3  # A longer run of empty rows or columns is drawn this short.


class Coat(NamedTuple):
    """Cells, and how to paint those of them that lie in one layer."""

    cells: Collection[Cell]
    paint: Callable[[set[Cell]], str]


def default_color(name: str) -> str:
    """A colour that depends only on the name. Letters are a golden angle of hue apart."""
    key = ord(name) if len(name) == 1 else zlib.crc32(name.encode(errors="replace"))
    rgb = colorsys.hls_to_rgb(key * 0.381966 % 1, (0.5, 0.6, 0.7)[key % 3], 0.62)
    return "#" + "".join(f"{round(255 * part):02x}" for part in rgb)


def region(cells: Collection[Cell]) -> Coat:
    def paint(flat: set[Cell]) -> str:
        edge = _boundary(flat, 0)
        return (
            f'<path class="region" d="{edge}" fill="#f7f2e6"/>{_seams(flat, 0.3)}'
            f'<path d="{edge}" fill="none" stroke="{INK}" stroke-width="2"/>'
        )

    return Coat(cells, paint)


def tile(
    cells: Collection[Cell], name: str, color: str, *, inset: float = 2.5, tint: float = 1
) -> Coat:
    """A tile. It is drawn `inset` from its true edge, so that it stands apart from its like."""

    def paint(flat: set[Cell]) -> str:
        pale = "" if tint == 1 else f' fill-opacity="{tint}"'
        return (
            f'<g class="tile"><title>{escaped(name)}</title>'
            f'<path d="{_boundary(flat, inset)}" fill="{color}"{pale} stroke="{INK}"'
            f' stroke-width="1.6"/>{_seams(flat, 0.25)}{_label(flat, name)}</g>'
        )

    return Coat(cells, paint)


def fault(cells: Collection[Cell], cause: str) -> Coat:
    """A cross on each cell."""

    def paint(flat: set[Cell]) -> str:
        crosses = "".join(
            f"M{col * CELL + 9} {row * CELL + 9}l22 22m0-22l-22 22" for row, col in sorted(flat)
        )
        return (
            f'<g class="fault" stroke-linecap="round"><title>{escaped(cause)}</title>'
            f'<path d="{crosses}" stroke="#fff" stroke-width="7"/>'
            f'<path d="{crosses}" stroke="#b00020" stroke-width="3.5"/></g>'
        )

    return Coat(cells, paint)


def panels(coats: Sequence[Coat]) -> list[Figure]:
    """The coats, one over another: a figure for each layer that holds a cell."""
    cells = [cell for coat in coats for cell in coat.cells]
    if not cells:
        return [Figure(CELL, CELL)]
    floor = min((cell[0] for cell in cells if len(cell) == 3), default=None)
    rows, cols = (_positions(cell[axis] for cell in cells) for axis in (-2, -1))
    bodies: dict[int, list[str]] = defaultdict(list)
    for coat in coats:
        layers: dict[int, set[Cell]] = defaultdict(set)
        for cell in coat.cells:  # A faulty layout may mix flat cells with solid ones.
            layers[cell[0] if len(cell) == 3 else floor or 0].add((rows[cell[-2]], cols[cell[-1]]))
        for layer, flat in layers.items():
            bodies[layer].append(coat.paint(flat))
    width, height = ((max(axis.values()) + 1) * CELL for axis in (cols, rows))
    if floor is None:
        return [Figure(width, height, "".join(bodies[0]))]
    frame = (
        f'<rect width="{width}" height="{height}" fill="none" stroke="{FAINT_INK}"'
        ' stroke-dasharray="2 4"/>'
    )
    return [
        stacked(
            [
                Figure(width, height, frame + "".join(bodies[layer])),
                text(shortened(f"layer {layer}", 16), 13, fill=FAINT_INK)._replace(width=width),
            ],
            gap=4,
        )
        for layer in sorted(bodies)
    ]


def _positions(coordinates: Iterable[int]) -> dict[int, int]:
    """Where each coordinate is drawn: from zero, and with very long gaps cut short."""
    ordered = sorted(set(coordinates))
    positions = {ordered[0]: 0}
    for before, after in pairwise(ordered):
        gap = after - before - 1
        positions[after] = positions[before] + 1 + (gap if gap <= _LONG_GAP else _SHORT_GAP)
    return positions


def _boundary(flat: set[Cell], inset: float) -> str:
    """Path data for the edge. A corner moves in along the normals of both its sides."""
    parts = []
    for ring in outline.rings(flat, outline.RIGHT):
        corners = []
        for index, (x, y) in enumerate(ring):
            (x0, y0), (x1, y1) = ring[index - 1], ring[(index + 1) % len(ring)]
            dx, dy = (inset if y1 < y0 else -inset), (inset if x1 > x0 else -inset)
            corners.append(f"{number(x * CELL + dx)} {number(y * CELL + dy)}")
        parts.append(f"M{'L'.join(corners)}Z")
    return "".join(parts)


def _seams(flat: set[Cell], opacity: float) -> str:
    """The lines between cells."""
    seams = "".join(
        f"M{col * CELL + 3 * down} {row * CELL + 3 * across}{line}{CELL - 6}"
        for row, col in sorted(flat)
        for down, across, line in ((1, 0, "h"), (0, 1, "v"))
        if (row - down, col - across) in flat
    )
    return f'<path d="{seams}" stroke="#000" stroke-opacity="{opacity}"/>' if seams else ""


def _label(flat: set[Cell], name: str) -> str:
    """The name on a white disc, which reads on any colour, in the best connected cell."""
    row, col = max(sorted(flat), key=lambda cell: len(flat.intersection(grid.neighbours(cell))))
    x, y = col * CELL + CELL // 2, row * CELL + CELL // 2
    shown = shortened(name, LABEL_LENGTH)
    size = (21, 14, 10)[len(shown) - 1]
    return (
        f'<circle cx="{x}" cy="{y}" r="14" fill="#fff" fill-opacity=".88"/>'
        f'<text x="{x}" y="{number(y + 0.36 * size)}" font-size="{size}" font-weight="bold"'
        f' text-anchor="middle" fill="{INK}">{escaped(shown)}</text>'
    )
