"""A problem as a graph, whose automorphisms are the problem's symmetries.

The graph joins each option to its *columns*. There is a column for each item, and one more for each
colour of each item. A *symmetry* is a permutation of the options that takes each column's options
onto those of a like column, which is one with the same bounds.

A symmetry takes solutions to solutions. For an item with no colours, that is plain. Two options
agree on their coloured items just when they share as many colour columns as they share such items,
and a symmetry keeps both numbers. So it may rename the colours of each item in its own way.

*Marks* tell options apart. They are hashes, and only steer the search: `is_symmetry` is exact.
"""

from __future__ import annotations

from collections.abc import Generator
from functools import cached_property
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from ubongo.base.arrays import Ints, mixed
from ubongo.exact.problem.derived import color_rows
from ubongo.exact.problem.exact_cover import ExactCover, owners_of

T = TypeVar("T")

Marks: TypeAlias = NDArray[np.uint64]
# A computation that can be paused. It yields the work of its next step, and returns its result.
Steps: TypeAlias = Generator[float, None, T]

# A round of refinement takes this much work for numpy's calls, and this much for each edge.
_WORK_OF_A_ROUND = 2_000
_WORK_OF_AN_EDGE = 0.6
# To make the graph, or to check a symmetry, takes as much work as this many rounds.
_ROUNDS_TO_MAKE = 4
_ROUNDS_TO_CHECK = 3

# These are the sorts of column.
_PLAIN_ITEM = 0
_COLORED_ITEM = 1
_COLOR = 2


class Graph:
    """The graph of one problem, which has at least one option and one item."""

    def __init__(self, problem: ExactCover) -> None:
        n_items = problem.n_items
        rows, items_of_colors = color_rows(problem)
        is_colored = rows >= n_items
        owners = owners_of(problem)
        self.n_options = problem.n_options
        self._n_columns = n_items + len(items_of_colors)

        # Each edge joins an option to a column.
        self._edge_options = np.append(owners, owners[is_colored])
        self._edge_columns = np.append(problem.entries, rows[is_colored])

        # Like columns have the same sort, low bound and high bound.
        self._traits = np.zeros((3, self._n_columns), np.int64)
        sorts, low, high = self._traits
        sorts[:n_items] = _PLAIN_ITEM
        sorts[items_of_colors] = _COLORED_ITEM
        sorts[n_items:] = _COLOR
        low[:n_items] = problem.low
        high[:n_items] = problem.high
        self._trait_marks = np.ones(self._n_columns, np.uint64)
        for trait in self._traits.astype(np.uint64):
            self._trait_marks = mixed(self._trait_marks + trait)

        self.work_of_a_round = _work_of_a_round(len(self._edge_options))

    @staticmethod
    def price(problem: ExactCover) -> float:
        """The work of making a problem's graph."""
        return _ROUNDS_TO_MAKE * _work_of_a_round(len(problem.entries))

    def refined(self, marks: Marks, enough: float) -> Steps[tuple[Marks, int]]:
        """Tell more options apart, by their neighbours' marks. This is known as colour refinement.

        It ends when a round tells no more apart, or when there are `enough` different marks. It
        returns the new marks, and how many of them differ. A symmetry that takes one list of marks
        to another does so for their refinements too.
        """
        n_different = _count_different(marks)
        while n_different < enough:
            yield self.work_of_a_round
            sums = marks.copy()
            np.add.at(sums, self._edge_options, self._column_marks(marks).take(self._edge_columns))
            marks = mixed(sums)
            n_before = n_different
            n_different = _count_different(marks)
            if n_different == n_before:
                break
        return marks, n_different

    def symmetry_between(self, before: Marks, after: Marks) -> Steps[Ints | None]:
        """The symmetry that takes each option to the one with its mark, or None if that is none."""
        yield _ROUNDS_TO_CHECK * self.work_of_a_round
        options = _matching(before, after)
        columns = _matching(self._column_marks(before), self._column_marks(after))
        return options if self.is_symmetry(options, columns) else None

    def is_symmetry(self, options: Ints, columns: Ints) -> bool:
        """Whether these permutations of the options and the columns leave the graph as it is."""
        if not np.array_equal(self._traits[:, columns], self._traits):
            return False
        moved = self._as_set(options[self._edge_options], columns[self._edge_columns])
        return np.array_equal(moved, self._edges)

    def _column_marks(self, marks: Marks) -> Marks:
        """Hash each column's traits, together with the marks of its options."""
        sums = self._trait_marks.copy()
        np.add.at(sums, self._edge_columns, marks.take(self._edge_options))
        return mixed(sums)

    @cached_property
    def _edges(self) -> Ints:
        return self._as_set(self._edge_options, self._edge_columns)

    def _as_set(self, options: Ints, columns: Ints) -> Ints:
        """Return edges in a form that ignores their order."""
        return np.sort(options * self._n_columns + columns)


def singled_out(marks: Marks, option: int) -> Marks:
    """The same marks, except that this option has one of its own."""
    changed = marks.copy()
    changed[option] = ~marks[option]
    return changed


def _count_different(marks: Marks) -> int:
    in_order = np.sort(marks)
    return 1 + int(np.count_nonzero(in_order[1:] != in_order[:-1]))


def _matching(before: Marks, after: Marks) -> Ints:
    """The permutation that takes the place of each mark in one list to its place in the other."""
    permutation = np.empty(len(before), np.int64)
    permutation[before.argsort(kind="stable")] = after.argsort(kind="stable")
    return permutation


def _work_of_a_round(n_edges: int) -> float:
    return _WORK_OF_A_ROUND + _WORK_OF_AN_EDGE * n_edges
