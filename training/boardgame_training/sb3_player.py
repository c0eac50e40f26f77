"""Makes a user's own SB3 model a player."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sb3_contrib import MaskablePPO

from boardgame_envs.core.errors import PlayerError
from boardgame_envs.core.state import State


class SB3Player:
    """A `MaskablePPO` model, trained on either observation, wherever a player goes."""

    def __init__(self, model: MaskablePPO, deterministic: bool = True) -> None:
        if not isinstance(model, MaskablePPO):
            raise PlayerError(f"SB3Player needs a MaskablePPO model, not {type(model).__name__}")
        self.model = model
        self.deterministic = deterministic

    def act(self, state: State) -> int:
        return self.act_batch([state])[0]

    def act_batch(self, states: Sequence[State]) -> list[int]:
        shape: Any = self.model.observation_space.shape
        game = states[0].game
        kind = "planes" if shape == game.plane_shape else "vector"
        if kind == "vector" and shape != (game.vector_size,):
            raise PlayerError(
                f"the model observes {shape}, but this game's vector is ({game.vector_size},) "
                f"and its planes are {game.plane_shape}"
            )
        if any(state.current_player < 0 for state in states):
            raise PlayerError("SB3Player was asked to act, but no seat is to act")
        actions, _ = self.model.predict(
            np.stack([state.observe(state.current_player, kind) for state in states]),
            action_masks=np.stack([state.action_mask() for state in states]).astype(np.bool_),
            deterministic=self.deterministic,
        )
        return [int(action) for action in actions]
