"""What a balance study counts in a game: rounds, scores, kinds of action and heat maps."""

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boardgame_envs.authoring.base import P, RulesBase

_SCORE_NAMES = "scores?|points|money|coins"


class Outline(NamedTuple):
    """A place on a heat map."""

    place: tuple[int, int]
    corners: list[tuple[float, float]]
    """With y downwards, and neighbouring places about 1 apart."""
    label: str = ""

    @classmethod
    def squares(cls, rows: int, cols: int) -> list["Outline"]:
        return [
            cls((row, col), [(col, row), (col + 1, row), (col + 1, row + 1), (col, row + 1)])
            for row in range(rows)
            for col in range(cols)
        ]


class StudyHooks(RulesBase[P]):
    def activity_of(self, state: P, action: int) -> str:
        """Which heat map an action counts in."""
        return self.team_names[int(self._team_of[state.to_act])]

    def outlines(self) -> list[Outline]:
        """Every place that a heat map shows."""
        grid = self.layout.grid_in(self.layout.view(self.start))
        return [] if grid is None else Outline.squares(*grid.shape)

    def kind_of(self, action: int) -> str:
        """What a study counts an action as: by default its name, less any numbers at the end."""
        return re.sub(r"[\W\d]+$", "", self.action_names[action]) or self.action_names[action]

    @functools.cached_property
    def action_kinds(self) -> Sequence[str]:
        """If all are of one kind, and they are few, each is its own."""
        kinds = tuple(map(self.kind_of, range(self.num_actions)))
        return self.action_names if len(set(kinds)) == 1 and len(kinds) <= 20 else kinds

    def score_of(self, state: P, team: int) -> float:
        """How a team stands: by default a seat's field named like a score, or else returns."""
        named = (name for name in self.layout.seat_fields if re.fullmatch(_SCORE_NAMES, name))
        return float(
            np.mean(np.asarray(getattr(state, next(named, "returns")))[list(self.teams[team])])
        )

    def round_of(self, state: P) -> int:
        """By default, how many turns the first seat to act has begun."""
        return state._rounds

    def starter_of(self, state: P) -> int:
        """The seat that went first."""
        return max(0, state._opener)
