"""Knuth's Algorithm X in plain Python: the readable reference, and the one that runs anywhere.

    Choose the item with the fewest options left. If no item is left, that is a solution.
    For each of its options: take it, hide the options that now clash, go deeper, and undo.

An item may allow several options here, so it hides the others only when it is full. A stack stands
in for recursion, so that depth is no limit; and sets or bit sets for dancing links.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ubongo._base.control import Control, watched
from ubongo._exact import aids
from ubongo._exact.problem import ExactCover

from .engine import Engine
from .protocol import Goal, Slice

MOST_BITS = 2**14  # Past this many options, or 64 times as many in all, sets are the faster.

_NODE_WORK = 10_000
_NODES_IN_A_SLICE = 50


@dataclass(slots=True)
class _Choice:
    """One level of the search."""

    options: list[int]
    tried: int = 0

    @property
    def in_hand(self) -> int:
        return self.options[self.tried - 1]


def _nodes(problem: ExactCover, stack: list[_Choice], control: Control) -> Iterator[bool]:
    """Visit each node of the search, and say whether the choices on the stack are a solution."""
    is_small = problem.n_options * max(problem.n_items / 64, 1) <= MOST_BITS
    matrix = (_Bits if is_small else _Sets)(problem, control)
    while True:
        options = matrix.fewest_options()
        yield options is None
        stack.append(_Choice(options or []))
        control.check()
        while stack[-1].tried == len(stack[-1].options):
            stack.pop()
            if not stack:
                return
            matrix.take_back(stack[-1].in_hand)
        stack[-1].tried += 1
        matrix.take(stack[-1].in_hand)


def solutions(problem: ExactCover, control: Control) -> Iterator[Sequence[int]]:
    stack: list[_Choice] = []
    for is_solution in _nodes(problem, stack, control):
        if is_solution:
            yield [choice.in_hand for choice in stack]


def slices(problem: ExactCover, goal: Goal, control: Control) -> Iterator[Slice]:
    stack: list[_Choice] = []
    visited, total, found = 0, 0, []
    for visited, is_solution in enumerate(_nodes(problem, stack, control), 1):
        total += is_solution
        if is_solution and goal.listing:
            found.append(np.array([[choice.in_hand for choice in stack]], np.int64))
        if goal.is_met_by(total):
            break
        if visited % _NODES_IN_A_SLICE == 0:
            work, done = visited * _NODE_WORK, _fraction_done(stack)
            control.check(done)
            yield Slice(work, total, found, work * (1 - done) / max(done, 1e-6), is_last=False)
            found = []
    yield Slice(visited * _NODE_WORK, total, found)


ENGINE = Engine("algox", solutions, trusted=True, slices=slices, aids=(aids.PARITY,))


def _fraction_done(stack: list[_Choice]) -> float:
    """An estimate from the top levels, as if all branches were of one size."""
    done, share = 0.0, 1.0
    for choice in stack[:100]:
        share /= len(choice.options)
        done += share * (choice.tried - 1)
    return done


class _Matrix(ABC):
    """How often each item is covered, and which options are still possible."""

    def __init__(self, problem: ExactCover, control: Control) -> None:
        self.control = control
        self.low: list[int] = problem.low.tolist()
        self.high: list[int] = problem.high.tolist()
        self.covered = [0] * problem.n_items
        self.once = [low == high == 1 for low, high in zip(self.low, self.high, strict=True)]
        self.uncovered = {item for item, once in enumerate(self.once) if once}
        self.demands = [item for item, low in enumerate(self.low) if low and not self.once[item]]
        self.items_of = list(map(tuple, watched(problem.numbered_options(), control)))
        self.fill()
        self.hide([item for item, high in enumerate(self.high) if not high])

    def fewest_options(self) -> list[int] | None:
        """Those of the uncovered item that has fewest: none at a dead end, None at a solution."""
        for size, item in self.sizes(self.demands):
            if self.covered[item] + size < self.low[item]:
                return []
        return self.options(min(self.sizes(self.uncovered))[1]) if self.uncovered else None

    def take(self, option: int) -> None:
        full = []
        for item in self.items_of[option]:
            self.covered[item] += 1
            if self.covered[item] == self.high[item]:
                full.append(item)
        self.uncovered.difference_update(full)
        self.hide(full)

    def take_back(self, option: int) -> None:
        self.unhide()
        for item in self.items_of[option]:
            self.covered[item] -= 1
            if self.once[item]:
                self.uncovered.add(item)

    @abstractmethod
    def fill(self) -> None:
        """Begin with every option."""

    @abstractmethod
    def options(self, item: int) -> list[int]:
        """An item's options that are not hidden, in order."""

    @abstractmethod
    def sizes(self, items: Iterable[int]) -> list[tuple[int, int]]:
        """For each item: how many those are, and the item."""

    @abstractmethod
    def hide(self, items: list[int]) -> None:
        """Hide every option of these items."""

    @abstractmethod
    def unhide(self) -> None:
        """Undo the latest `hide`."""


class _Bits(_Matrix):
    """A set of options is an integer. That is ten times as fast, while the integers are short."""

    def fill(self) -> None:
        self.live = [(1 << len(self.items_of)) - 1]  # After each `hide`.
        self.holders = [0] * len(self.low)
        for option, items in enumerate(watched(self.items_of, self.control)):
            for item in items:
                self.holders[item] |= 1 << option

    def options(self, item: int) -> list[int]:
        bits, options = self.holders[item] & self.live[-1], []
        while bits:
            options.append(bits.bit_length() - 1)
            bits ^= 1 << options[-1]
        return options[::-1]

    def sizes(self, items: Iterable[int]) -> list[tuple[int, int]]:
        holders, live = self.holders, self.live[-1]
        return [((holders[item] & live).bit_count(), item) for item in items]

    def hide(self, items: list[int]) -> None:
        live = self.live[-1]
        for item in items:
            live ^= live & self.holders[item]
        self.live.append(live)

    def unhide(self) -> None:
        self.live.pop()


class _Sets(_Matrix):
    """Each item has a set of its options, so a step costs only what it changes."""

    def fill(self) -> None:
        self.hidden: list[list[int]] = []  # By each `hide`.
        self.options_of: list[set[int]] = [set() for _ in watched(self.low, self.control)]
        self._show(range(len(self.items_of)))

    def options(self, item: int) -> list[int]:
        return sorted(self.options_of[item])

    def sizes(self, items: Iterable[int]) -> list[tuple[int, int]]:
        return [(len(self.options_of[item]), item) for item in items]

    def hide(self, items: list[int]) -> None:
        options_of = self.options_of
        self.hidden.append(list(set().union(*(options_of[item] for item in items))))
        for option in self._watched(self.hidden[-1]):
            for item in self.items_of[option]:
                options_of[item].remove(option)

    def unhide(self) -> None:
        self._show(self.hidden.pop())

    def _show(self, options: Sequence[int]) -> None:
        options_of = self.options_of
        for option in self._watched(options):
            for item in self.items_of[option]:
                options_of[item].add(option)

    def _watched(self, options: Sequence[int]) -> Iterable[int]:
        return options if len(options) < 4096 else watched(options, self.control)
