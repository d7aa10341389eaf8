"""Shapes: immutable sets of cells."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import sub
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ubongo._base import limits
from ubongo._base.errors import InvalidType, InvalidValue, LimitExceeded
from ubongo._base.names import plural
from ubongo._grids import grid
from ubongo._grids import outline as _outline
from ubongo._grids.grid import Cell

from . import picture

_COORDINATE_BITS = 1024  # Keeps every coordinate printable.


def _as_cell(value: Any) -> Cell:
    if not isinstance(value, tuple | list) and getattr(value, "ndim", None) != 1:
        raise InvalidType(f"a cell is (row, col) or (layer, row, col), not {limits.brief(value)}")
    if len(value) not in grid.DIMENSIONS:
        raise InvalidValue(f"a cell has 2 or 3 coordinates, not {limits.brief(value)}")
    cell = tuple([x if type(x) is int else limits.integer(x, "a coordinate") for x in value])
    limits.at_most(max(map(int.bit_length, cell)), _COORDINATE_BITS, "bits in a coordinate")
    return cell


def as_flat_cell(value: Sequence[int], what: str) -> Cell:
    """A `(row, col)` from outside, checked."""
    cell = _as_cell(value)
    if len(cell) != 2:
        raise InvalidValue(f"{what} must be (row, col), not {limits.brief(cell)}")
    return cell


def _are_plain(cells: list[Any]) -> bool:
    """Whether these are sound cells as they stand: the usual case, tested in bulk."""
    if set(map(type, cells)) != {tuple} or not set(map(len, cells)) <= set(grid.DIMENSIONS):
        return False
    numbers = list(chain.from_iterable(cells))
    return (
        set(map(type, numbers)) == {int} and max(map(int.bit_length, numbers)) <= _COORDINATE_BITS
    )


def as_cells(cells: Iterable[Sequence[int]], limit: int = limits.CELLS) -> frozenset[Cell]:
    """Cells from outside, checked: whole numbers, and all of one dimension."""
    listed: list[Any] = limits.listed(cells, limit, "cells")
    result = frozenset(listed if _are_plain(listed) else map(_as_cell, listed))
    if len(set(map(len, result))) > 1:
        flat, solid = (min(cell for cell in result if len(cell) == n) for n in grid.DIMENSIONS)
        raise InvalidValue(f"the cells differ in dimension: {flat} is flat and {solid} is solid")
    return result


def as_bits(matrix: ArrayLike, dimensions: Sequence[int]) -> NDArray[np.bool_]:
    """A matrix of zeros and ones from outside, checked."""
    try:
        array = np.asarray(matrix)
    except ValueError:
        raise InvalidValue("the rows of the matrix differ in length") from None
    if array.shape == (0,):
        array = array.reshape(0, 0)
    if array.ndim not in dimensions:
        wanted = " or ".join(map(str, dimensions))
        raise InvalidValue(f"the matrix must have {wanted} dimensions, not {array.ndim}")
    ones: NDArray[np.bool_] = array == 1
    wrong = ~ones & (array != 0)
    if wrong.any():
        at = tuple(map(int, np.unravel_index(wrong.argmax(), array.shape)))
        found = limits.brief(array.item(at))
        raise InvalidValue(f"the matrix must hold only zeros and ones, but has {found} at {at}")
    return ones


class Drawable:
    """A value that a notebook shows as a picture."""

    __slots__ = ()

    def _repr_svg_(self: Any) -> str:
        from ubongo._render import to_svg

        return to_svg(self)


@dataclass(frozen=True, slots=True, init=False, repr=False)
class Shape(Drawable):
    """An immutable set of cells: `(row, col)`, or `(layer, row, col)` in three dimensions.

    A shape keeps its position: two shapes are equal when they have the very same cells.
    """

    cells: frozenset[Cell]

    def __init__(self, cells: Iterable[Sequence[int]]) -> None:
        object.__setattr__(self, "cells", as_cells(cells))

    @classmethod
    def _of(cls, cells: Iterable[Cell]) -> Shape:
        """A shape from cells that are known to be sound."""
        shape = object.__new__(cls)
        object.__setattr__(shape, "cells", frozenset(cells))
        return shape

    @classmethod
    def parse(cls, text: str) -> Shape:
        """Read a picture of `#` and `.`. A newline or `/` ends a row, `|` or `===` a layer."""
        cells, mistakes = picture.read(limits.instance(text, str, "a picture"))
        if mistakes:
            causes = "; ".join(mistake.cause for mistake in mistakes[:5])
            raise InvalidValue(f"bad picture {limits.brief(text)}: {causes}")
        return cls._of(cells)

    @classmethod
    def from_matrix(cls, matrix: ArrayLike) -> Shape:
        """The cells where nested lists or a numpy array hold a one."""
        bits = as_bits(matrix, grid.DIMENSIONS)
        limits.at_most(int(np.count_nonzero(bits)), limits.CELLS, "cells")
        return cls._of(map(tuple, np.argwhere(bits).tolist()))

    def to_matrix(self) -> NDArray[np.int8]:
        """Zeros and ones over the bounding box, whose corner is `origin`."""
        limits.at_most(math.prod(self.size), limits.GRID_CELLS, "cells in a matrix")
        matrix = np.zeros(self.size, np.int8)
        for cell in self.normalized().cells:
            matrix[cell] = 1
        return matrix

    @classmethod
    def from_xy(cls, points: Iterable[Sequence[int]]) -> Shape:
        """The shape with a cell at each `(x, y)` or `(x, y, z)`: column, row and layer."""
        return cls._of(point[::-1] for point in as_cells(points))

    def to_xy(self) -> list[tuple[int, ...]]:
        """The cells in reading order, as `(x, y)` or `(x, y, z)`. `y` grows downwards."""
        return [cell[::-1] for cell in self]

    def outline(self) -> tuple[tuple[tuple[tuple[int, int], ...], ...], ...]:
        """A polygon for each connected part of a flat shape: its outer ring, then its holes.

        A ring lists `(x, y)` corners, clockwise on a screen for an outer ring and anticlockwise
        for a hole. Cells that touch only at a corner are not joined, so no ring touches itself.
        """
        self._check_flat("has an outline")
        return _outline.polygons(self.cells)

    @property
    def dimension(self) -> int:
        """2 for a flat shape, 3 for a solid one."""
        return len(next(iter(self.cells), (0, 0)))

    @property
    def origin(self) -> Cell:
        """The corner of the bounding box: the least coordinate on each axis."""
        return grid.bounding_box(self.cells)[0]

    @property
    def size(self) -> tuple[int, ...]:
        """The extent of the bounding box along each axis."""
        return grid.bounding_box(self.cells)[1]

    @property
    def is_connected(self) -> bool:
        """Whether the shape is in one piece."""
        return len(grid.components(self.cells)) <= 1

    def moved(self, offset: Sequence[int]) -> Shape:
        """The shape with the offset added to each cell."""
        step = _as_cell(offset)
        if self.cells and len(step) != self.dimension:
            raise InvalidValue(f"the offset {step} must have {self.dimension} coordinates")
        return Shape._of(grid.moved(self.cells, step))

    def turned(self, turns: int = 1, *, about: Sequence[int] | None = None) -> Shape:
        """A flat shape after clockwise quarter turns; a negative number turns it the other way.

        The cell `about` stays where it is. Without one, `origin` does.
        """
        self._check_flat("can be turned in place")
        cos, sin = ((1, 0), (0, 1), (-1, 0), (0, -1))[limits.integer(turns, "the turns") % 4]
        return self._mapped(lambda row, col: (cos * row + sin * col, cos * col - sin * row), about)

    def flipped(self, *, about: Sequence[int] | None = None) -> Shape:
        """A flat shape with left and right swapped.

        The cell `about` stays where it is. Without one, `origin` does.
        """
        self._check_flat("can be flipped in place")
        return self._mapped(lambda row, col: (row, -col), about)

    def _mapped(self, move: Callable[[int, int], Cell], about: Sequence[int] | None) -> Shape:
        image = Shape._of(move(*cell) for cell in self.cells)
        if about is None:
            return image.normalized().moved(self.origin)
        pivot = as_flat_cell(about, "the cell to turn or flip about")
        return Shape._of(grid.moved(image.cells, tuple(map(sub, pivot, move(*pivot)))))

    def normalized(self) -> Shape:
        """The shape moved so that its bounding box starts at zero."""
        origin = self.origin
        return Shape._of(grid.moved(self.cells, tuple(-x for x in origin))) if any(origin) else self

    def canonical(self) -> Shape:
        """One fixed representative of the shape's moved, turned and mirrored forms."""
        if not self.cells:
            return self
        return Shape._of(min(map(sorted, grid.images(self.cells, grid.symmetries(self.dimension)))))

    def stacked(self, layers: int) -> Shape:
        """A solid with this flat shape as its footprint."""
        if self.dimension != 2:
            raise InvalidValue("only a flat shape can be stacked, and this one has layers already")
        height = limits.integer(layers, "the number of layers", 1, limits.EXTENT)
        limits.at_most(height * len(self), limits.CELLS, "cells")
        return Shape._of(cell for layer in range(height) for cell in grid.lifted(self.cells, layer))

    def _check_flat(self, ability: str) -> None:
        if self.dimension != 2:
            raise InvalidValue(f"only a flat shape {ability}, and this one has layers")

    def _check_extent(self, what: str) -> None:
        if max(self.size) > limits.EXTENT:
            raise LimitExceeded(f"{what} is too wide: the limit on extent is {limits.EXTENT:,}")

    def _one_line(self, origin: Cell | None = None) -> str:
        text = picture.write(dict.fromkeys(self.cells, "#"), origin)
        return re.sub("\n=+\n?", "|", text).replace("\n", "/")

    def __reduce__(self) -> tuple[Any, ...]:
        return Shape._of, (self.cells,)  # Much quicker than the default for slots.

    def __iter__(self) -> Iterator[Cell]:
        return iter(sorted(self.cells))

    def __len__(self) -> int:
        return len(self.cells)

    def __contains__(self, cell: object) -> bool:
        return cell in self.cells

    def __str__(self) -> str:
        return picture.write(dict.fromkeys(self.cells, "#"))

    def __repr__(self) -> str:
        origin, size = grid.bounding_box(self.cells)
        if not self.cells or math.prod(size) > 64:
            return f"<Shape: {plural(len(self), 'cell')} in {'x'.join(map(str, size))}>"
        return f"Shape.parse({self._one_line()!r})" + (f".moved({origin})" if any(origin) else "")
