"""How a state holds its history, so that a move or an undo costs no more in a long game.

To its users, `state.history` is a tuple of events. Copying that tuple at every move would be slow,
so the states of one game share a single growing list, and each knows how much of it is its own.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar, cast

from ubongo.base import limits

from .event import Event

History = tuple[Event, ...]
State = TypeVar("State", bound=Any)  # It is a `GameState` or a `SoloState`.


class Log(NamedTuple):
    """One state's history: the first `length` of `shared_events`.

    `n_rolls` says how many of those are rolls. `previous` is the state in which the last of them
    was made, for `undo`. It is None at the start, and in a state that was copied or unpickled.
    """

    shared_events: list[Event]
    length: int
    n_rolls: int
    previous: Any = None

    def latest_first(self) -> Iterator[Event]:
        return (self.shared_events[index] for index in reversed(range(self.length)))


class _HistoryField:
    """A descriptor for the field `history`. It takes a tuple or a `Log`, and gives a tuple."""

    def __get__(self, state: object, owner: type) -> History:
        if state is None:  # The dataclass is asking for the field's default.
            return ()
        log = log_of(state)
        return tuple(log.shared_events[: log.length])

    def __set__(self, state: object, history: History | Log) -> None:
        vars(state)["history"] = history


def history_field() -> History:
    """Return the default for a state's field `history`, typed as the tuple that it reads as."""
    return cast(History, _HistoryField())


def log_of(state: object) -> Log:
    """Return a state's log. A state that was given a plain tuple gets a log on first use."""
    history = vars(state)["history"]
    if isinstance(history, Log):
        return history
    n_rolls = sum(event.kind == "roll" for event in history)
    log = Log(list(history), len(history), n_rolls)
    vars(state)["history"] = log
    return log


def after(state: State, event: Event, **changes: Any) -> State:
    """Return the next state: it has one more event, and the fields in `changes` are replaced."""
    log = log_of(state)
    limits.at_most(log.length + 1, limits.EVENTS, "moves in one game")
    events = log.shared_events
    if len(events) == log.length:
        events.append(event)
    # Another move may have been made from this state, even by another thread between the two lines
    # above. Then that move keeps the shared list, and this one branches off with a copy.
    if events[log.length] is not event:
        events = [*events[: log.length], event]
    n_rolls = log.n_rolls + 1 if event.kind == "roll" else log.n_rolls
    return replace(state, history=Log(events, log.length + 1, n_rolls, state), **changes)
