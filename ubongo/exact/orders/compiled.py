"""Runs the steps of `item_index.py` and `trial.py` as kernels. This module imports numba."""

from __future__ import annotations

from collections.abc import Callable
from inspect import getmembers, isfunction
from typing import Any

from ubongo.base.arrays import Ints
from ubongo.exact.jit.compiler import FloatsOut, IntsOut, Kernel, inlined

from . import item_index, trial
from .item_index import ItemIndex
from .runner import Runner
from .trial import Trial

# Kernels may call any function of these modules, as if it had been declared `@inlined`.
for _module in (item_index, trial):
    for _, _step in getmembers(_module, isfunction):
        if _step.__module__ == _module.__name__:
            inlined(_step)


@Kernel
def index(
    starts: Ints, entries: Ints, by_item: ItemIndex, meetings: IntsOut, closeness: FloatsOut
) -> None:
    item_index.index(starts, entries, by_item, meetings, closeness)


@Kernel
def weigh(starts: Ints, entries: Ints, by_item: ItemIndex, high: Ints, rounds: int) -> None:
    item_index.weigh(starts, entries, by_item, high, rounds)


@Kernel
def arrange(
    starts: Ints,
    entries: Ints,
    by_item: ItemIndex,
    roles: Ints,
    sequence: Ints,
    n_kept: int,
    seed: int,
    arrays: Trial,
) -> bool:
    return trial.arrange(starts, entries, by_item, roles, sequence, n_kept, seed, arrays)


@Kernel
def smooth(
    starts: Ints, entries: Ints, by_item: ItemIndex, roles: Ints, slope: FloatsOut, sums: FloatsOut
) -> None:
    trial.smooth(starts, entries, by_item, roles, slope, sums)


_KERNELS: dict[Callable[..., Any], Kernel[Any, Any]] = {
    item_index.index: index,
    item_index.weigh: weigh,
    trial.arrange: arrange,
    trial.smooth: smooth,
}


class CompiledRunner(Runner):
    slowness = 1

    def run(self, step: Callable[..., Any], starts: Ints, *others: Any) -> Any:
        self.control.check()
        return _KERNELS[step].load(self.control)(starts, *others)
