"""Puzzles, placements and covers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from operator import attrgetter
from typing import TypeAlias, overload

from ubongo._base import limits
from ubongo._base.errors import InvalidType, InvalidValue
from ubongo._base.names import plural, printable, valid_name
from ubongo._grids import grid
from ubongo._grids.grid import Cell

from . import picture
from .shape import Drawable, Shape, as_cells
from .tile import Tile, as_tiles, by_name

Supply: TypeAlias = tuple[Tile, int, int]  # A tile, and the least and most times a cover uses it.


def check_region(region: Shape, tiles: Iterable[Tile]) -> None:
    """Refuse a region that is not a shape, is too wide, or is flat while a tile is solid."""
    limits.instance(region, Shape, "the region")._check_extent("the region")
    if region and region.dimension == 2:
        for tile in tiles:
            if tile.shape.dimension == 3:
                raise InvalidValue(
                    f"tile {tile.name!r} is solid, but the region is flat; give the region layers"
                )


@dataclass(frozen=True, slots=True, init=False, repr=False, eq=False)
class Puzzle(Drawable):
    """A region and the tiles to cover it with.

    Every one of `tiles` must be used; `spares` may be used or left over. A tile that is listed
    twice is two interchangeable copies. The order of the lists plays no part in equality.
    """

    region: Shape
    tiles: tuple[Tile, ...]
    spares: tuple[Tile, ...]
    _supplies: dict[str, Supply] = field(init=False)

    def __init__(
        self,
        region: Shape,
        tiles: Iterable[Tile] | Mapping[str, Tile] = (),
        spares: Iterable[Tile] | Mapping[str, Tile] = (),
    ) -> None:
        self._fill(region, as_tiles(tiles), as_tiles(spares, "spares"))
        check_region(region, (tile for tile, _, _ in self._supplies.values()))

    @classmethod
    def _of(cls, region: Shape, tiles: tuple[Tile, ...]) -> Puzzle:
        """A puzzle from parts that are known to be sound."""
        puzzle = object.__new__(cls)
        puzzle._fill(region, tiles, ())
        return puzzle

    def _fill(self, region: Shape, tiles: tuple[Tile, ...], spares: tuple[Tile, ...]) -> None:
        supplies = {tile.name: (tile, 1, 1) for tile in sorted(tiles, key=attrgetter("name"))}
        if spares or len(supplies) < len(tiles) or len(tiles) > limits.TILE_KINDS:
            kinds = by_name(tiles + spares)
            low, extra = (Counter(tile.name for tile in some) for some in (tiles, spares))
            supplies = {n: (kinds[n], low[n], low[n] + extra[n]) for n in sorted(kinds)}
        object.__setattr__(self, "region", region)
        object.__setattr__(self, "tiles", tiles)
        object.__setattr__(self, "spares", spares)
        object.__setattr__(self, "_supplies", supplies)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Puzzle):
            return NotImplemented
        return (self.region, self._supplies) == (other.region, other._supplies)

    def __hash__(self) -> int:
        return hash((self.region, *self._supplies.values()))

    def __repr__(self) -> str:
        spares = f"; spares {_names(self.spares)}" if self.spares else ""
        return f"<Puzzle: {plural(len(self.region), 'cell')}; tiles {_names(self.tiles)}{spares}>"


def _names(tiles: Iterable[Tile]) -> str:
    copies = Counter(tile.name for tile in tiles)
    text = " ".join(name if n == 1 else f"{name}*{n}" for name, n in copies.items()) or "none"
    return printable(text if len(text) <= 50 else text[:47] + "...")


@dataclass(frozen=True, slots=True, init=False, repr=False)
class Placement:
    """One tile, by name, on particular cells."""

    tile: str
    cells: frozenset[Cell]

    def __init__(self, tile: str | Tile, cells: Iterable[Sequence[int]]) -> None:
        name = tile.name if isinstance(tile, Tile) else valid_name(tile, "tile")
        object.__setattr__(self, "tile", name)
        object.__setattr__(self, "cells", as_cells(cells, limits.TILE_CELLS))

    @classmethod
    def _of(cls, tile: str, cells: Iterable[Cell]) -> Placement:
        """A placement from parts that are known to be sound."""
        placement = object.__new__(cls)
        _set_tile(placement, tile)
        _set_cells(placement, frozenset(cells))
        return placement

    @property
    def shape(self) -> Shape:
        """The cells as a shape, for their outline, matrix or `(x, y)` list."""
        return Shape._of(self.cells)

    def moved(self, offset: Sequence[int]) -> Placement:
        """The placement with the offset added to each cell."""
        return Placement._of(self.tile, self.shape.moved(offset).cells)

    def turned(self, turns: int = 1, *, about: Sequence[int] | None = None) -> Placement:
        """The placement turned in place, as by `Shape.turned`, whatever its tile may do."""
        return Placement._of(self.tile, self.shape.turned(turns, about=about).cells)

    def flipped(self, *, about: Sequence[int] | None = None) -> Placement:
        """The placement flipped in place, as by `Shape.flipped`, whatever its tile may do."""
        return Placement._of(self.tile, self.shape.flipped(about=about).cells)

    def __repr__(self) -> str:
        shown = ", ".join(map(str, sorted(self.cells)[:8]))
        return f"Placement({self.tile!r}, [{shown}{', ...' if len(self.cells) > 8 else ''}])"


# Results hold many placements, and the slots' setters are twice as fast as `object.__setattr__`.
_set_tile, _set_cells = vars(Placement)["tile"].__set__, vars(Placement)["cells"].__set__


def as_placements(placements: Iterable[Placement]) -> tuple[Placement, ...]:
    """A layout from outside, checked for its types and size but not for its geometry."""
    if type(placements) is Cover:
        return placements.placements
    result = tuple(limits.listed(placements, limits.TILE_COPIES, "placements"))
    for placement in result:
        if not isinstance(placement, Placement):
            raise InvalidType(
                f"a layout holds Placement objects, not {limits.brief(placement)};"
                " from_data(list[Placement], data) reads their JSON form"
            )
    limits.at_most(sum([len(p.cells) for p in result]), 2 * limits.CELLS, "cells in a layout")
    return result


@dataclass(frozen=True, slots=True, init=False, repr=False, eq=False)
class Cover(Drawable, Sequence[Placement]):
    """Placements that solve a puzzle. It prints as a lettered picture.

    Covers with the same placements are equal. Building one checks nothing: that is `verify`'s job.
    """

    puzzle: Puzzle
    placements: tuple[Placement, ...]

    def __init__(self, puzzle: Puzzle, placements: Iterable[Placement]) -> None:
        object.__setattr__(self, "puzzle", limits.instance(puzzle, Puzzle, "the puzzle"))
        object.__setattr__(self, "placements", as_placements(placements))

    @classmethod
    def _of(cls, puzzle: Puzzle, placements: Iterable[Placement]) -> Cover:
        """A cover from parts that are known to be sound."""
        cover = object.__new__(cls)
        object.__setattr__(cover, "puzzle", puzzle)
        object.__setattr__(cover, "placements", tuple(placements))
        return cover

    @overload
    def __getitem__(self, index: int) -> Placement: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Placement, ...]: ...
    def __getitem__(self, index: int | slice) -> Placement | tuple[Placement, ...]:
        return self.placements[index]

    def __iter__(self) -> Iterator[Placement]:
        return iter(self.placements)

    def __len__(self) -> int:
        return len(self.placements)

    def __bool__(self) -> bool:
        return True  # So `if solve(puzzle):` holds for the empty cover of an empty region too.

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Cover):
            return NotImplemented
        return frozenset(self.placements) == frozenset(other.placements)

    def __hash__(self) -> int:
        return hash(frozenset(self.placements))

    def __str__(self) -> str:
        return picture.write(lettering(self.placements))

    def __repr__(self) -> str:
        return f"<Cover: {plural(len(self), 'tile')} on {plural(len(self.puzzle.region), 'cell')}>"


def lettering(placements: Sequence[Placement]) -> dict[Cell, str]:
    """Each cell's label: its tile's name. Copies that touch are told apart as D, d, D2, D3..."""
    names = {printable(placement.tile) for placement in placements}
    labels: dict[Cell, str] = {}
    for placement in sorted(placements, key=lambda p: sorted(p.cells)):
        name = printable(placement.tile)
        near = {labels.get(other) for cell in placement.cells for other in grid.neighbours(cell)}
        variants = chain([name.swapcase()], (f"{name}{n}" for n in count(2)))
        choices = chain([name], (variant for variant in variants if variant not in names))
        labels |= dict.fromkeys(placement.cells, next(c for c in choices if c not in near))
    return labels
