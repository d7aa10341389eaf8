"""Which sets of tiles cover a region: one search a region, with every tile as a spare."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Generator, Iterable, Mapping
from concurrent.futures import Executor
from contextlib import closing
from itertools import tee
from operator import itemgetter, length_hint
from typing import TypeAlias

import numpy as np

from ubongo.base import checks, limits
from ubongo.base.arrays import chunked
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
from ubongo.exact.backends.protocol import Backend
from ubongo.exact.backends.registry import DEFAULT, resolve
from ubongo.exact.parallel import runner
from ubongo.exact.parallel.jobs import Job, parts_of
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.spreading import spread
from ubongo.model.puzzle import check_region
from ubongo.model.shape import Shape
from ubongo.model.tile import Tile, as_tile_set

from .encoding.encode import Encoding, with_item

Survey: TypeAlias = dict[tuple[str, ...], int]

_REGIONS_IN_A_CHUNK = 100


def survey(
    region: Shape,
    tiles: Iterable[Tile] | Mapping[str, Tile],
    size: int,
    *,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> Survey:
    """Each set of `size` tiles that covers the region, as sorted names, with its count of covers.

    A tile with several copies may be in a set that many times. The rest is as for `solve`.

    >>> survey(Shape.box(2, 2), [Tile("L", "#./##"), Tile("D", "##"), Tile("O", "#")], size=2)
    {('L', 'O'): 4}
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    return Surveyor(tiles, size, backend, control).survey(region, control)


def survey_many(
    regions: Iterable[Shape],
    tiles: Iterable[Tile] | Mapping[str, Tile],
    size: int,
    *,
    executor: Executor | None = None,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> Generator[tuple[Shape, Survey], None, None]:
    """Each region with its survey, in order. The regions are read lazily, so memory stays flat.

    The regions are shared among `workers` threads, or go to an `executor` in chunks, and the result
    is the same. For `progress` to know the fraction, the regions must have a length.
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    surveyor = Surveyor(tiles, size, backend, control)  # Bad arguments are refused here and now.
    if not isinstance(regions, Iterable) or isinstance(regions, Shape):
        raise InvalidType(f"regions must be an iterable of shapes, not {brief(regions)}")
    total = length_hint(regions) or math.inf
    shapes = (checks.instance(region, Shape, "a region") for region in regions)
    # Workers need not send regions back.
    sent, kept = tee(chunked(shapes, 1 if executor is None else _REGIONS_IN_A_CHUNK))
    jobs = ((surveyor, chunk) for chunk in sent)

    def paired() -> Generator[Iterable[tuple[Shape, Survey]], None, None]:
        done = 0
        with closing(spread(_survey_chunk, jobs, [backend], control, executor)) as results:
            for chunk in kept:
                with portion(done / total, len(chunk) / total, control):
                    surveys = next(results)
                done += len(chunk)
                yield zip(chunk, surveys, strict=True)
        report_finished(control)

    return clocked(paired(), control)


def _survey_chunk(job: tuple[Surveyor, list[Shape]], control: Control) -> list[Survey]:
    surveyor, regions = job
    return [surveyor.survey(region, control) for region in regions]


class Surveyor:
    """What the surveys of many regions have in common. It can go to any process."""

    def __init__(
        self,
        tiles: Iterable[Tile] | Mapping[str, Tile],
        size: int,
        backend: str | Backend,
        control: Control,
    ) -> None:
        box = as_tile_set(tiles)
        self._size = checks.integer(size, "the number of tiles in a set", 1, limits.TILE_COPIES)
        self._names = sorted(box)
        self._tiles = [tile for _, tile in sorted(box.items())]
        self._copies = [copies for _, copies in sorted(box.copies.items())]
        self._areas = sorted([len(tile.shape.cells) for tile in box.pieces])
        self._backend = backend
        resolve(backend, control)

    def survey(self, region: Shape, control: Control, most_covers: float = math.inf) -> Survey:
        """The region's survey. One with more than `most_covers` in all is refused."""
        check_region(region, self._tiles)
        size, areas = self._size, self._areas
        if size > len(areas) or not sum(areas[:size]) <= len(region) <= sum(areas[-size:]):
            return {}
        encoding = Encoding(region, self._tiles, control)
        problem, engine = self._sized(encoding), resolve(self._backend, control)

        def tally(job: Job | None, control: Control) -> Counter[tuple[str, ...]]:
            names, room = np.array(self._names, object), most_covers
            sets: Counter[tuple[str, ...]] = Counter()
            own = job.problem() if job else problem
            with closing(search.listing(own, engine, control)) as every:
                for rows in (found.rows for found in every):
                    kinds = encoding.kinds.take(job.completed(rows) if job else rows)
                    kinds.sort()
                    order = np.lexsort(kinds.T[::-1])  # So that the last sort has little to do.
                    sets.update(zip(*names.take(kinds.take(order, 0).T).tolist(), strict=True))
                    if (room := room - len(rows)) < 0:
                        raise LimitExceeded("the region has too many covers to survey")
            return sets

        if control.workers == 1 or most_covers < math.inf:  # A limit is on the whole.
            return dict(sorted(tally(None, control).items(), key=itemgetter(0)))
        # A listing is not split once it has begun. The jobs are few, as each fills its own memo.
        whole = Job.of(problem, 1, 0)
        jobs = parts_of(whole, min(control.workers, runner.cores())) or [whole]
        with closing(spread(tally, jobs, [self._backend], control)) as parts:
            sets = sum(in_portions(parts, [1] * len(jobs), control), Counter[tuple[str, ...]]())
        return dict(sorted(sets.items()))

    def _sized(self, encoding: Encoding) -> ExactCover:
        """The region's problem, with one more item to count the tiles, unless the area does."""
        plain = encoding.problem([0] * len(self._copies), self._copies)
        size, areas, area = self._size, self._areas, len(encoding.cells)
        fewer = sum(areas[len(areas) - size + 1 :]) >= area
        more = size < len(areas) and sum(areas[: size + 1]) <= area
        if not fewer and not more:
            return plain
        return with_item(plain, np.arange(plain.n_options), size, size)
