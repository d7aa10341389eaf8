"""All the covers of a puzzle, as a value.

This is only the interface, which is here so that the renderer can draw a set without importing the
solver. The subclass that holds a decision diagram is in `solving/`.
"""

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

W = TypeVar("W")  # A whole answer: a `Cover`, or a solution of an `ExactCover`.
P = TypeVar("P")  # A part of one: a `Placement`, or the number of an option.


class IndexOutOfRange(InvalidValue, IndexError):
    """A number that no cover of the set has."""


class CoverSet(Drawable, ABC, Generic[W, P]):
    """Every cover of its `puzzle`, each once. Get one from `cover_set`. It draws as a heat map.

    `count` is exact, however large. If `every` is a set, then `every[k]` is a cover for each k in
    `range(every.count)`, in a repeatable order. Two sets are equal if their puzzles are, and the
    same placements were `given` to both.

    The set of an `ExactCover` has solutions in place of covers, and option numbers in place of
    placements.
    """

    if TYPE_CHECKING:  # A subclass sets them.
        puzzle: Any
        count: int
        _held: frozenset[P]  # The placements that were `given`, which every cover holds.

    @abstractmethod
    def _at(self, index: int) -> W:
        """The cover with a number that is known to be in `range(self.count)`."""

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
        number = checks.integer(index, "the index")
        if not -self.count <= number < self.count:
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

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise FrozenInstanceError(f"cannot change {name!r}")

    def __delattr__(self, name: str) -> NoReturn:
        raise FrozenInstanceError(f"cannot change {name!r}")

    def __repr__(self) -> str:
        noun = "cover" if self.count == 1 else "covers"
        return f"<CoverSet: {brief(self.count)} {noun}>"

    def _repr_svg_(self) -> Any:
        """The heat map, or for an `ExactCover` None, which has a notebook show the repr."""
        return super()._repr_svg_() if isinstance(self.puzzle, Puzzle) else None
