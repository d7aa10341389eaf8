"""The state of Algorithm X: how often each item is covered, and which options are still live.

Sets of options stand in for dancing links. The matrix has a row for each item, which is the set of
the options that hold it. A problem with colours, or with options that hold no exactly-once item,
has more rows after those: one with every option, and then one for each colour of each item.

`Matrix` has the rules of the search. Its two subclasses differ only in how they store the rows.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence

from ubongo.base.control import Control, watched
from ubongo.exact.problem.exact_cover import ExactCover, extensions_of

# Bit sets are ten times as fast as sets while they are short, but each step goes through all of
# them. They are used while the matrix takes no more than this many words of 64 bits.
_MOST_WORDS_FOR_BITS = 2**14

# A loop over fewer options than this is too short to need a look at the time limit.
_MANY_OPTIONS = 4096


def matrix_of(problem: ExactCover, control: Control) -> Matrix:
    """The matrix of a problem, of the kind that is faster at its size."""
    words = problem.n_options * max(problem.n_items / 64, 1)
    if words <= _MOST_WORDS_FOR_BITS:
        return BitMatrix(problem, control)
    return SetMatrix(problem, control)


class Matrix(ABC):
    """A partial solution. A choice is an option's number k, to take it, or ~k, to leave it out."""

    def __init__(self, problem: ExactCover, control: Control) -> None:
        self.control = control

        # By item: its bounds, how often it is covered, and whether it must be covered just once.
        self._low: list[int] = problem.low.tolist()
        self._high: list[int] = problem.high.tolist()
        self._covered = [0] * problem.n_items
        self._is_once = [low == high == 1 for low, high in zip(self._low, self._high, strict=True)]

        # The exactly-once items that are not covered, and the other items that have a lower bound.
        self._uncovered = {item for item, is_once in enumerate(self._is_once) if is_once}
        self._demanding = [
            item for item, low in enumerate(self._low) if low and not self._is_once[item]
        ]

        # By option: the items that it covers; the items that it colours, each with the row of
        # that colour; and all the rows that it is in.
        self._items_of = list(map(tuple, watched(problem.numbered_options(), control)))
        self._colors_of: list[list[tuple[int, int]]] = [[]] * problem.n_options
        self._rows_of = list(self._items_of)
        self._n_rows = problem.n_items
        self._row_of_all: int | None = None
        if extensions_of(problem):
            self._add_rows(iter(problem.colors.tolist()))

        self._fill_rows()
        forbidden = [item for item, high in enumerate(self._high) if not high]
        self._hide(forbidden, [], [])

    def _add_rows(self, colors: Iterator[int]) -> None:
        """Add the row of all options, and those of the colours. `colors` has one for each entry."""
        row_of_all = self._n_rows
        color_rows: dict[tuple[int, int], int] = {}
        for option, items in enumerate(watched(self._items_of, self.control)):
            plain = []
            colored = []
            for item, color in zip(items, colors, strict=False):
                if color:
                    next_row = row_of_all + 1 + len(color_rows)
                    colored.append((item, color_rows.setdefault((item, color), next_row)))
                else:
                    plain.append(item)
            self._items_of[option] = tuple(plain)
            self._colors_of[option] = colored
            self._rows_of[option] = (*items, row_of_all, *(row for _, row in colored))
        self._row_of_all = row_of_all
        self._n_rows += 1 + len(color_rows)

    def next_choices(self) -> list[int] | None:
        """The choices to branch on: an empty list at a dead end, and None at a solution."""
        lacking = []  # For each demanding item that needs more: its options to spare, and the item.
        for size, item in self._sizes(self._demanding):
            needed = self._low[item] - self._covered[item]
            if needed > size:
                return []
            if needed > 0:
                lacking.append((size - needed, item))

        if self._uncovered:
            _, item = min(self._sizes(self._uncovered))
            return self._live_options(item)
        if self._row_of_all is None:  # Each option holds an exactly-once item, so none is live.
            return None

        # Any live option may still be taken or left out. Those of the tightest item come first.
        row = min(lacking)[1] if lacking else self._row_of_all
        options = self._live_options(row)
        return [options[0], ~options[0]] if options else None

    def take(self, choice: int) -> None:
        """Make a choice, and hide the options that it rules out."""
        if choice < 0:
            self._hide([], [], [~choice])
            return
        full = []
        for item in self._items_of[choice]:
            self._covered[item] += 1
            if self._covered[item] == self._high[item]:
                full.append(item)
        self._uncovered.difference_update(full)
        self._hide(full, self._colors_of[choice], [choice])

    def take_back(self, choice: int) -> None:
        """Undo the latest choice, which was this one."""
        self._unhide()
        if choice < 0:
            return
        for item in self._items_of[choice]:
            self._covered[item] -= 1
            if self._is_once[item]:
                self._uncovered.add(item)

    @abstractmethod
    def _fill_rows(self) -> None:
        """Make the rows, with every option live."""

    @abstractmethod
    def _live_options(self, row: int) -> list[int]:
        """The options of a row that are not hidden, in ascending order."""

    @abstractmethod
    def _sizes(self, rows: Iterable[int]) -> list[tuple[int, int]]:
        """A pair for each of the rows: the number of its live options, and the row."""

    @abstractmethod
    def _hide(self, items: list[int], colored: list[tuple[int, int]], options: list[int]) -> None:
        """Hide the options of `items`, those that disagree with the colours, and the `options`."""

    @abstractmethod
    def _unhide(self) -> None:
        """Undo the latest `_hide`."""


class BitMatrix(Matrix):
    """A set of options is an integer. The rows never change, and one more set says what is live."""

    def _fill_rows(self) -> None:
        every_option = (1 << len(self._rows_of)) - 1
        self._live = [every_option]  # A stack, with one more set after each `_hide`.
        self._rows = [0] * self._n_rows
        for option, rows in enumerate(watched(self._rows_of, self.control)):
            for row in rows:
                self._rows[row] |= 1 << option

    def _live_options(self, row: int) -> list[int]:
        bits = self._rows[row] & self._live[-1]
        options = []
        while bits:
            highest = bits.bit_length() - 1
            options.append(highest)
            bits ^= 1 << highest
        return options[::-1]

    def _sizes(self, rows: Iterable[int]) -> list[tuple[int, int]]:
        holders = self._rows
        live = self._live[-1]
        return [((holders[row] & live).bit_count(), row) for row in rows]

    def _hide(self, items: list[int], colored: list[tuple[int, int]], options: list[int]) -> None:
        holders = self._rows
        hidden = 0
        for option in options:
            hidden |= 1 << option
        for item in items:
            hidden |= holders[item]
        for item, color_row in colored:
            hidden |= holders[item] ^ holders[color_row]
        self._live.append(self._live[-1] & ~hidden)

    def _unhide(self) -> None:
        self._live.pop()


class SetMatrix(Matrix):
    """Each row is a `set` of its live options, so a step costs only what it changes."""

    def _fill_rows(self) -> None:
        self._hidden: list[list[int]] = []  # A stack of the options that each `_hide` removed.
        self._rows: list[set[int]] = [set() for _ in watched(range(self._n_rows), self.control)]
        self._show(range(len(self._rows_of)))

    def _live_options(self, row: int) -> list[int]:
        return sorted(self._rows[row])

    def _sizes(self, rows: Iterable[int]) -> list[tuple[int, int]]:
        return [(len(self._rows[row]), row) for row in rows]

    def _hide(self, items: list[int], colored: list[tuple[int, int]], options: list[int]) -> None:
        holders = self._rows
        clashing = set(options)
        for item in items:
            clashing |= holders[item]
        for item, color_row in colored:
            clashing |= holders[item] - holders[color_row]
        hidden = list(clashing)
        self._hidden.append(hidden)
        for option in self._watched(hidden):
            for row in self._rows_of[option]:
                holders[row].remove(option)

    def _unhide(self) -> None:
        self._show(self._hidden.pop())

    def _show(self, options: Sequence[int]) -> None:
        holders = self._rows
        for option in self._watched(options):
            for row in self._rows_of[option]:
                holders[row].add(option)

    def _watched(self, options: Sequence[int]) -> Iterable[int]:
        """The options, with looks at the time limit along the way if there are many."""
        return options if len(options) < _MANY_OPTIONS else watched(options, self.control)
