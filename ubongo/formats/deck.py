"""Deck files."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from functools import cache
from typing import Any, NamedTuple

from ubongo.base import checks, limits
from ubongo.base.errors import InvalidType, InvalidValue
from ubongo.base.files.decoding import as_text
from ubongo.base.files.text import PathLike, data_folder, read_text, write_text
from ubongo.base.names import split_words
from ubongo.base.wording import brief
from ubongo.grids.known import grid_entry
from ubongo.model.deck import Board, Deck
from ubongo.model.notation import lettered
from ubongo.model.shape import Shape, grid_of
from ubongo.model.tile import TileSet, any_solid, grid_of_tiles

from . import tiles as tile_files
from .document import FORMAT, Document, tile_list

_PICTURE = re.compile(r'^region = "([^"]*\\n)"$', re.MULTILINE)


class _Draft(NamedTuple):
    """A board as it was typed."""

    name: str
    region: Shape
    rolls: list[tuple[str, ...]]


def load_deck(path: PathLike | None = None) -> Deck:
    """The built-in deck, or the deck in a file. All of a file's mistakes are reported at once.

    The built-in deck has the real game's tiles and format, with our own regions and tables.

    >>> load_deck().puzzle("B3", 17)
    <Puzzle: 27 cells; tiles A E J M O>
    """
    return _built_in() if path is None else _read(read_text(path), path)


def parse_deck(text: str | bytes) -> Deck:
    """`load_deck`, for the content of a deck file that is in memory."""
    if not isinstance(text, str | bytes):
        raise InvalidType(f"expected the text of a deck, not {brief(text)}; load_deck takes a path")
    return _read(as_text(text, "the deck"), "the deck")


def _read(text: str, path: PathLike) -> Deck:
    document = Document(text, path, ["name", "tiles", "moves", "layers", "boards"])
    name = document.top.get("name", "")
    with document.mistakes.at("name"):
        checks.instance(name, str, "the deck's name")
    tiles, names = _tiles(document)
    tables = document.top.get("boards")
    if not isinstance(tables, dict) or not tables:
        document.mistakes.add("boards", "expected at least one table such as [boards.A1]")
        tables = {}
    drafts = (_draft(document, _board_name(n, tables), tables[n], tiles, names) for n in tables)
    boards = _boards(document, drafts, tiles)
    document.mistakes.raise_any()
    return Deck(tiles, _play_order(boards), name)


def _boards(document: Document, drafts: Iterable[_Draft | None], tiles: TileSet) -> list[Board]:
    """The sound boards. The deck's `layers` stacks those that are flat."""
    layers = None
    if "layers" in document.top:
        with document.mistakes.at("layers"):
            layers = checks.integer(document.top["layers"], "their number", 1, limits.EXTENT)
    boards, footprints = [], []
    for draft in filter(None, drafts):
        with document.mistakes.at(f"board {draft.name[: limits.NAME_LENGTH]}"):
            is_flat = not grid_of(draft.region).is_solid
            region = draft.region.stacked(layers) if layers and is_flat else draft.region
            used = {name: tiles[name] for roll in draft.rolls for name in roll}
            if is_flat and not layers and any_solid(used):
                footprints.append(draft.name)
            else:
                boards.append(Board(draft.name, region, draft.rolls, tiles))
    if footprints:
        more = f" and {len(footprints) - 1} more" * (len(footprints) > 1)
        document.mistakes.add(
            f"board {footprints[0][: limits.NAME_LENGTH]}{more}",
            "a tile is solid, but the region is flat; if the regions are footprints, put"
            " 'layers = 2' at the top of the file, or however high they are filled",
        )
    return boards


def deck_or_built_in(deck: Deck | None) -> Deck:
    """A caller's deck, checked, or the built-in one for None."""
    return load_deck() if deck is None else checks.instance(deck, Deck, "the deck")


@cache
def _built_in() -> Deck:
    return parse_deck((data_folder() / "deck.toml").read_bytes())


def _tiles(document: Document) -> tuple[TileSet, dict[str, Any]]:
    """The deck's tiles, and the names that rolls may use: those of faulty tiles too."""
    source = document.top.get("tiles", "duel")
    if not isinstance(source, str):
        return tile_files.read_table(document, source), source if isinstance(source, dict) else {}
    if "moves" in document.top:
        document.mistakes.add("moves", "this goes with a [tiles] table, not a built-in set")
    with document.mistakes.at("tiles"):
        tiles = tile_files.built_in(source)
        if (grid := grid_of_tiles(tiles)) is not document.grid and "grid" in document.top:
            raise InvalidValue(f"{source!r} is on the {grid.name} grid, unlike this deck")
        document.grid = grid
        return tiles, dict(tiles)
    return TileSet([]), {}


def _board_name(typed: str, others: Collection[str]) -> str:
    """The game's own board names may be typed in lower case."""
    is_ours = re.fullmatch("[ab][1-9]", typed) and typed.upper() not in others
    return typed.upper() if is_ours else typed


def _draft(
    document: Document, name: str, table: object, tiles: TileSet, names: dict[str, Any]
) -> _Draft | None:
    mistakes, place = document.mistakes, f"board {name[: limits.NAME_LENGTH]}"
    before = len(mistakes)
    entries = document.table(table, ["region", "rolls"], place)
    if len(mistakes) == before:  # Otherwise a misspelt key has been named already.
        for key in ("region", "rolls"):
            if key not in entries:
                mistakes.add(place, f"the key {key!r} is missing")
    region = document.shape(entries["region"], f"{place}, region") if "region" in entries else None
    typed = entries.get("rolls", [])
    if not isinstance(typed, list):
        mistakes.add(place, 'rolls must be an array, such as ["A C E O", "A D H O"]')
        typed = []
    rolls = [
        tile_list(entry, names, mistakes, f"{place}, roll {roll}")
        for roll, entry in enumerate(typed if names else [], 1)
    ]
    if region and len(mistakes) == before and names and len(tiles) == len(names):
        return _Draft(name, region, rolls)
    return None


def _play_order(boards: list[Board]) -> list[Board]:
    """The game's own boards go A1 to B9 however they are typed. Others keep the file's order."""
    if all(re.fullmatch("[AB][1-9]", board.name) for board in boards):
        return sorted(boards, key=lambda board: board.name)
    return boards


def save_deck(deck: Deck, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a deck file, whole or not at all. The same deck always gives the same bytes."""
    import tomli_w

    content: dict[str, Any] = {"format": FORMAT}
    if checks.instance(deck, Deck, "the deck").name:
        content["name"] = deck.name
    content |= grid_entry(grid_of_tiles(deck.tiles))
    content["tiles"] = tile_files.to_table(deck.tiles)
    for name in deck.boards:
        if (read_as := _board_name(name, deck.boards)) != name:
            raise InvalidValue(f"board {name!r} cannot be saved: a file would call it {read_as!r}")
    content["boards"] = {name: _board_table(board) for name, board in deck.boards.items()}
    # Only pictures go on several lines, since there a name's own line ends would be changed.
    text = _PICTURE.sub(_on_lines, tomli_w.dumps(content))
    limits.at_most(len(text.encode(errors="replace")), limits.FILE_BYTES, "bytes for a deck file")
    write_text(path, text, overwrite=overwrite)


def _on_lines(entry: re.Match[str]) -> str:
    return 'region = """\n' + entry[1].replace("\\n", "\n") + '"""'


def _board_table(board: Board) -> dict[str, Any]:
    grid = grid_of(board.region)
    least = min(min(*cell[:-1], grid.column(cell)) for cell in board.region.cells)
    if least < 0 or not all(board.rolls):
        cause = "a file holds no negative coordinates and no empty rolls"
        raise InvalidValue(f"board {board.name!r} cannot be saved: {cause}")
    marks = lettered.marks_of(board.region.cells, grid)
    lines = ((" ".join(names), list(names)) for names in board.rolls)
    rolls = [line if split_words(line, board.tiles) == names else names for line, names in lines]
    return {"region": lettered.write(marks, grid, from_origin=True) + "\n", "rolls": rolls}
