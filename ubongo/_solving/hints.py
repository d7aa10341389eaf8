"""Help that starts from the player's own layout."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ubongo._base import limits
from ubongo._base.control import Cancel, Control, OnProgress
from ubongo._base.errors import Unsolvable
from ubongo._exact.backends.protocol import Backend, first_of
from ubongo._exact.backends.registry import DEFAULT, resolve
from ubongo._exact.problem import UNBOUNDED
from ubongo._model.puzzle import Cover, Placement, Puzzle, as_placements
from ubongo._model.shape import Shape
from ubongo._model.verify import verify

from .encode import Encoding, area_mismatch, tile_bounds, why_none
from .search import find_cover


@dataclass(frozen=True, slots=True)
class Hint:
    """The fewest placements to take back, and one that then leads to a cover.

    `place` is None when what is left is a cover already.
    """

    remove: tuple[Placement, ...]
    place: Placement | None


def can_finish(
    puzzle: Puzzle,
    placements: Iterable[Placement],
    *,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> bool:
    """Whether the layout can be made a cover without moving any tile that is laid."""
    control = Control(timeout=timeout, cancel=cancel, progress=progress)
    engine = resolve(backend, control)
    return _completion(puzzle, as_placements(placements), engine, control) is not None


def hint(
    puzzle: Puzzle,
    placements: Iterable[Placement] = (),
    *,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> Hint:
    """The way from a layout, legal or not, to the cover that keeps most of it.

    Raises `Unsolvable` if the puzzle has no cover at all.
    """
    control = Control(timeout=timeout, cancel=cancel, progress=progress)
    engine = resolve(backend, control)
    limits.instance(puzzle, Puzzle, "the puzzle")
    laid = as_placements(placements)
    rest = _completion(puzzle, laid, engine, control)
    if rest is not None:
        return Hint((), _first(rest))
    missing = set(_closest_cover(puzzle, laid, engine, control))
    remove = []
    for placement in laid:
        if placement in missing:
            missing.remove(placement)  # So the same placement again is one to take back.
        else:
            remove.append(placement)
    return Hint(tuple(remove), _first(missing))


def _first(placements: Iterable[Placement]) -> Placement | None:
    return min(placements, key=lambda placement: min(placement.cells), default=None)


def _completion(
    puzzle: Puzzle, laid: Sequence[Placement], backend: Backend, control: Control
) -> Cover | None:
    """A cover of what the layout leaves, by the tiles that it leaves."""
    if not verify(puzzle, laid).legal:
        return None
    used = dict.fromkeys(puzzle._supplies, 0)
    for placement in laid:
        used[placement.tile] += 1
    tiles, spares = [], []
    for name, (tile, low, high) in puzzle._supplies.items():
        tiles += [tile] * (low - used[name])
        spares += [tile] * (high - max(low, used[name]))
    region = Shape._of(puzzle.region.cells.difference(*(placement.cells for placement in laid)))
    return find_cover(Puzzle(region, tiles, spares), backend, control)


def _closest_cover(
    puzzle: Puzzle, laid: Sequence[Placement], backend: Backend, control: Control
) -> Cover:
    """A cover that has as many of the placements as any, given that none has them all.

    The player's placements get one more item, whose lower bound is how many must stay.
    """
    encoding = Encoding.of(puzzle, control)
    problem = encoding.problem(*tile_bounds(puzzle))
    best = None if area_mismatch(puzzle) else first_of(backend, problem, control)
    if best is None:
        raise Unsolvable(f"the puzzle has no cover: {why_none(puzzle)}")
    options = encoding.options_of(laid, control)
    for kept in range(min(len(options), len(laid) - 1), len(options.intersection(best)), -1):
        keeping = problem._with_item(np.array(sorted(options)), kept, UNBOUNDED)
        if (found := first_of(backend, keeping, control)) is not None:
            return encoding.cover(puzzle, found)
    return encoding.cover(puzzle, best)
