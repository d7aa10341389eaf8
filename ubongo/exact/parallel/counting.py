"""Adding up a long count. Jobs come from one queue, and one that proves long comes back in parts.

So no guess has to be right: a job is split when its own search says that it is long. A job whose
memo is paying is never split, since its parts would each have to learn it all again.
"""

import math
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Protocol

from ubongo.base.control import Control, portion
from ubongo.exact.backends.engine import Engine
from ubongo.exact.portfolio.trace import LOGGER
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import WORK_IN_A_SECOND, Goal

from . import runner
from .jobs import Job, parts_of
from .splitting import should_split

_LONGEST_JOB = 2 * WORK_IN_A_SECOND  # So much is lost at most when a worker dies.


@dataclass(frozen=True)
class PartialCount:
    """A count so far. The answer is `total`, and the counts of the `pending` jobs."""

    total: int
    pending: list[Job]
    expected: float  # What those of all its jobs, done or not, add up to.

    @property
    def fraction(self) -> float:
        return 1 - sum(job.expected for job in self.pending) / (self.expected or 1)


class CountStore(Protocol):
    """Keeps partial counts from one run to the next."""

    def find(self, problem: ExactCover) -> PartialCount | None: ...

    def note(self, problem: ExactCover, so_far: PartialCount) -> None:
        """The count has changed."""


class Sharing(NamedTuple):
    """Where a count's jobs may go, and where their counts are kept."""

    executor: Executor | None = None
    store: CountStore | None = None


class _Outcome(NamedTuple):
    total: int
    work: float
    parts: list[Job]  # What is left to do.


def add_up(
    problem: ExactCover,
    so_far: PartialCount,
    limit: int | None,
    engine: Engine,
    threads: int,
    sharing: Sharing,
    control: Control,
) -> int:
    """The number of solutions, or any number from `limit` up."""
    work, tuning, store = 0.0, engine.tuning, sharing.store
    # An executor does not say how many it has. For a store, jobs are as short as for many.
    workers = 2 if sharing.executor else math.inf if store else max(threads, 1)
    with (
        runner.threads(1 if sharing.executor else threads, control.remaining) as own,
        closing(runner.Queue[Job, _Outcome](sharing.executor or own, control)) as queue,
    ):
        while so_far.pending and not (limit and so_far.total >= limit):
            waiting = [job for job in so_far.pending if job not in queue.jobs.values()]
            # Jobs grow with the work that is done or waiting, and stay a small share of it.
            ahead = sum(job.expected for job in waiting) / workers
            each = max(work / queue.size / tuning.jobs_per_worker, ahead) / tuning.jobs_per_worker
            long = min(max(each, tuning.shortest_job), _LONGEST_JOB)
            task = partial(_count, engine.for_job(work), limit, math.inf if workers == 1 else long)
            # A job's set-up holds the GIL, so a brief count is not shared out.
            is_brief = engine.strategies and max(work, so_far.expected) < tuning.thread_price
            share = so_far.pending[-1].expected / (so_far.expected or 1)
            with portion(so_far.fraction, share, control):
                if not sharing.executor and (is_brief or not own):
                    job, outcome = waiting[-1], task(waiting[-1], control)
                else:
                    for job in waiting[::-1][: queue.size - len(queue.jobs)]:
                        queue.put(task, job)
                    job, outcome = queue.take()
            if limit and outcome.total >= limit:  # It was cut short, so it is not stored.
                return outcome.total
            pending = [*(one for one in so_far.pending if one is not job), *outcome.parts[::-1]]
            so_far = replace(so_far, total=so_far.total + outcome.total, pending=pending)
            work += outcome.work or 1
            if store:
                store.note(problem, so_far)
    return so_far.total


def _count(engine: Engine, limit: int | None, long: float, job: Job, control: Control) -> _Outcome:
    goal, tuning = Goal(listing=False, limit=limit and -(-limit // job.weight)), engine.tuning
    with closing(engine.search(job.problem(), goal, control)) as reports:
        for latest in reports:
            if should_split(latest, goal, tuning, long, 2 * long, to_share=True):
                left = max(latest.remaining, latest.work)
                whole = replace(job, expected=left, price=tuning.job_price)
                if (parts := parts_of(whole, 2 * left / long)) is not None:
                    LOGGER.log(engine.trace_level, "a long job comes back in parts: %d", len(parts))
                    share = job.expected / (len(parts) or 1)
                    return _Outcome(0, latest.work, [replace(one, expected=share) for one in parts])
                long = math.inf
    return _Outcome(job.weight * latest.total, latest.work, [])
