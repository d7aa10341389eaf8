"""Vectors for the kernels. A vector is `LANES` words, and an operation works on all of them.

    | lane 0 | lane 1 | ... | lane 7 |      each lane is a word of 64 bits

LLVM turns each operation into the widest instructions that the processor has, or into plain ones.
The first half of this file emits LLVM's code. The second half lists the operations.
"""

from collections.abc import Callable
from typing import Any, NewType

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from ubongo.base.arrays import Ints

from .bit_sets import LANES
from .bits import binary, unary

Vector = NewType("Vector", object)

_WORD_BYTES = 8
_LLVM_WORD = ir.IntType(64)
_LLVM_VECTOR = ir.VectorType(_LLVM_WORD, LANES)


class _VectorType(types.Type):  # type: ignore[misc]
    """The type that numba gives to a vector."""


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    """Tells numba to hold a vector as one of LLVM's."""

    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _LLVM_VECTOR)


_VECTOR = _VectorType("ubongo_vector")


def aligned(words: int) -> Ints:
    """Return an empty array that begins a cache line. A vector across two lines loads slowly."""
    array = np.empty(words + LANES, np.int64)
    address, _ = array.__array_interface__["data"]
    skipped = -(address // _WORD_BYTES) % LANES
    return array[skipped : skipped + words]


def _emit_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Emit a pointer to the vector at `array[at]`, where those are the first two arguments."""
    array, at = arguments[:2]
    array_type = signature.args[0]
    first_word = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(first_word, [at]), _LLVM_VECTOR.as_pointer())


def _emit_bounds_check(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    """Emit a check that the vector at `array[at]` is inside it, if numba's own checks are on."""
    if context.enable_boundscheck:
        array, at = arguments[:2]
        size = context.make_array(signature.args[0])(context, builder, array).nitems
        cgutils.do_boundscheck(context, builder, at, size)
        cgutils.do_boundscheck(context, builder, builder.add(at, at.type(LANES - 1)), size)


def _load(typing_context: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _emit_bounds_check(context, builder, signature, arguments)
        address = _emit_address(context, builder, signature, arguments)
        return builder.load(address, align=_WORD_BYTES)

    return _VECTOR(array, types.int64), generate


def _store(typing_context: Any, array: Any, at: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        _emit_bounds_check(context, builder, signature, arguments)
        address = _emit_address(context, builder, signature, arguments)
        builder.store(arguments[-1], address, align=_WORD_BYTES)

    return types.void(array, types.int64, _VECTOR), generate


def _prefetch(typing_context: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _emit_address(context, builder, signature, arguments)
        address = builder.bitcast(address, cgutils.voidptr_t)
        to_read = cgutils.int32_t(0)
        into_every_cache = cgutils.int32_t(3)
        as_data = cgutils.int32_t(1)
        values = [address, to_read, into_every_cache, as_data]
        function_type = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], function_type)
        builder.call(function, values)

    return types.void(array, types.int64), generate


def _emit_call(builder: Any, name: str, result_type: Any, *vectors: Any) -> Any:
    """Emit a call of one of LLVM's own functions on vectors."""
    function_type = ir.FunctionType(result_type, [vector.type for vector in vectors])
    full_name = f"llvm.{name}.v{LANES}i64"
    function = cgutils.get_or_insert_function(builder.module, function_type, full_name)
    return builder.call(function, vectors)


def _emit_spread(builder: Any, word: Any) -> Any:
    in_lane_zero = builder.insert_element(_LLVM_VECTOR(None), word, _LLVM_WORD(0))
    all_from_lane_zero = ir.VectorType(ir.IntType(32), LANES)(None)
    return builder.shuffle_vector(in_lane_zero, in_lane_zero, all_from_lane_zero)


def _emit_comparison(builder: Any, operator: str, a: Any, b: Any) -> Any:
    """Emit a word whose bit k says whether the comparison holds in lane k."""
    truths = builder.icmp_signed(operator, a, b)
    return builder.zext(builder.bitcast(truths, ir.IntType(LANES)), _LLVM_WORD)


def _emit_comparison_with_zero(builder: Any, operator: str, a: Any) -> Any:
    return _emit_comparison(builder, operator, a, _LLVM_VECTOR(None))


def _lane_by_lane(emit: Callable[[Any, Any, Any], Any]) -> Callable[[Vector, Vector], Vector]:
    """Make an operation that takes two vectors and gives a third."""
    operation: Callable[[Vector, Vector], Vector] = binary(emit, _VECTOR, _VECTOR)
    return operation


def _summary(emit: Callable[[Any, Any], Any]) -> Callable[[Vector], int]:
    """Make an operation that takes a vector and gives a word."""
    operation: Callable[[Vector], int] = unary(emit, _VECTOR, types.int64)
    return operation


# These operations move words between memory and vectors. They check no bounds.

load: Callable[[Ints, int], Vector] = intrinsic(_load)
"""`load(array, at)` is the vector `array[at : at + LANES]`."""

store: Callable[[Ints, int, Vector], None] = intrinsic(_store)
"""`store(array, at, vector)` sets `array[at : at + LANES]`."""

prefetch: Callable[[Ints, int], None] = intrinsic(_prefetch)
"""`prefetch(array, at)` hints that `array[at]` will soon be needed. Any `at` is safe."""

spread: Callable[[int], Vector] = unary(_emit_spread, types.int64, _VECTOR)
"""A vector with the same word in every lane."""

# These operations work in each lane on its own.

both = _lane_by_lane(lambda builder, a, b: builder.and_(a, b))
either = _lane_by_lane(lambda builder, a, b: builder.or_(a, b))
differing = _lane_by_lane(lambda builder, a, b: builder.xor(a, b))
without = _lane_by_lane(lambda builder, a, b: builder.and_(a, builder.not_(b)))
plus = _lane_by_lane(lambda builder, a, b: builder.add(a, b))
lesser = _lane_by_lane(lambda builder, a, b: _emit_call(builder, "smin", _LLVM_VECTOR, a, b))
shifted_left = _lane_by_lane(lambda builder, a, places: builder.shl(a, places))
shifted_right = _lane_by_lane(lambda builder, a, places: builder.lshr(a, places))

ones: Callable[[Vector], Vector] = unary(
    lambda builder, a: _emit_call(builder, "ctpop", _LLVM_VECTOR, a), _VECTOR, _VECTOR
)
"""In each lane, the number of bits that are set."""

# These operations sum up all the lanes in one word.

least_lane = _summary(lambda builder, a: _emit_call(builder, "vector.reduce.smin", _LLVM_WORD, a))
"""The least word of a vector."""

any_bit = _summary(lambda builder, a: _emit_call(builder, "vector.reduce.or", _LLVM_WORD, a))
"""The OR of a vector's words, which is true if any bit is set."""

zeros = _summary(lambda builder, a: _emit_comparison_with_zero(builder, "==", a))
"""A word whose bit k is set if lane k is zero."""

nonzeros = _summary(lambda builder, a: _emit_comparison_with_zero(builder, "!=", a))
"""A word whose bit k is set if lane k is not zero."""

below: Callable[[Vector, Vector], int] = binary(
    lambda builder, a, b: _emit_comparison(builder, "<", a, b), _VECTOR, types.int64
)
"""A word whose bit k is set if lane k of the first vector is less than that of the second."""
