"""Knuth's Algorithm X in plain Python: the readable reference.

    Choose the item with the fewest options left. If no item is left, that is a solution.
    For each of its options: take it, hide the options that now clash, go deeper, and undo.

An item may allow several options here, so it hides the others only when it is full. Sets stand in
for dancing links, and a stack for recursion, so that depth is no limit.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ubongo._base.control import Control
from ubongo._exact.problem import ExactCover


class AlgorithmX:
    name = "algox"

    def solutions(self, problem: ExactCover, control: Control) -> Iterator[Sequence[int]]:
        matrix = _Matrix(problem, control)
        stack: list[_Choice] = []
        while True:
            if matrix.can_meet_demands():
                if matrix.uncovered:
                    item = matrix.item_with_fewest_options()
                    options = sorted(matrix.options_of[item])
                    stack.append(_Choice(options, matrix.hide(item)))
                else:
                    yield [choice.options[choice.tried - 1] for choice in stack]
            control.check(_fraction_done(stack))
            while stack and not stack[-1].take_next(matrix):
                stack.pop()
            if not stack:
                return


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
        self.options_of: list[set[int]] = [set() for _ in control._watch(self.low)]
        forbidden = {item for item, high in enumerate(self.high) if not high}
        for option, items in enumerate(control._watch(problem.numbered_options())):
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
        return options if len(options) < 4096 else self.control._watch(options)


@dataclass(slots=True)
class _Choice:
    """One level of the search: an item's options, and what to undo."""

    options: list[int]
    hidden_by_item: list[int]
    hidden_by_option: Sequence[int] = ()
    tried: int = 0

    def take_next(self, matrix: _Matrix) -> bool:
        """Swap the option in hand for the next one. After the last, undo the whole level."""
        if self.tried:
            matrix.unhide(self.hidden_by_option)
            matrix.take_back(self.options[self.tried - 1])
        if self.tried == len(self.options):
            matrix.unhide(self.hidden_by_item)
            return False
        self.hidden_by_option = matrix.take(self.options[self.tried])
        self.tried += 1
        return True


def _fraction_done(stack: list[_Choice]) -> float:
    """An estimate from the top few levels, as if all branches were of one size."""
    done, share = 0.0, 1.0
    for choice in stack[:3]:
        share /= len(choice.options) or 1
        done += share * max(choice.tried - 1, 0)
    return done
