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

# Each job has its own array of options. To bound their memory, a split's jobs have at most so many.
_MOST_OPTIONS = 2**23


@dataclass(frozen=True, eq=False)
class Job:
    """Some of a problem's options, after others have been taken. It can go to any process.

    Each of its solutions stands for `weight` of the whole problem's. If all are to be listed,
    they are its images under the symmetries that a planner has numbered in `images`.
    """

    whole: ExactCover
    options: Ints  # The numbers of the options that are still free to be taken.
    expected: float  # A guess at its work.
    taken: tuple[int, ...] = ()  # The numbers of the options that are in each of its solutions.
    weight: int = 1
    images: tuple[int, ...] = (0,)  # Symmetry 0 changes nothing.
    may_be_symmetric: bool = False  # Whether a `Lookout` should search it for symmetries.
    price: float = 0  # The work that each part of a split must save, to pay for its set-up.

    @classmethod
    def of(
        cls, problem: ExactCover, expected: float, price: float, *, may_be_symmetric: bool = False
    ) -> Job:
        """The whole problem as one job."""
        options = allowed_options(problem)
        return cls(problem, options, expected, may_be_symmetric=may_be_symmetric, price=price)

    def bounds(self) -> tuple[Ints, Ints]:
        """The items' lower and upper bounds, less what the options that are taken cover."""
        whole = self.whole
        covered = np.zeros(whole.n_items, np.int64)
        for option in self.taken:
            span = _span_of(whole, option)
            items = whole.entries[span]
            if palette_of(whole):  # To give an item a colour is not to cover it.
                items = items[whole.colors[span] == 0]
            covered[items] += 1
        return np.maximum(whole.low - covered, 0), whole.high - covered

    def problem(self) -> ExactCover:
        """The job as a problem of its own, whose option k is the whole's `options[k]`."""
        if not self.taken and len(self.options) == self.whole.n_options:
            return self.whole
        return with_options(self.whole, self.options, self.bounds())

    def completed(self, solutions: Rows) -> Rows:
        """Solutions of `problem()` as solutions of the whole."""
        n_taken = len(self.taken)
        rows = np.empty((len(solutions), n_taken + solutions.shape[1]), np.int64)
        rows[:, :n_taken] = self.taken
        rows[:, n_taken:] = self.options[solutions]
        return rows

    def can_afford(self, parts: int, gain: float = 1) -> bool:
        """Whether a split into so many parts, which saves this share of the work, pays and fits."""
        fits = parts * len(self.options) <= _MOST_OPTIONS
        return fits and gain * self.expected >= parts * self.price

    def branches(self, choices: Sequence[int], shares: Sequence[float]) -> list[Job]:
        """A job for each of the `choices`, which are options of one item that must be covered.

        Job k takes choice k and none of those before it, so no two jobs share a solution. It is
        expected to have share k of the work.
        """
        problem = self.problem()
        jobs = []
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


def _span_of(problem: ExactCover, option: int) -> slice:
    """Where an option is in the problem's `entries` and `colors`."""
    return slice(problem.starts[option], problem.starts[option + 1])


def _of_other_colors(problem: ExactCover, option: int) -> Ints:
    """The options that disagree with this one on an item that it colours."""
    span = _span_of(problem, option)
    color_of_item = np.zeros(problem.n_items, np.int64)
    color_of_item[problem.entries[span]] = problem.colors[span]
    wanted = color_of_item[problem.entries]
    return owners_of(problem).compress((wanted > 0) & (wanted != problem.colors))


def parts_of(job: Job, enough: float = math.inf) -> list[Job] | None:
    """The job's work as several jobs, or None if it cannot be split or that would not pay.

    It is split by the options of the needed item that has fewest. Each of them gets a job, unless
    fewer jobs are `enough`: then they are dealt out among that many.
    """
    problem = job.problem()
    needed = exactly_once(problem)
    is_once = bool(needed.any())
    if not is_once and extensions_of(problem):
        needed = problem.low > 0
    items = np.flatnonzero(needed)
    if not len(items):
        return None
    sizes = np.bincount(problem.entries, minlength=problem.n_items)
    item = items[sizes[items].argmin()]
    holders = owners_of(problem)[problem.entries == item]

    # Options can be dealt out only if each solution has exactly one of them.
    n_parts = len(holders)
    if is_once and enough < len(holders):
        n_parts = max(math.ceil(enough), 2)
    if not job.can_afford(max(n_parts, 2)):
        return None
    if n_parts >= len(holders):
        return job.branches(job.options[holders].tolist(), [1 / n_parts for _ in holders])
    return _dealt_out(job, holders, n_parts)


def _dealt_out(job: Job, holders: Ints, n_parts: int) -> list[Job]:
    """Jobs that each keep only their own hand of the `holders`, which are places in `options`."""
    parts = []
    for hand in range(n_parts):
        others = np.delete(holders, slice(hand, None, n_parts))
        options = np.delete(job.options, others)
        parts.append(replace(job, options=options, expected=job.expected / n_parts))
    return parts


def at_least(count: float, shortest: float, jobs: list[Job]) -> list[Job]:
    """The same work in at least `count` jobs, if splitting the longest again and again gets there.

    A job that expects less work than `shortest` is not split.
    """
    jobs = list(jobs)
    while 0 < len(jobs) < count:
        longest = max(jobs, key=lambda job: job.expected)
        # A chain of forced options adds no jobs, so it is followed only so far.
        if longest.expected < shortest or len(longest.taken) > count:
            break
        parts = parts_of(longest)
        if parts is None:
            break
        place = jobs.index(longest)
        jobs[place : place + 1] = parts
    return jobs
