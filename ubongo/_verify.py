"""The verifier. It works from the geometry alone, so it can catch a wrong encoder or backend."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from . import _grid as grid
from . import _limits as limits
from ._grid import Cell
from ._names import plural, printable
from ._puzzle import Placement, Puzzle, as_placements
from ._tile import Tile

FaultKind: TypeAlias = Literal[
    "unknown-tile", "extra-tile", "wrong-shape", "overhang", "overlap", "uncovered", "unused-tile"
]

_SENTENCES: dict[FaultKind, str] = {
    "unknown-tile": "tile {tile} is not in this puzzle",
    "extra-tile": "tile {tile} is used more often than the puzzle has it, at {cells}",
    "wrong-shape": "tile {tile} cannot lie on {cells}: that is not its shape",
    "overhang": "tile {tile} sticks out of the region at {cells}",
    "overlap": "tile {tile} overlaps another at {cells}",
    "uncovered": "nothing covers {cells}",
    "unused-tile": "tile {tile} is not used",
}
_UNFINISHED = ("uncovered", "unused-tile")


@dataclass(frozen=True, slots=True, repr=False)
class Fault:
    """One thing wrong with a layout: its kind, the tile's name if any, and the cells concerned."""

    kind: FaultKind
    tile: str | None
    cells: frozenset[Cell]

    def __str__(self) -> str:
        cells = ", ".join(map(str, sorted(self.cells)[:8])) or "no cells"
        if len(self.cells) > 8:
            cells += f" and {len(self.cells) - 8} more"
        return _SENTENCES[self.kind].format(tile=printable(self.tile or ""), cells=cells)

    def __repr__(self) -> str:
        return f"<Fault {self.kind}: {self}>"


@dataclass(frozen=True, slots=True, repr=False)
class Verdict:
    """All the faults of a layout. It is true when the layout is an exact cover."""

    faults: tuple[Fault, ...]

    @property
    def ok(self) -> bool:
        """Whether the layout is an exact cover."""
        return not self.faults

    @property
    def legal(self) -> bool:
        """Whether nothing is wrong so far, though the layout may be unfinished."""
        return all(fault.kind in _UNFINISHED for fault in self.faults)

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        more = f"; and {len(self.faults) - 10} more" if len(self.faults) > 10 else ""
        return "; ".join(map(str, self.faults[:10])) + more or "an exact cover"

    def __repr__(self) -> str:
        return f"<Verdict: {plural(len(self.faults), 'fault') if self.faults else 'ok'}>"


def verify(puzzle: Puzzle, placements: Iterable[Placement]) -> Verdict:
    """Check a layout, finished or not, and report every fault."""
    limits.instance(puzzle, Puzzle, "the puzzle")
    return Verdict(tuple(_faults(puzzle, as_placements(placements))))


def has_shape(tile: Tile, cells: frozenset[Cell], dimension: int) -> bool:
    """Whether the tile, moved as it is allowed, can lie on just these cells."""
    if not cells or (dimension == 2 and tile._is_solid):
        return False
    return grid.anchored(cells) in tile._forms(dimension)


def _faults(puzzle: Puzzle, placements: Iterable[Placement]) -> Iterator[Fault]:
    region, dimension = puzzle.region.cells, puzzle.region.dimension
    used = dict.fromkeys(puzzle._supplies, 0)
    covered: set[Cell] = set()
    for placement in placements:
        name, cells = placement.tile, placement.cells
        if supply := puzzle._supplies.get(name):
            tile, _, high = supply
            used[name] += 1
            if used[name] > high:
                yield Fault("extra-tile", name, cells)
            if not has_shape(tile, cells, dimension):
                yield Fault("wrong-shape", name, cells)
        else:
            yield Fault("unknown-tile", name, cells)
        if not cells <= region:
            yield Fault("overhang", name, cells - region)
        if not covered.isdisjoint(cells):
            yield Fault("overlap", name, cells & covered)
        covered |= cells
    if not region <= covered:
        yield Fault("uncovered", None, region - covered)
    for name, (_, low, _) in puzzle._supplies.items():
        if used[name] < low:
            yield from [Fault("unused-tile", name, frozenset())] * (low - used[name])
