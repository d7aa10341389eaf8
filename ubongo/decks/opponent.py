"""A computer opponent's thinking time."""

from __future__ import annotations

import hashlib
import math
from statistics import NormalDist

from ubongo.base import checks
from ubongo.base.control import Cancel, OnProgress
from ubongo.base.errors import InvalidValue
from ubongo.model.puzzle import Puzzle, without_clues

from .difficulty import difficulty

# Picking a tile up and laying it takes this long.
_SECONDS_FOR_A_TILE = 3
# Thinking takes this long times the square root of the difficulty. It grows more slowly than the
# tries do, because a person sees most wrong tries fail without making them.
_SECONDS_TO_THINK = 5
# Luck multiplies the time by a factor whose logarithm has this distribution. Each of its tails is
# cut off at this share, so that the factor stays between a half and two.
_LOG_OF_LUCK = NormalDist(0, 0.3)
_TAIL = 0.02

_LEAST_SPEED = 0.001
_MOST_SPEED = 1000


def opponent_time(
    puzzle: Puzzle,
    *,
    seed: int,
    speed: float = 1.0,
    timeout: float | None = None,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> float:
    """Plausible seconds for a computer opponent to take over a puzzle.

    The typical time is 3 seconds a tile plus 5 times the square root of `difficulty(puzzle)`,
    divided by `speed`. The seed decides the luck, which never halves or doubles that time; use a
    new seed for each task. The figures are a guess at a casual player, not measured on people. The
    other arguments are passed to `difficulty`, which is slow beyond a game's size.
    """
    seed = checks.integer(seed, "the seed")
    speed = checks.finite(speed, "the speed")
    if not _LEAST_SPEED <= speed <= _MOST_SPEED:
        raise InvalidValue(f"the speed must be from {_LEAST_SPEED} to {_MOST_SPEED}, not {speed:g}")
    tries = difficulty(puzzle, timeout=timeout, cancel=cancel, progress=progress)
    laying = _SECONDS_FOR_A_TILE * len(without_clues(puzzle).tiles)
    thinking = _SECONDS_TO_THINK * math.sqrt(tries)
    return (laying + thinking) * _luck(seed) / speed


def _luck(seed: int) -> float:
    """The factor by which a seed changes the typical time. It is the same in every process."""
    digest = hashlib.sha256(hex(seed).encode()).digest()
    uniform = int.from_bytes(digest[:4]) / 2**32  # It is from 0 up to 1.
    quantile = _TAIL + (1 - 2 * _TAIL) * uniform
    return math.exp(_LOG_OF_LUCK.inv_cdf(quantile))
