"""`solve`, `count` and `covers`: check the arguments, and hand the work to a `Subject`."""

from __future__ import annotations

from collections.abc import Generator, Iterable
from concurrent.futures import Executor
from random import Random
from typing import Any, overload

from ubongo.base import checks
from ubongo.base.control import Cancel, Control, OnProgress, clocked
from ubongo.base.errors import InvalidValue
from ubongo.base.files.text import PathLike
from ubongo.base.seeds import random_of
from ubongo.exact.backends.engine import Engine
from ubongo.exact.backends.protocol import Backend
from ubongo.exact.backends.registry import DEFAULT, resolve
from ubongo.exact.checkpoint import Checkpoint
from ubongo.exact.parallel import runner
from ubongo.exact.parallel.counting import Sharing
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.seeded import varied
from ubongo.exact.subject import Solution, Subject
from ubongo.model.cover import Cover
from ubongo.model.puzzle import Puzzle

from .subjects import MirroredTiling, Tiling, kind_of
from .symmetry.distinct import check_sameness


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
    kind = kind_of(puzzle)
    engine = resolve(backend, control)
    subject = kind(puzzle, control)
    if seed is None:
        found = subject.first(engine, control)
    else:
        found = varied(subject, random_of(seed), engine, control)
    return None if found is None else subject.answer(found)


def count(
    puzzle: Puzzle | ExactCover,
    *,
    limit: int | None = None,
    distinct: bool = False,
    mirrors: bool = False,
    executor: Executor | None = None,
    checkpoint: PathLike | None = None,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> int:
    """The exact number of covers, of any size; with `limit`, the search stops at that many.

    With `distinct`, two covers count as one if a symmetry of the puzzle turns one into the other.
    A symmetry is a rotation or reflection that keeps the region, the clues, the optional cells and
    the bans as they are, and leaves each tile in an orientation that it is allowed.

    `mirrors` needs `distinct`. It also takes a cover and its mirror image as one where the mirror
    turns tiles into each other, which is how counts are published. Each tile needs a twin with as
    many copies and spares, which may be itself; tiles of one shape pair off in the order of their
    names. If a tile has no twin, `mirrors` changes nothing.

    A long count's jobs go to the `executor`, if there is one. They are saved in the file
    `checkpoint` as they end, and a later call resumes from there. The other arguments are as for
    `solve`.

    >>> count(Puzzle(Shape.box(4, 4), [Tile("D", "##")] * 8))
    36
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    limit = None if limit is None else checks.integer(limit, "limit", 0)
    kind = _kind_for(puzzle, distinct, mirrors)
    engine = resolve(backend, control)
    runner.check_executor(executor)
    store = None if checkpoint is None else Checkpoint(checkpoint, kind.fingerprint(puzzle))
    if limit == 0:
        return 0
    try:
        subject = kind(puzzle, control)
        total = subject.count(limit, distinct, engine, Sharing(executor, store), control)
    finally:
        if store:
            store.save()
    return total if limit is None else min(total, limit)


@overload
def covers(
    puzzle: Puzzle,
    *,
    distinct: bool = ...,
    mirrors: bool = ...,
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
    mirrors: bool = ...,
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
    mirrors: bool = False,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> Generator[Cover | Solution, None, None]:
    """Every cover, lazily and in bounded memory.

    With `distinct` and `mirrors`, it gives just one of the covers that `count` would take as one.
    The clock of `timeout` runs only while the iterator is at work. The other arguments are as for
    `solve`.

    >>> sorted(map(str, covers(Puzzle(Shape.box(1, 3), [Tile("D", "##"), Tile("O", "#")]))))
    ['DDO', 'ODD']
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    kind = _kind_for(puzzle, distinct, mirrors)
    engine = resolve(backend, control)

    def batches() -> Generator[Iterable[Any], None, None]:
        """Even the encoding waits until the first cover is asked for."""
        yield from kind(puzzle, control).answers(distinct, engine, control)

    return clocked(batches(), control)


def warm_up(
    backend: str | Backend = DEFAULT,
    *,
    timeout: float | None = None,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> None:
    """Do a backend's one-time import and compile now, so that no later call waits for them.

    The compile uses every core, and is kept on disk. After the first time this takes about a
    second.
    """
    control = Control(timeout=timeout, cancel=cancel, progress=progress)
    resolve(backend, control).warm_up(control)


def find_cover(puzzle: Puzzle, engine: Engine, control: Control) -> Cover | None:
    """`solve`, for a job that has its own control."""
    tiling = Tiling(puzzle, control)
    found = tiling.first(engine, control)
    return None if found is None else tiling.answer(found)


def _kind_for(puzzle: Puzzle | ExactCover, distinct: bool, mirrors: bool) -> type[Subject]:
    """The kind of subject that tells covers apart as the caller asks."""
    kind = kind_of(puzzle)
    check_sameness(distinct, mirrors)
    if distinct and not kind.has_symmetries:
        raise InvalidValue("distinct needs a Puzzle: an ExactCover has no region to turn")
    return MirroredTiling if mirrors else kind
