"""The ways in which a tile of balls can be turned, as the check of a proof works them out.

The solver turns such a tile by rotations. This shares nothing with that: it lays the tile ball by
ball, at the right distance from each earlier one, and drops what comes out mirrored.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from operator import add, sub

from ubongo.base.control import Control, watched
from ubongo.grids.grid import Cell
from ubongo.grids.spherical import SPHERICAL
from ubongo.model.shape import Shape, unchecked_shape


def turned_in_space(
    cells: Collection[Cell], free: Collection[Cell], control: Control
) -> set[Shape]:
    """Each orientation of a tile's balls, but perhaps not one that the free cells cannot hold."""
    # In this order each ball touches an earlier one, unless it begins a new part of the tile.
    balls = [ball for part in SPHERICAL.components(sorted(cells)) for ball in part]

    @cache
    def steps_as_long_as(length: int) -> Iterable[Cell]:
        if length == 1:
            return list(SPHERICAL.neighbours((0, 0, 0)))
        pairs = ((a, b) for a in watched(free, control) for b in free if _apart(a, b) == length)
        return {tuple(map(sub, a, b)) for a, b in pairs}

    images = [balls[:1]]
    for index, ball in enumerate(balls[1:], 1):
        distances = [_apart(ball, earlier) for earlier in balls[:index]]
        nearest = distances.index(min(distances))
        longer_images = []
        for image in watched(images, control):
            for step in steps_as_long_as(distances[nearest]):
                place = tuple(map(add, image[nearest], step))
                if all(_apart(place, image[k]) == distances[k] for k in range(index)):
                    longer_images.append([*image, place])
        images = longer_images
    unmirrored = (image for image in images if not _is_mirrored(balls, image))
    return {unchecked_shape(image, SPHERICAL).normalized() for image in unmirrored}


def _apart(one: Cell, other: Cell) -> int:
    """The square of the distance between two balls, which is 1 if they touch."""
    layers, rows, cols = [a - b for a, b in zip(one, other, strict=True)]
    return layers * layers + rows * rows + cols * cols - layers * (rows + cols)


def _is_mirrored(balls: Sequence[Cell], image: Sequence[Cell]) -> bool:
    """Whether only a reflection takes the balls to their image, which has the same first ball.

    Take the steps from that ball as the rows of matrices A and B. If the move is M, then B = AM.
    So the determinant of A'B has the sign of M's, or is 0 if the balls lie in a plane.
    """
    old = [tuple(map(sub, ball, balls[0])) for ball in balls]
    new = [tuple(map(sub, ball, balls[0])) for ball in image]
    pairs = list(zip(old, new, strict=True))
    (a, b, c), (d, e, f), (g, h, i) = [
        [sum(before[row] * after[column] for before, after in pairs) for column in range(3)]
        for row in range(3)
    ]
    return a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g) < 0
