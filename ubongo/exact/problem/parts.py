"""The two halves of a problem, as arrays. Every way of making an `ExactCover` arrives at these."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ubongo.base.arrays import Ints

Bound: TypeAlias = tuple[int, int]  # The least and the most times that an item is covered.

EXACTLY_ONCE: Bound = (1, 1)
AT_MOST_ONCE: Bound = (0, 1)  # That is a secondary item's bound.


class Items(NamedTuple):
    """Item i is called `labels[i]`, and is covered from `low[i]` to `high[i]` times."""

    labels: Sequence[Hashable]
    low: Ints
    high: Ints


class Options(NamedTuple):
    """Option k holds the items `entries[starts[k]:starts[k + 1]]`.

    `colors` is None, or has a number for each entry: 0 for no colour, and c for `palette[c - 1]`.
    """

    starts: Ints
    entries: Ints
    colors: Ints | None = None
    palette: tuple[Hashable, ...] = ()


def items_from(bounds: Mapping[Any, Bound]) -> Items:
    """Return the items that a mapping has bounds for, in its order."""
    low, high = np.array(list(bounds.values()), np.int64).reshape(-1, 2).T
    return Items(tuple(bounds), low, high)


def bounds_by_label(labels: Sequence[Hashable], low: Ints, high: Ints) -> dict[Hashable, Bound]:
    """Return each item's bound under its label, in the items' order."""
    bounds = zip(low.tolist(), high.tolist(), strict=True)
    return dict(zip(labels, bounds, strict=True))


def starts_from(sizes: Ints) -> Ints:
    """Return where options of these sizes start among the entries, and where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=starts[1:])
    return starts
