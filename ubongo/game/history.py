"""A game's moves, kept so that making one or taking one back does not cost more in a long game."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar, cast

from ubongo.base import limits

from .event import Event

History = tuple[Event, ...]
State = TypeVar("State", bound=Any)  # Of either game.


class Log(NamedTuple):
    """The first `length` of a list of events that a state shares with those before and after it."""

    events: list[Event]
    length: int
    rolls: int  # How many of them are rolls.
    before: Any = None  # The state that the last was made in. A copy or a pickle does not keep it.

    def backwards(self) -> Iterator[Event]:
        return (self.events[index] for index in reversed(range(self.length)))


class _Field:
    def __get__(self, state: object, owner: type) -> History:
        return () if state is None else tuple((log := log_of(state)).events[: log.length])

    def __set__(self, state: object, history: History | Log) -> None:
        vars(state)["history"] = history


def logged() -> History:
    """The field `history`, which is read as a tuple and held as a `Log`."""
    return cast(History, _Field())


def log_of(state: object) -> Log:
    if not isinstance(log := vars(state)["history"], Log):
        rolls = sum(event.kind == "roll" for event in log)
        log = vars(state)["history"] = Log(list(log), len(log), rolls)
    return log


def after(state: State, event: Event, **changes: Any) -> State:
    """The state with one more event, and these fields changed."""
    events, length, rolls, _ = log_of(state)
    limits.at_most(length + 1, limits.EVENTS, "moves in one game")
    if len(events) == length:
        events.append(event)
    if events[length] is not event:  # Another move was made from here, maybe by a thread.
        events = [*events[:length], event]
    log = Log(events, length + 1, rolls + (event.kind == "roll"), state)
    return replace(state, history=log, **changes)
