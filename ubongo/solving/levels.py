"""The challenges of a booklet: all different, graded, and in order of difficulty.

A *level* is a range of difficulties. Each is three times as hard as the one before, which is about
what one more tile to lay does. Level 1 ends at 6, and level 5 at 486.
"""

from __future__ import annotations

import math
from collections.abc import Container, Iterator
from operator import attrgetter
from random import Random

from ubongo.base.control import Control, portion
from ubongo.base.errors import GenerationFailed, LimitExceeded, Unsolvable
from ubongo.base.wording import plural
from ubongo.model.puzzle import Puzzle

from .challenges import Challenge, ChallengeSetter, Wish
from .grading import grade

_EASIEST = 2  # This is the difficulty of two tiles that cannot go wrong.
_LEVEL_FACTOR = 3
_TOP_LEVEL = 5
_HARDEST = _EASIEST * _LEVEL_FACTOR**_TOP_LEVEL

# Each place in a rising booklet aims at a difficulty. It takes the first challenge that is within
# this factor of that, or else the closest that these steps find.
_LEEWAY = 1.3
_STEPS_FOR_A_PLACE = 600

# If this many challenges in a row have all come up before, the puzzle is taken to have no more.
_MOST_REPEATS = 200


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
    hardest = Wish(difficulty=_HARDEST, leeway=_LEEWAY)
    with portion(0, 0, control):
        sample = _closest(setter.candidates(hardest, random, _STEPS_FOR_A_PLACE), hardest, ())
    top = _HARDEST if sample is None or hardest.miss(sample) == 1 else sample.difficulty
    rise = min(top, _HARDEST) / _EASIEST

    made: dict[Puzzle, Challenge] = {}
    for place in range(number):
        # The aim is rounded, since the last digit of a power may differ between machines.
        aim = round(_EASIEST * rise ** ((place + 0.5) / number), 1)
        wish = Wish(difficulty=aim, leeway=_LEEWAY)
        with portion(place / number, 1 / number, control):
            challenge = _closest(setter.candidates(wish, random, _STEPS_FOR_A_PLACE), wish, made)
            if challenge is None:  # The easy ones have run out, so holes of every size are tried.
                challenge = _closest(setter.candidates(hardest, random), wish, made)
        if challenge is None:
            raise _too_few(len(made))
        made[challenge.puzzle] = challenge
    return sorted(made.values(), key=attrgetter("difficulty"))


def _closest(
    candidates: Iterator[Challenge], wish: Wish, taken: Container[Puzzle]
) -> Challenge | None:
    """Return the first new, connected candidate that meets the wish; or else the best new one."""
    best = None
    least_flaws = (True, math.inf)
    for challenge in candidates:
        if challenge.puzzle in taken or challenge.difficulty == math.inf:
            continue
        flaws = (not challenge.is_connected, wish.miss(challenge))
        if flaws == (False, 1):
            return challenge
        if flaws < least_flaws:
            best = challenge
            least_flaws = flaws
    return best


def alike_challenges(
    setter: ChallengeSetter, number: int, wish: Wish, random: Random, control: Control
) -> list[Challenge]:
    """Return challenges that all meet one wish. Any that is too large to grade comes last."""
    made: dict[Puzzle, Challenge] = {}
    for place in range(number):
        with portion(place / number, 1 / number, control):
            tries = (setter.challenge(wish, random) for _ in range(_MOST_REPEATS))
            challenge = next((one for one in tries if one.puzzle not in made), None)
            if challenge is None:
                raise _too_few(len(made))
            if wish.difficulty is None:
                difficulty = grade_if_possible(challenge.puzzle, control)
                challenge = challenge._replace(difficulty=difficulty)
        made[challenge.puzzle] = challenge
    return sorted(made.values(), key=attrgetter("difficulty"))


def _too_few(number: int) -> GenerationFailed:
    return GenerationFailed(f"only {plural(number, 'different challenge')} came up")
