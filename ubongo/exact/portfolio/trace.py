"""The trace of a search: a record of each decision, and who had the work and the time."""

import logging
import math
from collections import defaultdict

from ubongo.base.control import Control, seconds_on
from ubongo.base.wording import printable
from ubongo.exact.work import Goal

LOGGER = logging.getLogger("ubongo")
DETAIL = logging.DEBUG - 5  # The level of a long search's jobs, after the first.


class Trace:
    """A search's last record has the trace itself as its attribute `trace`."""

    def __init__(self, control: Control, level: int = logging.DEBUG) -> None:
        self.control, self._level, self.is_on = control, level, LOGGER.isEnabledFor(level)
        self.spent = 0.0
        self.work: dict[str, float] = defaultdict(float)
        self.seconds: dict[str, float] = defaultdict(float)
        self.finisher: str | None = None
        self._clock, self._leaders = seconds_on(control), set[str]()

    def note(self, text: str, **extra: object) -> None:
        if self.is_on:
            LOGGER.log(self._level, f"{self.spent:>13,.0f}  {text}", extra=extra)

    def begin(self, name: str, problem: object, goal: Goal) -> None:
        if self.is_on:
            task = ("list" if goal.listing else "count") + f" up to {goal.limit}" * bool(goal.limit)
            self.note(f"{printable(name)} begins to {task}, in {problem!r}")

    def charge(self, name: str, work: float) -> None:
        """Book this work, and the time since the last."""
        self.spent += work
        if self.is_on:
            before, self._clock = self._clock, seconds_on(self.control)
            self.work[name] += work
            self.seconds[name] += self._clock - before

    def resume(self) -> None:
        """The time since the last charge was the caller's."""
        self._clock = seconds_on(self.control)

    def set_up(self, name: str, what: str, stake: float, remaining: float) -> None:
        expects = f", and expects {remaining:.2g}" * (remaining < math.inf)
        self.note(f"{name} sets up {what}, with {stake:.2g} at stake{expects}")

    def lead(self, name: str, remaining: float) -> None:
        """Two may take turns to lead, so only the first time is noted."""
        if name not in self._leaders:
            self._leaders.add(name)
            self.note(f"{name} leads, and expects {remaining:.2g}")

    def close(self) -> None:
        self.note(f"{self.finisher} finishes" if self.finisher else "left unfinished", trace=self)
