"""The arrays and lists that the layers pass to each other."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .control import Control
from .errors import InvalidValue
from .wording import brief

Ints: TypeAlias = NDArray[np.int64]
Rows: TypeAlias = Ints  # With two dimensions.
Flags: TypeAlias = NDArray[np.bool_]
T = TypeVar("T")
Kind = TypeVar("Kind", bound=np.generic)

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # This is 2**64 over the golden ratio, and is odd.
_HALF_A_WORD = np.uint64(32)


def as_bits(matrix: ArrayLike, dimensions: Sequence[int]) -> Flags:
    """A matrix of zeros and ones from outside, checked."""
    try:
        array = np.asarray(matrix)
    except ValueError:
        raise InvalidValue("the rows of the matrix differ in length") from None
    if array.shape == (0,):
        array = array.reshape(0, 0)
    if array.ndim not in dimensions:
        wanted = " or ".join(map(str, dimensions))
        raise InvalidValue(f"the matrix must have {wanted} dimensions, not {array.ndim}")
    ones: Flags = array == 1
    wrong = ~ones & (array != 0)
    if wrong.any():
        at = tuple(map(int, np.unravel_index(wrong.argmax(), array.shape)))
        found = brief(array.item(at))
        raise InvalidValue(f"the matrix must hold only zeros and ones, but has {found} at {at}")
    return ones


def repeated(values: NDArray[Kind], times: Ints) -> NDArray[Kind]:
    """`np.repeat`, which refuses 64-bit counts where addresses have 32 bits, as in a browser."""
    return values.repeat(times.astype(np.intp, copy=False))


def joined(leaders: Ints, firsts: Ints, seconds: Ints, control: Control | None = None) -> Ints:
    """Join the set of each of `firsts` to that of the one beside it in `seconds`.

    The sets are of indices, and `leaders` has the least member of each index's set. So has the
    result. In a round, every set is hung from the least that it touches, so there are few rounds.
    """
    leaders = leaders.copy()
    while True:
        if control:
            control.check()
        ones = leaders[firsts]
        others = leaders[seconds]
        are_apart = ones != others
        if not are_apart.any():
            return leaders
        firsts = np.maximum(ones, others)[are_apart]
        seconds = np.minimum(ones, others)[are_apart]
        np.minimum.at(leaders, firsts, seconds)
        while not np.array_equal(leaders[leaders], leaders):
            leaders = leaders[leaders]


def mixed(numbers: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """A hash of each number. Numbers that are near each other get hashes that are not."""
    product = (numbers ^ numbers >> _HALF_A_WORD) * _GOLDEN
    return product ^ product >> _HALF_A_WORD


def scrambled(count: int, salt: int = 0) -> Ints:
    """So many numbers that look random, and are the same everywhere for the same `salt`.

    A thousand of them add up without overflow.
    """
    numbers = np.arange(salt * count + 1, (salt + 1) * count + 1, dtype=np.uint64)
    # This is Fibonacci hashing, twice. The top 53 bits are kept, which leaves room for the sums.
    for _ in range(2):
        numbers = (numbers ^ numbers >> np.uint64(31)) * _GOLDEN
    return (numbers >> np.uint64(11)).astype(np.int64)


def chunked(values: Iterable[T], size: int) -> Iterator[list[T]]:
    """The values in lists of this size, read only as they are needed."""
    iterator = iter(values)
    while chunk := list(islice(iterator, size)):
        yield chunk
