"""Who sees what. A seat's view is a copy of the position, with unseen bytes as they began.

What a seat has heard is kept in fields that only it sees, so the views that it has had are all
that it knows.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from boardgame_envs.authoring import numbering
from boardgame_envs.authoring.base import P, RulesBase
from boardgame_envs.authoring.derived.observations import shape_of
from boardgame_envs.authoring.fields import Declaration, Seat, declarations
from boardgame_envs.authoring.kernel import kernel
from boardgame_envs.authoring.layout import Layout, Member, holds_secrets
from boardgame_envs.authoring.position import Position
from boardgame_envs.authoring.seats import EMPTY, EVERYONE, NOBODY, OWNER, Audience
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import RulesError, brief, unknown

HEARING_FIELDS = ("_num_heard", "_heard_seats", "_heard_actions")
ENGINES_FIELDS = (*HEARING_FIELDS, "_committed")
_MOST_HEARD = 8
_MOST_HEARD_FEATURES = 1024
"""Each move that is heard takes a feature for every action, so a large game keeps fewer."""


@kernel
def hear(state: Position, listener: int, seat: int, action: int) -> None:
    seats, actions = state._heard_seats[listener], state._heard_actions[listener]
    for age in range(len(seats) - 1, 0, -1):
        seats[age], actions[age] = seats[age - 1], actions[age - 1]
    seats[0], actions[0] = seat, action
    state._num_heard[listener] += 1


def heard_between(before: Position, after: Position) -> list[tuple[int, int]]:
    """Each seat and action that the viewer heard in one step, in order."""
    seat = after.viewer
    count = after._num_heard[seat] - before._num_heard[seat]
    seats, actions = after._heard_seats[seat, :count], after._heard_actions[seat, :count]
    return list(zip(seats.tolist(), actions.tolist(), strict=True))[::-1]


class SecretHooks(RulesBase[P]):
    announced: Sequence[str] = ()
    """The names of the actions that the other seats hear, in a game with secrets."""
    _is_announced: Array

    def resample(self, state: P, seat: int, rng: np.random.Generator) -> None:
        """Fill in at random what `seat` cannot see of its view `state`, as by dealing again."""

    def sees(self, state: P, name: str, owner: int = EMPTY) -> bool:
        """Whether `state` shows a field, or `owner`'s part. In a record, it is "farm.money"."""
        if not self.has_secrets or state.viewer == EMPTY:
            return True
        layout, audiences = self.layout, []
        for part in name.split("."):
            if not (isinstance(layout, Layout) and part in layout.members):
                known = layout.members if isinstance(layout, Layout) else ()
                raise RulesError(f"{self.title} has an {unknown('field', part, known)}")
            audiences.append(layout.members[part].declared.seen_by)
            layout = layout.members[part].kind
        owners = range(self.num_seats) if owner == EMPTY else [owner]
        return all(
            who.includes(state.viewer, seat, self._team_of) for who in audiences for seat in owners
        )

    # Compiled in place of `apply_action` and `apply_outcome`, in a game with secrets.

    def _take_action(self, state: P, action: int) -> None:
        hear(state, state.to_act, state.to_act, action)
        self._announce(state, state.to_act, action)
        self.apply_action(state, action)

    def _take_outcome(self, state: P, outcome: int) -> None:
        self.apply_outcome(state, outcome)

    def _announce(self, state: P, seat: int, action: int) -> None:
        if self._is_announced[action]:
            for listener in range(self.num_seats):
                if listener != seat:
                    hear(state, listener, seat, action)

    # How the engine puts a game together.

    def _added_fields(self, position: type) -> dict[str, Declaration]:
        """None, if the game has no secrets."""
        return hearing_fields(self, position) if holds_secrets(position) else {}

    def _plan_hearing(self) -> None:
        names = [self.announced] if isinstance(self.announced, str) else self.announced
        numbering.require(
            self, isinstance(names, Sequence), f"announced must be names, not {brief(names)}"
        )
        self.announced, numbers = tuple(names), {n: a for a, n in enumerate(self.action_names)}
        self._is_announced = np.zeros(self.num_actions, np.bool_)
        for name in names:
            if name not in numbers:
                raise RulesError(f"{self.title} announces an {unknown('action', name, numbers)}")
            self._is_announced[numbers[name]] = True

    def _plan_views(self) -> None:
        """As 64-bit words: a view is `position & _kept[seat] | _blanks[seat]`."""
        seen = np.ones((self.num_seats, self.layout.size), np.bool_)
        for start, size, audience, owner in _secrets_in(self, self.layout, 0, EMPTY):
            for seat in range(self.num_seats):
                seen[seat, start : start + size] &= audience.includes(seat, owner, self._team_of)
        blanks = np.tile(self.start, (self.num_seats, 1))
        if viewer := self.layout.members.get("viewer") if self.has_secrets else None:
            seen[:, viewer.offset : viewer.offset + viewer.dtype.itemsize] = False
            for seat, blank in enumerate(blanks):
                self.layout.view(blank).viewer = seat
        self._kept = (seen * np.uint8(255)).view(np.int64)
        self._blanks = blanks.view(np.int64) & ~self._kept

    def _masked(self, data: Array, seat: int) -> Array:
        """The bytes of one position or of rows of them, as `seat` sees them."""
        masked: Array = data.view(np.int64) & self._kept[seat] | self._blanks[seat]
        return masked.view(np.uint8)


def hearing_fields(rules: RulesBase[Any], position: type) -> dict[str, Declaration]:
    if "viewer" in declarations(position):
        raise RulesError(f"{rules.title}: viewer says whose view it is, so rename that field")
    # All the seats' moves may be announced at once.
    most = max(rules.num_seats, min(_MOST_HEARD, _MOST_HEARD_FEATURES // rules.num_actions))
    own: dict[str, Any] = {"per_seat": True, "annotation": Array, "seen_by": OWNER}
    return {
        "viewer": Declaration(EMPTY, annotation=Seat),
        "_num_heard": Declaration(0, low=0, **own),
        "_heard_seats": Declaration(EMPTY, shape=(most,), dtype=Seat, **own),
        "_heard_actions": Declaration(EMPTY, high=rules.num_actions - 1, shape=(most,), **own),
    }


def _secrets_in(
    rules: RulesBase[Any], layout: Layout, start: int, owner: int
) -> Iterator[tuple[int, int, Audience, int]]:
    """Where each secret begins, its size, its audience and its owner."""
    for member in layout.members.values():
        audience, seats = member.declared.seen_by, _owners(rules, layout, member, owner)
        size = math.prod(shape_of(rules, member)) * member.dtype.itemsize // len(seats)
        for index, seat in enumerate(seats):
            first = start + member.offset + index * size
            if audience != EVERYONE:
                yield first, size, audience, seat
            if isinstance(member.kind, Layout):
                for offset in range(first, first + size, member.kind.size):
                    yield from _secrets_in(rules, member.kind, offset, seat)


def _owners(rules: RulesBase[Any], layout: Layout, member: Member, owner: int) -> Sequence[int]:
    """Of a field's equal parts."""
    audience, label = member.declared.seen_by, f"{layout.owner.__name__}.{member.name}"
    if not isinstance(audience, Audience):
        choices = ", ".join(f"bg.{each.name}" for each in Audience)
        raise RulesError(f"{label}: seen_by must be one of {choices}, not {brief(audience)}")
    if member.declared.per_seat:
        return range(rules.num_seats)
    if owner == EMPTY and audience not in (EVERYONE, NOBODY):
        raise RulesError(f"{label} has no owner, so bg.{audience.name} needs per_seat=True")
    return [owner]
