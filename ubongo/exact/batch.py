"""Many tasks that share a problem's options, and differ only in their bounds.

An audit has hundreds of tiny tasks, each of which would cost more to set up than to search. So a
backend may take them all in one call. Any task that it leaves gets a search of its own.
"""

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

# Fewer solutions than this are counted as they are listed, which saves a second search.
_FEW_SOLUTIONS = 16


def tallies(
    problem: ExactCover, low: Rows, high: Rows, engine: Engine, control: Control
) -> list[Tally]:
    """For each row of bounds, the count and one solution. The caller must check that solution."""
    control.check()
    from_batch: list[Tally | None] = [None] * len(low)
    if engine.batch:
        with closing(Trace(control, engine.trace_level)) as trace:
            from_batch = list(engine.batch(problem, low, high, control))
            trace.finisher = "batch"
            trace.charge("batch", 0)
    return [
        tally or _search_task(problem, low[task], high[task], engine.for_job(task), control)
        for task, tally in enumerate(from_batch)
    ]


def _search_task(
    problem: ExactCover, low: Ints, high: Ints, engine: Engine, control: Control
) -> Tally:
    """The tally of one task, by an ordinary search."""
    options = allowed_options(problem, high)
    task = with_options(problem, options, (low, high))
    engine = replace(engine, trusted=True)  # The caller reports a wrong solution in its own way.

    # A backend that has its own way to count is always asked for that, so one solution will do.
    goal = Goal(listing=True, limit=1 if engine.count else _FEW_SOLUTIONS)
    total = 0
    solution = None
    with closing(engine.search(task, goal, control)) as reports:
        for report in reports:
            total = report.total
            if solution is None and report.solutions:
                solution = report.solutions[0][0]
    if engine.count or total >= _FEW_SOLUTIONS:
        total = search.count(task, engine, control)

    if not total or solution is None:
        return total, None
    is_in_range = ((solution >= 0) & (solution < len(options))).all()
    if not is_in_range:
        return total, None
    return total, options[solution].tolist()
