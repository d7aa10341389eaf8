"""The way of every search: try the problem whole, and if that proves long, plan, run and add up."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import NamedTuple, Protocol

from ubongo._base.arrays import Rows
from ubongo._base.control import Control, portion

from . import runner
from .backends.engine import Engine
from .backends.protocol import Goal, Slice
from .counting import SHORTEST_SPLIT, WORTH_A_THREAD, Account, Sharing, add_up, calls_for_a_split
from .jobs import JOB_WORK, Job, at_least
from .problem import ExactCover

ALONE = Sharing()

_JOBS_FOR_A_THREAD = 4  # To begin with. In a count, those that prove long are split again.
_WORTH_A_PLAN = 3  # times the work of a job
_UNKNOWN_WORK = 64 * JOB_WORK  # What is assumed for a backend that cannot tell.


class Planner(Protocol):
    def __call__(self, whole: Job, *, branching: bool) -> list[Job]:
        """Jobs that stand for a whole problem: by its symmetry, and then perhaps by branching."""


class Found(NamedTuple):
    """Solutions of one length, and the symmetries under which each stands for more: see `Job`."""

    rows: Rows
    images: tuple[int, ...] = (0,)


def count(
    problem: ExactCover,
    engine: Engine,
    control: Control,
    limit: int | None = None,
    planner: Planner | None = None,
    sharing: Sharing = ALONE,
) -> int:
    """The number of solutions, or any number from `limit` up."""
    ledger = sharing.ledger
    if not (account := ledger.find(problem) if ledger else None):
        goal = Goal(listing=False, limit=limit)
        (last,) = deque(_try_whole(problem, goal, engine, control, planner, sharing), maxlen=1)
        if isinstance(last, Slice) and goal.is_met_by(last.total):
            return last.total
        account = Account(last.total, [], 0) if isinstance(last, Slice) else Account.of(last)
        if ledger:
            ledger.note(problem, account)
    if not account.pending:
        return account.total
    if sharing != ALONE:
        engine.warm_up(control)
    threads = _threads_for(account.pending, engine, control)
    return add_up(problem, account, limit, engine, threads, sharing, control)


def listing(
    problem: ExactCover,
    engine: Engine,
    control: Control,
    limit: int | None = None,
    planner: Planner | None = None,
) -> Generator[Found, None, None]:
    """Every solution, lazily, unless the caller says that it will stop at `limit` of them."""
    goal = Goal(listing=True, limit=limit)
    with closing(_try_whole(problem, goal, engine, control, planner, ALONE)) as steps:
        for step in steps:
            if isinstance(step, Slice):
                yield from map(Found, step.solutions)
            else:
                yield from _list_jobs(step, goal, engine, control)


def first(
    problem: ExactCover, engine: Engine, control: Control, planner: Planner | None = None
) -> list[int] | None:
    """One solution, as sorted option numbers, or None if there is none."""
    with closing(listing(problem, engine, control, 1, planner)) as every:
        for found in every:
            return sorted(found.rows[0].tolist())
    return None


def _try_whole(
    problem: ExactCover,
    goal: Goal,
    engine: Engine,
    control: Control,
    planner: Planner | None,
    sharing: Sharing,
) -> Generator[Slice | list[Job], None, None]:
    """The slices of the whole problem's search; or, in place of the rest, the jobs of a plan."""
    is_shared, threads = sharing != ALONE, _usable_threads(control)
    has_help = is_shared or threads > 1
    due: float = _WORTH_A_PLAN * JOB_WORK if planner or has_help else math.inf
    if not engine.slices and goal.limit != 1:  # It will never say how it is getting on.
        whole = Job.of(problem, _UNKNOWN_WORK) if planner or is_shared else None
        # Another package's backend is told of the workers, and may have a better use for them.
        for_threads = threads > 1 and engine.trusted and not goal.listing
        if whole:
            jobs = planner(whole, branching=for_threads) if planner else [whole]
            if is_shared or jobs != [whole]:
                yield at_least(runner.IN_FLIGHT * is_shared, 0, jobs)
                return
    was_planned = False
    with closing(engine.search(problem, goal, control)) as slices:
        for latest in slices:
            # Symmetry always saves work, but parts that are only for sharing may lose a memo.
            is_early = has_help and latest.may_recur and not goal.listing
            overdue = max(due, SHORTEST_SPLIT) if is_shared else math.inf
            if calls_for_a_split(latest, due, overdue) and not (is_early and was_planned):
                whole, was_planned = Job.of(problem, max(latest.divisible, latest.work)), True
                jobs = planner(whole, branching=True) if planner else [whole]
                if has_help and not is_early:
                    jobs = at_least(_JOBS_FOR_A_THREAD * max(threads, 2), WORTH_A_THREAD, jobs)
                if jobs != [whole]:
                    break
                due = due if is_early else _WORTH_A_PLAN * whole.expected
            if latest.solutions:  # They would come again.
                due = math.inf
            yield latest
        else:
            return
    yield jobs


def _usable_threads(control: Control) -> int:
    """More threads than cores would only get in each other's way."""
    return min(control.workers, runner.cores()) if control.workers > 1 else 1


def _threads_for(jobs: list[Job], engine: Engine, control: Control) -> int:
    """Another package's backend gets the workers for itself, unless there are many jobs."""
    threads = _usable_threads(control)
    threads = threads if engine.slices else min(threads, len(jobs) // 4)
    if threads > 1:
        engine.warm_up(control)  # Only this thread can announce a compile, and stop the clock.
    return threads


def _list_jobs(jobs: list[Job], goal: Goal, engine: Engine, control: Control) -> Iterator[Found]:
    """Jobs take turns, a slice each, so that the order does not depend on the threads' timing."""
    size = _threads_for(jobs, engine, control) if engine.slices else 1
    shares, done = [job.expected for job in jobs], 0
    with runner.threads(size) as threads:
        waiting = (
            _list_job(job, goal, engine, threads.control if threads else control) for job in jobs
        )
        active: list[Generator[list[Found], None, None]] = []
        try:
            while active := [*active, *islice(waiting, (4 * size if threads else 1) - len(active))]:
                with portion(sum(shares[:done]) / sum(shares), shares[done] / sum(shares), control):
                    steps = list(runner.run(_next_slice, active, threads, control))
                active = [one for one, step in zip(active, steps, strict=True) if step is not None]
                done += steps.count(None)
                yield from (found for step in steps for found in step or ())
        finally:
            if not threads:
                for one in active:
                    one.close()


def _list_job(
    job: Job, goal: Goal, engine: Engine, control: Control
) -> Generator[list[Found], None, None]:
    with closing(engine.search(job.problem(), goal, control)) as slices:
        for latest in slices:
            yield [Found(job.completed(rows), job.images) for rows in latest.solutions]


def _next_slice(slices: Iterator[list[Found]], _: Control) -> Sequence[Found] | None:
    return next(slices, None)
