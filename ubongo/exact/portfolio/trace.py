"""The trace of a search: a line in the log for each decision, and who had the work and the time."""

import logging
import math
from collections import defaultdict

from ubongo.base.control import Control, seconds_on
from ubongo.base.wording import printable
from ubongo.exact.work import Goal

LOGGER = logging.getLogger("ubongo")
DETAIL = logging.DEBUG - 5  # The level at which a long search's jobs are traced, after the first.


class Trace:
    """The record of one search. Each line of it begins with the work that has been `spent`.

    `work` and `seconds` have each strategy's part, by its name, but only if the log `is_on`.
    A handler finds the whole trace as the attribute `trace` of the search's last log record.
    """

    def __init__(self, control: Control, level: int = logging.DEBUG) -> None:
        self.control = control
        self.is_on = LOGGER.isEnabledFor(level)
        self.spent = 0.0
        self.work: dict[str, float] = defaultdict(float)
        self.seconds: dict[str, float] = defaultdict(float)
        self.finisher: str | None = None
        self._level = level
        self._last_charged = seconds_on(control)
        self._have_led: set[str] = set()

    def note(self, text: str, **extra: object) -> None:
        """Log one line. Any `extra` values become attributes of its record."""
        if self.is_on:
            LOGGER.log(self._level, f"{self.spent:>13,.0f}  {text}", extra=extra)

    def begin(self, name: str, problem: object, goal: Goal) -> None:
        """Note that the backend of this name begins a search."""
        if not self.is_on:
            return
        task = "list" if goal.listing else "count"
        if goal.limit:
            task += f" up to {goal.limit}"
        self.note(f"{printable(name)} begins to {task}, in {problem!r}")

    def charge(self, name: str, work: float) -> None:
        """Book this work to a strategy, with all the time since the last charge or `resume`."""
        self.spent += work
        if self.is_on:
            seconds = seconds_on(self.control)
            self.work[name] += work
            self.seconds[name] += seconds - self._last_charged
            self._last_charged = seconds

    def resume(self) -> None:
        """Charge nobody for the time since the last charge, because it was the caller's."""
        if self.is_on:
            self._last_charged = seconds_on(self.control)

    def set_up(self, name: str, what: str, budget: float, remaining: float) -> None:
        """Note a set-up, the budget that allowed it, and the work that its strategy now expects."""
        text = f"{name} sets up {what}, with a budget of {budget:.2g}"
        if remaining < math.inf:
            text += f", and expects {remaining:.2g}"
        self.note(text)

    def lead(self, name: str, remaining: float) -> None:
        """Note that a strategy leads. Two may swap often, so only its first time is noted."""
        if name not in self._have_led:
            self._have_led.add(name)
            self.note(f"{name} leads, and expects {remaining:.2g}")

    def close(self) -> None:
        """Log the last record, which says who finished, and carries this trace."""
        self.note(f"{self.finisher} finishes" if self.finisher else "left unfinished", trace=self)
