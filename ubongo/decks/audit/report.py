"""The result of an audit."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from ubongo.base.wording import plural
from ubongo.model.deck import Deck
from ubongo.render.values import on_a_card

from .findings import AuditWarning, SuspectRegion, TaskReport
from .gaps import find_gaps
from .picture import audit_figure
from .summary import summarize
from .warnings import find_warnings

# A skipped row or board fails no task, so a report's `repr` names this many of them.
_GAPS_SHOWN = 2


@dataclass(frozen=True, repr=False)
class AuditReport:
    """The result of `audit`. It is true if it is `ok`.

    `tasks` has a report for each task of the `deck`, in play order, and `backends` the names of the
    backends that were used. `suspect_regions` has the boards whose tasks seem to fail because the
    region is mistyped.
    """

    deck: Deck
    tasks: tuple[TaskReport, ...]
    backends: tuple[str, ...]
    suspect_regions: tuple[SuspectRegion, ...] = ()

    @property
    def ok(self) -> bool:
        """Whether every task has a cover that `verify` accepts, and the backends agree."""
        return all(task.ok for task in self.tasks)

    @cached_property
    def warnings(self) -> tuple[AuditWarning, ...]:
        """What a designer would want to know, such as several covers or an unused tile."""
        return tuple(find_warnings(self.deck, self.tasks))

    @property
    def findings(self) -> tuple[str, ...]:
        """What to check in the deck, as a line for each likely slip, with the failures first.

        A deck can be `ok` and have findings, as when a row of a table was skipped.
        """
        return tuple(summarize(self.deck, self.tasks, self.suspect_regions, self.warnings))

    def __bool__(self) -> bool:
        return self.ok

    def _repr_svg_(self) -> str:
        return on_a_card(audit_figure(self.tasks, self.findings), self)

    def __repr__(self) -> str:
        passed = sum(task.ok for task in self.tasks)
        gaps = "".join(f"; {gap}" for gap in find_gaps(self.deck)[:_GAPS_SHOWN])
        return f"<AuditReport: {passed} of {plural(len(self.tasks), 'task')} ok{gaps}>"
