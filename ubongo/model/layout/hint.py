"""A hint, as a value. The search for one is in `solving/`."""

from __future__ import annotations

from dataclasses import dataclass

from ubongo.model.placement import Placement


@dataclass(frozen=True, slots=True)
class Hint:
    """The fewest placements to `remove` from a layout, and one to `place` that leads to a cover.

    `place` is None when what is left is a cover already.
    """

    remove: tuple[Placement, ...]
    place: Placement | None
