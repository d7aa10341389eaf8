"""An engine that may do only so much work, in however many searches."""

from __future__ import annotations

import math
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from typing import Any

from .backends.engine import Engine
from .work import Report


class OutOfWork(Exception):
    """Its argument is the work that the search still expected."""


def metered(engine: Engine, budget: float, hopeless: float = math.inf) -> Engine:
    """It stops past the budget; or past a tenth of it, if it expects `hopeless` times the budget.

    A backend that does not report its work is never stopped.
    """
    spent = 0.0

    def schedule(*arguments: Any) -> Generator[Report, None, None]:
        nonlocal spent
        before = 0.0
        with closing(engine.schedule(*arguments)) as reports:
            for report in reports:
                yield report
                spent, before = spent + report.work - before, report.work
                share = 0.1 if report.remaining > hopeless * budget else 1
                if spent > share * budget and not report.done:
                    raise OutOfWork(report.remaining)

    return replace(engine, schedule=schedule)
