"""What a move caused. It is read off the positions before and after, so no rule is restated."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from boardgame_envs.authoring.base import RulesBase
from boardgame_envs.authoring.derived.dicts import write_fields
from boardgame_envs.authoring.fields import Seat
from boardgame_envs.authoring.position import Position
from boardgame_envs.authoring.seats import GAME_OVER

_LONGEST_VALUE = 40


class Event(NamedTuple):
    """One thing that happened."""

    text: str
    """A sentence with no full stop. Seats go by their names."""
    label: str = ""
    """A word or two, which the viewer shows on the board for a moment."""
    place: tuple[int, int] | None = None
    seat: int | None = None
    """Whom it concerns."""


def in_words(events: Iterable[Event]) -> str:
    return " ".join(f"{event.text}." for event in events)


def changed_fields(rules: RulesBase[Any], before: Position, after: Position) -> Iterator[Event]:
    """For a game that has no words of its own."""
    grid, per_seat = rules.layout.grid, rules.layout.seat_fields
    old, new = write_fields(rules.layout, before), write_fields(rules.layout, after)
    for member in rules.layout.own_members():
        name = member.name
        if member is grid:
            yield from _changed_cells(rules, old[name], new[name])
        elif name in per_seat:
            for seat, pair in enumerate(zip(old[name], new[name], strict=True)):
                yield from _changes(f"{rules.agents[seat]}'s ", name, *pair, seat)
        elif member.kind != Seat or member.shape:  # Whose turn it is goes without saying.
            yield from _changes("", name, old.get(name), new.get(name), None)
    for seat, gain in enumerate((after.returns - before.returns).tolist()):
        is_prize = after.to_act == GAME_OVER and abs(gain) == 1  # The ending tells of that.
        if gain and not is_prize:
            verb = "gains" if gain > 0 else "loses"
            yield Event(f"{rules.agents[seat]} {verb} {abs(gain):g}", f"{gain:+g}", seat=seat)


def _changed_cells(
    rules: RulesBase[Any], old: list[list[int]], new: list[list[int]]
) -> Iterator[Event]:
    for seat, agent in enumerate(rules.agents):
        for verb, here, there in (("takes", new, old), ("leaves", old, new)):
            cells = [
                [row, col]
                for row, line in enumerate(here)
                for col, owner in enumerate(line)
                if owner == seat != there[row][col]
            ]
            if cells:
                listed = ", ".join(map(str, cells)) if len(cells) <= 4 else f"{len(cells)} cells"
                yield Event(f"{agent} {verb} {listed}", seat=seat)


def _changes(owner: str, name: str, old: Any, new: Any, seat: int | None) -> Iterator[Event]:
    if isinstance(old, dict):
        for key in old:
            yield from _changes(owner, key, old[key], new[key], seat)
    elif old != new:
        name = name.replace("_", " ")
        was, now = (f"{x:g}" if isinstance(x, float) else json.dumps(x) for x in (old, new))
        subject = owner + name if owner else name.capitalize()
        if max(len(was), len(now)) > _LONGEST_VALUE:
            yield Event(f"{subject} changed", seat=seat)
        else:
            label = f"{name} {new - old:+g}" if type(new) in (int, float) else f"{name} {now}"
            yield Event(f"{subject} went from {was} to {now}", label, seat=seat)
