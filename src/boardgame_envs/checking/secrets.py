"""The checks of a game with secrets, and a report of what its seats learn.

No checker knows what an author meant to hide, so a field that reveals something is only reported.
"""

import contextlib
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from boardgame_envs.authoring.derived.observations import shape_of
from boardgame_envs.authoring.introspection import overrides
from boardgame_envs.authoring.layout import Layout, Member
from boardgame_envs.authoring.rules import Rules
from boardgame_envs.authoring.seats import EVERYONE, NOBODY, Audience
from boardgame_envs.checking.limits import outside_limits
from boardgame_envs.engine.game import Game, State, View
from boardgame_envs.engine.knowledge import SamplingError
from boardgame_envs.support.errors import IllegalActionError, RulesError, brief

NO_SECRETS = "It has no secrets: every seat sees all of the position, and hears every action."
_PUBLIC = ("to_act", "finished", "returns")
_TRIES, _WORLDS = 40, 8
"""How many of a field's changes are played again, and each in how many other positions."""
_SAMPLING = {
    "resample": "Positions that fit a view are dealt by resample.",
    "replay": "Positions that fit a view are found without resample.",
    None: "Positions that fit a view cannot always be found, so the search was skipped: mcts and "
    "sample() need the method resample(self, state, seat, rng).",
}

Blaming = Callable[[str], contextlib.AbstractContextManager[None]]
"""Turns an error into the check's failure, given what was being done."""


@dataclass
class Secrets:
    seen_by: dict[str, str]
    """For each field, in words."""
    announced: list[str]
    revealing: list[str]
    """Fields that told a seat something of an unseen field, or of an unheard action."""
    sampling: str | None
    """`"resample"`, `"replay"`, or None if that did not always work."""

    def __str__(self) -> str:
        lines = [
            f"Seen by {audience}: {', '.join(n for n, a in self.seen_by.items() if a == audience)}."
            for audience in dict.fromkeys(self.seen_by.values())
        ]
        others = f"these of the others: {brief(self.announced)}"
        lines.append(
            f"A seat hears its own actions, and {others if self.announced else 'no others'}."
        )
        revealing = ", ".join(self.revealing) or "none"
        lines.append(f"Fields that were found to reveal something unseen: {revealing}.")
        return "\n".join([*lines, _SAMPLING[self.sampling]])


class _Field(NamedTuple):
    name: str
    place: slice
    audiences: tuple[Audience, ...]
    """Of the records that hold it, and its own."""


class SecretsChecker:
    def __init__(self, game: Game, rng: np.random.Generator) -> None:
        self._game, self._rules, self._rng = game, game.rules, rng
        is_dealt = overrides(type(game.rules), "resample")
        self.sampling: str | None = "resample" if is_dealt else "replay"
        layout = game.rules.layout
        members = [*layout.own_members(), *(layout.members[name] for name in _PUBLIC)]
        fields = list(_fields(game.rules, members, _Field("", slice(0, 0), ())))
        self._seen_by = {field.name: _in_words(field.audiences) for field in fields}
        self._names = np.full(layout.size, "", object)
        """Of the field that each byte belongs to."""
        for field in fields:
            self._names[field.place] = field.name
        self._revealing: set[str] = set()
        self._tries: Counter[str] = Counter()

    def found(self) -> Secrets:
        revealing = [name for name in self._seen_by if name in self._revealing]
        return Secrets(self._seen_by, list(self._rules.announced), revealing, self.sampling)

    def check_position(self, state: State, is_thorough: bool, blaming: Blaming) -> None:
        if state.current_player >= 0:
            self._check_legal_actions(state, blaming)
        if not is_thorough:
            return
        for seat, agent in enumerate(self._game.agents):
            view = state.view(seat)
            with blaming(f"the text of {agent}'s view"):
                str(view), repr(view)
            if self.sampling == "resample" and state.current_player >= 0:
                with blaming(f"resample for {agent}"):
                    self._check_resample(view)

    def _check_legal_actions(self, state: State, blaming: Blaming) -> None:
        seat, game = state.current_player, self._game
        data = self._rules._masked(state.data, seat)
        what = f"the legal actions depend on what {game.agents[seat]} cannot see"
        with blaming(f"{what}: listing them from its view"):
            seen = View(game, data, data.tobytes(), seat).legal_actions()
        with blaming(what):
            self._require_same_actions(state.legal_actions(), seen, "its view")

    def _require_same_actions(self, true: list[int], others: list[int], where: str) -> None:
        if differing := set(true) ^ set(others):
            action = min(differing)
            here, there = ("legal", "is not") if action in true else ("not legal", "is")
            name = self._game.action_name(action)
            raise RulesError(f"action {action} ({name}) is {here}, but in {where} it {there}")

    def _check_resample(self, view: View) -> None:
        """The engine itself refuses one that changes the view."""
        seed, rules = int(self._rng.integers(2**31)), self._rules
        sample = view.sample(seed)
        if problem := next(outside_limits(rules, rules.layout, sample.position), None):
            raise RulesError(problem)
        if view.sample(seed).key() != sample.key():
            raise RulesError("it gives two positions for one seed, so draw only from its rng")
        legal = sample.legal_actions()
        if view.current_player == view.seat:
            self._require_same_actions(view.legal_actions(), legal, "the position that it deals")

    def check_move(
        self, state: State, move: int, after: State, is_thorough: bool, blaming: Blaming
    ) -> None:
        if is_thorough:
            for seat, agent in enumerate(self._game.agents):
                with blaming(f"the text of move {move}, as {agent} sees it"):
                    state.describe(move, seat)
        seat = int(self._rng.integers(len(self._game.agents)))
        changed = self._differing(state, after, seat) - self._revealing
        if any(self._tries[name] < _TRIES for name in changed):
            self._tries.update(changed)
            with blaming(
                f"move {move}, in a position that {self._game.agents[seat]} thinks possible"
            ):
                for other in self._might_follow(state, move, seat):
                    self._revealing |= self._differing(after, other, seat)

    def _differing(self, one: State, other: State, seat: int) -> set[str]:
        """The fields in which the seat's views of them differ."""
        masked = self._rules._masked
        return set(self._names[masked(one.data, seat) != masked(other.data, seat)]) - {""}

    def _might_follow(self, state: State, move: int, seat: int) -> Iterator[State]:
        """The same move in other positions that fit the view, and other moves that sound alike."""
        is_announced = self._rules._is_announced
        if state.current_player >= 0 and state.current_player != seat and not is_announced[move]:
            unheard = [action for action in state.legal_actions() if not is_announced[action]]
            yield from map(state.after, self._rng.permutation(unheard)[:_WORLDS].tolist())
        # An author's `resample` need not cope with a deal that is under way.
        if not self.sampling or (self.sampling == "resample" and state.current_player < 0):
            return
        try:
            worlds = state.view(seat).samples(_WORLDS, self._rng)
        except SamplingError:
            self.sampling = None
            return
        for world in worlds:
            with contextlib.suppress(IllegalActionError):
                yield world.after(move)


def _fields(rules: Rules[Any], members: Iterable[Member], within: _Field) -> Iterator[_Field]:
    for member in members:
        start = within.place.start + member.offset
        stop = start + math.prod(shape_of(rules, member)) * member.dtype.itemsize
        name = f"{within.name}.{member.name}".removeprefix(".")
        field = _Field(name, slice(start, stop), (*within.audiences, member.declared.seen_by))
        if not isinstance(member.kind, Layout):
            yield field
            continue
        for first in range(start, stop, member.kind.size):
            record = field._replace(place=slice(first, first + member.kind.size))
            yield from _fields(rules, member.kind.own_members(), record)


def _in_words(audiences: tuple[Audience, ...]) -> str:
    narrower = dict.fromkeys(each.value for each in audiences if each != EVERYONE)
    return (
        NOBODY.value
        if NOBODY in audiences
        else " among ".join(reversed(narrower)) or EVERYONE.value
    )
