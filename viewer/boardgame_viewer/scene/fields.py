"""A position's fields in words, for a scene that has none of its own."""

import math
from collections.abc import Sequence
from typing import Any

from boardgame_envs.authoring.derived.dicts import UNSEEN, shown_fields
from boardgame_envs.authoring.fields import Seat
from boardgame_envs.authoring.seats import EMPTY
from boardgame_envs.engine.game import BaseState
from boardgame_viewer.scene.seat_names import titles_of

_MOST_ITEMS = 12


def _values(state: BaseState) -> dict[str, Any]:
    """Beside secrets, the -1 of a field that is still empty would be taken for one of them."""
    rules = state.game.rules
    values = shown_fields(rules, state.position)
    if rules.has_secrets:
        for member in rules.layout.own_members():
            declared = member.declared
            if declared.default == EMPTY and declared.low is None and member.name in values:
                values[member.name] = _dashed(values[member.name])
    return values


def _dashed(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_dashed, value))
    return "–" if value == EMPTY else value


def shared_fields(state: BaseState) -> dict[str, str]:
    """Those that belong to no seat, but for the grid, which is drawn. A seat goes by its name."""
    rules = state.game.rules
    values, grid = _values(state), rules.layout.grid
    for member in rules.layout.own_members():
        if member is grid or member.name in rules.layout.seat_fields:
            values.pop(member.name, None)
        elif member.kind == Seat and not member.shape and values.get(member.name, UNSEEN) != UNSEEN:
            values[member.name] = dict(enumerate(titles_of(rules.agents))).get(
                values[member.name], "nobody"
            )
    return _in_words(values)


def seat_fields(state: BaseState) -> list[dict[str, str]]:
    rules = state.game.rules
    values = _values(state)
    return [
        _in_words({name: values[name][seat] for name in rules.layout.seat_fields})
        for seat in range(len(state.game.agents))
    ]


def heading(state: BaseState) -> str:
    title = " ".join(state.game.rules.title.split())
    items = [f"{name} {value}" for name, value in shared_fields(state).items()]
    first, rest = ([title, *items], []) if len(items) <= 2 else ([title], items)
    return "\n".join(["  ·  ".join(first), *_lines(rest, 4, 3)])


def details(state: BaseState) -> list[str]:
    """The more seats there are, the narrower their cards, and the fewer lines fit on each."""
    seats = len(state.game.agents)
    per_line, most = max(1, 4 // seats), 3 if seats <= 4 else 2 if seats <= 8 else 1
    return [
        "\n".join(_lines([f"{name} {value}" for name, value in own.items()], per_line, most))
        for own in seat_fields(state)
    ]


def _lines(items: Sequence[str], per_line: int, most: int) -> list[str]:
    """How many there are depends on no value, so the board stays still as a game goes on."""
    per_line = max(per_line, math.ceil(len(items) / most))
    return ["  ·  ".join(items[at : at + per_line]) for at in range(0, len(items), per_line)]


def _in_words(values: dict[str, Any]) -> dict[str, str]:
    """A record's fields stand in its place, under its name only where theirs is taken."""
    words: dict[str, str] = {}
    for name, value in values.items():
        inner = _in_words(value) if isinstance(value, dict) else {name: _value(value)}
        words |= {f"{name} {key}" if key in words else key: text for key, text in inner.items()}
    return {name.replace("_", " "): text for name, text in words.items()}


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return f"({_value(list(value.values()))})"
    if isinstance(value, list):
        gap = " / " if value and isinstance(value[0], list) else " "
        shown = gap.join(map(_value, value[:_MOST_ITEMS]))
        return f"{shown} …" if len(value) > _MOST_ITEMS else shown
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:g}" if isinstance(value, float) else " ".join(str(value).split())
