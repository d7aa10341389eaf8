"""What a proof of no solution says."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

RefutationKind: TypeAlias = Literal["area", "no-room", "dead-cell", "parity", "weights", "search"]


@dataclass(frozen=True)
class Claim:
    """The bare parts of a proof. The public `Refutation` adds checks, and describes each kind.

    The `puzzle` may be an exact cover, and then `cells` and `weights` name its items.
    """

    puzzle: Any
    kind: RefutationKind
    tile: str | None = None
    cells: frozenset[Any] = frozenset()
    weights: Mapping[Any, int] = field(default_factory=dict)


def is_shading(proof: Claim) -> bool:
    """Whether all the weights other than 0 are equal, so that a picture needs no numbers."""
    return len(set(proof.weights.values()) - {0}) <= 1
