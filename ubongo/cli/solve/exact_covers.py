"""What `ubongo solve` prints for an exact cover."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext

import click

from ubongo.base.control import Control
from ubongo.base.wording import printable
from ubongo.cli.terminal import json_text, progress_bar, say
from ubongo.exact.backends.registry import resolve
from ubongo.exact.cheapest import least
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.problem.reading import Colored
from ubongo.exact.subject import Solution, Subject
from ubongo.formats.json_write import count_form

from .json_stream import json_stream
from .request import Request


def say_text(problem: ExactCover, request: Request) -> bool:
    """Print the count, or each solution as its options' lines. Return whether there is any."""
    if request.counting:
        total = request.count(problem)
        say(json_text(total))
        return total > 0
    total = 0
    with _solutions(problem, request) as solutions:
        option_lines = [_as_dlx_line(option) for option in problem.labelled_options()]
        for solution in solutions:
            lines = [printable(option_lines[option]) for option in solution]
            if not solution:
                lines.append("| no options")  # In DLX text, a bar begins a comment.
            if problem.costs is not None:
                lines.append(f"| cost {_cost(problem.costs, solution)}")
            blank_line = "\n" if total > 0 else ""
            say(blank_line + "\n".join(lines))
            total += 1
    if total == 0:
        say("No solution.")
    return total > 0


def say_json(problem: ExactCover, request: Request) -> bool:
    """Print the count, or each solution's option numbers, as JSON. Return whether there is any."""
    with json_stream() as stream:
        if request.counting:
            stream.begin({})
            total = request.count(problem)
            stream.end(count_form(total))
            return total > 0
        stream.begin({}, growing="solutions")
        last_solution = None
        with _solutions(problem, request) as solutions:
            for solution in solutions:
                stream.append(solution)
                last_solution = solution
        if last_solution is not None and problem.costs is not None and not request.every:
            stream.end(count_form(_cost(problem.costs, last_solution), "cost"))
        else:
            stream.end({})
        return last_solution is not None


def _solutions(problem: ExactCover, request: Request) -> AbstractContextManager[Iterable[Solution]]:
    """Do as `Request.solutions` does, except that a problem with costs gives a cheapest one."""
    if problem.costs is None or request.every:
        return request.solutions(problem)
    if request.seed is not None:
        raise click.UsageError("The file has costs, so they choose the solution, and not --seed.")
    with progress_bar("Searching") as progress:
        control = Control(timeout=request.timeout, workers=request.workers, progress=progress)
        engine = resolve(request.backend, control)
        found = least(Subject(problem), problem.costs, engine, control)
    solutions = [] if found is None else [tuple(sorted(found))]
    return nullcontext(solutions)


def _cost(costs: Sequence[int], solution: Solution) -> int:
    return sum(costs[option] for option in solution)


def _as_dlx_line(option: Iterable[object]) -> str:
    words = []
    for entry in option:
        if isinstance(entry, Colored):
            words.append(f"{entry.item}:{entry.color}")
        else:
            words.append(str(entry))
    return " ".join(words)
