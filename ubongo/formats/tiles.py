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


def available_tile_sets() -> tuple[str, ...]:
    """The names of the built-in tile sets."""
    files = (file.name for file in (data_folder() / "tiles").iterdir())
    return tuple(sorted(name.removesuffix(".toml") for name in files if name.endswith(".toml")))


def load_tiles(source: PathLike = "duel") -> TileSet:
    """A built-in tile set by its name, or a user's own from the path of a tile file.

    >>> load_tiles("tetrominoes")["T"]
    Tile('T', Shape.parse('###/.#.'))
    """
    shown(source)
    if isinstance(source, str):
        try:
            return built_in(source)
        except UnknownName:
            if not (os.path.lexists(source) or "." in source or os.path.dirname(source)):
                raise
    return _read(read_text(source), source)


def built_in(name: str) -> TileSet:
    """The built-in tile set of this name, in either letter case."""
    stem = match_name("tile set", name.strip(), available_tile_sets())
    return _read((data_folder() / "tiles" / f"{stem}.toml").read_text("utf-8"), stem)


def _read(text: str, path: PathLike) -> TileSet:
    deck = {"boards": "this is a deck: use load_deck(path).tiles, or --deck"}
    document = Document(text, path, ["name", "moves", "tiles"], foreign=deck)
    tiles = read_table(document, document.top.get("tiles"))
    document.mistakes.raise_any()
    return tiles


def read_table(document: Document, table: object) -> TileSet:
    """The sound tiles of a [tiles] table. The others are noted as mistakes."""
    if not isinstance(table, dict) or not table:
        document.mistakes.add("tiles", 'expected a [tiles] table with lines such as L = "#./##"')
        return TileSet([])
    with document.mistakes.at("tiles"):
        limits.at_most(len(table), limits.TILE_KINDS, "different tiles")
    usual: Moves = "flip"
    with document.mistakes.at("moves"):
        usual = _moves(document.top.get("moves", usual))
    pieces: list[Tile] = []
    for name, value in table.items():
        place = f"tile {name[: limits.NAME_LENGTH]}"
        if name.lower() == "moves" and str(value).lower() in MOVES:
            document.mistakes.add("moves", "this line goes above [tiles]")
            continue
        entry = {"shape": value}
        if isinstance(value, dict):
            entry = document.table(value, ["shape", "color", "copies", "moves"], place)
        with document.mistakes.at(place):
            if "shape" not in entry:
                raise InvalidValue('it needs a shape, such as shape = "#./##"')
            shape = document.shape(entry["shape"], place)
            copies = checks.integer(entry.get("copies", 1), "copies", 1)
            limits.at_most(len(pieces) + copies, limits.TILE_COPIES, "tiles")
            moves = _moves(entry.get("moves", usual))
            if shape:
                pieces += [Tile(name, shape, moves, entry.get("color"))] * copies
    return TileSet(pieces)


def _moves(value: object) -> Moves:
    return cast(Moves, match_name("moves", checks.instance(value, str, "moves"), MOVES))


def to_table(tiles: TileSet) -> str | dict[str, Any]:
    """What a deck file says of its tiles: a built-in set's name, or a whole table."""
    for name in available_tile_sets():
        if list(built_in(name).pieces) == list(tiles.pieces):
            return name
    table: dict[str, Any] = {}
    for name, tile in tiles.items():
        entry = {"color": tile.color, "copies": tiles.copies[name], "moves": tile.moves}
        extras = {key: value for key, value in entry.items() if value not in (None, 1, "flip")}
        shape = one_line(tile.shape)
        table[name] = {"shape": shape, **extras} if extras else shape
    return table
