"""The default backend: bit sets and numba kernels.

prune      drops options that cannot be in any solution
tables     lays a problem out for the scan
scan       kernel: first uncovered item, by candidate tables, with a memo
fewest     kernel: item with the fewest options, for any problem
batch      kernel: many short scans in one call, as for an audit
race       shares the work between the two, and between threads
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ubongo._base.control import Control
from ubongo._exact.backends.protocol import Tally, tally_of
from ubongo._exact.problem import ExactCover, Ints

from . import batch, fewest, memo, prune, scan, tables
from .race import Race
from .search import Rows, Search

REMEMBERED = 256  # While two kernels list solutions, those seen are kept, to skip them later.


class Bitboard:
    name = "bitboard"

    def solutions(self, problem: ExactCover, control: Control) -> Iterator[Sequence[int]]:
        for rows in self._solution_rows(problem, control):
            for first in range(0, len(rows), 64):
                yield from rows[first : first + 64].tolist()

    def _solution_rows(self, problem: ExactCover, control: Control) -> Iterator[Rows]:
        """The solutions as arrays. Those that another search has listed already are left out."""
        race = Race(problem, True, control)
        early: list[tuple[Search | None, Rows]] = []  # All that was listed before the race settled.
        listed, lister, seen = 0, None, set()
        while not (race.last and race.last.done):
            for rows in race.step():
                if lister is not race.last:
                    lister = race.last
                    seen = {key for by, old in early if by is not lister for key in _keys(old)}
                if seen:
                    rows = rows[[key not in seen for key in _keys(rows)]]
                if not race.settled:
                    early.append((lister, rows))
                    listed += len(rows)
                yield rows
            if listed >= REMEMBERED and not (race.settled or (race.last and race.last.done)):
                race.settle()

    def count(self, problem: ExactCover, control: Control, limit: int | None) -> int:
        race = Race(problem, False, control)
        while not (race.last and (race.last.done or (limit and race.last.total >= limit))):
            race.step()
        return race.last.total

    def batch(self, problem: ExactCover, low: Ints, high: Ints, control: Control) -> list[Tally]:
        shared = tables.build(problem, np.arange(problem.n_options), low, high, control)
        short = batch.short_tallies(shared, control) if shared else [None] * len(low)
        return [
            tally or tally_of(self, problem, low[task], high[task], control)
            for task, tally in enumerate(short)
        ]

    def prepare(self, control: Control) -> None:
        for kernel in (
            prune.prune,
            tables.measure,
            tables.deal,
            tables.fill,
            batch.tally,
            scan.scan,
            memo.move,
            fewest.link,
            fewest.fewest,
        ):
            kernel.load(control)


def _keys(rows: Rows) -> list[bytes]:
    return [row.tobytes() for row in np.sort(rows, axis=1)]
