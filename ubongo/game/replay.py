"""Events as moves: making one again, and taking one back."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any, cast

from ubongo.base import checks

from .event import Event
from .history import State, log_of
from .refusals import IllegalMove

# By kind of event: each list of arguments that its method may be given.
DUEL = {"roll": ["roll"], "claim": ["player layout"], "tie": ["layout layout"], "give_up": [""]}
SOLO = {
    "roll": ["roll", "roll time"],
    "claim": ["layout time"],
    "give_up": ["", "time"],
    "time_up": [""],
}
UNTIMED = SOLO | {"claim": ["layout", "layout time"]}


def applied(state: State, event: Event, moves: Mapping[str, Sequence[str]]) -> State:
    """The state after the move that the event records, judged like any other."""
    kind = checks.instance(event, Event, "the event").kind
    if not isinstance(kind, str) or kind not in moves:
        raise IllegalMove(f"this game has no move such as {event}", reason="wrong-game")
    details: list[tuple[str, Any]] = [("roll", event.roll), ("player", event.player)]
    details += [("layout", layout) for layout in checks.listed(event.layouts, 2, "layouts")]
    given = [(name, value) for name, value in [*details, ("time", event.at)] if value is not None]
    if (names := " ".join(name for name, _ in given)) not in moves[kind]:
        has, needs = (one.replace(" ", " and ") or "nothing" for one in (names, moves[kind][0]))
        cause = f"in this game a {kind} has {needs}, but this one has {has}"
        raise IllegalMove(cause, reason="wrong-game")
    move: Callable[..., State] = getattr(state, kind)
    return move(*(value for _, value in given))


def undone(state: State, start: State) -> State:
    """The state before the last event. If that was not kept, it is replayed from the start."""
    events, length, _, before = log_of(state)
    if not length:
        raise IllegalMove("cannot undo: no move has been made", reason="nothing-to-undo")
    return cast(State, before or reduce(type(start).apply, events[: length - 1], start))
