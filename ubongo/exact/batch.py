"""Many tasks that share a problem's options, and differ only in their bounds."""

from contextlib import closing
from dataclasses import replace

from ubongo.base.arrays import Ints, Rows
from ubongo.base.control import Control

from . import search
from .backends.engine import Engine
from .portfolio.trace import Trace
from .problem.derived import allowed_options, with_options
from .problem.exact_cover import ExactCover
from .work import Goal, Tally

_FEW = 16  # So few solutions are counted as they are listed, without a second search.


def tallies(
    problem: ExactCover, low: Rows, high: Rows, engine: Engine, control: Control
) -> list[Tally]:
    """For each row of bounds, the count and one solution. The caller is to judge that solution."""
    control.check()
    quick: list[Tally | None] = [None] * len(low)
    if engine.batch:
        with closing(Trace(control, engine.trace_level)) as trace:
            quick, trace.finisher = list(engine.batch(problem, low, high, control)), "batch"
            trace.charge("batch", 0)
    return [
        tally or _tally(problem, low[task], high[task], engine.for_job(task), control)
        for task, tally in enumerate(quick)
    ]


def _tally(problem: ExactCover, low: Ints, high: Ints, engine: Engine, control: Control) -> Tally:
    options = allowed_options(problem, high)
    task, engine = with_options(problem, options, (low, high)), replace(engine, trusted=True)
    total, solution, goal = 0, None, Goal(listing=True, limit=1 if engine.count else _FEW)
    with closing(engine.search(task, goal, control)) as reports:
        for latest in reports:
            total = latest.total
            if solution is None and latest.solutions:
                solution = latest.solutions[0][0]
    if engine.count or total >= _FEW:
        total = search.count(task, engine, control)
    if not total or solution is None or not ((solution >= 0) & (solution < len(options))).all():
        return total, None
    return total, options[solution].tolist()
