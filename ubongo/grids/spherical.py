"""Balls, stacked as in a pyramid. A ball is `(layer, row, col)`, with layer 0 on top.

Each layer is a grid of squares, half a ball further up and to the left than the one above it. So a
ball rests on four, and has twelve neighbours. Seen from above, ball (0, 0, 0) lies amid these:

    (1,0,0)   (1,0,1)
         (0,0,0)
    (1,1,0)   (1,1,1)

This is the face-centred cubic lattice, which has the cube's 48 symmetries. They are plain to see in
other coordinates, whose axes are the vertical and the two diagonals of a layer. There the balls are
the *centres* whose three coordinates have an even sum, and neighbours differ by 1 in two of them.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import add, neg
from typing import Any

import numpy as np

from ubongo.base.arrays import Ints, Rows

from . import congruence
from .cubic import CUBIC
from .grid import Cell, Form, Moves, SolidGrid, Symmetry, bounding_box
from .square import SQUARE

# This is the distance from one layer to the next, in widths of a ball.
LAYER_HEIGHT = math.sqrt(1 / 2)

_STEPS_ONWARD = ((0, 0, 1), (0, 1, 0), (1, 0, 0), (1, 0, 1), (1, 1, 0), (1, 1, 1))
_STEPS_BACK = tuple(tuple(map(neg, step)) for step in _STEPS_ONWARD)


def centre_of(ball: Sequence[Any]) -> Any:
    """The ball's centre. The coordinates may be arrays. Both kinds of axes have the same hand."""
    layer, row, col = ball
    return layer, row + col - layer, col - row


def ball_at(centre: Sequence[Any]) -> Any:
    """The ball that has this centre. The coordinates may be arrays."""
    layer, along, across = centre
    return layer, (layer + along - across) // 2, (layer + along + across) // 2


class Spherical(SolidGrid):
    """The grid of balls. Its one object is `SPHERICAL`. It numbers its symmetries as cubes do."""

    name = "sphere"
    layer = SQUARE
    symmetries = CUBIC.symmetries
    rotations = CUBIC.rotations
    has_offset_layers = True
    chequered = "each layer like a chessboard"

    def allowed_by(self, moves: Moves) -> tuple[Symmetry, ...]:
        return CUBIC.allowed_by(moves)

    def orientations(self, cells: Collection[Cell], moves: Moves) -> Iterator[Form]:
        """A tile that may flip takes every rotation of space that lands its balls on balls.

        Those may be more than the grid's own 24. The balls of a tile may all lie in a slanting
        plane, where they are packed as hexagons are, and then a sixth of a turn fits them too.
        """
        if moves != "flip":
            yield from super().orientations(cells, moves)
            return
        for centres in congruence.rotated(list(map(centre_of, cells))):
            yield _normalized(list(map(ball_at, centres)))

    def canonical(self, cells: Collection[Cell]) -> list[Cell]:
        mirrored = [tuple(map(neg, cell)) for cell in cells]
        images = [*self.orientations(cells, "flip"), *self.orientations(mirrored, "flip")]
        return min(map(sorted, images))

    def images(self, cells: Collection[Cell], symmetries: Iterable[Symmetry]) -> Iterator[Form]:
        for symmetry in symmetries:
            yield _normalized([self._image(cell, symmetry) for cell in cells])

    def images_of_points(self, points: Rows, symmetries: Sequence[Symmetry]) -> Ints:
        coordinates = tuple(points.T)
        turned = [self._image(coordinates, symmetry) for symmetry in symmetries]
        images = np.array(turned, np.int64)  # By symmetry, axis and cell.
        images -= images.min(axis=2, keepdims=True)
        return images.transpose(0, 2, 1)

    def _image(self, ball: Any, symmetry: Symmetry) -> Any:
        """The ball that a symmetry takes this one to. The coordinates may be arrays."""
        centre = centre_of(ball)
        axes, signs = CUBIC.maps[symmetry]
        return ball_at([sign * centre[axis] for axis, sign in zip(axes, signs, strict=True)])

    def turned(self, cell: Cell, turns: int, axis: int) -> Cell:
        """Axis 1 runs from a layer's top left corner, and axis 2 from its bottom left one."""
        turned: Cell = ball_at(CUBIC.turned(centre_of(cell), turns, axis))
        return turned

    def neighbours(self, cell: Cell) -> Iterator[Cell]:
        return (tuple(map(add, cell, step)) for step in (*_STEPS_BACK, *_STEPS_ONWARD))

    def position(self, cell: Sequence[float]) -> tuple[float, float, float]:
        """How far a ball is below ball (0, 0, 0), in front of it and to its right, in widths."""
        layer, row, col = cell
        return layer * LAYER_HEIGHT, row - layer / 2, col - layer / 2

    def extent(self, cells: Collection[Cell]) -> tuple[float, ...]:
        if not cells:
            return super().extent(cells)
        axes = zip(*map(self.position, self.form(cells)), strict=True)
        return tuple(max(axis) - min(axis) + 1 for axis in axes)

    def length(self, offset: Sequence[float]) -> float:
        return math.hypot(*self.position(offset))


SPHERICAL = Spherical()


def _normalized(balls: list[Cell]) -> Form:
    """The balls in the same order, shifted so that the least coordinate on each axis is 0."""
    (top, back, left), _ = bounding_box(balls)
    return tuple([(layer - top, row - back, col - left) for layer, row, col in balls])
