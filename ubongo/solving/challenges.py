"""`generate_challenge`: adds clues to a puzzle until it has exactly one cover.

Each attempt starts from a random cover, with all its placements as clues. It then tries to drop
each clue, in a random order, and keeps it only if a second cover would appear without it.

The puzzle is encoded once, and all the work is done on option numbers.
"""

from __future__ import annotations

from random import Random

import numpy as np

from ubongo.base import checks
from ubongo.base.control import Cancel, Control, OnProgress, portion
from ubongo.base.errors import GenerationFailed
from ubongo.base.seeds import random_of
from ubongo.base.wording import plural
from ubongo.exact import search
from ubongo.exact.backends.engine import Engine
from ubongo.exact.backends.protocol import Backend
from ubongo.exact.backends.registry import DEFAULT, resolve
from ubongo.exact.problem.derived import allowed_options, with_options
from ubongo.exact.problem.exact_cover import ExactCover, owners_of
from ubongo.exact.problem.reading import UNBOUNDED
from ubongo.exact.seeded import varied
from ubongo.model.puzzle import Puzzle, bans_of, with_rules

from .encoding.area import reason_for_no_cover
from .encoding.problems import with_item
from .subjects import Tiling

# The generator gives up after this many searches. They are counted instead of seconds, so that a
# seed has the same outcome on any machine.
_MOST_SEARCHES = 10_000
# An attempt makes a search for each tile, so on a large puzzle one attempt could use up all the
# searches. Any puzzle still gets this many attempts.
_LEAST_ATTEMPTS = 3


def generate_challenge(
    puzzle: Puzzle,
    seed: int | str | Random,
    left: int | None = None,
    *,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> Puzzle:
    """Return the puzzle with clues added, so that it has exactly one cover.

    With `left`, that many tiles are still to lay. Without it, every added clue is needed: to drop
    any one would let a second cover appear. The same seed and `workers` give the same challenge.
    Raises `GenerationFailed` if 10,000 searches find none.
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    engine = resolve(backend, control)
    random = random_of(seed)
    if left is not None:
        left = checks.integer(left, "left", 0)
    tiling = Tiling(checks.instance(puzzle, Puzzle, "the puzzle"), control)
    return ChallengeSetter(tiling, engine, control).challenge(random, left)


class ChallengeSetter:
    """Sets any number of challenges on one puzzle."""

    def __init__(self, tiling: Tiling, engine: Engine, control: Control) -> None:
        self._tiling = tiling
        self._problem = tiling.problem
        self._engine = engine
        self._control = control
        self._given_clues = set(tiling.options_of(tiling.whole.clues))  # These are never dropped.
        self._searches = 0  # This counts those made for the challenge in hand.

    def challenge(self, random: Random, left: int | None) -> Puzzle:
        """Return a challenge, as `generate_challenge` does."""
        puzzle = self._tiling.whole
        unlaid_tiles = len(puzzle.tiles) + len(puzzle.spares) - len(puzzle.clues)
        if left is not None and left > unlaid_tiles:
            raise GenerationFailed(f"the puzzle has only {plural(unlaid_tiles, 'tile')} to lay")
        # If no clue may be added, the challenge can only be the puzzle itself. Then more attempts
        # would not help, so only the least number is made.
        adds_no_clue = left == unlaid_tiles and not puzzle.spares
        most_searches = 0 if adds_no_clue else _MOST_SEARCHES

        self._searches = 0
        attempts = 0
        while attempts < _LEAST_ATTEMPTS or self._searches < most_searches:
            attempts += 1
            all_clues = self._clues_for(self._random_solution(random))
            clues = self._thin_out(all_clues, random, left)
            if clues is not None:
                added = self._tiling.parts(sorted(clues)).values()
                bans = bans_of(puzzle).starts
                return with_rules(puzzle, [*puzzle.clues, *added], puzzle.optional, bans)
        wanted = f"one cover and {plural(left or 0, 'tile')} left to lay"
        raise GenerationFailed(f"{plural(attempts, 'attempt')} found no challenge with {wanted}")

    def _random_solution(self, random: Random) -> list[int]:
        self._searches += 1
        with portion(0, 0, self._control):  # This search does not move the progress bar.
            solution = varied(self._tiling, random, self._engine, self._control)
        if solution is None:
            raise GenerationFailed(
                f"the puzzle has no cover: {reason_for_no_cover(self._tiling.whole)}"
            )
        return solution

    def _clues_for(self, solution: list[int]) -> set[int]:
        """Return clues to add, made from a solution, with which the puzzle has only one cover.

        A cell that stays empty cannot be a clue. If a spare fitted into such gaps, there would be a
        second cover. So spares are added for as long as any fits.
        """
        laid = set(self._tiling.parts(solution))  # The options that lay a tile, and not a gap.
        while self._tiling.whole.spares:
            gaps = sorted(set(solution) - laid)
            if not gaps:
                break
            # The laid tiles stay, so a solution that lacks one of these gaps has one more spare.
            with_fewer_gaps = with_item(self._problem, np.array(gaps), 0, len(gaps) - 1)
            completion = self._completion(with_fewer_gaps, laid)
            if completion is None:
                break
            solution = [*laid, *completion]
            laid = set(self._tiling.parts(solution))
        return laid - self._given_clues

    def _thin_out(self, all_clues: set[int], random: Random, left: int | None) -> set[int] | None:
        """Drop clues in a random order while the cover stays the only one, and return the rest.

        With `left`, drop exactly that many, or return None if that could not be done.
        """
        clues = set(all_clues)
        dropped = 0
        for tried, clue in enumerate(random.sample(sorted(all_clues), len(all_clues))):
            untried = len(all_clues) - tried
            if left is not None and (dropped == left or dropped + untried < left):
                break
            self._control.check(tried / len(all_clues))
            # With this clue the cover is the only one, so a second cover would have to lack it.
            other_clues = (clues - {clue}) | self._given_clues
            if self._completion(self._problem, other_clues, without=clue) is None:
                clues.remove(clue)
                dropped += 1
        if left is not None and dropped != left:
            return None
        return clues

    def _completion(
        self, problem: ExactCover, laid: set[int], without: int | None = None
    ) -> list[int] | None:
        """Return more options that make a solution of those that are laid, or None if none do.

        The option `without` may not be used.
        """
        self._searches += 1
        is_laid = np.zeros(problem.n_options, bool)
        is_laid[list(laid)] = True
        laid_entries = problem.entries[is_laid[owners_of(problem)]]
        times_covered = np.bincount(laid_entries, minlength=problem.n_items)  # (items,)
        low = np.maximum(problem.low - times_covered, 0)
        high = np.where(problem.high == UNBOUNDED, UNBOUNDED, problem.high - times_covered)

        options = allowed_options(problem, high)
        if without is not None:
            options = options[options != without]
        rest = with_options(problem, options, (low, high))
        with portion(0, 0, self._control):  # This search does not move the progress bar.
            found = search.first(rest, self._engine.for_job(self._searches), self._control)
        return None if found is None else options[found].tolist()
