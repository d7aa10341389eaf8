"""Finds rows and boards that seem to have been skipped or typed twice.

Such a slip leaves every task solvable, so no search can find it. It shows only in the lengths of
the tables and the names of the boards. A name such as "B3" is read as side "B" and number 3.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from ubongo.base.wording import plural, printable
from ubongo.formats.tiles import load_tiles
from ubongo.model.deck import Deck

from .findings import AuditWarning

# A table that is shorter than any die is a list of puzzles, and those need not be equally long.
_SMALLEST_DIE = 4
# The Duel's tables have 20 rolls, so in a deck like it these lengths are a row or two off.
_DUEL_ROLLS = 20
_NEARLY_DUEL_ROLLS = (18, 19, 21, 22)
# Fewer boards than this cannot show what is usual in a deck.
_BOARDS_FOR_A_PATTERN = 3
# A numbered name ends in up to six digits, the first of which is not 0.
_NUMBERED_NAME = re.compile(r"(?P<side>.*\D|)(?P<number>[1-9][0-9]{0,5})", re.DOTALL)


def find_gaps(deck: Deck) -> list[AuditWarning]:
    """The warnings about tables of an odd length, and then those about missing boards."""
    return [*_odd_tables(deck), *_missing_boards(deck)]


def _side_and_number(name: str) -> tuple[str, int | None]:
    """The two parts of a board's name. Boards with no number all count as being on side ""."""
    match = _NUMBERED_NAME.fullmatch(name)
    if match is None:
        return "", None
    return match["side"], int(match["number"])


def _odd_tables(deck: Deck) -> Iterator[AuditWarning]:
    """Yield a warning for each table that seems meant to have another number of rolls."""
    lengths = {name: len(board.rolls) for name, board in deck.boards.items()}
    boards_by_length = defaultdict[int, list[str]](list)
    lengths_by_side = defaultdict[str, Counter[int]](Counter)
    for name, length in lengths.items():
        side, _ = _side_and_number(name)
        boards_by_length[length].append(name)
        lengths_by_side[side][length] += 1

    # Someone who has typed only a board or two with the Duel's tiles is probably typing its box.
    is_start_of_a_box = len(lengths) < _BOARDS_FOR_A_PATTERN and deck.tiles == load_tiles("duel")
    has_duel_die = _DUEL_ROLLS in boards_by_length or is_start_of_a_box

    for name, length in lengths.items():
        side, _ = _side_and_number(name)
        intended = _intended_length(length, lengths_by_side[side], has_duel_die)
        if intended != length:
            contrast = _contrast(intended, boards_by_length[intended], len(lengths))
            message = f"{name} has {plural(length, 'roll')} where {contrast}"
            yield AuditWarning("odd-table", printable(message), name)


def _intended_length(length: int, side_lengths: Counter[int], has_duel_die: bool) -> int:
    """The length that a table seems meant to have, given the lengths of all tables on its side.

    Sides may use different dice, and so may several boards of one side. So a table is odd only if
    most of its side agrees on another length, and it stands alone or is just one row off.
    """
    if has_duel_die and length in _NEARLY_DUEL_ROLLS:
        return _DUEL_ROLLS
    commonest, boards_with_commonest = side_lengths.most_common(1)[0]
    if length == _DUEL_ROLLS and commonest in _NEARLY_DUEL_ROLLS:
        return length  # This table is right, and the others have the slips.
    if commonest < _SMALLEST_DIE:
        return length
    most_agree = boards_with_commonest > side_lengths.total() / 2
    stands_out = side_lengths[length] == 1 or abs(length - commonest) == 1
    return commonest if most_agree and stands_out else length


def _contrast(length: int, boards_with_length: list[str], boards_in_deck: int) -> str:
    """Words for what has the intended length, such as "the others have 20"."""
    if not boards_with_length:
        return f"the Duel's die has {length} faces"
    if len(boards_with_length) == 1:
        return f"{boards_with_length[0]} has {length:,}"
    if len(boards_with_length) == boards_in_deck - 1:
        return f"the others have {length:,}"
    return f"{len(boards_with_length):,} others have {length:,}"


def _missing_boards(deck: Deck) -> Iterator[AuditWarning]:
    """Yield a warning for each gap in the numbers of a side's boards."""
    numbers_by_side = defaultdict[str, set[int]](set)
    for name in deck.boards:
        side, number = _side_and_number(name)
        if number is not None:
            numbers_by_side[side].add(number)
    highest = max((max(numbers) for numbers in numbers_by_side.values()), default=0)
    for side, numbers in numbers_by_side.items():
        for number in _missing_numbers(numbers, highest):
            name = f"{side}{number}"
            yield AuditWarning("missing-board", printable(f"board {name} is missing"), name)


def _missing_numbers(numbers: set[int], highest_in_deck: int) -> list[int]:
    """The numbers that a side lacks; none if it is only begun, or has just a few chosen boards.

    A side is expected to run from its lowest number to its highest. If it is just one board short
    of the deck's highest number, then its first or last board may be the missing one.
    """
    is_one_short = len(numbers) == highest_in_deck - 1
    if is_one_short and len(numbers) >= _BOARDS_FOR_A_PATTERN:
        expected = range(1, highest_in_deck + 1)
    else:
        expected = range(min(numbers), max(numbers) + 1)
    if len(numbers) <= len(expected) / 2:
        return []  # So many are absent that these boards were picked on purpose.
    return sorted(set(expected) - numbers)
