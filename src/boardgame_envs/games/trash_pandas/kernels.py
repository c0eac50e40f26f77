"""The compiled functions that the rest of the package may call."""

from boardgame_envs.games.trash_pandas.greedy import greedy_action
from boardgame_envs.games.trash_pandas.observations import observe_planes, observe_vector
from boardgame_envs.games.trash_pandas.rules import (
    apply_action,
    apply_outcome,
    chance_weights,
    legal_actions,
)

__all__ = [
    "apply_action",
    "apply_outcome",
    "chance_weights",
    "greedy_action",
    "legal_actions",
    "observe_planes",
    "observe_vector",
]
