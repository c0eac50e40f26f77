"""Numbers and arrays that compiled code takes as one pointer, in place of many arguments."""

import functools
import weakref
from collections.abc import Callable
from typing import Any, Self, TypeVar, get_args

import numpy as np
from llvmlite.ir import IRBuilder, Value
from numba import types
from numba.core.base import BaseContext
from numba.core.typing.templates import Signature
from numba.extending import intrinsic

from boardgame_envs.authoring.fields import declarations
from boardgame_envs.authoring.kernel import compiled_as
from boardgame_envs.authoring.layout import Layout, Member, point_at
from boardgame_envs.authoring.position import Record
from boardgame_envs.compiler.records import RecordType

_live: "weakref.WeakValueDictionary[int, Any]" = weakref.WeakValueDictionary()


class Struct(Record):
    """Its fields are ints, floats, bools, and the kinds of array that entry points take."""

    @classmethod
    def of(cls, **values: Any) -> Self:
        layout = _layout_of(cls)
        struct: Self = layout.view(np.zeros(layout.size, np.uint8))
        _live[struct.address] = struct
        struct.update(**values)
        return struct

    def copy(self, **changes: Any) -> Self:
        """It shares the arrays that are not replaced."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _bytes=self._bytes.copy())
        del twin.address
        _live[twin.address] = twin
        twin.update(**changes)
        return twin

    @functools.cached_property
    def address(self) -> int:
        return int(self._bytes.ctypes.data)

    def update(self, **values: Any) -> None:
        """The only way to replace an array."""
        members = _layout_of(type(self).__mro__[1]).members
        for name, value in values.items():
            if members[name].is_elsewhere:
                point_at(value, members[name], self._bytes)
            setattr(self, name, value)


Kind = TypeVar("Kind", bound=Struct)


def _lay_out(kind: type) -> Layout:
    members, size = {}, 0
    for name, declared in declarations(kind).items():
        if name == "_bytes":
            continue
        if array := get_args(declared.annotation):
            members[name] = Member.elsewhere(name, size, np.dtype(array[1]), array[2])
        else:
            members[name] = Member(name, size, declared.annotation, np.dtype(declared.annotation))
        size += 8 * (1 + len(members[name].shape))
    return Layout(kind, members, size)


_layout_of: Callable[[type], Layout] = functools.cache(_lay_out)


def finder(kind: type[Kind]) -> Callable[[int], Kind]:
    """A function, for compiled code too, that gives the struct at an address."""
    layout = _layout_of(kind)
    pointer = RecordType(layout, None)

    @intrinsic
    def compiled(_context: Any, _address: Any) -> Any:
        def build(
            context: BaseContext, builder: IRBuilder, _: Signature, args: list[Value]
        ) -> Value:
            return builder.inttoptr(args[0], context.get_value_type(pointer))

        return pointer(types.int64), build

    @compiled_as(compiled)
    def find(address: int) -> Kind:
        struct: Kind = _live[int(address)]
        assert isinstance(struct, layout.owner)
        return struct

    return find
