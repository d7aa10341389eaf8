"""Making the move that an event records, and taking the last move back."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias, cast

from ubongo.base import checks

from .event import MOST_LAYOUTS, Event
from .history import State, log_of
from .refusals import IllegalMove

# A move table has the kinds of event that a game allows. Each kind is the name of a method of the
# state, and maps to the ways to call it: each way lists the event's details that are its arguments.
# When an event fits none of them, the error describes the first.
MoveTable: TypeAlias = Mapping[str, Sequence[list[str]]]

DUEL_MOVES: MoveTable = {
    "roll": [["roll"]],
    "claim": [["player", "layout"]],
    "tie": [["layout", "layout"]],
    "give_up": [[]],
}
TIMED_SOLO_MOVES: MoveTable = {
    "roll": [["roll"], ["roll", "time"]],
    "claim": [["layout", "time"]],
    "give_up": [[], ["time"]],
    "time_up": [[]],
}
UNTIMED_SOLO_MOVES: MoveTable = {**TIMED_SOLO_MOVES, "claim": [["layout"], ["layout", "time"]]}


def applied(state: State, event: Event, moves: MoveTable) -> State:
    """Return the state after the move that an event records, which is judged like any other."""
    kind = checks.instance(event, Event, "the event").kind
    if not isinstance(kind, str) or kind not in moves:
        raise IllegalMove(f"this game has no move such as {event}", reason="wrong-game")
    details = _details_of(event)
    names = [name for name, _ in details]
    if names not in moves[kind]:
        usual = _in_words(moves[kind][0])
        cause = f"in this game a {kind} has {usual}, but this one has {_in_words(names)}"
        raise IllegalMove(cause, reason="wrong-game")
    move: Callable[..., State] = getattr(state, kind)
    arguments = [value for _, value in details]
    return move(*arguments)


def _details_of(event: Event) -> list[tuple[str, Any]]:
    """Return the name and value of each detail that an event has, in the order of arguments."""
    details: list[tuple[str, Any]] = [("roll", event.roll), ("player", event.player)]
    for layout in checks.listed(event.layouts, MOST_LAYOUTS, "layouts"):
        details.append(("layout", layout))
    details.append(("time", event.at))
    return [(name, value) for name, value in details if value is not None]


def _in_words(names: list[str]) -> str:
    return " and ".join(names) if names else "nothing"


def undone(state: State, start: State) -> State:
    """Return the state before the last event. If it was not kept, replay the game from `start`."""
    log = log_of(state)
    if log.length == 0:
        raise IllegalMove("cannot undo: no move has been made", reason="nothing-to-undo")
    if log.previous is not None:
        return cast(State, log.previous)
    replayed = start
    for event in log.shared_events[: log.length - 1]:
        replayed = replayed.apply(event)
    return replayed
