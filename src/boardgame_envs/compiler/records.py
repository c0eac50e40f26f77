"""Teaches Numba the classes of rules and positions: their fields, constants and methods."""

from typing import Any, Protocol

import numba
from llvmlite import ir
from llvmlite.ir import IRBuilder, Value
from numba import types
from numba.core import cgutils
from numba.core.datamodel import models
from numba.core.errors import TypingError
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, lower_getattr_generic, lower_setattr_generic, register_model

from boardgame_envs.authoring.kernel import compiled_as
from boardgame_envs.authoring.layout import Extent, Layout, Member, is_enum, layout_of
from boardgame_envs.authoring.position import Record
from boardgame_envs.compiler import guards
from boardgame_envs.compiler.lowering import Context
from boardgame_envs.compiler.sequences import Nesting, SequenceType
from boardgame_envs.compiler.sources import attributes_of
from boardgame_envs.support.errors import unknown


class ClassMembers(Protocol):
    """Whoever compiles what is no field: methods, properties and constants of the class."""

    def resolve_attribute(self, owner: "RecordType", name: str) -> types.Type: ...

    def lower_attribute(
        self, context: Context, builder: IRBuilder, owner: "RecordType", record: Value, name: str
    ) -> Value: ...


class RecordType(types.Type):
    """A pointer to bytes that have a `Layout`."""

    members = ()

    def __init__(self, layout: Layout, compiler: ClassMembers | None) -> None:
        self.layout, self.compiler, self.size = layout, compiler, layout.size
        super().__init__(layout.owner.__name__)

    @property
    def key(self) -> Any:
        return self.layout, self.compiler

    @property
    def mangling_args(self) -> Any:
        return self.name, (self._code,)

    def item_type(self, member: Member) -> types.Type:
        if isinstance(member.kind, Layout):
            return RecordType(member.kind, self.compiler)
        return numba.from_dtype(member.dtype)

    def member_type(self, member: Member) -> types.Type:
        item = self.item_type(member)
        if isinstance(member.kind, Nesting):
            return SequenceType(item, len(member.shape), "C", member.kind.depth)
        if member.shape:
            return types.Array(
                item, len(member.shape), "C", readonly=not issubclass(self.layout.owner, Record)
            )
        if isinstance(member.kind, tuple):
            return types.unicode_type
        return types.int64 if isinstance(item, types.Integer) else item

    def class_attribute(self, name: str) -> Any:
        if name in self.layout.constants:
            return self.layout.constants[name]
        found = attributes_of(self.layout.owner, [name])
        if name not in found:
            known = [*self.layout.members, *dir(self.layout.owner)]
            hint = unknown("attribute", name, (each for each in known if each[0] != "_"))
            raise TypingError(f"{self.name} has an {hint}")
        return found[name]


register_model(RecordType)(models.RecordModel)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = RecordType

    def generic_resolve(self, owner: Any, name: str) -> Any:
        if name in owner.layout.members:
            return owner.member_type(owner.layout.members[name])
        return owner.compiler.resolve_attribute(owner, name)


def _address(builder: IRBuilder, record: Value, offset: int, item: Any) -> Any:
    start = builder.bitcast(record, cgutils.voidptr_t)
    return builder.bitcast(builder.gep(start, [cgutils.intp_t(offset)], True), item.as_pointer())


def _load(builder: IRBuilder, record: Value, offset: int, item: Any, is_fixed: bool) -> Any:
    value = builder.load(_address(builder, record, offset, item))
    if is_fixed:  # LLVM need not read it again after each write to a position.
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def _get_array(
    context: Context, builder: IRBuilder, owner: RecordType, record: Value, member: Member
) -> Any:
    item, word = context.get_data_type(owner.item_type(member)), ir.IntType(32)
    if member.is_elsewhere:
        data = _load(builder, record, member.offset, item.as_pointer(), is_fixed=True)
    else:
        data = _address(builder, record, member.offset, item)
    shape = [
        builder.zext(_load(builder, record, side.offset, word, member.is_elsewhere), cgutils.intp_t)
        if isinstance(side, Extent)
        else cgutils.intp_t(side)
        for side in member.shape
    ]
    strides = [cgutils.intp_t(member.dtype.itemsize)]
    for side in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], side))
    array = context.make_array(owner.member_type(member))(context, builder)
    context.populate_array(
        array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None
    )
    return array._getvalue()


@lower_getattr_generic(RecordType)
def _get(context: Context, builder: IRBuilder, owner: Any, record: Value, name: str) -> Any:
    member = owner.layout.members.get(name)
    if member is None:
        return owner.compiler.lower_attribute(context, builder, owner, record, name)
    if member.shape:
        return _get_array(context, builder, owner, record, member)
    item = owner.item_type(member)
    if isinstance(item, RecordType):
        return _address(builder, record, member.offset, context.get_data_type(item))
    is_option = not issubclass(owner.layout.owner, Record)
    stored = _load(builder, record, member.offset, context.get_data_type(item), is_option)
    value = context.data_model_manager[item].from_data(builder, stored)
    if isinstance(member.kind, tuple):
        texts = [context.get_constant_generic(builder, types.unicode_type, t) for t in member.kind]
        chosen = texts[0]
        for index, text in enumerate(texts):
            chosen = builder.select(
                builder.icmp_signed("==", value, value.type(index)), text, chosen
            )
        return chosen
    return context.cast(builder, value, item, owner.member_type(member))


@lower_setattr_generic(RecordType)
def _set(context: Context, builder: IRBuilder, types_given: Any, args: Any, name: str) -> None:
    (owner, given), (record, value) = types_given.args, args
    member = owner.layout.members.get(name)
    if member is None or not issubclass(owner.layout.owner, Record):
        raise TypingError(f"{name} cannot change: all that does must be a field of the position")
    if member.shape or isinstance(member.kind, Layout):
        raise TypingError(f"{name} cannot be replaced: assign to its items, as in {name}[:] = ...")
    item = owner.item_type(member)
    if is_enum(member.kind) and context.guards(builder):
        guards.require_member(context, builder, value, member.kind)
    value = context.cast(builder, value, given, item)
    stored = context.data_model_manager[item].as_data(builder, value)
    builder.store(stored, _address(builder, record, member.offset, stored.type))


@intrinsic
def _copy_to_stack(_context: Any, owner: Any) -> Any:
    def build(context: Context, builder: IRBuilder, _: Any, args: list[Value]) -> Value:
        room = cgutils.alloca_once(builder, ir.ArrayType(ir.IntType(64), owner.size // 8))
        copy = builder.bitcast(room, args[0].type)
        cgutils.raw_memcpy(builder, copy, args[0], cgutils.intp_t(owner.size), 1)
        return copy

    return owner(owner), build


@compiled_as(_copy_to_stack)
def copy_of(record: Any) -> Any:
    """It lasts until the calling function returns."""
    layout = layout_of(record)
    return layout.view(record._bytes[: layout.size].copy())
