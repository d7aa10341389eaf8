"""Finds what is wrong with a layout.

It goes by the geometry alone, and shares nothing with the encoder but a tile's orientations. So it
also catches an encoder or a backend that is wrong.
"""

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

# These faults say only that more tiles must be laid. Any other makes a layout illegal.
_UNFINISHED = ("uncovered", "unused-tile")

_MOST_CELLS_SHOWN = 8
_MOST_FAULTS_SHOWN = 10


@dataclass(frozen=True, slots=True, repr=False)
class Fault:
    """One thing wrong with a layout: its kind, the tile's name if any, and the cells concerned."""

    kind: FaultKind
    tile: str | None
    cells: frozenset[Cell]

    def __str__(self) -> str:
        cells = ", ".join(map(str, sorted(self.cells)[:_MOST_CELLS_SHOWN])) or "no cells"
        if len(self.cells) > _MOST_CELLS_SHOWN:
            cells += f" and {len(self.cells) - _MOST_CELLS_SHOWN} more"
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
        if not self.faults:
            return "an exact cover"
        text = "; ".join(map(str, self.faults[:_MOST_FAULTS_SHOWN]))
        if len(self.faults) > _MOST_FAULTS_SHOWN:
            text += f"; and {len(self.faults) - _MOST_FAULTS_SHOWN} more"
        return text

    def __repr__(self) -> str:
        summary = plural(len(self.faults), "fault") if self.faults else "ok"
        return f"<Verdict: {summary}>"


_OK = Verdict(())  # Most verdicts are this one, so it is made only once.


def judge(
    region: Shape,
    supplies: Mapping[str, Supply],
    laid: Sequence[Placement],
    optional: frozenset[Cell],
    banned: Container[Placement],
) -> Verdict:
    """The verdict on a layout, finished or not. The layout must list the puzzle's clues too.

    The faults of each placement come in the layout's order, and then what is still missing. Every
    cover that a search returns passes through here, so a sound one is given as little work as can
    be: this is one function, and it looks for overlaps only once it knows that there are some.
    """
    grid = grid_of(region)
    cell_sets = [placement.cells for placement in laid]
    uncovered = region.cells.difference(*cell_sets)
    # If the tiles have more cells than they cover, some cell is laid twice or outside the region.
    area_laid = sum(map(len, cell_sets))
    area_covered = len(region.cells) - len(uncovered)
    has_stray_cells = area_laid > area_covered

    faults = []
    times_used = dict.fromkeys(supplies, 0)
    covered: set[Cell] = set()
    for placement in laid:
        name = placement.tile
        cells = placement.cells
        if name in supplies:
            supply = supplies[name]
            times_used[name] += 1
            if times_used[name] > supply.high:
                faults.append(Fault("extra-tile", name, cells))
            if not lies_on(supply.tile, cells, grid):
                faults.append(Fault("wrong-shape", name, cells))
            elif banned and placement in banned:
                faults.append(Fault("banned", name, cells))
        else:
            faults.append(Fault("unknown-tile", name, cells))
        if has_stray_cells:
            if overhang := cells - region.cells:
                faults.append(Fault("overhang", name, overhang))
            if overlap := cells & covered:
                faults.append(Fault("overlap", name, overlap))
            covered |= cells

    if not uncovered <= optional:
        faults.append(Fault("uncovered", None, uncovered - optional))
    for name, supply in supplies.items():
        if times_used[name] < supply.low:
            copies_unused = supply.low - times_used[name]
            faults += [Fault("unused-tile", name, frozenset())] * copies_unused
    return Verdict(tuple(faults)) if faults else _OK


def illegalities(verdict: Verdict) -> tuple[Fault, ...]:
    """The verdict's faults, without those that say only that the layout is unfinished."""
    return tuple(fault for fault in verdict.faults if fault.kind not in _UNFINISHED)
