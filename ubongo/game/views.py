"""What players and spectators see, as plain data."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol, TypedDict

from ubongo.formats.json_types import PuzzleData, ShapeData
from ubongo.formats.json_write import to_data
from ubongo.model.deck import Board
from ubongo.model.puzzle import Puzzle

from .event import Event, EventView, form_without_layouts
from .history import log_of
from .referee import Phase


class _View(TypedDict):
    """The keys that the views of both kinds of game have."""

    phase: Phase
    side: str
    board: str
    region: ShapeData
    faces: int
    rolls: list[int]
    puzzle: PuzzleData | None
    task: str | None
    last: EventView | None
    last_round: EventView | None


class GameView(_View):
    """What `GameState.view` returns: a dict. `last` is the latest event."""

    player: int | None
    handicap: bool
    points: int
    scores: list[int]
    winner: int | None
    handicapped: int | None
    tasks_left: list[int]


class SoloView(_View):
    """What `SoloState.view` returns: a dict. `last` is the latest event."""

    seconds: float | None
    elapsed: float
    solved: int


class _Game(Protocol):
    """What `shared_keys` needs of a `GameState` or a `SoloState`."""

    @property
    def phase(self) -> Phase: ...
    @property
    def side(self) -> str: ...
    @property
    def board(self) -> Board: ...
    @property
    def faces(self) -> int: ...
    @property
    def rolls(self) -> Sequence[int]: ...
    @property
    def last_round(self) -> Event | None: ...


def shared_keys(game: _Game, puzzle: Puzzle | None, task: str | None) -> _View:
    """Return the part of a view that both kinds of game have. `task` is the puzzle's token."""
    last_event = next(log_of(game).latest_first(), None)
    return {
        "phase": game.phase,
        "side": game.side,
        "board": game.board.name,
        "region": to_data(game.board.region),
        "faces": game.faces,
        "rolls": list(game.rolls),
        "puzzle": to_data(puzzle),
        "task": task,
        "last": _event_view(last_event),
        "last_round": _event_view(game.last_round),
    }


def _event_view(event: Event | None) -> EventView | None:
    return None if event is None else form_without_layouts(event)
