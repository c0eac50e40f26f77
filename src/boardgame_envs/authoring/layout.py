"""Where each field of a position lies in its bytes, and views that read and write them there."""

import functools
import math
import operator
import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any, NamedTuple, get_args, get_origin

import numpy as np

from boardgame_envs.authoring.fields import MISSING, Declaration, HasFields, Seat, declarations
from boardgame_envs.authoring.position import Position, Record
from boardgame_envs.authoring.seats import EMPTY, EVERYONE, MAX_SEATS
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import RulesError

SEATS = "num_seats"
"""The attribute of the rules that sizes a per-seat field."""
EXTENT = struct.Struct("i")
MAX_BYTES = 2**20
_MOST_SPARE_ROOM = 4096
"""Up to this many items, an array has room for its options' highs, and so compiles only once."""
_ITEM_TYPES: dict[Any, str] = {
    **{int: "i8", float: "f8", bool: "?", Seat: "i1"},
    **{np.int8: "i1", np.uint8: "u1", np.int64: "i8", np.float64: "f8", np.bool_: "?"},
}
_UNDECLARED = Declaration()


class Extent(NamedTuple):
    """A side of an array that depends on the options. Its length is stored at `offset`."""

    name: str
    offset: int


@dataclass(frozen=True)
class Member:
    name: str
    offset: int
    kind: Any
    """`int`, `float`, `bool`, `Seat`, an IntEnum, a `Layout`, or a tuple of strings to index."""
    dtype: np.dtype[Any]
    shape: tuple[int | Extent, ...] = ()
    declared: Declaration = _UNDECLARED
    is_elsewhere: bool = False
    """Whether `offset` holds the array's address, and not the array."""

    @classmethod
    def elsewhere(cls, name: str, offset: int, dtype: np.dtype[Any], axes: int) -> "Member":
        """An address, and then each side, in eight bytes apiece."""
        sides = tuple(Extent(name, offset + 8 * (1 + axis)) for axis in range(axes))
        return cls(name, offset, int, dtype, sides, is_elsewhere=True)

    def shape_in(self, data: Array) -> tuple[int, ...]:
        return tuple(
            side if isinstance(side, int) else EXTENT.unpack_from(data.data, side.offset)[0]
            for side in self.shape
        )


@dataclass(frozen=True, eq=False)
class Layout:
    owner: type
    members: Mapping[str, Member]
    size: int
    constants: Mapping[str, Any] = field(default_factory=dict)
    """Attributes that are compiled into the code, as those of the class are."""

    def view(self, data: Array) -> Any:
        """An instance of `owner` whose fields are these bytes."""
        view = object.__new__(self._view_type)
        view._bytes = data
        return view

    @functools.cached_property
    def _view_type(self) -> Any:
        properties = {
            name: _as_property(member)
            for name, member in self.members.items()
            if not member.is_elsewhere
        }
        return type(self.owner.__name__, (self.owner,), {**properties, "_layout": self})

    def own_members(self) -> list[Member]:
        """Those that the game declared."""
        return self._own_members

    @functools.cached_property
    def _own_members(self) -> list[Member]:
        inherited = declarations(Position) if issubclass(self.owner, Position) else {}
        own = declarations(self.owner).keys() - inherited.keys()
        return [member for name, member in self.members.items() if name in own]

    @functools.cached_property
    def seat_fields(self) -> list[str]:
        """The names of the game's fields that have a value for each seat."""
        return [member.name for member in self.own_members() if member.declared.per_seat]

    @functools.cached_property
    def grid(self) -> Member | None:
        """The game's board: its first field that holds a seat in each row and column."""
        grids = (m for m in self.own_members() if m.kind == Seat and len(m.declared.shape) == 2)
        return next((member for member in grids if not member.declared.per_seat), None)

    def grid_in(self, view: Record) -> Array | None:
        return getattr(view, self.grid.name) if self.grid else None

    def fill(self, data: Array, rules: HasFields) -> None:
        """Size the arrays, and give every field its default."""
        view = self.view(data)
        for name, member in self.members.items():
            for side in member.shape:
                if isinstance(side, Extent):
                    EXTENT.pack_into(data.data, side.offset, getattr(rules, side.name))
            default = member.declared.default
            if isinstance(member.kind, Layout):
                for record in getattr(view, name) if member.shape else [getattr(view, name)]:
                    member.kind.fill(record._bytes, rules)
            elif default is not MISSING or is_enum(member.kind):
                default = next(iter(member.kind)) if default is MISSING else default
                if member.shape:
                    getattr(view, name)[...] = default
                else:
                    setattr(view, name, default)


def layout_of(view: Record) -> Layout:
    layout: Layout = vars(type(view))["_layout"]
    return layout


def point_at(array: Array, member: Member, data: Any) -> None:
    """Write where an array is, which the caller must keep alive."""
    assert array.flags.c_contiguous and (array.dtype, array.ndim) == (
        member.dtype,
        len(member.shape),
    )
    address = array.ctypes.data
    struct.pack_into("q" + "i4x" * array.ndim, data, member.offset, address, *array.shape)


def is_enum(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, IntEnum)


def _is_record(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Record)


def holds_secrets(owner: type) -> bool:
    for declared in declarations(owner).values():
        kinds = declared.annotation, declared.dtype, *get_args(declared.annotation)
        if declared.seen_by != EVERYONE or any(map(holds_secrets, filter(_is_record, kinds))):
            return True
    return False


def limits_of(member: Member, rules: HasFields) -> tuple[float | None, float | None]:
    """The lowest and highest value. A `high` alone means that values start at 0."""
    if member.kind == Seat:
        return EMPTY, getattr(rules, SEATS) - 1
    declared = member.declared
    low = getattr(rules, declared.low) if isinstance(declared.low, str) else declared.low
    high = getattr(rules, declared.high) if isinstance(declared.high, str) else declared.high
    if low is None and high is not None:
        low = 0 if declared.default is MISSING else min(0, np.min(declared.default).item())
    return low, high


Room = Callable[[str], tuple[int, int]]
"""The value of a named size, and the most that other options could make it."""


def lay_out(owner: type, room: Room, added: Mapping[str, Declaration] | None = None) -> Layout:
    """`added` are the engine's own fields, which come last."""
    members: dict[str, Member] = {}
    end = 0

    def reserve(size: int, alignment: int) -> int:
        nonlocal end
        start = end + -end % alignment
        end = start + size
        return start

    for name, declared in {**declarations(owner), **(added or {})}.items():
        if name == "_bytes":
            continue
        kind, dtype = _item_of(f"{owner.__name__}.{name}", declared, room)
        sides = (SEATS,) * declared.per_seat + declared.shape
        shape = tuple(s if isinstance(s, int) else Extent(s, reserve(4, 4)) for s in sides)
        sizes = [(side, side) if isinstance(side, int) else room(side) for side in sides]
        count = math.prod(most for _, most in sizes)
        if count > _MOST_SPARE_ROOM:
            count = math.prod(size for size, _ in sizes)
        if issubclass(owner, Position) and name == "finished":
            count = MAX_SEATS  # So that `returns` starts at the same place in every game.
        offset = reserve(count * dtype.itemsize, min(8, dtype.itemsize))
        members[name] = Member(name, offset, kind, dtype, shape, declared)
    size = max(8, reserve(0, 8))
    if size > MAX_BYTES:
        raise RulesError(f"{owner.__name__} takes {size:,} bytes, and the limit is {MAX_BYTES:,}")
    if issubclass(owner, Position):
        # The same bytes as arrays of each type, which is how derived observations read any field.
        for code in ("i1", "u1", "i8", "f8"):
            whole = np.dtype(code)
            members[f"_{code}"] = Member(f"_{code}", 0, int, whole, (size // whole.itemsize,))
    return Layout(owner, members, size)


def _item_of(label: str, declared: Declaration, room: Room) -> tuple[Any, np.dtype[Any]]:
    """The kind of a field's values, and how each is stored."""
    kind, is_array = declared.annotation, bool(declared.shape or declared.per_seat)
    is_sequence = get_origin(kind) is Sequence and _is_record(get_args(kind)[0])
    if is_sequence and len(declared.shape) + declared.per_seat == 1:
        kind = get_args(kind)[0]
    elif is_array:
        if np.ndarray not in (kind, get_origin(kind), get_origin(getattr(kind, "__value__", 0))):
            raise RulesError(f"{label} has a shape, so annotate it as bg.Array")
        kind = declared.dtype
    if _is_record(kind):
        layout = lay_out(kind, room)
        return layout, np.dtype(("V", layout.size))
    if is_enum(kind):
        return kind, np.dtype("i8")
    if kind not in list(_ITEM_TYPES):
        raise RulesError(
            f"{label} must be an int, float, bool, IntEnum, bg.Seat or bg.Record, or a bg.Array "
            f"of them with bg.field(shape=..., dtype=...) or per_seat=True, not {kind}"
        )
    is_narrowed = not is_array and declared.dtype is not int
    dtype = np.dtype(declared.dtype if is_narrowed else _ITEM_TYPES[kind])
    if kind == Seat:
        # On its own it is as wide as any int, so that a wrong number stays visibly wrong.
        return kind, dtype if is_array or is_narrowed else np.dtype("i8")
    return {"b": bool, "f": float}.get(dtype.kind, int), dtype


def _as_property(member: Member) -> property:
    name, kind, offset, dtype = member.name, member.kind, member.offset, member.dtype

    def get_several(view: Record) -> Any:
        shape, data = member.shape_in(view._bytes), view._bytes
        if not isinstance(kind, Layout):
            return np.ndarray(shape, dtype, data, offset)
        starts = range(offset, offset + math.prod(shape) * kind.size, kind.size)
        records = tuple(kind.view(data[start : start + kind.size]) for start in starts)
        return records if shape else records[0]

    if member.shape or isinstance(kind, Layout):
        return functools.cached_property(get_several)  # type: ignore[return-value]
    packing = struct.Struct(dtype.char)
    read = kind if is_enum(kind) else lambda value: value

    def set_one(view: Record, value: Any) -> None:
        if kind not in (bool, float):
            value = int(value) if isinstance(value, np.bool_) else operator.index(value)
        try:
            packing.pack_into(view._bytes.data, offset, value)
        except struct.error:
            raise OverflowError(f"{name} cannot hold {value!r}") from None

    return property(lambda view: read(packing.unpack_from(view._bytes.data, offset)[0]), set_one)


def signature_of(layout: Layout) -> Any:
    """All that compiled code takes from a layout."""
    return layout.size, [
        replace(
            m,
            kind=signature_of(m.kind) if isinstance(m.kind, Layout) else _name_of(m.kind),
            declared=_UNDECLARED,
        )
        for m in layout.members.values()
    ]


def _name_of(kind: Any) -> Any:
    return [(item.name, item.value) for item in kind] if is_enum(kind) else kind


HEADER = lay_out(Position, lambda _: (1, 1))
"""The start of every game's position."""
KEY_START = HEADER.members["to_act"].offset
