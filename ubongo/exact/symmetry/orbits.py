"""Sorts the options of one item into *orbits*, in which symmetries take any option to any other.

Symmetries are found by *walks*. A walk singles out an option and refines the marks. It then singles
out a random one of the options that still look alike, and so on, until all the marks differ. If two
walks end with the same marks, then to match those up is nearly always a symmetry, which is checked.
Such a symmetry is a random one, so two or three mostly join all that can be joined.

A symmetry that is missed only leaves an orbit in two parts, which costs time and is never wrong.
"""

from __future__ import annotations

from collections import Counter
from random import Random
from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints, joined
from ubongo.exact.problem.exact_cover import ExactCover, exactly_once, owners_of

from .graph import Graph, Marks, Steps, singled_out

# A problem counts as *rigid*, with no symmetry worth having, if this share of its options can be
# told apart. What is left is local, such as two twin vertices in a large graph.
_RIGID = 0.95

# The search ends after this many walks in a row that join no orbits.
_PATIENCE = 8

# To choose an item, or to join orbits, takes as much work as this many rounds of refinement.
_ROUNDS_TO_SORT = 4


class Orbit(NamedTuple):
    """Options of one item, each of which is in as many solutions as any other."""

    options: list[int]
    is_rigid: bool  # Whether no symmetry is left once one of them is taken.


def find_orbits(problem: ExactCover) -> Steps[list[Orbit] | None]:
    """The orbits of the exactly-once item that gains most by them, or None if none gains."""
    yield Graph.price(problem)
    if not len(problem.entries):
        return None
    graph = Graph(problem)
    enough = _RIGID * graph.n_options
    marks, n_different = yield from graph.refined(np.ones(graph.n_options, np.uint64), enough)
    if n_different >= enough:
        return None

    yield _ROUNDS_TO_SORT * graph.work_of_a_round
    item = _most_promising_item(problem, marks)
    if item is None:
        return None
    holders = owners_of(problem)[problem.entries == item]
    leaders = yield from _join_orbits(graph, marks, holders)
    members: dict[int, list[int]] = {}
    for option in holders.tolist():
        members.setdefault(int(leaders[option]), []).append(option)
    if len(members) == len(holders):
        return None

    # Options whose whole orbits are equally large are left in place by equally many symmetries.
    whole_sizes = np.bincount(leaders).tolist()
    is_rigid: dict[int, bool] = {}
    orbits = []
    for leader, options in members.items():
        size = whole_sizes[leader]
        if size not in is_rigid:
            _, n_different = yield from graph.refined(singled_out(marks, leader), enough)
            is_rigid[size] = n_different >= enough
        orbits.append(Orbit(options, is_rigid[size]))
    return orbits


def _most_promising_item(problem: ExactCover, marks: Marks) -> int | None:
    """The exactly-once item to branch on, or None if each one's options all have different marks.

    Its orbits should be few, large, and made of long options, which narrow the search most. Options
    with the same mark are a *class*, and are hoped to be an orbit.
    """
    owners = owners_of(problem)
    _, classes = np.unique(marks, return_inverse=True)
    pairs = np.sort(problem.entries * problem.n_options + classes[owners])
    is_new = np.diff(pairs, prepend=-1) > 0
    n_classes = np.bincount(pairs[is_new] // problem.n_options, minlength=problem.n_items)
    n_holders = np.bincount(problem.entries, minlength=problem.n_items)
    items = np.flatnonzero(exactly_once(problem) & (n_classes < n_holders))
    if not len(items):
        return None
    n_entries = np.bincount(problem.entries, weights=np.diff(problem.starts)[owners])
    gains = n_holders[items] / n_classes[items]
    entries_per_class = n_entries[items] / n_classes[items]
    scores = gains * entries_per_class / n_classes[items]
    return int(items[scores.argmax()])


def _join_orbits(graph: Graph, marks: Marks, holders: Ints) -> Steps[Ints]:
    """Search for symmetries that exchange those of the `holders` that have the same mark.

    Return each option's *leader*, which is the least option of its orbit.
    """
    random = Random(0)
    leaders = np.arange(graph.n_options, dtype=np.int64)
    ends: dict[int, Marks] = {}  # The marks with which walks have ended, by their sum.
    starts: list[int] = []
    walks_in_vain = 0
    while walks_in_vain < _PATIENCE:
        start = _next_start(marks, leaders, holders, starts)
        if start is None:
            break
        starts.append(start)
        walks_in_vain += 1
        end = yield from _walk(graph, singled_out(marks, start), random)
        earlier = ends.setdefault(int(end.sum()), end)
        if earlier is end:
            continue
        symmetry = yield from graph.symmetry_between(earlier, end)
        if symmetry is None:
            continue
        yield _ROUNDS_TO_SORT * graph.work_of_a_round
        before = leaders
        leaders = joined(before, np.arange(graph.n_options), symmetry)
        if not np.array_equal(leaders, before):
            walks_in_vain = 0
    return leaders


def _next_start(marks: Marks, leaders: Ints, holders: Ints, starts: list[int]) -> int | None:
    """The option from which to walk next, or None if all the holders that look alike are joined.

    Of the largest set of orbits that look alike, it leads the one with the fewest walks so far.
    """
    alike: dict[int, list[int]] = {}
    for leader in dict.fromkeys(leaders[holders].tolist()):
        alike.setdefault(int(marks[leader]), []).append(leader)
    largest = max(alike.values(), key=len)
    if len(largest) == 1:
        return None
    walks = Counter(leaders[starts].tolist())
    return min(largest, key=walks.__getitem__)


def _walk(graph: Graph, marks: Marks, random: Random) -> Steps[Marks]:
    """Single out options until all the marks differ, and return those."""
    while True:
        marks, n_different = yield from graph.refined(marks, graph.n_options)
        if n_different == graph.n_options:
            return marks
        yield graph.work_of_a_round
        values, times = np.unique(marks, return_counts=True)
        alike = np.flatnonzero(marks == values[times.argmax()])
        marks = singled_out(marks, int(alike[int(random.random() * len(alike))]))
