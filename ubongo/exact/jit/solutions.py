"""How a kernel hands over the solutions of one turn."""

import numpy as np

from ubongo.base.arrays import Rows
from ubongo.exact.work import Goal

_BUFFER_WORDS = 2**15


def solution_buffer(depth: int, goal: Goal) -> Rows:
    """Room for solutions of up to `depth` options. A row is a length, then option numbers."""
    rows = min(_BUFFER_WORDS // (depth + 1) + 1, goal.limit or _BUFFER_WORDS)
    return np.empty((rows * goal.listing, depth + 1), np.int64)


def unpack(rows: Rows) -> list[Rows]:
    """The solutions in the filled rows of a buffer, as one array for each length."""
    if len(rows) < 2:  # As in most turns. This is several times as fast.
        return [row[np.newaxis, 1 : row[0] + 1].copy() for row in rows]
    lengths = rows[:, 0]
    return [rows[lengths == length, 1 : length + 1] for length in sorted(set(lengths.tolist()))]
