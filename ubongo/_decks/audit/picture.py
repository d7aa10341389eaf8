"""An audit at a glance, for a notebook."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from ubongo._base.wording import brief, plural
from ubongo._render.figure import Figure, beside, paragraph, shortened, stacked, text

from .findings import SuspectRegion, TaskReport

_BOARDS, _ROLLS, _FAILURES = 24, 24, 5  # The most that are shown.
_SIZE, _WIDTH, _HEIGHT = 13, 32, 22
_FAILED, _SINGLE, _SEVERAL = "#f5b1b1", "#cde9cf", "#fbe7a8"


def audit_figure(tasks: Sequence[TaskReport], suspects: Sequence[SuspectRegion]) -> Figure:
    """A grid of the counts or difficulties, and then the first failures in words."""
    failed, blamed = [task for task in tasks if not task.ok], {one.board for one in suspects}
    rows = [list(row) for _, row in groupby(tasks, lambda task: task.board)]
    if len(rows) > _BOARDS:
        rows = sorted(rows, key=lambda row: all(task.ok for task in row))[:_BOARDS]
    rows = [row[:_ROLLS] for row in rows]
    rolls = range(1, max(map(len, rows), default=0) + 1)
    grid = [[_box("roll", 3), *(_box(str(roll)) for roll in rolls)]]
    grid += [[_box(row[0].board, 3), *map(_entry, row)] for row in rows]
    what = "Difficulty" if any(task.difficulty is not None for task in tasks) else "Covers"
    hidden = len(tasks) - sum(map(len, rows))
    causes = [*map(str, suspects), *(_failure(task) for task in failed if task.board not in blamed)]
    notes = [shortened(cause, 400) for cause in causes[:_FAILURES]]
    notes += [f"... and {len(causes) - _FAILURES:,} more"] * (len(causes) > _FAILURES)
    verdict = f"{len(tasks) - len(failed):,} of {plural(len(tasks), 'task')} solved and verified"
    parts = [
        text(f"{'FAILED' if failed else 'OK'}: {verdict}", 18, bold=True),
        text(f"{what} of each task{f'; {hidden:,} not shown' * bool(hidden)}:", _SIZE),
        stacked((beside(row, 2) for row in grid), 2),
    ]
    return stacked([*parts, *(paragraph(note, 90, _SIZE) for note in notes)], 10)


def _failure(task: TaskReport) -> str:
    mend = f" (try: {task.mends[0]})" if task.mends else ""
    return f"{task.board} roll {task.roll}: {task.reason}{mend}"


def _entry(task: TaskReport) -> Figure:
    if not task.ok:
        return _box("X" if task.refutation else "!", fill=_FAILED)
    shown = brief(task.count) if task.difficulty is None else f"{task.difficulty:.0f}"
    return _box(shown if len(shown) <= 5 else "many", fill=_SEVERAL if task.count > 1 else _SINGLE)


def _box(words: str, span: int = 1, fill: str = "none") -> Figure:
    label = text(shortened(words, 5 * span), _SIZE).within(span * _WIDTH, _HEIGHT)
    return label.centred(span * _WIDTH, _HEIGHT).on(fill, 0)
