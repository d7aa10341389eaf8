"""`ubongo audit`.

Its text has five parts: the findings, a grid of the tasks, the warnings, a command to try next, and
the verdict.
"""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from operator import attrgetter
from statistics import median
from typing import Any

import click

from ubongo.base.wording import plural, printable
from ubongo.decks.audit import run
from ubongo.decks.audit.findings import TaskReport
from ubongo.decks.audit.gaps import find_gaps
from ubongo.decks.audit.report import AuditReport
from ubongo.decks.audit.summary import ADVICE_FOR_SLIPS
from ubongo.exact.backends.registry import DEFAULT, available_backends
from ubongo.formats.deck import load_deck
from ubongo.publish.export import outcome_form

from . import executors, inputs, options, statuses
from .terminal import Styled, progress_bar, say, say_json

# Without --warnings, a longer list than this is cut short or summed up, to keep the report short.
_MOST_FINDINGS_LISTED = 12
_MOST_WARNINGS_LISTED = 10

_MEDIAN_HEADING = "  median"


@click.command()
@options.deck
@click.option(
    "--backend",
    "backends",
    multiple=True,
    default=[DEFAULT],
    show_default=True,
    metavar="NAME",
    help=f"{options.BACKENDS}. Several, or 'all', compare their covers.",
)
@click.option("--difficulty", is_flag=True, help="Grade each task, and show that in the grid.")
@click.option("--warnings", is_flag=True, help="List every finding and warning, however many.")
@options.workers
@options.jobs
@options.scheduler
@options.timeout
@options.as_json
def audit(
    deck: str | None,
    backends: tuple[str, ...],
    difficulty: bool,
    warnings: bool,
    workers: int,
    jobs: int | None,
    scheduler: str | None,
    timeout: float | None,
    as_json: bool,
) -> None:
    """Solve and verify every task of a deck file, or of the built-in deck."""
    loaded_deck = load_deck(deck)
    backend = inputs.backend_names(backends)
    with executors.executor(jobs, scheduler) as pool, progress_bar("Auditing") as progress:
        report = run.audit(
            loaded_deck,
            backend=backend,
            difficulty=difficulty,
            executor=pool,
            timeout=timeout,
            workers=workers,
            progress=progress,
        )
    if backend == "all":
        _tell_backends_left_out(report)

    if as_json:
        say_json(_as_json(report))
    else:
        findings = report.findings
        _say_findings(findings, list_all=warnings)
        _say_grid(report, graded=difficulty)
        _say_warnings(report, list_all=warnings)
        if deck is not None:
            _say_next_step(report, deck)
        _say_verdict(report, findings)
    statuses.finish(succeeded=report.ok)


def _tell_backends_left_out(report: AuditReport) -> None:
    missing = ", ".join(name for name in available_backends() if name not in report.backends)
    if missing:
        click.echo(printable(f"ubongo: left out, as they cannot be loaded: {missing}"), err=True)


def _say_findings(findings: Sequence[str], *, list_all: bool) -> None:
    shown = findings if list_all else findings[:_MOST_FINDINGS_LISTED]
    for finding in shown:
        say(("check: ", "bold red"), finding)
    if len(shown) < len(findings):
        say(f"... and {len(findings) - len(shown):,} more, which --warnings lists.")
    if findings:
        say()


def _say_grid(report: AuditReport, *, graded: bool) -> None:
    """Print a row for each board and a column for each roll, with counts or with difficulties."""
    tasks_by_board = {
        printable(board): list(tasks) for board, tasks in groupby(report.tasks, attrgetter("board"))
    }
    n_rolls = max(map(len, tasks_by_board.values()))
    name_width = max(len(name) for name in ["roll", *tasks_by_board])
    entries = [_grid_entry(task, graded) for task in report.tasks]
    widest_entry = max(len(text) for text, _style in entries)
    column_width = 1 + max(len(str(n_rolls)), widest_entry)

    say("Difficulty of each task:" if graded else "Covers of each task:")
    heading = "roll".ljust(name_width)
    heading += "".join(str(roll).rjust(column_width) for roll in range(1, n_rolls + 1))
    if graded:
        heading += _MEDIAN_HEADING
    say((heading, "dim"))

    for board, tasks in tasks_by_board.items():
        row: list[str | Styled] = [(board.ljust(name_width), "bold")]
        for task in tasks:
            text, style = _grid_entry(task, graded)
            row.append((text.rjust(column_width), style))
        grades = [task.difficulty for task in tasks if task.difficulty is not None]
        if grades:
            empty_columns = n_rolls - len(tasks)
            median_width = empty_columns * column_width + len(_MEDIAN_HEADING)
            row.append(f"{median(grades):{median_width}.1f}")
        say(*row)
    say()


def _grid_entry(task: TaskReport, graded: bool) -> Styled:
    """Return a task's count or difficulty; or "X" for no cover, or "!" for another failure."""
    if not task.ok:
        mark = "X" if task.refutation else "!"
        return mark, "bold red"
    text = f"{task.difficulty:.0f}" if graded else str(task.count)
    style = "green" if task.count == 1 else "yellow"
    return text, style


def _say_warnings(report: AuditReport, *, list_all: bool) -> None:
    """Print the warnings. Unless all are asked for, skip slips, and sum up many by their kinds."""
    warnings = list(report.warnings)
    if not list_all:  # The findings have already told of the likely slips.
        warnings = [warning for warning in warnings if warning.kind not in ADVICE_FOR_SLIPS]
    if list_all or len(warnings) <= _MOST_WARNINGS_LISTED:
        for warning in warnings:
            say(("warning: ", "yellow"), warning.message)
        return
    for kind, count in Counter(warning.kind for warning in warnings).most_common():
        first = next(warning for warning in warnings if warning.kind == kind)
        such_as = ", such as" if count > 1 else ""
        say(("warning: ", "yellow"), f"{count:,} {kind}{such_as}: {first.message}")
    say(f"--warnings lists all {len(report.warnings):,}.")


def _say_next_step(report: AuditReport, path: str) -> None:
    """Suggest the command that shows a proof or, if all is well, the one to proofread the deck."""
    refuted = next((task for task in report.tasks if task.refutation), None)
    if refuted is not None:
        command = shlex.join(["ubongo", "solve", refuted.board, str(refuted.roll), "--deck", path])
        say((printable(f"To see why a task has no cover: {command}"), "dim"))
    elif report.ok:
        command = shlex.join(["ubongo", "print", path, "--proofread", "-o", "check.html"])
        say((printable(f"A slip can leave a task solvable. To proofread: {command}"), "dim"))


def _say_verdict(report: AuditReport, findings: Sequence[str]) -> None:
    """Print the last line, which begins with OK or FAILED."""
    passed = sum(task.ok for task in report.tasks)
    tasks = plural(len(report.tasks), "task")
    boards = plural(len(report.deck.boards), "board")
    backends = printable(", ".join(report.backends))
    if report.ok and len(report.backends) > 1:
        backends += "; their covers agree"
    summary = f"{passed:,} of {tasks} on {boards} solved and verified ({backends})"

    # A missing row or board leaves every task solvable, so the first is named here.
    findings_named = 0
    if gaps := find_gaps(report.deck):
        conjunction = "but" if report.ok else "and"
        summary += f", {conjunction} {gaps[0]}"
        findings_named = 1
    if len(findings) > findings_named:
        summary += f"; see {plural(len(findings), 'thing')} to check above"

    if report.ok:
        style = "bold yellow" if findings else "bold green"
        say(("OK: ", style), f"{summary}.")
    else:
        say(("FAILED: ", "bold red"), f"{summary}.")


def _as_json(report: AuditReport) -> dict[str, Any]:
    """Return the report in the form that the schema calls `AuditOutput`."""
    tasks = [
        {
            "board": task.board,
            "roll": task.roll,
            "ok": task.ok,
            **outcome_form(task),
            "mends": [asdict(mend) for mend in task.mends],
            "difficulty": task.difficulty,
        }
        for task in report.tasks
    ]
    warnings = [asdict(warning) for warning in report.warnings]
    return {
        "ok": report.ok,
        "findings": report.findings,
        "backends": report.backends,
        "tasks": tasks,
        "warnings": warnings,
        "suspect_regions": [asdict(region) for region in report.suspect_regions],
    }
