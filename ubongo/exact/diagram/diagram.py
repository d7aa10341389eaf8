"""A problem's solutions as the paths of a graph, from its root down to node 0.

It is the sweep's own graph, without dead ends, and without the nodes that only pass an item which
is covered already. Each edge takes an option. Nodes are numbered from the bottom up, a level at a
time, so that a whole level is worked out at once.
"""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ubongo.base import limits
from ubongo.base.arrays import Ints, repeated
from ubongo.base.control import Control
from ubongo.base.errors import LimitExceeded
from ubongo.exact.problem.exact_cover import ExactCover, exactly_once, owners_of
from ubongo.exact.work import TARGET_BITS

_DEAD = -1


class Level(NamedTuple):
    """The options of one item, and the moves past it in the order of their old rows."""

    options: Ints
    moves: Ints


def too_large(room: int) -> LimitExceeded:
    limit = f"the limit is {room:,} moves of a sweep, and a few million states at a time"
    return LimitExceeded(f"the covers do not fit a diagram: {limit}")


class Diagram:
    """Of a `problem` in which each option has an exactly-once item.

    Its options stand for those with these `numbers`, or with -1 for none.
    """

    def __init__(
        self, levels: list[Level], total: int, problem: ExactCover, numbers: Ints, control: Control
    ) -> None:
        self._problem, self._numbers = problem, numbers
        self._kind = np.int64 if total < 2**63 else object  # No count is larger than the total.
        node_bytes = 8 if self._kind is np.int64 else 40 + total.bit_length() // 8
        nodes, self._bounds = np.array([0, _DEAD], np.int32), [1]  # Where each level's nodes start.
        none = np.empty(0, np.int32)
        fans, options, targets = [np.zeros(2, np.int32)], [none], [none]
        for before, level in pairwise(levels):  # A move's record must not have overflowed.
            if len(before.moves) * (len(level.options) + 1) >> 63 - TARGET_BITS:
                raise too_large(limits.DIAGRAM_MOVES)
        while levels:
            control.check()
            group, moves = levels.pop()
            below = nodes.take(moves & (1 << TARGET_BITS) - 1, mode="clip")
            moves, below = moves[below != _DEAD], below[below != _DEAD]
            rows, ways = np.divmod(moves >> TARGET_BITS, len(group) + 1)
            nodes = np.full(rows[-1] + 2, _DEAD, np.int32)
            nodes[rows] = below
            if len(taking := np.flatnonzero(ways)):
                firsts = np.flatnonzero(np.diff(rows[taking], prepend=-1))
                nodes[rows[taking[firsts]]] = self._bounds[-1] + np.arange(len(firsts))
                self._bounds.append(self._bounds[-1] + len(firsts))
                limits.at_most(
                    self._bounds[-1] * node_bytes, limits.DIAGRAM_BYTES, "bytes of counts"
                )
                fans.append(np.diff(firsts, append=len(taking)).astype(np.int32))
                options.append(group.astype(np.int32)[ways[taking] - 1])
                targets.append(below[taking])
        self._root, self._starts = int(nodes[0]), np.concatenate(fans).cumsum(dtype=np.intp)
        self._options, self._targets = np.concatenate(options), np.concatenate(targets)
        self._allowed, self._ends = np.ones(problem.n_options, bool), int(total > 0)
        self._count(control)

    @property
    def total(self) -> int:
        return int(self._below[self._root])

    def solution(self, index: int) -> list[int]:
        """The one that comes after so many, in order of its options."""
        node, taken = self._root, []
        while node:
            edge = self._starts.item(node)
            while True:
                option, node = self._options.item(edge), self._targets.item(edge)
                if index < (paths := self._below.item(node) * self._allowed.item(option)):
                    break
                index, edge = index - paths, edge + 1
            taken.append(self._numbers.item(option))
        return sorted(number for number in taken if number >= 0)

    def tally(self, control: Control) -> dict[int, int]:
        """For each option that is in a solution, how many it is in."""
        above, sums = np.zeros_like(self._below), np.zeros(len(self._numbers), self._kind)
        above[self._root] = 1
        for first, end in reversed(list(pairwise(self._bounds))):
            control.check(1 - end / self._bounds[-1])
            edges = slice(self._starts[first], self._starts[end])
            options, targets = self._options[edges], self._targets[edges]
            paths = repeated(above[first:end], np.diff(self._starts[first : end + 1]))
            paths, above[first:end] = paths * self._allowed[options], 0
            np.add.at(above, targets, paths)
            np.add.at(sums, options, paths * self._below[targets])
        pairs = zip(self._numbers.tolist(), sums.tolist(), strict=True)
        return {number: times for number, times in pairs if times and number >= 0}

    def given(self, numbers: Sequence[int], control: Control, *, possible: bool = True) -> Diagram:
        """The solutions that hold these options: those in which no other covers their items."""
        problem, chosen = self._problem, np.isin(self._numbers, numbers)
        owners, narrowed = owners_of(problem), copy(self)
        claims = np.bincount(problem.entries[chosen[owners]], minlength=problem.n_items)
        is_rival = (claims * exactly_once(problem))[problem.entries] > chosen[owners]
        narrowed._allowed = self._allowed.copy()
        narrowed._allowed[owners[is_rival]] = False
        narrowed._ends *= possible and np.count_nonzero(chosen) == len(set(numbers))
        narrowed._count(control)
        return narrowed

    def cheapest(self, costs: Sequence[int], control: Control) -> list[int] | None:
        """A solution of least cost, given each number's, in a diagram with nothing `given`."""
        kind = np.int64 if sum(map(abs, costs)) < 2**63 else object
        own, least = np.array([*costs, 0], kind)[self._numbers], np.zeros(len(self._below), kind)
        for first, end in pairwise(self._bounds):
            control.check()
            edges, starts = self._edges(first, end)
            through = own[self._options[edges]] + least[self._targets[edges]]
            least[first:end] = np.minimum.reduceat(through, starts)
        node, taken = self._root, []
        while node:
            edges, _ = self._edges(node, node + 1)
            options, targets = self._options[edges], self._targets[edges]
            best = (own[options] + least[targets]).argmin()
            node, number = targets.item(best), self._numbers.item(options[best])
            taken += [number] * (number >= 0)
        return sorted(taken) if self.total else None

    def _edges(self, first: int, end: int) -> tuple[slice, NDArray[np.intp]]:
        """Those of a run of nodes, and where among them each node's start."""
        starts = self._starts[first : end + 1]
        return slice(starts[0], starts[-1]), starts[:-1] - starts[0]

    def _count(self, control: Control) -> None:
        """The paths below each node."""
        self._below: NDArray[Any] = np.zeros(self._bounds[-1], self._kind)
        self._below[0] = int(self._ends)
        for first, end in pairwise(self._bounds):
            control.check()
            edges, starts = self._edges(first, end)
            paths = self._below[self._targets[edges]] * self._allowed[self._options[edges]]
            self._below[first:end] = np.add.reduceat(paths, starts)
