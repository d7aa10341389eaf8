"""The moves in a game's history, as values."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from ubongo.model.placement import Placement

EventKind: TypeAlias = Literal["roll", "claim", "tie", "give_up", "time_up"]


@dataclass(frozen=True, slots=True, repr=False)
class Event:
    """One move in a game's history. Its `kind` is the name of the method that made it.

    A roll has `roll`. A claim has one of `layouts`, and `player` in a duel. A tie has both players'
    `layouts`. In a solo game `at` is the move's time, if it was given one.
    """

    kind: EventKind
    roll: int | None = None
    player: int | None = None
    layouts: tuple[tuple[Placement, ...], ...] = ()
    at: float | None = None

    def __repr__(self) -> str:
        details = {" ": self.roll, " by player ": self.player, " at ": self.at}
        given = "".join(f"{words}{value}" for words, value in details.items() if value is not None)
        return f"<Event: {self.kind}{given}>"
