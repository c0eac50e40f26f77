"""Sixteen float32s at once, in vector registers. LLVM's own loops are slow over rows this short."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from llvmlite.ir import IRBuilder, Value
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.datamodel import models
from numba.core.typing.templates import Signature
from numba.extending import intrinsic, register_model

from boardgame_envs.authoring.kernel import Function, compiled_as, kernel
from boardgame_envs.support.arrays import Array

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _LanesType(types.Type):
    pass


register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
_LANES, _FLOATS = _LanesType("lanes"), types.float32[::1]


def aligned(size: int) -> Array:
    """Room for float32s, whose lanes do not straddle the processor's cache lines."""
    room = np.empty(size + LANES, np.float32)
    return room[-room.ctypes.data % (4 * LANES) // 4 :][:size]


def _built_by(signature: Any, build: Callable[..., Any]) -> Callable[[Function], Function]:
    def code(context: BaseContext, builder: IRBuilder, _signature: Signature, given: Any) -> Any:
        args = cgutils.unpack_tuple(builder, given[0])
        if signature.args[0] == _FLOATS:  # An array and a start, which is not checked.
            data = context.make_array(_FLOATS)(context, builder, args[0]).data
            args[:2] = [builder.bitcast(builder.gep(data, [args[1]]), _VECTOR.as_pointer())]
        result = build(builder, *args)
        return None if signature.return_type == types.void else result

    @intrinsic
    def compiled(_context: Any, *_args: Any) -> Any:
        return signature.return_type(types.StarArgTuple.from_types(signature.args)), code

    return compiled_as(compiled)


def _call(builder: IRBuilder, name: str, result: Any, args: list[Any], **flags: Any) -> Any:
    shape = ir.FunctionType(result, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, shape, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, args, **flags)


def _spread(builder: IRBuilder, value: Value) -> Any:
    first = builder.insert_element(_VECTOR(None), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))


@_built_by(_LANES(_FLOATS, types.intp), lambda builder, at: builder.load(at, align=4))
def load(array: Array, start: int) -> Array:
    return array[start : start + LANES].copy()


@_built_by(
    types.void(_FLOATS, types.intp, _LANES), lambda b, at, lanes: b.store(lanes, at, align=4)
)
def store(array: Array, start: int, lanes: Array) -> None:
    array[start : start + LANES] = lanes


@_built_by(_LANES(types.float32), _spread)
def spread(value: float) -> Array:
    return np.full(LANES, value, np.float32)


@_built_by(_LANES(_LANES, _LANES, _LANES), lambda b, *args: _call(b, "fmuladd", _VECTOR, [*args]))
def multiply_add(first: Array, second: Array, total: Array) -> Array:
    return np.asarray(first * second + total)


@_built_by(_LANES(_LANES, _LANES), lambda b, *args: b.fdiv(*args))
def divide(first: Array, second: Array) -> Array:
    return np.asarray(first / second)


@_built_by(
    _LANES(_LANES, _LANES),
    lambda b, test, x: b.select(b.fcmp_ordered(">", test, _VECTOR(None)), x, _VECTOR(None)),
)
def where_positive(test: Array, lanes: Array) -> Array:
    return np.where(test > 0, lanes, np.float32(0))


@kernel
def rectify(lanes: Array) -> Array:
    return where_positive(lanes, lanes)


@_built_by(
    types.float32(_LANES, types.float32),
    lambda b, x, start: _call(
        b, "vector.reduce.fadd", start.type, [start, x], fastmath=["reassoc"]
    ),
)
def add_up(lanes: Array, start: float) -> Any:
    return lanes.sum() + start
