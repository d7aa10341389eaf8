"""The records in an audit's report: tasks, suspect regions, their mends, and warnings."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from ubongo.base.pickling import Growing
from ubongo.base.wording import plural, printable
from ubongo.grids.grid import Cell
from ubongo.model.cover import Cover
from ubongo.model.proofs.refutation import Refutation
from ubongo.render.values import for_a_notebook

WarningKind: TypeAlias = Literal[
    "several-covers",
    "repeated-set",
    "too-many-copies",
    "hard-roll",
    "boards-alike",
    "unused-tile",
    "mirror-tiles",
    "odd-table",
    "missing-board",
]


@dataclass(frozen=True, slots=True)
class Mend:
    """A change of one tile that makes a task solvable: `remove` a tile, `add` one, or both."""

    remove: str | None
    add: str | None

    def __str__(self) -> str:
        if self.remove and self.add:
            return printable(f"{self.add} in place of {self.remove}")
        if self.add:
            return printable(f"add {self.add}")
        return printable(f"drop {self.remove}")


@dataclass(frozen=True, repr=False)
class TaskReport(Growing):
    """What an audit found for one task: its `count` of covers, and a `cover` that `verify` accepts.

    If the task fails, `reason` says why: it is the `refutation` in words, unless a backend is at
    fault. `mends` has the changes of one tile that would give the task a cover, the likeliest
    first. It is empty if the region is to blame. A solvable task has a `difficulty` if the audit
    was asked for it.
    """

    board: str
    roll: int
    count: int
    cover: Cover | None
    reason: str | None = None
    mends: tuple[Mend, ...] = ()
    difficulty: float | None = None
    refutation: Refutation | None = field(default=None, compare=False)

    @property
    def ok(self) -> bool:
        """Whether the task has a verified cover, and nothing else is wrong."""
        return self.reason is None

    def _repr_svg_(self) -> str | None:
        shown = self.cover if self.ok else self.refutation
        return None if shown is None else for_a_notebook(shown)

    def __repr__(self) -> str:
        outcome = self.reason or plural(self.count, "cover")
        return f"<TaskReport {printable(self.board)} roll {self.roll}: {outcome}>"


def solved_task(
    board: str, roll: int, count: int, cover: Cover, reason: str | None, difficulty: float | None
) -> TaskReport:
    """The report of a task that has a verified cover. It has a `reason` if backends disagree.

    Nearly every report is made here, in a third of the time that a frozen dataclass's constructor
    takes to set its fields. The fields that are left out fall back on the class's defaults.
    """
    report = object.__new__(TaskReport)
    vars(report).update(
        board=board, roll=roll, count=count, cover=cover, reason=reason, difficulty=difficulty
    )
    return report


@dataclass(frozen=True, slots=True)
class CellMend:
    """A change to a region that makes its rolls solvable: `remove` a cell, `add` one, or both.

    If the region is a solid of equal layers, the cells may be those of its flat footprint.
    `message` gives their rows and columns in the region's picture, counted from 1.
    """

    remove: Cell | None
    add: Cell | None
    message: str = field(default="", compare=False)

    def __str__(self) -> str:
        return self.message or repr(self)


@dataclass(frozen=True, slots=True)
class SuspectRegion:
    """A board whose region seems mistyped: its rolls agree with each other, but do not fit it.

    The `message` says so, and names any board that this one seems to be mixed up with. `mends` has
    the changes of one cell that would give nearly every roll a cover.
    """

    board: str
    message: str
    mends: tuple[CellMend, ...]

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True, slots=True)
class AuditWarning:
    """Something that a deck's owner would want to know. It does not fail the audit."""

    kind: WarningKind
    message: str
    board: str | None = None
    roll: int | None = None

    def __str__(self) -> str:
        return self.message
