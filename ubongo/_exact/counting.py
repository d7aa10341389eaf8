"""Adding up a long count. Jobs come from one queue, and one that proves long comes back in parts.

So no guess has to be right: a job is split when its own search says that it is long. A job whose
memo is paying is never split, since its parts would each have to learn it all again.
"""

from __future__ import annotations

import math
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Protocol

from ubongo._base.control import Control, portion

from . import runner
from .backends.engine import Engine
from .backends.protocol import WORK_IN_A_SECOND, Goal, Slice
from .jobs import JOB_WORK, Job, parts_of
from .problem import ExactCover

if TYPE_CHECKING:
    from concurrent.futures import Executor

# Jobs grow with the work that is done, so that they stay a small share of it, between these two.
SHORTEST_SPLIT, LONGEST_JOB = WORK_IN_A_SECOND // 5, 2 * WORK_IN_A_SECOND
HEAD_START = 5  # While much is waiting, they start up to this many times as long.
WORTH_A_THREAD = 40 * JOB_WORK  # A job's set-up holds the GIL, so less work is not shared out.
_SHARE_OF_THE_WAITING = 4  # A worker's part of that is at least this many jobs.
_JOBS_FOR_A_WORKER = 16
_WORTH_A_SPLIT = 3  # times the work that it would throw away
_OVERDUE = 2  # At this many times its length a job is split, however near it thinks its end.


@dataclass(frozen=True)
class Account:
    """A count so far. The answer is `total`, and the counts of the `pending` jobs."""

    total: int
    pending: list[Job]
    expected: float  # What those of all its jobs, done or not, add up to.

    @classmethod
    def of(cls, jobs: list[Job]) -> Account:
        return cls(0, jobs[::-1], sum(job.expected for job in jobs))

    @property
    def fraction(self) -> float:
        return 1 - sum(job.expected for job in self.pending) / (self.expected or 1)


class Ledger(Protocol):
    """Keeps accounts from one run to the next."""

    def find(self, problem: ExactCover) -> Account | None: ...

    def note(self, problem: ExactCover, account: Account) -> None:
        """The account has changed."""


class Sharing(NamedTuple):
    """Where a count's jobs may go, and where they are booked."""

    executor: Executor | None = None
    ledger: Ledger | None = None


class _Outcome(NamedTuple):
    total: int
    work: int
    parts: list[Job]  # What is left to do.


def add_up(
    problem: ExactCover,
    account: Account,
    limit: int | None,
    engine: Engine,
    threads: int,
    sharing: Sharing,
    control: Control,
) -> int:
    """The number of solutions, or any number from `limit` up."""
    work, is_patient, ledger = 0, True, sharing.ledger
    with (
        runner.threads(1 if sharing.executor else threads, control.remaining) as own,
        closing(runner.Queue(sharing.executor or own, control)) as queue,
    ):
        is_alone = not own and sharing == Sharing()
        # An executor does not say how many it has. For a ledger, jobs are as short as for many.
        workers = 2 if sharing.executor else math.inf if ledger else threads
        while account.pending and not (limit and account.total >= limit):
            waiting = [job for job in account.pending if not queue.has(job)]
            is_brief = bool(own and engine.slices) and max(work, account.expected) < WORTH_A_THREAD
            while waiting and not queue.is_full:
                longest = math.inf if is_alone else _longest(work / queue.size, waiting, workers)
                task = partial(_count, engine, limit, longest, is_patient)
                queue.put(task, waiting.pop(), here=is_brief)
            share = account.pending[-1].expected / (account.expected or 1)
            with portion(account.fraction, share, control):
                job, outcome = queue.take()
            if limit and outcome.total >= limit:  # It was cut short, so it is not booked.
                return int(outcome.total)
            pending = [*(one for one in account.pending if one is not job), *outcome.parts[::-1]]
            account = replace(account, total=account.total + outcome.total, pending=pending)
            work += outcome.work
            is_patient &= not outcome.parts  # Where one job's memo failed, the others' will.
            if ledger:
                ledger.note(problem, account)
    return account.total


def calls_for_a_split(latest: Slice, long: float, overdue: float) -> bool:
    """Whether a search that may be split expects to be `long`, or has run until `overdue`."""
    least = 0 if latest.work > overdue else max(long, _WORTH_A_SPLIT * latest.work)
    return latest.divisible > least


def _longest(work_of_each: float, waiting: list[Job], workers: float) -> float:
    """How long a job may be. The last ones are short, so that all workers end together."""
    share = sum(job.expected for job in waiting) / workers / _SHARE_OF_THE_WAITING
    early = min(share, HEAD_START * SHORTEST_SPLIT)
    return min(max(work_of_each / _JOBS_FOR_A_WORKER, early, SHORTEST_SPLIT), LONGEST_JOB)


def _count(
    engine: Engine, limit: int | None, longest: float, is_patient: bool, job: Job, control: Control
) -> _Outcome:
    goal = Goal(listing=False, limit=limit and -(-limit // job.weight))
    with closing(engine.search(job.problem(), goal, control)) as slices:
        for latest in slices:
            if is_patient and latest.may_recur:
                continue
            if calls_for_a_split(latest, longest, _OVERDUE * longest):
                left = max(latest.divisible, latest.work)
                if (
                    parts := parts_of(replace(job, expected=left), 2 * left / (longest or 1))
                ) is not None:
                    share = job.expected / (len(parts) or 1)
                    return _Outcome(0, latest.work, [replace(one, expected=share) for one in parts])
                longest = math.inf
    return _Outcome(job.weight * latest.total, latest.work, [])
