"""Digs holes in a cover. A *hole* is a set of its tiles that go back in only one way, once lifted.

A hole of many separate outlines is no puzzle, since each shows its tile. So the next tile to be
lifted is one that touches the hole. The more edges it shares with the hole, the rounder that gets,
the more places there are to try a tile, and the harder the challenge is.

In a solid, a player cannot lay a clue in mid-air. A hole *stands* if no clue rests on it.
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
# A place where a clue would rest on the hole outweighs so many shared edges.
_WEIGHT_OF_AN_OVERHANG = 3
# So many round holes are grown in a cover, and only the roomiest few are tested. To test them all
# is a little faster, but lowers Kanoodle's median difficulty for six tiles from 80 to 70.
_ROUND_HOLES = 12
_ROUND_HOLES_TESTED = 3


class Digger:
    """Digs holes in one cover. A *piece* is one of its options: a tile, or a gap.

    If they `must_stand`, it lifts tiles from the top, and passes over any hole that does not stand.
    """

    def __init__(
        self,
        cover: list[int],
        must_stand: bool,
        remainders: Remainders,
        random: Random,
        control: Control,
    ) -> None:
        self._must_stand = must_stand
        self._remainders = remainders
        self._random = random
        self._control = control
        self._gaps = frozenset([piece for piece in cover if remainders.is_gap[piece]])
        self.tiles = frozenset(cover) - self._gaps
        self._cells = dict(zip(cover, remainders.cells_of(cover), strict=True))
        owners = {cell: piece for piece, cells in self._cells.items() for cell in cells}
        # By piece: how many edges it shares with each other piece.
        self._edges: dict[int, Counter[int]] = {piece: Counter() for piece in cover}
        # By piece: at how many of those edges each other tile rests on it, if that matters.
        self._loads: dict[int, Counter[int]] = {piece: Counter() for piece in cover}
        layers = remainders.layers
        for cell, piece in watched(owners.items(), control):
            for neighbour in remainders.neighbours[cell]:
                other = owners.get(neighbour, piece)
                if other == piece:
                    continue
                self._edges[piece][other] += 1
                if must_stand and layers[neighbour] < layers[cell] and other in self.tiles:
                    self._loads[piece][other] += 1

    def round_holes(self, size: int) -> Iterator[Hole]:
        """Yield a few holes of this many tiles that are as round as can be, the roomiest first.

        They are grown with no search, and then tested. The *room* of a hole is the number of
        placements in it, which is a cheap sign of its difficulty.
        """
        rests: dict[Hole, Remainder] = {}
        for _ in range(_ROUND_HOLES):
            growth = self._grown(1, lambda _tile, _hole: True)
            hole = next(islice(growth, size, None), None)
            if hole is not None and hole not in rests and self.stands(hole):
                rests[hole] = self._rest_of(hole)
        by_room = sorted(rests, key=lambda hole: -len(rests[hole].options))
        for hole in by_room[:_ROUND_HOLES_TESTED]:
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
        touching: dict[int, int] = {}  # The edges that each piece shares with the hole.
        # By tile: how many more places a clue would rest on the hole, once it is lifted.
        overhangs = {piece: sum(loads.values()) for piece, loads in self._loads.items()}
        overhang_weight = _WEIGHT_OF_AN_OVERHANG * abs(snugness) if self._must_stand else 0

        def appeal(tile: int) -> float:
            gaps = len(stray_gaps.intersection(self._edges[tile])) if stray_gaps else 0
            shape = snugness * touching.get(tile, 0) - overhang_weight * overhangs[tile]
            return _WEIGHT_OF_A_GAP * gaps + shape + luck[tile]

        yield hole
        while luck:
            self._control.check()
            tile = max([piece for piece in touching if piece in luck] or luck, key=appeal)
            del luck[tile]
            if not may_lift(tile, hole):
                continue
            hole |= {tile}
            if overhang_weight:
                for other in self._edges[tile]:
                    overhangs[other] -= self._loads[tile][other] + self._loads[other][tile]
            joined = [tile]
            for piece in joined:  # The list grows by the gaps that join, as it is walked.
                for other, n_edges in self._edges[piece].items():
                    touching[other] = touching.get(other, 0) + n_edges
                gaps = sorted(stray_gaps.intersection(self._edges[piece]))
                stray_gaps.difference_update(gaps)
                joined += gaps
            yield hole

    def _may_lift(self, tile: int, hole: Hole) -> bool:
        """Whether the cover stays the only one. It is that now, so another would lack this tile."""
        return not self._remainders.has_a_cover(self._rest_of(hole | {tile}), without=tile)

    def _rest_of(self, hole: Hole) -> Remainder:
        return self._remainders.after(self._remainders.start, self.tiles - hole)

    def stands(self, hole: Hole) -> bool:
        """Whether no tile that stays rests on one that is lifted."""
        return all(hole.issuperset(self._loads[tile]) for tile in hole)

    def is_connected(self, hole: Hole) -> bool:
        """Whether the cells that a hole leaves empty, gaps included, are one area."""
        unseen = {cell for piece in hole | self._gaps for cell in self._cells[piece]}
        if unseen:
            self._remainders.flooded(min(unseen), unseen)
        return not unseen
