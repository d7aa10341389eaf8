"""What the two search kernels share: they run in slices and keep their state in arrays.

Returning to Python every few milliseconds is what gives time limits, Ctrl-C, progress and lazy
iteration. A slice is measured in work, not in time, so that every run takes the same course. One
unit of work is about the cost of trying one option in the scan.
"""

from __future__ import annotations

from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from ubongo._exact.problem import Ints

Rows: TypeAlias = Ints  # Two dimensions.
IntsOut: TypeAlias = Ints  # A kernel writes to these two.
RowsOut: TypeAlias = Ints

_BUFFER_WORDS = 2**15


class Shard(NamedTuple):
    """One thread's part of a search: of the nodes at `depth`, those dealt to `number`."""

    depth: int = 0
    number: int = 0
    of: int = 1


class Search(Protocol):
    """A search that can be run a slice at a time."""

    @property
    def done(self) -> bool: ...

    @property
    def work(self) -> int:
        """The work done so far."""

    @property
    def total(self) -> int:
        """The solutions found so far."""

    def run(self, budget: int) -> list[Rows]:
        """Do about this much work. If listing, return the solutions found, as `unpack` does."""

    def tidy(self) -> None:
        """Get ready for the next slice. Unlike `run`, this is on the caller's thread."""

    def branches(self) -> tuple[Ints, Ints]:
        """At each level of the current path: the branches that are finished, and all of them."""

    def shards(self, depth: int, count: int) -> list[Search]:
        """New searches that do the whole of this one between them."""


def fraction_done(search: Search) -> float:
    """Knuth's estimate: as if the branches of each node were all of one size."""
    finished, fans = search.branches()
    return 1.0 if search.done else float(finished @ np.cumprod(1.0 / fans))


def solution_buffer(depth: int) -> RowsOut:
    """Room for solutions of up to `depth` options. A row is a length, then option numbers."""
    return np.empty((max(1, _BUFFER_WORDS // (depth + 1)), depth + 1), np.int64)


def unpack(rows: Rows) -> list[Rows]:
    """The solutions in the filled rows of a buffer, as one array for each length."""
    lengths = rows[:, 0]
    return [rows[lengths == length, 1 : length + 1] for length in sorted(set(lengths.tolist()))]
