"""Solids in isometric view, from above: layer 0 is on top, and the last row and column in front.

Columns run down to the right and rows down to the left. That is the layers' own picture turned by
an eighth, and not mirrored, so a block has the handedness of the real one.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise, product
from operator import add
from typing import NamedTuple

from ubongo.grids.grid import Cell
from ubongo.model.placement import Placement
from ubongo.model.shape import Shape

from .figure import INK, Figure, escaped, number
from .paint import CELL, Point, label

_EDGE = 0.8 * CELL
# The three faces in sight: the step to the cube that would hide it, its corners, and its shadow.
_FACES = (
    ((-1, 0, 0), ((0, 0, 0), (0, 0, 1), (0, 1, 1), (0, 1, 0)), 0.0),
    ((0, 1, 0), ((0, 1, 0), (0, 1, 1), (1, 1, 1), (1, 1, 0)), 0.14),
    ((0, 0, 1), ((0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)), 0.3),
)


class Block(NamedTuple):
    cells: Collection[Cell]
    name: str
    color: str
    tint: float = 1


def figure(blocks: Sequence[Block], room: Collection[Cell] = ()) -> Figure:
    """The blocks, standing on the floor of `room` if there is one. The last has its name on it."""
    every = [*room, *(cell for block in blocks for cell in block.cells)]
    origin = [-min(axis) for axis in zip(*every, strict=True)]
    owners = {_plus(cell, origin): block for block in blocks for cell in block.cells}
    space = {_plus(cell, origin) for cell in every}
    outer = [(0, 0, 0), (1, 1, 1), (0, 1, 0), (0, 0, 1)]
    xs, ys = zip(*(_point(_plus(cell, step)) for cell in space for step in outer), strict=True)
    floor = [under for cell in sorted(space) if (under := _plus(cell, (1, 0, 0))) not in space]
    parts = [_floor(cell) for cell in floor] if room else []
    parts += [_cube(cell, owners) for cell in sorted(owners, key=_nearness)]
    named = [c for c, is_seen in _sights(owners).items() if is_seen and owners[c] is blocks[-1]]
    if named:
        layer, row, col = max(named, key=_nearness)
        parts.append(label(*_point((layer, row + 0.5, col + 0.5)), blocks[-1].name, 0.75))
    title = f"<title>{escaped(blocks[-1].name)}</title>"
    body = Figure(0, 0, f'<g class="solid">{title}{"".join(parts)}</g>').at(-min(xs), -min(ys))
    return Figure(max(xs) - min(xs), max(ys) - min(ys), body)


def clearest(shapes: Iterable[Shape]) -> Shape:
    """The orientation in which the fewest cubes are behind others, and then the flattest."""

    def confusion(shape: Shape) -> tuple[int, ...]:
        places = {(row + layer, col + layer) for layer, row, col in shape.cells}
        layers = shape.size[0]
        on_the_table = sum(layer == layers - 1 for layer, _, _ in shape.cells)
        return -len(places), layers, -on_the_table, -sum(_sights(shape.cells).values())

    return min(shapes, key=confusion)


def from_the_table_up(placements: Iterable[Placement]) -> Iterator[list[Placement]]:
    """The steps of building: a block that can be lowered into place, or some hooked together."""
    left = sorted(placements, key=lambda placement: min(map(_nearness, placement.cells)))
    owners = {(cell[1:], cell[0]): placement for placement in left for cell in placement.cells}
    needs = {placement: {placement} for placement in left}  # With all that is under it.
    for upper, lower in pairwise(sorted(owners)):
        if upper[0] == lower[0]:
            needs[owners[upper]].add(owners[lower])
    for middle, top in product(left, left):
        if middle in needs[top]:
            needs[top] |= needs[middle]
    while left:
        step = min((needs[placement].intersection(left) for placement in left), key=len)
        yield [placement for placement in left if placement in step]
        left = [placement for placement in left if placement not in step]


def _plus(cell: Cell, step: Sequence[int]) -> Cell:
    return tuple(map(add, cell, step))


def _nearness(cell: Cell) -> tuple[int, Cell]:
    layer, row, col = cell
    return row + col - layer, cell


def _point(corner: Sequence[float]) -> Point:
    layer, row, col = corner
    return (col - row) * _EDGE * math.sqrt(3) / 2, ((col + row) / 2 + layer) * _EDGE


def _path(cell: Cell, corners: Iterable[Cell]) -> str:
    points = (_point(_plus(cell, corner)) for corner in corners)
    return "M" + "L".join(f"{number(x)} {number(y)}" for x, y in points)


def _sights(cells: Collection[Cell]) -> dict[Cell, bool]:
    """For each cube, whether all of its top is in sight."""
    nearest: dict[Cell, int] = {}  # By line of sight: the least layer on it.
    for layer, row, col in cells:
        line = row + layer, col + layer
        nearest[line] = min(layer, nearest.get(line, layer))
    lines = [(0, 0), (-1, 0), (0, -1), (-1, -1)]
    return {
        (layer, row, col): all(
            nearest.get((row + layer + a, col + layer + b), layer) >= layer for a, b in lines
        )
        for layer, row, col in cells
    }


def _floor(cell: Cell) -> str:
    _, top, _ = _FACES[0]
    return f'<path d="{_path(cell, top)}Z" fill="#f7f2e6" stroke="#a9a497"/>'


def _cube(cell: Cell, owners: dict[Cell, Block]) -> str:
    """Its faces that no neighbour hides. A side is heavy unless its block goes on flat there."""
    block, parts = owners[cell], []
    for step, corners, shadow in _FACES:
        if _plus(cell, step) in owners:
            continue
        face, heavy = _path(cell, corners) + "Z", ""
        for a, b, c in zip(
            corners, corners[1:] + corners[:1], corners[2:] + corners[:2], strict=True
        ):
            beyond = _plus(cell, [x - y for x, y in zip(b, c, strict=True)])
            if owners.get(beyond) is not block or _plus(beyond, step) in owners:
                heavy += _path(cell, [a, b])
        parts += [
            f'<path d="{face}" fill="#fff"/>' * (block.tint < 1),
            f'<path d="{face}" fill="{block.color}" fill-opacity="{block.tint}"/>',
            f'<path d="{face}" fill-opacity="{shadow}" stroke="#000" stroke-opacity=".2"/>',
            f'<path d="{heavy}" stroke="{INK}" stroke-width="1.6" stroke-linecap="round"/>',
        ]
    return "".join(parts)
