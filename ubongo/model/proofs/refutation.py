"""A proof that a puzzle has no cover, as a value. The search for one is in `solving/proofs.py`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, get_args

from ubongo.base import checks, limits
from ubongo.base.control import Cancel, Control, OnProgress
from ubongo.base.errors import InvalidType
from ubongo.base.names import unknown
from ubongo.base.wording import brief
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.refutation import checking as about_items
from ubongo.exact.refutation.claim import Claim, RefutationKind
from ubongo.model.cells import as_cell, as_cells
from ubongo.model.puzzle import Puzzle
from ubongo.model.shape import Drawable

from . import checking, explaining


class Weights(Mapping[Any, int]):
    """An immutable mapping from cell or item to weight."""

    def __init__(self, entries: Iterable[tuple[Any, int]] = ()) -> None:
        self._entries = dict(entries)

    def __getitem__(self, cell: Any) -> int:
        return self._entries[cell]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __hash__(self) -> int:
        return hash(frozenset(self._entries.items()))

    def __repr__(self) -> str:
        return repr(self._entries)


_NO_WEIGHTS = Weights()


@dataclass(frozen=True, repr=False)
class Refutation(Drawable, Claim):
    """Why a puzzle has no cover. `str()` gives the argument, and `to_svg` draws it.

    - "area": the sizes cannot add up.
    - "no-room": the tile named `tile` must be used, and fits nowhere.
    - "dead-cell": no tile can cover any of `cells`.
    - "parity": wherever it lies, a tile always covers an odd number of the shaded `cells`, or
      always an even number. A tile with spares is of the even sort. The total has the wrong parity.
    - "weights": by `weights`, the region weighs less than the least that the tiles can cover. For
      that least, each copy lies at its lightest placement, and only spares that lower it are used.
    - "search": a complete search found none.

    A proof speaks of the cells, tiles and placements that clues and bans leave. An optional cell is
    never among `cells`, and never weighs less than nothing.

    If the `puzzle` is an `ExactCover`, then `cells` and `weights` name items, and the kinds are:

    - "dead-cell": fewer options hold each of `cells` than it needs.
    - "parity": each option holds an even number of `cells`, whose fixed counts have an odd sum.
    - "weights": no option weighs less than nothing. The items do, even if each is covered as often
      as makes it heaviest, which for a coloured one is by every option.
    - "search", as above.
    """

    puzzle: Puzzle | Any
    kind: RefutationKind
    tile: str | None = None
    cells: frozenset[Any] = frozenset()
    weights: Mapping[Any, int] = _NO_WEIGHTS

    def __post_init__(self) -> None:
        if not isinstance(self.puzzle, Puzzle | ExactCover):
            raise InvalidType(f"expected a Puzzle or an ExactCover, not {brief(self.puzzle)}")
        if checks.instance(self.kind, str, "a refutation's kind") not in get_args(RefutationKind):
            raise unknown("kind of refutation", self.kind, get_args(RefutationKind))
        if self.tile is not None:
            checks.instance(self.tile, str, "a tile's name")
        if not isinstance(self.weights, Mapping):
            raise InvalidType(f"the weights must map cells to numbers, not {brief(self.weights)}")
        weights = [
            (key, checks.integer(weight, "a weight")) for key, weight in self.weights.items()
        ]
        if isinstance(self.puzzle, Puzzle):
            cells = as_cells(self.cells)
            weights = sorted((as_cell(cell), weight) for cell, weight in weights)
        else:
            try:
                cells = frozenset(checks.listed(self.cells, limits.ENTRIES, "items"))
            except TypeError:
                raise InvalidType(f"expected a set of items, not {brief(self.cells)}") from None
        vars(self).update(cells=cells, weights=Weights(weights))

    def check(
        self,
        *,
        timeout: float | None = None,
        cancel: Cancel | None = None,
        progress: OnProgress | None = None,
    ) -> bool:
        """Whether the proof holds, worked out from the puzzle alone and with no backend.

        For "search" that is a plain search of its own, which may take long on a large puzzle.
        """
        control = Control(timeout=timeout, cancel=cancel, progress=progress)
        if isinstance(self.puzzle, Puzzle):
            return checking.holds(self, control)
        return about_items.holds(self, control)

    def __reduce__(self) -> tuple[type[Refutation], tuple[object, ...]]:
        return Refutation, (self.puzzle, self.kind, self.tile, self.cells, dict(self.weights))

    def __str__(self) -> str:
        if isinstance(self.puzzle, Puzzle):
            return explaining.argument(self)
        return about_items.argument(self)

    def __repr__(self) -> str:
        return f"<Refutation: {self.kind}>"
