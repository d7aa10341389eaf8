"""Draws an audit for a notebook: its verdict, its first findings, and a table of its tasks."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from ubongo.base.wording import brief, plural
from ubongo.render.figure import Figure, beside, paragraph, shortened, stacked, text

from .findings import TaskReport

# The picture is to be taken in at a glance, so it shows no more than this.
_MOST_BOARDS = 24
_MOST_ROLLS = 24
_MOST_FINDINGS = 12
_LONGEST_FINDING = 400

_FONT_SIZE = 13
_BOX_WIDTH = 32
_BOX_HEIGHT = 22
_BOX_GAP = 2
_CHARACTERS_IN_A_BOX = 5
_BOXES_FOR_A_NAME = 3  # A board's name is as wide as this many boxes.

_FAILED_FILL = "#f5b1b1"
_ONE_COVER_FILL = "#cde9cf"
_SEVERAL_COVERS_FILL = "#fbe7a8"


def audit_figure(tasks: Sequence[TaskReport], findings: Sequence[str]) -> Figure:
    """The verdict, above the first findings and a table of the tasks' counts or difficulties."""
    verdict = text(_verdict(tasks, findings), 18, bold=True)
    notes = [shortened(finding, _LONGEST_FINDING) for finding in findings[:_MOST_FINDINGS]]
    if len(findings) > _MOST_FINDINGS:
        notes.append(f"... and {len(findings) - _MOST_FINDINGS:,} more")
    paragraphs = [paragraph(note, columns=90, size=_FONT_SIZE) for note in notes]
    rows = _shown_rows(tasks)
    caption = text(_caption(tasks, rows), _FONT_SIZE)
    return stacked([verdict, *paragraphs, caption, _table(rows)], gap=10)


def _verdict(tasks: Sequence[TaskReport], findings: Sequence[str]) -> str:
    passed = sum(task.ok for task in tasks)
    score = f"{passed:,} of {plural(len(tasks), 'task')} solved and verified"
    if passed < len(tasks):
        return f"FAILED: {score}"
    if findings:
        return f"OK: {score}, with {plural(len(findings), 'thing')} to check"
    return f"OK: {score}"


def _shown_rows(tasks: Sequence[TaskReport]) -> list[list[TaskReport]]:
    """The tasks to show, in a row for each board. If not all boards fit, failing ones go first."""
    rows = [list(row) for _, row in groupby(tasks, lambda task: task.board)]
    if len(rows) > _MOST_BOARDS:
        rows.sort(key=lambda row: all(task.ok for task in row))
    return [row[:_MOST_ROLLS] for row in rows[:_MOST_BOARDS]]


def _caption(tasks: Sequence[TaskReport], shown_rows: list[list[TaskReport]]) -> str:
    is_graded = any(task.difficulty is not None for task in tasks)
    quantity = "Difficulty" if is_graded else "Covers"
    hidden = len(tasks) - sum(map(len, shown_rows))
    if hidden:
        return f"{quantity} of each task; {hidden:,} not shown:"
    return f"{quantity} of each task:"


def _table(rows: list[list[TaskReport]]) -> Figure:
    """A line of the rolls' numbers, above a line for each board."""
    most_rolls = max(map(len, rows), default=0)
    numbers = [_box(str(roll)) for roll in range(1, most_rolls + 1)]
    lines = [beside([_box("roll", span=_BOXES_FOR_A_NAME), *numbers], _BOX_GAP)]
    for row in rows:
        name = _box(row[0].board, span=_BOXES_FOR_A_NAME)
        lines.append(beside([name, *map(_task_box, row)], _BOX_GAP))
    return stacked(lines, _BOX_GAP)


def _task_box(task: TaskReport) -> Figure:
    """A task's count or difficulty; or "X" if it has no cover, and "!" if a backend is at fault."""
    if not task.ok:
        return _box("X" if task.refutation else "!", fill=_FAILED_FILL)
    words = brief(task.count) if task.difficulty is None else f"{task.difficulty:.0f}"
    if len(words) > _CHARACTERS_IN_A_BOX:
        words = "many"
    return _box(words, fill=_SEVERAL_COVERS_FILL if task.count > 1 else _ONE_COVER_FILL)


def _box(words: str, span: int = 1, fill: str = "none") -> Figure:
    """Some words in the middle of an entry of the table that is `span` boxes wide."""
    width = span * _BOX_WIDTH
    label = text(shortened(words, span * _CHARACTERS_IN_A_BOX), _FONT_SIZE)
    return label.within(width, _BOX_HEIGHT).centred(width, _BOX_HEIGHT).on(fill, margin=0)
