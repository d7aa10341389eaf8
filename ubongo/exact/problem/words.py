"""The words of a large text, without a Python object for each."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ubongo.base import limits

_WIDE_SPACES = [char for char in map(chr, range(0x80, 0x3001)) if char.isspace()]
_COMPARED = 64  # bytes of a word
_PADDING = np.array([2**64 - 256**size for size in range(9)], np.uint64)  # UTF-8 has no byte 255.


class Words(NamedTuple):
    """Word k of the text is `spellings[numbers[k]]`, and line i has `sizes[i]` words."""

    spellings: list[str]  # In order of first use. A few may come more than once.
    numbers: NDArray[np.intp]
    sizes: NDArray[np.intp]


def split(text: str, what: str) -> Words:
    """The words that `str.split` gives. They are called `what`, if there are too many."""
    for space in _WIDE_SPACES:
        text = text.replace(space, " ")
    data = b" %b\n%8b" % (text.encode(errors="surrogatepass"), b"")
    codes = np.frombuffer(data, np.uint8)
    is_space = (codes - 9 < 5) | (codes - 28 < 5)
    is_edge = is_space[1:] != is_space[:-1]
    limits.at_most(int(np.count_nonzero(is_edge)) // 2, limits.ENTRIES, what)
    starts, ends = (np.flatnonzero(is_edge).reshape(-1, 2) + 1).T.copy()
    first = _first_alike(data, starts, ends - starts)
    is_new = first == np.arange(len(first))
    new = codes[np.append(False, is_new).repeat(np.diff(starts, prepend=0, append=len(codes)))]
    spellings = new.tobytes().decode(errors="surrogatepass").split()
    sizes = np.diff(starts.searchsorted(np.flatnonzero(codes == 10)), prepend=0)
    return Words(spellings, is_new.cumsum(dtype=np.intp)[first] - 1, sizes)


def _first_alike(
    data: bytes, starts: NDArray[np.intp], sizes: NDArray[np.intp]
) -> NDArray[np.intp]:
    """For each word, the first that equals it; or itself, if it is long or its hash collides."""
    eights = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    parts, hashes = [], np.zeros(len(starts), np.uint64)
    for at in range(0, min(sizes.max(initial=0), _COMPARED), 8):
        parts.append(
            eights[starts + np.minimum(sizes, at)] | _PADDING.take(sizes - at, mode="clip")
        )
        hashes = (hashes ^ hashes >> 32 ^ parts[-1]) * np.uint64(0x9E3779B97F4A7C15)
    own, slots, table = (
        np.arange(len(starts)),
        (hashes >> 47).astype(np.intp),
        np.empty(2**17, np.intp),
    )
    table[slots[::-1]] = own[::-1]
    first, is_apart = table[slots], sizes >= _COMPARED
    for part in parts:
        is_apart |= part[first] != part
    return np.where(is_apart, own, first)
