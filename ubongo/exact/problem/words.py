"""Splitting a large text into words, without making a Python object for each.

Only the distinct spellings become strings. To find them, the text's bytes are compared in chunks of
eight, each read as one 64-bit number.
"""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ubongo.base import limits
from ubongo.base.arrays import Flags

Indices: TypeAlias = NDArray[np.intp]

_LAST_SPACE = 0x3000  # No later character is white space.
_NON_ASCII_SPACES = [char for char in map(chr, range(0x80, _LAST_SPACE + 1)) if char.isspace()]

_CHUNK_BYTES = 8
# A word of so many bytes or more is never compared, so that one long word cannot slow all down.
_TOO_LONG = 64
# `_PADDING[n]` fills all but the first n bytes of a chunk with 255, which UTF-8 never has.
_PADDING = np.array([2**64 - 256**size for size in range(_CHUNK_BYTES + 1)], np.uint64)
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # This is 2**64 over the golden ratio.
_SLOT_BITS = 17  # A larger table would have fewer collisions, but would fit worse in the cache.


class Words(NamedTuple):
    """Word k of a text is `spellings[numbers[k]]`, and its line i has `line_sizes[i]` words.

    The spellings are in order of first use. A few may be listed more than once.
    """

    spellings: list[str]
    numbers: Indices
    line_sizes: Indices


def split_into_words(text: str, what: str) -> Words:
    """Return the words that `str.split` finds. If there are too many, they are called `what`."""
    for space in _NON_ASCII_SPACES:
        text = text.replace(space, " ")
    # The text gains space at both ends, with enough at its end to read a whole chunk anywhere.
    data = b"".join([b" ", text.encode(errors="surrogatepass"), b"\n", b" " * _CHUNK_BYTES])
    codes = np.frombuffer(data, np.uint8)

    is_space = _is_space(codes)
    is_before_an_edge = is_space[1:] != is_space[:-1]
    limits.at_most(int(np.count_nonzero(is_before_an_edge)) // 2, limits.ENTRIES, what)
    edges = np.flatnonzero(is_before_an_edge) + 1
    starts = edges[0::2].copy()  # The copy is contiguous, which makes its many uses faster.
    ends = edges[1::2]

    first_alike = _first_alike(data, starts, ends - starts)
    is_new = first_alike == np.arange(len(starts))
    numbers = is_new.cumsum(dtype=np.intp)[first_alike] - 1
    words_before_line_ends = starts.searchsorted(np.flatnonzero(codes == ord("\n")))
    line_sizes = np.diff(words_before_line_ends, prepend=0)
    return Words(_as_strings(codes, starts, is_new), numbers, line_sizes)


def _is_space(codes: NDArray[np.uint8]) -> Flags:
    """Return whether each byte is white space, which in ASCII is 9 to 13 and 28 to 32."""
    # A byte that goes below zero wraps round to a large one, so one comparison tests both ends.
    is_space: Flags = (codes - 9 < 5) | (codes - 28 < 5)
    return is_space


def _as_strings(codes: NDArray[np.uint8], starts: Indices, is_wanted: Flags) -> list[str]:
    """Return the wanted words, by keeping only their bytes and the spaces after them."""
    # The first stretch is the space before the first word. Each other runs up to the next word.
    stretch_sizes = np.diff(starts, prepend=0, append=len(codes))
    is_kept = np.append(False, is_wanted).repeat(stretch_sizes)
    kept_bytes: bytes = codes[is_kept].tobytes()
    return kept_bytes.decode(errors="surrogatepass").split()


def _first_alike(data: bytes, starts: Indices, sizes: Indices) -> Indices:
    """Return, for each word, the index of the first word that equals it.

    A word gets its own index instead if it is too long, or if another spelling took its slot in the
    hash table first. That only makes its spelling be listed again.
    """
    chunk_at = np.ndarray(len(data) - _CHUNK_BYTES + 1, "<u8", data, strides=(1,))
    chunks = []  # These are every word's first chunk, every word's second chunk, and so on.
    hashes = np.zeros(len(starts), np.uint64)
    for offset in range(0, min(sizes.max(initial=0), _TOO_LONG), _CHUNK_BYTES):
        padding = _PADDING.take(sizes - offset, mode="clip")
        chunk = chunk_at[starts + np.minimum(sizes, offset)] | padding
        chunks.append(chunk)
        hashes = (hashes ^ (hashes >> 32) ^ chunk) * _HASH_MULTIPLIER

    indices = np.arange(len(starts))
    slots = (hashes >> (64 - _SLOT_BITS)).astype(np.intp)
    table = np.empty(2**_SLOT_BITS, np.intp)
    # The words are written backwards, so that each slot is left with its first word.
    table[slots[::-1]] = indices[::-1]
    candidates = table[slots]

    stands_alone = sizes >= _TOO_LONG
    for chunk in chunks:
        stands_alone |= chunk[candidates] != chunk
    return np.where(stands_alone, indices, candidates)
