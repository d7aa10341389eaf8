"""`difficulty`: how hard a puzzle is for a person. `solving/grading.py` works it out."""

from __future__ import annotations

from ubongo.base import checks
from ubongo.base.control import Cancel, Control, OnProgress, report_finished
from ubongo.model.puzzle import Puzzle
from ubongo.solving.grading import grade


def difficulty(
    puzzle: Puzzle,
    *,
    timeout: float | None = None,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> float:
    """The expected number of placements that a person-like strategy tries to find a cover.

    It is an estimate, which has not been checked against people. It needs no backend, and does not
    depend on how the puzzle is turned or its tiles are named or ordered. Raises `Unsolvable` if
    there is no cover, and `LimitExceeded` for a puzzle far beyond a game's size.

    >>> difficulty(load_deck().puzzle("A1", 1)) < difficulty(load_deck().puzzle("B9", 1))
    True
    """
    control = Control(timeout=timeout, cancel=cancel, progress=progress)
    tries = grade(checks.instance(puzzle, Puzzle, "the puzzle"), control)
    report_finished(control)
    return tries
