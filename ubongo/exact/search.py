"""The way of every search: try the problem whole, and if that proves long, plan, run and add up."""

import math
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice
from typing import NamedTuple, Protocol

from ubongo.base.arrays import Rows
from ubongo.base.control import Control, portion

from .backends.engine import Engine
from .parallel import runner
from .parallel.counting import PartialCount, Sharing, add_up
from .parallel.jobs import Job, at_least
from .parallel.splitting import should_split
from .portfolio.trace import LOGGER
from .problem.exact_cover import ExactCover
from .work import Goal, Report

ALONE = Sharing()


class Planner(Protocol):
    def __call__(self, whole: Job, *, branching: bool) -> list[Job]:
        """Jobs that stand for a whole problem: by its symmetry, and then perhaps by branching."""


class Found(NamedTuple):
    """Solutions of one length, and the symmetries under which each stands for more: see `Job`."""

    rows: Rows
    images: tuple[int, ...] = (0,)


_Turns = Generator[list[Found], None, None]


def count(
    problem: ExactCover,
    engine: Engine,
    control: Control,
    limit: int | None = None,
    planner: Planner | None = None,
    sharing: Sharing = ALONE,
) -> int:
    """The number of solutions, or any number from `limit` up."""
    store = sharing.store
    if not (so_far := store.find(problem) if store else None):
        goal = Goal(listing=False, limit=limit)
        (last,) = deque(_try_whole(problem, goal, engine, control, planner, sharing), maxlen=1)
        if not isinstance(last, Report):
            so_far = PartialCount(0, last[::-1], sum(job.expected for job in last))
        elif goal.is_met_by(last.total):
            return last.total
        else:
            so_far = PartialCount(last.total, [], 0)
        if store:
            store.note(problem, so_far)
    if not so_far.pending:
        return so_far.total
    if sharing != ALONE:
        engine.warm_up(control)
    threads = _threads_for(so_far.pending, engine, control)
    return add_up(problem, so_far, limit, engine, threads, sharing, control)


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
            if isinstance(step, Report):
                yield from map(Found, step.solutions)
            else:
                yield from _list_jobs(step, goal, engine, control)


def first(
    problem: ExactCover, engine: Engine, control: Control, planner: Planner | None = None
) -> list[int] | None:
    """One solution, as sorted option numbers, or None if there is none."""
    with closing(listing(problem, engine, control, 1, planner)) as every:
        return next((sorted(found.rows[0].tolist()) for found in every), None)


def _try_whole(
    problem: ExactCover,
    goal: Goal,
    engine: Engine,
    control: Control,
    planner: Planner | None,
    sharing: Sharing,
) -> Generator[Report | list[Job], None, None]:
    """The reports of the whole problem's search; or, in place of the rest, the jobs of a plan."""
    is_shared, threads, tuning = sharing != ALONE, _usable_threads(control), engine.tuning
    has_help, price = is_shared or threads > 1, tuning.job_price
    if not engine.strategies and goal.limit != 1 and (planner or is_shared):
        # It will never say how it is getting on, so the search is taken to be of middling length.
        whole = Job.of(problem, 64 * price, price)
        # Another package's backend is told of the workers, and may have a better use for them.
        for_threads = threads > 1 and engine.trusted and not goal.listing
        jobs = planner(whole, branching=for_threads) if planner else [whole]
        if is_shared or jobs != [whole]:
            yield _noted(at_least(runner.IN_FLIGHT * is_shared, 0, jobs), whole)
            return
    long = 0 if planner or has_help else math.inf
    with closing(engine.search(problem, goal, control)) as reports:
        for latest in reports:
            overdue = max(long, tuning.shortest_job) if is_shared else math.inf
            if should_split(latest, goal, tuning, long, overdue, to_share=has_help):
                whole = Job.of(problem, max(latest.remaining, latest.work), price)
                jobs = planner(whole, branching=True) if planner else [whole]
                # A planned count may be far shorter than was guessed. If not, it returns in parts.
                is_cut = has_help and (goal.listing or is_shared or jobs == [whole])
                enough = tuning.jobs_per_worker * max(threads, 2) * is_cut
                if (jobs := at_least(enough, tuning.thread_price, jobs)) != [whole]:
                    break
                long = tuning.split_gain * whole.expected
            if latest.solutions:  # They would come again.
                long = math.inf
            yield latest
        else:
            return
    yield _noted(jobs, whole)


def _noted(jobs: list[Job], whole: Job) -> list[Job]:
    facts = len(jobs), whole.expected, max((job.weight for job in jobs), default=1)
    LOGGER.debug("split into jobs: %d; work expected: %.2g; symmetries used: %d", *facts)
    return jobs


def _usable_threads(control: Control) -> int:
    """More threads than cores would only get in each other's way."""
    return min(control.workers, runner.cores()) if control.workers > 1 else 1


def _threads_for(jobs: list[Job], engine: Engine, control: Control) -> int:
    """Another package's backend gets the workers for itself, unless there are many jobs."""
    most = control.workers if engine.strategies else len(jobs) // 4
    if (threads := min(_usable_threads(control), most)) > 1:
        engine.warm_up(control)  # Only this thread can announce a compile, and stop the clock.
    return threads


def _list_jobs(jobs: list[Job], goal: Goal, engine: Engine, control: Control) -> Iterator[Found]:
    """Jobs take turns, so that the order does not depend on the threads' timing."""
    size = _threads_for(jobs, engine, control) if engine.strategies else 1
    shares, done = [job.expected for job in jobs], 0
    active: list[_Turns] = []
    try:
        with runner.threads(size) as threads:
            own = threads.control if threads else control
            waiting = (_list_job(job, goal, engine.for_job(k), own) for k, job in enumerate(jobs))
            while active := [*active, *islice(waiting, (4 * size if threads else 1) - len(active))]:
                with portion(sum(shares[:done]) / sum(shares), shares[done] / sum(shares), control):
                    steps = [*runner.run(lambda one, _: next(one, None), active, threads, control)]
                active = [one for one, step in zip(active, steps, strict=True) if step is not None]
                done += steps.count(None)
                yield from (found for step in steps for found in step or ())
    finally:
        for one in active:
            one.close()


def _list_job(job: Job, goal: Goal, engine: Engine, control: Control) -> _Turns:
    with closing(engine.search(job.problem(), goal, control)) as reports:
        for latest in reports:
            yield [Found(job.completed(rows), job.images) for rows in latest.solutions]
