"""A proof that a puzzle has no cover, as a value. The search for one is in `_solving`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import get_args

from ubongo._base import checks
from ubongo._base.control import Cancel, Control, OnProgress
from ubongo._base.errors import InvalidType
from ubongo._base.names import unknown
from ubongo._base.wording import brief
from ubongo._grids.grid import Cell
from ubongo._model.cells import as_cell, as_cells
from ubongo._model.puzzle import Puzzle
from ubongo._model.shape import Drawable

from . import checking, explaining
from .checking import RefutationKind


class Weights(Mapping[Cell, int]):
    """An immutable mapping from cell to weight."""

    def __init__(self, entries: Iterable[tuple[Cell, int]] = ()) -> None:
        self._entries = dict(sorted(entries))

    def __getitem__(self, cell: Cell) -> int:
        return self._entries[cell]

    def __iter__(self) -> Iterator[Cell]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __hash__(self) -> int:
        return hash(tuple(self._entries.items()))

    def __repr__(self) -> str:
        return repr(self._entries)


_NO_WEIGHTS = Weights()


@dataclass(frozen=True, repr=False)
class Refutation(Drawable):
    """Why a puzzle has no cover. `str()` gives the argument, and `to_svg` draws it.

    - "area": the sizes cannot add up.
    - "no-room": the tile named `tile` must be used, and fits nowhere.
    - "dead-cell": no tile can cover any of `cells`.
    - "parity": wherever it lies, each tile covers an odd number of the shaded `cells`, or each time
      an even number, as it must if its copies may vary. The total has the wrong parity.
    - "weights": by `weights`, the region weighs less than the least that the tiles can cover: each
      at its lightest placement, times the allowed number of copies that makes this least.
    - "search": a complete search found none.

    It speaks of the cells, tiles and placements that clues and bans leave. An optional cell is
    never among `cells`, and never weighs less than nothing.
    """

    puzzle: Puzzle
    kind: RefutationKind
    tile: str | None = None
    cells: frozenset[Cell] = frozenset()
    weights: Mapping[Cell, int] = _NO_WEIGHTS

    def __post_init__(self) -> None:
        checks.instance(self.puzzle, Puzzle, "the puzzle")
        if checks.instance(self.kind, str, "a refutation's kind") not in get_args(RefutationKind):
            raise unknown("kind of refutation", self.kind, get_args(RefutationKind))
        if self.tile is not None:
            checks.instance(self.tile, str, "a tile's name")
        if not isinstance(self.weights, Mapping):
            raise InvalidType(f"the weights must map cells to numbers, not {brief(self.weights)}")
        entries = ((as_cell(c), checks.integer(w, "a weight")) for c, w in self.weights.items())
        vars(self).update(cells=as_cells(self.cells), weights=Weights(entries))

    def check(
        self,
        *,
        timeout: float | None = None,
        cancel: Cancel | None = None,
        progress: OnProgress | None = None,
    ) -> bool:
        """Whether the proof holds, worked out from the geometry alone and with no backend.

        For "search" that is a plain search of its own, which may take long on a large puzzle.
        """
        return checking.holds(self, Control(timeout=timeout, cancel=cancel, progress=progress))

    def __reduce__(self) -> tuple[type[Refutation], tuple[object, ...]]:
        return Refutation, (self.puzzle, self.kind, self.tile, self.cells, dict(self.weights))

    def __str__(self) -> str:
        return explaining.argument(self)

    def __repr__(self) -> str:
        return f"<Refutation: {self.kind}>"
