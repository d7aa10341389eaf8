"""A hint, as a value. The search for one is in `solving/`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from ubongo.base.errors import InvalidValue
from ubongo.model.placement import Placement, as_placements


@dataclass(frozen=True, slots=True)
class Hint:
    """The fewest placements to `remove` from a layout, and one to `place` that leads to a cover.

    `place` is None when what is left is a cover already.
    """

    remove: tuple[Placement, ...]
    place: Placement | None

    def applied(self, placements: Iterable[Placement]) -> tuple[Placement, ...]:
        """The layout that this hint is for, after following it. The new placement is last."""
        last_first = list(reversed(as_placements(placements)))
        for placement in self.remove:
            if placement not in last_first:
                raise InvalidValue(f"the hint takes back {placement}, which the layout lacks")
            last_first.remove(placement)  # Of a placement that is laid twice, the later one goes.
        kept = tuple(reversed(last_first))
        return kept if self.place is None else (*kept, self.place)
