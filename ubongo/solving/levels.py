"""The challenges of a booklet: all different, graded, and in order of difficulty.

A *level* is a range of difficulties. Each is three times as hard as the one before, which is about
what one more tile to lay does. Level 1 ends at 6, and level 5 at 486.
"""

from __future__ import annotations

import math
from bisect import bisect
from collections.abc import Iterator
from operator import attrgetter
from random import Random
from typing import NamedTuple

from ubongo.base.control import Control, portion
from ubongo.base.errors import GenerationFailed, LimitExceeded, Unsolvable
from ubongo.base.wording import plural
from ubongo.model.puzzle import Puzzle

from .challenges import CHOOSY_STEPS, MOST_STEPS, Challenge, ChallengeSetter, Wish
from .grading import grade

_EASIEST = 2  # This is the difficulty of two tiles that cannot go wrong.
_LEVEL_FACTOR = 3
_TOP_LEVEL = 5
_HARDEST = _EASIEST * _LEVEL_FACTOR**_TOP_LEVEL

# A rising booklet has a difficulty to aim at for each challenge, and may miss it by this factor.
_LEEWAY = 1.3
# Once each hole has come up this often on average, a small puzzle is taken to have no others.
_MOST_REPEATS = 6


def level_of(difficulty: float) -> int:
    """The level of a finite difficulty, counted from 1."""
    level = 1
    while difficulty >= _EASIEST * _LEVEL_FACTOR**level:
        level += 1
    return level


def level_name(difficulty: float) -> str:
    """The words for a difficulty's level. An infinite one could not be worked out."""
    return f"level {level_of(difficulty)}" if difficulty < math.inf else "level unknown"


def grade_if_possible(puzzle: Puzzle, control: Control) -> float:
    """A puzzle's difficulty, or infinity if it has no cover or is too large to grade."""
    try:
        return grade(puzzle, control)
    except (LimitExceeded, Unsolvable):
        return math.inf


def rising_challenges(
    setter: ChallengeSetter, number: int, random: Random, control: Control
) -> list[Challenge]:
    """Return challenges that are spread evenly over the levels, as far up as the puzzle goes."""
    hardest = Wish(difficulty=_HARDEST, standing=True, leeway=_LEEWAY)
    with portion(0, 0, control):
        sample = _best(setter.candidates(hardest, random, CHOOSY_STEPS), [_HARDEST], _LEEWAY)
    top = _HARDEST if sample is None else min(sample.challenge.difficulty * _LEEWAY, _HARDEST)
    rise = max(top / _EASIEST, 1)
    # The aims are rounded, since the last digit of a power may differ between machines.
    aims = [round(_EASIEST * rise ** ((place + 0.5) / number), 1) for place in range(number)]

    leeway = _LEEWAY
    made: list[Challenge] = []
    while aims:
        wish = hardest._replace(difficulty=aims[-1], leeway=leeway)
        with portion(len(made) / number, 1 / number, control):
            fit = _best(setter.candidates(wish, random, CHOOSY_STEPS), aims, leeway)
            if fit is None:  # They are running out, so any hole will do.
                fit = _best(setter.candidates(hardest, random, MOST_STEPS), aims, math.inf)
        if fit is None:
            raise _too_few(len(made))
        leeway = max(leeway, fit.factor)  # The aims that are left could be met no better.
        aims.remove(fit.aim)
        setter.use_up(fit.challenge)
        made.append(fit.challenge)
    return sorted(made, key=attrgetter("difficulty"))


class _Fit(NamedTuple):
    """A challenge, the aim that is nearest to its difficulty, and the factor between the two."""

    challenge: Challenge
    aim: float
    factor: float


def _best(candidates: Iterator[Challenge], aims: list[float], leeway: float) -> _Fit | None:
    """Return the first connected candidate that meets one of the sorted aims; or else the best."""
    fits = []
    holes = set()
    for n_seen, challenge in enumerate(candidates):
        holes.add(challenge.hole)
        if n_seen > _MOST_REPEATS * len(holes):
            break
        difficulty = challenge.difficulty
        if difficulty == math.inf:
            continue
        above = bisect(aims, difficulty)
        near = aims[max(above - 1, 0) : above + 1]
        factor, aim = min((max(aim / difficulty, difficulty / aim), aim) for aim in near)
        fits.append(_Fit(challenge, aim, factor))
        if challenge.is_connected and factor <= leeway:
            break
    return min(fits, key=lambda fit: (not fit.challenge.is_connected, fit.factor), default=None)


def alike_challenges(
    setter: ChallengeSetter, number: int, wish: Wish, random: Random, control: Control
) -> list[Challenge]:
    """Return challenges that all meet one wish. Any that is too large to grade comes last."""
    made: list[Challenge] = []
    for place in range(number):
        with portion(place / number, 1 / number, control):
            try:
                challenge = setter.challenge(wish, random)
            except GenerationFailed:
                if not made:
                    raise
                raise _too_few(len(made)) from None
            if wish.difficulty is None:
                difficulty = grade_if_possible(challenge.puzzle, control)
                challenge = challenge._replace(difficulty=difficulty)
        setter.use_up(challenge)
        made.append(challenge)
    return sorted(made, key=attrgetter("difficulty"))


def _too_few(number: int) -> GenerationFailed:
    return GenerationFailed(f"only {plural(number, 'different challenge')} came up")
