"""What `ubongo solve` prints for a DLX file."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable
from contextlib import ExitStack, closing
from typing import Any

import click

from ubongo._base.wording import printable
from ubongo._exact.problem import ExactCover
from ubongo._exact.reading import Colored
from ubongo._formats.json_write import count_form
from ubongo._solving import search as solver

from .terminal import json_text, progress_bar, say


def solve(
    problem: ExactCover, every: bool, counting: bool, as_json: bool, settings: dict[str, Any]
) -> bool:
    """Print the count, one solution or all, and return whether there is any."""
    with ExitStack() as stack:
        # Between solutions that stream to the same terminal, a bar would only be in the way.
        if counting or not every or not sys.stdout.isatty():
            settings = settings | {"progress": stack.enter_context(progress_bar("Searching"))}
        if counting:
            total = solver.count(problem, **settings)
            stack.close()
            say(json_text(count_form(total) if as_json else total))
            return total > 0
        found: Iterable[solver.Solution]
        if every:
            found = stack.enter_context(closing(solver.covers(problem, **settings)))
        else:
            first = solver.solve(problem, **settings)
            found = [] if first is None else [first]
            stack.close()
        return _say_json(found) if as_json else _say_lines(problem, found)


def _say_lines(problem: ExactCover, solutions: Iterable[solver.Solution]) -> bool:
    """Each solution as the lines of its options."""
    lines = [
        " ".join(f"{x.item}:{x.color}" if isinstance(x, Colored) else str(x) for x in option)
        for option in problem.labelled_options()
    ]
    total = 0
    for total, solution in enumerate(solutions, 1):
        chosen = [printable(lines[option]) for option in solution] or ["| no options"]
        say("\n" * (total > 1) + "\n".join(chosen))
    if not total:
        say("No solution.")
    return total > 0


def _say_json(solutions: Iterable[solver.Solution]) -> bool:
    """One object, written as its solutions come."""
    start, total = '{"solutions": [', 0
    for total, solution in enumerate(solutions, 1):
        click.echo((start if total == 1 else ", ") + json.dumps(solution), nl=False)
    click.echo(f"{'' if total else start}]}}")
    return total > 0
