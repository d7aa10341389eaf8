"""Digs holes in a cover. A *hole* is a set of its tiles that go back in only one way, once lifted.

A hole of many separate outlines is no puzzle, since each shows its tile. So the next tile to be
lifted is one that touches the hole. The more edges it shares with the hole, the rounder that gets,
the more places there are to try a tile, and the harder the challenge is.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from random import Random
from typing import TypeAlias

from ubongo.base.control import Control, watched

from .remainders import Remainder, Remainders

Hole: TypeAlias = frozenset[int]  # The options of the lifted tiles.

# A cell that the cover leaves empty should join the hole. So a tile that would join one is lifted
# before any that only shares more edges.
_WEIGHT_OF_A_GAP = 1_000
# So many round holes are compared. With 1, 6 and 12, Kanoodle's median difficulty for six tiles is
# 65, 76 and 78, and the time is about the same.
_ROUND_HOLES = 12


class Digger:
    """Digs holes in one cover. A *piece* is one of its options: a tile, or a gap."""

    def __init__(
        self, cover: list[int], remainders: Remainders, random: Random, control: Control
    ) -> None:
        self._remainders = remainders
        self._random = random
        self._control = control
        self._gaps = frozenset([piece for piece in cover if remainders.is_gap[piece]])
        self.tiles = frozenset(cover) - self._gaps
        self._cells = dict(zip(cover, remainders.cells_of(cover), strict=True))
        owners = {cell: piece for piece, cells in self._cells.items() for cell in cells}
        # By piece: how many edges it shares with each other piece.
        self._edges: dict[int, Counter[int]] = {piece: Counter() for piece in cover}
        for cell, piece in watched(owners.items(), control):
            for other in remainders.neighbours[cell]:
                if owners.get(other, piece) != piece:
                    self._edges[piece][owners[other]] += 1

    def round_holes(self, size: int) -> Iterator[Hole]:
        """Yield a few holes of this many tiles that are as round as can be, the roomiest first.

        They are grown with no search, and then tested. The *room* of a hole is the number of
        placements in it, which is a cheap sign of its difficulty.
        """
        rests: dict[Hole, Remainder] = {}
        for _ in range(_ROUND_HOLES):
            growth = self._grown(1, lambda _tile, _hole: True)
            hole = next(islice(growth, size, None), None)
            if hole is not None and hole not in rests:
                rests[hole] = self._rest_of(hole)
        for hole in sorted(rests, key=lambda hole: -len(rests[hole].options)):
            if self._remainders.has_one_cover(rests[hole]):
                yield hole

    def growing_hole(self, snugness: float) -> Iterator[Hole]:
        """Yield a hole as it grows. A tile stays if lifting it would let in a second cover."""
        return self._grown(snugness, self._may_lift)

    def _grown(self, snugness: float, may_lift: Callable[[int, Hole], bool]) -> Iterator[Hole]:
        """Yield sets of no tile, one tile, two tiles and so on, until each tile has had its turn.

        `snugness` is the weight of a shared edge, beside a tile's luck, which is from 0 to 1. A
        tile that is off the hole has its turn only when none touches it.
        """
        luck = {tile: self._random.random() for tile in sorted(self.tiles)}  # Of the untried ones.
        hole: Hole = frozenset()
        stray_gaps = set(self._gaps)
        touching: Counter[int] = Counter()  # The edges that each piece shares with the hole.

        def appeal(tile: int) -> float:
            gaps = len(stray_gaps.intersection(self._edges[tile]))
            return _WEIGHT_OF_A_GAP * gaps + snugness * touching[tile] + luck[tile]

        yield hole
        while luck:
            self._control.check()
            tile = max([piece for piece in touching if piece in luck] or luck, key=appeal)
            del luck[tile]
            if not may_lift(tile, hole):
                continue
            hole |= {tile}
            joined = [tile]
            for piece in joined:  # The list grows by the gaps that join, as it is walked.
                touching.update(self._edges[piece])
                gaps = sorted(stray_gaps.intersection(self._edges[piece]))
                stray_gaps.difference_update(gaps)
                joined += gaps
            yield hole

    def _may_lift(self, tile: int, hole: Hole) -> bool:
        """Whether the cover stays the only one. It is that now, so another would lack this tile."""
        return not self._remainders.has_a_cover(self._rest_of(hole | {tile}), without=tile)

    def _rest_of(self, hole: Hole) -> Remainder:
        return self._remainders.after(self._remainders.start, self.tiles - hole)

    def is_connected(self, hole: Hole) -> bool:
        """Whether the cells that a hole leaves empty, gaps included, are one area."""
        unseen = {cell for piece in hole | self._gaps for cell in self._cells[piece]}
        area = [unseen.pop()] if unseen else []
        for cell in area:  # The list is also the search's queue.
            found = unseen.intersection(self._remainders.neighbours[cell])
            unseen -= found
            area += found
        return not unseen
