"""Finds every rotation of space that takes some balls onto balls.

The balls are given by their centres, which are whole points with an even sum: see `spherical.py`.

A rotation is settled by what it does to two *steps* that are not parallel, where a step leads from
one of the balls to another. It must take them to steps of the lattice with the same lengths and the
same angle. There are few of those if the steps are short, so each pair is tried, and is kept if the
other balls land on balls too. A rotation's matrix has fractions, so it is scaled to whole numbers.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, product
from operator import add, sub
from typing import NamedTuple, TypeAlias

import numpy as np

from ubongo.base import limits
from ubongo.base.errors import LimitExceeded

Vector: TypeAlias = tuple[int, ...]

_NEIGHBOURS_APART = 2  # This is the square of the distance between two balls that touch.


class _Rotation(NamedTuple):
    """A rotation's matrix is these `rows`, divided by the `scale`."""

    rows: list[list[int]]
    scale: int


def rotated(centres: Sequence[Vector]) -> Iterator[Sequence[Vector]]:
    """The centres under each rotation that lands them all on balls, and first as they are.

    The k-th centre of an image is the image of the k-th that was given. An image may be anywhere,
    and may come more than once.
    """
    yield centres
    offsets = [tuple(map(sub, centre, centres[0])) for centre in centres]
    for rotation in _rotations(_short_steps(offsets)):
        if image := _landed(offsets, rotation):
            yield image


def _short_steps(centres: Sequence[Vector]) -> tuple[Vector, ...]:
    """Two short steps that are not parallel; or one, if the balls are in line; or none for one."""
    present = set(centres)
    steps = {tuple(map(sub, later, earlier)) for earlier, later in pairwise(sorted(centres))}
    for step in _steps_of_length(_NEIGHBOURS_APART):
        if any(tuple(map(add, centre, step)) in present for centre in centres):
            steps.add(step)
    shortest_first = sorted(steps, key=lambda step: (_dot(step, step), step))
    for step in shortest_first[1:]:
        if any(_cross(shortest_first[0], step)):
            return shortest_first[0], step
    return tuple(shortest_first[:1])


@lru_cache(maxsize=64)  # Connected tiles all choose their steps from the same few.
def _rotations(steps: tuple[Vector, ...]) -> list[_Rotation]:
    """The rotations that take these steps to steps of the lattice.

    Each is a sum with a term for each of some vectors that span the balls: the vector's image,
    times its *dual*, which measures how much of that vector a point has.
    """
    if not steps:
        return []
    first = steps[0]
    images_of_first = _steps_of_length(_dot(first, first))
    if len(steps) == 1:
        return [_rotation([image], [first], _dot(first, first)) for image in images_of_first]

    second = steps[1]
    images_of_second = _steps_of_length(_dot(second, second))
    normal = _cross(first, second)
    duals = [_cross(second, normal), _cross(normal, first), normal]
    dot_products = np.array(images_of_first) @ np.array(images_of_second).T
    rotations = []
    for row, column in np.argwhere(dot_products == _dot(first, second)).tolist():
        pair = (images_of_first[row], images_of_second[column])
        rotations.append(_rotation([*pair, _cross(*pair)], duals, _dot(normal, normal)))
    return rotations


def _rotation(images: list[Vector], duals: list[Vector], scale: int) -> _Rotation:
    matrix = np.array(images, np.int64).T @ np.array(duals, np.int64)
    return _Rotation(matrix.tolist(), scale)


def _landed(centres: Sequence[Vector], rotation: _Rotation) -> list[Vector] | None:
    """The centres after a rotation, or None if one of them is not the centre of a ball."""
    (a, b, c), (d, e, f), (g, h, i) = rotation.rows
    scale = rotation.scale
    landed: list[Vector] = []
    for old_x, old_y, old_z in centres:
        x = a * old_x + b * old_y + c * old_z
        y = d * old_x + e * old_y + f * old_z
        z = g * old_x + h * old_y + i * old_z
        if x % scale or y % scale or z % scale or (x + y + z) % (2 * scale):
            return None
        landed.append((x // scale, y // scale, z // scale))
    return landed


@lru_cache(maxsize=64)
def _steps_of_length(squared_length: int) -> list[Vector]:
    """Every step of the lattice whose length has this square, sorted."""
    if squared_length > _NEIGHBOURS_APART * limits.BALLS_APART**2:
        raise LimitExceeded(
            "the balls of a shape are too far apart to turn it:"
            f" the limit is {limits.BALLS_APART} widths of a ball"
        )
    reach = math.isqrt(squared_length)
    steps = set()
    # A number and its square are both even or both odd, so each of these has an even sum.
    for x, y in product(range(-reach, reach + 1), repeat=2):
        rest = squared_length - x * x - y * y
        z = math.isqrt(max(rest, 0))
        if z * z == rest:
            steps |= {(x, y, z), (x, y, -z)}
    return sorted(steps)


def _dot(a: Sequence[int], b: Sequence[int]) -> int:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
