"""Tiles and sets of tiles."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, KeysView, Mapping
from dataclasses import dataclass
from functools import cached_property

from ubongo._base import limits
from ubongo._base.errors import InvalidType, InvalidValue
from ubongo._base.names import NameMap, unknown, valid_name
from ubongo._grids import grid
from ubongo._grids.grid import Cell, Form, Moves

from .colors import is_color
from .shape import Drawable, Shape


@dataclass(frozen=True, repr=False)
class Tile(Drawable):
    """A named shape, with the moves that it is allowed.

    `moves` is "flip" (turn and flip), "rotate" (turn only) or "slide" (neither). `color` is
    "#rrggbb", "#rgb" or a CSS colour name. The shape is stored moved to the origin.
    """

    name: str
    shape: Shape
    moves: Moves = "flip"
    color: str | None = None

    def __post_init__(self) -> None:
        what = f"tile {valid_name(self.name, 'tile')!r}"
        limits.instance(self.shape, Shape, f"the shape of {what}")
        if not self.shape:
            raise InvalidValue(f"{what} is empty: it needs at least one cell")
        limits.at_most(len(self.shape), limits.TILE_CELLS, f"cells in {what}")
        self.shape._check_extent(what)
        if not isinstance(self.moves, str) or self.moves not in grid.MOVES:
            raise unknown("moves", self.moves, grid.MOVES)
        if self.color is not None and not is_color(self.color):
            raise InvalidValue(
                f"the colour of {what} must be like '#2c6dab' or 'teal',"
                f" not {limits.brief(self.color)}"
            )
        object.__setattr__(self, "shape", self.shape.normalized())

    @cached_property
    def orientations(self) -> tuple[Shape, ...]:
        """The distinct ways the tile can lie in its own dimension, its own shape first."""
        return _orientations(self.shape.cells, self.moves, self.shape.dimension)

    def orientations_in(self, dimension: int) -> tuple[Shape, ...]:
        """The distinct ways the tile can lie in the plane (2) or in space (3)."""
        own = self.shape.dimension
        wanted = limits.integer(dimension, f"the dimension for tile {self.name!r}", own, 3)
        return self.orientations if wanted == own else self._orientations_in_space

    @cached_property
    def _is_solid(self) -> bool:
        return self.shape.dimension == 3

    @cached_property
    def _orientations_in_space(self) -> tuple[Shape, ...]:
        return _orientations(frozenset(grid.lifted(self.shape.cells)), self.moves, 3)

    @cached_property
    def _anchored(self) -> dict[int, KeysView[Form]]:
        return {}

    def _forms(self, dimension: int) -> KeysView[Form]:
        """The orientations as `grid.anchored` gives them: a set, in a fixed order."""
        if dimension not in self._anchored:
            shapes = () if self._is_solid and dimension == 2 else self.orientations_in(dimension)
            forms = (grid.anchored(shape.cells) for shape in shapes)
            self._anchored[dimension] = dict.fromkeys(forms).keys()
        return self._anchored[dimension]

    def _lies_on(self, cells: frozenset[Cell], dimension: int) -> bool:
        """Whether the tile, moved as it is allowed, can lie on just these cells."""
        forms = self._anchored.get(dimension) or self._forms(dimension)
        return bool(cells) and grid.anchored(cells) in forms

    def __reduce__(self) -> tuple[type[Tile], tuple[object, ...]]:
        return Tile, (self.name, self.shape, self.moves, self.color)  # Leave the caches behind.

    def __repr__(self) -> str:
        moves = "" if self.moves == "flip" else f", moves={self.moves!r}"
        return f"Tile({self.name!r}, {self.shape!r}{moves})"


def _orientations(cells: frozenset[Cell], moves: Moves, dimension: int) -> tuple[Shape, ...]:
    images = grid.images(cells, grid.allowed_by(moves, dimension))
    return tuple(map(Shape._of, dict.fromkeys(map(frozenset, images))))


def as_tiles(tiles: Iterable[Tile] | Mapping[str, Tile], what: str = "tiles") -> tuple[Tile, ...]:
    """Tiles from outside, checked. A tile set gives each of its copies."""
    if isinstance(tiles, TileSet):
        return tiles.pieces
    values = tiles.values() if isinstance(tiles, Mapping) else tiles
    result = tuple(limits.listed(values, limits.TILE_COPIES, what))
    for tile in result:
        if not isinstance(tile, Tile):
            raise InvalidType(f"the {what} must be Tile objects, not {limits.brief(tile)}")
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
    return kinds


class TileSet(NameMap[Tile]):
    """The tiles in a box: an immutable mapping from name to `Tile`.

    A tile that is listed several times has that many copies. Pass the set itself, or `pieces`, to
    include them: `values()` has each tile once.
    """

    def __init__(self, tiles: Iterable[Tile] | Mapping[str, Tile]) -> None:
        pieces = as_tiles(tiles)
        super().__init__("tile", by_name(pieces).items())
        self._copies = NameMap("tile", Counter(tile.name for tile in pieces).items())

    @property
    def copies(self) -> Mapping[str, int]:
        """How many copies there are of each tile."""
        return self._copies

    @property
    def pieces(self) -> tuple[Tile, ...]:
        """Every tile, repeated for each of its copies."""
        return tuple(tile for name, tile in self.items() for _ in range(self._copies[name]))

    @property
    def _has_solids(self) -> bool:
        return any(tile._is_solid for tile in self.values())

    def __eq__(self, other: object) -> bool:
        same_copies = not isinstance(other, TileSet) or self.copies == other.copies
        return same_copies and super().__eq__(other)

    __hash__ = NameMap.__hash__


def as_tile_set(tiles: Iterable[Tile] | Mapping[str, Tile]) -> TileSet:
    """Tiles from outside as a set. One that is a set already is not built again."""
    return tiles if isinstance(tiles, TileSet) else TileSet(tiles)
