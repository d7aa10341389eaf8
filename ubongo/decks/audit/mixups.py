"""A table that belongs to another region: that of another board, or its own in a mirror."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ubongo.base.control import Control
from ubongo.base.wording import printable
from ubongo.exact.backends.engine import Engine
from ubongo.model.deck import Board, Deck
from ubongo.model.shape import grid_of

from .findings import SuspectRegion
from .regions import suits_table

_MOST_SUSPECTS = 20  # With more, the cause is no mix-up of a few boards.
_NEIGHBOURS = 20  # A board is compared with this many before it, and as many after it.


def with_mixups(
    deck: Deck, suspects: Sequence[SuspectRegion], engine: Engine, control: Control
) -> tuple[SuspectRegion, ...]:
    """The suspects, each with what its region or table seems to have been mixed up with."""
    if not 0 < len(suspects) <= _MOST_SUSPECTS:
        return tuple(suspects)
    homes = {
        suspect.board: _home_of_table(deck.boards[suspect.board], deck, engine, control)
        for suspect in suspects
        if not suspect.mends
    }
    explained = []
    for suspect in suspects:
        if suspect.board in homes:
            mixup = _mixup(deck.boards[suspect.board], homes, deck, engine, control)
            if mixup:
                suspect = replace(suspect, message=f"{suspect}. {printable(mixup)}")
        explained.append(suspect)
    return tuple(explained)


def _neighbours(board: Board, deck: Deck) -> list[Board]:
    boards = list(deck.boards.values())
    place = list(deck.boards).index(board.name)
    before = boards[max(0, place - _NEIGHBOURS) : place]
    return before + boards[place + 1 : place + 1 + _NEIGHBOURS]


def _home_of_table(board: Board, deck: Deck, engine: Engine, control: Control) -> str | None:
    """The name of another board, whose region this board's rolls do cover."""
    for other in _neighbours(board, deck):
        if suits_table(other.region, board, engine, control):
            return other.name
    return None


def _mixup(
    board: Board, homes: dict[str, str | None], deck: Deck, engine: Engine, control: Control
) -> str | None:
    home = homes[board.name]
    if home is not None and homes.get(home) == board.name:
        return f"It seems to be swapped with that of {home}"
    if home is not None:
        return f"Check the table too: it fits the region of {home}"
    for other in _neighbours(board, deck):
        if other.region.normalized() == board.region.normalized():
            return f"It is the same as that of {other.name}"
    is_flat = not grid_of(board.region).is_solid
    if is_flat and suits_table(board.region.flipped(), board, engine, control):
        return "The rolls fit its mirror image, as when rows are typed for columns"
    return None
