"""`ubongo audit`."""

from __future__ import annotations

from collections import Counter
from dataclasses import asdict
from itertools import groupby
from statistics import median
from typing import Any

import click

from ubongo._base.wording import plural, printable
from ubongo._decks.audit import run
from ubongo._decks.audit.findings import TaskReport
from ubongo._decks.audit.report import AuditReport
from ubongo._exact.backends.registry import DEFAULT, available_backends
from ubongo._formats.deck import load_deck
from ubongo._publish.export import outcome_form

from . import executors, options
from .terminal import progress_bar, say, say_json, say_proof

_FEW_WARNINGS = 25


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
@click.option("--warnings", is_flag=True, help="List every warning, however many there are.")
@click.option("--workers", default=1, metavar="N", help="Share the work among N threads.")
@options.jobs
@options.scheduler
@options.timeout
@options.as_json
def audit(
    deck: str | None,
    backends: tuple[str, ...],
    warnings: bool,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Solve and verify every task of a deck file, or of the built-in deck."""
    loaded, backend = load_deck(deck), options.backend_names(backends)
    with executors.executor(jobs, scheduler) as pool, progress_bar("Auditing") as progress:
        report = run.audit(loaded, backend=backend, executor=pool, progress=progress, **settings)
    if backend == "all" and len(report.backends) < len(available_backends()):
        missing = ", ".join(name for name in available_backends() if name not in report.backends)
        click.echo(printable(f"ubongo: left out, as they cannot be loaded: {missing}"), err=True)
    if as_json:
        say_json(_data(report))
    else:
        _grid(report, settings["difficulty"])
        _warnings(report, warnings)
        _findings(report)
    raise click.exceptions.Exit(0 if report.ok else 1)


def _grid(report: AuditReport, graded: bool) -> None:
    rows = {
        printable(name): list(tasks) for name, tasks in groupby(report.tasks, lambda t: t.board)
    }
    rolls = max(map(len, rows.values()))
    margin = max(len("roll"), *map(len, rows))
    width = 1 + max(len(str(rolls)), *(len(_entry(task, graded)[0]) for task in report.tasks))
    say("Difficulty of each task:" if graded else "Covers of each task:")
    numbers = "".join(str(roll).rjust(width) for roll in range(1, rolls + 1))
    say(("roll".ljust(margin) + numbers + ("  median" if graded else ""), "dim"))
    for name, tasks in rows.items():
        entries = [(text.rjust(width), style) for text, style in (_entry(t, graded) for t in tasks)]
        grades = [task.difficulty for task in tasks if task.difficulty is not None]
        middle = f"{median(grades):{width * (rolls - len(tasks)) + 8}.1f}" if grades else ""
        say((name.ljust(margin), "bold"), *entries, middle)
    say()


def _entry(task: TaskReport, graded: bool) -> tuple[str, str]:
    if not task.ok:
        return "X" if task.refutation else "!", "bold red"
    text = f"{task.difficulty:.0f}" if graded else str(task.count)
    return text, "green" if task.count == 1 else "yellow"


def _warnings(report: AuditReport, whole: bool) -> None:
    """All of a few; of many, the first of each kind and how many more there are."""
    if whole or len(report.warnings) <= _FEW_WARNINGS:
        for warning in report.warnings:
            say(("warning: ", "yellow"), warning.message)
        return
    firsts = {warning.kind: warning for warning in reversed(report.warnings)}
    for kind, count in Counter(warning.kind for warning in report.warnings).most_common():
        example = ", such as" * (count > 1)
        say(("warning: ", "yellow"), f"{count:,} {kind}{example}: {firsts[kind].message}")
    say(f"--warnings lists all {len(report.warnings):,}.")


def _findings(report: AuditReport) -> None:
    for region in report.suspect_regions:
        say(("failed: ", "bold red"), f"{region}. Check the region.")
        if region.mends:
            changes = "; ".join(map(str, region.mends))
            say(f"  one change would mend it: {changes} (counting from 1)")
    blamed = {region.board for region in report.suspect_regions}
    failed = [task for task in report.tasks if not task.ok]
    for task in failed:
        if task.refutation and task.board in blamed:
            continue
        say(("failed: ", "bold red"), printable(f"{task.board} roll {task.roll}: {task.reason}"))
        if task.refutation:
            say_proof(task.refutation, indent="  ")
        if task.mends:
            say(f"  one change would mend it: {'; '.join(map(str, task.mends))}")
        elif task.refutation:
            say("  no change of one tile mends it; 'ubongo survey' lists the sets that fit")
    passed, tasks = len(report.tasks) - len(failed), plural(len(report.tasks), "task")
    boards, names = plural(len(report.deck.boards), "board"), printable(", ".join(report.backends))
    agreed = "; their covers agree" if len(report.backends) > 1 and not failed else ""
    say(
        ("FAILED: ", "bold red") if failed else ("OK: ", "bold green"),
        f"{passed:,} of {tasks} on {boards} solved and verified ({names}{agreed}).",
    )


def _data(report: AuditReport) -> dict[str, Any]:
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
        "backends": report.backends,
        "tasks": tasks,
        "warnings": warnings,
        "suspect_regions": [asdict(region) for region in report.suspect_regions],
    }
