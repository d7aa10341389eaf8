"""What every trial of an order needs to know about the items. It is worked out once.

A problem lists the items of each option. The index lists the options of each item:

    holders   | 0 1 4 | 3 4 | 1 2 5 |       the options that hold item 0, item 1, item 2
    firsts    0       3     5       8
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

from ubongo.base.arrays import Ints

if TYPE_CHECKING:  # That module imports numba.
    from ubongo.exact.jit.compiler import FloatsOut, IntsOut

# The usual closeness, which items are judged against, is taken to be at most this. Beside very long
# tiles, all other items would otherwise seem global. An item with no neighbours is given this too.
CLOSE = 1.5

# An item's closeness is measured on so many of its options. More would be slower and more exact.
_SAMPLE = 32


class ItemIndex(NamedTuple):
    """Item i is held by the options `holders[firsts[i]:firsts[i + 1]]`."""

    firsts: IntsOut
    holders: IntsOut
    chances: FloatsOut  # By option: a guess at its chance to be in a solution.
    totals: FloatsOut  # By item: the chances of its options, added up.
    most_entropy: FloatsOut  # By item: the most bits that its state has. Colours make that over 1.


def index(
    starts: Ints, entries: Ints, by_item: ItemIndex, meetings: IntsOut, closeness: FloatsOut
) -> None:
    """List each item's options, and find its closeness.

    An item's *closeness* is about how many other items two of its options share, on average.
    Two options of a cell mostly overlap nearby as well, but two options of a tile seldom do. So a
    low closeness marks a global item. `meetings` is scratch space, with a zero for each item.
    """
    firsts = by_item.firsts
    holders = by_item.holders
    n_items = len(meetings)
    n_options = len(starts) - 1

    # This is a counting sort. While it runs, `firsts[item + 1]` is where the item's next goes.
    for item in entries:
        firsts[item + 2] += 1
    for item in range(n_items):
        firsts[item + 2] += firsts[item + 1]
    for option in range(n_options):
        for at in range(starts[option], starts[option + 1]):
            item = entries[at]
            holders[firsts[item + 1]] = option
            firsts[item + 1] += 1

    for item in range(n_items):
        n_holders = firsts[item + 1] - firsts[item]
        n_sampled = min(n_holders, _SAMPLE)
        # Each item counts its meetings up from a higher base, so that none need be cleared.
        base = item * _SAMPLE
        neighbours = 0  # The other items in the sampled options, with repeats.
        overlaps = 0  # The other items that two sampled options share, over all pairs of them.
        for k in range(n_sampled):
            option = holders[firsts[item] + k * n_holders // n_sampled]
            for at in range(starts[option], starts[option + 1]):
                other = entries[at]
                meetings[other] = max(meetings[other], base) + 1
                is_everywhere = firsts[other + 1] - firsts[other] == n_options
                if other != item and not is_everywhere:
                    neighbours += 1
                    overlaps += meetings[other] - base - 1
        if neighbours:
            # The first term is for two different options, and the second for the same one twice.
            pairs = max(n_sampled * (n_sampled - 1) // 2, 1)
            closeness[item] = overlaps / pairs + neighbours / (n_sampled * n_holders)
        else:
            closeness[item] = CLOSE


def weigh(starts: Ints, entries: Ints, by_item: ItemIndex, high: Ints, rounds: int) -> None:
    """Scale each option's chance to its most overbooked item, `rounds` times. Then fill `totals`.

    Otherwise a long tile with few copies would count for as much as the many small ones beside it.
    """
    chances = by_item.chances
    totals = by_item.totals
    for done in range(rounds + 1):
        for item in range(len(totals)):
            totals[item] = 0.0
        for option in range(len(chances)):
            for at in range(starts[option], starts[option + 1]):
                totals[entries[at]] += chances[option]
        if done == rounds:
            break

        # Until the next round, `totals` holds the factor that would make each item exactly full.
        for item in range(len(totals)):
            if totals[item] > 0:
                totals[item] = high[item] / totals[item]
        for option in range(len(chances)):
            least_factor = math.inf
            for at in range(starts[option], starts[option + 1]):
                least_factor = min(least_factor, totals[entries[at]])
            chances[option] *= least_factor
