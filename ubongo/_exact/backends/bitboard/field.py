"""The kernels that are at work on a problem, and how they stand."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeVar

from ubongo._base.arrays import Ints, Rows
from ubongo._exact.backends.protocol import Goal

from .order import Order
from .search import Search
from .sweep import Sweep

S = TypeVar("S", bound=Search)

TRUST = 24  # Expected work counts as work done, at one part in this many.

_MEMO_MARKUP = 16  # on the price of competing with a kernel whose states recur


@dataclass(eq=False)
class Entrant:
    search: Search
    numbers: Ints | None = None  # Of its options in the whole problem, if some were pruned.
    held: list[Rows] = field(default_factory=list)  # Solutions that wait until it is the only one.


class Field:
    def __init__(self, first: Search, goal: Goal) -> None:
        self.running, self.goal = [Entrant(first)], goal
        self.work = 0  # Of them all, past and present.

    @property
    def leader(self) -> Entrant:
        """The one that expects the least work; but a sweep only for a full count."""
        able = self.trees if self.goal.listing or self.goal.limit else self.running
        return min(able, key=lambda entrant: entrant.search.remaining)

    @property
    def trees(self) -> list[Entrant]:
        """Those that search depth first, and so find solutions one by one."""
        return [one for one in self.running if not isinstance(one.search, Sweep)]

    @property
    def left_in_a_tree(self) -> float:
        return min(one.search.remaining for one in self.trees)

    @property
    def states_recur(self) -> bool:
        return any(entrant.search.remembers for entrant in self.running)

    def of_kind(self, kernel: type[S]) -> list[S]:
        return [one.search for one in self.running if isinstance(one.search, kernel)]

    def enter(self, entrant: Entrant, in_place_of: Search | None = None) -> None:
        self.running = [*(one for one in self.running if one.search is not in_place_of), entrant]

    def is_narrow(self, order: Order) -> bool:
        """Whether a sweep would win even if it met every state that the order allows."""
        return order.sweep_work <= self.left_in_a_tree

    def has_earned(self, price: float) -> bool:
        """Near the end the work so far counts for little, as there is little left to gain."""
        left, markup = self.leader.search.remaining, _MEMO_MARKUP if self.states_recur else 1
        return min(self.work, max(left, self.work / 8)) + left / TRUST >= markup * price
