"""Solve, check and referee Ubongo Duel and other exact-cover tiling puzzles.

Everything public is importable from here, and is loaded when it is first used. Modules whose names
begin with `_` are private.
"""

from ._base.loading import Names as _Names

__version__ = "0.2.0"

# By module. `__init__.pyi` has the same, for type checkers.
_HOMES = {
    "_base.control": "Cancel Control OnProgress Progress Stage",
    "_base.errors": """
        BackendError ExistingFile FileError GenerationFailed InvalidFile InvalidType InvalidValue
        LimitExceeded MissingFile SearchCancelled SearchTimeout UbongoError UnknownName Unsolvable
    """,
    "_bench.report": "BenchReport BenchResult",
    "_bench.run": "bench",
    "_decks.audit.findings": "AuditWarning CellMend Mend SuspectRegion TaskReport WarningKind",
    "_decks.audit.report": "AuditReport",
    "_decks.audit.run": "audit",
    "_decks.difficulty": "difficulty",
    "_decks.generator.generate": "generate_deck generate_puzzle",
    "_decks.opponent": "opponent_time",
    "_exact.backends.protocol": "Backend",
    "_exact.backends.registry": "available_backends",
    "_exact.conformance": "check_backend",
    "_exact.problem.exact_cover": "ExactCover",
    "_exact.problem.reading": "Colored",
    "_exact.problem.rewriting": "Feature",
    "_formats.burrtools": "load_burrtools",
    "_formats.deck": "load_deck parse_deck save_deck",
    "_formats.json_read": "from_data",
    "_formats.json_write": "to_data",
    "_formats.plain": "load_problems load_region",
    "_formats.text": "PathLike",
    "_formats.tiles": "available_tile_sets load_tiles",
    "_game.duel": "GameState",
    "_game.referee": "Claim Phase",
    "_game.refusals": "IllegalMove InvalidClaim Reason",
    "_game.solo": "SoloState",
    "_game.views": "EventView GameView SoloView",
    "_grids.grid": "Cell GridName Moves",
    "_model.cover": "Cover",
    "_model.cover_set": "CoverSet",
    "_model.deck": "Board Deck",
    "_model.event": "Event EventKind",
    "_model.faults": "Fault FaultKind Verdict",
    "_model.hint": "Hint",
    "_model.layout": "legal_spots snap tile_at",
    "_model.placement": "Placement",
    "_model.polyforms": "polyforms",
    "_model.pose": "Pose",
    "_model.proofs.checking": "RefutationKind",
    "_model.proofs.refutation": "Refutation",
    "_model.puzzle": "Puzzle",
    "_model.shape": "Shape",
    "_model.tile": "Tile TileSet",
    "_model.verify": "verify",
    "_publish.export": "export_deck",
    "_publish.printing": "to_html",
    "_render.values": "to_svg",
    "_solving.challenges": "generate_challenge",
    "_solving.encoded": "EncodedPuzzle encode",
    "_solving.every.cheapest": "cheapest",
    "_solving.every.cover_sets": "cover_set",
    "_solving.hints": "can_finish hint",
    "_solving.proofs": "refute",
    "_solving.solving": "count covers solve warm_up",
    "_solving.subjects": "Solution",
    "_solving.survey": "Survey survey survey_many",
}

_names = _Names(globals(), _HOMES)
__all__ = sorted(name for names in _HOMES.values() for name in names.split())
__getattr__ = _names.load


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
