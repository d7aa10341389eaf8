"""Makes a diagram from a list of the solutions, for a problem that is too wide to sweep.

A solid puzzle has no narrow frontier, but often has few covers. Sorted, they share their beginnings
as the words of a dictionary do, and that tree is a diagram too.
"""

from __future__ import annotations

from contextlib import closing

import numpy as np

from ubongo.base import limits
from ubongo.base.arrays import Rows
from ubongo.base.control import Control
from ubongo.exact import search
from ubongo.exact.backends.engine import Engine
from ubongo.exact.metering import OutOfWork, metered
from ubongo.exact.problem.exact_cover import has_free_options
from ubongo.exact.subject import Subject
from ubongo.exact.work import TARGET_BITS, WORK_IN_A_SECOND

from .diagram import Diagram, Level, too_large

# A refusal should come soon, so the listing gets only this much work. It ends sooner still if it
# expects so many times as much.
_TO_LIST = 5 * WORK_IN_A_SECOND
_HOPELESS = 100
# The list is copied and sorted, so it has less room than a sweep's record has.
_MOST_MOVES = limits.DIAGRAM_MOVES // 4

_PAST_THE_END = -1  # This pads a solution that has fewer options than another.


def diagram_by_listing(subject: Subject, engine: Engine, control: Control) -> Diagram:
    """The diagram of a subject's solutions, if they are few and are soon listed."""
    problem = subject.problem
    room = limits.DIAGRAM_MOVES
    if has_free_options(problem):  # One solution might be the beginning of another.
        raise too_large(room)
    batches = []
    n_moves = 0
    hurried = metered(engine, _TO_LIST, _HOPELESS)
    try:
        with closing(search.listing(problem, hurried, control, None, subject.planner)) as listing:
            for found in listing:
                batches.append(np.sort(subject.spread(found)))
                n_moves += batches[-1].size
                if n_moves > _MOST_MOVES:
                    raise too_large(room)
    except OutOfWork:
        raise too_large(room) from None
    total = sum(map(len, batches))
    levels = _levels_of(_padded(batches), problem.n_options, control) if total else []
    return Diagram(levels, total, problem, np.arange(problem.n_options, dtype=np.int64), control)


def _padded(batches: list[Rows]) -> Rows:
    """All the solutions in one array."""
    width = max(rows.shape[1] for rows in batches)
    margins = [((0, 0), (0, width - rows.shape[1])) for rows in batches]
    pairs = zip(batches, margins, strict=True)
    return np.concatenate([np.pad(*pair, constant_values=_PAST_THE_END) for pair in pairs])


def _levels_of(solutions: Rows, n_options: int, control: Control) -> list[Level]:
    """A level for each place in a solution. A state is a beginning that some solutions share."""
    options = np.arange(n_options, dtype=np.int64)
    states = np.zeros(len(solutions), np.int64)  # By solution.
    levels = []
    for place, column in enumerate(solutions.T, 1):
        control.check()
        ways = column - _PAST_THE_END  # A solution that has ended takes way 0, and passes.
        tags, states = np.unique(states * (n_options + 1) + ways, return_inverse=True)
        is_last = place == solutions.shape[1]
        targets = 0 if is_last else np.arange(len(tags))
        levels.append(Level(options, tags << TARGET_BITS | targets))
    return levels
