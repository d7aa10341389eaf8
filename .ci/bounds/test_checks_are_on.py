"""The bounds checks reach code that is compiled as our kernels are. Without them, this fails."""

from __future__ import annotations

import numpy as np
import pytest

from ubongo import Control
from ubongo.base.arrays import Ints
from ubongo.exact.jit import lanes
from ubongo.exact.jit.compiler import Kernel, inlined, shared


@inlined
def inlined_read(numbers, index):
    return numbers[index]


@shared
def shared_read(numbers, index):
    return numbers[index]


@Kernel
def read_directly(numbers: Ints, index: int) -> int:
    return numbers[index]


@Kernel
def read_in_an_inlined_step(numbers: Ints, index: int) -> int:
    return inlined_read(numbers, index)


@Kernel
def read_in_a_shared_step(numbers: Ints, index: int) -> int:
    return shared_read(numbers, index)


@pytest.mark.parametrize("kernel", [read_directly, read_in_an_inlined_step, read_in_a_shared_step])
def test_a_read_past_the_end_raises(kernel):
    numbers = np.arange(10, 20, dtype=np.int64)[:3]  # An unchecked read stays in our own memory.
    read = kernel.load(Control())
    assert read(numbers, 2) == 12
    with pytest.raises(IndexError):
        read(numbers, 3)


@Kernel
def read_a_vector(numbers: Ints, index: int) -> int:
    return lanes.nonzeros(lanes.load(numbers, index))


def test_a_vector_that_ends_past_the_end_raises():
    read = read_a_vector.load(Control())
    numbers = np.zeros(10, np.int64)
    assert read(numbers, 2) == 0
    with pytest.raises(IndexError):
        read(numbers, 3)
