"""Rows and boards that seem to have been skipped or typed twice. No search can find these slips."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from ubongo.base.wording import plural, printable
from ubongo.formats.tiles import load_tiles
from ubongo.model.deck import Deck

from .findings import AuditWarning

_SMALLEST_DIE = 4  # Shorter tables are lists of puzzles, which need not be equally long.
_DUEL_ROLLS = 20
_NEARLY_DUEL_ROLLS = (18, 19, 21, 22)
_BOARDS_FOR_A_PATTERN = 3  # Fewer boards than this cannot show what is usual in a deck.
_NUMBERED = re.compile(r"(.*\D|)([1-9][0-9]{0,5})", re.DOTALL)


def find_gaps(deck: Deck) -> list[AuditWarning]:
    """The tables of an odd length, and then the boards that are missing."""
    return [*_odd_tables(deck), *_missing_boards(deck)]


def _side_and_number(name: str) -> tuple[str, int | None]:
    found = _NUMBERED.fullmatch(name)
    return (found[1], int(found[2])) if found else ("", None)


def _odd_tables(deck: Deck) -> Iterator[AuditWarning]:
    lengths = {name: len(board.rolls) for name, board in deck.boards.items()}
    in_deck = Counter(lengths.values())
    board_with = {length: name for name, length in lengths.items()}
    on_side = defaultdict[str, Counter[int]](Counter)
    for name, length in lengths.items():
        side, _ = _side_and_number(name)
        on_side[side][length] += 1
    is_start_of_a_box = len(lengths) < _BOARDS_FOR_A_PATTERN and deck.tiles == load_tiles("duel")
    has_duel_die = _DUEL_ROLLS in in_deck or is_start_of_a_box
    for name, length in lengths.items():
        side, _ = _side_and_number(name)
        usual = _usual_length(length, on_side[side], has_duel_die)
        if usual == length:
            continue
        if not in_deck[usual]:
            contrast = f"the Duel's die has {usual} faces"
        elif in_deck[usual] == 1:
            contrast = f"{board_with[usual]} has {usual:,}"
        elif in_deck[usual] == len(lengths) - 1:
            contrast = f"the others have {usual:,}"
        else:
            contrast = f"{in_deck[usual]:,} others have {usual:,}"
        message = f"{name} has {plural(length, 'roll')} where {contrast}"
        yield AuditWarning("odd-table", printable(message), name)


def _usual_length(length: int, on_side: Counter[int], has_duel_die: bool) -> int:
    """The length that a table seems meant to have, given those of all the tables of its side.

    Sides may use different dice, and so may several boards of one side.
    """
    ((commonest, boards),) = on_side.most_common(1)
    if has_duel_die and length in _NEARLY_DUEL_ROLLS:
        return _DUEL_ROLLS
    if length == _DUEL_ROLLS and commonest in _NEARLY_DUEL_ROLLS:
        return length
    if commonest < _SMALLEST_DIE:
        return length
    stands_out = on_side[length] == 1 or abs(length - commonest) == 1
    return commonest if stands_out and boards > on_side.total() / 2 else length


def _missing_boards(deck: Deck) -> Iterator[AuditWarning]:
    """Gaps in a side's numbers. A deck that is only begun, or has a few chosen boards, has none."""
    sides = defaultdict[str, set[int]](set)
    for side, number in map(_side_and_number, deck.boards):
        if number is not None:
            sides[side].add(number)
    highest = max(map(max, sides.values()), default=0)
    for side, numbers in sides.items():
        expected = range(min(numbers), max(numbers) + 1)
        if len(numbers) == highest - 1 and len(numbers) >= _BOARDS_FOR_A_PATTERN:
            expected = range(1, highest + 1)
        if len(expected) >= 2 * len(numbers):
            continue
        for number in sorted(set(expected) - numbers):
            name = f"{side}{number}"
            yield AuditWarning("missing-board", printable(f"board {name} is missing"), name)
