"""The two ways in which the referee says no."""

from __future__ import annotations

from typing import Literal, TypeAlias

from ubongo.base.errors import InvalidValue
from ubongo.model.faults import Verdict

Reason: TypeAlias = Literal[
    "stale",
    "wrong-phase",
    "first-task",
    "earlier-time",
    "nothing-to-undo",
    "wrong-game",
    "not-a-cover",
    "malformed",
    "other",
]


class IllegalMove(InvalidValue):
    """A move that the rules do not allow now, such as a claim before the roll.

    `reason` is a code such as "stale" or "wrong-phase". The codes never change, so a program can
    choose its own wording by them.
    """

    def __init__(self, *args: object, reason: Reason = "other") -> None:
        super().__init__(*args)
        self.reason = reason


class InvalidClaim(InvalidValue):
    """A claim by `player` that is not an exact cover. `verdict` has its faults.

    `reason` is "not-a-cover", or "malformed" if the placements cannot even be read. A malformed
    claim has the verdict of an empty layout, and its message says what is wrong with it.
    """

    def __init__(
        self, message: str, verdict: Verdict, player: int = 0, *, reason: Reason = "not-a-cover"
    ) -> None:
        super().__init__(message, verdict, player)  # Unpickling calls the class with these.
        self.verdict = verdict
        self.player = player
        self.reason = reason

    def __str__(self) -> str:
        return str(self.args[0])
