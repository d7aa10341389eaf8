"""Solve, check and referee Ubongo Duel and other exact-cover tiling puzzles.

Everything public is importable from here. Modules whose names begin with `_` are private.
"""

from ._audit.findings import AuditWarning, Mend, TaskReport
from ._audit.report import AuditReport
from ._audit.run import audit
from ._backends.protocol import Backend
from ._backends.registry import available_backends
from ._bench.report import BenchReport, BenchResult
from ._bench.run import bench
from ._conformance import check_backend
from ._control import Control, Progress
from ._deck import Board, Deck
from ._design.difficulty import difficulty
from ._design.generate import generate_deck, generate_puzzle
from ._errors import (
    BackendError,
    ExistingFile,
    FileError,
    GenerationFailed,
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
from ._exact_cover import ExactCover
from ._export import export_deck
from ._files.deck import load_deck, save_deck
from ._files.plain import load_problems, load_region
from ._files.tiles import available_tile_sets, load_tiles
from ._game.duel import GameState
from ._game.referee import Event, IllegalMove, InvalidClaim
from ._game.solo import SoloState
from ._grid import Cell, Moves
from ._hints import Hint, can_finish, hint
from ._json.read import from_data
from ._json.write import to_data
from ._layout import legal_spots, snap, tile_at
from ._opponent import opponent_time
from ._pose import Pose
from ._print import to_html
from ._puzzle import Cover, Placement, Puzzle
from ._render import to_svg
from ._shape import Shape
from ._solver import count, covers, solve, warm_up
from ._survey import survey, survey_many
from ._tile import Tile, TileSet
from ._verify import Fault, FaultKind, Verdict, verify

__version__ = "0.1.0"

__all__ = [
    "AuditReport",
    "AuditWarning",
    "Backend",
    "BackendError",
    "BenchReport",
    "BenchResult",
    "Board",
    "Cell",
    "Control",
    "Cover",
    "Deck",
    "Event",
    "ExactCover",
    "ExistingFile",
    "Fault",
    "FaultKind",
    "FileError",
    "GameState",
    "GenerationFailed",
    "Hint",
    "IllegalMove",
    "InvalidClaim",
    "InvalidFile",
    "InvalidType",
    "InvalidValue",
    "LimitExceeded",
    "Mend",
    "MissingFile",
    "Moves",
    "Placement",
    "Pose",
    "Progress",
    "Puzzle",
    "SearchCancelled",
    "SearchTimeout",
    "Shape",
    "SoloState",
    "TaskReport",
    "Tile",
    "TileSet",
    "UbongoError",
    "UnknownName",
    "Unsolvable",
    "Verdict",
    "audit",
    "available_backends",
    "available_tile_sets",
    "bench",
    "can_finish",
    "check_backend",
    "count",
    "covers",
    "difficulty",
    "export_deck",
    "from_data",
    "generate_deck",
    "generate_puzzle",
    "hint",
    "legal_spots",
    "load_deck",
    "load_problems",
    "load_region",
    "load_tiles",
    "opponent_time",
    "save_deck",
    "snap",
    "solve",
    "survey",
    "survey_many",
    "tile_at",
    "to_data",
    "to_html",
    "to_svg",
    "verify",
    "warm_up",
]
