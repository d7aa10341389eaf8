"""Makes boards of graded regions: difficulty that rises, rolls that are alike, tiles used evenly.

Each side of a deck is a *ladder*: a rising series of difficulties to aim at, one for each board. A
*band* is a region with only those of its selections that are alike enough to share a board.
`choose_boards` picks a band for each aim, and `choose_rolls` cuts each band down to a table.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from ubongo.base.control import Control
from ubongo.model.shape import Shape

from .regions import Selection

# A board's hardest roll is at most this many times as hard as its easiest.
DIFFICULTY_SPREAD = 2
# In a fair deck, the most used tile is in at most this many times as many tasks as the least used.
_USE_SPREAD = 2

# A ladder runs between these quantiles of the difficulties that were found for its side. Beyond
# them there are few selections to fill a table with.
_EASIEST_QUANTILE = 0.15
_HARDEST_QUANTILE = 0.85
# A ladder starts at least this many times as high as the one before it ends, so that sides differ.
_STEP_BETWEEN_SIDES = 1.3
# A region gives at most this many bands, which bounds the work of choosing among them.
_MOST_BANDS = 40
# A band with few selections to spare leaves little choice for evening out the use of the tiles.
# So `_misfit` adds this much for a band with none to spare, and less for a larger band.
_PENALTY_FOR_NO_CHOICE = 0.3
# Each board chooses its rolls this many times, so that the first can respond to the later ones.
_PASSES = 4


class GradedRegion(NamedTuple):
    """A region, and the difficulty of some selections that each cover it in exactly one way."""

    region: Shape
    difficulties: dict[Selection, float]

    @property
    def median(self) -> float:
        return median(self.difficulties.values())

    def band_from(self, easiest: float) -> GradedRegion:
        """The band whose selections are from this difficulty up to `DIFFICULTY_SPREAD` times it."""
        hardest = DIFFICULTY_SPREAD * easiest
        difficulties = {
            selection: difficulty
            for selection, difficulty in self.difficulties.items()
            if easiest <= difficulty <= hardest
        }
        return GradedRegion(self.region, difficulties)

    def with_only(self, selections: Sequence[Selection]) -> GradedRegion:
        """The region with just these of its selections, in this order."""
        difficulties = {selection: self.difficulties[selection] for selection in selections}
        return GradedRegion(self.region, difficulties)


def choose_boards(
    pools: Sequence[Sequence[GradedRegion]], boards: int, rolls: int, control: Control
) -> list[list[GradedRegion]]:
    """For each side, a band from its pool for each of its `boards`; or fewer, if the pool is short.

    No two bands in the deck have the same region, even when turned or flipped.
    """
    sides = []
    lowest_allowed = 0.0
    taken: set[Shape] = set()
    for pool in pools:
        easiest, hardest = _ends_of_ladder(pool, lowest_allowed)
        lowest_allowed = _STEP_BETWEEN_SIDES * hardest
        canonical = {graded.region: graded.region.canonical() for graded in pool}
        bands = [band for graded in pool for band in _bands(graded, rolls, control)]
        side = []
        for aim in _aims(easiest, hardest, boards):
            control.check()
            available = [band for band in bands if canonical[band.region] not in taken]
            if not available:
                break
            best = min(available, key=lambda band: _misfit(band, aim, rolls))
            taken.add(canonical[best.region])
            side.append(best)
        sides.append(side)
    return sides


def _ends_of_ladder(pool: Sequence[GradedRegion], lowest_allowed: float) -> tuple[float, float]:
    """The difficulties for a side's easiest and hardest boards to aim at."""
    found = sorted(difficulty for graded in pool for difficulty in graded.difficulties.values())
    if not found:
        found = [1.0]  # This side will get no boards, so any ladder will do.
    easiest = max(found[int(_EASIEST_QUANTILE * len(found))], lowest_allowed)
    hardest = max(found[int(_HARDEST_QUANTILE * len(found))], easiest)
    return easiest, hardest


def _aims(easiest: float, hardest: float, boards: int) -> list[float]:
    """A ladder's difficulties, which are in equal ratios, in the order in which they get bands.

    The ends of the ladder are the hardest to fill, so they come first. A side of one board aims at
    the middle.
    """
    ratio = hardest / easiest
    if boards == 1:
        return [easiest * ratio**0.5]
    top_rung = boards - 1
    rungs = sorted(range(boards), key=lambda rung: abs(rung - top_rung / 2), reverse=True)
    return [easiest * ratio ** (rung / top_rung) for rung in rungs]


def _bands(graded: GradedRegion, rolls: int, control: Control) -> list[GradedRegion]:
    """Some bands of a region, from easy to hard, that each have enough selections for a table."""
    control.check()
    starts = sorted(set(graded.difficulties.values()))
    step = len(starts) // _MOST_BANDS + 1
    bands = [graded.band_from(easiest) for easiest in starts[::step]]
    return [band for band in bands if len(band.difficulties) >= rolls]


def _misfit(band: GradedRegion, aim: float, rolls: int) -> float:
    """How far a band's median is from the aim, plus a penalty for leaving little choice."""
    distance = abs(math.log(band.median / aim))
    return distance + _PENALTY_FOR_NO_CHOICE * rolls / len(band.difficulties)


def choose_rolls(
    sides: list[list[GradedRegion]], rolls: int, control: Control
) -> list[list[GradedRegion]]:
    """The sides with each band cut down to `rolls` selections, and with the easiest board first.

    Each board in turn gives back its selections, and takes those whose tiles the deck uses least.
    """
    bands = [band for side in sides for band in side]
    tables: dict[Shape, list[Selection]] = {band.region: [] for band in bands}
    tile_uses: Counter[str] = Counter()
    for _ in range(_PASSES):
        for band in bands:
            for selection in tables[band.region]:
                tile_uses.subtract(selection)
            tables[band.region] = take_varied(list(band.difficulties), rolls, tile_uses, control)

    finished_sides = []
    for side in sides:
        boards = [band.with_only(tables[band.region]) for band in side]
        finished_sides.append(sorted(boards, key=lambda board: board.median))
    return finished_sides


def take_varied(
    selections: Sequence[Selection], wanted: int, tile_uses: Counter[str], control: Control
) -> list[Selection]:
    """Up to `wanted` selections, each in turn the one whose tiles have been used least.

    The tiles of those that are taken are added to `tile_uses`.
    """
    uses_of = tile_uses.__getitem__
    left = list(selections)
    taken: list[Selection] = []
    while left and len(taken) < wanted:
        control.check()
        least_used = min(left, key=lambda selection: sum(map(uses_of, selection)))
        left.remove(least_used)
        taken.append(least_used)
        tile_uses.update(least_used)
    return taken


def unfairness(sides: list[list[GradedRegion]], tile_names: Sequence[str]) -> str | None:
    """Words for what keeps a deck from being fair, or None if it is fair."""
    boards = [board for side in sides for board in side]
    if any(earlier.median >= later.median for earlier, later in pairwise(boards)):
        return "the difficulty does not rise from board to board"
    selections = [selection for board in boards for selection in board.difficulties]
    uses = Counter(name for selection in selections for name in selection)
    if max(uses.values()) > _USE_SPREAD * min(uses[name] for name in tile_names):
        return "the tiles are not used evenly"
    return None
