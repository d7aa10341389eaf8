"""What is left of a puzzle once some tiles are laid, and a seeded cover that is made from that.

`solve(puzzle, seed=...)` takes whichever cover a backend finds first. `seeded_cover` only asks the
backend whether a layout can be finished, and every backend gives the same answer to that. So its
cover depends on nothing but the seed.
"""

from __future__ import annotations

from collections.abc import Iterable
from random import Random
from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.base.control import Control, portion, watched
from ubongo.exact import search
from ubongo.exact.backends.engine import Engine
from ubongo.exact.problem.derived import with_options
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.problem.reading import UNBOUNDED

from .encoding.stencils import PADDING
from .subjects import Tiling


class Remainder(NamedTuple):
    """The rest of a puzzle's problem. The bounds have one more entry at the end, for `PADDING`."""

    options: Ints  # Those that still fit, sorted.
    low: Ints  # (items + 1,) How often each item must still be covered.
    high: Ints  # (items + 1,) How often it still may be.


class Remainders:
    """Makes and searches the remainders of a puzzle that has a cover. A gap is laid as a tile is.

    Attributes:
        start: What is left once the puzzle's clues are laid.
        is_gap: (options,) Whether each option leaves a cell empty.
        neighbours: By a cell's number, the numbers of the cells that touch it.
        steps: The questions answered and the options drawn so far. This measure of effort is the
            same on every backend, as the number of searches is not.
    """

    def __init__(self, tiling: Tiling, cover: list[int], engine: Engine, control: Control) -> None:
        """`cover` is the options of any one cover."""
        encoding = tiling.encoding
        self._problem = tiling.problem
        self._any_cover = set(cover)
        self._engine = engine.for_job(1)  # Its many small searches are not traced in full.
        self._control = control
        self._spots = encoding.spots
        self._n_cells = len(encoding.cells)
        # Each option's column has its cells, and then the item of its kind.
        self._items = np.vstack([encoding.spots.T, encoding.kinds + self._n_cells])
        self.is_gap = encoding.kinds >= len(encoding.stencils.tiles)
        self.steps = 0

        grid = encoding.stencils.grid
        numbers = {cell: number for number, cell in enumerate(encoding.cells)}
        self.neighbours = [
            [numbers[other] for other in grid.neighbours(cell) if other in numbers]
            for cell in watched(numbers, control)
        ]
        low = np.append(self._problem.low, 0)
        high = np.append(self._problem.high, UNBOUNDED)
        whole = Remainder(np.arange(self._problem.n_options), low, high)
        self.start = self.after(whole, tiling.options_of(tiling.whole.clues))

    def cells_of(self, options: list[int]) -> list[list[int]]:
        """Return the numbers of each option's cells."""
        spots = self._spots[options].tolist()
        return [[cell for cell in spot if cell != PADDING] for spot in spots]

    def after(self, rest: Remainder, laid: Iterable[int]) -> Remainder:
        """Return what is left of a remainder once these options of it are laid."""
        items = self._items.take(np.fromiter(laid, np.int64), axis=1)
        times = self._loads(items)
        low = np.maximum(rest.low - times, 0)
        high = np.where(rest.high == UNBOUNDED, UNBOUNDED, rest.high - times)
        fits = (high > 0).take(self._items.take(rest.options, axis=1)).all(axis=0)
        return Remainder(rest.options[fits], low, high)

    def has_a_cover(self, rest: Remainder, without: int) -> bool:
        """Whether a remainder can be finished without a certain option."""
        self.steps += 1
        others = rest._replace(options=rest.options[rest.options != without])
        return self._completion(others) is not None

    def has_one_cover(self, rest: Remainder) -> bool:
        """Whether a remainder can be finished in exactly one way."""
        self.steps += 1
        with portion(0, 0, self._control):  # This search does not move the progress bar.
            return search.count(self._problem_of(rest), self._engine, self._control, limit=2) == 1

    def _completion(self, rest: Remainder) -> set[int] | None:
        """Return options that finish a remainder, or None if none do.

        Which options they are depends on the backend, so they may only serve to save searches.
        """
        with portion(0, 0, self._control):
            found = search.first(self._problem_of(rest), self._engine, self._control)
        return None if found is None else set(rest.options[found].tolist())

    def _problem_of(self, rest: Remainder) -> ExactCover:
        return with_options(self._problem, rest.options, (rest.low[:-1], rest.high[:-1]))

    def seeded_cover(self, random: Random) -> list[int]:
        """Return the options of a random cover, but for the clues.

        Every cover may come up, unless a spare would fit into its gaps. Such a cover could never be
        the only one, since a clue cannot say that a cell stays empty. So those spares are added.
        """
        cover = self._finished(self.start, self._any_cover, random, gaps_last=False)
        tiles = [option for option in cover if not self.is_gap[option]]
        if len(tiles) == len(cover):
            return cover
        gaps = self.after(self.start, tiles)
        return tiles + self._finished(gaps, set(cover), random, gaps_last=True)

    def _finished(
        self, rest: Remainder, known: set[int], random: Random, gaps_last: bool
    ) -> list[int]:
        """Finish a remainder, of which `known` holds a completion.

        Each step goes to the cell with the fewest options, and tries them in a random order. It
        lays the first that leaves a cover.
        """
        laid = []
        while choices := self._tightest_choices(rest):
            self._control.check()
            self.steps += 1
            random.shuffle(choices)
            if gaps_last:
                choices.sort(key=self.is_gap.item)
            for option in choices:
                after = self.after(rest, [option])
                completion = known if option in known else self._completion(after)
                if completion is not None:
                    known = completion
                    break
            rest = after
            laid.append(option)
        return laid

    def _tightest_choices(self, rest: Remainder) -> list[int]:
        """Return the options over the free cell that has the fewest, or none if no cell is free."""
        free = np.flatnonzero(rest.high[: self._n_cells])
        if not len(free):
            return []
        items = self._items.take(rest.options, axis=1)
        cell = free[self._loads(items)[free].argmin()]
        choices: list[int] = rest.options[(items == cell).any(axis=0)].tolist()
        return choices

    def _loads(self, items: Ints) -> Ints:
        """Return how often each item is among these. The last entry is for `PADDING`, and is 0."""
        loads = np.bincount(items.ravel() - PADDING, minlength=self._problem.n_items + 1)
        return np.append(loads[1:], 0)
