"""What a proof of no solution says."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

RefutationKind: TypeAlias = Literal["area", "no-room", "dead-cell", "parity", "weights", "search"]


class Claim:
    """The parts of the public `Refutation`, which describes each kind.

    The `puzzle` may be an exact cover, and then `cells` and `weights` name its items.
    """

    puzzle: Any
    kind: RefutationKind
    tile: str | None
    cells: frozenset[Any]
    weights: Mapping[Any, int]
