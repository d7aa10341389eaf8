"""What every grid can tell about its cells.

A *cell* is `(row, col)`, or `(layer, row, col)` in a solid. Sorted cells are in *reading order*.

On most grids, adding any offset to a shape's cells slides it. Triangles are the exception: they
come in two *classes*, pointing up and pointing down, and only an offset that keeps each cell in its
class is allowed. So a shape is never slid by subtracting one of its cells, but by subtracting that
cell's *anchor*: the cell itself if it points up, and otherwise the one to its left. Read as an
offset, an anchor is always allowed. On the other grids every cell is its own anchor.

A *form* is a shape with its position taken away, as a value that is quick to compare and hash.
Two sets of cells have the same form just when one can slide onto the other.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import add, neg, sub
from typing import Literal, TypeAlias

from ubongo.base.arrays import Ints, Rows
from ubongo.base.errors import InvalidValue, LimitExceeded

Cell: TypeAlias = tuple[int, ...]
Form: TypeAlias = tuple[Cell, ...]  # See `Grid.form`.
Corner: TypeAlias = tuple[int, int]  # (x, y) in a grid's `units`, with y growing downwards.
Symmetry: TypeAlias = int  # Each grid numbers its own rotations and reflections.
Moves: TypeAlias = Literal["flip", "rotate", "slide"]
GridName: TypeAlias = Literal["square", "hex", "triangle", "sphere"]

IDENTITY: Symmetry = 0
MOVES: tuple[Moves, ...] = ("flip", "rotate", "slide")


class Grid(ABC):
    """A way to divide the plane or space into cells.

    There is one object for each grid, so grids are compared with `is`. The methods that are not
    abstract are right for squares and cubes, and other grids override those that they must.
    """

    name: GridName
    dimension: int
    symmetries: tuple[Symmetry, ...]
    rotations: tuple[Symmetry, ...]  # These are the symmetries that do not mirror.

    # How many classes of cell the grid has.
    classes = 1
    # In a text picture of a staggered grid, each mark stands in its cell's `column`, so spaces
    # count. In other pictures the marks of a row simply follow each other.
    is_staggered = False
    # Each layer of balls is offset by half a cell from the one above. Layers of cubes are not.
    has_offset_layers = False
    # A proof may shade the cells whose coordinates have an even sum. These words describe those
    # cells, and complete its sentence "Shade ...".
    chequered = "the region like a chessboard"

    @property
    @abstractmethod
    def layer(self) -> FlatGrid:
        """The grid of one layer. That of a flat grid is itself."""

    @property
    def is_solid(self) -> bool:
        return self.layer is not self

    def has_room_for(self, other: Grid) -> bool:
        """Whether shapes of the other grid can lie on this one, as flat tiles can in a solid."""
        return other is self or other is self.layer

    # Sliding

    def class_of(self, cell: Cell) -> int:
        """The cell's class, counted from 0. An offset is allowed if, as a cell, it has class 0."""
        return 0

    def anchor(self, cell: Cell) -> Cell:
        """The cell of class 0 that stands for this one, and so is an allowed offset."""
        return cell

    def shifted(self, cells: Iterable[Cell], offset: Cell) -> frozenset[Cell]:
        """The cells, each with the offset added."""
        return frozenset([tuple(map(add, cell, offset)) for cell in cells])

    def offset_of(self, cells: Collection[Cell]) -> Cell:
        """How far the cells are from their `normalized` place."""
        origin, _ = bounding_box(cells)
        return self.anchor(origin)

    def normalized(self, cells: frozenset[Cell]) -> frozenset[Cell]:
        """The cells, shifted as close to the origin as they go with no negative coordinate."""
        offset = self.offset_of(cells)
        if not any(offset):
            return cells
        return self.shifted(cells, tuple(map(neg, offset)))

    def form(self, cells: Collection[Cell]) -> Form:
        """The cells in reading order, each less the anchor of the first.

        On squares, the form of (5, 3), (6, 2) and (6, 3) is `((0, 0), (1, -1), (1, 0))`. A form is
        empty if there are no cells, or if they are not cells of this grid.
        """
        ordered = sorted(cells)
        if not ordered or len(ordered[0]) != self.dimension:
            return ()
        anchor = self.anchor(ordered[0])
        return tuple([tuple(map(sub, cell, anchor)) for cell in ordered])

    def laid(self, form: Form, start: Cell) -> Iterator[Cell]:
        """The cells that a form covers when its first cell lies on `start`.

        The caller sees to it that those two cells are of one class.
        """
        anchor = self.anchor(start)
        return (tuple(map(add, step, anchor)) for step in form)

    # Turning and flipping

    @abstractmethod
    def allowed_by(self, moves: Moves) -> tuple[Symmetry, ...]:
        """The symmetries by which a tile with these moves may be laid, the identity first."""

    def orientations(self, cells: Collection[Cell], moves: Moves) -> Iterator[Form]:
        """The `images` of a tile's cells in every way that it may lie, and first as it is.

        An image may come more than once.
        """
        return self.images(cells, self.allowed_by(moves))

    def canonical(self, cells: Collection[Cell]) -> list[Cell]:
        """The least of the cells' turned and mirrored images, in reading order."""
        return min(map(sorted, self.images(cells, self.symmetries)))

    @abstractmethod
    def images(self, cells: Collection[Cell], symmetries: Iterable[Symmetry]) -> Iterator[Form]:
        """For each symmetry, the cells that it takes these to, shifted to their `normalized` place.

        An image has the type of a form, but is not one, since it is not sorted: its k-th cell is
        the image of the k-th cell that was given.
        """

    @abstractmethod
    def images_of_points(self, points: Rows, symmetries: Sequence[Symmetry]) -> Ints:
        """What `images` gives, as an array by symmetry, cell and axis. Each point is a cell."""

    def scaled(self, cell: Cell, factor: int) -> Iterator[Cell]:
        """The cells that this one becomes when the grid is cut `factor` times as fine."""
        raise InvalidValue(
            f"a shape on the {self.name} grid cannot be scaled; squares, cubes and triangles can"
        )

    # Neighbours and distances

    @abstractmethod
    def neighbours(self, cell: Cell) -> Iterator[Cell]:
        """The cells that share a side or face with this one, or the balls that touch it."""

    def components(self, cells: Iterable[Cell]) -> list[list[Cell]]:
        """The connected parts of the cells, each in breadth-first order from its earliest cell."""
        ordered = list(cells)
        unseen = set(ordered)
        parts = []
        for start in ordered:
            if start not in unseen:
                continue
            unseen.remove(start)
            part = [start]
            for cell in part:  # The part is also the search's queue, and grows as it is walked.
                found = [other for other in self.neighbours(cell) if other in unseen]
                unseen.difference_update(found)
                part.extend(found)
            parts.append(part)
        return parts

    def extent(self, cells: Collection[Cell]) -> tuple[float, ...]:
        """How far the cells reach along each axis of space, in widths of a cell."""
        _, size = bounding_box(cells)
        return size

    def length(self, offset: Sequence[float]) -> float:
        """How far an offset moves a cell, in widths of a cell."""
        return math.hypot(*offset)

    # Text pictures

    def column(self, cell: Cell) -> int:
        """The cell's text column in a picture."""
        return cell[-1]

    def cell_at(self, row: int, column: int) -> Cell | None:
        """The flat cell at a row and text column of a picture, or None if that is between cells."""
        return row, column

    def mark(self, cell: Cell) -> str:
        """The character that stands for the cell in a picture."""
        return "#"


class FlatGrid(Grid):
    """A grid in the plane, whose cells are `(row, col)` and can be drawn."""

    dimension = 2
    # How many steps make a full turn.
    turns: int
    # Corners have whole numbers as coordinates, so that two cells agree exactly on a corner that
    # they share. These are the lengths of one unit of x and one of y, in widths of a cell.
    units: tuple[float, float] = (1, 1)
    # The area of a cell whose width is 1.
    cell_area: float = 1

    @property
    def layer(self) -> FlatGrid:
        return self

    def allowed_by(self, moves: Moves) -> tuple[Symmetry, ...]:
        return {"flip": self.symmetries, "rotate": self.rotations, "slide": (IDENTITY,)}[moves]

    def point(self, corner: Corner) -> tuple[float, float]:
        """A corner's x and y, in widths of a cell."""
        x, y = corner
        x_unit, y_unit = self.units
        try:
            return x * x_unit, y * y_unit
        except OverflowError:
            raise LimitExceeded("a cell lies too far out for its corners to be floats") from None

    @abstractmethod
    def turned(self, cell: Cell, turns: int) -> Cell:
        """The cell after `turns` steps clockwise, of which `self.turns` make a full turn.

        The pivot is the centre of cell (0, 0), or on triangles that cell's top corner.
        """

    @abstractmethod
    def flipped(self, cell: Cell) -> Cell:
        """The cell with left and right swapped about cell (0, 0)."""

    @abstractmethod
    def corners(self, cell: Cell) -> tuple[Corner, ...]:
        """The cell's corners, clockwise on a screen, from the top left."""


class SolidGrid(Grid):
    """A grid in space, whose cells are `(layer, row, col)`."""

    dimension = 3

    @abstractmethod
    def turned(self, cell: Cell, turns: int, axis: int) -> Cell:
        """The cell after quarter turns about an axis, clockwise as seen from that axis's start.

        Axis 0 is the vertical. The pivot is the centre of cell (0, 0, 0).
        """


def bounding_box(cells: Collection[Cell]) -> tuple[Cell, Cell]:
    """The box around the cells: its least coordinate on each axis, and its size in cells."""
    axes = list(zip(*cells, strict=True))  # Each is the cells' coordinates along one axis.
    if not axes:
        return (0, 0), (0, 0)
    origin = tuple(map(min, axes))
    size = tuple([max(axis) - low + 1 for axis, low in zip(axes, origin, strict=True)])
    return origin, size
