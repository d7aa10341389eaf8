"""The checks of timed answers. Each says what is wrong in words, or gives None for a right one."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TypeAlias

from ubongo.base.control import Cancel
from ubongo.base.errors import SearchTimeout
from ubongo.base.wording import brief, printable
from ubongo.decks.audit.findings import TaskReport
from ubongo.decks.audit.report import AuditReport
from ubongo.decks.audit.run import audit
from ubongo.exact.problem.rewriting import Unsupported
from ubongo.model.cover import Cover
from ubongo.model.deck import Deck
from ubongo.model.layout.verify import verify
from ubongo.solving.survey import Survey

Reference: TypeAlias = Callable[[], AuditReport]  # It gives the audit that answers are held to.


def reference_for(deck: Deck, timeout: float | None, cancel: Cancel | None) -> Reference:
    """Nobody has published a deck's counts, so `algox` supplies them, once and only on demand."""

    @cache
    def attempt() -> AuditReport | None:
        try:
            return audit(deck, backend="algox", timeout=timeout, cancel=cancel)
        except SearchTimeout:
            return None

    def reference() -> AuditReport:
        report = attempt()
        if report is None:
            raise Unsupported("its answer cannot be checked: algox's audit ran out of time")
        return report

    return reference


def of_count(expected: int | None, total: int) -> str | None:
    """The fault in a count. Where none is expected, only a negative one is known to be wrong."""
    if expected is None:
        return f"it gave {brief(total)}" if total < 0 else None
    return None if total == expected else f"it gave {brief(total)}, not {brief(expected)}"


def of_finding(expected: int | None, total: int) -> str | None:
    """The fault in a claim that there is a solution, or that there is none."""
    if expected is None or bool(total) == bool(expected):
        return None
    return "it found a solution, but none is expected" if total else "it found no solution"


def of_audit(reference: Reference, report: AuditReport) -> str | None:
    """The first task on which an audit differs from the reference."""
    for found, task in zip(report.tasks, reference().tasks, strict=True):
        if found.count != task.count or found.ok != task.ok:
            return _in_task(task, found.reason or of_count(task.count, found.count))
    return None


def of_solving(reference: Reference, covers: list[Cover | None]) -> str | None:
    """The first task of the deck whose cover is wrong, missing, or not supposed to exist."""
    for cover, task in zip(covers, reference().tasks, strict=True):
        if cover is None:
            if task.count:
                return _in_task(task, "it found no cover")
            continue
        verdict = verify(cover.puzzle, cover)
        if not verdict:
            return _in_task(task, f"its cover is wrong: {verdict}")
        if not task.count:
            return _in_task(task, "algox found no cover")
    return None


def of_surveys(reference: Reference, surveys: dict[str, Survey]) -> str | None:
    """The first task of the deck for whose tiles its board's survey has the wrong count."""
    for task in reference().tasks:
        board = reference().deck.boards[task.board]
        names = tuple(sorted(board.rolls[task.roll - 1]))
        is_in_the_box = all(names.count(name) <= board.tiles.copies[name] for name in names)
        is_surveyed = is_in_the_box and len(names) == len(board.rolls[0])
        expected = task.count if is_surveyed else 0
        if fault := of_count(expected, surveys[task.board].get(names, 0)):
            return _in_task(task, fault)
    return None


def _in_task(task: TaskReport, fault: str | None) -> str:
    return f"{printable(task.board)} roll {task.roll}: {fault}"
