"""Knuth's Algorithm X in plain Python: the readable reference.

    Choose the item with the fewest options left. If no item is left, that is a solution.
    For each of its options: take it, hide the options that now clash, go deeper, and undo.

An item may allow several options here, so it hides the others only when it is full. Sets stand in
for dancing links, and a stack for recursion, so that depth is no limit.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ubongo._base.control import Control, watched
from ubongo._exact import aids
from ubongo._exact.problem import ExactCover

from .engine import Engine
from .protocol import Goal, Slice

_NODE_WORK = 10_000
_NODES_IN_A_SLICE = 50


def _nodes(problem: ExactCover, stack: list[_Choice], control: Control) -> Iterator[bool]:
    """Visit each node of the search, and say whether the choices on the stack are a solution."""
    matrix = _Matrix(problem, control)
    while True:
        viable = matrix.can_meet_demands()
        yield viable and not matrix.uncovered
        if viable and matrix.uncovered:
            item = matrix.item_with_fewest_options()
            options = sorted(matrix.options_of[item])
            stack.append(_Choice(options, matrix.hide(item)))
        control.check(_fraction_done(stack))
        while stack and not stack[-1].take_next(matrix):
            stack.pop()
        if not stack:
            return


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
            work, done = visited * _NODE_WORK, _fraction_done(stack, levels=100)
            left = work * (1 - done) / max(done, 1e-6)
            yield Slice(work, total, found, left, is_last=False)
            found = []
    yield Slice(visited * _NODE_WORK, total, found)


ENGINE = Engine("algox", solutions, trusted=True, slices=slices, aids=(aids.PARITY,))


class _Matrix:
    """The options that are still possible, by item."""

    def __init__(self, problem: ExactCover, control: Control) -> None:
        self.control = control
        self.low: list[int] = problem.low.tolist()
        self.high: list[int] = problem.high.tolist()
        self.covered = [0] * problem.n_items
        self.once = [low == high == 1 for low, high in zip(self.low, self.high, strict=True)]
        self.uncovered = {item for item, once in enumerate(self.once) if once}
        self.demands = [item for item, low in enumerate(self.low) if low and not self.once[item]]
        self.items_of: list[tuple[int, ...]] = []
        self.options_of: list[set[int]] = [set() for _ in watched(self.low, control)]
        forbidden = {item for item, high in enumerate(self.high) if not high}
        for option, items in enumerate(watched(problem.numbered_options(), control)):
            self.items_of.append(tuple(items))
            if forbidden.isdisjoint(items):
                for item in items:
                    self.options_of[item].add(option)

    def item_with_fewest_options(self) -> int:
        return min([(len(self.options_of[item]), item) for item in self.uncovered])[1]

    def can_meet_demands(self) -> bool:
        """Whether the items with other bounds can still reach their lower ones."""
        return all(self.covered[i] + len(self.options_of[i]) >= self.low[i] for i in self.demands)

    def take(self, option: int) -> list[int]:
        """Cover the option's items, and return the options that this hides."""
        hidden = []
        for item in self.items_of[option]:
            self.covered[item] += 1
            if self.covered[item] == self.high[item]:
                self.uncovered.discard(item)
                hidden += self.hide(item)
        return hidden

    def take_back(self, option: int) -> None:
        for item in self.items_of[option]:
            self.covered[item] -= 1
            if self.once[item]:
                self.uncovered.add(item)

    def hide(self, item: int) -> list[int]:
        """Hide every option of the item, and return them."""
        options_of, hidden = self.options_of, list(self.options_of[item])
        for option in self._watched(hidden):
            for other in self.items_of[option]:
                options_of[other].remove(option)
        return hidden

    def unhide(self, hidden: Sequence[int]) -> None:
        options_of = self.options_of
        for option in self._watched(hidden):
            for item in self.items_of[option]:
                options_of[item].add(option)

    def _watched(self, options: Sequence[int]) -> Iterable[int]:
        return options if len(options) < 4096 else watched(options, self.control)


@dataclass(slots=True)
class _Choice:
    """One level of the search: an item's options, and what to undo."""

    options: list[int]
    hidden_by_item: list[int]
    hidden_by_option: Sequence[int] = ()
    tried: int = 0

    @property
    def in_hand(self) -> int:
        return self.options[self.tried - 1]

    def take_next(self, matrix: _Matrix) -> bool:
        """Swap the option in hand for the next one. After the last, undo the whole level."""
        if self.tried:
            matrix.unhide(self.hidden_by_option)
            matrix.take_back(self.in_hand)
        if self.tried == len(self.options):
            matrix.unhide(self.hidden_by_item)
            return False
        self.hidden_by_option = matrix.take(self.options[self.tried])
        self.tried += 1
        return True


def _fraction_done(stack: list[_Choice], levels: int = 3) -> float:
    """An estimate from the top levels, as if all branches were of one size."""
    done, share = 0.0, 1.0
    for choice in stack[:levels]:
        share /= len(choice.options) or 1
        done += share * max(choice.tried - 1, 0)
    return done
