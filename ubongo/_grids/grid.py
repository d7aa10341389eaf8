"""What every grid can tell about its cells."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Literal, TypeAlias

from ubongo._base.arrays import Ints, Rows

Cell: TypeAlias = tuple[int, ...]
Form: TypeAlias = tuple[Cell, ...]  # See `Grid.form`.
Corner: TypeAlias = tuple[int, int]  # (x, y), with y growing downwards.
Symmetry: TypeAlias = int  # A grid numbers its rotations and reflections. The identity is 0.
Moves: TypeAlias = Literal["flip", "rotate", "slide"]

MOVES: tuple[Moves, ...] = ("flip", "rotate", "slide")


class Grid(ABC):
    """A way to divide the plane or space into cells. There is one object for each grid."""

    dimension: int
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

    @abstractmethod
    def allowed_by(self, moves: Moves) -> tuple[Symmetry, ...]:
        """The symmetries by which a tile with these moves may be laid, the identity first."""

    @abstractmethod
    def images(self, cells: Collection[Cell], symmetries: Iterable[Symmetry]) -> Iterator[Form]:
        """The cells under each symmetry, in their order, and then `normalized`."""

    @abstractmethod
    def images_of_points(self, points: Rows, symmetries: Sequence[Symmetry]) -> Ints:
        """The same on arrays: from cells as rows, to an array by symmetry, cell and axis."""

    @abstractmethod
    def shifted(self, cells: Iterable[Cell], offset: Cell) -> frozenset[Cell]:
        """The cells, each with the offset added."""

    @abstractmethod
    def normalized(self, cells: frozenset[Cell]) -> frozenset[Cell]:
        """The cells, shifted as close to the origin as they go with no negative coordinate."""

    @abstractmethod
    def form(self, cells: Collection[Cell]) -> Form:
        """The cells in reading order, as steps from the first: the same wherever they slide.

        It is empty if there are none, or if they are not cells of this grid.
        """

    @abstractmethod
    def laid(self, form: Form, start: Cell) -> Iterator[Cell]:
        """The cells of a form whose first is on `start`."""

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

    @property
    def layer(self) -> FlatGrid:
        return self

    @abstractmethod
    def turned(self, cell: Cell, turns: int) -> Cell:
        """The cell after clockwise steps of a turn about the origin."""

    @abstractmethod
    def flipped(self, cell: Cell) -> Cell:
        """The cell with left and right swapped about the origin."""

    @abstractmethod
    def corners(self, cell: Cell) -> tuple[Corner, ...]:
        """The cell's corners, clockwise on a screen, from the top left."""


def bounding_box(cells: Collection[Cell]) -> tuple[Cell, Cell]:
    """The least coordinate on each axis, and the extent along it."""
    columns = list(zip(*cells, strict=True)) or [(), ()]
    origin = tuple(min(column, default=0) for column in columns)
    return origin, tuple(max(column) - min(column) + 1 if column else 0 for column in columns)
