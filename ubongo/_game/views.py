"""What players and spectators see, as plain data."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypedDict

from ubongo._formats.json_write import to_data
from ubongo._model.event import Event, EventKind

from .referee import Phase

if TYPE_CHECKING:
    from .duel import GameState
    from .solo import SoloState


class EventView(TypedDict):
    """An `Event` without its layouts."""

    kind: EventKind
    roll: int | None
    player: int | None
    at: float | None


class _View(TypedDict):
    phase: Phase
    side: str
    board: str
    region: dict[str, Any]
    faces: int
    rolls: list[int]
    puzzle: dict[str, Any] | None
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

    seconds: float
    elapsed: float
    solved: int


def of_duel(game: GameState, player: int | None) -> GameView:
    tasks_left = [game.tasks_left(0), game.tasks_left(1)]
    watched = tasks_left.index(min(tasks_left)) if player is None else player
    return {
        **_common(game),
        "puzzle": to_data(game.puzzle(watched)) if game.phase == "race" else None,
        "task": None if player is None else game.task(player),
        "player": player,
        "handicap": game.handicap,
        "points": game.points,
        "scores": list(game.scores),
        "winner": game.winner,
        "handicapped": game.handicapped,
        "tasks_left": tasks_left,
    }


def of_solo(game: SoloState) -> SoloView:
    return {
        **_common(game),
        "puzzle": to_data(game.puzzle()) if game.phase == "race" else None,
        "task": game.task(),
        "seconds": game.seconds,
        "elapsed": game.elapsed,
        "solved": game.solved,
    }


def _common(game: GameState | SoloState) -> _View:
    return {
        "phase": game.phase,
        "side": game.side,
        "board": game.board.name,
        "region": to_data(game.board.region),
        "faces": game.faces,
        "rolls": list(game.rolls),
        "puzzle": None,
        "task": None,
        "last": _event(game.history[-1] if game.history else None),
        "last_round": _event(game.last_round),
    }


def _event(event: Event | None) -> EventView | None:
    if event is None:
        return None
    return {"kind": event.kind, "roll": event.roll, "player": event.player, "at": event.at}
