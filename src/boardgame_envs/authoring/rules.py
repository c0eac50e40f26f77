"""A game is one subclass of `Rules`. docs/your-own-game.md is the guide to it.

Here is what makes a game. How it is observed, hidden, told, drawn, studied and trained is in the
classes that `Rules` derives from, each in a file beside this one.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from boardgame_envs.authoring import introspection, numbering, symmetries
from boardgame_envs.authoring.base import P
from boardgame_envs.authoring.drawing import DrawingHooks
from boardgame_envs.authoring.layout import lay_out
from boardgame_envs.authoring.observations import ObservationHooks
from boardgame_envs.authoring.options import read_options
from boardgame_envs.authoring.seats import GAME_OVER
from boardgame_envs.authoring.secrets import SecretHooks
from boardgame_envs.authoring.studies import StudyHooks
from boardgame_envs.authoring.teams import Teams
from boardgame_envs.authoring.text import TextHooks
from boardgame_envs.authoring.training import TrainingHooks
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import RulesError, brief


class Rules(
    ObservationHooks[P],
    SecretHooks[P],
    TextHooks[P],
    DrawingHooks[P],
    StudyHooks[P],
    TrainingHooks[P],
):
    """One game under one set of options. Annotated attributes with a default are the options.

    A game needs `actions` and `apply_action`. All else has a default.
    """

    # Each may be set on the class, or in `prepare`.

    actions: int | Sequence[str] = ()
    """Their names, or how many there are."""
    outcomes: int | Sequence[int] | Sequence[str] = ()
    """Of chance: their numbers, such as `range(1, 7)`, their names, or how many there are."""
    seats: int | Sequence[str] = 2
    """Their names, or how many there are, unless an option `counts_seats`."""
    teams: Sequence[Sequence[int]] = ()
    team_names: Sequence[str] = ()
    max_moves: int = 10_000
    """After this many actions and outcomes, the game is truncated."""
    max_decisions: int = 0
    """The most actions that a game can have, for OpenSpiel. Left at 0, it is `max_moves`."""
    return_range: tuple[float, float] = (-math.inf, math.inf)
    """The least and the most that a seat's return can be. A search needs it to prove a win."""
    zero_sum: bool = False
    """A promise that the seats' returns add up to 0 at the end, where that cannot be worked out."""
    is_decisive: bool = False
    """Whether, but for rare draws, one team gets `return_range`'s most and the rest its least."""
    title: ClassVar[str] = ""
    interchangeable_seats: ClassVar[bool] = True
    """Whether all teams play the same role, so that ratings are pooled over them."""

    # Plain Python, run once for each set of options.

    def prepare(self) -> None:
        """Check the options together, and work out whatever follows from them."""

    def set_up(self, state: P) -> None:
        """Make the first position. Fields start at their defaults, and seat 0 is to act."""

    # Compiled.

    def is_legal(self, state: P, action: int) -> bool:
        return True

    def legal_actions(self, state: P, legal: Array) -> int:
        """A faster way to say `is_legal`: list the legal actions in order, and give their count."""
        count = 0
        for action in range(self.num_actions):
            legal[count] = action
            count += bool(self.is_legal(state, action))
        return count

    def apply_action(self, state: P, action: int) -> None:
        """Change the position, and leave `to_act` as whoever is next."""

    def chance_weights(self, state: P, weights: Array) -> int | None:
        """Weigh each outcome; all start at 0. It may give how many of the first ones count."""
        for outcome in range(self.num_outcomes):
            weights[outcome] = self._even_odds[outcome]
        return None

    def apply_outcome(self, state: P, outcome: int) -> None:
        """Change the position, and leave `to_act` as whoever is next."""

    def greedy_action(self, state: P) -> int:
        """A scripted player's legal action."""
        return -1

    # Compiled, and there to be called.

    def next_seat(self, state: P, seat: int) -> int:
        """The first seat clockwise from `seat` that has not finished."""
        for _ in range(self.num_seats):
            seat = seat + 1 if seat + 1 < self.num_seats else 0
            if not state.finished[seat]:
                break
        return seat

    def win(self, state: P, seat: int) -> None:
        """End the game: +1 for `seat`'s team, and -1 for any other seat that has not finished."""
        if not 0 <= seat < self.num_seats:
            raise IndexError("the winner is no seat; for a draw, set to_act to bg.GAME_OVER")
        for other in range(self.num_seats):
            if not state.finished[other]:
                state.returns[other] += 1 if self._team_of[other] == self._team_of[seat] else -1
        state.to_act = GAME_OVER

    # How the engine puts a game together.

    def __init__(self, /, **options: Any) -> None:
        cls = type(self)
        declared = introspection.declared_options(cls)
        self.options = read_options(declared, options)
        vars(self).update(self.options)
        numbering.count_seats(self, declared.seats_option)
        self.prepare()
        numbering.complete(self, declared.seats_option)
        if bool(self.num_outcomes) != introspection.overrides(cls, "apply_outcome"):
            raise RulesError(f"{self.title}: a game with chance needs outcomes and apply_outcome")
        self._team_of = Teams(self.teams).by_seat
        self._even_odds = numbering.even_odds(self)
        room = functools.partial(introspection.room_for, self)
        added = self._added_fields(position := introspection.position_type(cls))
        self.layout, self.has_secrets = lay_out(position, room, added), bool(added)
        self._plan_hearing()
        self._plan_observations()
        names = [self.symmetries] if isinstance(self.symmetries, str) else self.symmetries
        self.symmetries = tuple(names)
        for name in self.symmetries:
            symmetries.byte_order(self, name)
        self.start = self._first_position()
        self._plan_views()

    def _first_position(self) -> Array:
        data = np.zeros(self.layout.size, np.uint8)
        self.layout.fill(data, self)
        self.set_up(self.layout.view(data))
        return data

    def __repr__(self) -> str:
        return f"<the rules of {brief(self.title)}, for {self.num_seats} seats>"

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.title = introspection.title_of(cls)
