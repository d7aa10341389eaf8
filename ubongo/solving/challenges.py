"""Challenges: take a cover as clues, and drop them at random while it stays the only one."""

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

from .encoding.area import why_none
from .encoding.problems import with_item
from .subjects import Tiling

_MOST_SEARCHES, _LEAST_TRIES = 10_000, 3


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
    """The puzzle with more clues, so that it has exactly one cover, with `left` tiles still to lay.

    Without `left`, no added clue can be dropped without a second cover appearing. The same seed
    and `workers` give the same challenge. If 10,000 searches find none, it raises
    `GenerationFailed`.
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    engine, random = resolve(backend, control), random_of(seed)
    left = None if left is None else checks.integer(left, "left", 0)
    tiling = Tiling(checks.instance(puzzle, Puzzle, "the puzzle"), control)
    return Setter(tiling, engine, control).challenge(random, left)


class Setter:
    """Sets challenges on one puzzle."""

    def __init__(self, tiling: Tiling, engine: Engine, control: Control) -> None:
        self._tiling, self._engine, self._control = tiling, engine, control
        self._problem = tiling.problem
        self._given, self._searches = set(tiling.options_of(tiling.whole.clues)), 0

    def challenge(self, random: Random, left: int | None) -> Puzzle:
        puzzle, tries, self._searches = self._tiling.whole, 0, 0
        if (left or 0) > (most := len(puzzle.tiles) + len(puzzle.spares) - len(puzzle.clues)):
            raise GenerationFailed(f"the puzzle has only {plural(most, 'tile')} to lay")
        while self._searches < _MOST_SEARCHES or tries < _LEAST_TRIES:
            tries, self._searches = tries + 1, self._searches + 1
            with portion(0, 0, self._control):
                cover = varied(self._tiling, random, self._engine, self._control)
            if cover is None:
                raise GenerationFailed(f"the puzzle has no cover: {why_none(puzzle)}")
            if (clues := self._thinned(self._filled(cover), random, left)) is not None:
                added = self._tiling.parts(sorted(clues)).values()
                every = [*puzzle.clues, *added]
                return with_rules(puzzle, every, puzzle.optional, bans_of(puzzle).starts)
            if left == most and tries >= _LEAST_TRIES and not puzzle.spares:
                break  # It could only have been the puzzle itself.
        wanted = f"one cover and {plural(left or 0, 'tile')} left to lay"
        raise GenerationFailed(f"{plural(tries, 'attempt')} found no challenge with {wanted}")

    def _filled(self, solution: list[int]) -> set[int]:
        """Its placements, less the puzzle's clues. Spares join them while any fits a gap."""
        laid = set(self._tiling.parts(solution))
        while (gaps := sorted(set(solution) - laid)) and self._tiling.whole.spares:
            fewer = with_item(self._problem, np.array(gaps), 0, len(gaps) - 1)
            if (more := self._completion(fewer, laid)) is None:
                break
            solution = [*laid, *more]
            laid = set(self._tiling.parts(solution))
        return laid - self._given

    def _thinned(self, clues: set[int], random: Random, left: int | None) -> set[int] | None:
        """A second cover would have to lack the clue that was dropped last."""
        order, dropped = random.sample(sorted(clues), len(clues)), 0
        for tried, clue in enumerate(order):
            if left is not None and not 0 < left - dropped <= len(order) - tried:
                break
            self._control.check(tried / len(order))
            if self._completion(self._problem, clues - {clue} | self._given, clue) is None:
                clues.remove(clue)
                dropped += 1
        return clues if left in (None, dropped) else None

    def _completion(self, problem: ExactCover, laid: set[int], but: int = -1) -> list[int] | None:
        """More options, with which those that are laid are a solution."""
        self._searches += 1
        is_laid = np.zeros(problem.n_options, bool)
        is_laid[list(laid)] = True
        entries = problem.entries[is_laid[owners_of(problem)]]
        used = np.bincount(entries, minlength=problem.n_items)
        high = np.where(problem.high == UNBOUNDED, UNBOUNDED, problem.high - used)
        options = allowed_options(problem, high)
        options = options[options != but]
        rest = with_options(problem, options, (np.maximum(problem.low - used, 0), high))
        with portion(0, 0, self._control):
            found = search.first(rest, self._engine.for_job(self._searches), self._control)
        return None if found is None else options[found].tolist()
