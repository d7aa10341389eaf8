"""Tiles and sets of tiles."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, KeysView, Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from ubongo.base import checks, limits
from ubongo.base.arrays import Rows
from ubongo.base.errors import InvalidType, InvalidValue
from ubongo.base.names import NameMap, unknown, valid_name
from ubongo.base.wording import brief
from ubongo.grids.cubic import lifted
from ubongo.grids.grid import MOVES, Cell, FlatGrid, Form, Grid, Moves
from ubongo.grids.keys import keys_of
from ubongo.grids.known import in_layers
from ubongo.grids.square import SQUARE

from .colors import default_color, is_color, kept_apart
from .shape import Drawable, Shape, check_extent, grid_of, unchecked_shape

_KNOWN_CELLS = 1_000  # in the spots that a tile remembers
_FILL = "_fill"  # The attribute for a colour that a tile got from its set. Equality ignores it.


@dataclass(frozen=True, init=False, repr=False)
class Tile(Drawable):
    """A named shape, or a picture of squares such as "#./##", with the moves that it is allowed.

    `moves` is "flip" (turn and flip; the default), "rotate" (turn only) or "slide" (neither).
    `color` is "#rrggbb", "#rgb" or a CSS colour name. The shape is stored moved to the origin.

    >>> len(Tile("L", "#./#./##").orientations)
    8
    """

    name: str
    shape: Shape
    moves: Moves = "flip"
    color: str | None = None

    def __init__(
        self, name: str, shape: Shape | str, moves: Moves = "flip", color: str | None = None
    ) -> None:
        shape = Shape.parse(shape) if isinstance(shape, str) else shape
        what = f"tile {valid_name(name, 'tile')!r}"
        if not checks.instance(shape, Shape, f"the shape of {what}"):
            raise InvalidValue(f"{what} is empty: it needs at least one cell")
        limits.at_most(len(shape), limits.TILE_CELLS, f"cells in {what}")
        check_extent(shape, what)
        if not isinstance(moves, str) or moves not in MOVES:
            raise unknown("moves", moves, MOVES)
        if color is not None and not is_color(color):
            cause = f"must be like '#2c6dab' or 'teal', not {brief(color)}"
            raise InvalidValue(f"the colour of {what} {cause}")
        vars(self).update(name=name, shape=shape.normalized(), moves=moves, color=color)

    @cached_property
    def orientations(self) -> tuple[Shape, ...]:
        """The distinct ways the tile can lie in its own dimension, its own shape first."""
        return orientations_on(self, grid_of(self.shape))

    def orientations_in(self, dimension: int) -> tuple[Shape, ...]:
        """The distinct ways the tile can lie in the plane (2) or in space (3)."""
        own = self.shape.dimension
        wanted = checks.integer(dimension, f"the dimension for tile {self.name!r}", own, 3)
        if wanted == own:
            return self.orientations
        return orientations_on(self, in_layers(grid_of(self.shape)))

    @cached_property
    def _forms(self) -> dict[Grid, KeysView[Form]]:
        return {}

    @cached_property
    def _steps(self) -> dict[Grid, Rows]:
        return {}

    @cached_property
    def _known_spots(self) -> dict[frozenset[Cell], Grid]:
        return {}

    def __reduce__(self) -> tuple[type[Tile], tuple[object, ...], dict[str, str] | None]:
        arguments = (self.name, self.shape, self.moves, self.color)  # Leave the caches behind.
        return Tile, arguments, {_FILL: fill_of(self)} if _FILL in vars(self) else None

    def __repr__(self) -> str:
        moves = "" if self.moves == "flip" else f", moves={self.moves!r}"
        return f"Tile({self.name!r}, {self.shape!r}{moves})"


class Supply(NamedTuple):
    """A tile of a puzzle, and the least and most times that a cover uses it."""

    tile: Tile
    low: int
    high: int


def orientations_on(tile: Tile, grid: Grid) -> tuple[Shape, ...]:
    """The distinct ways the tile can lie on a grid: none, if it is solid and the grid flat."""
    distinct = dict.fromkeys(map(frozenset, _images(tile, grid)))
    return tuple(unchecked_shape(cells, grid) for cells in distinct)


def forms_on(tile: Tile, grid: Grid) -> KeysView[Form]:
    """The same orientations, in the same order, as a set of what `Grid.form` gives."""
    if (forms := tile._forms.get(grid)) is None:
        forms = tile._forms[grid] = dict.fromkeys(map(grid.form, _images(tile, grid))).keys()
    return forms


def steps_on(tile: Tile, grid: Grid) -> Rows:
    """The same forms as the rows of an array, with a key for each step from the first cell."""
    if (steps := tile._steps.get(grid)) is None:
        numbers = chain.from_iterable(chain.from_iterable(forms_on(tile, grid)))
        points = np.fromiter(numbers, np.int64).reshape(-1, len(tile.shape), grid.dimension)
        steps = tile._steps[grid] = keys_of(points - points[:, :1] if grid.classes > 1 else points)
    return steps


def lies_on(tile: Tile, cells: frozenset[Cell], grid: Grid) -> bool:
    """Whether the tile, moved as it is allowed, can lie on just these cells of a grid."""
    known = tile._known_spots  # Covers of one region have the same placements again and again.
    if known.get(cells) is grid:
        return True
    if grid.form(cells) not in (tile._forms.get(grid) or forms_on(tile, grid)):
        return False
    if len(known) * len(cells) < _KNOWN_CELLS:
        known[cells] = grid
    return True


def _images(tile: Tile, grid: Grid) -> Iterable[Form]:
    own = grid_of(tile.shape)
    if not grid.has_room_for(own):
        return ()
    cells = tile.shape.cells if own is grid else lifted(tile.shape.cells)
    return grid.images(cells, grid.allowed_by(tile.moves))


def fill_of(tile: Tile) -> str:
    """The colour that the tile is shown in."""
    return tile.color or vars(tile).get(_FILL) or default_color(tile.name)


def told_apart(tiles: Mapping[str, Tile], *, is_whole_set: bool) -> dict[str, Tile]:
    """Equal tiles, of which those with no colour of their own are shown unlike any other."""
    plain = [tile for tile in tiles.values() if tile.color is None]
    given = tuple(tile.color for tile in tiles.values() if tile.color is not None)
    fills = kept_apart(tuple(map(fill_of, plain)), given, is_whole_set)
    result = dict(tiles)
    for tile, fill in zip(plain, fills, strict=True):
        if fill != fill_of(tile):
            result[tile.name] = copy(tile)
            vars(result[tile.name])[_FILL] = fill
    return result


def any_solid(tiles: Mapping[str, Tile]) -> bool:
    """Whether some of the tiles need a region with layers."""
    return any(grid_of(tile.shape).is_solid for tile in tiles.values())


def grid_of_tiles(tiles: Mapping[str, Tile]) -> FlatGrid:
    """The grid that they share, or that of their layers."""
    return next((grid_of(tile.shape).layer for tile in tiles.values()), SQUARE)


def as_tiles(tiles: Iterable[Tile] | Mapping[str, Tile], what: str = "tiles") -> tuple[Tile, ...]:
    """Tiles from outside, checked. A tile set gives each of its copies."""
    if isinstance(tiles, TileSet):
        return tiles.pieces
    values = tiles.values() if isinstance(tiles, Mapping) else tiles
    result = tuple(checks.listed(values, limits.TILE_COPIES, what))
    for tile in result:
        if not isinstance(tile, Tile):
            raise InvalidType(f"the {what} must be Tile objects, not {brief(tile)}")
    return result


def by_name(tiles: Iterable[Tile]) -> dict[str, Tile]:
    """One tile for each name. Tiles that share a name must be copies of each other."""
    kinds: dict[str, Tile] = {}
    for tile in tiles:
        first = kinds.setdefault(tile.name, tile)
        if first is not tile and (
            first.moves != tile.moves or tile.shape not in first.orientations
        ):
            raise InvalidValue(f"two different tiles are named {tile.name!r}: {first}, {tile}")
    limits.at_most(len(kinds), limits.TILE_KINDS, "different tiles")
    if len(by_grid := {tile.shape.grid: name for name, tile in kinds.items()}) > 1:
        each = (f"tile {name!r} is on the {grid} grid" for grid, name in by_grid.items())
        raise InvalidValue(f"tiles must share a grid, but {' and '.join(each)}")
    return kinds


class TileSet(Drawable, NameMap[Tile]):
    """The tiles in a box: an immutable mapping from name to `Tile`.

    A tile that is listed several times has that many copies. Pass the set itself, or `pieces`, to
    include them: `values()` has each tile once.
    """

    def __init__(self, tiles: Iterable[Tile] | Mapping[str, Tile]) -> None:
        pieces = as_tiles(tiles)
        super().__init__("tile", told_apart(by_name(pieces), is_whole_set=True).items())
        self._copies = NameMap("tile", Counter(tile.name for tile in pieces).items())

    @property
    def copies(self) -> Mapping[str, int]:
        """How many copies there are of each tile."""
        return self._copies

    @property
    def pieces(self) -> tuple[Tile, ...]:
        """Every tile, repeated for each of its copies."""
        return tuple(chain.from_iterable(map(repeat, self.values(), self._copies.values())))

    def __eq__(self, other: object) -> bool:
        same_copies = not isinstance(other, TileSet) or self.copies == other.copies
        return same_copies and super().__eq__(other)

    __hash__ = NameMap.__hash__


def as_tile_set(tiles: Iterable[Tile] | Mapping[str, Tile]) -> TileSet:
    """Tiles from outside as a set. One that is a set already is not built again."""
    return tiles if isinstance(tiles, TileSet) else TileSet(tiles)
