"""Adding up a long count. Jobs come from one queue, and one that proves long comes back in parts.

So no guess has to be right: a job is split when its own search says that it is long. A job whose
memo is paying is never split, since its parts would each have to learn it all again.
"""

from __future__ import annotations

import math
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Protocol

from ubongo.base.control import Control, portion
from ubongo.exact.backends.engine import Engine
from ubongo.exact.portfolio.trace import LOGGER
from ubongo.exact.portfolio.tuning import Tuning
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import WORK_IN_A_SECOND, Goal, Report, limit_at_weight

from . import runner
from .jobs import Job, parts_of
from .lookout import Lookout
from .splitting import should_split

# A longer job is always split if it can be, so that little is lost when a worker dies.
_LONGEST_JOB = 2 * WORK_IN_A_SECOND

# A job's guess may be too low by this factor. So a job that has run this many times too long is
# split whatever it expects, and its parts are made this many times shorter than they need be.
_GUESS_MARGIN = 2

# An executor does not say how many workers it has. This is the fewest that make sharing worthwhile.
_WORKERS_OF_AN_EXECUTOR = 2


@dataclass(frozen=True)
class PartialCount:
    """A count so far. The answer is `total`, plus the counts of the `pending` jobs."""

    total: int
    pending: list[Job]  # A stack: the last job is the next to be run.
    expected: float  # The work that was expected of all its jobs, done or not.

    @property
    def fraction(self) -> float:
        """A guess at how much of the count is done."""
        return 1 - sum(job.expected for job in self.pending) / (self.expected or 1)


class CountStore(Protocol):
    """Keeps partial counts from one run to the next."""

    def find(self, problem: ExactCover) -> PartialCount | None:
        """The count of this problem as it was last noted, if it ever was."""

    def note(self, problem: ExactCover, so_far: PartialCount) -> None:
        """Take note of a count that has changed."""


class Sharing(NamedTuple):
    """Where a count's jobs may go, and where their counts are kept."""

    executor: Executor | None = None
    store: CountStore | None = None


class _Outcome(NamedTuple):
    """What comes back from a job: its weighted count, or else the parts that replace it."""

    total: int
    work: float
    parts: list[Job]


def add_up(
    problem: ExactCover,
    so_far: PartialCount,
    limit: int | None,
    engine: Engine,
    threads: int,
    sharing: Sharing,
    control: Control,
) -> int:
    """Run the pending jobs. Return the number of solutions, or any number from `limit` up."""
    tuning = engine.tuning
    workers = _workers_to_size_for(threads, sharing)
    work = 0.0
    with (
        runner.threads(1 if sharing.executor else threads, control.remaining) as pool,
        closing(runner.Queue[Job, _Outcome](sharing.executor or pool, control)) as queue,
    ):
        while so_far.pending and not (limit and so_far.total >= limit):
            waiting = [job for job in reversed(so_far.pending) if job not in queue.jobs.values()]
            long = _long_job(waiting, work / queue.size, workers, tuning)
            count_job = partial(_count_job, engine.for_job(work), limit, long)
            # A job's set-up holds the GIL, so a brief count is not shared among threads.
            is_brief = engine.strategies and max(work, so_far.expected) < tuning.thread_price
            share = so_far.pending[-1].expected / (so_far.expected or 1)
            with portion(so_far.fraction, share, control):
                if sharing.executor or (pool and not is_brief):
                    for job in waiting[: queue.size - len(queue.jobs)]:
                        queue.put(count_job, job)
                    ended, outcome = queue.take_any()
                else:
                    ended = waiting[0]
                    outcome = count_job(ended, control)
            if limit and outcome.total >= limit:  # The job was cut short, so it is not stored.
                return outcome.total
            so_far = _after(so_far, ended, outcome)
            work += outcome.work or 1  # Even if a backend reports none, this was the first job.
            if sharing.store:
                sharing.store.note(problem, so_far)
    return so_far.total


def _workers_to_size_for(threads: int, sharing: Sharing) -> float:
    """The number of workers that the jobs should keep busy. The more, the shorter the jobs."""
    if sharing.executor:
        return _WORKERS_OF_AN_EXECUTOR
    if sharing.store:  # Short jobs keep a checkpoint up to date.
        return math.inf
    return max(threads, 1)


def _long_job(waiting: list[Job], done_per_place: float, workers: float, tuning: Tuning) -> float:
    """The work from which a job counts as long, and comes back in parts.

    Jobs grow with the work that is waiting, or with that done for each place in the queue, and
    stay a small share of it. So there are few of them, and yet no worker is long left idle.
    """
    if workers == 1:
        return math.inf
    ahead = sum(job.expected for job in reversed(waiting)) / workers
    behind = done_per_place / tuning.jobs_per_worker
    length = max(behind, ahead) / tuning.jobs_per_worker
    return min(max(length, tuning.shortest_job), _LONGEST_JOB)


def _after(so_far: PartialCount, ended: Job, outcome: _Outcome) -> PartialCount:
    """The count once this job has ended. Any parts of it are the next to be run."""
    pending = [job for job in so_far.pending if job is not ended]
    pending += reversed(outcome.parts)
    return replace(so_far, total=so_far.total + outcome.total, pending=pending)


def _count_job(
    engine: Engine, limit: int | None, long: float, job: Job, control: Control
) -> _Outcome:
    """Count one job, unless it proves `long` and can be split. This may run in any process."""
    goal = Goal(listing=False, limit=limit_at_weight(limit, job.weight))
    tuning = engine.tuning
    lookout = Lookout(job, goal, tuning, control)
    with closing(engine.search(job.problem(), goal, control)) as reports:
        for report in reports:
            is_long = should_split(report, goal, tuning, long, _GUESS_MARGIN * long, to_share=True)
            parts = lookout.parts(report, is_last_look=is_long)
            if parts is None and is_long:
                parts = _shorter_parts(job, report, long, tuning)
                long = math.inf
            if parts is not None:
                LOGGER.log(engine.trace_level, "a long job comes back in parts: %d", len(parts))
                # They share what was first expected of the job, so that progress never goes back.
                parts = [replace(part, expected=job.expected / len(parts)) for part in parts]
                return _Outcome(0, report.work, parts)
    return _Outcome(job.weight * report.total, report.work, [])


def _shorter_parts(job: Job, report: Report, long: float, tuning: Tuning) -> list[Job] | None:
    """Parts of a job that should each take less work than `long`, or None if it cannot be split."""
    expected = max(report.remaining, report.work)
    resized = replace(job, expected=expected, price=tuning.job_price)
    return parts_of(resized, _GUESS_MARGIN * expected / long)
