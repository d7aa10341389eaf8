"""Where a tile fits, and sets of such places.

A *spot* is a placement in a short form: a tile's name, one of its forms, and the *start*, which is
the cell that the form's first cell lies on. That takes the same room however large the tile is,
and a puzzle may ban millions of placements.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from ubongo.base import checks, limits
from ubongo.base.arrays import Flags, Ints
from ubongo.base.control import Control
from ubongo.base.errors import InvalidValue
from ubongo.base.names import unknown
from ubongo.base.wording import plural
from ubongo.grids.grid import Cell, Form, Grid
from ubongo.grids.keys import keys_of, look_up, points_of
from ubongo.grids.square import SQUARE

from .placement import Placement, unchecked_placement
from .shape import Shape, grid_of
from .tile import Supply, Tile, forms_on, steps_on

# The starts of some spots, by the tile's name and form.
Starts: TypeAlias = Mapping[tuple[str, Form], Collection[Cell]]


class Spots(Set[Placement]):
    """An immutable set of placements, each of which is built only when it is asked for.

    Users meet one as `Puzzle.banned`, so it compares, hashes and pickles as a frozenset would.
    """

    def __init__(self, grid: Grid, starts: Starts) -> None:
        self._grid = grid
        self.starts = {key: frozenset(cells) for key, cells in starts.items() if cells}

    @classmethod
    def _from_iterable(cls, values: Iterable[Any]) -> frozenset[Any]:
        """`Set` calls this to build the result of `&`, `|` and `-`, which may hold anything."""
        return frozenset(values)

    def __contains__(self, value: object) -> bool:
        if not self.starts or not isinstance(value, Placement) or not value.cells:
            return False
        form = self._grid.form(value.cells)
        return min(value.cells) in self.starts.get((value.tile, form), ())

    def __iter__(self) -> Iterator[Placement]:
        for (name, form), starts in sorted(self.starts.items()):
            for start in sorted(starts):
                yield unchecked_placement(name, self._grid.laid(form, start))

    def __bool__(self) -> bool:
        return bool(self.starts)

    def __len__(self) -> int:
        return sum(map(len, self.starts.values()))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Spots):
            return self.starts == other.starts
        return super().__eq__(other)

    def __hash__(self) -> int:
        return hash(frozenset(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return frozenset, (list(self),)

    def __repr__(self) -> str:
        return f"<{plural(len(self), 'placement')}>"

    def inside(self, region: Shape, names: Collection[str]) -> Spots:
        """The placements that lie wholly in the region, and whose tile is among the `names`."""
        kept = {}
        for (name, form), starts in self.starts.items():
            if name in names:
                kept[name, form] = [
                    start
                    for start in starts
                    if region.cells.issuperset(self._grid.laid(form, start))
                ]
        return Spots(self._grid, kept)


NO_SPOTS = Spots(SQUARE, {})  # An empty set never looks at its grid, so this one serves them all.


def as_spots(
    placements: Iterable[Placement], region: Shape, supplies: Mapping[str, Supply], what: str
) -> Spots:
    """A user's placements, checked, without any that sticks out of the region.

    An error describes them with `what`, such as "banned".
    """
    grid = grid_of(region)
    starts: defaultdict[tuple[str, Form], list[Cell]] = defaultdict(list)
    for placement in checks.listed(placements, limits.OPTIONS, f"{what} placements"):
        checks.instance(placement, Placement, f"a {what} placement")
        name = placement.tile
        if name not in supplies:
            raise unknown("tile", name, supplies)
        form = grid.form(placement.cells)
        if form not in forms_on(supplies[name].tile, grid):
            raise InvalidValue(f"the {what} {placement} does not have the shape of its tile")
        if placement.cells <= region.cells:
            starts[name, form].append(min(placement.cells))
    return Spots(grid, starts) if starts else NO_SPOTS


def fitting(
    tile: Tile, free: list[Cell], grid: Grid, control: Control, only: Form | None = None
) -> Iterator[tuple[Form, list[Cell]]]:
    """Each of the tile's forms, or `only` one, with the starts from which it covers free cells.

    The `free` cells must be in reading order, and the starts are too. A form is tested one run of
    neighbouring cells at a time, so that a large tile costs a step for each row, not for each cell.
    """
    keys = keys_of(points_of(free, grid))
    for form, steps in zip(forms_on(tile, grid), steps_on(tile, grid), strict=True):
        if only is not None and form != only:
            continue
        candidates = np.arange(len(keys))  # These are indexes of the free cells.
        for first_step, length in _runs(steps):
            control.check()
            candidates = candidates[_has_runs(keys, keys[candidates] + first_step, length)]
        starts = [free[index] for index in candidates.tolist()]
        first_class = grid.class_of(form[0])
        yield form, [start for start in starts if grid.class_of(start) == first_class]


def _runs(keys: Ints) -> Iterator[tuple[int, int]]:
    """The first key and the length of each run of consecutive keys: of cells side by side."""
    breaks = np.flatnonzero(np.diff(keys) != 1) + 1
    for start, end in pairwise([0, *breaks.tolist(), len(keys)]):
        yield keys[start], end - start


def _has_runs(keys: Ints, firsts: Ints, length: int) -> Flags:
    """For each of the `firsts`, whether the sorted `keys` hold a run of this length from it.

    Keys are distinct. So if a run's two ends are the right distance apart, all between are there.
    """
    first_places, has_first = look_up(keys, firsts)
    last_places = first_places + (length - 1)
    has_last = keys.take(last_places, mode="clip") == firsts + (length - 1)
    has_run: Flags = has_first & (last_places < len(keys)) & has_last
    return has_run
