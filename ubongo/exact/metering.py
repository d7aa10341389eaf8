"""An engine that may do only so much work, over however many searches."""

from __future__ import annotations

import math
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from typing import Any

from .backends.engine import Engine
from .work import Report

# A search's first guesses are wild, so even a hopeless one gets this share of the budget.
_SHARE_IF_HOPELESS = 0.1


class OutOfWork(Exception):
    """A metered engine has spent its budget. `remaining` is the work that it still expected."""

    def __init__(self, remaining: float) -> None:
        super().__init__(remaining)
        self.remaining = remaining


def metered(engine: Engine, budget: float, hopeless: float = math.inf) -> Engine:
    """The same engine, whose searches raise `OutOfWork` once they have spent the budget.

    A search that expects `hopeless` times the budget is stopped sooner. A backend that does not
    report its work is never stopped.
    """
    spent = 0.0

    def schedule(*arguments: Any) -> Generator[Report, None, None]:
        nonlocal spent
        work_before = 0.0
        with closing(engine.schedule(*arguments)) as reports:
            for report in reports:
                yield report
                spent += report.work - work_before
                work_before = report.work
                share = _SHARE_IF_HOPELESS if report.remaining > hopeless * budget else 1
                if spent > share * budget and not report.done:
                    raise OutOfWork(report.remaining)

    # A stand-in could answer past the budget, so the outcome would depend on what is compiled.
    return replace(engine, schedule=schedule, stand_in=None)
