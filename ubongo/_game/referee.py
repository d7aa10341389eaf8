"""What both games share: their boards, their history, and the judging of moves and claims."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeAlias

from ubongo._base import checks, limits
from ubongo._base.errors import InvalidValue, LimitExceeded
from ubongo._base.names import unknown
from ubongo._base.wording import plural
from ubongo._formats import json_read as read
from ubongo._formats.deck import deck_or_built_in
from ubongo._model.deck import Deck
from ubongo._model.event import Event
from ubongo._model.placement import Placement
from ubongo._model.puzzle import Puzzle
from ubongo._model.verify import Verdict, verify

Phase: TypeAlias = Literal["roll", "race", "over"]
Claim: TypeAlias = Iterable[Placement | Mapping[str, Any]]

SIDES = ("A", "B")
BOARDS = 9
FACES = 20

_WHY_NOT: dict[Phase, str] = {
    "roll": "the die has yet to be rolled",
    "race": "the race is on",
    "over": "the game is over",
}


class IllegalMove(InvalidValue):
    """A move that the rules do not allow now, such as a claim before the roll."""


class InvalidClaim(InvalidValue):
    """A claim by `player` that is not an exact cover. `verdict` has its faults.

    Placements too malformed to be laid get the verdict of an empty layout; the message says why.
    """

    def __init__(self, message: str, verdict: Verdict, player: int = 0) -> None:
        super().__init__(message, verdict, player)
        self.verdict = verdict
        self.player = player

    def __str__(self) -> str:
        return str(self.args[0])


def playable(deck: Deck | None, side: str) -> Deck:
    """The deck, if it has nine boards of 20 rolls on this side."""
    deck = deck_or_built_in(deck)
    if checks.instance(side, str, "the side") not in SIDES:
        raise unknown("side", side, SIDES)
    need = f"a game on side {side} needs boards {side}1 to {side}{BOARDS} with {FACES} rolls each"
    for name in (f"{side}{number}" for number in range(1, BOARDS + 1)):
        if name not in deck.boards:
            raise InvalidValue(f"{need}, but the deck has no board {name}")
        if (rolls := len(deck.boards[name].rolls)) != FACES:
            raise InvalidValue(f"{need}, but board {name} has {plural(rolls, 'roll')}")
    return deck


def expect(phase: Phase, needed: Phase, move: str) -> None:
    """Refuse a move out of turn."""
    if phase != needed:
        raise IllegalMove(f"cannot {move}: {_WHY_NOT[phase]}")


def face(roll: int) -> int:
    return checks.integer(roll, "a roll", 1, FACES)


def judged(puzzle: Puzzle, claim: Claim, player: int | None = None) -> tuple[Placement, ...]:
    """The placements of a claim, if they are an exact cover."""
    refusal = "the claim is refused" if player is None else f"player {player}'s claim is refused"
    try:
        placements = tuple(read.layout(claim))
    except InvalidValue as error:
        raise InvalidClaim(f"{refusal}: {error}", verify(puzzle, ()), player or 0) from None
    verdict = verify(puzzle, placements)
    if not verdict.ok:
        raise InvalidClaim(f"{refusal}: {verdict}", verdict, player or 0)
    return placements


def extended(history: tuple[Event, ...], event: Event) -> tuple[Event, ...]:
    if len(history) >= limits.EVENTS:
        raise LimitExceeded(f"too many moves in one game: the limit is {limits.EVENTS:,}")
    return (*history, event)
