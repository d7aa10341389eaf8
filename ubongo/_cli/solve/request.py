"""One solution or all of them, for puzzles and DLX files alike."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

import click

from ubongo._exact.problem.exact_cover import ExactCover
from ubongo._model.puzzle import Puzzle
from ubongo._solving import solving as solver

from .terminal import progress_bar


@contextmanager
def solutions(
    subject: Puzzle | ExactCover, every: bool, settings: dict[str, Any]
) -> Iterator[Iterable[Any]]:
    """The first solution, if there is one; or `every` one, as it is found."""
    with ExitStack() as stack:
        progress = stack.enter_context(progress_bar("Searching"))
        if not every:
            first = solver.solve(subject, progress=progress, **settings)
            stack.close()
            yield [] if first is None else [first]
            return
        if sys.stdout.isatty():  # Between solutions that stream there, a bar would be in the way.
            solver.warm_up(settings["backend"], progress=progress)
            stack.close()
            progress = None
        yield stack.enter_context(closing(solver.covers(subject, progress=progress, **settings)))


def say_json_items(start: str, items: Iterable[object]) -> bool:
    """The start of a list, and its items as they come. Return whether there are any."""
    total = 0
    for total, item in enumerate(items, 1):
        click.echo((start if total == 1 else ", ") + json.dumps(item), nl=False)
    click.echo("" if total else start, nl=False)
    return total > 0
