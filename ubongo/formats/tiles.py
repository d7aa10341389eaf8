"""Tile sets: the built-in ones, tile files, and the [tiles] table of a deck file."""

from __future__ import annotations

import os
from typing import Any, cast

from ubongo.base import checks, limits
from ubongo.base.errors import InvalidValue, UnknownName
from ubongo.base.files.text import PathLike, data_folder, read_text, shown
from ubongo.base.names import match_name
from ubongo.grids.grid import MOVES, Moves
from ubongo.model.shape import one_line
from ubongo.model.tile import Tile, TileSet

from .document import Document

_DEFAULT_MOVES: Moves = "flip"
_KEYS_OF_A_DECK = {"boards": "this is a deck: use load_deck(path).tiles, or --deck"}


def available_tile_sets() -> tuple[str, ...]:
    """The names of the built-in tile sets."""
    file_names = [file.name for file in (data_folder() / "tiles").iterdir()]
    stems = [name.removesuffix(".toml") for name in file_names if name.endswith(".toml")]
    return tuple(sorted(stems))


def load_tiles(source: PathLike = "duel") -> TileSet:
    """A built-in tile set by its name, or a user's own from the path of a tile file.

    >>> load_tiles("tetrominoes")["T"]
    Tile('T', Shape.parse('###/.#.'))
    """
    shown(source)  # This refuses what is neither text nor a path.
    if isinstance(source, str):
        try:
            return built_in(source)
        except UnknownName:
            looks_like_a_path = os.path.lexists(source) or "." in source or os.path.dirname(source)
            if not looks_like_a_path:
                raise
    return _read_file(read_text(source), source)


def built_in(name: str) -> TileSet:
    """Return the built-in tile set of this name, which may be in either letter case."""
    stem = match_name("tile set", name.strip(), available_tile_sets())
    text = (data_folder() / "tiles" / f"{stem}.toml").read_text("utf-8")
    return _read_file(text, stem)


def _read_file(text: str, path: PathLike) -> TileSet:
    document = Document(text, path, ["name", "moves", "tiles"], foreign_keys=_KEYS_OF_A_DECK)
    tiles = read_table(document, document.top.get("tiles"))
    document.mistakes.raise_any()
    return tiles


def read_table(document: Document, table: object) -> TileSet:
    """Return the sound tiles of a [tiles] table. The others become the document's mistakes."""
    mistakes = document.mistakes
    if not isinstance(table, dict) or not table:
        mistakes.add("tiles", 'expected a [tiles] table with lines such as L = "#./##"')
        return TileSet([])
    with mistakes.at("tiles"):
        limits.at_most(len(table), limits.TILE_KINDS, "different tiles")
    file_moves = _DEFAULT_MOVES
    with mistakes.at("moves"):
        file_moves = _read_moves(document.top.get("moves", _DEFAULT_MOVES))

    pieces: list[Tile] = []
    for name, value in table.items():
        if name.lower() == "moves" and str(value).lower() in MOVES:
            mistakes.add("moves", "this line goes above [tiles]")
            continue
        place = f"tile {name[: limits.NAME_LENGTH]}"
        if isinstance(value, dict):
            entry = document.table(value, ["shape", "color", "copies", "moves"], place)
        else:
            entry = {"shape": value}
        with mistakes.at(place):
            if "shape" not in entry:
                raise InvalidValue('it needs a shape, such as shape = "#./##"')
            shape = document.shape(entry["shape"], place)
            copies = checks.integer(entry.get("copies", 1), "copies", 1)
            limits.at_most(len(pieces) + copies, limits.TILE_COPIES, "tiles")
            moves = _read_moves(entry.get("moves", file_moves))
            if shape:
                pieces += [Tile(name, shape, moves, entry.get("color"))] * copies
    return TileSet(pieces)


def _read_moves(value: object) -> Moves:
    typed = checks.instance(value, str, "moves")
    return cast(Moves, match_name("moves", typed, MOVES))


def to_table(tiles: TileSet) -> str | dict[str, Any]:
    """Return what a deck file says of its tiles: a built-in set's name, or a whole table."""
    for name in available_tile_sets():
        if list(built_in(name).pieces) == list(tiles.pieces):
            return name
    return {name: _to_entry(tile, tiles.copies[name]) for name, tile in tiles.items()}


def _to_entry(tile: Tile, copies: int) -> str | dict[str, Any]:
    """Return a tile's entry in the table, which is just its picture if all else is the default."""
    extras: dict[str, Any] = {}
    if tile.color is not None:
        extras["color"] = tile.color
    if copies != 1:
        extras["copies"] = copies
    if tile.moves != _DEFAULT_MOVES:
        extras["moves"] = tile.moves
    picture = one_line(tile.shape)
    return {"shape": picture, **extras} if extras else picture
