"""`generate_challenge`: adds clues to a puzzle until it has exactly one cover.

It draws a seeded cover (`drawing.py`), and digs holes in it (`holes.py`). The tiles that stay
are the clues. If no hole is as it was asked to be, it draws another cover.

The puzzle is encoded once, and all the work is done on option numbers.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from random import Random
from typing import NamedTuple

from ubongo.base import checks
from ubongo.base.control import Cancel, Control, OnProgress, report_finished
from ubongo.base.errors import GenerationFailed, InvalidValue, LimitExceeded
from ubongo.base.seeds import random_of
from ubongo.base.wording import plural
from ubongo.exact.backends.engine import Engine
from ubongo.exact.backends.protocol import Backend
from ubongo.exact.backends.registry import DEFAULT, resolve
from ubongo.model.puzzle import Puzzle, bans_of, with_rules, without_clues

from .drawing import CoverDrawer
from .encoding.encode import Encoding
from .grading import Grader
from .holes import Digger, Hole
from .subjects import Tiling

# The generator gives up after this many steps, each of which is about one small search. They are
# counted instead of seconds, so that a seed has the same outcome on any machine.
MOST_STEPS = 10_000
# For so many steps the generator is choosy. It insists on clues that stand, if that was asked for,
# and passes over a hole that is used up, even if it is turned or has other clues round it.
CHOOSY_STEPS = 1_500
# Round holes make the hardest challenges, so for this many steps no others are dug.
_STEPS_FOR_ROUND_HOLES = 150
# On a large puzzle one cover could use up all the steps. Any puzzle still gets this many covers.
_LEAST_COVERS = 3

# Grading counts as a step for so many layouts that it weighs. Most puzzles have a few layouts for
# each try that they take. But a thin hole with many ends has countless ones, and is passed over.
_LAYOUTS_IN_A_STEP = 40
_LAYOUTS_FOR_A_TRY = 15
_LAYOUTS_FOR_ANY_AIM = 1_000

# After its round holes, each cover gets a growing hole of each snugness. The loose ones are for
# easy challenges, and for tiles that have a second cover wherever they lie snugly.
_SNUGNESSES = (1, 1, 0, -1)

_CLOSE_ENOUGH = 1.15  # A difficulty may be off by this factor.


def generate_challenge(
    puzzle: Puzzle,
    seed: int | str | Random,
    left: int | None = None,
    difficulty: float | None = None,
    *,
    standing: bool = False,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> Puzzle:
    """Return the puzzle with clues added, so that it has exactly one cover.

    With `left`, that many tiles are still to lay. With `difficulty`, the challenge's is within 15%
    of it, and `left` is chosen unless it is given. With either, the empty cells are one connected
    area wherever the puzzle allows that. With neither, every added clue is needed: to drop any one
    would let a second cover appear.

    `standing` is for a real solid, in which a clue cannot hang in mid-air. It looks for a
    challenge in which no clue rests on a tile that is still to lay, and takes another only if it
    finds none.

    A seed gives the same challenge on every backend, with any workers, and without numba. Raises
    `GenerationFailed` if a bounded search finds none.

    >>> kanoodle = Puzzle(Shape.box(5, 11), load_tiles("kanoodle"))
    >>> challenge = generate_challenge(kanoodle, "2027-01-01", left=5, difficulty=30)
    >>> count(challenge), len(challenge.clues), 26 < difficulty(challenge) < 34.5
    (1, 7, True)
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    engine = resolve(backend, control)
    random = random_of(seed)
    wish = Wish.checked(left, difficulty, standing)
    setter = ChallengeSetter(checks.instance(puzzle, Puzzle, "the puzzle"), engine, control)
    challenge = setter.challenge(wish, random)
    report_finished(control)
    return challenge.puzzle


class Challenge(NamedTuple):
    """A puzzle with one cover."""

    puzzle: Puzzle
    hole: Hole
    is_connected: bool  # Whether its empty cells are one area.
    difficulty: float = math.inf  # It is infinite if it has not been worked out.


class Wish(NamedTuple):
    """What a challenge is to be like. It may be off its `difficulty` by the factor `leeway`."""

    left: int | None = None
    difficulty: float | None = None
    standing: bool = False
    leeway: float = _CLOSE_ENOUGH

    @classmethod
    def checked(cls, left: int | None, difficulty: float | None, standing: bool) -> Wish:
        """The wish that a caller's arguments make."""
        if left is not None:
            left = checks.integer(left, "left", 0)
        if difficulty is not None:
            difficulty = checks.finite(difficulty, "the difficulty")
            if difficulty < 1:
                raise InvalidValue(f"the difficulty must be at least 1, not {difficulty:g}")
        return cls(left, difficulty, checks.flag(standing, "standing"))

    @property
    def is_minimal(self) -> bool:
        """Whether it is only for a challenge that has no clue to spare."""
        return self.left is None and self.difficulty is None

    def miss(self, challenge: Challenge) -> float:
        """The factor by which a challenge is beyond the leeway, or 1 if it is close enough."""
        if self.difficulty is None:
            return 1
        if challenge.difficulty == 0:
            return math.inf
        least = self.difficulty / self.leeway
        most = self.difficulty * self.leeway
        return max(least / challenge.difficulty, challenge.difficulty / most, 1)

    def __str__(self) -> str:
        words = "one cover"
        if self.left is not None:
            words += f" and {plural(self.left, 'tile')} left to lay"
        if self.difficulty is not None:
            words += f" and a difficulty near {self.difficulty:g}"
        return words


class ChallengeSetter:
    """Sets any number of challenges on one puzzle."""

    def __init__(self, puzzle: Puzzle, engine: Engine, control: Control) -> None:
        self._puzzle = puzzle
        self._control = control
        self._tiling = Tiling(puzzle, control)
        self._drawer = CoverDrawer(self._tiling, engine, control)
        self._remainders = self._drawer.remainders
        self._grading_steps = 0
        self._used_puzzles: set[Puzzle] = set()
        self._used_holes: set[Hole] = set()  # It has their turned and mirrored images too.

    def use_up(self, challenge: Challenge) -> None:
        """See to it that a challenge is not set again."""
        self._used_puzzles.add(challenge.puzzle)
        group = self._tiling.group
        for element in range(len(group)):
            self._used_holes.add(frozenset(group.images(element)[list(challenge.hole)].tolist()))

    @property
    def _steps(self) -> int:
        return self._remainders.steps + self._grading_steps

    def challenge(self, wish: Wish, random: Random) -> Challenge:
        """Return a challenge, as `generate_challenge` does."""
        scattered = None  # A challenge that is right but for that is taken if no other is found.
        closest = None
        for challenge in self.candidates(wish, random, MOST_STEPS):
            if wish.miss(challenge) > 1:
                closest = min(closest or challenge, challenge, key=wish.miss)
            elif challenge.is_connected or wish.is_minimal:
                return challenge
            else:
                scattered = scattered or challenge
        if scattered:
            return scattered
        message = f"no challenge with {wish} was found"
        if closest and closest.difficulty < math.inf:
            message += f": the closest had {closest.difficulty:.1f}"
        raise GenerationFailed(message)

    def candidates(self, wish: Wish, random: Random, most_steps: int) -> Iterator[Challenge]:
        """Yield challenges with the wished number of tiles left, until the steps are spent."""
        puzzle = self._puzzle
        unlaid_tiles = len(puzzle.tiles) + len(puzzle.spares) - len(puzzle.clues)
        if wish.left is not None and wish.left > unlaid_tiles:
            raise GenerationFailed(f"the puzzle has only {plural(unlaid_tiles, 'tile')} to lay")
        # If no clue may be added, the challenge can only be the puzzle itself.
        may_add_clues = unlaid_tiles > 0 and (wish.left != unlaid_tiles or bool(puzzle.spares))

        started = self._steps
        grading_started = self._grading_steps
        for n_covers in range(most_steps if may_add_clues else 1):
            spent = self._steps - started
            if spent >= most_steps and n_covers >= _LEAST_COVERS:
                return
            self._control.check(min(spent / most_steps, 1))
            for challenge in self._challenges_in_a_cover(wish, random, spent):
                if challenge.puzzle not in self._used_puzzles:
                    yield challenge
                if self._grading_steps - grading_started >= most_steps:
                    return

    def _challenges_in_a_cover(self, wish: Wish, random: Random, spent: int) -> Iterator[Challenge]:
        """Draw a cover, and yield its challenges. It is less choosy the more steps are `spent`."""
        is_choosy = spent < CHOOSY_STEPS
        stale = self._used_holes if is_choosy else ()
        cover = self._drawer.drawn(random)
        digger = Digger(cover, is_choosy and wish.standing, self._remainders, random, self._control)

        def challenges_of(holes: Iterator[Hole]) -> Iterator[Challenge]:
            for hole in holes:
                if digger.stands(hole) and hole not in stale:
                    yield self._challenge_of(digger, wish, hole)

        if wish.left is not None:
            yield from challenges_of(digger.round_holes(wish.left))
            if spent + len(cover) < _STEPS_FOR_ROUND_HOLES:
                return
        for snugness in _SNUGNESSES:
            holes = digger.growing_hole(snugness)
            if wish.left is not None:
                holes = islice(holes, wish.left, wish.left + 1)
            elif wish.difficulty is None:
                holes = iter([max(holes, key=len)])
            else:
                holes = islice(holes, 1, None)
            for challenge in challenges_of(holes):
                yield challenge
                if wish.difficulty and challenge.difficulty > wish.difficulty * wish.leeway:
                    break

    def _challenge_of(self, digger: Digger, wish: Wish, hole: Hole) -> Challenge:
        """Return the challenge that a hole makes. It is graded if the wish has a difficulty."""
        whole = self._puzzle
        added = self._tiling.parts(sorted(digger.tiles - hole)).values()
        puzzle = with_rules(whole, [*whole.clues, *added], whole.optional, bans_of(whole).starts)
        difficulty = math.inf if wish.difficulty is None else self._grade(puzzle, wish.difficulty)
        return Challenge(puzzle, hole, digger.is_connected(hole), difficulty)

    def _grade(self, puzzle: Puzzle, aim: float) -> float:
        """Return a puzzle's difficulty, or infinity if that takes far more work than the aim's."""
        self._grading_steps += 1
        rest = without_clues(puzzle)
        most_layouts = _LAYOUTS_FOR_ANY_AIM + _LAYOUTS_FOR_A_TRY * aim
        with suppress(LimitExceeded):
            grader = Grader(Encoding.of_puzzle(rest, self._control), self._control, most_layouts)
            try:
                return grader.grade(rest)
            finally:
                self._grading_steps += grader.layouts_weighed // _LAYOUTS_IN_A_STEP
        return math.inf
