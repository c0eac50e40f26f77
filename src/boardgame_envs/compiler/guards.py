"""Machine code that raises where Python would, or where a number would silently become another."""

import contextlib
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum

import numpy as np
from llvmlite import ir
from llvmlite.ir import IRBuilder, Value
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext

from boardgame_envs.compiler import faults

Operator = Callable[..., object]
MAX_RECURSION = 5000
_WIDE = ir.IntType(128)
_OVERFLOWS = {operator.add: "add", operator.sub: "sub", operator.mul: "mul"}
_DIVISIONS = (operator.floordiv, operator.mod, operator.truediv)
OPERATOR_OF_UFUNC: dict[np.ufunc, Operator] = {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.floor_divide: operator.floordiv,
    np.remainder: operator.mod,
    np.true_divide: operator.truediv,
    np.left_shift: operator.lshift,
    np.power: operator.pow,
}


def raise_if(
    context: BaseContext, builder: IRBuilder, condition: Value, kind: type, message: str
) -> None:
    with cgutils.if_unlikely(builder, condition):
        context.call_conv.return_user_exc(builder, kind, (message,))


def _widened(builder: IRBuilder, value: Value, kind: types.Integer) -> Value:
    return builder.sext(value, _WIDE) if kind.signed else builder.zext(value, _WIDE)


def _is_outside(builder: IRBuilder, wide: Value, kind: types.Integer) -> Value:
    is_low = builder.icmp_signed("<", wide, _WIDE(kind.minval))
    return builder.or_(is_low, builder.icmp_signed(">", wide, _WIDE(kind.maxval)))


def require_fit(
    context: BaseContext, builder: IRBuilder, value: Value, source: types.Type, target: types.Type
) -> None:
    """That a number keeps its value as `target`, less its fraction."""
    if not isinstance(target, types.Integer):
        return
    target = types.unliteral(target)
    message = f"{target} holds {target.minval:,} to {target.maxval:,}, and this number is outside"
    if isinstance(source, types.Integer):
        source = types.unliteral(source)
        if source.minval < target.minval or source.maxval > target.maxval:
            is_outside = _is_outside(builder, _widened(builder, value, source), target)
            raise_if(context, builder, is_outside, OverflowError, message)
    elif isinstance(source, types.Float):
        is_low = builder.fcmp_unordered("<=", value, value.type(target.minval - 1.0))
        is_high = builder.fcmp_unordered(">=", value, value.type(target.maxval + 1.0))
        raise_if(context, builder, builder.or_(is_low, is_high), OverflowError, message)


def require_member(
    context: BaseContext, builder: IRBuilder, value: Value, members: type[IntEnum]
) -> None:
    is_stranger = cgutils.true_bit
    for member in members:
        differs = builder.icmp_signed("!=", value, value.type(int(member)))
        is_stranger = builder.and_(is_stranger, differs)
    raise_if(context, builder, is_stranger, ValueError, f"this is not a valid {members.__name__}")


def require_index(context: BaseContext, builder: IRBuilder, index: Value, length: Value) -> None:
    is_outside = builder.icmp_unsigned(">=", index, length)
    raise_if(context, builder, is_outside, IndexError, "index is out of bounds")


def checked_index(
    context: BaseContext, builder: IRBuilder, index: Value, kind: types.Integer, length: Value
) -> Value:
    """Counted from the start. One comparison passes an index that is so already."""
    if kind.bitwidth < length.type.width:
        index = (builder.sext if kind.signed else builder.zext)(index, length.type)
    if not kind.signed:
        require_index(context, builder, index, length)
        return index
    before = builder.block
    with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, length)):
        from_end = builder.add(index, length)
        require_index(context, builder, from_end, length)
        wrapped = builder.block
    found = builder.phi(length.type)
    found.add_incoming(index, before)
    found.add_incoming(from_end, wrapped)
    return found


def require_divisor(context: BaseContext, builder: IRBuilder, op: Operator, divisor: Value) -> None:
    if op in _DIVISIONS:
        is_zero = cgutils.is_scalar_zero(builder, divisor)
        raise_if(context, builder, is_zero, ZeroDivisionError, "division by zero")


def require_count(context: BaseContext, builder: IRBuilder, op: Operator, count: Value) -> None:
    """Of a shift, or of the factors in a power of whole numbers."""
    if op in (operator.lshift, operator.rshift):
        bits = count.type.width
        is_outside = builder.icmp_unsigned(">=", count, count.type(bits))
        raise_if(context, builder, is_outside, ValueError, f"a shift is from 0 to {bits - 1} bits")
    elif op is operator.pow:
        is_negative = builder.icmp_signed("<", count, count.type(0))
        advice = "a whole number has no negative power; write it as a float"
        raise_if(context, builder, is_negative, ValueError, advice)


def require_room(
    context: BaseContext,
    builder: IRBuilder,
    op: Operator,
    kind: types.Integer,
    left: Value,
    right: Value,
) -> None:
    """That the result of two whole numbers of one `kind` is of that kind too.

    A shift may lose bits, as in NumPy, since that is how a board of bits is moved.
    """
    if op in _OVERFLOWS:
        checked = getattr(builder, f"{'s' if kind.signed else 'u'}{_OVERFLOWS[op]}_with_overflow")
        overflows = builder.extract_value(checked(left, right), 1)
    elif op is operator.pow:
        base, count = (context.cast(builder, x, kind, types.float64) for x in (left, right))
        power = builder.call(
            builder.module.declare_intrinsic("llvm.pow", [base.type]), [base, count]
        )
        return require_fit(context, builder, power, types.float64, kind)
    else:
        return None
    advice = "; np.uint64 is for numbers that are meant to wrap" if kind.bitwidth == 64 else ""
    message = f"the result does not fit in {kind}{advice}"
    return raise_if(context, builder, overflows, OverflowError, message)


def require_finite(
    context: BaseContext, builder: IRBuilder, result: Value, given: Sequence[Value]
) -> None:
    """That finite floats have given a finite float, as `math` demands."""

    def is_finite(value: Value) -> Value:
        size = builder.call(builder.module.declare_intrinsic("llvm.fabs", [value.type]), [value])
        return builder.fcmp_ordered("<", size, value.type(math.inf))

    is_lost = builder.not_(is_finite(result))
    for value in given:
        is_lost = builder.and_(is_lost, is_finite(value))
    raise_if(context, builder, is_lost, ValueError, "math domain or range error")


@contextlib.contextmanager
def one_level_deeper(context: BaseContext, builder: IRBuilder) -> Iterator[None]:
    """Round a recursive call, which would otherwise go on until the stack overflows."""
    module, pointer, word = builder.module, cgutils.voidptr_t, cgutils.intp_t
    key = module.globals.get(faults.DEPTH_KEY) or ir.GlobalVariable(
        module, pointer.pointee, faults.DEPTH_KEY
    )
    read, write = (
        cgutils.get_or_insert_function(module, ir.FunctionType(word, args), name)
        for name, args in (("PyThread_tss_get", [pointer]), ("PyThread_tss_set", [pointer, word]))
    )
    depth = builder.call(read, [key])
    is_too_deep = builder.icmp_signed(">=", depth, word(MAX_RECURSION))
    raise_if(context, builder, is_too_deep, RecursionError, f"over {MAX_RECURSION:,} calls deep")
    builder.call(write, [key, builder.add(depth, word(1))])
    yield
    builder.call(write, [key, depth])
