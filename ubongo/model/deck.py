"""Boards and decks: the puzzles of a game.

A player has a board and rolls a die. The board's table says which tiles to take for that roll, and
covering its region with them is the player's *task*.
"""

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
from ubongo.grids.grid import Grid
from ubongo.grids.known import grid_entry

from .puzzle import Puzzle, check_region, unchecked_puzzle
from .shape import Drawable, Shape, grid_of
from .tile import Tile, TileSet, as_tile_set, grid_of_tiles, on_grid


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
        table = _as_table(rolls, what)
        check_region(region, _tiles_used(table, box, what))
        if not region:
            raise InvalidValue(f"the region of {what} is empty")
        # A frozen class refuses assignment, so the fields go straight into its dictionary.
        vars(self).update(name=name, region=region, rolls=table, tiles=box)

    def puzzle(self, roll: int) -> Puzzle:
        """The task for a roll, counted from 1."""
        what = f"the roll for board {printable(self.name)}"
        roll = checks.integer(roll, what, 1, len(self.rolls))
        tiles = [self.tiles[name] for name in self.rolls[roll - 1]]
        return unchecked_puzzle(self.region, tiles)

    def __repr__(self) -> str:
        cells = plural(len(self.region), "cell")
        rolls = plural(len(self.rolls), "roll")
        return f"<Board {printable(self.name)}: {cells}, {rolls}>"


def _as_table(rolls: Iterable[Iterable[str]], what: str) -> tuple[tuple[str, ...], ...]:
    """A user's table of rolls, checked for its size. An error calls the board `what`."""
    table = tuple(
        tuple(checks.listed(names, limits.TILE_COPIES, f"tiles of a roll of {what}"))
        for names in checks.listed(rolls, limits.ROLLS, f"rolls of {what}")
    )
    if not table:
        raise InvalidValue(f"{what} has no rolls")
    return table


def _tiles_used(table: Iterable[Iterable[str]], box: TileSet, what: str) -> Iterable[Tile]:
    """Each tile that the table names, once. A name that the box lacks is an error."""
    used: dict[str, Tile] = {}
    for roll, names in enumerate(table, 1):
        try:
            used |= {name: box[name] for name in names}
        except UnknownName as error:
            raise UnknownName(f"{what}, roll {roll}: {error}") from None
    return used.values()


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
            checks.instance(board, Board, "a board")
            if board.name in named:
                raise InvalidValue(f"two boards are named {board.name!r}")
            # Boards usually share the very same set, and comparing two sets is slow.
            if board.tiles is not box and board.tiles != box:
                raise InvalidValue(f"board {board.name!r} has another tile set than its deck")
            named[board.name] = board
        if not named:
            raise InvalidValue("a deck needs at least one board")
        checks.instance(name, str, "a deck's name")
        _check_one_solid_grid(box, named.values())
        vars(self).update(tiles=box, boards=NameMap("board", named.items()), name=name)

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
        tiles = {}
        for name, tile in self.tiles.items():
            # The least orientation is the same whichever way round the tile was drawn.
            least_orientation = min(sorted(shape.cells) for shape in tile.orientations)
            tiles[name] = [tile.moves, least_orientation]
        boards = {}
        for name, board in self.boards.items():
            rolls = [sorted(names) for names in board.rolls]
            boards[name] = [sorted(board.region.cells), rolls]
        grid_name_if_any = grid_entry(grid_of_deck(self)).values()  # Squares have none.
        content = [tiles, boards, *grid_name_if_any]
        text = json.dumps(content, sort_keys=True, separators=(",", ":"))
        return hashlib.sha256(text.encode()).hexdigest()

    def __repr__(self) -> str:
        name = f" {brief(self.name)}" if self.name else ""
        boards = plural(len(self.boards), "board")
        tiles = plural(len(self.tiles), "tile")
        return f"<Deck{name}: {boards}, {tiles}>"


def grid_of_deck(deck: Deck) -> Grid:
    """The grid of the deck's solid boards; or if it has none, `grid_of_tiles` for its tiles."""
    grids = (grid_of(board.region) for board in deck.boards.values())
    return next((grid for grid in grids if grid.is_solid), grid_of_tiles(deck.tiles))


def _check_one_solid_grid(tiles: TileSet, boards: Iterable[Board]) -> None:
    """Refuse a deck that has both cubes and balls. Flat squares may go with either."""
    owners = {grid_of(tile.shape): f"tile {name!r}" for name, tile in tiles.items()}
    owners |= {grid_of(board.region): f"board {board.name!r}" for board in boards}
    examples = [f"{owner} is {on_grid(grid)}" for grid, owner in owners.items() if grid.is_solid]
    if len(examples) > 1:
        raise InvalidValue(f"a deck has cubes or balls, but {' and '.join(examples)}")
