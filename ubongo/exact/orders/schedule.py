"""An order of the items, in the form that the kernels take.

    items     |  c  |     a     |  b  |       the exactly-once items, in order
    options   | 2 5 |  0  1  4  |  3  |       each option, under the first of them that it holds
    starts    0     2           5     6

When an item's turn comes, all the items before it are covered. So only the options in its own group
can still cover it.
"""

from __future__ import annotations

from typing import NamedTuple

from ubongo.exact.jit.compiler import IntsOut


class Schedule(NamedTuple):
    """The exactly-once items in order, and the options grouped by the first of them that they hold.

    The group of `items[k]` is `options[starts[k]:starts[k + 1]]`.
    """

    items: IntsOut
    starts: IntsOut
    options: IntsOut
