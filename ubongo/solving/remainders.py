"""What is left of a puzzle once some tiles are laid, and whether that can be finished."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.base.control import Control, portion, watched
from ubongo.exact import search
from ubongo.exact.backends.engine import Engine
from ubongo.exact.problem.derived import with_options
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.problem.reading import UNBOUNDED
from ubongo.grids.cubic import layer_of

from .encoding.stencils import PADDING
from .subjects import Tiling


class Remainder(NamedTuple):
    """The rest of a puzzle's problem. The bounds have one more entry at the end, for `PADDING`."""

    options: Ints  # Those that still fit, sorted.
    low: Ints  # (items + 1,) How often each item must still be covered.
    high: Ints  # (items + 1,) How often it still may be.


class Remainders:
    """Makes and searches the remainders of one puzzle. A gap is laid as a tile is.

    Attributes:
        start: What is left once the puzzle's clues are laid.
        n_cells: How many cells there are. They are the first items.
        mean_tile_size: The mean number of cells of the different tiles.
        kind_items: (options,) The item of each option's kind.
        is_gap: (options,) Whether each option leaves a cell empty.
        neighbours: By a cell's number, the numbers of the cells that touch it.
        layers: By a cell's number, its layer. That is 0 throughout a flat region.
        steps: The effort so far, to which callers add. It must be the same on every backend, and
            so is not the number of searches.
    """

    def __init__(self, tiling: Tiling, engine: Engine, control: Control) -> None:
        encoding = tiling.encoding
        self._problem = tiling.problem
        self._engine = engine.for_job(1)  # Its many small searches are not traced in full.
        self._control = control
        self._spots = encoding.spots
        self.n_cells = len(encoding.cells)
        # Each option's column has its cells, and then the item of its kind.
        self._items = np.vstack([encoding.spots.T, encoding.kinds + self.n_cells])
        self.kind_items = self._items[-1]
        self.is_gap = encoding.kinds >= len(encoding.stencils.tiles)
        tile_sizes = encoding.stencils.sizes.tolist()
        self.mean_tile_size: float = sum(tile_sizes) / len(tile_sizes) if tile_sizes else 1
        self.steps = 0

        grid = encoding.stencils.grid
        numbers = {cell: number for number, cell in enumerate(encoding.cells)}
        self.neighbours = [
            [numbers[other] for other in grid.neighbours(cell) if other in numbers]
            for cell in watched(numbers, control)
        ]
        self.layers = [layer_of(cell) or 0 for cell in encoding.cells]
        low = np.append(self._problem.low, 0)
        if encoding.has_gaps:  # What the tiles cannot fill must be gaps, which are the last kind.
            pieces = tiling.whole.tiles + tiling.whole.spares
            low[-2] = max(0, self.n_cells - sum(len(piece.shape) for piece in pieces))
        high = np.append(self._problem.high, UNBOUNDED)
        whole = Remainder(np.arange(self._problem.n_options), low, high)
        self.start = self.after(whole, tiling.options_of(tiling.whole.clues))

    def cells_of(self, options: list[int]) -> list[list[int]]:
        """Return the numbers of each option's cells."""
        spots = self._spots[options].tolist()
        return [[cell for cell in spot if cell != PADDING] for spot in spots]

    def flooded(self, start: int, unseen: set[int]) -> list[int]:
        """Take out of `unseen` the cells that are connected to `start`, in breadth-first order."""
        unseen.remove(start)
        area = [start]
        for cell in area:  # The list is also the search's queue.
            found = [other for other in self.neighbours[cell] if other in unseen]
            unseen.difference_update(found)
            area += found
        return area

    def after(self, rest: Remainder, laid: Iterable[int]) -> Remainder:
        """Return what is left of a remainder once these options of it are laid."""
        items = self._items.take(np.fromiter(laid, np.int64), axis=1)
        times = self._times_among(items)
        low = np.maximum(rest.low - times, 0)
        high = np.where(rest.high == UNBOUNDED, UNBOUNDED, rest.high - times)
        fits = (high > 0).take(self._items.take(rest.options, axis=1)).all(axis=0)
        return Remainder(rest.options[fits], low, high)

    def options_over(self, rest: Remainder, cells: list[int]) -> Ints:
        """Return those of a remainder's options that cover any of these cells."""
        is_chosen = np.zeros(len(rest.low), bool)
        is_chosen[cells] = True
        covers_one = is_chosen.take(self._items.take(rest.options, axis=1)).any(axis=0)
        return rest.options.compress(covers_one)

    def loads(self, rest: Remainder) -> Ints:
        """Return how many of a remainder's options hold each item."""
        return self._times_among(self._items.take(rest.options, axis=1))

    def is_stuck(self, rest: Remainder) -> bool:
        """Whether some item has too few options left, which shows at a glance."""
        return bool((self.loads(rest) < rest.low).any())

    def _times_among(self, items: Ints) -> Ints:
        """Return how often each item is among these. The last entry is for `PADDING`, and is 0."""
        times = np.bincount(items.ravel() - PADDING, minlength=self._problem.n_items + 1)
        times[0] = 0
        return np.concatenate([times[1:], times[:1]])

    def has_a_cover(self, rest: Remainder, without: int) -> bool:
        """Whether a remainder can be finished without a certain option."""
        self.steps += 1
        others = rest._replace(options=rest.options[rest.options != without])
        return self.completion(others) is not None

    def has_one_cover(self, rest: Remainder) -> bool:
        """Whether a remainder can be finished in exactly one way."""
        self.steps += 1
        with portion(0, 0, self._control):  # This search does not move the progress bar.
            return search.count(self._problem_of(rest), self._engine, self._control, limit=2) == 1

    def completion(self, rest: Remainder) -> set[int] | None:
        """Return options that finish a remainder, or None if none do.

        Which options they are depends on the backend, so they may only serve to save searches.
        """
        with portion(0, 0, self._control):
            found = search.first(self._problem_of(rest), self._engine, self._control)
        return None if found is None else set(rest.options[found].tolist())

    def _problem_of(self, rest: Remainder) -> ExactCover:
        return with_options(self._problem, rest.options, (rest.low[:-1], rest.high[:-1]))
