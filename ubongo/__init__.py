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
from ._game.duel import GameState
from ._game.referee import Event, IllegalMove, InvalidClaim
from ._game.solo import SoloState
from ._grid import Cell, Moves
from ._json.read import from_data
from ._json.write import to_data
from ._layout import legal_spots, snap, tile_at
from ._pose import Pose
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
    "Event",
    "ExistingFile",
    "Fault",
    "FaultKind",
    "FileError",
    "GameState",
    "IllegalMove",
    "InvalidClaim",
    "InvalidFile",
    "InvalidType",
    "InvalidValue",
    "LimitExceeded",
    "MissingFile",
    "Moves",
    "Placement",
    "Pose",
    "Puzzle",
    "SearchCancelled",
    "SearchTimeout",
    "Shape",
    "SoloState",
    "Tile",
    "TileSet",
    "UbongoError",
    "UnknownName",
    "Unsolvable",
    "Verdict",
    "available_tile_sets",
    "from_data",
    "legal_spots",
    "load_deck",
    "load_problems",
    "load_region",
    "load_tiles",
    "save_deck",
    "snap",
    "tile_at",
    "to_data",
    "to_svg",
    "verify",
]
