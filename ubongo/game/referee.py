"""What both games share: finding a side's boards, naming tasks, and judging moves and claims."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Literal, TypeAlias

from ubongo.base import checks
from ubongo.base.errors import InvalidValue
from ubongo.base.names import unknown
from ubongo.formats import json_read
from ubongo.model.deck import Board, Deck
from ubongo.model.layout.verify import verify
from ubongo.model.placement import Placement
from ubongo.model.puzzle import Puzzle

from .event import Event
from .history import Log
from .refusals import IllegalMove, InvalidClaim

Phase: TypeAlias = Literal["roll", "race", "over"]
Claim: TypeAlias = Iterable[Placement | Mapping[str, Any]]

# This matches "A1" and "1", but not "A11".
_FIRST_BOARD = re.compile(r"(?P<side>.*\D|)1", re.DOTALL)

# In each phase, this is why a move that belongs to another phase is refused.
_WHY_NOT: dict[Phase, str] = {
    "roll": "the die has yet to be rolled",
    "race": "the race is on",
    "over": "the game is over",
}


def sides_of(deck: Deck) -> list[str]:
    """Return the names of a deck's sides. It has a side "A" if it has a board "A1"."""
    matches = map(_FIRST_BOARD.fullmatch, deck.boards)
    return [match["side"] for match in matches if match]


def count_boards(deck: Deck, side: str) -> int:
    """Return how many boards a side has. Those of side A are A1, A2, A3... as far as they go."""
    sides = sides_of(deck)
    if not sides:
        raise InvalidValue(f"a game needs boards named like A1, A2, A3..., and {deck} has none")
    if checks.instance(side, str, "the side") not in sides:
        raise unknown("side", side, sides)
    n_boards = 0
    while f"{side}{n_boards + 1}" in deck.boards:
        n_boards += 1
    return n_boards


def task_token(board: Board, rolls: tuple[int, ...], log: Log, rolls_back: int = 1) -> str:
    """Return the token of the task that the latest roll set, or with `rolls_back=2` the one before.

    The token "A3-17-5" says that the game's fifth roll showed 17, on board A3.
    """
    roll_number = log.n_rolls + 1 - rolls_back
    return f"{board.name}-{rolls[-rolls_back]}-{roll_number}"


def expect_phase(phase: Phase, needed: Phase, move: str) -> None:
    """Refuse a move unless the game is in the phase that the move needs."""
    if phase != needed:
        raise IllegalMove(f"cannot {move}: {_WHY_NOT[phase]}", reason="wrong-phase")


def expect_current_task(task: str, in_hand: Collection[str | None], move: str) -> None:
    """Refuse a move as stale unless its token, `task`, is one of the tokens `in_hand`."""
    if checks.instance(task, str, "the task's token") not in in_hand:
        raise IllegalMove(f"cannot {move}: that task is no longer the one in hand", reason="stale")


def accepted_layout(
    puzzle: Puzzle, claim: Claim, player: int | None = None
) -> tuple[Placement, ...]:
    """Return a claim's placements if they are an exact cover, and else raise `InvalidClaim`.

    `player` is None in a solo game, whose one player is number 0 in the error.
    """
    refusal = "the claim is refused" if player is None else f"player {player}'s claim is refused"
    claimant = 0 if player is None else player
    try:
        placements = tuple(json_read.layout(claim))
    except InvalidValue as error:
        verdict = verify(puzzle, ())
        raise InvalidClaim(f"{refusal}: {error}", verdict, claimant, reason="malformed") from None
    verdict = verify(puzzle, placements)
    if not verdict.ok:
        raise InvalidClaim(f"{refusal}: {verdict}", verdict, claimant)
    return placements


def end_of_last_round(log: Log, phase: Phase) -> Event | None:
    """Return the event that ended the latest finished round, or None if no round has ended.

    That is the latest event that is neither a roll nor a part of the race that is still on, as a
    handicapped player's first claim is.
    """
    is_in_current_race = phase == "race"
    for event in log.latest_first():
        if event.kind == "roll":
            is_in_current_race = False
        elif not is_in_current_race:
            return event
    return None
