"""Draws solids in isometric view, from above, and works out the order in which to build one.

Layer 0 is on top, and the last row and column are in front. Columns run down to the right and rows
down to the left. That is the layers' own picture turned by an eighth of a turn, and not mirrored,
so a block has the handedness of the real one.

A cell, a corner and a step are all `(layer, row, col)`. A cube's top back corner has the cube's own
coordinates. Nearer cubes are drawn over farther ones, which is how they hide them.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise, product
from operator import add, sub
from typing import NamedTuple

from ubongo.grids.grid import Cell
from ubongo.model.cover import Cover
from ubongo.model.placement import Placement
from ubongo.model.puzzle import with_clues
from ubongo.model.shape import Shape, grid_of

from . import balls
from .figure import INK, Figure, escaped, number
from .paint import REGION_FILL, Block, label
from .paths import CELL, Point

_EDGE_LENGTH = 0.8 * CELL
_DOWN = (1, 0, 0)
# These corners of a cube are drawn highest, lowest, furthest left and furthest right.
_OUTERMOST_CORNERS = ((0, 0, 0), (1, 1, 1), (0, 1, 0), (0, 0, 1))
# A *line of sight* is the cubes that are drawn at one place: they share (row + layer, col + layer).
# A cube's top can be hidden by a higher cube on its own line, or on three beside it. These are the
# steps to those four lines.
_LINES_OVER_A_TOP = ((0, 0), (-1, 0), (0, -1), (-1, -1))


class _Face(NamedTuple):
    """One of the three faces of a cube that are in sight."""

    outwards: Cell  # This is the step to the neighbour that would hide the face.
    corners: tuple[Cell, ...]  # They go round the face.
    shadow: float  # This is the opacity of the black that is laid over the face's colour.


_TOP = _Face((-1, 0, 0), ((0, 0, 0), (0, 0, 1), (0, 1, 1), (0, 1, 0)), shadow=0.0)
_LEFT = _Face((0, 1, 0), ((0, 1, 0), (0, 1, 1), (1, 1, 1), (1, 1, 0)), shadow=0.14)
_RIGHT = _Face((0, 0, 1), ((0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)), shadow=0.3)


def figure(blocks: Sequence[Block], room: Collection[Cell] = ()) -> Figure:
    """The blocks, with only the last one named.

    `room` is the cells that they are being built in. The figure leaves space for those, and has a
    floor under them.
    """
    cells = list(room) + [cell for block in blocks for cell in block.cells]
    to_origin = [-min(axis) for axis in zip(*cells, strict=True)]
    space = {_plus(cell, to_origin) for cell in cells}
    block_at = {_plus(cell, to_origin): block for block in blocks for cell in block.cells}
    named = blocks[-1]

    parts = [f'<g class="solid"><title>{escaped(named.name)}</title>']
    if room:
        parts.append(_floor_svg(space))
    for cell in sorted(block_at, key=_nearness):
        parts.append(_cube_svg(cell, block_at))
    places_for_name = [cell for cell in _tops_in_sight(block_at) if block_at[cell] is named]
    if places_for_name:
        layer, row, col = max(places_for_name, key=_nearness)
        x, y = _point((layer, row + 0.5, col + 0.5))
        parts.append(label(x, y, named.name, scale=0.75))
    parts.append("</g>")

    points = [_point(_plus(cell, corner)) for cell in space for corner in _OUTERMOST_CORNERS]
    xs, ys = zip(*points, strict=True)
    width = max(xs) - min(xs)
    height = max(ys) - min(ys)
    drawing = Figure(width, height, "".join(parts))
    return Figure(width, height, drawing.at(-min(xs), -min(ys)))


def clearest(orientations: Iterable[Shape]) -> Shape:
    """The orientation of a solid that is the easiest to make out in a picture.

    It has the fewest cubes right behind others; then the fewest layers; then the most cubes on the
    table; and then the most tops in sight.
    """

    def confusion(shape: Shape) -> tuple[int, ...]:
        lines_of_sight = {(row + layer, col + layer) for layer, row, col in shape.cells}
        layers = shape.size[0]
        on_the_table = sum(layer == layers - 1 for layer, _, _ in shape.cells)
        return -len(lines_of_sight), layers, -on_the_table, -len(_tops_in_sight(shape.cells))

    return min(orientations, key=confusion)


def from_the_table_up(cover: Cover) -> Iterator[list[Placement]]:
    """Yield the steps that build a solid cover, from the table up and from the back to the front.

    A step is one block that can be lowered into place. If blocks are hooked together, so that each
    lies on the other, they make a step between them. Tiles of balls have a step each, since one
    that rests on a later one can be lifted.
    """
    placements = with_clues(cover.puzzle, cover)
    if grid_of(cover.puzzle.region).has_offset_layers:
        yield from ([placement] for placement in balls.from_the_table_up(placements))
        return
    unbuilt = sorted(placements, key=lambda placement: min(map(_nearness, placement.cells)))
    supports = _supports(unbuilt)
    while unbuilt:
        # A block goes in with all its supports that are not yet built. For most, that is itself.
        step = min((supports[placement].intersection(unbuilt) for placement in unbuilt), key=len)
        yield [placement for placement in unbuilt if placement in step]
        unbuilt = [placement for placement in unbuilt if placement not in step]


def _supports(placements: Sequence[Placement]) -> dict[Placement, set[Placement]]:
    """For each placement, itself and all that lie under it, directly or by way of others."""
    supports = {placement: {placement} for placement in placements}
    # The key is a cube's place on the table and then its layer, so each pile sorts from the top.
    owners = {
        (cell[1:], cell[0]): placement for placement in placements for cell in placement.cells
    }
    for upper, lower in pairwise(sorted(owners)):
        is_same_pile = upper[0] == lower[0]
        if is_same_pile:
            supports[owners[upper]].add(owners[lower])
    # This is Warshall's algorithm for the transitive closure.
    for middle, top in product(placements, placements):
        if middle in supports[top]:
            supports[top] |= supports[middle]
    return supports


def _plus(cell: Cell, step: Iterable[int]) -> Cell:
    return tuple(map(add, cell, step))


def _nearness(cell: Cell) -> tuple[int, Cell]:
    """A key that sorts cubes from the farthest from the viewer to the nearest."""
    layer, row, col = cell
    return row + col - layer, cell


def _point(corner: Sequence[float]) -> Point:
    """Where a corner in space is drawn."""
    layer, row, col = corner
    x = (col - row) * _EDGE_LENGTH * math.sqrt(3) / 2
    y = ((col + row) / 2 + layer) * _EDGE_LENGTH
    return x, y


def _path(cell: Cell, corners: Iterable[Cell]) -> str:
    """Path data for a line through these corners of a cube."""
    points = [_point(_plus(cell, corner)) for corner in corners]
    return "M" + "L".join(f"{number(x)} {number(y)}" for x, y in points)


def _tops_in_sight(cells: Collection[Cell]) -> list[Cell]:
    """The cubes whose top no other cube hides, even in part."""
    highest_on_line: dict[tuple[int, int], int] = {}
    for layer, row, col in cells:
        line = (row + layer, col + layer)
        highest_on_line[line] = min(layer, highest_on_line.get(line, layer))

    in_sight = []
    for cell in cells:
        layer, row, col = cell
        lines = [(row + layer + rows, col + layer + cols) for rows, cols in _LINES_OVER_A_TOP]
        if all(highest_on_line.get(line, layer) >= layer for line in lines):
            in_sight.append(cell)
    return in_sight


def _floor_svg(space: set[Cell]) -> str:
    """The SVG for a square of floor under each cell of the space that has no cell under it."""
    squares = []
    for cell in sorted(space):
        below = _plus(cell, _DOWN)
        if below not in space:
            square = _path(below, _TOP.corners)
            squares.append(f'<path d="{square}Z" fill="{REGION_FILL}" stroke="#a9a497"/>')
    return "".join(squares)


def _cube_svg(cell: Cell, block_at: dict[Cell, Block]) -> str:
    """The SVG for those faces of a cube that no neighbour hides."""
    block = block_at[cell]
    parts = []
    for face in (_TOP, _LEFT, _RIGHT):
        if _plus(cell, face.outwards) in block_at:
            continue
        square = _path(cell, face.corners) + "Z"
        edges = _heavy_edges(cell, face, block_at)
        if block.tint < 1:
            # A pale face needs white under it, or the cubes behind would show through.
            parts.append(f'<path d="{square}" fill="#fff"/>')
        parts += [
            f'<path d="{square}" fill="{block.color}" fill-opacity="{block.tint}"/>',
            f'<path d="{square}" fill-opacity="{face.shadow}" stroke="#000" stroke-opacity=".2"/>',
            f'<path d="{edges}" stroke="{INK}" stroke-width="1.6" stroke-linecap="round"/>',
        ]
    return "".join(parts)


def _heavy_edges(cell: Cell, face: _Face, block_at: dict[Cell, Block]) -> str:
    """Path data for the edges of a face at which its block's surface ends or bends."""
    edges = []
    for index, start in enumerate(face.corners):
        end = face.corners[(index + 1) % 4]
        after_end = face.corners[(index + 2) % 4]
        # The face's next edge is at right angles to this one. So a step backwards along it leads
        # across this edge, to the cube on the other side.
        across = _plus(cell, map(sub, end, after_end))
        is_same_block = block_at.get(across) is block_at[cell]
        goes_on_flat = is_same_block and _plus(across, face.outwards) not in block_at
        if not goes_on_flat:
            edges.append(_path(cell, [start, end]))
    return "".join(edges)
