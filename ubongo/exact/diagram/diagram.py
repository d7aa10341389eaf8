r"""A problem's solutions as the paths of a graph, from its root down to node 0.

Each edge takes an option, and each node stands for all the partial solutions that leave the same
rest of the problem. Dominoes on a 2x2 board give this graph, with two paths:

                 3                 level 2: cover the top left cell
       top row  / \  left column
               1   2               level 1: cover the next cell that is open
    bottom row  \ /  right column
                 0

It is the sweep's own graph, without dead ends, and without the nodes that only pass an item which
is covered already. Nodes are numbered from the bottom up, a level at a time, so numpy can work out
a whole level at once. A count and a least cost are the same pass, `_from_the_bottom`, with other
arithmetic. A tally adds one pass from the top.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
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

_DEAD = -1  # In place of a node: no solution goes through this state.
_TARGET_MASK = (1 << TARGET_BITS) - 1
_BYTES_OF_A_PYTHON_INT = 40  # That is without its digits, and with the pointer to it.


class Level(NamedTuple):
    """One step of a sweep: the `options` of one item, and the `moves` from state to state.

    States are numbered within their level. A move is `tag << TARGET_BITS | new state`, where the
    tag is `old state * (len(options) + 1) + way`. Way 0 passes an item that is covered already, and
    way k takes `options[k - 1]`. The moves are in the order of their old states.
    """

    options: Ints
    moves: Ints


def too_large(room: int) -> LimitExceeded:
    limit = f"the limit is {room:,} moves of a sweep, and a few million states at a time"
    return LimitExceeded(f"the covers do not fit a diagram: {limit}")


def type_for_sums(largest: int) -> Any:
    """The type of an array whose sums may be this large: machine words, or Python's integers."""
    return np.int64 if largest < 2**63 else object


class _Graph(NamedTuple):
    """The edges of node n are `edge_starts[n]` up to `edge_starts[n + 1]`."""

    root: int
    level_starts: list[int]  # The first node of each level above node 0, and then the end.
    edge_starts: NDArray[np.intp]
    options: NDArray[np.int32]  # By edge: the option that it takes...
    targets: NDArray[np.int32]  # ...and the node that it leads to.

    def edges_of(self, nodes: slice) -> slice:
        return slice(self.edge_starts[nodes.start], self.edge_starts[nodes.stop])

    def levels(self) -> list[slice]:
        """The nodes of each level, from the bottom up."""
        return [slice(first, end) for first, end in pairwise(self.level_starts)]


class Diagram:
    """The `total` solutions of a `problem` in which each option has an exactly-once item.

    That problem may have been made from the caller's. `numbers` has the caller's number for each of
    its options, or -1 for one that was added. Every method speaks in the caller's numbers.
    """

    def __init__(
        self, levels: list[Level], total: int, problem: ExactCover, numbers: Ints, control: Control
    ) -> None:
        self._problem = problem
        self._numbers = numbers
        self._count_type = type_for_sums(total)  # No node has more paths than the total.
        is_big = self._count_type is object
        node_bytes = _BYTES_OF_A_PYTHON_INT + total.bit_length() // 8 if is_big else 8
        self._graph = _graph_of(levels, node_bytes, control)
        self._is_allowed = np.ones(problem.n_options, bool)  # `given` rules some options out.
        self._paths = self._count_paths(total > 0, control)

    @property
    def total(self) -> int:
        return int(self._paths[self._graph.root])

    def solution(self, index: int) -> list[int]:
        """The solution with this index, from 0, in the order of the edges."""
        _, _, edge_starts, options, targets = self._graph
        node = self._graph.root
        taken = []
        while node:
            edge = edge_starts.item(node)
            while True:
                option = options.item(edge)
                node = targets.item(edge)
                paths = self._paths.item(node) if self._is_allowed.item(option) else 0
                if index < paths:
                    break
                index -= paths
                edge += 1
            taken.append(option)
        return self._as_the_callers(taken)

    def tally(self, control: Control) -> dict[int, int]:
        """For each option that is in a solution, how many solutions it is in.

        The paths through an edge are those from the root to its start, times those from its end.
        """
        graph = self._graph
        paths_from_root = np.zeros_like(self._paths)
        paths_from_root[graph.root] = 1
        sums: NDArray[Any] = np.zeros(len(self._numbers), self._count_type)
        for nodes in reversed(graph.levels()):
            control.check(1 - nodes.stop / len(self._paths))
            edges = graph.edges_of(nodes)
            options = graph.options[edges]
            targets = graph.targets[edges]
            edges_per_node = np.diff(graph.edge_starts[nodes.start : nodes.stop + 1])
            arriving = repeated(paths_from_root[nodes], edges_per_node) * self._is_allowed[options]
            paths_from_root[nodes] = 0  # That frees their large integers.
            np.add.at(paths_from_root, targets, arriving)
            np.add.at(sums, options, arriving * self._paths[targets])
        pairs = zip(self._numbers.tolist(), sums.tolist(), strict=True)
        return {number: times for number, times in pairs if times and number >= 0}

    def given(self, numbers: Sequence[int], control: Control, *, possible: bool = True) -> Diagram:
        """The diagram of the solutions that hold these options; or of none, if not `possible`.

        A solution holds an option just when it holds no rival: no other option that has one of its
        exactly-once items. So the rivals are ruled out, and the paths are counted again.
        """
        problem = self._problem
        owners = owners_of(problem)
        is_chosen = np.isin(self._numbers, numbers)
        claims = np.bincount(problem.entries[is_chosen[owners]], minlength=problem.n_items)
        claims[~exactly_once(problem)] = 0
        is_claimed_by_another = claims[problem.entries] > is_chosen[owners]
        narrowed = copy(self)
        narrowed._is_allowed = self._is_allowed.copy()
        narrowed._is_allowed[owners[is_claimed_by_another]] = False
        are_all_known = np.count_nonzero(is_chosen) == len(set(numbers))
        has_an_end = bool(self._paths[0] and possible and are_all_known)
        narrowed._paths = narrowed._count_paths(has_an_end, control)
        return narrowed

    def cheapest(self, costs: Sequence[int], control: Control) -> list[int] | None:
        """A solution of least cost, or None if there is none. Nothing may have been `given`."""
        if not self.total:
            return None
        graph = self._graph
        # An option that was added has the number -1, and so takes the last of these: it is free.
        prices = np.array([*costs, 0], type_for_sums(sum(map(abs, costs))))[self._numbers]
        least = self._from_the_bottom(prices.dtype, 0, prices, np.add, np.minimum, control)
        node = graph.root
        taken = []
        while node:
            edges = graph.edges_of(slice(node, node + 1))
            options = graph.options[edges]
            targets = graph.targets[edges]
            best = (prices[options] + least[targets]).argmin()
            taken.append(options.item(best))
            node = targets.item(best)
        return self._as_the_callers(taken)

    def _count_paths(self, has_an_end: bool, control: Control) -> NDArray[Any]:
        """For each node, the paths of allowed options from it to node 0, if that is an end."""
        return self._from_the_bottom(
            self._count_type, int(has_an_end), self._is_allowed, np.multiply, np.add, control
        )

    def _from_the_bottom(
        self,
        value_type: Any,
        at_the_end: int,
        weights: NDArray[Any],
        along_an_edge: np.ufunc,
        across_edges: np.ufunc,
        control: Control,
    ) -> NDArray[Any]:
        """A value for each node, worked out from those of the nodes below it.

        `along_an_edge` joins the weight of an edge's option to the value of its target, and
        `across_edges` joins the results for all the edges of a node.
        """
        graph = self._graph
        values = np.zeros(graph.level_starts[-1], value_type)
        values[0] = at_the_end
        for nodes in graph.levels():
            control.check()
            edges = graph.edges_of(nodes)
            through = along_an_edge(values[graph.targets[edges]], weights[graph.options[edges]])
            values[nodes] = across_edges.reduceat(through, graph.edge_starts[nodes] - edges.start)
        return values

    def _as_the_callers(self, options: list[int]) -> list[int]:
        return sorted(number for number in map(self._numbers.item, options) if number >= 0)


def _graph_of(levels: list[Level], node_bytes: int, control: Control) -> _Graph:
    """The graph of a sweep's moves. The list is emptied on the way, to free its memory."""
    _refuse_overflowed_tags(levels)
    level_starts = [1]
    no_edges = np.empty(0, np.int32)
    edge_counts = [np.zeros(2, np.int32)]  # They start the sums at 0, and node 0 has no edge.
    options = [no_edges]
    targets = [no_edges]
    # The node of each state in the level below. The last entry is dead, and stands for any later.
    node_of = np.array([0, _DEAD], np.int32)
    for level in _from_the_last(levels):
        control.check()
        below = node_of.take(level.moves & _TARGET_MASK, mode="clip")
        is_alive = below != _DEAD
        below = below[is_alive]
        states, ways = np.divmod(level.moves[is_alive] >> TARGET_BITS, len(level.options) + 1)
        # A state that only passes the item is the node that it leads to.
        node_of = np.full(states[-1] + 2, _DEAD, np.int32)
        node_of[states] = below
        # A state that takes options is a new node, with an edge for each.
        taking = np.flatnonzero(ways)
        if not len(taking):
            continue
        first_edges = np.flatnonzero(np.diff(states[taking], prepend=-1))
        node_of[states[taking[first_edges]]] = level_starts[-1] + np.arange(len(first_edges))
        level_starts.append(level_starts[-1] + len(first_edges))
        limits.at_most(level_starts[-1] * node_bytes, limits.DIAGRAM_BYTES, "bytes of counts")
        edge_counts.append(np.diff(first_edges, append=len(taking)).astype(np.int32))
        options.append(level.options.astype(np.int32)[ways[taking] - 1])
        targets.append(below[taking])
    edge_starts = np.concatenate(edge_counts).cumsum(dtype=np.intp)
    root = int(node_of[0])
    return _Graph(root, level_starts, edge_starts, np.concatenate(options), np.concatenate(targets))


def _refuse_overflowed_tags(levels: list[Level]) -> None:
    """A level has no more old states than the one before it has moves."""
    for before, level in pairwise(levels):
        most_tags = len(before.moves) * (len(level.options) + 1)
        if most_tags >= 1 << (63 - TARGET_BITS):
            raise too_large(limits.DIAGRAM_MOVES)


def _from_the_last(levels: list[Level]) -> Iterator[Level]:
    while levels:
        yield levels.pop()
