"""Operations on 64-bit words, for the kernels.

Every integer in a kernel is an `int64`, since numba turns a mix of signed and unsigned into a
float. These are the few operations that must treat such a word as plain bits.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .compiler import inlined

WORD_BITS = 63  # One short of a word, so that no shift is by 64 and no sum reaches the sign.


def _unary(emit: Callable[[Any, Any], Any], result: Any = types.int64) -> Callable[[Any], int]:
    def typed(context: Any, word: Any) -> Any:
        return result(types.int64), lambda _, builder, __, args: emit(builder, *args)

    return cast(Callable[[Any], int], intrinsic(typed))


def _binary(emit: Callable[[Any, Any, Any], Any]) -> Callable[[Any, Any], int]:
    def typed(context: Any, a: Any, b: Any) -> Any:
        signature = types.int64(types.int64, types.int64)
        return signature, lambda _, builder, __, args: emit(builder, *args)

    return cast(Callable[[Any, Any], int], intrinsic(typed))


lowest = _unary(lambda code, x: code.cttz(x, ir.IntType(1)(1)))
"""The index of the lowest set bit of a word that is not zero."""

without_lowest = _unary(lambda code, x: code.and_(x, code.sub(x, x.type(1))))

ones = _unary(lambda code, x: code.ctpop(x))
"""How many bits are set."""

_bit_length = _unary(lambda code, x: code.sub(x.type(64), code.ctlz(x, ir.IntType(1)(0))))

shifted = _binary(lambda code, x, places: code.lshr(x, places))
"""A shift to the right by 0 to 63 places that brings in zeros."""

times = _binary(lambda code, x, y: code.mul(x, y))
"""A product that wraps, for hashing."""

ix = _unary(lambda _, x: x, types.uint64)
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
