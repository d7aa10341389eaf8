"""From graded regions to boards: difficulty that rises, rolls that are alike, tiles used evenly."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from ubongo.base.control import Control
from ubongo.model.shape import Shape

from .regions import Selection, varied

SPREAD = 2  # The most that a board's rolls differ in difficulty, and a deck's tiles in use.

_EASIEST, _HARDEST = 0.15, 0.85  # The quantiles of a side's tasks that its boards aim between.
_NEXT_SIDE = 1.3  # times the last aim of the side before
_PASSES = 4


class Graded(NamedTuple):
    """A region, and the difficulty of some sets of tiles that cover it in one way."""

    region: Shape
    selections: dict[Selection, float]

    @property
    def median(self) -> float:
        return median(self.selections.values())

    def between(self, low: float) -> Graded:
        """The selections from this difficulty up to `SPREAD` times it."""
        return self._replace(
            selections={r: d for r, d in self.selections.items() if low <= d <= SPREAD * low}
        )


def choose_boards(
    pools: Sequence[Sequence[Graded]], boards: int, rolls: int, control: Control
) -> list[list[Graded]]:
    """For each side, up to `boards` regions, with the selections that suit its rung of a ladder."""
    sides = []
    floor = 0.0
    taken: set[Shape] = set()
    for pool in pools:
        ranked = sorted(d for graded in pool for d in graded.selections.values()) or [1.0]
        low = max(ranked[int(_EASIEST * len(ranked))], floor)
        high = max(ranked[int(_HARDEST * len(ranked))], low)
        floor = _NEXT_SIDE * high
        canonical = {graded.region: graded.region.canonical() for graded in pool}
        bands = [band for graded in pool for band in _bands(graded, rolls, control)]
        side = []
        # The ends of the ladder are the hardest to fill, so they choose first.
        for rung in sorted(range(boards), key=lambda rung: -abs(2 * rung - boards + 1)):
            control.check()
            aim = low * (high / low) ** (rung / (boards - 1) if boards > 1 else 0.5)
            if free := [band for band in bands if canonical[band.region] not in taken]:
                band = min(free, key=lambda band: _misfit(band, aim, rolls))
                taken.add(canonical[band.region])
                side.append(band)
        sides.append(side)
    return sides


def _bands(graded: Graded, rolls: int, control: Control) -> list[Graded]:
    """The region with each range of its selections that are alike, and enough for a board."""
    control.check()
    lows = sorted(set(graded.selections.values()))
    bands = (graded.between(low) for low in lows[:: len(lows) // 40 + 1])
    return [band for band in bands if len(band.selections) >= rolls]


def _misfit(band: Graded, aim: float, rolls: int) -> float:
    """Distance from the aim, with a penalty for leaving little choice of selections."""
    return abs(math.log(band.median / aim)) + 0.3 * rolls / len(band.selections)


def choose_rolls(sides: list[list[Graded]], rolls: int, control: Control) -> list[list[Graded]]:
    """Each board's rolls, chosen over and over against the others' use of tiles; easiest first."""
    boards = [board for side in sides for board in side]
    chosen: dict[Shape, list[Selection]] = {board.region: [] for board in boards}
    used: Counter[str] = Counter()
    for board in boards * _PASSES:
        used.subtract(name for selection in chosen[board.region] for name in selection)
        chosen[board.region] = varied(list(board.selections), rolls, used, control)
    narrowed = (
        [
            Graded(region, {selection: selections[selection] for selection in chosen[region]})
            for region, selections in side
        ]
        for side in sides
    )
    return [sorted(side, key=lambda board: board.median) for side in narrowed]


def unfairness(sides: list[list[Graded]], names: Sequence[str]) -> str | None:
    """What keeps a deck from being fair, if anything."""
    boards = [board for side in sides for board in side]
    if any(a.median >= b.median for a, b in pairwise(boards)):
        return "the difficulty does not rise from board to board"
    used = Counter(name for board in boards for selection in board.selections for name in selection)
    if max(used.values()) > SPREAD * min(used[name] for name in names):
        return "the tiles are not used evenly"
    return None
