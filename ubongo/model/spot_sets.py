"""Where a tile fits, and sets of such places.

A place is a form and the cell that its first lies on, however large the tile is.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from ubongo.base import checks, limits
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

Starts: TypeAlias = Mapping[tuple[str, Form], Collection[Cell]]  # By a tile's name and form.


class Spots(Set[Placement]):
    """An immutable set of placements, each of which is built only when it is asked for."""

    def __init__(self, grid: Grid, starts: Starts) -> None:
        self._grid = grid
        self.starts = {way: frozenset(cells) for way, cells in starts.items() if cells}

    @classmethod
    def _from_iterable(cls, values: Iterable[Any]) -> frozenset[Any]:
        return frozenset(values)

    def __contains__(self, value: object) -> bool:
        if not (self.starts and isinstance(value, Placement) and value.cells):
            return False
        return min(value.cells) in self.starts.get((value.tile, self._grid.form(value.cells)), ())

    def __iter__(self) -> Iterator[Placement]:
        for (name, form), starts in sorted(self.starts.items()):
            for start in sorted(starts):
                yield unchecked_placement(name, self._grid.laid(form, start))

    def __bool__(self) -> bool:
        return bool(self.starts)

    def __len__(self) -> int:
        return sum(map(len, self.starts.values()))

    def __eq__(self, other: object) -> bool:
        return self.starts == other.starts if isinstance(other, Spots) else super().__eq__(other)

    def __hash__(self) -> int:
        return hash(frozenset(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return frozenset, (list(self),)

    def __repr__(self) -> str:
        return f"<{plural(len(self), 'placement')}>"

    def inside(self, region: Shape, names: Collection[str]) -> Spots:
        """Those of these tiles that lie in the region."""
        fits, laid = region.cells.issuperset, self._grid.laid
        starts = {
            (name, form): [start for start in cells if fits(laid(form, start))]
            for (name, form), cells in self.starts.items()
            if name in names
        }
        return Spots(self._grid, starts)


NO_SPOTS = Spots(SQUARE, {})


def as_spots(
    placements: Iterable[Placement], region: Shape, supplies: Mapping[str, Supply], what: str
) -> Spots:
    """Placements from outside, checked. One that sticks out of the region is left out."""
    grid, starts = grid_of(region), defaultdict[tuple[str, Form], list[Cell]](list)
    for one in checks.listed(placements, limits.OPTIONS, f"{what} placements"):
        if checks.instance(one, Placement, f"a {what} placement").tile not in supplies:
            raise unknown("tile", one.tile, supplies)
        if (form := grid.form(one.cells)) not in forms_on(supplies[one.tile].tile, grid):
            raise InvalidValue(f"the {what} {one} does not have the shape of its tile")
        if one.cells <= region.cells:
            starts[one.tile, form].append(min(one.cells))
    return Spots(grid, starts) if starts else NO_SPOTS


def fitting(
    tile: Tile, free: list[Cell], grid: Grid, control: Control, only: Form | None = None
) -> Iterator[tuple[Form, list[Cell]]]:
    """Each form, with those of the free cells, which are in reading order, that it can start on.

    Keys that follow each other are a run of cells in a row, and a whole run is tested at once.
    """
    keys = keys_of(points_of(free, grid))
    for form, steps in zip(forms_on(tile, grid), steps_on(tile, grid), strict=True):
        if only not in (None, form):
            continue
        starts, breaks = np.arange(len(keys)), np.flatnonzero(np.diff(steps) != 1) + 1
        for first, end in pairwise([0, *breaks.tolist(), len(steps)]):
            control.check()
            wanted, length = keys[starts] + steps[first], end - first
            places, inside = look_up(keys, wanted)
            last, last_inside = places + length - 1, places + length <= len(keys)
            is_whole = keys.take(last, mode="clip") == wanted + length - 1
            starts = starts[inside & last_inside & is_whole]
        kind = grid.class_of(form[0])
        yield form, [free[k] for k in starts.tolist() if grid.class_of(free[k]) == kind]
