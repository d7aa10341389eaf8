"""`solve`, `count` and `covers`: pick a backend, encode, use symmetry, and decode."""

from __future__ import annotations

from collections.abc import Generator, Iterable
from contextlib import closing
from functools import lru_cache
from typing import TypeAlias, overload

from ubongo._base import limits
from ubongo._base.control import Cancel, Control, OnProgress
from ubongo._base.errors import InvalidType, InvalidValue
from ubongo._exact.backends.protocol import Backend, count_of, first_of, prepare, solutions_of
from ubongo._exact.backends.registry import DEFAULT, resolve
from ubongo._exact.problem import ExactCover
from ubongo._exact.runner import run_chunks, run_on_threads
from ubongo._model.puzzle import Cover, Puzzle

from . import symmetry
from .distinct import count_orbits, stands_for_its_orbit
from .encode import Encoding, area_mismatch, tile_bounds
from .symmetry import Group, Part

Solution: TypeAlias = tuple[int, ...]

_PARTS_FOR_A_THREAD = 4
_PLACEMENTS_KEPT = 2**14  # by one `covers` iterator, to be shared among its covers


@overload
def solve(
    puzzle: Puzzle,
    *,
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
    backend: str | Backend = ...,
    timeout: float | None = ...,
    workers: int = ...,
    cancel: Cancel | None = ...,
    progress: OnProgress | None = ...,
) -> Solution | None: ...
def solve(
    puzzle: Puzzle | ExactCover,
    *,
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
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    engine = _start(puzzle, backend, control)
    if isinstance(puzzle, ExactCover):
        found = first_of(engine, puzzle, control)
        return None if found is None else _as_solution(found)
    return find_cover(puzzle, engine, control)


def count(
    puzzle: Puzzle | ExactCover,
    *,
    limit: int | None = None,
    distinct: bool = False,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> int:
    """The exact number of covers, of any size; with `limit`, the search stops at that many.

    With `distinct`, covers count as one if a rotation or reflection of the region, which maps each
    tile's orientations onto themselves, turns one into the other. The rest is as for `solve`.
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    limit = None if limit is None else limits.integer(limit, "limit", 0)
    engine = _start(puzzle, backend, control, distinct)
    if limit == 0:
        return 0
    if isinstance(puzzle, ExactCover):
        total = count_of(engine, puzzle, control, limit)
    else:
        total = _count_covers(puzzle, limit, distinct, engine, control)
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
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    engine = _start(puzzle, backend, control, distinct)
    if isinstance(puzzle, ExactCover):
        return control._clocked(_solutions(puzzle, engine, control))
    return control._clocked(_covers(puzzle, distinct, engine, control))


def warm_up(backend: str | Backend = DEFAULT, *, progress: OnProgress | None = None) -> None:
    """Do a backend's one-time import and compile now, so that no later call waits for them."""
    control = Control(progress=progress)
    prepare(resolve(backend, control), control)


def find_cover(puzzle: Puzzle, backend: Backend, control: Control) -> Cover | None:
    """`solve`, for a job that has its own control."""
    if area_mismatch(puzzle):
        return None
    whole = _whole(puzzle, control)
    found = first_of(backend, whole.problem(), control)
    return None if found is None else whole.encoding.cover(puzzle, found)


def _start(
    puzzle: object, backend: str | Backend, control: Control, distinct: bool = False
) -> Backend:
    if not isinstance(puzzle, Puzzle | ExactCover):
        raise InvalidType(f"expected a Puzzle or an ExactCover, not {limits.brief(puzzle)}")
    if distinct and isinstance(puzzle, ExactCover):
        raise InvalidValue("distinct needs a Puzzle: an ExactCover has no region to turn")
    return resolve(backend, control)


def _whole(puzzle: Puzzle, control: Control) -> Part:
    return Part.whole(Encoding.of(puzzle, control), *tile_bounds(puzzle))


def _parts(puzzle: Puzzle, distinct: bool, control: Control) -> tuple[list[Part], Group]:
    whole = _whole(puzzle, control)
    group = Group(whole.encoding, control)
    if distinct or symmetry.pays(whole):
        return symmetry.split(whole, group), group
    return [whole], group


def _count_covers(
    puzzle: Puzzle, limit: int | None, distinct: bool, backend: Backend, control: Control
) -> int:
    if area_mismatch(puzzle):
        return 0
    parts, group = _parts(puzzle, distinct, control)
    total = 0

    def count_part(part: Part, control: Control) -> int:
        wanted = limit and max(1, limit - total)
        if distinct:
            return count_orbits(part, group, backend, control, wanted)
        needed = wanted and -(-wanted // part.weight)
        return part.weight * count_of(backend, part.problem(), control, needed)

    # Many parts keep threads busy by themselves. With few, the backend shares out each one.
    if (threads := min(control.workers, len(parts) // _PARTS_FOR_A_THREAD)) > 1:
        prepare(backend, control)
        counts = run_on_threads(count_part, parts, threads, control)
    else:
        counts = run_chunks(count_part, parts, None, control)
    with closing(counts):
        for found in control._in_parts(counts, len(parts)):
            total += found
            if limit and total >= limit:
                break
    return total


def _covers(
    puzzle: Puzzle, distinct: bool, backend: Backend, control: Control
) -> Generator[Cover, None, None]:
    if area_mismatch(puzzle):
        return
    parts, group = _parts(puzzle, distinct, control)
    placement = lru_cache(_PLACEMENTS_KEPT)(group.encoding.placement)
    for index, part in enumerate(parts):
        solutions = solutions_of(backend, part.problem(), control)
        with control._part(index, len(parts)), closing(solutions):
            for solution in solutions:
                options = sorted([*part.placed, *part.options[list(solution)].tolist()])
                if not distinct:
                    for image in part.images(options, group):
                        yield Cover._of(puzzle, map(placement, image))
                elif stands_for_its_orbit(options, part, group):
                    yield Cover._of(puzzle, map(placement, options))
                else:
                    control.check()


def _solutions(
    problem: ExactCover, backend: Backend, control: Control
) -> Generator[Solution, None, None]:
    with closing(solutions_of(backend, problem, control)) as solutions:
        yield from map(_as_solution, solutions)


def _as_solution(options: Iterable[int]) -> Solution:
    return tuple(sorted(map(int, options)))
