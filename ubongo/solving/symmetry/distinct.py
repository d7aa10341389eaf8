"""Counts and lists covers up to symmetry. The covers that are images of each other are an *orbit*.

The count comes from Burnside's lemma, so no cover has to be listed: the number of orbits is the
mean, over the symmetries, of the number of covers that each leaves unchanged, or *fixes*.

For example, dominoes cover a box of 2 by 3 cells in three ways: |||, |= and =|. The identity and
the mirror that swaps top and bottom fix all three. The other mirror and the half turn fix only the
first. So there are (3 + 3 + 1 + 1) / 4 = 2 orbits.
"""

from __future__ import annotations

import numpy as np

from ubongo.base import checks
from ubongo.base.arrays import Rows, mixed, scrambled
from ubongo.base.control import Control
from ubongo.base.errors import InvalidValue
from ubongo.exact import search
from ubongo.exact.backends.engine import Engine
from ubongo.exact.parallel.counting import Sharing
from ubongo.exact.problem.exact_cover import ExactCover

from .fixed import problems_of_fixed_covers
from .group import Group


def check_sameness(distinct: bool, mirrors: bool) -> None:
    """Refuse bad values of the two arguments that say which covers count as one."""
    checks.flag(distinct, "distinct")
    if checks.flag(mirrors, "mirrors") and not distinct:
        raise InvalidValue("mirrors needs distinct=True, as it only adds to the symmetries")


def count_orbits(
    problem: ExactCover,
    group: Group,
    planner: search.Planner | None,
    engine: Engine,
    control: Control,
    limit: int | None,
    sharing: Sharing,
) -> int:
    """Return the number of orbits of a puzzle's covers. The `planner` is for counting them all.

    If there are at least `limit` orbits, the result may be any number from `limit` up.
    """
    # No orbit is larger than the group, so this many covers are sure to make `limit` orbits.
    enough = None if limit is None else limit * len(group)
    covers = search.count(problem, engine, control, enough, planner, sharing)
    if covers == 0:
        return 0
    if enough is not None and covers >= enough:
        return covers // len(group)

    total_fixed = covers  # The identity fixes every cover.
    _identity_class, *other_classes = group.conjugacy_classes()
    for members in other_classes:
        # The members of a class fix equally many covers, so only the first one's are counted.
        for smaller in problems_of_fixed_covers(members[0], problem, group, control):
            total_fixed += len(members) * search.count(smaller, engine, control, sharing=sharing)
    return total_fixed // len(group)


def chosen_of_orbits(found: search.Found, group: Group) -> Rows:
    """Return the chosen covers among those that `found` stands for, as sorted rows of options.

    Each orbit has one *chosen* cover, which is the one with the least checksum, and among those the
    least row. The checksum spreads the chosen covers evenly through any search. If the choice were
    simply the least row, a search might meet none for years.
    """
    unsorted = [group.images(element)[found.rows] for element in range(len(group))]
    images = np.sort(unsorted, axis=2)  # (elements, covers, options in a cover)
    sums = scrambled(len(group.encoding.kinds))[images].sum(axis=2)  # (elements, covers)
    # Covers that differ in a few tiles have sums that are near, and would all be passed over alike.
    checksums = mixed(sums.view(np.uint64)).view(np.int64)

    # The images of each cover are compared by one criterion after another: the checksum, the first
    # option, the second option and so on. Each time, only those with the least value stay in.
    is_chosen = np.ones(checksums.shape, bool)
    for criterion in (checksums, *images.transpose(2, 0, 1)):
        least = np.where(is_chosen, criterion, np.iinfo(np.int64).max).min(axis=0)
        is_chosen &= criterion == least

    elements = list(found.images)  # The rows stand only for their images under these.
    chosen: Rows = images[elements][is_chosen[elements]]
    return chosen
