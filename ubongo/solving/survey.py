"""`survey` and `survey_many`: which sets of tiles cover a region, and in how many ways.

The sets are not tried one by one. Each region has one search, with every tile as a spare, and the
covers that it lists are tallied by the tiles that they use.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Generator, Iterable, Mapping
from concurrent.futures import Executor
from contextlib import closing
from functools import partial
from itertools import tee
from operator import itemgetter, length_hint
from typing import TypeAlias

import numpy as np

from ubongo.base import checks, limits
from ubongo.base.arrays import chunked
from ubongo.base.concurrency.child import cores
from ubongo.base.control import (
    Cancel,
    Control,
    OnProgress,
    clocked,
    in_portions,
    portion,
    report_finished,
)
from ubongo.base.errors import InvalidType, LimitExceeded
from ubongo.base.wording import brief
from ubongo.exact import search
from ubongo.exact.backends.engine import Engine
from ubongo.exact.backends.protocol import Backend
from ubongo.exact.backends.registry import DEFAULT, resolve
from ubongo.exact.parallel.jobs import Job, parts_of
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.spreading import spread
from ubongo.model.puzzle import check_region
from ubongo.model.shape import Shape
from ubongo.model.tile import Tile, as_tile_set

from .encoding.encode import Encoding
from .encoding.problems import with_item
from .symmetry.by_set import Fixing, OrbitsBySet
from .symmetry.distinct import check_sameness

Survey: TypeAlias = dict[tuple[str, ...], int]

# An executor gets this many regions in each job. Larger chunks cost less to send, and smaller ones
# share the work more evenly.
_REGIONS_IN_A_CHUNK = 100


def survey(
    region: Shape,
    tiles: Iterable[Tile] | Mapping[str, Tile],
    size: int,
    *,
    distinct: bool = False,
    mirrors: bool = False,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> Survey:
    """Return the number of covers for each set of `size` tiles that covers the region.

    A set is given as its tiles' names, sorted. A tile with several copies may be in a set that many
    times. With `distinct` and `mirrors`, each number is what `count` gives for the puzzle of that
    set alone. The other arguments are as for `solve`.

    >>> survey(Shape.box(2, 2), [Tile("L", "#./##"), Tile("D", "##"), Tile("O", "#")], size=2)
    {('L', 'O'): 4}
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    return Surveyor(tiles, size, backend, control, distinct, mirrors).survey(region, control)


def survey_many(
    regions: Iterable[Shape],
    tiles: Iterable[Tile] | Mapping[str, Tile],
    size: int,
    *,
    distinct: bool = False,
    mirrors: bool = False,
    executor: Executor | None = None,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> Generator[tuple[Shape, Survey], None, None]:
    """Yield each region with its `survey`, in order. Regions are read lazily, so memory stays flat.

    The regions are shared among `workers` threads, or go to an `executor` in chunks; the result is
    the same either way. `progress` can tell the fraction done only if `regions` has a length.
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    # Bad arguments are refused here and now.
    surveyor = Surveyor(tiles, size, backend, control, distinct, mirrors)
    if not isinstance(regions, Iterable) or isinstance(regions, Shape):
        raise InvalidType(f"regions must be an iterable of shapes, not {brief(regions)}")
    total = length_hint(regions) or math.inf
    shapes = (checks.instance(region, Shape, "a region") for region in regions)
    chunk_size = 1 if executor is None else _REGIONS_IN_A_CHUNK
    # The chunks are also kept here, so that the workers need not send the regions back.
    sent_chunks, kept_chunks = tee(chunked(shapes, chunk_size))
    jobs = ((surveyor, chunk) for chunk in sent_chunks)

    def surveyed_chunks() -> Generator[Iterable[tuple[Shape, Survey]], None, None]:
        done = 0
        with closing(spread(_survey_chunk, jobs, [backend], control, executor)) as results:
            for chunk in kept_chunks:
                with portion(done / total, len(chunk) / total, control):
                    surveys = next(results)
                done += len(chunk)
                yield zip(chunk, surveys, strict=True)
        report_finished(control)

    return clocked(surveyed_chunks(), control)


def _survey_chunk(job: tuple[Surveyor, list[Shape]], control: Control) -> list[Survey]:
    surveyor, regions = job
    return [surveyor.survey(region, control) for region in regions]


class Surveyor:
    """Surveys any number of regions with the same tiles and size. It can be sent to a process."""

    def __init__(
        self,
        tiles: Iterable[Tile] | Mapping[str, Tile],
        size: int,
        backend: str | Backend,
        control: Control,
        distinct: bool = False,
        mirrors: bool = False,
    ) -> None:
        check_sameness(distinct, mirrors)
        self._distinct = distinct
        self._mirrors = mirrors
        tile_set = as_tile_set(tiles)
        self._size = checks.integer(size, "the number of tiles in a set", 1, limits.TILE_COPIES)
        self._names = sorted(tile_set)
        self._tiles = [tile_set[name] for name in self._names]
        copies = tile_set.copies
        self._copies = [copies[name] for name in self._names]
        # This has the area of each copy of each tile, the smallest first.
        self._areas = sorted([len(tile.shape.cells) for tile in tile_set.pieces])
        self._backend = backend
        resolve(backend, control)  # A bad backend is refused before any region is read.

    def survey(self, region: Shape, control: Control, most_covers: float = math.inf) -> Survey:
        """Return a region's survey. Raises `LimitExceeded` if it has more than `most_covers`."""
        check_region(region, self._tiles)
        if self._size > len(self._areas):
            return {}
        if not self._least_area(self._size) <= len(region) <= self._most_area(self._size):
            return {}
        encoding = Encoding(region, self._tiles, control)
        problem = self._problem(encoding)
        engine = resolve(self._backend, control)
        orbits = OrbitsBySet(encoding, self._mirrors, control) if self._distinct else None
        tally = partial(self._tally, encoding, orbits, problem, engine, most_covers)

        # A limit is on all the covers together, so a survey that has one is not split.
        if control.workers == 1 or most_covers < math.inf:
            counts, fixed = tally(None, control)
        else:
            # A listing cannot be split once it has begun, so the jobs are made first. There is only
            # one for each thread, as each job fills its own memo. At a price of 0, any split pays.
            whole = Job.of(problem, expected=1, price=0)
            jobs = parts_of(whole, min(control.workers, cores())) or [whole]
            counts = Counter()
            fixed = Counter()
            with closing(spread(tally, jobs, [self._backend], control)) as tallies:
                for job_counts, job_fixed in in_portions(tallies, [1] * len(jobs), control):
                    counts.update(job_counts)
                    fixed.update(job_fixed)
        found = dict(sorted(counts.items(), key=itemgetter(0)))
        return found if orbits is None else orbits.counted(found, fixed)

    def _least_area(self, n_tiles: int) -> int:
        return sum(self._areas[:n_tiles])

    def _most_area(self, n_tiles: int) -> int:
        return sum(self._areas[len(self._areas) - n_tiles :])

    def _problem(self, encoding: Encoding) -> ExactCover:
        """Return the problem of covering the region with a set of the right number of tiles.

        If the area would also allow another number, every option gets one more item, which must be
        covered exactly as often as a set has tiles.
        """
        size = self._size
        area = len(encoding.cells)
        problem = encoding.problem([0] * len(self._copies), self._copies)
        fewer_may_cover = self._most_area(size - 1) >= area
        more_may_fit = size < len(self._areas) and self._least_area(size + 1) <= area
        if fewer_may_cover or more_may_fit:
            return with_item(problem, np.arange(problem.n_options), size, size)
        return problem

    def _tally(
        self,
        encoding: Encoding,
        orbits: OrbitsBySet | None,
        problem: ExactCover,
        engine: Engine,
        most_covers: float,
        job: Job | None,
        control: Control,
    ) -> tuple[Counter[tuple[str, ...]], Counter[Fixing]]:
        """Count the covers by their sets of tiles: those of one job, or with None, all of them.

        The second count is of the covers that symmetries fix, and is empty without `orbits`.
        """
        names = np.array(self._names, object)
        counts: Counter[tuple[str, ...]] = Counter()
        fixed: Counter[Fixing] = Counter()
        total = 0
        searched = problem if job is None else job.problem()
        with closing(search.listing(searched, engine, control)) as batches:
            for found in batches:
                covers = found.rows if job is None else job.completed(found.rows)
                kinds = encoding.kinds.take(covers)  # (covers, tiles in a set)
                kinds.sort(axis=1)
                # The rows are put in order too, so that the survey's last sort has little to do.
                order = np.lexsort(kinds.T[::-1])
                name_columns = names.take(kinds.take(order, axis=0).T).tolist()
                counts.update(zip(*name_columns, strict=True))
                if orbits is not None:
                    fixed.update(orbits.fixings(covers))
                total += len(covers)
                if total > most_covers:
                    raise LimitExceeded("the region has too many covers to survey")
        return counts, fixed
