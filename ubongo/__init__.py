"""Solve, check and referee Ubongo Duel and other exact-cover tiling puzzles.

Everything public is importable from here. Modules whose names begin with `_` are private.
"""

from ._deck import Board, Deck
from ._errors import (
    BackendError,
    ExistingFile,
    FileError,
    InvalidFile,
    InvalidType,
    InvalidValue,
    LimitExceeded,
    MissingFile,
    SearchCancelled,
    SearchTimeout,
    UbongoError,
    UnknownName,
    Unsolvable,
)
from ._files.deck import load_deck, save_deck
from ._files.plain import load_problems, load_region
from ._files.tiles import available_tile_sets, load_tiles
from ._grid import Cell, Moves
from ._puzzle import Cover, Placement, Puzzle
from ._render import to_svg
from ._shape import Shape
from ._tile import Tile, TileSet
from ._verify import Fault, FaultKind, Verdict, verify

__version__ = "0.1.0"

__all__ = [
    "BackendError",
    "Board",
    "Cell",
    "Cover",
    "Deck",
    "ExistingFile",
    "Fault",
    "FaultKind",
    "FileError",
    "InvalidFile",
    "InvalidType",
    "InvalidValue",
    "LimitExceeded",
    "MissingFile",
    "Moves",
    "Placement",
    "Puzzle",
    "SearchCancelled",
    "SearchTimeout",
    "Shape",
    "Tile",
    "TileSet",
    "UbongoError",
    "UnknownName",
    "Unsolvable",
    "Verdict",
    "available_tile_sets",
    "load_deck",
    "load_problems",
    "load_region",
    "load_tiles",
    "save_deck",
    "to_svg",
    "verify",
]
