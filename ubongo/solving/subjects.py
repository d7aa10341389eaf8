"""A puzzle or an exact cover, seen alike: as a problem, and what its option numbers stand for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from ubongo.base import checks, limits
from ubongo.base.arrays import Ints, Rows
from ubongo.base.control import Control
from ubongo.base.errors import InvalidType
from ubongo.base.wording import brief
from ubongo.exact.problem.exact_cover import ExactCover, exactly_once, owners_of
from ubongo.exact.search import Found, Planner
from ubongo.model.cover import Cover, unchecked_cover
from ubongo.model.layout.verify import verify
from ubongo.model.placement import Placement, as_placements
from ubongo.model.puzzle import Puzzle

from .encoding.area import area_mismatch
from .encoding.encode import Encoding
from .symmetry.group import Group
from .symmetry.plan import plan

Solution: TypeAlias = tuple[int, ...]

_NO_SOLUTION = ExactCover([], ["area"])


def checked_subject(value: object) -> Puzzle | ExactCover:
    if not isinstance(value, Puzzle | ExactCover):
        raise InvalidType(f"expected a Puzzle or an ExactCover, not {brief(value)}")
    return value


def first_items(problem: ExactCover) -> Ints:
    """For each option, the first of its exactly-once items; or if it has none, one past all."""
    firsts, once = (
        np.full(problem.n_options, problem.n_items),
        exactly_once(problem)[problem.entries],
    )
    np.minimum.at(firsts, owners_of(problem)[once], problem.entries[once])
    return firsts


def subject_of(value: object, control: Control) -> Subject:
    whole = checked_subject(value)
    return Subject(whole) if isinstance(whole, ExactCover) else Tiling(whole, control)


class Subject:
    """An exact cover, whose options stand for themselves."""

    whole: Puzzle | ExactCover
    planner: Planner | None = None

    def __init__(self, problem: ExactCover) -> None:
        self.whole = self.problem = problem

    def spread(self, found: Found) -> Rows:
        """All the solutions that these stand for."""
        return found.rows

    def answer(self, solution: Sequence[int]) -> Any:
        return tuple(solution)

    def is_answer(self, parts: Sequence[Any], holding: frozenset[Any]) -> bool:
        return self.problem.is_solution(parts) and holding.issubset(parts)

    def parts(self, options: Sequence[int]) -> dict[int, Any]:
        """What each stands for, unless that is nothing."""
        return {option: option for option in options}

    def checked(self, parts: Iterable[Any]) -> frozenset[Any]:
        numbers = checks.listed(parts, limits.OPTIONS, "option numbers")
        return frozenset(checks.integer(number, "an option number") for number in numbers)

    def options_of(self, parts: Iterable[Any]) -> list[int]:
        """Of those that have one."""
        return [option for option in parts if 0 <= option < self.problem.n_options]


class Tiling(Subject):
    """A puzzle. If its sizes cannot add up it is not encoded, and its problem has no option."""

    whole: Puzzle

    def __init__(self, puzzle: Puzzle, control: Control) -> None:
        self.whole, self.problem = puzzle, _NO_SOLUTION
        if not area_mismatch(puzzle):
            self.encoding = Encoding.of_puzzle(puzzle, control)
            self.problem = self.encoding.problem_of(puzzle)
            self.group = Group(self.encoding, control)
            self.planner = partial(plan, self.group)

    def spread(self, found: Found) -> Rows:
        return np.concatenate([self.group.images(g)[found.rows] for g in found.images])

    def answer(self, solution: Sequence[int]) -> Cover:
        return unchecked_cover(self.whole, self.encoding.placements(solution))

    def is_answer(self, parts: Sequence[Placement], holding: frozenset[Placement]) -> bool:
        return verify(self.whole, parts).ok and holding.issubset([*parts, *self.whole.clues])

    def parts(self, options: Sequence[int]) -> dict[int, Placement]:
        found = self.encoding.shared_placements(np.array(options, np.int64)) if options else ()
        return {k: one for k, one in zip(options, found, strict=True) if one is not None}

    def checked(self, parts: Iterable[Placement]) -> frozenset[Placement]:
        return frozenset(as_placements(parts))

    def options_of(self, parts: Iterable[Placement]) -> list[int]:
        return self.encoding.options_of(parts) if self.problem.n_options else []
