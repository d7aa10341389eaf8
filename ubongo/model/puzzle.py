"""Puzzles: a region, and the tiles to cover it with.

A puzzle may also have *rules*, which are its clues, optional cells and bans. Most have none, and an
audit builds them by the thousand. So every puzzle is first made plain, by `Puzzle._fill`, and only
one that has rules pays for `Puzzle._set_rules` and its checks.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

from ubongo.base import checks, limits
from ubongo.base.control import Control
from ubongo.base.errors import InvalidType, InvalidValue
from ubongo.base.slots import slot_setters
from ubongo.base.wording import brief, plural, printable
from ubongo.grids.grid import Cell, Grid, GridName
from ubongo.grids.known import grid_named

from .cells import as_cells
from .faults import Verdict, illegalities, judge
from .notation import code as codes
from .notation import grid_line, lettered
from .numbering import Numbering
from .pictures import labels
from .pictures.drawing import Picture
from .placement import Placement, as_placements, unchecked_placement
from .shape import Drawable, Shape, check_extent, grid_of, unchecked_shape
from .spot_sets import NO_SPOTS, Spots, Starts, as_spots, fitting
from .tile import Supply, Tile, as_tiles, by_name, grid_of_tiles, on_grid

_NO_CELLS: frozenset[Cell] = frozenset()
_LONGEST_LIST_OF_NAMES = 50  # characters, in a puzzle's repr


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
    if TYPE_CHECKING:  # This slot is hidden from the dataclass, so that it is not a field.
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
        if _is_given(clues) or _is_given(optional) or _is_given(banned):
            bans = as_spots(banned, region, self._supplies, "banned")
            self._set_rules(as_placements(clues), as_cells(optional), bans)

    @classmethod
    def parse(
        cls,
        picture: str,
        tiles: Iterable[Tile] | Mapping[str, Tile],
        spares: Iterable[Tile] | Mapping[str, Tile] = (),
        *,
        grid: GridName | None = None,
    ) -> Puzzle:
        """Read a picture as `Shape.parse` does, with `?` for an optional cell and names for clues.

        The picture is on the grid of the tiles, unless `grid` or a first line such as
        `grid: sphere` names another. The tiles must include those of the clues. Long names are set
        in columns, and copies that touch are told apart as D, d, D2, D3: just as a cover prints.

        A name that is also a mark, such as X, is a clue where its cells have that tile's shape. If
        there are only clues and dots, and tiles still to lay, then the dots are the empty cells.
        """
        text = checks.instance(picture, str, "a picture")
        checked_tiles = as_tiles(tiles)
        checked_spares = as_tiles(spares, "spares")
        named = None if grid is None else grid_named(grid)
        try:
            return puzzle_from_picture(text, checked_tiles, checked_spares, grid=named)
        except InvalidValue as error:
            # The error itself is reworded, so that it keeps its class, such as `LimitExceeded`.
            error.args = (f"bad picture {brief(text)}: {error}",)
            raise

    @classmethod
    def unlimited(cls, region: Shape, tiles: Iterable[Tile] | Mapping[str, Tile]) -> Puzzle:
        """The puzzle with any number of copies of each tile: as many spares as its area could hold.

        >>> count(Puzzle.unlimited(Shape.box(1, 4), [Tile("D", "##"), Tile("O", "#")]))
        5
        """
        kinds = by_name(as_tiles(tiles)).values()
        check_region(region, kinds)
        spares = (tile for tile in kinds for _ in range(len(region) // len(tile.shape)))
        return cls(region, spares=spares)

    def where(self, rule: Callable[[Placement], object]) -> Puzzle:
        """The puzzle, with a ban on every placement for which `rule(placement)` is false."""
        if not callable(rule):
            raise InvalidType(f"the rule must be a function of a placement, not {brief(rule)}")
        grid = grid_of(self.region)
        cells = sorted(self.region.cells)
        banned = dict(bans_of(self).starts)
        n_judged = 0
        for name, supply in self._supplies.items():
            for form, starts in fitting(supply.tile, cells, grid, Control()):
                n_judged += len(starts)
                limits.at_most(n_judged, limits.OPTIONS, "placements to judge")
                refused = [
                    start
                    for start in starts
                    if not rule(unchecked_placement(name, grid.laid(form, start)))
                ]
                banned[name, form] = banned.get((name, form), _NO_CELLS).union(refused)
        return with_rules(self, self.clues, self.optional, banned)

    def remaining(self, placements: Iterable[Placement]) -> Puzzle:
        """The puzzle that is left after the clues and a layout. An illegal layout is an error."""
        laid = with_clues(self, as_placements(placements))
        self._check_legal(laid, "the layout is")
        tiles, spares = self._unused(laid)
        cells = self.region.cells.difference(*(placement.cells for placement in laid))
        rest = Puzzle(unchecked_shape(cells, grid_of(self.region)), tiles, spares)
        bans = bans_of(self).inside(rest.region, rest._supplies)
        rest._set_rules((), self.optional & cells, bans)
        return rest

    def _unused(self, laid: Iterable[Placement]) -> tuple[list[Tile], list[Tile]]:
        """The tiles and the spares that a layout leaves. It uses a spare only when it must."""
        to_take = Counter(placement.tile for placement in laid)

        def left_of(tiles: tuple[Tile, ...]) -> list[Tile]:
            left = []
            for tile in tiles:
                if to_take[tile.name] > 0:
                    to_take[tile.name] -= 1
                else:
                    left.append(tile)
            return left

        tiles_left = left_of(self.tiles)
        spares_left = left_of(self.spares)
        return tiles_left, spares_left

    def to_code(self) -> str:
        """The puzzle as a short text that is safe in a URL.

        The code needs no deck, and every later release reads it.
        """
        tiles = [
            codes.CodedTile(tile.name, _coded(tile.shape), tile.moves, tile.color, low, high - low)
            for tile, low, high in self._supplies.values()
        ]
        return codes.write(codes.CodedPuzzle(_coded(self.region), tiles, numbered_rules(self)))

    @classmethod
    def from_code(cls, code: str) -> Puzzle:
        """The puzzle that `to_code` wrote, its tiles sorted by name. A damaged code is refused."""
        coded = codes.read(code)
        region = _decoded(coded.region)
        tiles = []
        spares = []
        for entry in coded.tiles:
            tile = Tile(entry.name, _decoded(entry.shape), entry.moves, entry.color)
            tiles += [tile] * entry.copies
            spares += [tile] * entry.spares
        plain = cls(region, tiles, spares)
        if not coded.rules:
            return plain
        numbering = Numbering(region, plain._supplies)
        optional, clues, banned = coded.rules
        return cls(
            region,
            tiles,
            spares,
            optional=numbering.cells(optional),
            clues=numbering.placements(clues),
            banned=numbering.placements(banned),
        )

    def _fill(
        self,
        region: Shape,
        tiles: tuple[Tile, ...],
        spares: tuple[Tile, ...],
        supplies: dict[str, Supply] | None = None,
    ) -> None:
        """Set every slot of a new puzzle, with no rules. Its `supplies` may be known already."""
        _set_region(self, region)
        _set_tiles(self, tiles)
        _set_spares(self, spares)
        _set_supplies(self, supplies or _count_supplies(tiles, spares))
        _set_clues(self, ())
        _set_optional(self, _NO_CELLS)
        _set_banned(self, NO_SPOTS)

    def _set_rules(
        self, clues: tuple[Placement, ...], optional: frozenset[Cell], banned: Spots
    ) -> None:
        """Give rules to a new puzzle, and check that its optional cells and clues are legal."""
        if outside := optional - self.region.cells:
            raise InvalidValue(f"the optional cell {brief(min(outside))} is outside the region")
        _set_clues(self, clues)
        _set_optional(self, optional)
        _set_banned(self, banned)
        if clues:
            self._check_legal(clues, "the clues are")

    def _check_legal(self, laid: Sequence[Placement], subject: str) -> None:
        """Refuse a layout with any fault but being unfinished. The error begins with `subject`."""
        verdict = judge(self.region, self._supplies, laid, self.optional, self.banned)
        if faults := illegalities(verdict):
            raise InvalidValue(f"{subject} not legal: {Verdict(faults)}")

    def __getstate__(self) -> list[Any]:
        bans = bans_of(self).starts
        return [self.region, self.tiles, self.spares, self.clues, self.optional, bans]

    def __setstate__(self, state: list[Any]) -> None:
        region, tiles, spares, *rules = state
        self._fill(region, tiles, spares)
        if len(rules) < 3:  # A state from before 0.2.0 has no rules, though it may have supplies.
            return
        clues, optional, bans = rules
        self._set_rules(clues, optional, Spots(grid_of(region), bans))

    @classmethod
    def _of(cls, plain: Puzzle, clues: Any, optional: frozenset[Cell], banned: Starts) -> Puzzle:
        """Only pickles from before 0.2.0 call this: it is how they stored a puzzle with rules."""
        return with_rules(plain, clues, optional, banned)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Puzzle):
            return NotImplemented
        return self._essence() == other._essence()

    def _essence(self) -> tuple[object, ...]:
        """What equality compares: everything but the order of the tiles and the clues."""
        return self.region, self._supplies, set(self.clues), self.optional, self.banned

    def __hash__(self) -> int:
        # The bans are left out, since hashing them would build a placement for each.
        return hash((self.region, *self._supplies.values(), frozenset(self.clues), self.optional))

    def __str__(self) -> str:
        return picture_of(self) if self.clues or self.optional else repr(self)

    def __repr__(self) -> str:
        parts = [plural(len(self.region), "cell"), f"tiles {_list_of_names(self.tiles)}"]
        if self.spares:
            parts.append(f"spares {_list_of_names(self.spares)}")
        if self.clues:
            parts.append(plural(len(self.clues), "clue"))
        if self.optional:
            parts.append(plural(len(self.optional), "optional cell"))
        if self.banned:
            parts.append(plural(len(self.banned), "ban"))
        return f"<Puzzle: {'; '.join(parts)}>"


# A frozen class refuses assignment. These write into its slots, faster than `object.__setattr__`.
_set_region, _set_tiles, _set_spares = slot_setters(Puzzle, "region", "tiles", "spares")
_set_supplies, _set_clues = slot_setters(Puzzle, "_supplies", "clues")
_set_optional, _set_banned = slot_setters(Puzzle, "optional", "banned")


# What other modules need of a puzzle


def supplies_of(puzzle: Puzzle) -> Mapping[str, Supply]:
    """The supply of each of the puzzle's different tiles, in the order of their names."""
    return puzzle._supplies


def bans_of(puzzle: Puzzle) -> Spots:
    """The puzzle's `banned` placements, as the `Spots` that they always are."""
    return cast(Spots, puzzle.banned)


def with_clues(puzzle: Puzzle, laid: Sequence[Placement]) -> Sequence[Placement]:
    """The puzzle's clues and then the rest of a layout, which may or may not list the clues.

    A clue that the layout lists twice stays in it twice, so that the verifier sees the overlap.
    """
    if not puzzle.clues:
        return laid
    whole = list(puzzle.clues)
    unlisted_clues = set(puzzle.clues)
    for placement in laid:
        if placement in unlisted_clues:
            unlisted_clues.remove(placement)
        else:
            whole.append(placement)
    return whole


def without_clues(puzzle: Puzzle) -> Puzzle:
    """The puzzle that is left once the clues, their cells and their tiles are taken away."""
    return puzzle.remaining(()) if puzzle.clues else puzzle


# Other ways to make one


def with_rules(
    puzzle: Puzzle, clues: Iterable[Placement], optional: frozenset[Cell], banned: Starts
) -> Puzzle:
    """A puzzle with the same region and tiles, and these rules in place of its own.

    The bans are not checked, and must be places where their tiles fit.
    """
    ruled = object.__new__(Puzzle)
    ruled._fill(puzzle.region, puzzle.tiles, puzzle.spares, puzzle._supplies)
    ruled._set_rules(tuple(clues), optional, Spots(grid_of(puzzle.region), banned))
    return ruled


def unchecked_puzzle(region: Shape, tiles: Iterable[Tile]) -> Puzzle:
    """A puzzle without spares or rules, from parts that are known to be sound."""
    puzzle = object.__new__(Puzzle)
    puzzle._fill(region, tuple(tiles), ())
    return puzzle


def unchecked_puzzles(
    tiles: Mapping[str, Tile], tasks: Iterable[tuple[Shape, Sequence[str]]]
) -> Iterator[Puzzle]:
    """An `unchecked_puzzle` for each task, which is a region and the names of its tiles.

    Most tasks have no tile twice. Those share one `Supply` for each tile, and skip the counting.
    """
    single_supplies = {name: Supply(tile, 1, 1) for name, tile in tiles.items()}
    for region, names in tasks:
        chosen = tuple([tiles[name] for name in names])
        supplies = {name: single_supplies[name] for name in sorted(names)}
        has_copies = len(supplies) < len(names)
        puzzle = object.__new__(Puzzle)
        puzzle._fill(region, chosen, (), None if has_copies else supplies)
        yield puzzle


def check_region(region: Shape, tiles: Iterable[Tile]) -> None:
    """Refuse a region that is not a shape, is too wide, or is on another grid than a tile needs."""
    checks.instance(region, Shape, "the region")
    check_extent(region, "the region")
    if not region:
        return  # An empty shape is always flat, but it may be what is left of a solid.
    grid = grid_of(region)
    for tile in tiles:
        tile_grid = grid_of(tile.shape)
        if tile_grid is grid or grid.has_room_for(tile_grid):  # The first test saves a call.
            continue
        if tile_grid.layer is grid and tile_grid.name == grid.name:
            cause = "is solid, but the region is flat; give the region layers"
        else:
            cause = f"is {on_grid(tile_grid)}, but the region {on_grid(grid)}"
        raise InvalidValue(f"tile {tile.name!r} {cause}")


def _is_given(argument: object) -> bool:
    """Whether an argument is other than its default of `()`. It may be an array or an iterator."""
    return type(argument) is not tuple or len(argument) > 0


def _count_supplies(tiles: tuple[Tile, ...], spares: tuple[Tile, ...]) -> dict[str, Supply]:
    """The supply of each different tile, in the order of their names."""
    kinds = by_name(tiles + spares)
    # Plain loops over a few tiles are quicker than making a `Counter`.
    low = dict.fromkeys(kinds, 0)
    for tile in tiles:
        low[tile.name] += 1
    high = low.copy()
    for tile in spares:
        high[tile.name] += 1
    return {name: Supply(kinds[name], low[name], high[name]) for name in sorted(kinds)}


# A puzzle as text


def picture_of(puzzle: Puzzle) -> str:
    """The puzzle's region, optional cells and clues, as a picture that `Puzzle.parse` reads."""
    grid = grid_of(puzzle.region)
    taken = [*puzzle._supplies, *labels.marks_on(grid)]
    by_cell = lettered.marks_of(puzzle.region.cells, grid)
    by_cell |= dict.fromkeys(puzzle.optional, labels.OPTIONAL)
    by_cell |= labels.lettering(puzzle.clues, grid, taken)
    return labels.write(by_cell, puzzle._supplies, grid)


def puzzle_from_picture(
    text: str,
    tiles: tuple[Tile, ...],
    spares: tuple[Tile, ...],
    *,
    grid: Grid | None = None,
    lent: tuple[Tile, ...] = (),
    layers: int | None = None,
    names_are_clues: bool = False,
) -> Puzzle:
    """The puzzle that a picture shows. A flat picture is repeated on `layers`, if that is given.

    It is on the `grid`, or else on that of the tiles, unless its first line names one.

    The `lent` tiles, such as the rest of a box, join the puzzle only if its clues need them. With
    `names_are_clues`, no tile's name is ever taken for a mark.
    """
    grid, text = grid_line.read(text, grid or grid_of_tiles(by_name(tiles + spares + lent)))
    lendable = _count_supplies((), lent)
    picture = Picture(text, grid, _count_supplies(tiles, spares), lendable, layers)
    cells, optional, clues = picture.with_every_name_a_clue() if names_are_clues else picture.read()
    if lent:
        needed = Counter(lendable[clue.tile].tile for clue in clues if clue.tile in lendable)
        available = needed & Counter(lent)
        borrowed = available - Counter(tiles + spares)
        tiles += tuple(borrowed.elements())
    return Puzzle(Shape(cells, grid.name), tiles, spares, clues=clues, optional=optional)


def numbered_rules(puzzle: Puzzle) -> list[list[int]]:
    """The numbers of the optional cells, the clues and the bans; or no lists, if there are none."""
    if not (puzzle.clues or puzzle.optional or puzzle.banned):
        return []
    numbering = Numbering(puzzle.region, puzzle._supplies)
    clues = as_spots(puzzle.clues, puzzle.region, puzzle._supplies, "clue")
    return [
        numbering.of_cells(puzzle.optional),
        numbering.of_spots(clues),
        numbering.of_spots(bans_of(puzzle)),
    ]


def _coded(shape: Shape) -> codes.CodedShape:
    return codes.CodedShape(grid_of(shape), shape.origin, shape.size, cells=shape)


def _decoded(coded: codes.CodedShape) -> Shape:
    return Shape(coded.cells, coded.grid.name)


def _list_of_names(tiles: Iterable[Tile]) -> str:
    """The tiles' names for a repr, such as "A D*2"."""
    copies = Counter(tile.name for tile in tiles)
    words = [name if number == 1 else f"{name}*{number}" for name, number in copies.items()]
    text = " ".join(words) or "none"
    if len(text) > _LONGEST_LIST_OF_NAMES:
        text = text[: _LONGEST_LIST_OF_NAMES - len("...")] + "..."
    return printable(text)
