"""The state of `algox`'s search. Sets, or bit sets, stand in for dancing links."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ubongo.base.control import Control, watched
from ubongo.exact.problem.exact_cover import ExactCover, extensions_of


def matrix_of(problem: ExactCover, control: Control) -> Matrix:
    is_small = problem.n_options * max(problem.n_items / 64, 1) <= 2**14
    return (Matrix if is_small else SetMatrix)(problem, control)


class Matrix:
    """How often each item is covered, and which options are still possible.

    It has a row of options for each item. With colours, or options that hold no exactly-once item,
    there is then a row with `every` option, and one for each colour of each item.
    A set of options is an integer. That is ten times as fast as a `set`, while integers are short.
    """

    def __init__(self, problem: ExactCover, control: Control) -> None:
        self.control = control
        self.low: list[int] = problem.low.tolist()
        self.high: list[int] = problem.high.tolist()
        self.covered = [0] * problem.n_items
        self.once = [low == high == 1 for low, high in zip(self.low, self.high, strict=True)]
        self.uncovered = {item for item, once in enumerate(self.once) if once}
        self.demands = [item for item, low in enumerate(self.low) if low and not self.once[item]]
        # By option: the items that it covers, the pairs of an item and its colour's row, and all.
        self.items_of = list(map(tuple, watched(problem.numbered_options(), control)))
        self.rows_of = self.items_of
        self.colors_of: list[list[tuple[int, int]]] = [[]] * problem.n_options
        self.rows, self.every = problem.n_items, 0
        if extensions_of(problem):
            self._add_rows(iter(problem.colors.tolist()))
        self.fill()
        self.hide([item for item, high in enumerate(self.high) if not high], [], [])

    def _add_rows(self, colors: Iterable[int]) -> None:
        rows: dict[tuple[int, int], int] = {}
        self.every, self.rows_of = self.rows, []
        for option, items in enumerate(watched(self.items_of, self.control)):
            pairs = list(zip(items, colors, strict=False))
            shared = [(p[0], rows.setdefault(p, self.every + 1 + len(rows))) for p in pairs if p[1]]
            self.items_of[option] = tuple(item for item, color in pairs if not color)
            self.colors_of[option] = shared
            self.rows_of.append((*items, self.every, *(row for _, row in shared)))
        self.rows += 1 + len(rows)

    def fewest_options(self) -> list[int] | None:
        """The choices for the item that has fewest: none at a dead end, and None at a solution."""
        lacking = []
        for size, item in self.sizes(self.demands):
            if (needed := self.low[item] - self.covered[item]) > size:
                return []
            if needed > 0:
                lacking.append((size - needed, item))
        if self.uncovered:
            return self.options(min(self.sizes(self.uncovered))[1])
        left = self.options(min(lacking)[1] if lacking else self.every) if self.every else []
        return [left[0], ~left[0]] if left else None

    def take(self, option: int) -> None:
        if option < 0:
            return self.hide([], [], [~option])
        full = []
        for item in self.items_of[option]:
            self.covered[item] += 1
            if self.covered[item] == self.high[item]:
                full.append(item)
        self.uncovered.difference_update(full)
        return self.hide(full, self.colors_of[option], [option])

    def take_back(self, option: int) -> None:
        self.unhide()
        for item in self.items_of[option] if option >= 0 else ():
            self.covered[item] -= 1
            if self.once[item]:
                self.uncovered.add(item)

    def fill(self) -> None:
        """Begin with every option."""
        self.live = [(1 << len(self.rows_of)) - 1]  # After each `hide`.
        self.holders = [0] * self.rows
        for option, rows in enumerate(watched(self.rows_of, self.control)):
            for row in rows:
                self.holders[row] |= 1 << option

    def options(self, row: int) -> list[int]:
        """A row's options that are not hidden, in order."""
        bits, options = self.holders[row] & self.live[-1], []
        while bits:
            options.append(bits.bit_length() - 1)
            bits ^= 1 << options[-1]
        return options[::-1]

    def sizes(self, rows: Iterable[int]) -> list[tuple[int, int]]:
        """For each row: how many those are, and the row."""
        holders, live = self.holders, self.live[-1]
        return [((holders[row] & live).bit_count(), row) for row in rows]

    def hide(self, items: list[int], colored: list[tuple[int, int]], options: list[int]) -> None:
        """Hide the options of these items, those that disagree with these colours, and these."""
        holders, hidden = self.holders, sum([1 << option for option in options])
        for item in items:
            hidden |= holders[item]
        for item, row in colored:
            hidden |= holders[item] ^ holders[row]
        self.live.append(self.live[-1] & ~hidden)

    def unhide(self) -> None:
        self.live.pop()


class SetMatrix(Matrix):
    """Each row is a set of options, so a step costs only what it changes."""

    def fill(self) -> None:
        self.hidden: list[list[int]] = []  # By each `hide`.
        self.options_of: list[set[int]] = [set() for _ in watched(range(self.rows), self.control)]
        self._show(range(len(self.rows_of)))

    def options(self, row: int) -> list[int]:
        return sorted(self.options_of[row])

    def sizes(self, rows: Iterable[int]) -> list[tuple[int, int]]:
        return [(len(self.options_of[row]), row) for row in rows]

    def hide(self, items: list[int], colored: list[tuple[int, int]], options: list[int]) -> None:
        options_of = self.options_of
        clashing = (options_of[item] - options_of[row] for item, row in colored)
        self.hidden.append(list(set(options).union(*map(options_of.__getitem__, items), *clashing)))
        for option in self._watched(self.hidden[-1]):
            for row in self.rows_of[option]:
                options_of[row].remove(option)

    def unhide(self) -> None:
        self._show(self.hidden.pop())

    def _show(self, options: Sequence[int]) -> None:
        options_of = self.options_of
        for option in self._watched(options):
            for row in self.rows_of[option]:
                options_of[row].add(option)

    def _watched(self, options: Sequence[int]) -> Iterable[int]:
        return options if len(options) < 4096 else watched(options, self.control)
