"""Boards and decks."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from ubongo.base import checks, limits
from ubongo.base.errors import InvalidValue, UnknownName
from ubongo.base.names import NameMap, valid_name
from ubongo.base.wording import brief, plural, printable
from ubongo.grids.known import grid_entry

from .puzzle import Puzzle, check_region, unchecked_puzzle
from .shape import Drawable, Shape
from .tile import Tile, TileSet, as_tile_set, grid_of_tiles


@dataclass(frozen=True, init=False, repr=False)
class Board(Drawable):
    """One side of a board, such as B3: a region and its table.

    `rolls[n - 1]` holds the names of the tiles for roll n, and `tiles` is the set they come from.
    """

    name: str
    region: Shape
    rolls: tuple[tuple[str, ...], ...]
    tiles: TileSet

    def __init__(
        self,
        name: str,
        region: Shape,
        rolls: Iterable[Iterable[str]],
        tiles: Iterable[Tile] | Mapping[str, Tile],
    ) -> None:
        what = f"board {valid_name(name, 'board')!r}"
        box = as_tile_set(tiles)
        table = tuple(
            tuple(checks.listed(names, limits.TILE_COPIES, f"tiles of a roll of {what}"))
            for names in checks.listed(rolls, limits.ROLLS, f"rolls of {what}")
        )
        if not table:
            raise InvalidValue(f"{what} has no rolls")
        used: dict[str, Tile] = {}
        for roll, names in enumerate(table, 1):
            try:
                used |= {tile: box[tile] for tile in names}
            except UnknownName as error:
                raise UnknownName(f"{what}, roll {roll}: {error}") from None
        check_region(region, used.values())
        if not region:
            raise InvalidValue(f"the region of {what} is empty")
        vars(self).update(name=name, region=region, rolls=table, tiles=box)

    def puzzle(self, roll: int) -> Puzzle:
        """The task for a roll, counted from 1."""
        what = f"the roll for board {printable(self.name)}"
        roll = checks.integer(roll, what, 1, len(self.rolls))
        return unchecked_puzzle(self.region, [self.tiles[name] for name in self.rolls[roll - 1]])

    def __repr__(self) -> str:
        cells, rolls = plural(len(self.region), "cell"), plural(len(self.rolls), "roll")
        return f"<Board {printable(self.name)}: {cells}, {rolls}>"


@dataclass(frozen=True, init=False, repr=False)
class Deck(Drawable):
    """A tile set and boards, both as mappings by name. The boards are in play order."""

    tiles: TileSet
    boards: Mapping[str, Board]
    name: str

    def __init__(
        self,
        tiles: Iterable[Tile] | Mapping[str, Tile],
        boards: Iterable[Board] | Mapping[str, Board],
        name: str = "",
    ) -> None:
        box = as_tile_set(tiles)
        named: dict[str, Board] = {}
        values = boards.values() if isinstance(boards, Mapping) else boards
        for board in checks.listed(values, limits.BOARDS, "boards"):
            if checks.instance(board, Board, "a board").name in named:
                raise InvalidValue(f"two boards are named {board.name!r}")
            if board.tiles is not box and board.tiles != box:
                raise InvalidValue(f"board {board.name!r} has another tile set than its deck")
            named[board.name] = board
        if not named:
            raise InvalidValue("a deck needs at least one board")
        title = checks.instance(name, str, "a deck's name")
        vars(self).update(tiles=box, boards=NameMap("board", named.items()), name=title)

    def puzzle(self, board: str, roll: int) -> Puzzle:
        """The task for a board's name and a roll, counted from 1."""
        return self.boards[board].puzzle(roll)

    def tasks(self) -> Iterator[tuple[str, int]]:
        """Every board's name with each of its rolls, in play order."""
        for name, board in self.boards.items():
            for roll in range(1, len(board.rolls) + 1):
                yield name, roll

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the regions, tile shapes and rolls, but not of colours or spelling.

        Saved games hold it, so the recipe is fixed for good.
        """
        tiles = {
            name: [tile.moves, min(sorted(shape.cells) for shape in tile.orientations)]
            for name, tile in self.tiles.items()
        }
        boards = {
            name: [sorted(board.region.cells), [sorted(names) for names in board.rolls]]
            for name, board in self.boards.items()
        }
        content = [tiles, boards, *grid_entry(grid_of_tiles(self.tiles)).values()]
        text = json.dumps(content, sort_keys=True, separators=(",", ":"))
        return hashlib.sha256(text.encode()).hexdigest()

    def __repr__(self) -> str:
        name = f" {brief(self.name)}" if self.name else ""
        boards, tiles = plural(len(self.boards), "board"), plural(len(self.tiles), "tile")
        return f"<Deck{name}: {boards}, {tiles}>"
