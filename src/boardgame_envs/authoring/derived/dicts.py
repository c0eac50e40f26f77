"""Positions as dicts and as text."""

import functools
import json
import sys
from typing import Any

import numpy as np

from boardgame_envs.authoring.base import RulesBase
from boardgame_envs.authoring.layout import Layout, Member, is_enum, layout_of, limits_of
from boardgame_envs.authoring.position import Position, Record
from boardgame_envs.authoring.seats import CHANCE, EMPTY, GAME_OVER
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import RulesError, unknown
from boardgame_envs.support.untrusted import JsonValue

UNSEEN = "?"


def write_fields(layout: Layout, view: Record) -> dict[str, Any]:
    return {m.name: _write(m.kind, getattr(view, m.name)) for m in layout.own_members()}


def _write(kind: Any, value: Any) -> Any:
    value = value.tolist() if isinstance(value, np.ndarray) else value
    if isinstance(value, list | tuple):
        return [_write(kind, item) for item in value]
    if isinstance(kind, Layout):
        return write_fields(kind, value)
    return kind(value).name.lower() if is_enum(kind) else value


def shown_fields(rules: RulesBase[Any], state: Position) -> dict[str, Any]:
    """As `write_fields`, with `UNSEEN` for each value that a view does not show."""
    fields = write_fields(rules.layout, state)
    if not rules.has_secrets or state.viewer == EMPTY:
        return fields

    def hide(layout: Layout, values: Any, owner: int) -> Any:
        if isinstance(values, list):
            return [hide(layout, each, owner) for each in values]
        for member in layout.own_members():
            is_split, found = member.declared.per_seat, []
            for seat, part in (
                enumerate(values[member.name]) if is_split else [(owner, values[member.name])]
            ):
                if not member.declared.seen_by.includes(state.viewer, seat, rules._team_of):
                    part = UNSEEN
                elif isinstance(member.kind, Layout):
                    part = hide(member.kind, part, seat)
                found.append(part)
            values[member.name] = found if is_split else found[0]
        return values

    shown: dict[str, Any] = hide(rules.layout, fields, EMPTY)
    return shown


def write_position(layout: Layout, state: Position) -> dict[str, Any]:
    return {
        "to_act": state.to_act,
        "returns": state.returns.tolist(),
        "finished": state.finished.tolist(),
        "truncated": state.truncated,
        "offender": state.offender if state.forfeited else None,
        **write_fields(layout, state),
    }


def read_header(rules: RulesBase[Any], given: JsonValue, state: Position) -> None:
    state.to_act = given["to_act"].integer(GAME_OVER, rules.num_seats - 1)
    given["to_act"].require(state.to_act != CHANCE or rules.num_outcomes, "is chance, in no game")
    for name in ("returns", "finished", "truncated"):
        read_field(rules, state, name, given[name])
    if not given["offender"].is_null:
        state.forfeited, state.offender = True, given["offender"].integer(0, rules.num_seats - 1)
    if state.truncated or state.forfeited:
        given["to_act"].require(state.to_act == GAME_OVER, "must be -2, since the game is over")
    elif state.to_act >= 0:
        given["to_act"].require(not state.finished[state.to_act], "is a seat that has finished")


def read_fields(rules: RulesBase[Any], given: JsonValue, view: Record) -> None:
    for member in layout_of(view).own_members():
        read_field(rules, view, member.name, given[member.name])


def read_field(rules: RulesBase[Any], view: Record, name: str, given: JsonValue) -> None:
    members = layout_of(view).members
    if name not in members:
        raise RulesError(f"{type(view).__name__} has an {unknown('field', name, members)}")
    member = members[name]
    if isinstance(member.kind, Layout):
        records = getattr(view, name) if member.shape else [getattr(view, name)]
        for item, record in zip(_items(member, view, given), records, strict=True):
            item.allow_only(inner.name for inner in member.kind.own_members())
            read_fields(rules, item, record)
    elif member.shape:
        limits = limits_of(member, rules)
        values = [_read_value(member, item, *limits) for item in _items(member, view, given)]
        getattr(view, name).flat = values
    elif member.kind is bool:
        setattr(view, name, given.boolean())
    else:
        setattr(view, name, _read_value(member, given, *limits_of(member, rules)))


def _items(member: Member, view: Record, given: JsonValue) -> list[JsonValue]:
    """Of nested lists that have the field's shape, in one row."""
    items = [given]
    for side in member.shape_in(view._bytes):
        items = [item for row in items for item in row.items(side)]
    return items


def _read_value(member: Member, item: JsonValue, low: Any, high: Any) -> Any:
    if member.kind is bool:
        return item.boolean()
    if is_enum(member.kind):
        return list(member.kind)[item.choice(choice.name.lower() for choice in member.kind)]
    fewest, most = _range_of(member.dtype)
    low, high = fewest if low is None else low, most if high is None else min(high, most)
    return item.number(low, high) if member.kind is float else item.integer(low, high)


@functools.cache
def _range_of(dtype: np.dtype[Any]) -> tuple[float, float]:
    if dtype.kind == "f":
        return -sys.float_info.max, sys.float_info.max
    return np.iinfo(dtype).min, np.iinfo(dtype).max


def _as_text(value: Any) -> str:
    return json.dumps(value).replace(f'"{UNSEEN}"', UNSEEN)


def as_text(title: str, grid: Array | None, fields: dict[str, Any]) -> str:
    lines = [title]
    if grid is not None:
        width = len(str(max(*grid.shape, grid.max() + 1) - 1)) + 1
        rows = [["", *range(grid.shape[1])]]
        rows += [
            [r, *("." if x == EMPTY else x for x in row)] for r, row in enumerate(grid.tolist())
        ]
        lines += ["".join(f"{cell:>{width}}" for cell in row) for row in rows]
        lines.append("Rows and columns count from 0. A number on the grid is that seat's piece.")
    return "\n".join([*lines, *(f"{name}: {_as_text(value)}" for name, value in fields.items())])
