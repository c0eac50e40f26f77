"""A position's fields in words, for a scene that does not draw them."""

import math
from collections.abc import Sequence

from boardgame_envs.authoring.derived.readable import Field, fields_of
from boardgame_envs.engine.game import BaseState
from boardgame_envs.players.seat_names import titles_of


def owned_by(state: BaseState) -> dict[int | None, list[Field]]:
    """Each seat's fields, and under None those that belong to no seat."""
    found = fields_of(state.game.rules, state.position)
    owners = [None, *range(len(state.game.agents))]
    return {owner: [field for field in found if field.seat == owner] for owner in owners}


def value_of(state: BaseState, field: Field) -> str:
    value = field.in_words(titles_of(state.game.agents))
    return f"{value} of {field.high:.10g}" if field.has_limits and not field.values.ndim else value


def in_words(state: BaseState, field: Field) -> str:
    return f"{field.name.capitalize()}: {value_of(state, field)}"


def heading(state: BaseState, skipped: int = 0) -> str:
    title = " ".join(state.game.rules.title.split())
    items = [in_words(state, field) for field in owned_by(state)[None][skipped:]]
    first, rest = ([title, *items], []) if len(items) <= 2 else ([title], items)
    return "\n".join(["  ·  ".join(first), *_lines(rest, 4, 3)])


def details(state: BaseState, skipped: int = 0) -> list[str]:
    """The more seats there are, the fewer lines fit on each one's card."""
    seats, fields = len(state.game.agents), owned_by(state)
    most = 3 if seats <= 4 else 2 if seats <= 8 else 1
    return [
        "\n".join(_lines([in_words(state, field) for field in fields[seat][skipped:]], 1, most))
        for seat in range(seats)
    ]


def _lines(items: Sequence[str], per_line: int, most: int) -> list[str]:
    """How many there are depends on no value, so the board stays still as a game goes on."""
    per_line = max(per_line, math.ceil(len(items) / most))
    return ["  ·  ".join(items[at : at + per_line]) for at in range(0, len(items), per_line)]
