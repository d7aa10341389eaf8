"""Jobs: the plain, weighted problems that a long search is split into."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ubongo.base.arrays import Ints, Rows
from ubongo.exact.problem.derived import allowed_options, with_options
from ubongo.exact.problem.exact_cover import (
    ExactCover,
    exactly_once,
    extensions_of,
    owners_of,
    palette_of,
)

_MOST_OPTIONS = 2**23  # in all the jobs of a plan


@dataclass(frozen=True, eq=False)
class Job:
    """Some of a problem's options, after others have been taken. It can go to any process.

    Each of its solutions stands for `weight` of the whole problem's: its images under the
    symmetries that are numbered in `images`. What those are is the planner's business.
    """

    whole: ExactCover
    options: Ints
    expected: float  # A guess at its work.
    taken: tuple[int, ...] = ()
    images: tuple[int, ...] = (0,)
    price: float = 0  # The work that each part of a split must save, to pay for its set-up.

    @classmethod
    def of(cls, problem: ExactCover, expected: float, price: float) -> Job:
        return cls(problem, allowed_options(problem), expected, price=price)

    @property
    def weight(self) -> int:
        return len(self.images)

    def bounds(self) -> tuple[Ints, Ints]:
        """The lower and upper bounds that the options taken leave."""
        whole = self.whole
        covered = np.zeros(whole.n_items, np.int64)
        for option in self.taken:
            span = slice(whole.starts[option], whole.starts[option + 1])
            covered[whole.entries[span]] += whole.colors[span] == 0 if palette_of(whole) else 1
        return np.maximum(whole.low - covered, 0), whole.high - covered

    def problem(self) -> ExactCover:
        return with_options(self.whole, self.options, self.bounds())

    def completed(self, solutions: Rows) -> Rows:
        """Solutions of `problem()` as solutions of the whole."""
        rows = np.empty((len(solutions), len(self.taken) + solutions.shape[1]), np.int64)
        rows[:, : len(self.taken)], rows[:, len(self.taken) :] = self.taken, self.options[solutions]
        return rows

    def can_afford(self, parts: int, gain: float = 1) -> bool:
        """Whether a split into this many, which saves that share of the work, pays and fits."""
        fits = parts * len(self.options) <= _MOST_OPTIONS
        return fits and gain * self.expected >= parts * self.price

    def branches(self, choices: Sequence[int], shares: Sequence[float]) -> list[Job]:
        """A job for each option of an item that is needed, as the first of them to be taken."""
        problem, jobs = self.problem(), []
        for tried, (choice, share) in enumerate(zip(choices, shares, strict=True), 1):
            job = replace(self, taken=(*self.taken, choice))
            _, high = job.bounds()
            options = self.options[allowed_options(problem, high)]
            if extensions_of(problem):  # Otherwise the item is full, and they are gone already.
                options = np.setdiff1d(options, choices[:tried])
            if palette_of(problem):
                options = np.setdiff1d(options, _of_other_colors(self.whole, choice))
            jobs.append(replace(job, options=options, expected=self.expected * share))
        return jobs


def _of_other_colors(problem: ExactCover, option: int) -> Ints:
    """The options that disagree with this one on an item that it colours."""
    span, wanted = slice(*problem.starts[option : option + 2]), np.zeros(problem.n_items, np.int64)
    wanted[problem.entries[span]] = problem.colors[span]
    wanted = wanted[problem.entries]
    return owners_of(problem).compress((wanted > 0) & (wanted != problem.colors))


def parts_of(job: Job, enough: float = math.inf) -> list[Job] | None:
    """The same work, split by the options of the item that has fewest, if that is possible.

    Each gets a job, unless fewer jobs are `enough`: then they are dealt out among those.
    """
    problem = job.problem()
    needed = once = exactly_once(problem)
    if not needed.any() and extensions_of(problem):
        needed = problem.low > 0
    if not len(items := np.flatnonzero(needed)):
        return None
    sizes = np.bincount(problem.entries, minlength=problem.n_items)
    holders = owners_of(problem)[problem.entries == items[sizes[items].argmin()]]
    count = max(math.ceil(enough), 2) if once.any() and enough < len(holders) else len(holders)
    if not job.can_afford(max(count, 2)):
        return None
    if count >= len(holders):
        return job.branches(job.options[holders].tolist(), [1 / count for _ in holders])
    others = (np.delete(holders, slice(first, None, count)) for first in range(count))
    share = job.expected / count
    return [replace(job, options=np.delete(job.options, some), expected=share) for some in others]


def at_least(count: float, shortest: float, jobs: list[Job]) -> list[Job]:
    """The same work in this many jobs: the longest is split, while it is not too short."""
    jobs = list(jobs)
    while 0 < len(jobs) < count:
        longest = max(range(len(jobs)), key=lambda index: jobs[index].expected)
        job = jobs[longest]
        if job.expected < shortest or len(job.taken) > count or (parts := parts_of(job)) is None:
            break
        jobs[longest : longest + 1] = parts
    return jobs
