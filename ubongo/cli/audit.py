"""`ubongo audit`."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from statistics import median
from typing import Any

import click

from ubongo.base.wording import plural, printable
from ubongo.decks.audit import run
from ubongo.decks.audit.findings import TaskReport
from ubongo.decks.audit.gaps import find_gaps
from ubongo.decks.audit.report import AuditReport
from ubongo.decks.audit.summary import SLIPS
from ubongo.exact.backends.registry import DEFAULT, available_backends
from ubongo.formats.deck import load_deck
from ubongo.publish.export import outcome_form

from . import executors, options
from .terminal import progress_bar, say, say_json

_FEW_FINDINGS = 12
_FEW_WARNINGS = 10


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
        findings = report.findings
        _findings(findings, warnings)
        _grid(report, settings["difficulty"])
        _warnings(report, warnings)
        if deck is not None:
            _next_step(report, deck)
        _verdict(report, findings)
    raise click.exceptions.Exit(0 if report.ok else 1)


def _findings(findings: Sequence[str], whole: bool) -> None:
    shown = findings if whole else findings[:_FEW_FINDINGS]
    for finding in shown:
        say(("check: ", "bold red"), finding)
    if len(shown) < len(findings):
        say(f"... and {len(findings) - len(shown):,} more, which --warnings lists.")
    if findings:
        say()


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
    """The warnings that are not among the findings. Many are summed up by their kinds."""
    warnings = [one for one in report.warnings if whole or one.kind not in SLIPS]
    if whole or len(warnings) <= _FEW_WARNINGS:
        for warning in warnings:
            say(("warning: ", "yellow"), warning.message)
        return
    firsts = {warning.kind: warning for warning in reversed(warnings)}
    for kind, count in Counter(warning.kind for warning in warnings).most_common():
        example = ", such as" if count > 1 else ""
        say(("warning: ", "yellow"), f"{count:,} {kind}{example}: {firsts[kind].message}")
    say(f"--warnings lists all {len(report.warnings):,}.")


def _next_step(report: AuditReport, path: str) -> None:
    """The command that shows a proof; or if all is solved, that finds what no audit can."""
    refuted = next((task for task in report.tasks if task.refutation), None)
    if refuted is not None:
        command = shlex.join(["ubongo", "solve", refuted.board, str(refuted.roll), "--deck", path])
        say((printable(f"To see why a task has no cover: {command}"), "dim"))
    elif report.ok:
        command = shlex.join(["ubongo", "print", path, "--proofread", "-o", "check.html"])
        say((printable(f"A slip can leave a task solvable. To proofread: {command}"), "dim"))


def _verdict(report: AuditReport, findings: Sequence[str]) -> None:
    passed = sum(task.ok for task in report.tasks)
    tasks = plural(len(report.tasks), "task")
    boards = plural(len(report.deck.boards), "board")
    backends = printable(", ".join(report.backends))
    if report.ok and len(report.backends) > 1:
        backends += "; their covers agree"
    words = f"{passed:,} of {tasks} on {boards} solved and verified ({backends})"
    gaps = find_gaps(report.deck)
    if gaps:
        words += f", {'but' if report.ok else 'and'} {gaps[0]}"
    if len(findings) > min(1, len(gaps)):
        words += f"; see {plural(len(findings), 'thing')} to check above"
    if report.ok:
        say(("OK: ", "bold yellow" if findings else "bold green"), f"{words}.")
    else:
        say(("FAILED: ", "bold red"), f"{words}.")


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
        "findings": report.findings,
        "backends": report.backends,
        "tasks": tasks,
        "warnings": warnings,
        "suspect_regions": [asdict(region) for region in report.suspect_regions],
    }
