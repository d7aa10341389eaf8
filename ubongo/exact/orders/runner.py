"""Runs the steps of `item_index.py` and `trial.py` as plain Python, where no kernel is at hand.

Those steps are written in the part of Python that numba takes, but do not import it. `compiled.py`
makes kernels of the same code, so both sweeps have the same orders to choose from.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.base.control import Control

_READS_PER_CHECK = 1024


class Runner:
    """Runs steps for one call of the library, and stops them at that call's time limit."""

    slowness: ClassVar[int] = 150  # A step takes so many times as long as it does in a kernel.

    def __init__(self, control: Control) -> None:
        self.control = control

    def run(self, step: Callable[..., Any], starts: Ints, *others: Any) -> Any:
        """Run a step, whose first argument is always a problem's `starts`. Return its result."""
        return step(_Watched(starts, self.control), *map(_viewed, others))


class _Watched:
    """An array that checks a `Control` as it is read. Each long loop of a step reads `starts`."""

    def __init__(self, array: Ints, control: Control) -> None:
        self._view = _viewed(array)
        self._control = control
        self._reads = 0

    def __len__(self) -> int:
        return len(self._view)

    def __getitem__(self, place: int) -> Any:
        if self._reads % _READS_PER_CHECK == 0:
            self._control.check()
        self._reads += 1
        return self._view[place]


def _viewed(value: Any) -> Any:
    """An argument with a view in place of each array. A view's numbers are Python's, and faster."""
    if isinstance(value, np.ndarray):
        return value.data
    if isinstance(value, tuple):
        return type(value)(*map(_viewed, value))
    return value
