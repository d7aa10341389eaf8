"""Shapes: immutable sets of cells.

A shape carries its grid, and asks it about turns, neighbours and allowed shifts. The constructor
checks every cell. Methods that make one shape from another skip that, through `unchecked_shape`.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from operator import add, neg, sub
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ubongo.base import checks, limits
from ubongo.base.arrays import as_bits
from ubongo.base.errors import InvalidValue, LimitExceeded
from ubongo.base.slots import slot_setters
from ubongo.base.wording import brief, plural
from ubongo.grids import outline
from ubongo.grids.cubic import lifted
from ubongo.grids.grid import Cell, FlatGrid, Grid, GridName, SolidGrid, bounding_box
from ubongo.grids.known import BY_DIMENSION, grid_entry, grid_for, grid_named, in_layers
from ubongo.grids.spherical import SPHERICAL

from .cells import as_cell, as_cells
from .notation import grid_line, lettered, picture

_MOST_MISTAKES_SHOWN = 5
_LARGEST_BOX_DRAWN = 64  # A repr draws the shape only if its bounding box has at most this area.


class Drawable:
    """A value that a notebook shows as a picture."""

    __slots__ = ()

    def _repr_svg_(self: Any) -> str:
        # The renderer imports the values, so it can only be imported once it is needed.
        from ubongo.render.values import for_a_notebook

        return for_a_notebook(self)


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Shape(Drawable):
    """An immutable set of cells: `(row, col)`, or `(layer, row, col)` in three dimensions.

    A shape keeps its position: two shapes are equal when they have the very same cells. Its `grid`
    is "square", flat or solid, "hex", "triangle" or "sphere". Shapes of one grid combine by `|`,
    `&` and `-`.

    >>> print(Shape.box(2, 3) - Shape([(0, 0)]))
    .##
    ###
    """

    __slots__ = ("_grid", "cells", "grid")

    cells: frozenset[Cell]
    grid: GridName
    if TYPE_CHECKING:  # This slot is hidden from the dataclass, so that it is not a field.
        _grid: Grid

    def __init__(self, cells: Iterable[Sequence[int]], grid: GridName = "square") -> None:
        checked = as_cells(cells)
        _fill(self, checked, grid_for(checked, grid_named(grid)))

    @classmethod
    def _of(cls, cells: Iterable[Cell], grid: GridName = "square") -> Shape:
        """A shape from sound cells and a grid's name. Stored pickles call this by its name."""
        frozen = frozenset(cells)
        return unchecked_shape(frozen, grid_for(frozen, grid_named(grid)))

    @classmethod
    def parse(cls, text: str, grid: GridName = "square") -> Shape:
        """Read a picture of `#` and `.`. A newline or `/` ends a row, `|` or `===` a layer.

        Hexagons are drawn with a space between them, and triangles as `^` and `v`. Balls are drawn
        as cubes are. A first line such as `grid: sphere` names the grid, in place of `grid`.
        """
        checks.instance(text, str, "a picture")
        named, drawn = grid_line.read(text, grid_named(grid))
        cells, mistakes = picture.read(drawn, named, after_quotes=True)
        if mistakes:
            causes = "; ".join(mistake.cause for mistake in mistakes[:_MOST_MISTAKES_SHOWN])
            raise InvalidValue(f"bad picture {brief(text)}: {causes}")
        return Shape._of(cells, named.name)

    @classmethod
    def box(cls, *sides: int) -> Shape:
        """A rectangle of `rows, cols` squares, or a box of `layers, rows, cols` cubes."""
        if len(sides) not in BY_DIMENSION:
            raise InvalidValue(f"a box has 2 or 3 sides, not {brief(sides)}")
        lengths = [checks.integer(side, "a side of a box", 0) for side in sides]
        # Each side is checked too, because a side of 0 would hide a huge one from the product.
        limits.at_most(max(math.prod(lengths), *lengths), limits.CELLS, "cells")
        return Shape._of(product(*map(range, lengths)))

    @classmethod
    def pyramid(cls, layers: int) -> Shape:
        """A square pyramid of balls, with one on top. Five layers have 55.

        >>> Shape.pyramid(3)
        Shape.parse('#|##/##|###/###/###', grid='sphere')
        """
        height = checks.integer(layers, "the number of layers", 0)
        limits.at_most(height * (height + 1) * (2 * height + 1) // 6, limits.CELLS, "cells")
        balls: list[Cell] = []
        for layer in range(height):
            balls += lifted(product(range(layer + 1), repeat=2), layer)
        return unchecked_shape(balls, SPHERICAL)

    @classmethod
    def from_matrix(cls, matrix: ArrayLike, grid: GridName = "square") -> Shape:
        """The cells where nested lists or a numpy array hold a one."""
        bits = as_bits(matrix, list(BY_DIMENSION))
        limits.at_most(int(np.count_nonzero(bits)), limits.CELLS, "cells")
        return Shape._of(map(tuple, np.argwhere(bits).tolist()), grid)

    def to_matrix(self) -> NDArray[np.int8]:
        """An array with a one for each cell of the `normalized()` shape, and zeros elsewhere."""
        cells = self.normalized().cells
        origin, size = bounding_box(cells)  # Triangles may begin in column 1.
        limits.at_most(math.prod(size), limits.GRID_CELLS, "cells in a matrix")
        matrix = np.zeros(tuple(map(add, origin, size)), np.int8)
        for cell in cells:
            matrix[cell] = 1
        return matrix

    @classmethod
    def from_xy(cls, points: Iterable[Sequence[int]], grid: GridName = "square") -> Shape:
        """The shape with a cell at each `(x, y)` or `(x, y, z)`: column, row and layer."""
        return Shape._of((point[::-1] for point in as_cells(points)), grid)

    def to_xy(self) -> list[tuple[int, ...]]:
        """The cells in reading order, as `(x, y)` or `(x, y, z)`. `y` grows downwards."""
        return [cell[::-1] for cell in self]

    def outline(self) -> tuple[tuple[tuple[tuple[Any, Any], ...], ...], ...]:
        """A polygon for each connected part of a flat shape: its outer ring, then its holes.

        A ring lists `(x, y)` corners, clockwise on a screen for an outer ring and anticlockwise
        for a hole. Cells that touch only at a corner are not joined, so no ring touches itself.
        A cell is 1 wide. The corners of squares are `int`, and those of other grids `float`.
        """
        grid = flat_grid_of(self, "has an outline")
        polygons = []
        for rings in outline.polygons(self.cells, grid):
            polygons.append(tuple(tuple(map(grid.point, ring)) for ring in rings))
        return tuple(polygons)

    @property
    def dimension(self) -> int:
        """2 for a flat shape, 3 for a solid one."""
        return self._grid.dimension

    @property
    def origin(self) -> Cell:
        """The corner of the bounding box: the least coordinate on each axis."""
        return bounding_box(self.cells)[0]

    @property
    def size(self) -> tuple[int, ...]:
        """The extent of the bounding box along each axis."""
        return bounding_box(self.cells)[1]

    @property
    def is_connected(self) -> bool:
        """Whether the shape is in one piece."""
        return len(self._grid.components(self.cells)) <= 1

    def neighbors(self, cell: Sequence[int]) -> tuple[Cell, ...]:
        """The shape's cells that touch a cell, sorted. That cell need not be in the shape.

        Cells touch if they share a side or a face: a corner is not enough.

        >>> Shape.box(2, 2).neighbors((0, 0))
        ((0, 1), (1, 0))
        """
        if not self.cells:
            as_cell(cell)
            return ()
        around = self._grid.neighbours(self._own_cell(cell, "the cell"))
        return tuple(sorted(self.cells.intersection(around)))

    def scaled(self, factor: int) -> Shape:
        """The shape `factor` times as large each way. Hexagons and balls cannot be scaled.

        >>> Shape.parse("#./##").scaled(2)
        Shape.parse('##../##../####/####')
        """
        times = checks.integer(factor, "the factor", 1)
        limits.at_most(len(self) * times**self.dimension, limits.CELLS, "cells")
        return self._with(part for cell in self.cells for part in self._grid.scaled(cell, times))

    def moved(self, offset: Sequence[int]) -> Shape:
        """The shape with the offset added to each cell. For triangles its sum must be even."""
        step = as_cell(offset)
        if self.cells and len(step) != self.dimension:
            raise InvalidValue(f"the offset {step} must have {self.dimension} coordinates")
        return self._with(self._grid.shifted(self.cells, allowed_offset(step, self._grid)))

    def turned(
        self, turns: int = 1, *, about: Sequence[int] | None = None, axis: int | None = None
    ) -> Shape:
        """The shape after clockwise quarter turns, or on hexagons and triangles sixths of a turn.

        The turn is about the cell `about`, or on triangles about that cell's top or top left
        corner. Without `about`, the shape keeps its `origin`, as nearly as it can.

        A solid needs an `axis`. A turn about axis 0, 1 or 2 keeps each cell's layer, row or column,
        and is clockwise as seen from the first layer, row or column. For balls, axes 1 and 2 are
        the diagonals of a layer, as seen from its top left and its bottom left corner.
        """
        steps = checks.integer(turns, "the turns")
        pivot = None if about is None else self._grid.anchor(self._pivot(about))
        if axis is None:
            grid = flat_grid_of(self, "can be turned in place without axis=0, 1 or 2")
            return self._mapped(lambda cell: grid.turned(cell, steps), pivot)
        solid = self._grid
        if not isinstance(solid, SolidGrid):
            raise InvalidValue("only a solid turns about an axis; stacked(1) makes one of this")
        checked_axis = checks.integer(axis, "the axis", 0, 2)
        return self._mapped(lambda cell: solid.turned(cell, steps, checked_axis), pivot)

    def flipped(self, *, about: Sequence[int] | None = None) -> Shape:
        """A flat shape with left and right swapped.

        The cell `about` stays where it is. Without one, the shape keeps its `origin`.
        """
        grid = flat_grid_of(self, "can be flipped in place")
        pivot = None if about is None else self._pivot(about)
        return self._mapped(grid.flipped, pivot)

    def _pivot(self, about: Sequence[int]) -> Cell:
        """The cell that a user gave to turn or flip about, checked."""
        return self._own_cell(about, "the cell to turn or flip about")

    def _own_cell(self, cell: Sequence[int], what: str) -> Cell:
        """A user's cell, checked to be one of this shape's grid. An error calls it `what`."""
        checked = as_cell(cell)
        if len(checked) != self.dimension:
            form = "(layer, row, col)" if self._grid.is_solid else "(row, col)"
            raise InvalidValue(f"{what} must be {form}, not {brief(checked)}")
        return checked

    def _mapped(self, move: Callable[[Cell], Cell], pivot: Cell | None) -> Shape:
        """The shape after a turn or flip, which `move` makes about the grid's origin.

        The result lies as if the move had been about the `pivot`, or else where the shape was.
        """
        grid = self._grid
        if pivot is None:
            image = grid.normalized(frozenset(map(move, self.cells)))
            return self._with(grid.shifted(image, grid.offset_of(self.cells)))
        around_origin = grid.shifted(self.cells, tuple(map(neg, pivot)))
        return self._with(grid.shifted(map(move, around_origin), pivot))

    def _with(self, cells: Iterable[Cell]) -> Shape:
        """A shape of other cells, which are known to be sound, on the same grid."""
        return unchecked_shape(cells, self._grid)

    def normalized(self) -> Shape:
        """The shape moved so that its bounding box starts at zero, or for triangles next to it."""
        return self._with(self._grid.normalized(self.cells))

    def canonical(self) -> Shape:
        """One fixed representative of the shape's moved, turned and mirrored forms."""
        if not self.cells:
            return self
        return self._with(self._grid.canonical(self.cells))

    def stacked(self, layers: int) -> Shape:
        """A solid with this flat shape as its footprint."""
        if self._grid.is_solid:
            raise InvalidValue("only a flat shape can be stacked, and this one has layers already")
        height = checks.integer(layers, "the number of layers", 1, limits.EXTENT)
        limits.at_most(height * len(self), limits.CELLS, "cells")
        cells = (cell for layer in range(height) for cell in lifted(self.cells, layer))
        return unchecked_shape(cells, in_layers(self._grid))

    def __or__(self, other: Shape) -> Shape:
        return self._combined(other, frozenset.union)

    def __and__(self, other: Shape) -> Shape:
        return self._combined(other, frozenset.intersection)

    def __sub__(self, other: Shape) -> Shape:
        return self._combined(other, frozenset.difference)

    def _combined(self, other: object, operation: Callable[..., frozenset[Cell]]) -> Shape:
        """The result of a set operation. An empty shape combines with a shape of any grid."""
        if not isinstance(other, Shape):
            return cast(Shape, NotImplemented)
        if self.cells and other.cells and self._grid is not other._grid:
            raise InvalidValue(
                f"shapes on the {self.dimension}D {self.grid} grid and the"
                f" {other.dimension}D {other.grid} grid cannot be combined"
            )
        cells = operation(self.cells, other.cells)
        limits.at_most(len(cells), limits.CELLS, "cells")
        if other.cells and not self.cells:
            return other._with(cells)
        return self._with(cells)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Shape):
            return NotImplemented
        return self._grid is other._grid and self.cells == other.cells

    def __hash__(self) -> int:
        # A frozenset remembers its hash, so this is quick however large the shape is.
        return hash((self.cells,))

    def __reduce__(self) -> tuple[Any, ...]:
        return Shape._of, (self.cells, *grid_entry(self._grid).values())  # Squares name no grid.

    def __iter__(self) -> Iterator[Cell]:
        return iter(sorted(self.cells))

    def __len__(self) -> int:
        return len(self.cells)

    def __contains__(self, cell: object) -> bool:
        return cell in self.cells

    def __str__(self) -> str:
        return grid_line.write(self._grid) + self._marks()

    def _marks(self) -> str:
        """The shape's picture, without a line that names its grid."""
        return lettered.write(lettered.marks_of(self.cells, self._grid), self._grid)

    def __repr__(self) -> str:
        """The Python that builds a small shape, or a summary of a large or empty one."""
        grid_name = grid_entry(self._grid).get("grid")  # Squares go without saying.
        size = self.size
        if not self.cells or math.prod(size) > _LARGEST_BOX_DRAWN:
            noun = f"{grid_name} cell" if grid_name else "cell"
            return f"<Shape: {plural(len(self), noun)} in {'x'.join(map(str, size))}>"
        text = _on_one_line(self._marks())
        grid_argument = f", grid={grid_name!r}" if grid_name else ""
        source = f"Shape.parse({text!r}{grid_argument})"
        # A picture does not say where the shape lies, so it is read back to see how far off it is.
        parsed_cells, _ = picture.read(text, grid_named(self.grid))
        offset = tuple(map(sub, min(self.cells), min(parsed_cells)))
        if any(offset):
            source += f".moved({offset})"
        return source


# A frozen class refuses assignment. These write into its slots, faster than `object.__setattr__`.
_set_cells, _set_grid, _set_grid_name = slot_setters(Shape, "cells", "_grid", "grid")


def _fill(shape: Shape, cells: frozenset[Cell], grid: Grid) -> None:
    _set_cells(shape, cells)
    _set_grid(shape, grid)
    _set_grid_name(shape, grid.name)


def unchecked_shape(cells: Iterable[Cell], grid: Grid | None = None) -> Shape:
    """A shape from cells that are known to be sound. With no `grid`, they are squares or cubes."""
    frozen = frozenset(cells)
    if grid is None:
        grid = grid_for(frozen)
    elif not frozen:
        grid = grid.layer  # An empty shape is always flat, so that it equals `Shape([])`.
    shape = object.__new__(Shape)
    _fill(shape, frozen, grid)
    return shape


def grid_of(shape: Shape) -> Grid:
    """The grid that the shape lies on."""
    return shape._grid


def allowed_offset(offset: Cell, grid: Grid) -> Cell:
    """Return the offset, or refuse it if it would make triangles point the other way."""
    if grid.class_of(offset) != 0:
        raise InvalidValue(
            f"on the {grid.name} grid the offset {brief(offset)} would make cells point the other"
            f" way; the nearest that does not is {brief(grid.anchor(offset))}"
        )
    return offset


def flat_grid_of(shape: Shape, ability: str) -> FlatGrid:
    """The grid of a flat shape. A solid is refused, as "only a flat shape" has the `ability`."""
    if shape._grid.is_solid:
        raise InvalidValue(f"only a flat shape {ability}, and this one has layers")
    return shape._grid.layer


def footprint_of(shape: Shape) -> Shape | None:
    """The flat shape that a solid is stacked from, or None unless its layers are all the same."""
    if not shape._grid.is_solid or shape._grid.has_offset_layers:
        return None
    flat = unchecked_shape(cell[1:] for cell in shape.cells)
    n_layers = shape.size[0]
    return flat if len(flat) * n_layers == len(shape) else None


def check_extent(shape: Shape, what: str) -> None:
    """Refuse a region or tile that is too wide to encode."""
    if max(shape.size) > limits.EXTENT:
        raise LimitExceeded(f"{what} is too wide: the limit on extent is {limits.EXTENT:,}")


def one_line(shape: Shape) -> str:
    """The shape's picture, with "/" between rows and "|" between layers."""
    return _on_one_line(str(shape))


def _on_one_line(text: str) -> str:
    return re.sub("\n=+\n?", "|", text).replace("\n", "/")
