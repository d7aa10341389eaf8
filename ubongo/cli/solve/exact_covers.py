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
        lines = [_line(option) for option in problem.labelled_options()]
        for total, solution in enumerate(solutions, 1):
            chosen = [printable(lines[option]) for option in solution] or ["| no options"]
            if problem.costs is not None:
                chosen.append(f"| cost {_cost(problem.costs, solution)}")
            gap = "\n" if total > 1 else ""
            say(gap + "\n".join(chosen))
    if not total:
        say("No solution.")
    return total > 0


def say_json(problem: ExactCover, request: Request) -> bool:
    """The same as JSON."""
    with json_stream() as stream:
        if request.counting:
            stream.begin({})
            total = request.count(problem)
            stream.end(count_form(total))
            return total > 0
        stream.begin({}, growing="solutions")
        last = None
        with _solutions(problem, request) as solutions:
            for last in solutions:
                stream.append(last)
        if last is None or problem.costs is None or request.every:
            stream.end({})
        else:
            stream.end(count_form(_cost(problem.costs, last), "cost"))
        return last is not None


def _solutions(problem: ExactCover, request: Request) -> AbstractContextManager[Iterable[Solution]]:
    """Where one solution is asked of a problem with costs, it is a cheapest one."""
    if problem.costs is None or request.every:
        return request.solutions(problem)
    settings = request.settings
    if "seed" in settings:
        raise click.UsageError("The file has costs, so they choose the solution, and not --seed.")
    with progress_bar("Searching") as progress:
        control = Control(
            timeout=settings["timeout"], workers=settings["workers"], progress=progress
        )
        engine = resolve(settings["backend"], control)
        found = least(Subject(problem), problem.costs, engine, control)
    return nullcontext([] if found is None else [tuple(sorted(found))])


def _cost(costs: Sequence[int], solution: Solution) -> int:
    return sum(costs[option] for option in solution)


def _line(option: Iterable[object]) -> str:
    return " ".join(f"{x.item}:{x.color}" if isinstance(x, Colored) else str(x) for x in option)
