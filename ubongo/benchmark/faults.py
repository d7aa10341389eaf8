"""What is wrong with a timed answer, in words; or None if it is right."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from ubongo.base.wording import brief, printable
from ubongo.decks.audit.findings import TaskReport
from ubongo.decks.audit.report import AuditReport
from ubongo.model.cover import Cover
from ubongo.model.layout.verify import verify
from ubongo.solving.survey import Survey

Reference: TypeAlias = Callable[[], AuditReport]


def of_count(expected: int | None, total: int) -> str | None:
    if expected is None:
        return f"it gave {brief(total)}" if total < 0 else None
    return None if total == expected else f"it gave {brief(total)}, not {brief(expected)}"


def of_finding(expected: int | None, total: int) -> str | None:
    if expected is None or bool(total) == bool(expected):
        return None
    return "it found a solution, but none is expected" if total else "it found no solution"


def of_audit(reference: Reference, report: AuditReport) -> str | None:
    for ours, task in zip(report.tasks, reference().tasks, strict=True):
        if (ours.count, ours.ok) != (task.count, task.ok):
            return _on(task, ours.reason or of_count(task.count, ours.count))
    return None


def of_solving(reference: Reference, found: list[Cover | None]) -> str | None:
    for cover, task in zip(found, reference().tasks, strict=True):
        if cover is not None and not (verdict := verify(cover.puzzle, cover)):
            return _on(task, f"its cover is wrong: {verdict}")
        if (cover is not None) != bool(task.count):
            return _on(task, "it found no cover" if task.count else "algox found no cover")
    return None


def of_surveys(reference: Reference, surveys: dict[str, Survey]) -> str | None:
    """The surveys must have the right count for each of the deck's own tasks."""
    for task in reference().tasks:
        board = reference().deck.boards[task.board]
        names = tuple(sorted(board.rolls[task.roll - 1]))
        in_the_box = all(names.count(name) <= board.tiles.copies[name] for name in names)
        expected = task.count if in_the_box and len(names) == len(board.rolls[0]) else 0
        if fault := of_count(expected, surveys[task.board].get(names, 0)):
            return _on(task, fault)
    return None


def _on(task: TaskReport, fault: str | None) -> str:
    return f"{printable(task.board)} roll {task.roll}: {fault}"
