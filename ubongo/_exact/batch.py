"""Many tasks that share a problem's options, and differ only in their bounds."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace

from ubongo._base.arrays import Ints, Rows
from ubongo._base.control import Control

from . import search
from .backends.engine import Engine
from .backends.protocol import Goal, Tally
from .derived import allowed_options, with_options
from .problem import ExactCover

_FEW = 16  # So few solutions are counted as they are listed, without a second search.


def tallies(
    problem: ExactCover, low: Rows, high: Rows, engine: Engine, control: Control
) -> list[Tally]:
    """For each row of bounds, the count and one solution. The caller is to judge that solution."""
    control.check()
    quick = engine.batch(problem, low, high, control) if engine.batch else [None] * len(low)
    return [
        _tally(problem, low[task], high[task], engine, control) if tally is None else tally
        for task, tally in enumerate(quick)
    ]


def _tally(problem: ExactCover, low: Ints, high: Ints, engine: Engine, control: Control) -> Tally:
    options = allowed_options(problem, high)
    task, engine = with_options(problem, options, (low, high)), replace(engine, trusted=True)
    total, solution, goal = 0, None, Goal(listing=True, limit=1 if engine.count else _FEW)
    with closing(engine.search(task, goal, control)) as slices:
        for latest in slices:
            total = latest.total
            if solution is None and latest.solutions:
                solution = latest.solutions[0][0]
    if engine.count or total >= _FEW:
        total = search.count(task, engine, control)
    if not total or solution is None or not ((solution >= 0) & (solution < len(options))).all():
        return total, None
    return total, options[solution].tolist()
