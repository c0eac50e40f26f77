"""A position's fields for people: each with its values, and what its declaration says of them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from boardgame_envs.authoring.base import RulesBase
from boardgame_envs.authoring.derived.dicts import UNSEEN, shown_fields, write_fields
from boardgame_envs.authoring.fields import Seat
from boardgame_envs.authoring.layout import Layout, Member, limits_of
from boardgame_envs.authoring.numbering import outcome_names
from boardgame_envs.authoring.position import Position
from boardgame_envs.authoring.seats import EMPTY
from boardgame_envs.support.arrays import Array

_MOST_ITEMS = 12


class Field(NamedTuple):
    name: str
    seat: int | None
    """Whose it is."""
    values: Array
    """Of objects, any of which may be `UNSEEN`. A single value has no axes."""
    kind: Any
    low: float | None
    high: float | None
    may_be_empty: bool
    """Whether -1 means "none yet", so that the other values name things, such as cards."""
    is_die: bool
    value_names: Sequence[str]
    """Of chance's outcomes, if it holds one; or the actions' numbers, if it flags each."""

    @property
    def is_amount(self) -> bool:
        return self.kind in (int, float) and not (self.may_be_empty or self.is_die)

    @property
    def has_limits(self) -> bool:
        return self.is_amount and self.high is not None and self.high != self.low

    def in_words(self, seats: Sequence[str], values: Array | None = None) -> str:
        """Its own values, or others like them."""
        values = self.values if values is None else values
        if values.ndim:
            some = range(min(len(values), _MOST_ITEMS))
            shown = [self.in_words(seats, values[at, ...]) for at in some]
            shown += ["…"] if len(values) > _MOST_ITEMS else []
            return (" / " if values.ndim > 1 else ", ").join(shown)
        value = values.item()
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, str):
            return value.replace("_", " ")
        if self.may_be_empty and value == EMPTY:
            return "–" if self.values.ndim else "empty"
        names = seats if self.kind == Seat else self.value_names
        if isinstance(value, int) and 0 <= value < len(names):
            return names[value]
        return f"{value:g}" if isinstance(value, float) else str(value)


def fields_of(rules: RulesBase[Any], state: Position) -> list[Field]:
    """All but the grid. A record's fields stand in its place, and a seat's are its own."""
    whole, shown = write_fields(rules.layout, state), shown_fields(rules, state)
    found = []
    for member in rules.layout.own_members():
        if member is rules.layout.grid:
            continue
        pair = whole[member.name], shown[member.name]
        parts = enumerate(zip(*pair, strict=True)) if member.declared.per_seat else [(None, pair)]
        for seat, (values, seen) in parts:
            found += [(seat, *leaf) for leaf in _leaves(member, values, seen)]
    # A field goes by its records' names too only where its own is not enough.
    counts = Counter((seat, member.name) for seat, _, member, _ in found)
    return [
        _described(
            rules, member, path if counts[seat, member.name] > 1 else member.name, seat, values
        )
        for seat, path, member, values in found
    ]


def _leaves(member: Member, values: Any, seen: Any) -> Iterator[tuple[str, Member, Array]]:
    if not isinstance(member.kind, Layout):
        yield member.name, member, np.array(_hidden(values, seen), object)
        return
    for inner in member.kind.own_members():
        for path, leaf, array in _leaves(
            inner, _picked(values, inner.name), _picked(seen, inner.name)
        ):
            yield f"{member.name} {path}", leaf, array


def _picked(records: Any, name: str) -> Any:
    if isinstance(records, list):
        return [_picked(each, name) for each in records]
    return UNSEEN if records == UNSEEN else records[name]


def _hidden(values: Any, seen: Any) -> Any:
    """An unseen array keeps its shape."""
    if not isinstance(values, list):
        return seen
    parts = [UNSEEN] * len(values) if seen == UNSEEN else seen
    return [_hidden(*pair) for pair in zip(values, parts, strict=True)]


def _described(
    rules: RulesBase[Any], member: Member, name: str, seat: int | None, values: Array
) -> Field:
    (low, high), declared, name = limits_of(member, rules), member.declared, name.replace("_", " ")
    starts_empty = np.array_equal(declared.default, EMPTY) and declared.low in (None, EMPTY)
    outcomes = outcome_names(rules)
    is_die = member.kind is int and _is_die(rules, name, low, high)
    names = outcomes if starts_empty and high == len(outcomes) - 1 else ()
    if member.kind is bool and values.shape == (rules.num_actions,):
        numbers = [action.rpartition(" ")[2] for action in rules.action_names]
        names = numbers if all(map(str.isdigit, numbers)) else ()
    may_be_empty = member.kind == Seat or starts_empty
    return Field(
        name,
        seat,
        values,
        member.kind,
        low,
        high,
        may_be_empty,
        is_die,
        names,
    )


def _is_die(rules: RulesBase[Any], name: str, low: float | None, high: float | None) -> bool:
    """By its limits or its name, unless that says that it counts dice."""
    words, faces = set(re.findall("[a-z]+", name.lower())), rules.num_outcomes - 1
    if not rules.num_outcomes or (low, high) == (1, 6):
        return rules.num_outcomes > 0
    if words & {"die", "dice"}:
        return high in (None, 6, faces) and not words & {"left", "count", "num", "number"}
    is_named = words & {"roll", "face", "faces"}
    return high == faces and not outcome_names(rules) and bool(low == 1 or is_named)
