"""All the covers of a puzzle, as a value. The diagram behind it is in `solving/`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import FrozenInstanceError
from random import Random
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeVar

from ubongo.base import checks
from ubongo.base.control import Cancel, OnProgress
from ubongo.base.errors import InvalidValue, Unsolvable
from ubongo.base.seeds import random_of
from ubongo.base.wording import brief

from .puzzle import Puzzle
from .shape import Drawable

W = TypeVar("W")
P = TypeVar("P")


class IndexOutOfRange(InvalidValue, IndexError):
    """A number that no cover of the set has."""


class CoverSet(Drawable, ABC, Generic[W, P]):
    """Every cover of its `puzzle`, each once. Get one from `cover_set`. It draws as a heat map.

    `count` is exact, however large. `every[k]` is a cover for each k in `range(every.count)`, in a
    repeatable order. Sets are equal if their puzzles are, and the placements that were `given`.
    For an `ExactCover`, read solutions for covers, and option numbers for placements.
    """

    if TYPE_CHECKING:  # A subclass sets them.
        puzzle: Any
        count: int
        _held: frozenset[P]

    @abstractmethod
    def _at(self, index: int) -> W: ...

    @abstractmethod
    def tally(
        self,
        *,
        timeout: float | None = None,
        cancel: Cancel | None = None,
        progress: OnProgress | None = None,
    ) -> dict[P, int]:
        """For each placement that is in a cover, the number of covers that hold it."""

    @abstractmethod
    def given(
        self,
        placements: Iterable[P],
        *,
        timeout: float | None = None,
        cancel: Cancel | None = None,
        progress: OnProgress | None = None,
    ) -> CoverSet[W, P]:
        """The set of those covers that hold all these placements. It may be empty."""

    def sample(self, seed: int | str | Random) -> W:
        """A cover, uniformly at random. An empty set raises `Unsolvable`."""
        random = random_of(seed)
        if not self.count:
            raise Unsolvable("there is no cover to choose from")
        return self._at(random.randrange(self.count))

    def __getitem__(self, index: int) -> W:
        if not -self.count <= (number := checks.integer(index, "the index")) < self.count:
            raise IndexOutOfRange(f"there is no cover {brief(number)} among {brief(self.count)}")
        return self._at(number % self.count)

    def __iter__(self) -> Iterator[W]:
        return map(self._at, range(self.count))

    def __bool__(self) -> bool:
        return self.count > 0

    def __len__(self) -> int:
        return self.count

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, CoverSet):
            return NotImplemented
        return (self.puzzle, self._held) == (other.puzzle, other._held)

    def __hash__(self) -> int:
        return hash((self.puzzle, self._held))

    def __setattr__(self, name: str, _: object = None) -> NoReturn:
        raise FrozenInstanceError(f"cannot change {name!r}")

    __delattr__ = __setattr__

    def __repr__(self) -> str:
        return f"<CoverSet: {brief(self.count)} cover{'s' * (self.count != 1)}>"

    def _repr_svg_(self) -> Any:
        return super()._repr_svg_() if isinstance(self.puzzle, Puzzle) else None
