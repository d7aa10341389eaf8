"""Reading and writing deck files. docs/files.md describes the format."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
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
from ubongo.model.notation import grid_line, lettered
from ubongo.model.shape import Shape, grid_of
from ubongo.model.tile import TileSet, any_solid, grid_of_tiles

from . import tiles as tile_files
from .document import FORMAT, Document
from .tile_lists import read_tile_list

# This is a region as `tomli_w` writes it: on one line, with its line ends escaped.
_REGION_ON_ONE_LINE = re.compile(r'^region = "([^"]*\\n)"$', re.MULTILINE)


class _TypedBoard(NamedTuple):
    """A board as the file has it: each part is sound, but they may not fit together."""

    region: Shape
    rolls: list[tuple[str, ...]]


def load_deck(path: PathLike | None = None) -> Deck:
    """The built-in deck, or the deck in a file. All of a file's mistakes are reported at once.

    The built-in deck has the real game's tiles and format, with our own regions and tables.

    >>> load_deck().puzzle("B3", 17)
    <Puzzle: 27 cells; tiles A E J M O>
    """
    return _built_in_deck() if path is None else _read_deck(read_text(path), path)


def parse_deck(text: str | bytes) -> Deck:
    """The deck in the content of a deck file, which is read just as `load_deck` reads a file."""
    if not isinstance(text, str | bytes):
        raise InvalidType(f"expected the text of a deck, not {brief(text)}; load_deck takes a path")
    return _read_deck(as_text(text, "the deck"), "the deck")


def deck_or_built_in(deck: Deck | None) -> Deck:
    """Return a caller's deck after checking its type, or the built-in deck for None."""
    return load_deck() if deck is None else checks.instance(deck, Deck, "the deck")


@cache
def _built_in_deck() -> Deck:
    return parse_deck((data_folder() / "deck.toml").read_bytes())


def _read_deck(text: str, path: PathLike) -> Deck:
    document = Document(text, path, ["name", "tiles", "moves", "layers", "boards"])
    name = document.top.get("name", "")
    with document.mistakes.at("name"):
        checks.instance(name, str, "the deck's name")
    tiles, tile_names = _read_tiles(document)
    boards = _read_boards(document, tiles, tile_names)
    document.mistakes.raise_any()
    with document.mistakes.at("boards"):
        deck = Deck(tiles, _in_play_order(boards), name)
    document.mistakes.raise_any()
    return deck


def _read_tiles(document: Document) -> tuple[TileSet, Collection[str]]:
    """Return the deck's sound tiles, and the names that its rolls may use.

    The names include those of faulty tiles, so that a roll is not blamed for a tile's mistake.
    """
    source = document.top.get("tiles", "duel")
    if not isinstance(source, str):
        tiles = tile_files.read_table(document, source)
        names = source.keys() if isinstance(source, dict) else ()
        return tiles, names
    if "moves" in document.top:
        document.mistakes.add("moves", "this goes with a [tiles] table, not a built-in set")
    with document.mistakes.at("tiles"):
        tiles = tile_files.built_in(source)
        grid = grid_of_tiles(tiles)
        if "grid" not in document.top:
            document.grid = grid
        if grid is not document.grid and (any_solid(tiles) or grid is not document.grid.layer):
            raise InvalidValue(f"{source!r} is on the {grid.name} grid, unlike this deck")
        return tiles, dict.fromkeys(tiles)
    return TileSet([]), ()


def _read_boards(document: Document, tiles: TileSet, tile_names: Collection[str]) -> list[Board]:
    """Return the sound boards. If the deck has `layers`, each flat region is stacked so high."""
    tables = document.top.get("boards")
    if not isinstance(tables, dict) or not tables:
        document.mistakes.add("boards", "expected at least one table such as [boards.A1]")
        tables = {}
    layers = _read_layers(document)
    are_tiles_sound = 0 < len(tiles) == len(tile_names)

    boards = []
    too_flat = []  # These boards have a flat region and a solid tile. They share one message.
    for typed_name, table in tables.items():
        name = _board_name(typed_name, tables)
        typed = _read_board(document, table, tile_names, _place_of_board(name))
        if typed is None or not are_tiles_sound:
            continue
        with document.mistakes.at(_place_of_board(name)):
            region = typed.region
            is_flat = not grid_of(region).is_solid
            if is_flat and layers is not None:
                region = region.stacked(layers)
            elif is_flat and _uses_a_solid_tile(typed, tiles):
                too_flat.append(name)
                continue
            boards.append(Board(name, region, typed.rolls, tiles))
    if too_flat:
        _report_missing_layers(document, too_flat)
    return boards


def _read_layers(document: Document) -> int | None:
    if "layers" in document.top:
        with document.mistakes.at("layers"):
            return checks.integer(document.top["layers"], "their number", 1, limits.EXTENT)
    return None


def _read_board(
    document: Document, table: object, tile_names: Collection[str], place: str
) -> _TypedBoard | None:
    """Return the region and rolls in a board's table, or None if the table has a mistake."""
    mistakes = document.mistakes
    n_earlier_mistakes = len(mistakes)
    entries = document.table(table, ["region", "rolls"], place)
    if len(mistakes) == n_earlier_mistakes:  # Otherwise a misspelt key has been named already.
        for key in ("region", "rolls"):
            if key not in entries:
                mistakes.add(place, f"the key {key!r} is missing")

    region = None
    if "region" in entries:
        region = document.shape(entries["region"], f"{place}, region")

    typed_rolls = entries.get("rolls", [])
    rolls = []
    if not isinstance(typed_rolls, list):
        mistakes.add(place, 'rolls must be an array, such as ["A C E O", "A D H O"]')
    elif tile_names:  # If the deck's tiles could not be read, every roll would seem wrong.
        for number, typed in enumerate(typed_rolls, 1):
            rolls.append(read_tile_list(typed, tile_names, mistakes, f"{place}, roll {number}"))

    if not region or len(mistakes) > n_earlier_mistakes:
        return None
    return _TypedBoard(region, rolls)


def _uses_a_solid_tile(board: _TypedBoard, tiles: TileSet) -> bool:
    return any_solid({name: tiles[name] for roll in board.rolls for name in roll})


def _report_missing_layers(document: Document, board_names: list[str]) -> None:
    first, *others = board_names
    place = _place_of_board(first)
    if others:
        place += f" and {len(others)} more"
    document.mistakes.add(
        place,
        "a tile is solid, but the region is flat; if the regions are footprints, put"
        " 'layers = 2' at the top of the file, or however high they are filled",
    )


def _place_of_board(name: str) -> str:
    return f"board {name[: limits.NAME_LENGTH]}"


def _board_name(typed: str, all_typed: Mapping[str, object]) -> str:
    """Return the name that a board has when it is read: "a1" is "A1", unless that is there too."""
    if re.fullmatch("[ab][1-9]", typed) and typed.upper() not in all_typed:
        return typed.upper()
    return typed


def _in_play_order(boards: list[Board]) -> list[Board]:
    """Sort the boards from A1 to B9 if all have such names. Otherwise keep the file's order."""
    if all(re.fullmatch("[AB][1-9]", board.name) for board in boards):
        return sorted(boards, key=lambda board: board.name)
    return boards


def save_deck(deck: Deck, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a deck file, whole or not at all. The same deck always gives the same bytes."""
    import tomli_w

    checks.instance(deck, Deck, "the deck")
    content: dict[str, Any] = {"format": FORMAT}
    if deck.name:
        content["name"] = deck.name
    # Each picture of balls names its own grid, since flat tiles and boards may be beside it.
    content |= grid_entry(grid_of_tiles(deck.tiles).layer)
    content["tiles"] = tile_files.to_table(deck.tiles)
    for name in deck.boards:
        read_as = _board_name(name, deck.boards)
        if read_as != name:
            raise InvalidValue(f"board {name!r} cannot be saved: a file would call it {read_as!r}")
    content["boards"] = {name: _board_table(board) for name, board in deck.boards.items()}
    # `tomli_w` could put every string on several lines, but that would change the line ends inside
    # a name. So we do it ourselves, and only for the regions.
    text = _REGION_ON_ONE_LINE.sub(_on_several_lines, tomli_w.dumps(content))
    limits.at_most(len(text.encode(errors="replace")), limits.FILE_BYTES, "bytes for a deck file")
    write_text(path, text, overwrite=overwrite)


def _on_several_lines(region: re.Match[str]) -> str:
    rows = region[1].replace("\\n", "\n")
    return f'region = """\n{rows}"""'


def _board_table(board: Board) -> dict[str, Any]:
    grid = grid_of(board.region)
    least_coordinate = min(min(*cell[:-1], grid.column(cell)) for cell in board.region.cells)
    if least_coordinate < 0 or not all(board.rolls):
        cause = "a file holds no negative coordinates and no empty rolls"
        raise InvalidValue(f"board {board.name!r} cannot be saved: {cause}")
    marks = lettered.marks_of(board.region.cells, grid)
    return {
        "region": grid_line.write(grid) + lettered.write(marks, grid, from_origin=True) + "\n",
        "rolls": [_roll_entry(list(roll), board.tiles) for roll in board.rolls],
    }


def _roll_entry(names: list[str], known_names: Collection[str]) -> str | list[str]:
    """Return a roll as one text such as "A C E O", or as a list if that text would be misread."""
    text = " ".join(names)
    return text if split_words(text, known_names) == names else names
