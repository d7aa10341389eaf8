"""Explains a suspect region as a mix-up, and not as a slip in one cell.

Its table may belong to another region altogether: that of another board, or its own mirror image.
"""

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

# With more suspect regions than this, the cause is not a mix-up of a few boards.
_MOST_SUSPECTS = 20
# A board is compared with this many before it and as many after it, since each comparison takes
# some searches and a deck may be long.
_NEARBY_BOARDS = 20


def with_mixups(
    deck: Deck, suspects: Sequence[SuspectRegion], engine: Engine, control: Control
) -> tuple[SuspectRegion, ...]:
    """The suspects, with a sentence added to the message of each that seems to be a mix-up."""
    if len(suspects) > _MOST_SUSPECTS:
        return tuple(suspects)
    # By suspect board: the name of another board, if there is one, whose region its table fits.
    fitted_boards = {
        suspect.board: _board_that_table_fits(deck.boards[suspect.board], deck, engine, control)
        for suspect in suspects
    }
    explained = []
    for suspect in suspects:
        mixup = None
        # Two regions may differ in just one cell, but a swap explains both boards at once.
        fitted = fitted_boards[suspect.board]
        is_swapped = fitted is not None and fitted_boards.get(fitted) == suspect.board
        if is_swapped:
            mixup = f"It seems to be swapped with that of {fitted}"
        elif not suspect.mends:
            mixup = _mixup(deck.boards[suspect.board], fitted, deck, engine, control)
        if mixup is None:
            explained.append(suspect)
        else:
            explained.append(replace(suspect, message=f"{suspect}. {printable(mixup)}", mends=()))
    return tuple(explained)


def _nearby_boards(board: Board, deck: Deck) -> list[Board]:
    """The boards that come shortly before and after this one in the deck."""
    boards = list(deck.boards.values())
    index = list(deck.boards).index(board.name)
    before = boards[max(0, index - _NEARBY_BOARDS) : index]
    after = boards[index + 1 : index + 1 + _NEARBY_BOARDS]
    return before + after


def _board_that_table_fits(
    board: Board, deck: Deck, engine: Engine, control: Control
) -> str | None:
    """The name of a nearby board whose region this board's rolls do cover, or None."""
    for other in _nearby_boards(board, deck):
        if suits_table(other.region, board, engine, control):
            return other.name
    return None


def _mixup(
    board: Board, fitted: str | None, deck: Deck, engine: Engine, control: Control
) -> str | None:
    """A sentence on what the board's region was mixed up with, or None if nothing is found.

    `fitted` names the board, if any, whose region this one's table fits.
    """
    if fitted is not None:
        return f"Check the table too: it fits the region of {fitted}"
    for other in _nearby_boards(board, deck):
        if other.region.normalized() == board.region.normalized():
            return f"It is the same as that of {other.name}"
    is_flat = not grid_of(board.region).is_solid
    if is_flat and suits_table(board.region.flipped(), board, engine, control):
        return "The rolls fit its mirror image, as when rows are typed for columns"
    return None
