"""Constant lists, and lists and tuples on the rules, which compiled code holds as arrays.

They have a type of their own, so that an operator that would treat one as an array can be refused.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from llvmlite.ir import IRBuilder, Value
from numba import types
from numba.core.base import BaseContext
from numba.core.datamodel import models
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import Signature
from numba.extending import intrinsic, lower_cast, overload_method, register_model, typeof_impl

from boardgame_envs.support.arrays import Array

PYTHON_SEQUENCES = (list, tuple, range)
LIST_COPY = "list_copy"
"""An author's `.copy()` gives a list again. NumPy's own, as in `np.sort`, gives an array."""
_ADVICE = "use its items or its len, or make it an np.array"


@dataclass(frozen=True)
class Nesting:
    depth: int
    """How many of the first axes are Python's sequences. A list of arrays has 1."""

    @classmethod
    def of(cls, value: object) -> "Nesting":
        if not isinstance(value, PYTHON_SEQUENCES):
            return cls(0)
        rows = (item for item in value if isinstance(item, PYTHON_SEQUENCES))
        return cls(1 + max((cls.of(row).depth for row in rows), default=0))


def as_array(value: object) -> Array | None:
    """A table of numbers as an array, and anything else as None."""
    try:
        array = np.array(value, order="C")
    except ValueError:
        return None
    return array if array.ndim and (array.dtype.kind in "biuf" or array.dtype.names) else None


class SequenceType(types.Array):
    def __init__(
        self, dtype: types.Type, ndim: int, layout: Any, depth: int, readonly: bool = True
    ) -> None:
        self.depth = depth
        super().__init__(dtype, ndim, layout, readonly=readonly, name=f"list({dtype}, {ndim}d)")

    @property
    def key(self) -> Any:
        return *super().key, self.depth

    @property
    def mangling_args(self) -> Any:
        return "Sequence", (self.dtype, self.ndim, self.layout, self.depth, self.mutable)

    def copy(self, *args: Any, **changes: Any) -> Any:
        """How Numba types a row, a slice or a new array. Only the last asks to be writable."""
        found = super().copy(*args, **changes)
        depth = self.depth - (self.ndim - found.ndim)
        if changes.get("readonly") is False or depth < 1:
            return found
        return SequenceType(found.dtype, found.ndim, found.layout, depth, not found.mutable)


class _Constant(np.ndarray[Any, Any]):
    kind: SequenceType


def stand_in(value: Sequence[object]) -> Array | None:
    """What Numba is shown in place of a constant list, if that is a table of numbers."""
    if (array := as_array(value)) is None:
        return None
    constant = array.view(_Constant)
    item = numba.from_dtype(array.dtype)
    constant.kind = SequenceType(item, array.ndim, "C", Nesting.of(value).depth)
    return constant


register_model(SequenceType)(models.ArrayModel)
typeof_impl.register(_Constant)(lambda constant, _purpose: constant.kind)


@lower_cast(SequenceType, types.Array)
def _to_array(
    _context: BaseContext,
    _builder: IRBuilder,
    _source: SequenceType,
    _target: types.Array,
    value: Value,
) -> Value:
    return value


@intrinsic
def _like(_context: Any, array: types.Array, model: SequenceType) -> Any:
    result = SequenceType(array.dtype, array.ndim, array.layout, model.depth, readonly=False)

    def build(context: BaseContext, builder: IRBuilder, _: Signature, args: list[Value]) -> Value:
        return impl_ret_borrowed(context, builder, result, args[0])

    return result(array, model), build


@overload_method(SequenceType, LIST_COPY)
def _copy(items: Any) -> Any:
    return lambda items: _like(np.copy(items), items)


def objection(op: Callable[..., object], operands: Sequence[types.Type]) -> str | None:
    """Why the operator would not mean what it means in Python, if it would not."""
    first = operands[0]
    if op in (operator.is_, operator.is_not):
        return None
    if op is operator.contains:
        is_wrong = isinstance(first, SequenceType) and first.ndim > 1
    elif op in (operator.iadd, operator.imul) and isinstance(first, SequenceType):
        is_wrong = True
    else:
        # Beside a real array, Python too goes item by item.
        arrays = [each for each in operands if isinstance(each, types.Array)]
        is_wrong = bool(arrays) and all(isinstance(each, SequenceType) for each in arrays)
    return f"this does not work on a whole list or tuple: {_ADVICE}" if is_wrong else None
