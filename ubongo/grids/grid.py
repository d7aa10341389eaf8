"""What every grid can tell about its cells."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import add, neg, sub
from typing import Literal, TypeAlias

from ubongo.base.arrays import Ints, Rows
from ubongo.base.errors import LimitExceeded

Cell: TypeAlias = tuple[int, ...]
Form: TypeAlias = tuple[Cell, ...]  # See `Grid.form`.
Corner: TypeAlias = tuple[int, int]  # (x, y) in a grid's `units`, with y growing downwards.
Symmetry: TypeAlias = int  # A grid numbers its rotations and reflections. The identity is 0.
Moves: TypeAlias = Literal["flip", "rotate", "slide"]
GridName: TypeAlias = Literal["square", "hex", "triangle"]

MOVES: tuple[Moves, ...] = ("flip", "rotate", "slide")


class Grid(ABC):
    """A way to divide the plane or space into cells. There is one object for each grid."""

    name: GridName
    dimension: int
    classes = 1  # Kinds of cell, such as triangles that point up or down. A shift keeps a cell's.
    is_staggered = False  # Its pictures have a mark at each `column`, so spaces count.
    chequered = "the region like a chessboard"  # By the parity of the coordinates' sum.
    symmetries: tuple[Symmetry, ...]
    rotations: tuple[Symmetry, ...]

    @property
    @abstractmethod
    def layer(self) -> FlatGrid:
        """The grid of one layer. That of a flat grid is itself."""

    @property
    def is_solid(self) -> bool:
        return self.layer is not self

    def has_room_for(self, other: Grid) -> bool:
        """Whether shapes of the other grid can lie on this one."""
        return other is self or other is self.layer

    def class_of(self, cell: Cell) -> int:
        """The cell's kind, from 0. The offsets that are allowed are those of kind 0."""
        return 0

    def anchor(self, cell: Cell) -> Cell:
        """The allowed offset that is nearest to a cell."""
        return cell

    def extent(self, cells: Collection[Cell]) -> tuple[float, ...]:
        """How far the cells reach along each axis of space, in widths of a cell."""
        return bounding_box(cells)[1]

    def length(self, offset: Sequence[float]) -> float:
        """How far an offset moves a cell, in widths of a cell."""
        return math.hypot(*offset)

    def column(self, cell: Cell) -> int:
        """The cell's text column in a picture."""
        return cell[-1]

    def cell_at(self, row: int, column: int) -> Cell | None:
        """The flat cell at a place in a picture, if there is one."""
        return row, column

    def mark(self, cell: Cell) -> str:
        """The cell's mark in a picture."""
        return "#"

    @abstractmethod
    def allowed_by(self, moves: Moves) -> tuple[Symmetry, ...]:
        """The symmetries by which a tile with these moves may be laid, the identity first."""

    @abstractmethod
    def images(self, cells: Collection[Cell], symmetries: Iterable[Symmetry]) -> Iterator[Form]:
        """The cells under each symmetry, in their order, and then `normalized`."""

    @abstractmethod
    def images_of_points(self, points: Rows, symmetries: Sequence[Symmetry]) -> Ints:
        """The same on arrays: from cells as rows, to an array by symmetry, cell and axis."""

    def shifted(self, cells: Iterable[Cell], offset: Cell) -> frozenset[Cell]:
        """The cells, each with the offset added."""
        return frozenset([tuple(map(add, cell, offset)) for cell in cells])

    def offset_of(self, cells: Collection[Cell]) -> Cell:
        """How far the cells are from their `normalized` place."""
        return self.anchor(bounding_box(cells)[0])

    def normalized(self, cells: frozenset[Cell]) -> frozenset[Cell]:
        """The cells, shifted as close to the origin as they go with no negative coordinate."""
        offset = self.offset_of(cells)
        return self.shifted(cells, tuple(map(neg, offset))) if any(offset) else cells

    def form(self, cells: Collection[Cell]) -> Form:
        """The cells in reading order, from the first's anchor: the same wherever they slide.

        It is empty if there are none, or if they are not cells of this grid.
        """
        ordered = sorted(cells)
        if not ordered or len(ordered[0]) != self.dimension:
            return ()
        anchor = self.anchor(ordered[0])
        return tuple([tuple(map(sub, cell, anchor)) for cell in ordered])

    def laid(self, form: Form, start: Cell) -> Iterator[Cell]:
        """The cells of a form whose first is on `start`, which must be of its class."""
        anchor = self.anchor(start)
        return (tuple(map(add, step, anchor)) for step in form)

    @abstractmethod
    def neighbours(self, cell: Cell) -> Iterator[Cell]:
        """The cells that share a side or face with this one."""

    def components(self, cells: Iterable[Cell]) -> list[list[Cell]]:
        """The connected parts, each in breadth-first order from its earliest cell."""
        ordered = list(cells)
        unseen = set(ordered)
        parts = []
        for start in ordered:
            if start in unseen:
                unseen.remove(start)
                part = [start]
                for cell in part:
                    found = [other for other in self.neighbours(cell) if other in unseen]
                    unseen.difference_update(found)
                    part.extend(found)
                parts.append(part)
        return parts


class FlatGrid(Grid):
    """A grid in the plane, whose cells are `(row, col)` and can be drawn."""

    dimension = 2
    turns: int  # How many steps make a full turn.
    units: tuple[float, float] = (1, 1)  # Of a corner's x and y, in widths of a cell.
    cell_area: float = 1

    @property
    def layer(self) -> FlatGrid:
        return self

    def allowed_by(self, moves: Moves) -> tuple[Symmetry, ...]:
        return {"flip": self.symmetries, "rotate": self.rotations, "slide": (0,)}[moves]

    def point(self, corner: Corner) -> tuple[float, float]:
        """A corner's x and y, in widths of a cell."""
        try:
            return corner[0] * self.units[0], corner[1] * self.units[1]
        except OverflowError:
            raise LimitExceeded("a cell lies too far out for its corners to be floats") from None

    @abstractmethod
    def turned(self, cell: Cell, turns: int) -> Cell:
        """The cell after clockwise steps of a turn about the origin: a cell, or else a corner."""

    @abstractmethod
    def flipped(self, cell: Cell) -> Cell:
        """The cell with left and right swapped about the origin."""

    @abstractmethod
    def corners(self, cell: Cell) -> tuple[Corner, ...]:
        """The cell's corners, clockwise on a screen, from the top left."""


def bounding_box(cells: Collection[Cell]) -> tuple[Cell, Cell]:
    """The least coordinate on each axis, and the extent along it."""
    if not (columns := list(zip(*cells, strict=True))):
        return (0, 0), (0, 0)
    origin = tuple(map(min, columns))
    return origin, tuple(
        [max(column) - low + 1 for column, low in zip(columns, origin, strict=True)]
    )
