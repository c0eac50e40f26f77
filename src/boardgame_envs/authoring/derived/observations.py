"""Observations. Seats count clockwise from the observer, so that one network can play them all.

The game's grid comes first, as a flag for each seat in each cell. A table says how to work out
each of the other features from the position's bytes.
"""

import math
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from boardgame_envs.authoring.base import RulesBase
from boardgame_envs.authoring.fields import Seat
from boardgame_envs.authoring.kernel import kernel, unchecked
from boardgame_envs.authoring.layout import Extent, Layout, Member, is_enum, limits_of
from boardgame_envs.authoring.position import Position
from boardgame_envs.authoring.seats import NOBODY, OTHERS, OWNER, Audience
from boardgame_envs.support.arrays import Array, Element, fields_of, record

FEATURE = record(
    *fields_of("i8", "stored_as offset stride ahead formula target repeats"),
    *fields_of("f8", "first second"),
)
_STORED_AS = {"i1": 0, "u1": 1, "b1": 1, "i8": 2, "f8": 3}
_MOST_CARDS = 16
"""In a game with secrets, a number with so few values is likely a card, and has a flag for each."""
_HALF_WAY = 8.0
"""A number with no limit is squashed into -1 to 1, so that this one becomes 0.5."""


class Formula(IntEnum):
    SHARE = 0
    SQUASHED = 1
    EQUALS = 2
    IS_SEAT = 3
    BYTE = 4
    OWN_SEAT = 5


class Value(NamedTuple):
    """One number in a position. If it is a seat's, the seat `ahead` of the observer is meant."""

    name: str
    member: Member
    offset: int
    stride: int
    ahead: int
    cell: int | None


class Feature(NamedTuple):
    name: str
    formula: Formula
    first: float = 0
    second: float = 0
    high: int = 1


def shape_of(rules: RulesBase[Any], member: Member) -> tuple[int, ...]:
    return tuple(getattr(rules, s.name) if isinstance(s, Extent) else s for s in member.shape)


def board_shape(rules: RulesBase[Any]) -> tuple[int, ...]:
    """The rows and columns of the grid, or else of the first field that has any."""
    flat = (member for member in rules.layout.own_members() if len(member.declared.shape) == 2)
    board = rules.layout.grid or next(flat, None)
    return shape_of(rules, board)[-2:] if board else ()


def _is_never_seen(audience: Audience, ahead: int | None) -> bool:
    """By the observer, of a value that belongs to the seat so far ahead."""
    if audience == NOBODY or ahead is None:
        return audience == NOBODY
    return audience == (OWNER if ahead else OTHERS)


def _values(
    rules: RulesBase[Any],
    members: Iterable[Member],
    cells: tuple[int, ...],
    within: Value | None = None,
) -> Iterator[Value]:
    """Arrays whose last two sides are `cells` have a value in each cell."""
    prefix, start = (f"{within.name}.", within.offset) if within else ("", 0)
    for member in members:
        shape, size = shape_of(rules, member), member.dtype.itemsize
        is_spatial = len(member.declared.shape) >= 2 and shape[-2:] == cells
        for flat, index in enumerate(np.ndindex(shape)):
            stride, ahead = (within.stride, within.ahead) if within else (0, 0)
            if member.declared.per_seat and not stride:
                stride, ahead = math.prod(shape[1:]) * size, index[0]
                flat %= math.prod(shape[1:])
            shown = index[:-2] if is_spatial else index
            name = prefix + member.name + (f"[{','.join(map(str, shown))}]" if shown else "")
            cell = flat % math.prod(cells) if is_spatial else None
            value = Value(name, member, start + member.offset + flat * size, stride, ahead, cell)
            # A seat's part within another seat's is not counted from the observer.
            is_nested = member.declared.per_seat and bool(within and within.stride)
            if _is_never_seen(member.declared.seen_by, None if is_nested else ahead):
                continue
            if isinstance(member.kind, Layout):
                yield from _values(rules, member.kind.own_members(), cells, value)
            else:
                yield value


def _features(rules: RulesBase[Any], value: Value, as_bytes: bool) -> list[Feature]:
    name, kind = value.name, value.member.kind
    if kind == Seat or value.member is rules.layout.members["to_act"]:
        return [Feature(f"{name}.seat[{k}]", Formula.IS_SEAT, k) for k in range(rules.num_seats)]
    if is_enum(kind):
        return [Feature(f"{name}.{item.name.lower()}", Formula.EQUALS, item) for item in kind]
    if kind is bool:
        return [Feature(name, Formula.EQUALS, 1)]
    low, high = limits_of(value.member, rules)
    if value.member.name == "_heard_actions" and not as_bytes:
        names = enumerate(rules.action_names)
        return [Feature(f"{name}.{action}", Formula.EQUALS, number) for number, action in names]
    if as_bytes and kind is int:
        low = 0 if low is None else low
        span = 2**32 - 1 if high is None else int(high - low)
        count = max(1, math.ceil(span.bit_length() / 8))
        if count == 1:
            return [Feature(name, Formula.BYTE, low, 0, max(1, span))]
        return [Feature(f"{name}.byte{b}", Formula.BYTE, low, b, 255) for b in range(count)]
    if high is None or low is None:
        return [Feature(name, Formula.SQUASHED, high=255)]
    features = [Feature(name, Formula.SHARE, max(abs(low), abs(high)) or 1, high=255)]
    if rules.has_secrets and kind is int and not as_bytes and 1 < high - low <= _MOST_CARDS:
        numbers = range(int(low), int(high) + 1)
        features += [Feature(f"{name}.is[{number}]", Formula.EQUALS, number) for number in numbers]
    return features


def _row(value: Value, feature: Feature, target: int, repeats: int = 1) -> tuple[Any, ...]:
    source = (_STORED_AS[value.member.dtype.str[1:]], value.offset, value.stride, value.ahead)
    return (*source, feature.formula, target, repeats, feature.first, feature.second)


def _own_seat(rules: RulesBase[Any]) -> list[tuple[Value, Feature]]:
    (unread,) = _values(rules, [rules.layout.members["to_act"]], ())
    seats = range(rules.num_seats)
    return [(unread, Feature(f"i_am_seat_{seat}", Formula.OWN_SEAT, seat)) for seat in seats]


def _header(rules: RulesBase[Any], as_bytes: bool) -> Iterator[tuple[Value, Feature]]:
    members = rules.layout.members
    yield from _own_seat(rules)
    for value in _values(rules, [members[n] for n in ("to_act", "finished", "returns")], ()):
        yield from ((value, each) for each in _features(rules, value, as_bytes))


def _sort_fields(rules: RulesBase[Any]) -> tuple[tuple[int, ...], list[str], list[Value]]:
    """The planes' rows and columns, the grid's features in a cell, and every other value."""
    grid, members = rules.layout.grid, list(rules.layout.own_members())
    cells = board_shape(rules) or (1, 1)
    pieces = [f"{grid.name}.seat[{k}]" for k in range(rules.num_seats)] if grid else []
    if rules.has_secrets:  # A view is no memory, so the last moves that were heard are added.
        members += [rules.layout.members[name] for name in ("_heard_seats", "_heard_actions")]
    return cells, pieces, list(_values(rules, (m for m in members if m is not grid), cells))


def plan_vector(rules: RulesBase[Any]) -> tuple[tuple[str, ...], Array]:
    """Each feature's name, and the table."""
    (rows, cols), pieces, values = _sort_fields(rules)
    names = [f"cell[{row},{col}].{name}" for row, col in np.ndindex(rows, cols) for name in pieces]
    table = []
    features = [(value, each) for value in values for each in _features(rules, value, False)]
    for value, feature in [*features, *_header(rules, False)]:
        table.append(_row(value, feature, len(names)))
        place = "" if value.cell is None else "cell[{},{}].".format(*divmod(value.cell, cols))
        names.append(place + feature.name)
    return tuple(names), np.array(table, FEATURE)


def plan_planes(
    rules: RulesBase[Any], shows_seat: bool
) -> tuple[tuple[int, ...], dict[str, int], Array]:
    """The rows and columns, each plane's name and highest value, and the table."""
    cells, pieces, values = _sort_fields(rules)
    features = [(value, each) for value in values for each in _features(rules, value, True)]
    if not pieces:
        features += _header(rules, True)
    if shows_seat:
        features += _own_seat(rules)
    highs = dict.fromkeys(pieces, 1) | {feature.name: feature.high for _, feature in features}
    planes = {name: plane for plane, name in enumerate(highs)}
    table = [
        _row(value, feature, planes[feature.name], math.prod(cells))
        if value.cell is None
        else _row(value, feature, value.cell * len(planes) + planes[feature.name])
        for value, feature in features
    ]
    return cells, highs, np.array(table, FEATURE)


@kernel
def _clockwise(seat: int, steps: int, seats: int) -> int:
    return seat + steps - seats * (seat + steps >= seats)


@kernel
def _work_out(feature: Element, state: Position, seat: int, seats: int) -> float:
    at = feature.offset + _clockwise(seat, feature.ahead, seats) * feature.stride
    if feature.stored_as < 2:
        value = float(state._u1[at]) if feature.stored_as else float(state._i1[at])
    else:
        value = float(state._i8[at >> 3]) if feature.stored_as == 2 else float(state._f8[at >> 3])
    if feature.formula == Formula.SHARE:
        return float(max(-1.0, min(value / feature.first, 1.0)))
    if feature.formula == Formula.SQUASHED:
        return value / (abs(value) + _HALF_WAY)
    if feature.formula == Formula.BYTE:
        return float(int(value - feature.first) >> (8 * int(feature.second)) & 255)
    if feature.formula == Formula.IS_SEAT:
        return 1.0 * (value == _clockwise(seat, int(feature.first), seats))
    return 1.0 if feature.first == (value if feature.formula == Formula.EQUALS else seat) else 0.0


@kernel
def _mark_pieces(
    pieces: Array, seat: int, seats: int, width: int, out: "Array | np.flatiter[Array]"
) -> None:
    """`width` values of `out` belong to each cell."""
    if width == 2 and seats == 2:  # The commonest case, which constants let LLVM vectorise.
        mine, theirs = np.int8(seat), np.int8(1 - seat)
        for cell in range(len(pieces)):
            out[2 * cell], out[2 * cell + 1] = pieces[cell] == mine, pieces[cell] == theirs
        return
    for cell in range(len(pieces)):
        if 0 <= pieces[cell] < seats:
            out[cell * width + _clockwise(pieces[cell], seats - seat, seats)] = 1


@unchecked
def write_vector(rules: RulesBase[Any], state: Position, seat: int, out: Array) -> None:
    seats = rules.num_seats
    _mark_pieces(state._i1[rules._grid_start : rules._grid_stop], seat, seats, seats, out)
    for feature in rules._vector_table:
        out[feature.target] = _work_out(feature, state, seat, seats)


@unchecked
def write_planes(rules: RulesBase[Any], state: Position, seat: int, out: Array) -> None:
    seats, width, flat = rules.num_seats, out.shape[2], out.flat
    _mark_pieces(state._i1[rules._grid_start : rules._grid_stop], seat, seats, width, flat)
    for feature in rules._planes_table:
        value = _work_out(feature, state, seat, seats)
        byte = int(128 + 127 * value if feature.formula <= Formula.SQUASHED else value)
        for cell in range(feature.repeats):
            flat[feature.target + cell * width] = byte
