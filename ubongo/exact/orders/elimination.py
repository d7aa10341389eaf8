"""An order for a problem that is shaped like a tree, where a greedy front would keep on forking.

The problem's *graph* has a node for each item, and joins those that share an option. To *eliminate*
a node is to take it out, and join its neighbours to each other. The node with the fewest neighbours
always goes next, so leaves go first and hubs last. A node's *parent* is the first of those
neighbours to go after it. That makes a tree, whose branches meet only in their ancestors:

             g
           /   \\            a b c d e f g
          d     f
         / \\    |           While f's branch is done, only g is left in play of d's.
        b   c   e
        |
        a

The order has each branch whole, and then its root. A node's largest branch comes first, so a branch
that leaves others waiting is at most half of their parent's. Of n nodes, only log n wait at a time.
"""

from __future__ import annotations

from heapq import heapify, heappop, heappush

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.base.control import Control, watched
from ubongo.exact.problem.exact_cover import ExactCover

# A graph is no tree to speak of if each node that is left has more neighbours than this.
_MOST_NEIGHBOURS = 24

# A longer option has a node of its own, as a hub, so that its items need not all be joined.
_LONGEST_JOINED = 8

# This is the work for each entry, for each node, and for each neighbour that a node goes with.
_WORK_OF_AN_ENTRY = 25
_WORK_OF_A_NODE = 200
_WORK_OF_A_NEIGHBOUR = 70
_USUAL_NEIGHBOURS = 3


def elimination_work(problem: ExactCover) -> int:
    """About the work of `along_a_tree`."""
    work_of_an_item = _WORK_OF_A_NODE + _USUAL_NEIGHBOURS * _WORK_OF_A_NEIGHBOUR
    return _WORK_OF_AN_ENTRY * len(problem.entries) + work_of_an_item * problem.n_items


def along_a_tree(problem: ExactCover, control: Control) -> tuple[Ints | None, int]:
    """Return all the items in order, or None if the problem is not like a tree; and the work."""
    graph = _graph_of(problem, control)
    eliminated = _eliminate(graph, control)
    n_neighbours = sum(len(graph[node]) for node in eliminated)
    work = _WORK_OF_AN_ENTRY * len(problem.entries) + _WORK_OF_A_NODE * len(graph)
    work += _WORK_OF_A_NEIGHBOUR * n_neighbours
    if len(eliminated) < len(graph):
        return None, work
    nodes = np.array(_branch_by_branch(graph, eliminated, control), np.int64)
    return nodes[nodes < problem.n_items], work


def _graph_of(problem: ExactCover, control: Control) -> list[set[int]]:
    """Each node's neighbours. The items come first, and then the long options."""
    graph: list[set[int]] = [set() for _ in range(problem.n_items)]
    for items in watched(problem.numbered_options(), control):
        joined = items
        if len(items) > _LONGEST_JOINED:
            joined = [len(graph)]
            graph.append(set(items))
        for item in items:
            graph[item].update(joined)
    for node, neighbours in enumerate(graph):
        neighbours.discard(node)
    return graph


def _eliminate(graph: list[set[int]], control: Control) -> list[int]:
    """Return the nodes that can go, in order. Each keeps the neighbours that it went with."""
    queue = [(len(neighbours), node) for node, neighbours in enumerate(graph)]
    heapify(queue)
    eliminated: dict[int, None] = {}
    while queue:
        degree, node = heappop(queue)
        neighbours = graph[node]
        if node in eliminated or degree != len(neighbours):  # The node has a newer entry.
            continue
        if degree > _MOST_NEIGHBOURS:
            break
        control.check()
        eliminated[node] = None
        for other in neighbours:
            joined = graph[other]
            joined |= neighbours
            joined.remove(other)
            joined.remove(node)
            if len(joined) <= _MOST_NEIGHBOURS:
                heappush(queue, (len(joined), other))
    return list(eliminated)


def _branch_by_branch(graph: list[set[int]], eliminated: list[int], control: Control) -> list[int]:
    """All the nodes, each after its branches, of which the largest is the first."""
    turns = {node: turn for turn, node in enumerate(eliminated)}
    children: list[list[int]] = [[] for _ in graph]
    sizes = [1] * len(graph)
    stack = []  # It starts with the roots, of which each separate part of the problem has one.
    for node in watched(eliminated, control):
        if graph[node]:
            parent = min(graph[node], key=turns.__getitem__)
            children[parent].append(node)
            sizes[parent] += sizes[node]
        else:
            stack.append(node)

    backwards = []
    while stack:
        node = stack.pop()
        backwards.append(node)
        stack += sorted(children[node], key=sizes.__getitem__, reverse=True)
    return backwards[::-1]
