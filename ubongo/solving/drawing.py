"""Draws a random cover that depends on nothing but the seed.

`solve(puzzle, seed=...)` takes whichever cover a backend finds first. Here the backend is only
asked whether a layout can be finished, and every backend gives the same answer to that. Tiles are
laid one by one: each is the first, in a random order, that leaves a cover.

On a large puzzle that question is hard, and would be asked for every tile. So there the *opening*
sweeps over the region, and asks only whether the cells near each tile can still be covered. The
real question is left for the last few tiles, the *ending*.
"""

from __future__ import annotations

from functools import cached_property
from random import Random

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.base.control import Control, portion
from ubongo.base.errors import GenerationFailed
from ubongo.exact.backends.engine import Engine

from .encoding.area import area_mismatch, reason_for_no_cover
from .remainders import Remainder, Remainders
from .subjects import Tiling

# The ending has about this many tiles. More would be slow to refute, and fewer would seldom fit.
_TILES_IN_THE_ENDING = 16
# The opening looks this many cells beyond a tile.
_LOOK_AHEAD = 3
# At a dead end it takes back up to so many tiles. After every few, it leaves one more tile to the
# ending, so that in the end it leaves all to a search that cannot fail.
_MOST_TAKEN_BACK = 12
_DEAD_ENDS_FOR_A_TILE = 4
# After this many it makes sure that there is a cover at all.
_DEAD_ENDS_BEFORE_DOUBT = 8


class CoverDrawer:
    """Draws covers of one puzzle. If it has none, that is a `GenerationFailed`."""

    def __init__(self, tiling: Tiling, engine: Engine, control: Control) -> None:
        self._tiling = tiling
        self._engine = engine
        self._control = control
        self._known_cover: set[int] | None = None
        if area_mismatch(tiling.whole):  # Such a puzzle is not even encoded.
            self._any_cover()
        self.remainders = Remainders(tiling, engine, control)

    def _any_cover(self) -> set[int]:
        """Return the options of some cover. A large puzzle can often do without this search."""
        if self._known_cover is None:
            with portion(0, 0, self._control):  # This search does not move the progress bar.
                found = self._tiling.first(self._engine, self._control)
            if found is None:
                reason = reason_for_no_cover(self._tiling.whole)
                raise GenerationFailed(f"the puzzle has no cover: {reason}")
            self._known_cover = set(found)
        return self._known_cover

    def drawn(self, random: Random) -> list[int]:
        """Return the options of a random cover, but for the clues.

        If a spare would fit into its gaps, it could never be the only one, since a clue cannot say
        that a cell stays empty. So those spares are added.
        """
        remainders = self.remainders
        opening, rest, known = self._opening(random)
        cover = opening + self._ending(rest, known, random, gaps_last=False)
        tiles = [option for option in cover if not remainders.is_gap[option]]
        if len(tiles) == len(cover):
            return cover
        gaps = remainders.after(remainders.start, tiles)
        return tiles + self._ending(gaps, set(cover), random, gaps_last=True)

    def _ending(
        self, rest: Remainder, known: set[int], random: Random, gaps_last: bool
    ) -> list[int]:
        """Finish a remainder, of which `known` holds a completion. The tightest cell goes first."""
        remainders = self.remainders
        laid = []
        while len(free := self._free_cells(rest)):
            tightest = free[remainders.loads(rest)[free].argmin()]
            choices = self._shuffled_choices(rest, tightest, random)
            if gaps_last:
                choices.sort(key=remainders.is_gap.item)
            for option in choices:
                after = remainders.after(rest, [option])
                completion = known if option in known else self._completion(after)
                if completion is not None:
                    known = completion
                    break
            rest = after
            laid.append(option)
        return laid

    def _completion(self, rest: Remainder) -> set[int] | None:
        return None if self.remainders.is_stuck(rest) else self.remainders.completion(rest)

    def _opening(self, random: Random) -> tuple[list[int], Remainder, set[int]]:
        """Lay all but the ending. Return those options, the remainder, and a completion of it."""
        remainders = self.remainders
        laid: list[int] = []
        rest = remainders.start
        n_dead_ends = 0
        while True:
            n_tiles = _TILES_IN_THE_ENDING + n_dead_ends // _DEAD_ENDS_FOR_A_TILE
            if len(self._free_cells(rest)) > n_tiles * remainders.mean_tile_size:
                option = self._opening_move(rest, random)
                if option is not None:
                    laid.append(option)
                    rest = remainders.after(rest, [option])
                    continue
            else:
                known = remainders.completion(rest) if laid else self._any_cover()
                if known is not None:
                    return laid, rest, known
            n_dead_ends += 1
            if n_dead_ends == _DEAD_ENDS_BEFORE_DOUBT:
                self._any_cover()
            del laid[-random.randint(1, _MOST_TAKEN_BACK) :]
            rest = remainders.after(remainders.start, laid)

    def _opening_move(self, rest: Remainder, random: Random) -> int | None:
        """Return an option for the sweep's next cell, or None if each blocks the cells near it."""
        remainders = self.remainders
        cell = self._sweep[rest.high[self._sweep].argmax()]
        choices = self._shuffled_choices(rest, cell, random)
        # A tile goes early if it has many copies to lay and few places, or the ending is hopeless.
        urgency = rest.low**2 / np.maximum(remainders.loads(rest), 1)
        choices.sort(key=lambda option: -urgency[remainders.kind_items[option]])
        for option in choices:
            if self._may_go_on(remainders.after(rest, [option]), option):
                return option
        return None

    def _may_go_on(self, rest: Remainder, last_laid: int) -> bool:
        """Whether each item has options enough, and the cells near the last tile can be covered."""
        remainders = self.remainders
        if remainders.is_stuck(rest):
            return False
        near = set(remainders.cells_of([last_laid])[0])
        for _ in range(_LOOK_AHEAD):
            near = {other for cell in near for other in (cell, *remainders.neighbours[cell])}
        cells = sorted(near)
        low = np.zeros_like(rest.low)
        low[cells] = rest.low[cells]
        nearby = Remainder(remainders.options_over(rest, cells), low, rest.high)
        return remainders.completion(nearby) is not None

    @cached_property
    def _sweep(self) -> Ints:
        """The cells in breadth-first order, so that those left for the ending lie together."""
        unseen = set(range(self.remainders.n_cells))
        order: list[int] = []
        for start in range(self.remainders.n_cells):
            if start in unseen:
                order += self.remainders.flooded(start, unseen)
        return np.array(order)

    def _free_cells(self, rest: Remainder) -> Ints:
        return np.flatnonzero(rest.high[: self.remainders.n_cells])

    def _shuffled_choices(self, rest: Remainder, cell: int, random: Random) -> list[int]:
        self._control.check()
        self.remainders.steps += 1
        choices: list[int] = self.remainders.options_over(rest, [cell]).tolist()
        random.shuffle(choices)
        return choices
