"""IntEnums in compiled code: a member is a plain int, and its class is a tuple of them."""

from enum import IntEnum
from types import SimpleNamespace
from typing import Any

from llvmlite.ir import IRBuilder
from numba import types
from numba.core import imputils
from numba.core.datamodel import models
from numba.core.typing.templates import AttributeTemplate, Signature, infer_getattr, signature
from numba.extending import lower_builtin, lower_getattr_generic, register_model

from boardgame_envs.compiler import guards
from boardgame_envs.compiler.lowering import Context


class EnumType(types.NamedUniTuple, types.Callable):
    """It also has its members as attributes, and can be called, as in `Phase(2)`."""

    def __init__(self, members: type[IntEnum]) -> None:
        self.members = members
        named = SimpleNamespace(__name__=members.__name__, _fields=tuple(m.name for m in members))
        super().__init__(types.int64, len(members), named)
        self.name = members.__name__

    @property
    def key(self) -> Any:
        return self.members

    def __unliteral__(self) -> "EnumType":
        return self

    def get_call_type(self, _context: Any, args: Any, _kws: Any) -> Any:
        is_number = len(args) == 1 and isinstance(args[0], types.Integer | types.Boolean)
        return signature(types.int64, types.int64, recvr=self) if is_number else None

    def get_call_signatures(self) -> Any:
        return (), True

    def get_impl_key(self, _signature: Signature) -> Any:
        return EnumType


def stand_in(members: type[IntEnum]) -> SimpleNamespace:
    """What Numba is shown in place of the class."""
    numbers = {name: int(member) for name, member in members.__members__.items()}
    return SimpleNamespace(**numbers, _numba_type_=EnumType(members))


register_model(EnumType)(models.UniTupleModel)


@imputils.lower_constant(EnumType)
def _as_tuple(context: Context, builder: IRBuilder, kind: EnumType, _value: Any) -> Any:
    values = [context.get_constant(types.int64, int(member)) for member in kind.members]
    return context.make_tuple(builder, kind, values)


@infer_getattr
class _Members(AttributeTemplate):
    key = EnumType

    def generic_resolve(self, kind: EnumType, name: str) -> Any:
        member = kind.members.__members__.get(name)
        return None if member is None else types.literal(int(member))


@lower_getattr_generic(EnumType)
def _member_named(
    context: Context, _builder: IRBuilder, kind: EnumType, _value: Any, name: str
) -> Any:
    return context.get_constant(types.int64, int(kind.members[name]))


@lower_builtin(EnumType, EnumType, types.int64)
def _member_numbered(context: Context, builder: IRBuilder, call: Any, args: Any) -> Any:
    if context.guards(builder):
        guards.require_member(context, builder, args[1], call.args[0].members)
    return args[1]
