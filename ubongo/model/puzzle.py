"""Puzzles: a region, and the tiles to cover it with."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any, SupportsIndex, cast

from ubongo.base import checks, limits
from ubongo.base.control import Control
from ubongo.base.errors import InvalidType, InvalidValue
from ubongo.base.slots import slot_setters
from ubongo.base.wording import brief, plural, printable
from ubongo.grids.grid import Cell

from .cells import as_cells
from .faults import Verdict, illegalities, judge
from .notation import code as codes
from .notation import lettered
from .numbering import Numbering
from .pictures import labels
from .pictures.drawing import Picture
from .placement import Placement, as_placements, unchecked_placement
from .shape import Drawable, Shape, check_extent, grid_of, unchecked_shape
from .spot_sets import NO_SPOTS, Spots, Starts, as_spots, fitting
from .tile import Supply, Tile, as_tiles, by_name, grid_of_tiles

_NO_CELLS = frozenset[Cell]()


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

    Every cover holds the `clues`, each of which uses one of the tiles or spares. A layout may list
    them or leave them out. The `optional` cells may stay empty. No cover holds a `banned`
    placement; one that sticks out of the region is dropped. A puzzle with clues or optional cells
    prints as a picture for `parse`.

    >>> Puzzle(Shape.parse("###/###"), [Tile("L", "#./##")] * 2)
    <Puzzle: 6 cells; tiles L*2>
    """

    __slots__ = ("_supplies", "banned", "clues", "optional", "region", "spares", "tiles")

    region: Shape
    tiles: tuple[Tile, ...]
    spares: tuple[Tile, ...]
    clues: tuple[Placement, ...]
    optional: frozenset[Cell]
    banned: Set[Placement]
    if TYPE_CHECKING:  # Not a field of the dataclass.
        _supplies: dict[str, Supply]

    def __init__(
        self,
        region: Shape,
        tiles: Iterable[Tile] | Mapping[str, Tile] = (),
        spares: Iterable[Tile] | Mapping[str, Tile] = (),
        *,
        clues: Iterable[Placement] = (),
        optional: Iterable[Sequence[int]] = (),
        banned: Iterable[Placement] = (),
    ) -> None:
        self._fill(region, as_tiles(tiles), as_tiles(spares, "spares"))
        check_region(region, (supply.tile for supply in self._supplies.values()))
        if any(type(rule) is not tuple or rule for rule in (clues, optional, banned)):
            bans = as_spots(banned, region, self._supplies, "banned")
            self._rule(as_placements(clues), as_cells(optional), bans)

    @classmethod
    def parse(
        cls,
        picture: str,
        tiles: Iterable[Tile] | Mapping[str, Tile],
        spares: Iterable[Tile] | Mapping[str, Tile] = (),
    ) -> Puzzle:
        """Read a picture as `Shape.parse` does, with `?` for an optional cell and names for clues.

        It is on the tiles' grid, and they include those of the clues. Long names are set in
        columns, and copies that touch are told apart as D, d, D2, D3: just as a cover prints.

        A name that is also a mark, such as X, is a clue where its cells have that tile's shape. If
        there are only clues and dots, and tiles still to lay, then the dots are the empty cells.
        """
        text = checks.instance(picture, str, "a picture")
        lists = as_tiles(tiles), as_tiles(spares, "spares")
        try:
            return drawn(text, *lists)
        except InvalidValue as error:
            error.args = (f"bad picture {brief(text)}: {error}",)
            raise

    def where(self, rule: Callable[[Placement], object]) -> Puzzle:
        """The puzzle, with a ban on every placement for which `rule(placement)` is false."""
        if not callable(rule):
            raise InvalidType(f"the rule must be a function of a placement, not {brief(rule)}")
        grid, cells, tried = grid_of(self.region), sorted(self.region.cells), 0
        banned = dict(bans_of(self).starts)
        for name, supply in self._supplies.items():
            for form, starts in fitting(supply.tile, cells, grid, Control()):
                limits.at_most(tried := tried + len(starts), limits.OPTIONS, "placements to judge")
                more = (
                    s for s in starts if not rule(unchecked_placement(name, grid.laid(form, s)))
                )
                banned[name, form] = banned.get((name, form), _NO_CELLS).union(more)
        return with_rules(self, self.clues, self.optional, banned)

    def remaining(self, placements: Iterable[Placement]) -> Puzzle:
        """The cells and tiles that a legal layout and the clues leave. Any other is an error."""
        laid = with_clues(self, as_placements(placements))
        self._check(laid, "the layout is")
        used = Counter(placement.tile for placement in laid)
        left: tuple[list[Tile], list[Tile]] = [], []
        for kept, tiles in zip(left, (self.tiles, self.spares), strict=True):
            for tile in tiles:
                used[tile.name] -= 1
                if used[tile.name] < 0:
                    kept.append(tile)
        cells = self.region.cells.difference(*(placement.cells for placement in laid))
        rest = Puzzle(unchecked_shape(cells, grid_of(self.region)), *left)
        rest._rule((), self.optional & cells, bans_of(self).inside(rest.region, rest._supplies))
        return rest

    def to_code(self) -> str:
        """The puzzle as short text that is safe in a URL, needs no deck and is read for ever."""
        tiles = [
            codes.Entry(tile.name, _drawing(tile.shape), tile.moves, tile.color, low, high - low)
            for tile, low, high in self._supplies.values()
        ]
        return codes.write(_drawing(self.region), tiles, numbered_rules(self))

    @classmethod
    def from_code(cls, code: str) -> Puzzle:
        """The puzzle that `to_code` wrote, with its tiles by name. A damaged code is refused."""
        drawing, entries, rules = codes.read(code)
        region, tiles, spares = Shape(drawing.cells, drawing.grid.name), [], []
        for name, drawing, moves, color, copies, spare in entries:
            tile = Tile(name, Shape(drawing.cells, drawing.grid.name), moves, color)
            tiles += [tile] * copies
            spares += [tile] * spare
        puzzle = cls(region, tiles, spares)
        if not rules:
            return puzzle
        numbers = Numbering(region, puzzle._supplies)
        optional, (clues, banned) = numbers.cells(rules[0]), map(numbers.placements, rules[1:])
        return cls(region, tiles, spares, clues=clues, optional=optional, banned=banned)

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
        _set_clues(self, ())
        _set_optional(self, _NO_CELLS)
        _set_banned(self, NO_SPOTS)

    def _rule(self, clues: tuple[Placement, ...], optional: frozenset[Cell], banned: Spots) -> None:
        if outside := optional - self.region.cells:
            raise InvalidValue(f"the optional cell {brief(min(outside))} is outside the region")
        _set_clues(self, clues)
        _set_optional(self, optional)
        _set_banned(self, banned)
        if clues:
            self._check(clues, "the clues are")

    def _check(self, laid: Sequence[Placement], subject: str) -> None:
        verdict = judge(self.region, self._supplies, laid, self.optional, self.banned)
        if faults := illegalities(verdict):
            raise InvalidValue(f"{subject} not legal: {Verdict(faults)}")

    @classmethod
    def _of(cls, plain: Puzzle, clues: Any, optional: frozenset[Cell], banned: Starts) -> Puzzle:
        """Stored pickles call this. A release that has no clues lacks it, and so refuses them."""
        return with_rules(plain, clues, optional, banned)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        if not has_rules(self):
            return super().__reduce_ex__(protocol)
        plain = Puzzle(self.region, self.tiles, self.spares)
        return Puzzle._of, (plain, self.clues, self.optional, bans_of(self).starts)

    def __getstate__(self) -> list[Any]:
        return [self.region, self.tiles, self.spares]

    def __setstate__(self, state: list[Any]) -> None:
        region, tiles, spares, *_ = state  # Older pickles hold the supplies too.
        self._fill(region, tiles, spares)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Puzzle):
            return NotImplemented
        ours, theirs = (
            (one.region, one._supplies, set(one.clues), one.optional, one.banned)
            for one in (self, other)
        )
        return ours == theirs

    def __hash__(self) -> int:
        return hash((self.region, *self._supplies.values(), frozenset(self.clues), self.optional))

    def __str__(self) -> str:
        return picture_of(self) if self.clues or self.optional else repr(self)

    def __repr__(self) -> str:
        parts = [plural(len(self.region), "cell"), f"tiles {_names(self.tiles)}"]
        parts += [f"spares {_names(self.spares)}"] * bool(self.spares)
        amounts = {"clue": self.clues, "optional cell": self.optional, "ban": self.banned}
        parts += [plural(len(some), noun) for noun, some in amounts.items() if some]
        return f"<Puzzle: {'; '.join(parts)}>"


_set_region, _set_tiles, _set_spares, _set_supplies = slot_setters(
    Puzzle, "region", "tiles", "spares", "_supplies"
)
_set_clues, _set_optional, _set_banned = slot_setters(Puzzle, "clues", "optional", "banned")


def picture_of(puzzle: Puzzle) -> str:
    """The text that `Puzzle.parse` reads."""
    grid = grid_of(puzzle.region)
    clues = labels.lettering(puzzle.clues, grid, chain(puzzle._supplies, labels.marks_on(grid)))
    marks = lettered.marks_of(puzzle.region.cells, grid)
    optional = dict.fromkeys(puzzle.optional, labels.OPTIONAL)
    return labels.write(marks | optional | clues, puzzle._supplies, grid)


def has_rules(puzzle: Puzzle) -> bool:
    """Whether it has clues, optional cells or bans."""
    return bool(puzzle.clues or puzzle.optional or puzzle.banned)


def bans_of(puzzle: Puzzle) -> Spots:
    return cast(Spots, puzzle.banned)


def with_rules(
    puzzle: Puzzle, clues: Iterable[Placement], optional: frozenset[Cell], banned: Starts
) -> Puzzle:
    """Its region and tiles with other rules. The bans must be places where their tiles fit."""
    ruled = object.__new__(Puzzle)
    ruled._fill(puzzle.region, puzzle.tiles, puzzle.spares, puzzle._supplies)
    ruled._rule(tuple(clues), optional, Spots(grid_of(puzzle.region), banned))
    return ruled


def with_clues(puzzle: Puzzle, laid: Sequence[Placement]) -> Sequence[Placement]:
    """The clues, and then the rest of a layout, whether it lists them or not."""
    if not puzzle.clues:
        return laid
    unseen, whole = set(puzzle.clues), list(puzzle.clues)
    for placement in laid:
        whole += [placement] * (placement not in unseen)
        unseen.discard(placement)
    return whole


def unlaid(puzzle: Puzzle) -> Puzzle:
    """What the clues leave."""
    return puzzle.remaining(()) if puzzle.clues else puzzle


def drawn(
    text: str,
    tiles: tuple[Tile, ...],
    spares: tuple[Tile, ...],
    *,
    lent: tuple[Tile, ...] = (),
    layers: int | None = None,
    names_are_clues: bool = False,
) -> Puzzle:
    """The puzzle in a picture. A flat one may be given `layers`.

    Of the `lent` tiles, it gains those that its clues need. With `names_are_clues`, no tile's name
    is ever taken for a mark.
    """
    grid = grid_of_tiles(by_name(tiles + spares + lent))
    lendable = _supplies((), lent)
    picture = Picture(text, grid, _supplies(tiles, spares), lendable, layers)
    cells, optional, clues = picture.with_every_name_a_clue() if names_are_clues else picture.read()
    if lent:
        laid = Counter(lendable[clue.tile].tile for clue in clues if clue.tile in lendable)
        borrowed = (laid & Counter(lent)) - Counter(tiles + spares)
        tiles += tuple(borrowed.elements())
    return Puzzle(Shape(cells, grid.name), tiles, spares, clues=clues, optional=optional)


def numbered_rules(puzzle: Puzzle) -> list[list[int]]:
    """The optional cells, the clues and the bans, as a code numbers them; or nothing."""
    if not has_rules(puzzle):
        return []
    numbers = Numbering(puzzle.region, puzzle._supplies)
    clues = as_spots(puzzle.clues, puzzle.region, puzzle._supplies, "clue")
    return [numbers.of_cells(puzzle.optional), *map(numbers.of_spots, (clues, bans_of(puzzle)))]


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
