"""A vector of words, for the kernels: one operation works on all of its lanes at once.

LLVM turns each into the widest instructions that the processor has, or into plain ones.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NewType

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from ubongo.base.arrays import Ints
from ubongo.exact.strategies.mrv.dense_problem import LANES as LANES

from .bits import binary, unary

Vector = NewType("Vector", object)

_Binary = Callable[[Vector, Vector], Vector]

_WORD = ir.IntType(64)
_LLVM_VECTOR = ir.VectorType(_WORD, LANES)


class _VectorType(types.Type):  # type: ignore[misc]
    pass


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _LLVM_VECTOR)


_VECTOR = _VectorType("ubongo_vector")
_binary = partial(binary, takes=_VECTOR, gives=_VECTOR)


def aligned(words: int) -> Ints:
    """An empty array that begins a cache line, for a vector across two loads slowly."""
    array = np.empty(words + LANES, np.int64)
    address, _ = array.__array_interface__["data"]
    return array[-(address // 8) % LANES :][:words]


def _address(context: Any, code: Any, signature: Any, array: Any, at: Any, *_: Any) -> Any:
    data = context.make_array(signature.args[0])(context, code, array).data
    return code.bitcast(code.gep(data, [at]), _LLVM_VECTOR.as_pointer())


def _load(_: Any, array: Any, at: Any) -> Any:
    def emit(context: Any, code: Any, signature: Any, args: Any) -> Any:
        return code.load(_address(context, code, signature, *args), align=8)

    return _VECTOR(array, types.int64), emit


def _store(_: Any, array: Any, at: Any, vector: Any) -> Any:
    def emit(context: Any, code: Any, signature: Any, args: Any) -> None:
        code.store(args[-1], _address(context, code, signature, *args), align=8)

    return types.void(array, types.int64, _VECTOR), emit


def _prefetch(_: Any, array: Any, at: Any) -> Any:
    def emit(context: Any, code: Any, signature: Any, args: Any) -> None:
        address = code.bitcast(_address(context, code, signature, *args), cgutils.voidptr_t)
        how = [cgutils.int32_t(n) for n in (0, 3, 1)]  # To read, into every cache, as data.
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(n.type for n in how)])
        function = code.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        code.call(function, [address, *how])

    return types.void(array, types.int64), emit


def _call(code: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    function = cgutils.get_or_insert_function(code.module, kind, f"llvm.{name}.v{LANES}i64")
    return code.call(function, values)


def _spread(code: Any, word: Any) -> Any:
    first = code.insert_element(_LLVM_VECTOR(None), word, _WORD(0))
    return code.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


load: Callable[[Ints, int], Vector] = intrinsic(_load)
"""`array[at : at + LANES]`."""

store: Callable[[Ints, int, Vector], None] = intrinsic(_store)

prefetch: Callable[[Ints, int], None] = intrinsic(_prefetch)
"""A hint that `array[at]` will soon be needed. Any `at` is safe."""

spread: Callable[[int], Vector] = unary(_spread, types.int64, _VECTOR)
"""A word in every lane."""

least_lane: Callable[[Vector], int] = unary(
    lambda code, a: _call(code, "vector.reduce.smin", _WORD, a), _VECTOR, types.int64
)

any_bit: Callable[[Vector], int] = unary(
    lambda code, a: _call(code, "vector.reduce.or", _WORD, a), _VECTOR, types.int64
)


def _flags(code: Any, test: str, a: Any, b: Any) -> Any:
    return code.zext(code.bitcast(code.icmp_signed(test, a, b), ir.IntType(LANES)), _WORD)


below = _binary(lambda code, a, b: _flags(code, "<", a, b), gives=types.int64)  # A bit for a lane.
zeros: Callable[[Vector], int] = unary(
    lambda code, a: _flags(code, "==", a, _LLVM_VECTOR(None)), _VECTOR, types.int64
)
filled: Callable[[Vector], int] = unary(
    lambda code, a: _flags(code, "!=", a, _LLVM_VECTOR(None)), _VECTOR, types.int64
)
both: _Binary = _binary(lambda code, a, b: code.and_(a, b))
either: _Binary = _binary(lambda code, a, b: code.or_(a, b))
differing = _binary(lambda code, a, b: code.xor(a, b))
plus: _Binary = _binary(lambda code, a, b: code.add(a, b))
lesser = _binary(lambda code, a, b: _call(code, "smin", _LLVM_VECTOR, a, b))
shifted_left = _binary(lambda code, a, b: code.shl(a, b))
shifted_right = _binary(lambda code, a, b: code.lshr(a, b))
without = _binary(lambda code, a, b: code.and_(a, code.not_(b)))
ones = unary(lambda code, a: _call(code, "ctpop", _LLVM_VECTOR, a), _VECTOR, _VECTOR)
"""In each lane, how many bits are set."""
