"""Quicker code than Numba's for what rules do to every action: `divmod` it, and look up a step."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from llvmlite.ir import IRBuilder, Value
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext

from boardgame_envs.compiler import guards

Implementation = Callable[..., Value]
_SMALL = 2**16


def quicker(context: BaseContext, op: Any, call: Any, general: Implementation) -> Implementation:
    """`general` is Numba's implementation, which still serves the rarer cases."""
    args = tuple(call.args)
    if op is operator.getitem and isinstance(args[0], types.UniTuple) and args[1] == types.int64:
        return functools.partial(_look_up, context, general)
    if op in (operator.floordiv, operator.mod, divmod) and args == (types.int64, types.int64):
        return functools.partial(_divide, op, general)
    return general


def _look_up(
    context: BaseContext,
    general: Implementation,
    builder: IRBuilder,
    args: Sequence[Value],
    _place: object = None,
) -> Value:
    """A constant tuple is read as a table. A jump by the index would often be mispredicted."""
    items, index = args
    if not isinstance(items, ir.Constant):
        return general(builder, args)
    table = cgutils.global_constant(builder, builder.module.get_unique_name("tuple"), items)
    index = guards.checked_index(context, builder, index, types.int64, index.type(len(items.type)))
    return builder.load(cgutils.gep_inbounds(builder, table, 0, index))


def _divide(
    op: Any,
    general: Implementation,
    builder: IRBuilder,
    args: Sequence[Value],
    _place: object = None,
) -> Value:
    """Small numbers are multiplied by a reciprocal, which LLVM works out once for a whole loop."""
    number, divisor = args
    if isinstance(divisor, ir.Constant):
        return general(builder, args)
    word, double = number.type, ir.DoubleType()
    both = builder.or_(number, builder.sub(divisor, word(1)))
    reciprocal = builder.fptosi(builder.fdiv(double(2**32), builder.sitofp(divisor, double)), word)
    quotient = builder.lshr(builder.mul(number, builder.add(reciprocal, word(1))), word(32))
    remainder = builder.sub(number, builder.mul(quotient, divisor))
    quick = {operator.floordiv: quotient, operator.mod: remainder}.get(op)
    result = cgutils.alloca_once_value(
        builder, quick or cgutils.pack_array(builder, [quotient, remainder])
    )
    with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", both, word(_SMALL))):
        builder.store(general(builder, args), result)
    return builder.load(result)
