"""Which sets of tiles cover a region: one search a region, with every tile as a spare."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Generator, Iterable, Mapping
from concurrent.futures import Executor
from contextlib import closing
from functools import partial
from itertools import tee
from typing import NamedTuple, TypeAlias

import numpy as np

from ubongo._base import checks, limits
from ubongo._base.arrays import chunked
from ubongo._base.control import Cancel, Control, OnProgress, clocked
from ubongo._base.errors import InvalidType, LimitExceeded
from ubongo._base.wording import brief
from ubongo._exact import search
from ubongo._exact.backends.protocol import Backend
from ubongo._exact.backends.registry import DEFAULT, resolve
from ubongo._exact.parallel import runner
from ubongo._exact.problem.exact_cover import ExactCover
from ubongo._model.puzzle import check_region
from ubongo._model.shape import Shape
from ubongo._model.tile import Tile, TileSet, as_tile_set

from .encode import Encoding, with_item

Survey: TypeAlias = dict[tuple[str, ...], int]

_REGIONS_IN_A_CHUNK = 100


def survey(
    region: Shape,
    tiles: Iterable[Tile] | Mapping[str, Tile],
    size: int,
    *,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> Survey:
    """Each set of `size` tiles that covers the region, as sorted names, with its count of covers.

    A tile with several copies may be in a set that many times. The rest is as for `solve`.
    """
    control = Control(timeout=timeout, cancel=cancel, progress=progress)
    return Surveyor(tiles, size, backend, control).survey(region, control)


def survey_many(
    regions: Iterable[Shape],
    tiles: Iterable[Tile] | Mapping[str, Tile],
    size: int,
    *,
    executor: Executor | None = None,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    cancel: Cancel | None = None,
) -> Generator[tuple[Shape, Survey], None, None]:
    """Each region with its survey, in order. The regions are read lazily, so memory stays flat.

    With an `executor`, the work goes out in chunks, and the result is the same.
    """
    control = Control(timeout=timeout, cancel=cancel)
    box = as_tile_set(tiles)
    surveyor = Surveyor(box, size, backend, control)  # Bad arguments are refused here and now.
    if not isinstance(regions, Iterable) or isinstance(regions, Shape):
        raise InvalidType(f"regions must be an iterable of shapes, not {brief(regions)}")
    if executor is None:
        return clocked(
            ([(region, surveyor.survey(region, control))] for region in regions), control
        )
    shapes = (checks.instance(region, Shape, "a region") for region in regions)
    sent, kept = tee(chunked(shapes, _REGIONS_IN_A_CHUNK))  # Workers need not send regions back.
    jobs = (_Chunk(box, chunk) for chunk in sent)
    results = runner.run(partial(_survey_chunk, size, backend), jobs, executor, control)
    return clocked(_paired(results, kept), control)


class _Chunk(NamedTuple):
    tiles: TileSet
    regions: list[Shape]


def _survey_chunk(
    size: int, backend: str | Backend, chunk: _Chunk, control: Control
) -> list[Survey]:
    surveyor = Surveyor(chunk.tiles, size, backend, control)
    return [surveyor.survey(region, control) for region in chunk.regions]


def _paired(
    results: Generator[list[Survey], None, None], chunks: Iterable[list[Shape]]
) -> Generator[Iterable[tuple[Shape, Survey]], None, None]:
    with closing(results):
        for surveys, regions in zip(results, chunks, strict=True):
            yield zip(regions, surveys, strict=True)


class Surveyor:
    """What the surveys of many regions have in common."""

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
        self._engine = resolve(backend, control)

    def survey(self, region: Shape, control: Control, most_covers: float = math.inf) -> Survey:
        """The region's survey. One with more than `most_covers` in all is refused."""
        check_region(region, self._tiles)
        size, areas = self._size, self._areas
        if size > len(areas) or not sum(areas[:size]) <= len(region) <= sum(areas[-size:]):
            return {}
        encoding = Encoding(region, self._tiles, control)
        problem = self._sized(encoding)
        names = np.array(self._names, object)
        sets: Counter[tuple[str, ...]] = Counter()
        with closing(search.listing(problem, self._engine, control)) as every:
            for rows in (found.rows for found in every):
                kinds = encoding.kinds.take(rows)
                kinds.sort()
                order = np.lexsort(kinds.T[::-1])  # So that the last sort has little to do.
                sets.update(zip(*names.take(kinds.take(order, 0).T).tolist(), strict=True))
                if (most_covers := most_covers - len(rows)) < 0:
                    raise LimitExceeded("the region has too many covers to survey")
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
