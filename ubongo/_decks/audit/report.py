"""The result of an audit."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from ubongo._base.wording import plural
from ubongo._model.deck import Deck

from .findings import AuditWarning, SuspectRegion, TaskReport
from .warnings import find_warnings


@dataclass(frozen=True, repr=False)
class AuditReport:
    """A report for each task of a deck, in play order, and the names of the backends used.

    `suspect_regions` has the boards whose tasks seem to fail because the region is mistyped.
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

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        passed = sum(task.ok for task in self.tasks)
        return f"<AuditReport: {passed} of {plural(len(self.tasks), 'task')} ok>"
