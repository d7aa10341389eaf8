"""`solve`, `count` and `covers`: encode a puzzle, have it searched with a plan, and decode."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import closing
from itertools import chain, repeat
from random import Random
from typing import overload

import numpy as np

from ubongo.base import checks
from ubongo.base.arrays import chunked
from ubongo.base.control import Cancel, Control, OnProgress, clocked
from ubongo.base.errors import InvalidValue
from ubongo.base.files.text import PathLike
from ubongo.base.seeds import random_of
from ubongo.exact import search
from ubongo.exact.backends.engine import Engine
from ubongo.exact.backends.protocol import Backend
from ubongo.exact.backends.registry import DEFAULT, resolve
from ubongo.exact.checkpoint import Checkpoint
from ubongo.exact.parallel import runner
from ubongo.exact.parallel.counting import Sharing
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.seeded import varied
from ubongo.model.cover import Cover, unchecked_covers
from ubongo.model.placement import Placement
from ubongo.model.puzzle import Puzzle

from .subjects import Solution, Tiling, checked_subject, subject_of
from .symmetry.distinct import chosen_of_orbits, count_orbits

_DECODED_OPTIONS = 2**13  # in the solutions that are decoded at one time
_COVERS_AT_ONCE = 128  # So few are gone again before they would wake the garbage collector.


@overload
def solve(
    puzzle: Puzzle,
    *,
    seed: int | str | Random | None = ...,
    backend: str | Backend = ...,
    timeout: float | None = ...,
    workers: int = ...,
    cancel: Cancel | None = ...,
    progress: OnProgress | None = ...,
) -> Cover | None: ...
@overload
def solve(
    puzzle: ExactCover,
    *,
    seed: int | str | Random | None = ...,
    backend: str | Backend = ...,
    timeout: float | None = ...,
    workers: int = ...,
    cancel: Cancel | None = ...,
    progress: OnProgress | None = ...,
) -> Solution | None: ...
def solve(
    puzzle: Puzzle | ExactCover,
    *,
    seed: int | str | Random | None = None,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> Cover | Solution | None:
    """A cover, or None when it is proved that there is none.

    For an `ExactCover`, a solution is a sorted tuple of option numbers. After `timeout` seconds
    comes `SearchTimeout`, and once the event `cancel` is set, `SearchCancelled`. `progress` is
    called with a `Progress` about ten times a second. `workers` threads share a long search.

    With a `seed` the cover varies, though not uniformly, and is the same for the same seed.

    >>> print(solve(Puzzle(Shape.parse("###/#.."), [Tile("L", "##/#."), Tile("O", "#")])))
    LLO
    L..
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    engine = _start(puzzle, backend, control)
    subject = subject_of(puzzle, control)
    if seed is None:
        found = search.first(subject.problem, engine, control, subject.planner)
    else:
        found = varied(subject, random_of(seed), engine, control)
    return None if found is None else subject.answer(found)


def count(
    puzzle: Puzzle | ExactCover,
    *,
    limit: int | None = None,
    distinct: bool = False,
    executor: Executor | None = None,
    checkpoint: PathLike | None = None,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> int:
    """The exact number of covers, of any size; with `limit`, the search stops at that many.

    With `distinct`, covers count as one if a rotation or reflection of the region, which maps each
    tile's orientations onto themselves, and so the clues, optional cells and bans, turns one into
    the other.

    A long count's jobs go to the `executor`, if there is one. They are saved in the file
    `checkpoint` as they end, and a later call resumes from there. The rest is as for `solve`.

    >>> count(Puzzle(Shape.box(4, 4), [Tile("D", "##")] * 8))
    36
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    limit = None if limit is None else checks.integer(limit, "limit", 0)
    engine = _start(puzzle, backend, control, distinct)
    runner.check_executor(executor)
    store = None if checkpoint is None else Checkpoint(checkpoint, puzzle)
    sharing = Sharing(executor, store)
    try:
        if limit == 0:
            return 0
        if isinstance(puzzle, ExactCover):
            total = search.count(puzzle, engine, control, limit, None, sharing)
        else:
            total = _count_covers(puzzle, limit, distinct, engine, sharing, control)
    finally:
        if store:
            store.save()
    return total if limit is None else min(total, limit)


@overload
def covers(
    puzzle: Puzzle,
    *,
    distinct: bool = ...,
    backend: str | Backend = ...,
    timeout: float | None = ...,
    workers: int = ...,
    cancel: Cancel | None = ...,
    progress: OnProgress | None = ...,
) -> Generator[Cover, None, None]: ...
@overload
def covers(
    puzzle: ExactCover,
    *,
    distinct: bool = ...,
    backend: str | Backend = ...,
    timeout: float | None = ...,
    workers: int = ...,
    cancel: Cancel | None = ...,
    progress: OnProgress | None = ...,
) -> Generator[Solution, None, None]: ...
def covers(
    puzzle: Puzzle | ExactCover,
    *,
    distinct: bool = False,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> Generator[Cover | Solution, None, None]:
    """Every cover, lazily and in bounded memory; with `distinct`, one of each orbit.

    The clock of `timeout` runs only while the iterator is at work. The rest is as for `count`.

    >>> sorted(map(str, covers(Puzzle(Shape.box(1, 3), [Tile("D", "##"), Tile("O", "#")]))))
    ['DDO', 'ODD']
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    engine = _start(puzzle, backend, control, distinct)
    if isinstance(puzzle, ExactCover):
        return clocked(_solutions(puzzle, engine, control), control)
    return clocked(_covers(puzzle, distinct, engine, control), control)


def warm_up(backend: str | Backend = DEFAULT, *, progress: OnProgress | None = None) -> None:
    """Do a backend's one-time import and compile now, so that no later call waits for them."""
    control = Control(progress=progress)
    resolve(backend, control).warm_up(control)


def find_cover(puzzle: Puzzle, engine: Engine, control: Control) -> Cover | None:
    """`solve`, for a job that has its own control."""
    tiling = Tiling(puzzle, control)
    found = search.first(tiling.problem, engine, control, tiling.planner)
    return None if found is None else tiling.answer(found)


def _start(
    puzzle: object, backend: str | Backend, control: Control, distinct: bool = False
) -> Engine:
    checked_subject(puzzle)
    if checks.flag(distinct, "distinct") and isinstance(puzzle, ExactCover):
        raise InvalidValue("distinct needs a Puzzle: an ExactCover has no region to turn")
    return resolve(backend, control)


def _count_covers(
    puzzle: Puzzle,
    limit: int | None,
    distinct: bool,
    engine: Engine,
    sharing: Sharing,
    control: Control,
) -> int:
    if not (tiling := Tiling(puzzle, control)).planner:
        return 0
    if distinct:
        return count_orbits(tiling.problem, tiling.group, engine, control, limit, sharing)
    return search.count(tiling.problem, engine, control, limit, tiling.planner, sharing)


def _covers(
    puzzle: Puzzle, distinct: bool, engine: Engine, control: Control
) -> Generator[Iterable[Cover], None, None]:
    tiling = Tiling(puzzle, control)
    with closing(search.listing(tiling.problem, engine, control, None, tiling.planner)) as every:
        for found in _in_batches(every):
            if distinct:
                rows = chosen_of_orbits(found, tiling.group)
            else:
                rows = tiling.spread(found._replace(rows=np.sort(found.rows)))
            columns = tiling.encoding.shared_placements(rows.T).tolist()
            layouts: Iterable[tuple[Placement, ...]]
            layouts = zip(*columns, strict=True) if columns else repeat((), len(rows))
            if tiling.encoding.has_gaps:
                layouts = (tuple([one for one in layout if one is not None]) for layout in layouts)
            few = chunked(layouts, _COVERS_AT_ONCE)
            yield chain.from_iterable(map(unchecked_covers, repeat(puzzle), few))


def _solutions(
    problem: ExactCover, engine: Engine, control: Control
) -> Generator[Iterable[Solution], None, None]:
    with closing(search.listing(problem, engine, control)) as every:
        for found in _in_batches(every):
            yield map(tuple, np.sort(found.rows).tolist())


def _in_batches(every: Iterable[search.Found]) -> Iterator[search.Found]:
    for found in every:
        size = _DECODED_OPTIONS // (found.rows.shape[1] * len(found.images) + 1) + 1
        for first in range(0, len(found.rows), size):
            yield found._replace(rows=found.rows[first : first + size])
