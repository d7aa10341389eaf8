"""`can_finish` and `hint`: help that starts from the tiles that a player has laid."""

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

from .encoding.area import area_mismatch, reason_for_no_cover
from .encoding.encode import Encoding
from .encoding.problems import with_item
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
    """Return whether a layout can be made into a cover without moving any tile that is laid."""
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
    """Return which tiles to take back from a layout, and which one to lay next.

    The layout need not be legal. The hint leads to a cover that keeps as much of it as any cover
    does, and never takes back a clue. Raises `Unsolvable` if the puzzle has no cover at all.

    >>> hint(Puzzle(Shape.box(1, 4), [Tile("D", "##")] * 2), [Placement("D", [(0, 1), (0, 2)])])
    Hint(remove=(Placement('D', [(0, 1), (0, 2)]),), place=Placement('D', [(0, 0), (0, 1)]))
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    engine = resolve(backend, control)
    checks.instance(puzzle, Puzzle, "the puzzle")
    with_all_clues = with_clues(puzzle, as_placements(placements))
    laid = with_all_clues[len(puzzle.clues) :]  # The player's own placements.

    kept: list[Placement] = []
    to_remove = []
    completion = _completion(puzzle, with_all_clues, engine, control)
    if completion is not None:
        kept.extend(laid)
        to_lay = set(completion)
    else:
        to_lay = set(_closest_cover(puzzle, laid, engine, control)) - set(puzzle.clues)
        for placement in laid:
            if placement in to_lay:
                kept.append(placement)
                to_lay.remove(placement)  # If it is laid twice, the second must be taken back.
            else:
                to_remove.append(placement)

    if puzzle.optional and verify(puzzle, kept):
        return Hint(tuple(to_remove), None)  # A spare need not fill cells that may stay empty.
    return Hint(tuple(to_remove), _first_in_reading_order(to_lay))


def _first_in_reading_order(placements: Iterable[Placement]) -> Placement | None:
    return min(placements, key=lambda placement: min(placement.cells), default=None)


def _completion(
    puzzle: Puzzle, laid: Sequence[Placement], engine: Engine, control: Control
) -> Cover | None:
    """Return a cover of the cells that a layout leaves, by the tiles that it leaves.

    Return None if there is none, or if the layout is not legal.
    """
    if not verify(puzzle, laid).legal:
        return None
    return find_cover(puzzle.remaining(laid), engine, control)


def _closest_cover(
    puzzle: Puzzle, laid: Sequence[Placement], engine: Engine, control: Control
) -> Cover:
    """Return a cover that keeps as many of the laid placements as any, given that none keeps all.

    Each search asks for a cover that keeps at least some number of them. To ask that, their options
    are given one more item, with that number as its lower bound.
    """
    encoding = Encoding.of_puzzle(puzzle, control)
    problem = encoding.problem_of(puzzle)
    best = None if area_mismatch(puzzle) else search.first(problem, engine, control)
    if best is None:
        raise Unsolvable(f"the puzzle has no cover: {reason_for_no_cover(puzzle)}")

    laid_options = encoding.options_of(set(laid).difference(puzzle.clues))
    kept_by_best = len(set(best).intersection(laid_options))
    most_possible = min(len(laid_options), len(laid) - 1)  # No cover keeps all that are laid.
    step = 1
    while kept_by_best < most_possible:
        # Most layouts are nearly right. So the aim comes down from the top in steps that double,
        # until that would be lower than halfway. From then on it bisects.
        halfway = (kept_by_best + most_possible + 1) // 2
        aim = max(most_possible + 1 - step, halfway)
        step *= 2
        keeping_enough = with_item(problem, np.array(laid_options), aim, UNBOUNDED)
        found = search.first(keeping_enough, engine, control)
        if found is None:
            most_possible = aim - 1
        else:
            best = found
            kept_by_best = len(set(best).intersection(laid_options))
    return unchecked_cover(puzzle, encoding.placements(best))
