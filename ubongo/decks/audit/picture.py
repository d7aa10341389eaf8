"""An audit at a glance, for a notebook."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from ubongo.base.wording import brief, plural
from ubongo.render.figure import Figure, beside, paragraph, shortened, stacked, text

from .findings import TaskReport

_BOARDS = 24  # No more are shown, and so for the next two.
_ROLLS = 24
_FINDINGS = 12
_SIZE, _WIDTH, _HEIGHT = 13, 32, 22
_FAILED, _SINGLE, _SEVERAL = "#f5b1b1", "#cde9cf", "#fbe7a8"


def audit_figure(tasks: Sequence[TaskReport], findings: Sequence[str]) -> Figure:
    """The verdict, the first findings, and a grid of the counts or difficulties."""
    failed = [task for task in tasks if not task.ok]
    rows = [list(row) for _, row in groupby(tasks, lambda task: task.board)]
    if len(rows) > _BOARDS:
        rows = sorted(rows, key=lambda row: all(task.ok for task in row))[:_BOARDS]
    rows = [row[:_ROLLS] for row in rows]
    rolls = range(1, max(map(len, rows), default=0) + 1)
    grid = [[_box("roll", 3), *(_box(str(roll)) for roll in rolls)]]
    grid += [[_box(row[0].board, 3), *map(_entry, row)] for row in rows]
    what = "Difficulty" if any(task.difficulty is not None for task in tasks) else "Covers"
    hidden = len(tasks) - sum(map(len, rows))
    notes = [shortened(finding, 400) for finding in findings[:_FINDINGS]]
    if len(findings) > _FINDINGS:
        notes.append(f"... and {len(findings) - _FINDINGS:,} more")
    verdict = f"{len(tasks) - len(failed):,} of {plural(len(tasks), 'task')} solved and verified"
    if findings and not failed:
        verdict += f", with {plural(len(findings), 'thing')} to check"
    parts = [
        text(f"{'FAILED' if failed else 'OK'}: {verdict}", 18, bold=True),
        *(paragraph(note, 90, _SIZE) for note in notes),
        text(f"{what} of each task{f'; {hidden:,} not shown' * bool(hidden)}:", _SIZE),
        stacked((beside(row, 2) for row in grid), 2),
    ]
    return stacked(parts, 10)


def _entry(task: TaskReport) -> Figure:
    if not task.ok:
        return _box("X" if task.refutation else "!", fill=_FAILED)
    shown = brief(task.count) if task.difficulty is None else f"{task.difficulty:.0f}"
    return _box(shown if len(shown) <= 5 else "many", fill=_SEVERAL if task.count > 1 else _SINGLE)


def _box(words: str, span: int = 1, fill: str = "none") -> Figure:
    label = text(shortened(words, 5 * span), _SIZE).within(span * _WIDTH, _HEIGHT)
    return label.centred(span * _WIDTH, _HEIGHT).on(fill, 0)
