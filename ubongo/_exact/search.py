"""The way of every search: try the problem whole, and if that proves long, plan, run and add up."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from typing import NamedTuple, Protocol

from ubongo._base.arrays import Rows
from ubongo._base.control import Control, in_portions, portion

from . import runner
from .backends.engine import Engine
from .backends.protocol import Goal, Slice
from .jobs import JOB_WORK, Job, at_least
from .problem import ExactCover

_JOBS_FOR_A_THREAD = 16
_WORTH_A_PLAN = 4  # times the work of a job; and at least twice the work so far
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
) -> int:
    """The number of solutions, or any number from `limit` up."""
    total = 0
    for step in _try_whole(problem, Goal(listing=False, limit=limit), engine, control, planner):
        if not isinstance(step, Slice):
            return _add_up(step, limit, engine, control)
        total = step.total
    return total


def listing(
    problem: ExactCover,
    engine: Engine,
    control: Control,
    limit: int | None = None,
    planner: Planner | None = None,
) -> Generator[Found, None, None]:
    """Every solution, lazily, unless the caller says that it will stop at `limit` of them."""
    goal = Goal(listing=True, limit=limit)
    with closing(_try_whole(problem, goal, engine, control, planner)) as steps:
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
    problem: ExactCover, goal: Goal, engine: Engine, control: Control, planner: Planner | None
) -> Generator[Slice | list[Job], None, None]:
    """The slices of the whole problem's search; or, in place of the rest, the jobs of a plan."""
    due: float = _WORTH_A_PLAN * JOB_WORK if planner or control.workers > 1 else math.inf
    if planner and not engine.slices and goal.limit != 1:  # It will never say how it is getting on.
        whole = Job.of(problem, _UNKNOWN_WORK)
        # Another package's backend is told of the workers, and may have a better use for them.
        for_threads = control.workers > 1 and engine.trusted and not goal.listing
        if (jobs := planner(whole, branching=for_threads)) != [whole]:
            yield jobs
            return
    with closing(engine.search(problem, goal, control)) as slices:
        for latest in slices:
            if latest.divisible > max(due, 2 * latest.work):
                whole = Job.of(problem, latest.divisible)
                jobs = planner(whole, branching=True) if planner else [whole]
                if control.workers > 1:
                    jobs = at_least(_JOBS_FOR_A_THREAD * control.workers, jobs)
                if jobs != [whole]:
                    break
                due = _WORTH_A_PLAN * latest.divisible
            if latest.solutions:  # They would come again.
                due = math.inf
            yield latest
        else:
            return
    yield jobs


def _threads_for(jobs: list[Job], engine: Engine, control: Control) -> int:
    """Another package's backend gets the workers for itself, unless there are many jobs."""
    threads = min(control.workers, len(jobs) if engine.slices else len(jobs) // 4)
    if threads > 1:
        engine.warm_up(control)  # Only this thread can announce a compile, and stop the clock.
    return threads


def _add_up(jobs: list[Job], limit: int | None, engine: Engine, control: Control) -> int:
    total = 0
    with (
        runner.threads(_threads_for(jobs, engine, control), control.remaining) as threads,
        closing(runner.run(partial(_count_job, engine, limit), jobs, threads, control)) as counts,
    ):
        for found in in_portions(counts, [job.expected for job in jobs], control):
            total += found
            if limit and total >= limit:
                break
    return total


def _count_job(engine: Engine, limit: int | None, job: Job, control: Control) -> int:
    goal = Goal(listing=False, limit=limit and -(-limit // job.weight))
    (last,) = deque(engine.search(job.problem(), goal, control), maxlen=1)
    return job.weight * last.total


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
