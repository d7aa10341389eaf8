"""Puzzles: a region, and the tiles to cover it with."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ubongo._base import checks
from ubongo._base.errors import InvalidValue
from ubongo._base.wording import plural, printable

from .faults import Verdict, illegalities, judge
from .notation import code as codes
from .placement import Placement, as_placements
from .shape import Drawable, Shape, check_extent, grid_of, unchecked_shape
from .slots import slot_setters
from .tile import Supply, Tile, as_tiles, by_name


def check_region(region: Shape, tiles: Iterable[Tile]) -> None:
    """Refuse a region that is not a shape, is too wide, or has no room for a tile's grid."""
    check_extent(checks.instance(region, Shape, "the region"), "the region")
    grid = grid_of(region)
    for tile in tiles if region else ():
        if (own := grid_of(tile.shape)) is not grid and not grid.has_room_for(own):
            if own.layer is not grid.layer:
                cause = f"is on the {own.name} grid, but the region on the {grid.name} grid"
                raise InvalidValue(f"tile {tile.name!r} {cause}")
            raise InvalidValue(
                f"tile {tile.name!r} is solid, but the region is flat; give the region layers"
            )


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Puzzle(Drawable):
    """A region and the tiles to cover it with.

    Every one of `tiles` must be used; `spares` may be used or left over. A tile that is listed
    twice is two interchangeable copies. The order of the lists plays no part in equality.
    """

    __slots__ = ("_supplies", "region", "spares", "tiles")

    region: Shape
    tiles: tuple[Tile, ...]
    spares: tuple[Tile, ...]
    if TYPE_CHECKING:  # Not a field of the dataclass.
        _supplies: dict[str, Supply]

    def __init__(
        self,
        region: Shape,
        tiles: Iterable[Tile] | Mapping[str, Tile] = (),
        spares: Iterable[Tile] | Mapping[str, Tile] = (),
    ) -> None:
        self._fill(region, as_tiles(tiles), as_tiles(spares, "spares"))
        check_region(region, (supply.tile for supply in self._supplies.values()))

    def remaining(self, placements: Iterable[Placement]) -> Puzzle:
        """The cells and tiles that a legal layout leaves. Any other is an `InvalidValue`."""
        laid = as_placements(placements)
        if faults := illegalities(judge(self.region, self._supplies, laid)):
            raise InvalidValue(f"the layout is not legal: {Verdict(faults)}")
        used = Counter(placement.tile for placement in laid)
        left: tuple[list[Tile], list[Tile]] = [], []
        for kept, tiles in zip(left, (self.tiles, self.spares), strict=True):
            for tile in tiles:
                used[tile.name] -= 1
                if used[tile.name] < 0:
                    kept.append(tile)
        cells = self.region.cells.difference(*(placement.cells for placement in laid))
        return Puzzle(unchecked_shape(cells, grid_of(self.region)), *left)

    def to_code(self) -> str:
        """The puzzle as short text that is safe in a URL, needs no deck and is read for ever."""
        tiles = [
            codes.Entry(tile.name, _drawing(tile.shape), tile.moves, tile.color, low, high - low)
            for tile, low, high in self._supplies.values()
        ]
        return codes.write(_drawing(self.region), tiles)

    @classmethod
    def from_code(cls, code: str) -> Puzzle:
        """The puzzle that `to_code` wrote, with its tiles by name. A damaged code is refused."""
        drawing, entries = codes.read(code)
        region, tiles, spares = Shape(drawing.cells, drawing.grid.name), [], []
        for name, drawing, moves, color, copies, spare in entries:
            tile = Tile(name, Shape(drawing.cells, drawing.grid.name), moves, color)
            tiles += [tile] * copies
            spares += [tile] * spare
        return cls(region, tiles, spares)

    def _fill(
        self,
        region: Shape,
        tiles: tuple[Tile, ...],
        spares: tuple[Tile, ...],
        supplies: dict[str, Supply] | None = None,
    ) -> None:
        _set_region(self, region)
        _set_tiles(self, tiles)
        _set_spares(self, spares)
        _set_supplies(self, supplies or _supplies(tiles, spares))

    def __getstate__(self) -> list[Any]:
        return [self.region, self.tiles, self.spares]

    def __setstate__(self, state: list[Any]) -> None:
        region, tiles, spares, *_ = state  # Older pickles hold the supplies too.
        self._fill(region, tiles, spares)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Puzzle):
            return NotImplemented
        return (self.region, self._supplies) == (other.region, other._supplies)

    def __hash__(self) -> int:
        return hash((self.region, *self._supplies.values()))

    def __repr__(self) -> str:
        spares = f"; spares {_names(self.spares)}" if self.spares else ""
        return f"<Puzzle: {plural(len(self.region), 'cell')}; tiles {_names(self.tiles)}{spares}>"


_set_region, _set_tiles, _set_spares, _set_supplies = slot_setters(
    Puzzle, "region", "tiles", "spares", "_supplies"
)


def unchecked_puzzle(region: Shape, tiles: Iterable[Tile]) -> Puzzle:
    """A puzzle without spares, from parts that are known to be sound."""
    puzzle = object.__new__(Puzzle)
    puzzle._fill(region, tuple(tiles), ())
    return puzzle


def unchecked_puzzles(
    tiles: Mapping[str, Tile], tasks: Iterable[tuple[Shape, Sequence[str]]]
) -> Iterator[Puzzle]:
    """The same for each region and selection of tiles by name. They share what they can."""
    single = {name: Supply(tile, 1, 1) for name, tile in tiles.items()}
    for region, names in tasks:
        puzzle, supplies = object.__new__(Puzzle), {name: single[name] for name in sorted(names)}
        all_single = len(supplies) == len(names)
        puzzle._fill(
            region, tuple([tiles[name] for name in names]), (), supplies if all_single else None
        )
        yield puzzle


def _drawing(shape: Shape) -> codes.Drawing:
    return codes.Drawing(grid_of(shape), shape.origin, shape.size, shape)


def _supplies(tiles: tuple[Tile, ...], spares: tuple[Tile, ...]) -> dict[str, Supply]:
    kinds = by_name(tiles + spares)
    low, high = dict.fromkeys(kinds, 0), dict.fromkeys(kinds, 0)
    for tile in tiles:
        low[tile.name] += 1
    for tile in tiles + spares:
        high[tile.name] += 1
    return {name: Supply(kinds[name], low[name], high[name]) for name in sorted(kinds)}


def supplies_of(puzzle: Puzzle) -> Mapping[str, Supply]:
    """The puzzle's different tiles, in the order of their names."""
    return puzzle._supplies


def _names(tiles: Iterable[Tile]) -> str:
    copies = Counter(tile.name for tile in tiles)
    text = " ".join(name if n == 1 else f"{name}*{n}" for name, n in copies.items()) or "none"
    return printable(text if len(text) <= 50 else text[:47] + "...")
