"""How a kernel hands over the solutions of one slice: in the rows of a buffer.

    | length | option | option | ... | unused |

A kernel returns when the buffer is full. A search that only counts has a buffer with no rows.
"""

import numpy as np

from ubongo.base.arrays import Rows
from ubongo.exact.work import Goal

LENGTH = 0  # This column has the number of a solution's options, which follow it.

# A buffer has about this many words. A larger one would take fewer returns to Python, and more
# memory for each search.
_BUFFER_WORDS = 2**15


def solution_buffer(depth: int, goal: Goal) -> Rows:
    """Return an empty buffer for solutions of up to `depth` options."""
    width = depth + 1
    if not goal.listing:
        return np.empty((0, width), np.int64)
    rows = min(_BUFFER_WORDS // width + 1, goal.limit or _BUFFER_WORDS)
    return np.empty((rows, width), np.int64)


def unpack(rows: Rows) -> list[Rows]:
    """Return the solutions in the filled rows of a buffer, as one array for each length."""
    if len(rows) < 2:  # Most slices find one at most, and this way is several times as fast.
        return [row[np.newaxis, 1 : row[LENGTH] + 1].copy() for row in rows]
    lengths = rows[:, LENGTH]
    return [rows[lengths == length, 1 : length + 1] for length in sorted(set(lengths.tolist()))]
