"""The square and cubic grids: cells, neighbours and the group of symmetries.

A symmetry permutes the axes and reverses some of them, so one piece of code serves both
dimensions. Another grid would bring its own version of this module, and its own pictures.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import combinations, permutations, product
from operator import add, sub
from typing import Literal, NamedTuple, TypeAlias

Cell: TypeAlias = tuple[int, ...]
Form: TypeAlias = tuple[Cell, ...]
Moves: TypeAlias = Literal["flip", "rotate", "slide"]

MOVES: tuple[Moves, ...] = ("flip", "rotate", "slide")
DIMENSIONS = (2, 3)


class Symmetry(NamedTuple):
    """A rotation or reflection: new axis k is old axis `axes[k]`, times `signs[k]`."""

    axes: tuple[int, ...]
    signs: tuple[int, ...]

    @property
    def is_rotation(self) -> bool:
        swaps = sum(a > b for a, b in combinations(self.axes, 2))
        return (swaps + self.signs.count(-1)) % 2 == 0


@cache
def symmetries(dimension: int) -> tuple[Symmetry, ...]:
    """All 8 or 48 rotations and reflections, the identity first."""
    return tuple(
        Symmetry(axes, signs)
        for axes in permutations(range(dimension))
        for signs in product((1, -1), repeat=dimension)
    )


@cache
def allowed_by(moves: Moves, dimension: int) -> tuple[Symmetry, ...]:
    """The subgroup by which a tile may be moved."""
    group = symmetries(dimension)
    if moves == "slide":
        return group[:1]
    if moves == "flip":  # Turning over is a rotation of space, so a solid is never mirrored.
        return tuple(g for g in group if dimension == 2 or g.is_rotation)
    return tuple(
        g for g in group if g.is_rotation and (dimension == 2 or (g.axes[0], g.signs[0]) == (0, 1))
    )


def images(cells: Collection[Cell], group: Iterable[Symmetry]) -> Iterator[Iterator[Cell]]:
    """The cells under each symmetry, in their order, with the bounding box at the origin."""
    columns: list[dict[int, list[int]]] = []
    for column in zip(*cells, strict=True):
        low, high = min(column), max(column)
        columns.append({1: [x - low for x in column], -1: [high - x for x in column]})
    for axes, signs in group:
        yield zip(*[columns[a][s] for a, s in zip(axes, signs, strict=True)], strict=True)


def bounding_box(cells: Collection[Cell]) -> tuple[Cell, Cell]:
    """The least coordinate on each axis, and the extent along it."""
    columns = list(zip(*cells, strict=True)) or [(), ()]
    origin = tuple(min(column, default=0) for column in columns)
    return origin, tuple(max(column) - min(column) + 1 if column else 0 for column in columns)


def moved(cells: Iterable[Cell], offset: Cell) -> frozenset[Cell]:
    """The cells, each with the offset added."""
    return frozenset([tuple(map(add, cell, offset)) for cell in cells])


def anchored(cells: Collection[Cell]) -> Form:
    """The cells in reading order, as steps from the first: the same wherever they are moved."""
    ordered = sorted(cells)
    first = ordered[0]
    if len(first) == 2:  # Spelt out, because every verification passes through here.
        top, left = first
        return tuple([(row - top, col - left) for row, col in ordered])
    return tuple([tuple(map(sub, cell, first)) for cell in ordered])


def lifted(cells: Iterable[Cell], layer: int = 0) -> list[Cell]:
    """Flat cells as cells of one layer in space."""
    return [(layer, *cell) for cell in cells]


def neighbours(cell: Cell) -> Iterator[Cell]:
    """The cells that share a side or face with this one."""
    for axis, x in enumerate(cell):
        for step in (-1, 1):
            yield (*cell[:axis], x + step, *cell[axis + 1 :])


def components(cells: Iterable[Cell]) -> list[list[Cell]]:
    """The connected parts, each in breadth-first order from its earliest cell."""
    ordered = list(cells)
    unseen = set(ordered)
    parts = []
    for start in ordered:
        if start in unseen:
            unseen.remove(start)
            part = [start]
            for cell in part:
                found = [other for other in neighbours(cell) if other in unseen]
                unseen.difference_update(found)
                part.extend(found)
            parts.append(part)
    return parts
