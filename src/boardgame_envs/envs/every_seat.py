"""What the two PettingZoo envs share: an agent for each seat, their spaces, and the whole state."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from boardgame_envs.engine.game import Game
from boardgame_envs.engine.replay import Replay
from boardgame_envs.envs.arguments import as_game
from boardgame_envs.envs.rendering import RENDER_FPS, RENDER_MODES, EnvRenderer
from boardgame_envs.envs.single_game import SingleGameEnv
from boardgame_envs.support.arrays import Array

Observation = dict[str, Array]


class EverySeatEnv(SingleGameEnv):
    action_spaces: dict[str, spaces.Space[Any]]
    observation_spaces: dict[str, spaces.Space[Any]]

    def __init__(
        self,
        game: Game | str,
        *,
        render_mode: str | None = None,
        observation: str = "planes",
        on_illegal: str = "raise",
        render_size: tuple[int, int] | None = None,
        camera: Mapping[str, float] | None = None,
        **options: Any,
    ) -> None:
        game = as_game(game, options)
        renderer = EnvRenderer(render_mode, render_size, camera)
        super().__init__(game, observation, on_illegal, renderer)
        self.metadata = {
            "name": f"{game.name}_v{game.version}",
            "render_modes": list(RENDER_MODES),
            "render_fps": RENDER_FPS,
            "is_parallelizable": False,
        }
        self.possible_agents = list(game.agents)
        self._seats = {agent: seat for seat, agent in enumerate(game.agents)}
        self.action_spaces = {agent: spaces.Discrete(game.num_actions) for agent in game.agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=game.observation_space(observation),
                action_mask=spaces.Box(0, 1, (game.num_actions,), np.int8),
            )
            for agent in game.agents
        }
        self._space_of, self.state_space = game, _state_space(game)

    def replay(self) -> Replay:
        """The episode so far."""
        return Replay.of(self.game_state)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def state(self) -> Array:
        """The whole position, for a centralised critic: seat 0's planes or, with secrets, bytes."""
        state = self.game_state
        return state.data.copy() if state.game.has_secrets else state.observe(0, "planes")

    def _start_episode(self, seed: int | None, options: Mapping[str, Any] | None) -> None:
        super()._start_episode(seed, options)
        state = self.game_state
        if state.game is not self._space_of:
            self._space_of, self.state_space = state.game, _state_space(state.game)
        self.agents = list(self.possible_agents)
        is_given = options and options.get("state") is not None
        self._paid = state.start_and_moves()[0].returns if is_given else [0.0] * len(self.agents)


def _state_space(game: Game) -> spaces.Box:
    if game.has_secrets:
        return spaces.Box(0, 255, game.rules.start.shape, np.uint8)
    return game.observation_space("planes")
