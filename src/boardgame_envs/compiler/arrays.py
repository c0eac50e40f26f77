"""Operations on C-ordered arrays, in a few instructions. Numba's own are general, and slow."""

from typing import Any

import numpy as np
from llvmlite import ir
from llvmlite.ir import IRBuilder, Value
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing.templates import Signature
from numba.extending import intrinsic

from boardgame_envs.authoring.kernel import compiled_as, kernel
from boardgame_envs.support.arrays import Array

_LINE = 64


def _span(
    context: BaseContext, builder: IRBuilder, kind: types.Array, value: Value
) -> tuple[Value, Value]:
    """An array's address, and its length in bytes."""
    assert kind.layout == "C"
    array = context.make_array(kind)(context, builder, value)
    size = cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    return builder.bitcast(array.data, cgutils.voidptr_t), builder.mul(array.nitems, size)


@intrinsic
def _cast(_context: Any, array: Any, dtype: Any) -> Any:
    result = array.copy(dtype=dtype.dtype, ndim=1)

    def build(context: BaseContext, builder: IRBuilder, _: Signature, args: list[Value]) -> Value:
        start, size = _span(context, builder, array, args[0])
        item = context.get_data_type(result.dtype)
        step = cgutils.intp_t(context.get_abi_sizeof(item))
        view = context.make_array(result)(context, builder)
        data, shape = builder.bitcast(start, item.as_pointer()), [builder.udiv(size, step)]
        context.populate_array(
            view, data=data, shape=shape, strides=[step], itemsize=step, meminfo=None
        )
        return view._getvalue()

    return result(array, dtype), build


@compiled_as(_cast)
def cast(array: Array, dtype: Any) -> Array:
    """The same bytes, as one row of `dtype`."""
    found: Array = array.reshape(-1).view(dtype)
    return found


@intrinsic
def _zero(_context: Any, array: Any) -> Any:
    def build(context: BaseContext, builder: IRBuilder, _: Signature, args: list[Value]) -> None:
        cgutils.memset(builder, *_span(context, builder, array, args[0]), 0)

    return types.void(array), build


@compiled_as(_zero)
def zero(array: Array) -> None:
    array.fill(0)


@intrinsic
def _copy(_context: Any, source: Any, out: Any) -> Any:
    def build(context: BaseContext, builder: IRBuilder, _: Signature, args: list[Value]) -> None:
        start, size = _span(context, builder, source, args[0])
        target = _span(context, builder, out, args[1])[0]
        cgutils.raw_memcpy(builder, target, start, size, 1)

    return types.void(source, out), build


@compiled_as(_copy)
def copy(source: Array, out: Array) -> None:
    """To the start of `out`, which must be long enough, of the same type, and elsewhere."""
    np.copyto(out[: len(source)], source)


@intrinsic
def _hint(_context: Any, array: Any, _offset: Any) -> Any:
    def build(context: BaseContext, builder: IRBuilder, _: Signature, args: list[Value]) -> None:
        word, start = ir.IntType(32), _span(context, builder, array, args[0])[0]
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], shape)
        to_read, into_every_cache, as_data = word(0), word(3), word(1)
        builder.call(prefetch, [builder.gep(start, [args[1]]), to_read, into_every_cache, as_data])

    return types.void(array, types.intp), build


@compiled_as(_hint)
def _touch(array: Array, offset: int) -> None:
    """Only a hint: it reads nothing, and does nothing when uncompiled."""


@kernel
def prefetch(array: Array, row: int, most_bytes: int) -> None:
    """Ask for the start of a row before it is needed, which hides the wait in a large batch."""
    for offset in range(0, min(array.strides[0], most_bytes), _LINE):
        _touch(array, row * array.strides[0] + offset)
