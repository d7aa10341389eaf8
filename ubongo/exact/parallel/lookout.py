"""Looks for a job's symmetries while it is searched, and says when a split by them would pay.

Most problems have none, and a few rounds of refinement show it. The lookout gets only a share of
the search's work, so a short search never looks at all. A split into several jobs goes one item
deep, and each part has a lookout of its own. So it is always a real search that says whether there
is more to gain.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ubongo.base.control import Control
from ubongo.exact.portfolio.tuning import Tuning
from ubongo.exact.symmetry.graph import Steps
from ubongo.exact.symmetry.orbits import Orbit, find_orbits
from ubongo.exact.work import ENDLESS, WORK_IN_A_SECOND, Goal, Report

from .jobs import Job
from .orbits import Bundle, branch_on_orbits

# One step on a larger problem would keep a time limit waiting.
_MOST_ENTRIES = 2**22

# A job that is about to be cut up for several workers would lose its symmetry. So its lookout may
# first do up to this much work.
_LAST_LOOK = WORK_IN_A_SECOND

# The lookout never takes more than this share of the work that the search expects.
_MOST_OF_THE_SEARCH = 1 / 4

# Guesses are rough, so a split is made only if it expects at most this share of the work left.
_MARGIN = 3 / 4


class Lookout:
    """The search for one job's symmetries. Its work follows the reports of the job's own search."""

    def __init__(self, job: Job, goal: Goal, tuning: Tuning, control: Control) -> None:
        self._job = job
        self._goal = goal
        self._tuning = tuning
        self._control = control
        # A listing needs each solution itself, and not only how many it stands for.
        is_of_use = job.may_be_symmetric and (not goal.listing or goal.limit == 1)
        is_small = len(job.whole.entries) <= _MOST_ENTRIES
        self._steps = self._plan() if is_of_use and is_small else None
        # This includes the step that is next. The first is to copy the job's options.
        self._work = float(len(job.whole.entries))
        self._weight = job.weight  # That of the plan so far.
        self._parts: list[Job] = []  # Their `expected` are shares of the job's work.

    def parts(self, report: Report, *, is_last_look: bool = False) -> list[Job] | None:
        """Smaller jobs that stand for this one, if they are known by now and would pay."""
        if report.done or self._goal.is_met_by(report.total):
            return None
        while self._steps and self._work <= self._allowance(report, is_last_look):
            self._control.check()
            try:
                self._work += next(self._steps)
            except StopIteration as end:
                self._steps = None
                self._parts = end.value
        if not self._parts or not self._would_pay(report):
            return None
        whole_work = _work_ahead(report) + report.work
        price = self._tuning.job_price
        return [
            replace(part, expected=price + part.expected * whole_work, price=price)
            for part in self._parts
        ]

    def _allowance(self, report: Report, is_last_look: bool) -> float:
        """The work that the lookout may have done by now."""
        exponent = _exponent(report)
        most = _MOST_OF_THE_SEARCH * exponent * max(_work_ahead(report), report.work)
        if is_last_look:
            return min(_LAST_LOOK, most)
        # Where symmetry has gained much, it is likely to gain more. But it does nothing for a lucky
        # find, so a search that may stop at a limit counts on no greater gain than that.
        gain = min(self._weight, self._goal.limit or ENDLESS, ENDLESS) ** exponent
        share = min(self._tuning.symmetry_share * exponent * gain, self._tuning.trust)
        return float(min(share * report.work, most))

    def _would_pay(self, report: Report) -> bool:
        """Whether the parts, begun afresh, should end well before the search would."""
        ahead = _work_ahead(report)
        # Several parts would each meet the same states again, so a memo or a sweep has its trial.
        trial = min(self._tuning.memo_trial, self._tuning.trailing_share * ahead)
        if len(self._parts) > 1 and not report.merging and report.searched < trial:
            return False
        share = sum(part.expected ** _exponent(report) for part in self._parts)
        after = share * (ahead + report.work) + len(self._parts) * self._tuning.job_price
        return bool(after < _MARGIN * ahead)

    def _plan(self) -> Steps[list[Job]]:
        """Branch on orbits for as long as that leaves one job, or else once. Return the parts.

        A split into several jobs is never added to such a chain, since it must pay by itself.
        """
        job = whole = replace(self._job, expected=1.0, price=0)
        while job.may_be_symmetric:
            orbits = yield from find_orbits(job.problem())
            parts = self._branches(job, orbits) if orbits else []
            if not parts:
                job = replace(job, may_be_symmetric=False)
            elif len(parts) == 1:
                [job] = parts
                self._weight = job.weight
            else:
                return parts if job is whole else [job]
        return [job] if job.expected < 1 else []

    def _branches(self, job: Job, orbits: list[Orbit]) -> list[Job]:
        """The jobs for one item's orbits, or none if there would be too many."""
        options = job.options[np.concatenate([orbit.options for orbit in orbits])]
        # A search for one solution stays one job, or a part with none could hold it up for ever.
        groups = [orbits] if self._goal.listing else _sharing_jobs(orbits)
        if not job.can_afford(len(groups)):
            return []
        bundles = []
        for group in groups:
            representatives = [int(job.options[orbit.options[0]]) for orbit in group]
            size = min(len(orbit.options) for orbit in group)  # For a count they are all equal.
            bundles.append(Bundle(representatives, size, len(group) / len(options)))

        parts = branch_on_orbits(job, options, bundles)
        for place, (group, bundle) in enumerate(zip(groups, bundles, strict=True)):
            part = replace(parts[place], may_be_symmetric=not all(o.is_rigid for o in group))
            if len(group) == 1:  # Once the option is taken, the rest may have new symmetries.
                [part] = part.branches(bundle.representatives, [1.0])
            parts[place] = part
        return parts


def _sharing_jobs(orbits: list[Orbit]) -> list[list[Orbit]]:
    """Group the orbits, the largest first. Rigid ones of one size share a job, and no others do."""
    groups: dict[tuple[int, int | None], list[Orbit]] = {}
    for number, orbit in enumerate(sorted(orbits, key=lambda orbit: -len(orbit.options))):
        key = (len(orbit.options), None if orbit.is_rigid else number)
        groups.setdefault(key, []).append(orbit)
    return list(groups.values())


def _work_ahead(report: Report) -> float:
    """The work that the search still expects. A sweep's guess counts only once states merge."""
    return min(report.leader_remaining if report.merging else report.remaining, ENDLESS)


def _exponent(report: Report) -> float:
    """The power of the size of its tree to which the search's work is thought to grow.

    It is 1 for a plain search. Where states merge it is less, and a smaller tree saves less work.
    """
    if not report.merging:
        return 1.0
    work = _work_ahead(report) + report.work
    tree = min(report.remaining, ENDLESS) + report.work
    return math.log(work + math.e) / math.log(tree + math.e)
