"""An order of the items, in the form that the kernels take.

    items     |  c  |     a     |  b  |       the exactly-once items, in order
    options   | 2 5 |  0  1  4  |  3  |       each option, under the first of them that it holds
    starts    0     2           5     6

When an item's turn comes, all the items before it are covered. So only the options in its own group
can still cover it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:  # That module imports numba.
    from ubongo.exact.jit.compiler import IntsOut

WINDOW_PLACES = 63  # A scan cannot take an order in which options reach so many places ahead.


class Schedule(NamedTuple):
    """The exactly-once items in order, and the options grouped by the first of them that they hold.

    The group of `items[k]` is `options[starts[k]:starts[k + 1]]`.
    """

    items: IntsOut
    starts: IntsOut
    options: IntsOut

    def without_empty_groups(self) -> Schedule:
        """The schedule of a sweep's levels. A level with no options would change nothing."""
        places = np.flatnonzero(np.diff(self.starts))
        starts = np.append(self.starts[places], len(self.options))
        return Schedule(self.items[places], starts, self.options)
