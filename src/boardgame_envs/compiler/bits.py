"""Counting the bits of an int64, in one instruction."""

from typing import Any

from llvmlite.ir import IRBuilder, Value
from numba import types
from numba.core.base import BaseContext
from numba.core.typing.templates import Signature
from numba.extending import intrinsic

from boardgame_envs.authoring.kernel import compiled_as


@intrinsic
def _population(_context: Any, _bits: Any) -> Any:
    return types.int64(types.int64), lambda _c, builder, _s, args: builder.ctpop(args[0])


@compiled_as(_population)
def count(bits: int) -> int:
    return (int(bits) & (2**64 - 1)).bit_count()


@intrinsic
def _trailing_zeros(_context: Any, _bits: Any) -> Any:
    def build(context: BaseContext, builder: IRBuilder, _: Signature, args: list[Value]) -> Value:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), build


@compiled_as(_trailing_zeros)
def first(bits: int) -> int:
    """The lowest that is set, of which there must be one."""
    return (int(bits) & -int(bits)).bit_length() - 1
