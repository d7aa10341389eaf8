"""What both games share: their boards, their history, and the judging of moves and claims."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from itertools import count
from typing import Any, Literal, TypeAlias

from ubongo.base import checks
from ubongo.base.errors import InvalidValue
from ubongo.base.names import unknown
from ubongo.formats import json_read as read
from ubongo.model.deck import Board, Deck
from ubongo.model.layout.verify import verify
from ubongo.model.placement import Placement
from ubongo.model.puzzle import Puzzle

from .event import Event
from .history import Log
from .refusals import IllegalMove, InvalidClaim

Phase: TypeAlias = Literal["roll", "race", "over"]
Claim: TypeAlias = Iterable[Placement | Mapping[str, Any]]

_WHY_NOT: dict[Phase, str] = {
    "roll": "the die has yet to be rolled",
    "race": "the race is on",
    "over": "the game is over",
}


def sides_of(deck: Deck) -> list[str]:
    """What comes before the 1 in the names of first boards."""
    return [found[1] for name in deck.boards if (found := re.fullmatch(r"(.*\D|)1", name, re.S))]


def boards_on(deck: Deck, side: str) -> int:
    """How many boards a side has. Those of side A are A1, A2, A3... as far as they go."""
    if not (sides := sides_of(deck)):
        raise InvalidValue(f"a game needs boards named like A1, A2, A3..., and {deck} has none")
    if checks.instance(side, str, "the side") not in sides:
        raise unknown("side", side, sides)
    return next(number for number in count() if f"{side}{number + 1}" not in deck.boards)


def token(board: Board, rolls: tuple[int, ...], log: Log, back: int) -> str:
    """Names the task that the latest roll set, or with `back=2` the one before it."""
    return f"{board.name}-{rolls[-back]}-{log.rolls + 1 - back}"


def expect(phase: Phase, needed: Phase, move: str) -> None:
    """Refuse a move out of turn."""
    if phase != needed:
        raise IllegalMove(f"cannot {move}: {_WHY_NOT[phase]}", reason="wrong-phase")


def expect_race(phase: Phase, move: str, task: str | None, *in_hand: str | None) -> None:
    """The same for a move in a race, which is stale if it names a task that is not in hand."""
    if task is not None and checks.instance(task, str, "the task's token") not in in_hand:
        raise IllegalMove(f"cannot {move}: that task is no longer the one in hand", reason="stale")
    expect(phase, "race", move)


def judged(puzzle: Puzzle, claim: Claim, player: int | None = None) -> tuple[Placement, ...]:
    """The placements of a claim, if they are an exact cover."""
    refusal = "the claim is refused" if player is None else f"player {player}'s claim is refused"
    try:
        placements = tuple(read.layout(claim))
    except InvalidValue as error:
        raise InvalidClaim(
            f"{refusal}: {error}", verify(puzzle, ()), player or 0, reason="malformed"
        ) from None
    verdict = verify(puzzle, placements)
    if not verdict.ok:
        raise InvalidClaim(f"{refusal}: {verdict}", verdict, player or 0)
    return placements


def end_of_last_round(log: Log, phase: Phase) -> Event | None:
    """The event before this round's rolls."""
    past_the_race = phase != "race"
    for event in log.backwards():
        if event.kind == "roll":
            past_the_race = True
        elif past_the_race:
            return event
    return None
