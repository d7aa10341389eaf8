"""Count a problem's solutions, list them, or find one. Every search of the library starts here.

The problem is first tried whole, and most searches end there. One that proves long is given up and
planned as jobs, which use its symmetry or keep several workers busy. The jobs are then run, and
their counts are added up or their solutions are passed on.
"""

import math
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from typing import NamedTuple, Protocol

from ubongo.base.arrays import Rows
from ubongo.base.concurrency.child import cores
from ubongo.base.control import Control, portion
from ubongo.base.wording import brief

from .backends.engine import Engine
from .jit.waiting import StandIn, count_with
from .parallel import runner
from .parallel.counting import PartialCount, Sharing, add_up
from .parallel.jobs import Job, at_least
from .parallel.lookout import Lookout
from .parallel.splitting import should_split
from .portfolio.trace import LOGGER
from .portfolio.tuning import Tuning
from .problem.exact_cover import ExactCover
from .work import WORK_IN_A_SECOND, Goal, Report

ALONE = Sharing()  # No executor and no checkpoint.

# A backend without strategies never says how long its search is. That is then taken to be
# middling: as long as the set-ups of this many jobs.
_MIDDLING_SEARCH = 64

# Such a backend's jobs get a thread only for every so many of them. With fewer, threads would
# stand idle, and the backend may have a better use for the workers itself.
_JOBS_FOR_A_THREAD = 4

# A listing waits for the slowest turn of each round. With this many jobs under way for each
# thread, the other threads have work meanwhile.
_LISTING_JOBS_PER_THREAD = 4

# A stand-in takes a core from the compile. So after a trial it gives up, if no states merge and it
# expects to take longer than the compile would.
_TRIAL_OF_A_STAND_IN = WORK_IN_A_SECOND
_HOPELESS_FOR_A_STAND_IN = 30 * WORK_IN_A_SECOND


class Planner(Protocol):
    """Splits a problem by what the caller knows of it, such as a puzzle's symmetry."""

    def __call__(self, whole: Job, *, branching: bool) -> list[Job]:
        """Jobs that stand for a whole problem: by its symmetry, and then perhaps by branching."""


class Found(NamedTuple):
    """Solutions of one length, and the symmetries under which each stands for more: see `Job`."""

    rows: Rows
    images: tuple[int, ...] = (0,)


# The listing of one job, which yields what it has found in each turn.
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
    search = partial(_count, problem, engine, control, limit, planner, sharing)
    if engine.stand_in is None:
        return search()
    return count_with(_stand_in(problem, engine.stand_in, control, limit, planner, sharing), search)


def _stand_in(
    problem: ExactCover,
    engine: Engine,
    control: Control,
    limit: int | None,
    planner: Planner | None,
    sharing: Sharing,
) -> StandIn:
    """The same count by an engine that needs no kernel, a turn at a time."""
    price = engine.tuning.job_price
    whole = Job.of(problem, _MIDDLING_SEARCH * price, price, may_be_symmetric=not planner)
    goal = Goal(listing=False, limit=limit)
    total = 0
    jobs = deque(planner(whole, branching=False) if planner else [whole])
    while jobs:
        job = jobs.popleft()
        lookout = Lookout(job, goal, engine.tuning, control)
        with closing(engine.search(job.problem(), goal, control)) as reports:
            for report in reports:
                parts = lookout.parts(report)
                if parts:
                    jobs.extendleft(reversed(parts))
                    break
                is_hopeless = report.remaining > _HOPELESS_FOR_A_STAND_IN and not report.merging
                if is_hopeless and not report.done and report.work > _TRIAL_OF_A_STAND_IN:
                    return None
                yield
            else:
                total += job.weight * report.total
        if goal.is_met_by(total):
            return total
    if sharing.store:
        sharing.store.note(problem, PartialCount(total, [], 0))
    return total


def _count(
    problem: ExactCover,
    engine: Engine,
    control: Control,
    limit: int | None,
    planner: Planner | None,
    sharing: Sharing,
) -> int:
    store = sharing.store
    so_far = store.find(problem) if store else None
    if not so_far:
        goal = Goal(listing=False, limit=limit)
        steps = _try_whole(problem, goal, engine, control, planner, sharing)
        last = deque(steps, maxlen=1).pop()
        if not isinstance(last, Report):
            so_far = PartialCount(0, last[::-1], sum(job.expected for job in last))
        elif goal.is_met_by(last.total):  # The count was cut short, so it is not stored.
            return last.total
        else:
            so_far = PartialCount(last.total, [], 0)
        if store:
            store.note(problem, so_far)
    if not so_far.pending:
        return so_far.total
    if sharing != ALONE:
        with portion(0, 0, control):
            engine.warm_up(control)
    threads = _prepare_threads(so_far.pending, engine, control)
    return add_up(problem, so_far, limit, engine, threads, sharing, control)


def listing(
    problem: ExactCover,
    engine: Engine,
    control: Control,
    limit: int | None = None,
    planner: Planner | None = None,
) -> Generator[Found, None, None]:
    """Every solution, lazily. A caller that will stop at `limit` of them may get no more."""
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
        found = next(every, None)
        return None if found is None else sorted(found.rows[0].tolist())


def _try_whole(
    problem: ExactCover,
    goal: Goal,
    engine: Engine,
    control: Control,
    planner: Planner | None,
    sharing: Sharing,
) -> Generator[Report | list[Job], None, None]:
    """Search the whole problem, and yield its reports.

    If the search is given up, the last thing yielded is the list of the jobs that replace it. No
    solution has been given before that.
    """
    tuning = engine.tuning
    is_shared = sharing != ALONE
    threads = _usable_threads(control)
    has_help = is_shared or threads > 1

    if not engine.strategies and goal.limit != 1:
        jobs = _plan_unseen(problem, goal, engine, planner, threads, is_shared)
        if jobs is not None:
            yield jobs
            return

    # Only a search that expects more work than this is split. Without a planner or help, none is.
    long = 0 if planner or has_help else math.inf
    lookout = None  # Most searches end in their first turn, and never need one.
    with closing(engine.search(problem, goal, control)) as reports:
        for report in reports:
            # A shared count is split in time even if it always thinks that its end is near.
            overdue = max(long, tuning.shortest_job) if is_shared else math.inf
            is_long = should_split(report, goal, tuning, long, overdue, to_share=has_help)
            expected = max(report.remaining, report.work)
            if not (planner or report.done or goal.is_met_by(report.total)):
                if lookout is None:
                    whole = Job.of(problem, expected, tuning.job_price, may_be_symmetric=True)
                    lookout = Lookout(whole, goal, tuning, control)
                parts = lookout.parts(report, is_last_look=is_long)
                if parts:
                    jobs = _for_workers(parts, tuning, threads) if goal.listing else parts
                    break
            if is_long:
                whole = Job.of(problem, expected, tuning.job_price)
                jobs = _plan(whole, goal, engine, planner, threads, is_shared)
                if jobs != [whole]:
                    break
                long = tuning.split_gain * expected  # Try again if it proves far longer.
            if report.solutions:  # After a split they would come again.
                long = math.inf
            yield report
        else:
            return
    _log_split(expected, jobs)
    yield jobs


def _plan(
    whole: Job, goal: Goal, engine: Engine, planner: Planner | None, threads: int, is_shared: bool
) -> list[Job]:
    """The jobs for a search that has proved long. They are `[whole]` if no split would pay."""
    branching = goal.listing or engine.counts_by_branches
    jobs = planner(whole, branching=branching) if planner else [whole]
    # A planned count on threads is cut no further, as it may be far shorter than was guessed. If
    # it is not, its jobs come back in parts.
    if jobs != [whole] and not (goal.listing or is_shared):
        return jobs
    # A shared count needs several jobs even on one thread.
    workers = max(threads, 2) if is_shared else threads
    return _for_workers(jobs, engine.tuning, workers)


def _for_workers(jobs: list[Job], tuning: Tuning, workers: int) -> list[Job]:
    """The same work, in enough jobs to keep so many workers busy."""
    if workers <= 1:
        return jobs
    return at_least(tuning.jobs_per_worker * workers, tuning.thread_price, jobs)


def _plan_unseen(
    problem: ExactCover,
    goal: Goal,
    engine: Engine,
    planner: Planner | None,
    threads: int,
    is_shared: bool,
) -> list[Job] | None:
    """The jobs for a backend that never reports its progress, or None to leave the search whole."""
    if not planner and not is_shared:
        return None
    price = engine.tuning.job_price
    whole = Job.of(problem, _MIDDLING_SEARCH * price, price)
    # Another package's backend is told of the workers, and may have a better use for them.
    for_threads = threads > 1 and engine.trusted and not goal.listing
    jobs = planner(whole, branching=for_threads) if planner else [whole]
    if is_shared:  # Its jobs never come back in parts, so they must fill an executor at once.
        jobs = at_least(runner.IN_FLIGHT, 0, jobs)
    elif jobs == [whole]:
        return None
    _log_split(whole.expected, jobs)
    return jobs


def _log_split(expected: float, jobs: list[Job]) -> None:
    symmetries = max((job.weight for job in jobs), default=1)
    message = "split into jobs: %d; work expected: %.2g; symmetries used: %s"
    LOGGER.debug(message, len(jobs), expected, brief(symmetries))


def _usable_threads(control: Control) -> int:
    """The caller's workers, but no more than the cores: they would only get in each other's way."""
    return min(control.workers, cores()) if control.workers > 1 else 1


def _prepare_threads(jobs: list[Job], engine: Engine, control: Control) -> int:
    """Return the number of threads for these jobs. If it is several, warm the engine up first."""
    threads = _usable_threads(control)
    if not engine.strategies:
        threads = min(threads, len(jobs) // _JOBS_FOR_A_THREAD)
    if threads > 1:
        with portion(0, 0, control):  # Only this thread can report a compile, or run a stand-in.
            engine.warm_up(control)
    return threads


def _list_jobs(jobs: list[Job], goal: Goal, engine: Engine, control: Control) -> Iterator[Found]:
    """The solutions of all the jobs.

    In each round, every job that is under way has one turn, and the finds are passed on in the
    order of the jobs. So the order of the solutions does not depend on the threads' timing.
    """
    n_threads = _prepare_threads(jobs, engine, control) if engine.strategies else 1
    expected = [job.expected for job in jobs]
    all_expected = sum(expected)
    ended = 0
    under_way: list[_Turns] = []
    try:
        with runner.threads(n_threads) as pool:
            job_control = pool.control if pool else control
            at_once = _LISTING_JOBS_PER_THREAD * n_threads if pool else 1
            waiting = (
                _list_job(job, goal, engine.for_job(number), job_control)
                for number, job in enumerate(jobs)
            )
            while ended < len(jobs):
                under_way += islice(waiting, at_once - len(under_way))
                fraction = sum(expected[:ended]) / all_expected
                with portion(fraction, expected[ended] / all_expected, control):
                    finds = list(runner.run(_take_turn, under_way, pool, control))
                ended += finds.count(None)
                paired = zip(under_way, finds, strict=True)
                under_way = [turns for turns, found in paired if found is not None]
                for found in finds:
                    if found:
                        yield from found
    finally:
        for turns in under_way:
            turns.close()


def _take_turn(turns: _Turns, _: Control) -> list[Found] | None:
    """What a job finds in its next turn, or None if it has ended."""
    return next(turns, None)


def _list_job(job: Job, goal: Goal, engine: Engine, control: Control) -> _Turns:
    with closing(engine.search(job.problem(), goal, control)) as reports:
        for report in reports:
            yield [Found(job.completed(rows), job.images) for rows in report.solutions]
