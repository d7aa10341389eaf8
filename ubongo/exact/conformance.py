"""A ready check for the authors of backends."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice

import numpy as np

from ubongo.base.control import Cancel, Control, OnProgress, report_finished
from ubongo.base.errors import BackendError, SearchCancelled
from ubongo.base.wording import brief, error_text

from . import batch, search
from .backends.engine import Engine
from .backends.protocol import Backend
from .backends.registry import resolve
from .problem.exact_cover import ExactCover
from .problem.reading import Colored
from .problem.rewriting import Unsupported

# The solutions of `_choices` under some bounds. Each is a sum of some of 1, 4, 6, 4 and 1.
_BOUNDS = {(0, 0): 1, (0, 2): 11, (2, 2): 6, (1, 3): 14, (3, 99): 5, (5, 5): 0}


def check_backend(
    backend: str | Backend,
    *,
    timeout: float | None = 60,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> None:
    """Try a backend, with its optional methods, on small problems whose answers are known.

    Raises `BackendError` with every failure. `timeout` is for each problem. A problem that needs
    more than the backend's `problem_features` is rewritten, as in any search, or else left out.
    """
    whole = Control(workers=workers, cancel=cancel, progress=progress)
    engine = resolve(backend, Control(timeout=timeout))
    checks: dict[str, Callable[[Control], str | None]] = {
        name: partial(_answers, engine, problem, total) for name, problem, total in _known()
    }
    checks["a batch"] = partial(_batch, engine)
    checks["cancelling"] = partial(_cancelling, engine)
    failures = []
    for done, (name, check) in enumerate(checks.items(), 1):
        try:
            failure = check(Control(timeout=timeout, workers=workers, cancel=cancel))
        except Unsupported:  # The backend has declared that it takes no such problem.
            failure = None
        except Exception as error:
            failure = error_text(error)
        whole.check(done / len(checks))  # To be cancelled is no failure.
        if failure:
            failures.append(f"\n  {name}: {failure}")
    report_finished(whole)
    if failures:
        raise BackendError(f"backend {engine.name!r} fails these checks:{''.join(failures)}")


def _known() -> Iterator[tuple[str, ExactCover, int]]:
    """Small problems, each with a name and its number of solutions."""
    yield "no items", ExactCover([]), 1
    yield "one item and one option", ExactCover(["a"]), 1
    yield "the identity matrix", ExactCover(["a", "b"]), 1
    yield "an item that no option has", ExactCover(["a"], items="ab"), 0
    yield "two equal options", ExactCover(["ab", "ab"]), 2
    yield "a triangle", ExactCover(["ab", "bc", "ac"]), 0
    yield "a secondary item", ExactCover(["ax", "bx", "a", "b"], secondary="x"), 3
    yield "a secondary item that no option has", ExactCover(["a"], secondary="x"), 1
    for (low, high), total in _BOUNDS.items():
        yield f"the bounds ({low}, {high})", _choices(low, high), total
    yield "two of three equal options", ExactCover(["a"] * 3, bounds={"a": (2, 2)}), 3
    yield "any of three options", ExactCover(["a", "ax", "ax"], None, "x", {"a": (0, None)}), 6
    colors = [[item, Colored("x", color)] for item in "ab" for color in "AB"]
    yield "colours", ExactCover([*colors, "ax", "b"], secondary="x"), 5
    for length in (63, 64, 65, 127, 128, 129):  # Whole words, and one more or less.
        ends = [[0, length - 1], [0], [length - 1]]
        yield f"{length} items", ExactCover([*ends, *([k] for k in range(1, length - 1))]), 2
    across = [((r, c), (r, c + 1)) for r in range(4) for c in range(3)]
    down = [((r, c), (r + 1, c)) for r in range(3) for c in range(4)]
    yield "dominoes on 4x4", ExactCover(across + down), 36


def _choices(low: int, high: int) -> ExactCover:
    """Each of four items is covered with or without x."""
    options = [option for item in "abcd" for option in (item, item + "x")]
    return ExactCover(options, items="abcd", bounds={"x": (low, high)})


def _answers(engine: Engine, problem: ExactCover, total: int, control: Control) -> str | None:
    """What is wrong with the backend's listing or counts of this problem, if anything."""
    with closing(engine.listed(problem, control)) as solutions:
        found = [tuple(sorted(solution)) for solution in islice(solutions, total + 1)]
    for solution in found:
        if not problem.is_solution(solution):
            return f"{brief(solution)} is not a solution"
    if len(set(found)) < len(found):
        return "a solution came twice"
    if len(found) != total:
        return f"it lists {len(found)} solutions, not {total}"
    counted = search.count(problem, engine, control)
    if counted != total:
        return f"it counts {counted} solutions, not {total}"
    counted = search.count(problem, engine, control, limit=2)
    if not min(total, 2) <= counted <= total:
        return f"with a limit of 2 it counts {counted} of the {total} solutions"
    return None


def _batch(engine: Engine, control: Control) -> str | None:
    """What is wrong with the backend's answers to a batch of tasks, if anything."""
    tasks = [_choices(*bounds) for bounds in _BOUNDS]
    low = np.array([task.low for task in tasks])
    high = np.array([task.high for task in tasks])
    tallies = batch.tallies(tasks[0], low, high, engine, control)
    totals = [total for total, _ in tallies]
    if totals != list(_BOUNDS.values()):
        return f"it counts {totals}, not {list(_BOUNDS.values())}"
    for task, (total, solution) in zip(tasks, tallies, strict=True):
        if total and (solution is None or not task.is_solution(solution)):
            return f"{brief(solution)} is not a solution"
    return None


def _cancelling(engine: Engine, _: Control) -> str | None:
    """What is wrong with the way that the backend stops, if anything."""
    cancel = threading.Event()
    cancel.set()
    problem = ExactCover([item] for item in range(12) for _ in range(2))
    try:
        list(engine.listed(problem, Control(cancel=cancel)))
    except SearchCancelled:
        return None
    return "it went through 4,096 solutions without calling control.check(), or swallowed its error"
