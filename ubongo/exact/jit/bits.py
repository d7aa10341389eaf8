"""Operations on 64-bit words, for the kernels. They cannot be called from plain Python.

Every integer in a kernel is an `int64`, since numba turns a mix of signed and unsigned into a
float. These are the few operations that must treat such a word as plain bits. Each is written as
LLVM's instructions for it, which `builder` emits.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .compiler import inlined

# Fields are packed into this many bits of a word, so that no shift is by 64 and no sum reaches
# the sign.
WORD_BITS = 63

_WORD = types.int64
_Unary = Callable[[Any], int]
_Binary = Callable[[Any, Any], int]


def unary(emit: Callable[[Any, Any], Any], takes: Any = _WORD, gives: Any = _WORD) -> Any:
    """Make an operation on one value, from `emit(builder, x)`, which emits LLVM's code for it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit(builder, *arguments)

    def operation(typing_context: Any, x: Any) -> Any:
        return gives(takes), generate

    return intrinsic(operation)


def binary(emit: Callable[[Any, Any, Any], Any], takes: Any = _WORD, gives: Any = _WORD) -> Any:
    """Make an operation on two values of one type, from `emit(builder, x, y)`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit(builder, *arguments)

    def operation(typing_context: Any, x: Any, y: Any) -> Any:
        return gives(takes, takes), generate

    return intrinsic(operation)


def _emit_lowest(builder: Any, word: Any) -> Any:
    is_never_zero = ir.IntType(1)(True)
    return builder.cttz(word, is_never_zero)


def _emit_without_lowest(builder: Any, word: Any) -> Any:
    one_less = builder.sub(word, word.type(1))
    return builder.and_(word, one_less)


def _emit_bit_length(builder: Any, word: Any) -> Any:
    is_never_zero = ir.IntType(1)(False)
    leading_zeros = builder.ctlz(word, is_never_zero)
    return builder.sub(word.type(64), leading_zeros)


lowest: _Unary = unary(_emit_lowest)
"""The index of the lowest set bit of a word that is not zero."""

without_lowest: _Unary = unary(_emit_without_lowest)
"""A word with its lowest set bit cleared."""

ones: _Unary = unary(lambda builder, word: builder.ctpop(word))
"""The number of bits that are set in a word."""

_bit_length: _Unary = unary(_emit_bit_length)

shifted: _Binary = binary(lambda builder, word, places: builder.lshr(word, places))
"""A word shifted to the right by 0 to 63 places. Unlike `>>`, it brings in zeros."""

times: _Binary = binary(lambda builder, x, y: builder.mul(x, y))
"""A product that wraps around, for hashing."""

ix: _Unary = unary(lambda builder, index: index, gives=types.uint64)
"""An index that is never negative: `array[ix(k)]` is `array[k]`, and a little faster.

It spares numba's test for an index that counts from the end. Do no arithmetic on the result.
"""


@inlined
def mixed(digest: int, word: int) -> int:
    """Return a hash with one more word mixed into it. Its top bits are the best."""
    product = times(digest ^ word, 0x2545F4914F6CDD1D)
    return times(product ^ shifted(product, 29), 0x5851F42D4C957F2D)


@inlined
def counter_width(most: int) -> int:
    """Return the bits of a counter that can be started so that `most` additions set its top bit."""
    return _bit_length(max(most - 1, 0)) + 1
