"""Tiles and sets of tiles.

A tile's *orientations* are the distinct ways in which it can lie. They are needed in three guises,
always in the same order: `orientations_on` gives shapes, for users; `forms_on` gives forms, to test
a placement quickly; and `steps_on` gives an array, to find all placements at once. Each takes a
grid, since a flat tile has more orientations in a solid region than in a flat one.

One tile serves thousands of puzzles, so it remembers its forms and steps once they are worked out.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, KeysView, Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from ubongo.base import checks, limits
from ubongo.base.arrays import Rows
from ubongo.base.errors import InvalidType, InvalidValue
from ubongo.base.names import NameMap, unknown, valid_name
from ubongo.base.wording import brief
from ubongo.grids.cubic import CUBIC, lifted
from ubongo.grids.grid import MOVES, Cell, Form, Grid, Moves
from ubongo.grids.keys import keys_of
from ubongo.grids.known import BY_NAME, in_layers
from ubongo.grids.square import SQUARE

from .colors import default_color, is_color, kept_apart
from .shape import Drawable, Shape, check_extent, grid_of, unchecked_shape

# A tile remembers placements that it was verified on, until they have this many cells in all. That
# trades a little memory for each tile against working out their forms again: see `lies_on`.
_MOST_CELLS_REMEMBERED = 1_000

# A tile with no colour may get one from its set, in an attribute of this name: see
# `with_distinct_fills`. It is no field of the dataclass, so equality ignores it. Stored pickles
# hold the name.
_FILL = "_fill"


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
        if isinstance(shape, str):
            shape = Shape.parse(shape)
        what = f"tile {valid_name(name, 'tile')!r}"
        checks.instance(shape, Shape, f"the shape of {what}")
        if not shape:
            raise InvalidValue(f"{what} is empty: it needs at least one cell")
        limits.at_most(len(shape), limits.TILE_CELLS, f"cells in {what}")
        check_extent(shape, what)
        check_moves(moves)
        if color is not None and not is_color(color):
            cause = f"must be like '#2c6dab' or 'teal', not {brief(color)}"
            raise InvalidValue(f"the colour of {what} {cause}")
        # A frozen class refuses assignment, so the fields go straight into its dictionary.
        vars(self).update(name=name, shape=shape.normalized(), moves=moves, color=color)

    @cached_property
    def orientations(self) -> tuple[Shape, ...]:
        """The distinct ways the tile can lie in its own dimension, its own shape first."""
        return orientations_on(self, grid_of(self.shape))

    def orientations_in(self, dimension: int) -> tuple[Shape, ...]:
        """The distinct ways the tile can lie in the plane (2) or in space (3)."""
        what = f"the dimension for tile {self.name!r}"
        wanted = checks.integer(dimension, what, self.shape.dimension, 3)
        if wanted == self.shape.dimension:
            return self.orientations
        return orientations_on(self, in_layers(grid_of(self.shape)))

    @cached_property
    def _forms(self) -> dict[Grid, KeysView[Form]]:
        """What `forms_on` has worked out so far."""
        return {}

    @cached_property
    def _steps(self) -> dict[Grid, Rows]:
        """What `steps_on` has worked out so far."""
        return {}

    @cached_property
    def _verified(self) -> dict[frozenset[Cell], Grid]:
        """The cells that `lies_on` has found to be right for this tile, and the grid of each."""
        return {}

    def __reduce__(self) -> tuple[type[Tile], tuple[object, ...], dict[str, str] | None]:
        """A pickle or a copy keeps the colour that a set gave the tile, but not the caches."""
        arguments = (self.name, self.shape, self.moves, self.color)
        state = {_FILL: fill_of(self)} if _FILL in vars(self) else None
        return Tile, arguments, state

    def __repr__(self) -> str:
        moves = "" if self.moves == "flip" else f", moves={self.moves!r}"
        return f"Tile({self.name!r}, {self.shape!r}{moves})"


class Supply(NamedTuple):
    """A tile of a puzzle, and the least and most times that a cover uses it."""

    tile: Tile
    low: int
    high: int


def check_moves(moves: object) -> None:
    """Refuse anything but "flip", "rotate" or "slide"."""
    if not isinstance(moves, str) or moves not in MOVES:
        raise unknown("moves", moves, MOVES)


# Orientations


def orientations_on(tile: Tile, grid: Grid) -> tuple[Shape, ...]:
    """The distinct ways the tile can lie on a grid: none, if it is solid and the grid flat."""
    distinct = dict.fromkeys(map(frozenset, _images(tile, grid)))
    return tuple(unchecked_shape(cells, grid) for cells in distinct)


def forms_on(tile: Tile, grid: Grid) -> KeysView[Form]:
    """The form of each of the tile's orientations. A dictionary's keys serve as an ordered set."""
    forms = tile._forms.get(grid)
    if forms is None:
        forms = dict.fromkeys(map(grid.form, _images(tile, grid))).keys()
        tile._forms[grid] = forms
    return forms


def steps_on(tile: Tile, grid: Grid) -> Rows:
    """An array with a row for each of the tile's forms, and a *step* for each of its cells.

    A step is what must be added to the key of the form's first cell to get the key of that cell.
    `grids/keys.py` explains keys.
    """
    steps = tile._steps.get(grid)
    if steps is None:
        cells = chain.from_iterable(forms_on(tile, grid))
        coordinates = np.fromiter(chain.from_iterable(cells), np.int64)
        points = coordinates.reshape(-1, len(tile.shape), grid.dimension)  # By form, cell and axis.
        if grid.classes > 1:  # On other grids every form begins at the origin already.
            points = points - points[:, :1]
        steps = keys_of(points)
        tile._steps[grid] = steps
    return steps


def lies_on(tile: Tile, cells: frozenset[Cell], grid: Grid) -> bool:
    """Whether the tile, moved as it is allowed, can lie on just these cells of a grid.

    The verifier asks this for every placement of every cover. The covers of one region have the
    same placements again and again, so the tile remembers those that were right.
    """
    verified = tile._verified
    if verified.get(cells) is grid:
        return True
    forms = tile._forms.get(grid) or forms_on(tile, grid)  # Looking first saves a call.
    if grid.form(cells) not in forms:
        return False
    if len(verified) * len(cells) < _MOST_CELLS_REMEMBERED:
        verified[cells] = grid
    return True


def _images(tile: Tile, grid: Grid) -> Iterable[Form]:
    """The tile's cells in each way that its moves allow. A symmetric tile has repeats."""
    tile_grid = grid_of(tile.shape)
    if not grid.has_room_for(tile_grid):
        return ()
    cells = tile.shape.cells if tile_grid is grid else lifted(tile.shape.cells)
    return grid.orientations(cells, tile.moves)


# Colours


def fill_of(tile: Tile) -> str:
    """The colour that the tile is shown in: its own, or else its set's choice, or its name's."""
    return tile.color or vars(tile).get(_FILL) or default_color(tile.name)


def with_distinct_fills(tiles: Mapping[str, Tile], *, is_whole_set: bool) -> dict[str, Tile]:
    """The tiles, such that none without a colour of its own is shown too like another.

    A tile that needs another colour is replaced by a copy, which has it and is equal to the tile.
    """
    uncolored = [tile for tile in tiles.values() if tile.color is None]
    wishes = tuple(map(fill_of, uncolored))
    given = tuple(tile.color for tile in tiles.values() if tile.color is not None)
    fills = kept_apart(wishes, given, is_whole_set)
    result = dict(tiles)
    for tile, wish, fill in zip(uncolored, wishes, fills, strict=True):
        if fill != wish:
            recolored = copy(tile)
            vars(recolored)[_FILL] = fill
            result[tile.name] = recolored
    return result


# Several tiles


def any_solid(tiles: Mapping[str, Tile]) -> bool:
    """Whether some of the tiles need a region with layers."""
    return any(grid_of(tile.shape).is_solid for tile in tiles.values())


def grid_of_tiles(tiles: Mapping[str, Tile]) -> Grid:
    """The grid that the tiles share, by its name: so cubes give that of squares, as no tiles do.

    Flat squares may be among balls, and then it is the grid of balls.
    """
    names = (tile.shape.grid for tile in tiles.values())
    return BY_NAME[next((name for name in names if name != SQUARE.name), SQUARE.name)]


def as_tiles(tiles: Iterable[Tile] | Mapping[str, Tile], what: str = "tiles") -> tuple[Tile, ...]:
    """A user's tiles, checked. A tile set gives each of its copies. An error calls them `what`."""
    if isinstance(tiles, TileSet):
        return tiles.pieces
    values = tiles.values() if isinstance(tiles, Mapping) else tiles
    listed = tuple(checks.listed(values, limits.TILE_COPIES, what))
    for tile in listed:
        if not isinstance(tile, Tile):
            raise InvalidType(f"the {what} must be Tile objects, not {brief(tile)}")
    return listed


def by_name(tiles: Iterable[Tile]) -> dict[str, Tile]:
    """The first tile of each name. Those that share a name must be copies, and all share a grid."""
    kinds: dict[str, Tile] = {}
    for tile in tiles:
        first = kinds.setdefault(tile.name, tile)
        if tile is first:
            continue
        if tile.moves != first.moves or tile.shape not in first.orientations:
            raise InvalidValue(f"two different tiles are named {tile.name!r}: {first}, {tile}")
    limits.at_most(len(kinds), limits.TILE_KINDS, "different tiles")
    name_by_grid = {grid_of(tile.shape): name for name, tile in kinds.items()}
    if len(name_by_grid) > 1:
        _check_one_has_room_for_all(name_by_grid)
    return kinds


def _check_one_has_room_for_all(name_by_grid: Mapping[Grid, str]) -> None:
    """Refuse the grids of some tiles, each with one tile's name, unless a region could take all."""
    if not any(all(map(grid.has_room_for, name_by_grid)) for grid in name_by_grid):
        examples = [f"tile {name!r} is {on_grid(grid)}" for grid, name in name_by_grid.items()]
        raise InvalidValue(f"tiles must share a grid, but {' and '.join(examples)}")


def on_grid(grid: Grid) -> str:
    """Words that say which grid a shape is on, to follow "is" in a message."""
    return "made of cubes" if grid is CUBIC else f"on the {grid.name} grid"


class TileSet(Drawable, NameMap[Tile]):
    """The tiles in a box: an immutable mapping from name to `Tile`.

    A tile that is listed several times has that many copies. Pass the set itself, or `pieces`, to
    include them: `values()` has each tile once.
    """

    def __init__(self, tiles: Iterable[Tile] | Mapping[str, Tile]) -> None:
        pieces = as_tiles(tiles)
        kinds = with_distinct_fills(by_name(pieces), is_whole_set=True)
        super().__init__("tile", kinds.items())
        copies = Counter(tile.name for tile in pieces)
        self._copies = NameMap("tile", copies.items())

    @property
    def copies(self) -> Mapping[str, int]:
        """How many copies there are of each tile."""
        return self._copies

    @property
    def pieces(self) -> tuple[Tile, ...]:
        """Every tile, repeated for each of its copies."""
        pieces: list[Tile] = []
        for tile, copies in zip(self.values(), self._copies.values(), strict=True):
            pieces += [tile] * copies
        return tuple(pieces)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, TileSet) and self.copies != other.copies:
            return False
        return super().__eq__(other)

    __hash__ = NameMap.__hash__  # A class that defines `__eq__` does not inherit this.


def as_tile_set(tiles: Iterable[Tile] | Mapping[str, Tile]) -> TileSet:
    """A user's tiles as a `TileSet`. One that is a `TileSet` already is not built again."""
    return tiles if isinstance(tiles, TileSet) else TileSet(tiles)
