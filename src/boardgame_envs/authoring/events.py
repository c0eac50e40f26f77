"""What a move caused. It is read off the positions before and after, so no rule is restated."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from boardgame_envs.authoring.base import RulesBase
from boardgame_envs.authoring.derived.dicts import UNSEEN
from boardgame_envs.authoring.derived.grid_moves import GridMove, move_between
from boardgame_envs.authoring.derived.readable import Field, fields_of
from boardgame_envs.authoring.fields import Seat
from boardgame_envs.authoring.position import Position
from boardgame_envs.authoring.seats import EMPTY, GAME_OVER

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


def told_as_a_move(agent: str, move: GridMove) -> str:
    return f"{agent} moves from {list(move.origin or ())} to {list(move.target or ())}"


def changed_fields(rules: RulesBase[Any], before: Position, after: Position) -> Iterator[Event]:
    """For a game that has no words of its own."""
    if rules.layout.grid:
        yield from _changed_cells(rules, before, after)
    for old, new in zip(fields_of(rules, before), fields_of(rules, after), strict=True):
        # Whose turn it is goes without saying.
        is_told = new.kind != Seat or new.values.ndim or new.seat is not None
        if is_told and (old.values != new.values).any():
            yield _change(rules, old, new)
    for seat, gain in enumerate((after.returns - before.returns).tolist()):
        is_prize = after.to_act == GAME_OVER and abs(gain) == 1  # The ending tells of that.
        if gain and not is_prize:
            verb = "gains" if gain > 0 else "loses"
            yield Event(f"{rules.agents[seat]} {verb} {abs(gain):g}", f"{gain:+g}", seat=seat)


def _changed_cells(rules: RulesBase[Any], before: Position, after: Position) -> Iterator[Event]:
    old, new = (np.array(rules.layout.grid_in(state)) for state in (before, after))
    if (move := move_between(old, new)).origin:
        seat = int(new[move.target])
        if rules.has_secrets or before.to_act < 0:  # Otherwise `narrate` has told of it.
            yield Event(told_as_a_move(rules.agents[seat], move), seat=seat)
        old[move.origin], new[move.target] = EMPTY, EMPTY
    for seat, agent in enumerate(rules.agents):
        for verb, here, there in (("takes", new, old), ("loses", old, new)):
            if cells := np.argwhere((here == seat) & (there != seat)).tolist():
                listed = ", ".join(map(str, cells)) if len(cells) <= 4 else f"{len(cells)} cells"
                yield Event(f"{agent} {verb} {listed}", seat=seat)


def _change(rules: RulesBase[Any], old: Field, new: Field) -> Event:
    name, was, now = new.name, old.values, new.values
    if was.ndim and len(changed := np.argwhere(was != now).tolist()) == 1:
        at = tuple(changed[0])
        name, was, now = f"{name} {list(at)}", np.array(was[at], object), np.array(now[at], object)
    subject = name.capitalize() if new.seat is None else f"{rules.agents[new.seat]}'s {name}"
    first, second = (new.in_words(rules.agents, values) for values in (was, now))
    if len(second) > _LONGEST_VALUE:
        return Event(f"{subject} changed", seat=new.seat)
    if was.ndim or not new.is_amount or UNSEEN in (first, second):
        return Event(f"{subject} is now {second}", seat=new.seat)
    label = f"{name} {now.item() - was.item():+g}"
    return Event(f"{subject} went from {first} to {second}", label, seat=new.seat)
