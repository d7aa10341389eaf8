"""Operations on 64-bit words, for the kernels.

Every integer in a kernel is an `int64`, since numba turns a mix of signed and unsigned into a
float. These are the few operations that must treat such a word as plain bits.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .compiler import inlined

_WORD = types.int64
_Unary = Callable[[Any], int]
_Binary = Callable[[Any, Any], int]
WORD_BITS = 63  # One short of a word, so that no shift is by 64 and no sum reaches the sign.


def unary(emit: Callable[[Any, Any], Any], takes: Any = _WORD, gives: Any = _WORD) -> Any:
    """An operation for kernels, from a function that emits LLVM's code for it."""
    return intrinsic(lambda _, x: (gives(takes), lambda _, code, __, args: emit(code, *args)))


def binary(emit: Callable[[Any, Any, Any], Any], takes: Any = _WORD, gives: Any = _WORD) -> Any:
    signature = gives(takes, takes)
    return intrinsic(lambda _, x, y: (signature, lambda _, code, __, args: emit(code, *args)))


lowest: _Unary = unary(lambda code, x: code.cttz(x, ir.IntType(1)(1)))
"""The index of the lowest set bit of a word that is not zero."""

without_lowest: _Unary = unary(lambda code, x: code.and_(x, code.sub(x, x.type(1))))

ones: _Unary = unary(lambda code, x: code.ctpop(x))
"""How many bits are set."""

_bit_length: _Unary = unary(lambda code, x: code.sub(x.type(64), code.ctlz(x, ir.IntType(1)(0))))

shifted: _Binary = binary(lambda code, x, places: code.lshr(x, places))
"""A shift to the right by 0 to 63 places that brings in zeros."""

times: _Binary = binary(lambda code, x, y: code.mul(x, y))
"""A product that wraps, for hashing."""

ix: _Unary = unary(lambda _, x: x, gives=types.uint64)
"""An index that is never negative, which spares numba's test for counting from the end."""


@inlined
def mixed(digest: int, word: int) -> int:
    """A hash with one more word in it. Its top bits are the best."""
    product = times(digest ^ word, 0x2545F4914F6CDD1D)
    return times(product ^ shifted(product, 29), 0x5851F42D4C957F2D)


@inlined
def counter_width(most: int) -> int:
    """The bits of a counter that can be started so that `most` additions reach its top bit."""
    return _bit_length(max(most - 1, 0)) + 1
