"""A game's moves, kept so that making one or taking one back does not cost more in a long game."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar, cast

from ubongo._base import limits
from ubongo._model.event import Event

History = tuple[Event, ...]
Game = TypeVar("Game", bound=Any)


class Step(NamedTuple):
    event: Event
    rolls: int  # In the game so far.
    before: dict[str, Any] | None  # The fields that it changed. A pickle does not keep them.


@dataclass
class Log:
    """The first `length` of a list of steps that a state shares with those before and after it."""

    steps: list[Step]
    length: int = 0
    known: History = ()  # As many of their events as were last asked for.

    def __reversed__(self) -> Iterator[Event]:
        return (self.steps[index].event for index in reversed(range(self.length)))

    @property
    def rolls(self) -> int:
        return self.steps[self.length - 1].rolls if self.length else 0

    def events(self) -> History:
        known = self.known[: self.length]
        self.known = known + tuple(step.event for step in self.steps[len(known) : self.length])
        return self.known

    def extended(self, event: Event, before: dict[str, Any] | None) -> Log:
        steps, step = self.steps, Step(event, self.rolls + (event.kind == "roll"), before)
        if len(steps) == self.length:
            steps.append(step)
        if steps[self.length] is not step:  # Another move was made from here, maybe by a thread.
            steps = [*steps[: self.length], step]
        return Log(steps, self.length + 1, self.known[: self.length])


class _Field:
    def __get__(self, state: object, owner: type) -> History:
        return () if state is None else log_of(state).events()

    def __set__(self, state: object, history: History | Log) -> None:
        vars(state)["history"] = history


def logged() -> History:
    """The field `history`, which is read as a tuple and held as a `Log`."""
    return cast(History, _Field())


def log_of(state: object) -> Log:
    if isinstance(held := vars(state)["history"], Log):
        return held
    log = Log([])
    for event in held:
        log = log.extended(event, None)
    vars(state)["history"] = log
    return log


def after(state: Game, event: Event, **changes: Any) -> Game:
    """The state with one more event, and these fields changed."""
    limits.at_most((log := log_of(state)).length + 1, limits.EVENTS, "moves in one game")
    before = {name: getattr(state, name) for name in changes}
    return replace(state, history=log.extended(event, before), **changes)
