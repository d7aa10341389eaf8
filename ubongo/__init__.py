"""Solve, check and referee Ubongo Duel and other exact-cover tiling puzzles.

Everything public is importable from here. Modules whose names begin with `_` are private.
"""

from ._base import pickling as _pickling
from ._base.control import Cancel, Control, OnProgress, Progress, Stage
from ._base.errors import (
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
from ._base.names import NameMap as _NameMap
from ._bench.report import BenchReport, BenchResult
from ._bench.run import bench
from ._decks.audit.findings import (
    AuditWarning,
    CellMend,
    Mend,
    SuspectRegion,
    TaskReport,
    WarningKind,
)
from ._decks.audit.report import AuditReport
from ._decks.audit.run import audit
from ._decks.difficulty import difficulty
from ._decks.generator.generate import generate_deck, generate_puzzle
from ._decks.opponent import opponent_time
from ._exact.backends.protocol import Backend
from ._exact.backends.registry import available_backends
from ._exact.conformance import check_backend
from ._exact.problem.exact_cover import ExactCover
from ._exact.problem.reading import Colored
from ._exact.problem.rewriting import Feature
from ._formats.burrtools import load_burrtools
from ._formats.deck import load_deck, parse_deck, save_deck
from ._formats.json_read import from_data
from ._formats.json_write import to_data
from ._formats.plain import load_problems, load_region
from ._formats.text import PathLike
from ._formats.tiles import available_tile_sets, load_tiles
from ._game.duel import GameState
from ._game.referee import Claim, Phase
from ._game.refusals import IllegalMove, InvalidClaim, Reason
from ._game.solo import SoloState
from ._game.views import EventView, GameView, SoloView
from ._grids.grid import Cell, GridName, Moves
from ._model.cover import Cover
from ._model.cover_set import CoverSet
from ._model.deck import Board, Deck
from ._model.event import Event, EventKind
from ._model.faults import Fault, FaultKind, Verdict
from ._model.hint import Hint
from ._model.layout import legal_spots, snap, tile_at
from ._model.placement import Placement
from ._model.polyforms import polyforms
from ._model.pose import Pose
from ._model.proofs.checking import RefutationKind
from ._model.proofs.refutation import Refutation
from ._model.puzzle import Puzzle
from ._model.shape import Shape
from ._model.tile import Tile, TileSet
from ._model.verify import verify
from ._publish.export import export_deck
from ._publish.printing import to_html
from ._render.values import to_svg
from ._solving.challenges import generate_challenge
from ._solving.encoded import EncodedPuzzle, encode
from ._solving.every.cheapest import cheapest
from ._solving.every.cover_sets import cover_set
from ._solving.hints import can_finish, hint
from ._solving.proofs import refute
from ._solving.solving import count, covers, solve, warm_up
from ._solving.subjects import Solution
from ._solving.survey import Survey, survey, survey_many

__version__ = "0.1.0"

__all__ = [
    "AuditReport",
    "AuditWarning",
    "Backend",
    "BackendError",
    "BenchReport",
    "BenchResult",
    "Board",
    "Cancel",
    "Cell",
    "CellMend",
    "Claim",
    "Colored",
    "Control",
    "Cover",
    "CoverSet",
    "Deck",
    "EncodedPuzzle",
    "Event",
    "EventKind",
    "EventView",
    "ExactCover",
    "ExistingFile",
    "Fault",
    "FaultKind",
    "Feature",
    "FileError",
    "GameState",
    "GameView",
    "GenerationFailed",
    "GridName",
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
    "OnProgress",
    "PathLike",
    "Phase",
    "Placement",
    "Pose",
    "Progress",
    "Puzzle",
    "Reason",
    "Refutation",
    "RefutationKind",
    "SearchCancelled",
    "SearchTimeout",
    "Shape",
    "SoloState",
    "SoloView",
    "Solution",
    "Stage",
    "Survey",
    "SuspectRegion",
    "TaskReport",
    "Tile",
    "TileSet",
    "UbongoError",
    "UnknownName",
    "Unsolvable",
    "Verdict",
    "WarningKind",
    "audit",
    "available_backends",
    "available_tile_sets",
    "bench",
    "can_finish",
    "cheapest",
    "check_backend",
    "count",
    "cover_set",
    "covers",
    "difficulty",
    "encode",
    "export_deck",
    "from_data",
    "generate_challenge",
    "generate_deck",
    "generate_puzzle",
    "hint",
    "legal_spots",
    "load_burrtools",
    "load_deck",
    "load_problems",
    "load_region",
    "load_tiles",
    "opponent_time",
    "parse_deck",
    "polyforms",
    "refute",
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

_public = {name: globals()[name] for name in __all__}
_pickling.adopt([*_public.values(), _NameMap])
_pickling.answer_to_old_names(_public | {"NameMap": _NameMap})
_NameMap.__qualname__ = "_NameMap"  # It is private, but decks and reports hold one.
