"""The single things that an audit finds."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from ubongo._base.wording import plural, printable
from ubongo._model.cover import Cover

WarningKind: TypeAlias = Literal[
    "several-covers",
    "repeated-set",
    "too-many-copies",
    "hard-roll",
    "boards-alike",
    "unused-tile",
    "mirror-tiles",
]


@dataclass(frozen=True, slots=True)
class Mend:
    """A change of one tile that makes a task solvable: `remove` a tile, `add` one, or both."""

    remove: str | None
    add: str | None

    def __str__(self) -> str:
        if self.remove and self.add:
            return printable(f"{self.add} in place of {self.remove}")
        return printable(f"add {self.add}" if self.add else f"drop {self.remove}")


@dataclass(frozen=True, slots=True, repr=False)
class TaskReport:
    """One task's count of covers, and one of them that `verify` accepts.

    Without such a cover, `reason` says why, and `mends` has the changes of one tile that would
    give one. `difficulty` is there for solvable tasks if the audit was asked for it.
    """

    board: str
    roll: int
    count: int
    cover: Cover | None
    reason: str | None = None
    mends: tuple[Mend, ...] = ()
    difficulty: float | None = None

    @property
    def ok(self) -> bool:
        """Whether the task has a verified cover, and nothing else is wrong."""
        return self.reason is None

    def __repr__(self) -> str:
        outcome = self.reason or plural(self.count, "cover")
        return f"<TaskReport {printable(self.board)} roll {self.roll}: {outcome}>"


@dataclass(frozen=True, slots=True)
class AuditWarning:
    """Something that a designer would want to know. It does not fail the audit."""

    kind: WarningKind
    message: str
    board: str | None = None
    roll: int | None = None

    def __str__(self) -> str:
        return self.message
