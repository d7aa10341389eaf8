"""What a public call searches: a problem, and what its option numbers stand for."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any, ClassVar, TypeAlias

import numpy as np

from ubongo.base import checks, limits
from ubongo.base.arrays import Rows
from ubongo.base.control import Control

from . import search
from .backends.engine import Engine
from .checkpoint import fingerprint_of
from .parallel.counting import Sharing
from .problem.exact_cover import ExactCover
from .symmetry.copies import Merged, merged_copies
from .work import limit_at_weight

Solution: TypeAlias = tuple[int, ...]

# Solutions are turned into Python values in batches of about this many options. That is enough to
# hide numpy's fixed costs, and few enough to keep memory flat and the first answer prompt.
_OPTIONS_IN_A_BATCH = 2**13


class Subject:
    """An exact cover, as the subject of a search. Each of its options stands for its own number.

    An option stands for a *part*, and a solution for an *answer*. A subclass may encode some other
    `whole` as the `problem`: a puzzle's parts are placements, and its answers are covers.
    """

    has_symmetries: ClassVar[bool] = False  # Whether `distinct` means anything.

    whole: Any
    problem: ExactCover
    planner: search.Planner | None = None

    def __init__(self, whole: Any, control: Control | None = None) -> None:
        """The `control` is for a subclass, whose encoding may take long."""
        self.whole = whole
        self.problem = whole

    @staticmethod
    def fingerprint(whole: Any) -> str:
        """A digest of all that decides the count, by which a checkpoint knows its subject."""
        return fingerprint_of(whole)

    def first(self, engine: Engine, control: Control) -> list[int] | None:
        """The option numbers of one solution, or None if there is none."""
        merged = self._merged(engine, control)
        if merged is None:
            return search.first(self.problem, engine, control, self.planner)
        found = search.first(merged.problem, engine, control)
        return None if found is None else merged.restored(found)

    def count(
        self, limit: int | None, distinct: bool, engine: Engine, sharing: Sharing, control: Control
    ) -> int:
        """The number of answers, or any number from `limit` up."""
        merged = self._merged(engine, control)
        # A checkpoint that has the problem unmerged is resumed as it is, to keep its progress.
        if merged is None or (sharing.store and sharing.store.find(self.problem)):
            return search.count(self.problem, engine, control, limit, self.planner, sharing)
        fewer = limit_at_weight(limit, merged.weight)
        return merged.weight * search.count(merged.problem, engine, control, fewer, None, sharing)

    def _merged(self, engine: Engine, control: Control) -> Merged | None:
        """The problem with its copies merged, if it has any and is ours to change.

        A planner needs the options as they are, and another package's backend expects them so.
        """
        if self.planner or not engine.strategies:
            return None
        return merged_copies(self.problem, control)

    def answers(
        self, distinct: bool, engine: Engine, control: Control
    ) -> Generator[Iterable[Any], None, None]:
        """Every answer, lazily and in batches."""
        with closing(search.listing(self.problem, engine, control, None, self.planner)) as listing:
            for batch in _in_batches(listing):
                yield self.decoded(batch, distinct)

    def decoded(self, found: search.Found, distinct: bool) -> Iterable[Any]:
        """The answers that a batch of solutions stands for."""
        return map(tuple, np.sort(found.rows).tolist())

    def spread(self, found: search.Found) -> Rows:
        """The solutions in a batch, and their images under the symmetries that they stand for."""
        return found.rows

    def answer(self, solution: Sequence[int]) -> Any:
        """What one solution stands for."""
        return tuple(solution)

    def is_answer(self, parts: Sequence[Any], holding: frozenset[Any]) -> bool:
        """Whether these parts are an answer, and it has every part in `holding`."""
        return self.problem.is_solution(parts) and holding.issubset(parts)

    def parts(self, options: Sequence[int]) -> dict[int, Any]:
        """The part that each option stands for. An option that stands for none is left out."""
        return {option: option for option in options}

    def checked(self, parts: Iterable[Any]) -> frozenset[Any]:
        """A caller's parts as a set. Values of the wrong type are refused."""
        numbers = checks.listed(parts, limits.OPTIONS, "option numbers")
        return frozenset(checks.integer(number, "an option number") for number in numbers)

    def options_of(self, parts: Iterable[Any]) -> list[int]:
        """The option number of each part. A part that the problem lacks is left out."""
        return [option for option in parts if 0 <= option < self.problem.n_options]


def _in_batches(listing: Iterable[search.Found]) -> Iterator[search.Found]:
    for found in listing:
        options_per_row = found.rows.shape[1] * len(found.images)
        size = _OPTIONS_IN_A_BATCH // (options_per_row + 1) + 1
        for first in range(0, len(found.rows), size):
            yield found._replace(rows=found.rows[first : first + size])
