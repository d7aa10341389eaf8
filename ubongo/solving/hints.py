"""Help that starts from the player's own layout."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from ubongo.base import checks
from ubongo.base.control import Cancel, Control, OnProgress
from ubongo.base.errors import Unsolvable
from ubongo.exact import search
from ubongo.exact.backends.engine import Engine
from ubongo.exact.backends.protocol import Backend
from ubongo.exact.backends.registry import DEFAULT, resolve
from ubongo.exact.problem.reading import UNBOUNDED
from ubongo.model.cover import Cover, unchecked_cover
from ubongo.model.layout.hint import Hint
from ubongo.model.layout.verify import verify
from ubongo.model.placement import Placement, as_placements
from ubongo.model.puzzle import Puzzle, with_clues

from .encoding.area import area_mismatch, why_none
from .encoding.encode import Encoding, with_item
from .solving import find_cover


def can_finish(
    puzzle: Puzzle,
    placements: Iterable[Placement],
    *,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> bool:
    """Whether the layout can be made a cover without moving any tile that is laid."""
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    engine = resolve(backend, control)
    return _completion(puzzle, as_placements(placements), engine, control) is not None


def hint(
    puzzle: Puzzle,
    placements: Iterable[Placement] = (),
    *,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> Hint:
    """The way from a layout, legal or not, to the cover that keeps most of it.

    It never lifts a clue. Raises `Unsolvable` if the puzzle has no cover at all.

    >>> hint(Puzzle(Shape.box(1, 4), [Tile("D", "##")] * 2), [Placement("D", [(0, 1), (0, 2)])])
    Hint(remove=(Placement('D', [(0, 1), (0, 2)]),), place=Placement('D', [(0, 0), (0, 1)]))
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    engine = resolve(backend, control)
    checks.instance(puzzle, Puzzle, "the puzzle")
    laid = with_clues(puzzle, as_placements(placements))[len(puzzle.clues) :]
    kept, remove = list(laid), list[Placement]()
    if (rest := _completion(puzzle, [*puzzle.clues, *laid], engine, control)) is not None:
        missing = set(rest)
    else:
        kept, missing = [], set(_closest_cover(puzzle, laid, engine, control)) - set(puzzle.clues)
        for placement in laid:
            (kept if placement in missing else remove).append(placement)
            missing.discard(placement)  # So the same placement again is one to take back.
    is_enough = puzzle.optional and verify(puzzle, kept)  # A spare need not fill what may be empty.
    return Hint(tuple(remove), None if is_enough else _first(missing))


def _first(placements: Iterable[Placement]) -> Placement | None:
    return min(placements, key=lambda placement: min(placement.cells), default=None)


def _completion(
    puzzle: Puzzle, laid: Sequence[Placement], engine: Engine, control: Control
) -> Cover | None:
    """A cover of what the layout leaves, by the tiles that it leaves."""
    if not verify(puzzle, laid).legal:
        return None
    return find_cover(puzzle.remaining(laid), engine, control)


def _closest_cover(
    puzzle: Puzzle, laid: Sequence[Placement], engine: Engine, control: Control
) -> Cover:
    """A cover that has as many of the placements as any, given that none has them all.

    The player's placements get one more item, whose lower bound is how many must stay.
    """
    encoding = Encoding.of_puzzle(puzzle, control)
    problem = encoding.problem_of(puzzle)
    best = None if area_mismatch(puzzle) else search.first(problem, engine, control)
    if best is None:
        raise Unsolvable(f"the puzzle has no cover: {why_none(puzzle)}")
    options = encoding.options_of(set(laid).difference(puzzle.clues))
    most, step = min(len(options), len(laid) - 1), 1
    while (kept := len(set(best).intersection(options))) < most:
        # Most layouts are nearly right, so come down from the top in growing steps, then bisect.
        aim, step = max(most + 1 - step, (kept + most + 1) // 2), 2 * step
        keeping = with_item(problem, np.array(options), aim, UNBOUNDED)
        if (found := search.first(keeping, engine, control)) is None:
            most = aim - 1
        else:
            best = found
    return unchecked_cover(puzzle, encoding.placements(best))
