"""What is wrong with a layout, by the geometry alone: so a wrong encoder or backend is caught."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ubongo.base.wording import plural, printable
from ubongo.grids.grid import Cell

from .placement import Placement
from .shape import Shape, grid_of
from .tile import Supply, lies_on

FaultKind: TypeAlias = Literal[
    "unknown-tile",
    "extra-tile",
    "wrong-shape",
    "overhang",
    "overlap",
    "uncovered",
    "unused-tile",
    "banned",
]

_SENTENCES: dict[FaultKind, str] = {
    "unknown-tile": "tile {tile} is not in this puzzle",
    "extra-tile": "tile {tile} is used more often than the puzzle has it, at {cells}",
    "wrong-shape": "tile {tile} cannot lie on {cells}: that is not its shape",
    "overhang": "tile {tile} sticks out of the region at {cells}",
    "overlap": "tile {tile} overlaps another at {cells}",
    "uncovered": "nothing covers {cells}",
    "unused-tile": "tile {tile} is not used",
    "banned": "tile {tile} may not lie on {cells}",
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
        return not self.faults

    def __str__(self) -> str:
        more = f"; and {len(self.faults) - 10} more" if len(self.faults) > 10 else ""
        return "; ".join(map(str, self.faults[:10])) + more or "an exact cover"

    def __repr__(self) -> str:
        return f"<Verdict: {plural(len(self.faults), 'fault') if self.faults else 'ok'}>"


_OK = Verdict(())


def judge(
    shape: Shape,
    supplies: Mapping[str, Supply],
    laid: Sequence[Placement],
    optional: frozenset[Cell],
    banned: Container[Placement],
) -> Verdict:
    """The faults of a layout, finished or not, that lists any clues."""
    region, grid = shape.cells, grid_of(shape)
    spots = [placement.cells for placement in laid]
    uncovered = region.difference(*spots)
    # Cells that are laid twice, or outside, are those that the covered ones do not account for.
    any_astray = sum(map(len, spots)) > len(region) - len(uncovered)
    faults, used = [], dict.fromkeys(supplies, 0)
    covered: set[Cell] = set()
    for placement in laid:
        name, cells = placement.tile, placement.cells
        if name in supplies:
            supply, used[name] = supplies[name], used[name] + 1
            if used[name] > supply.high:
                faults.append(Fault("extra-tile", name, cells))
            if not lies_on(supply.tile, cells, grid):
                faults.append(Fault("wrong-shape", name, cells))
            elif banned and placement in banned:
                faults.append(Fault("banned", name, cells))
        else:
            faults.append(Fault("unknown-tile", name, cells))
        if any_astray:
            if overhang := cells - region:
                faults.append(Fault("overhang", name, overhang))
            if overlap := cells & covered:
                faults.append(Fault("overlap", name, overlap))
            covered |= cells
    if uncovered and (uncovered := uncovered - optional):
        faults.append(Fault("uncovered", None, uncovered))
    for name, supply in supplies.items():
        if used[name] < supply.low:
            faults += [Fault("unused-tile", name, frozenset())] * (supply.low - used[name])
    return Verdict(tuple(faults)) if faults else _OK


def illegalities(verdict: Verdict) -> tuple[Fault, ...]:
    """What is wrong with a layout, apart from being unfinished."""
    return tuple(fault for fault in verdict.faults if fault.kind not in _UNFINISHED)
