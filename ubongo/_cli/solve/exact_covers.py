"""What `ubongo solve` prints for a DLX file."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import click

from ubongo._base.wording import printable
from ubongo._exact.problem.exact_cover import ExactCover
from ubongo._exact.problem.reading import Colored
from ubongo._formats.json_write import count_form
from ubongo._solving import solving as solver
from ubongo._solving.subjects import Solution

from . import listing
from .terminal import json_text, progress_bar, say


def solve(
    problem: ExactCover, every: bool, counting: bool, as_json: bool, settings: dict[str, Any]
) -> bool:
    """Print the count, one solution or all, and return whether there is any."""
    if counting:
        with progress_bar("Searching") as progress:
            total = solver.count(problem, progress=progress, **settings)
        say(json_text(count_form(total) if as_json else total))
        return total > 0
    with listing.solutions(problem, every, settings) as found:
        if not as_json:
            return _say_lines(problem, found)
        is_solved = listing.say_json_items('{"solutions": [', found)
    click.echo("]}")
    return is_solved


def _say_lines(problem: ExactCover, solutions: Iterable[Solution]) -> bool:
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
