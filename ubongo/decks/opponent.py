"""A computer opponent's thinking time."""

from __future__ import annotations

import hashlib
import math
from statistics import NormalDist

from ubongo.base import checks
from ubongo.base.control import Cancel, OnProgress
from ubongo.base.errors import InvalidValue
from ubongo.model.puzzle import Puzzle, unlaid

from .difficulty import difficulty

_SECONDS_A_TILE = 3  # To pick it up and lay it.
_SECONDS_TO_THINK = 5  # Times the root of the difficulty: most wrong tries are seen, not made.
_LUCK = NormalDist(0, 0.3)  # Of the time's logarithm.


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
    divided by `speed`. The seed decides the luck, which never halves or doubles it; use a new one
    for each task. The figures are a guess at a casual player, not measured on people. The rest
    is for `difficulty`, which is slow beyond a game's size.
    """
    number = checks.integer(seed, "the seed")
    if not 0.001 <= (pace := checks.finite(speed, "the speed")) <= 1000:
        raise InvalidValue(f"the speed must be from 0.001 to 1000, not {pace:g}")
    tries = difficulty(puzzle, timeout=timeout, cancel=cancel, progress=progress)
    typical = _SECONDS_A_TILE * len(unlaid(puzzle).tiles) + _SECONDS_TO_THINK * math.sqrt(tries)
    chance = int.from_bytes(hashlib.sha256(hex(number).encode()).digest()[:4]) / 2**32
    return typical * math.exp(_LUCK.inv_cdf(0.02 + 0.96 * chance)) / pace
