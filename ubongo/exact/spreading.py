"""Independent jobs, for a call that takes both `executor` and `workers`."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor
from itertools import chain, islice
from typing import TypeVar

from ubongo.base.concurrency.child import cores
from ubongo.base.control import Control, portion

from .backends.protocol import Backend
from .backends.registry import resolve
from .parallel import runner

T = TypeVar("T")
R = TypeVar("R")


def spread(
    work: Callable[[T, Control], R],
    jobs: Iterable[T],
    backends: Iterable[str | Backend],
    control: Control,
    executor: Executor | None = None,
) -> Generator[R, None, None]:
    """Each job's result, in order: from the executor if there is one, or else from the workers.

    If there are too few jobs to go round, they take turns, and the workers share each search.
    """
    n_threads = 1 if executor else min(control.workers, cores())
    later_jobs = iter(jobs)
    first_jobs = list(islice(later_jobs, n_threads))
    if len(first_jobs) < n_threads:
        n_threads = 1
    with runner.threads(n_threads) as threads:
        if threads:  # Only this thread can report a compile.
            for backend in backends:
                with portion(0, 0, control):
                    resolve(backend, control).warm_up(control)
        yield from runner.run(work, chain(first_jobs, later_jobs), threads or executor, control)
