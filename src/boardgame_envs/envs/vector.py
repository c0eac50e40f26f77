"""Gymnasium's native vector env, which `gymnasium.make_vec` gives."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from boardgame_envs.core.compiled.layout import Array
from boardgame_envs.core.game import Game
from boardgame_envs.core.options import check_seed
from boardgame_envs.envs.rendering import RENDER_FPS, Gallery
from boardgame_envs.envs.side_batch import SideBatch, refuse_reset_options
from boardgame_envs.players.loading import PlayerLike


class OneSideVectorEnv(VectorEnv[Array, Array, Array]):
    """Many `OneSideEnv`s. The step after an episode's last ignores its action, and resets."""

    def __init__(
        self,
        game: Game | str,
        num_envs: int = 1,
        *,
        render_mode: str | None = None,
        render_size: tuple[int, int] | None = None,
        camera: Mapping[str, float] | None = None,
        **kwargs: Any,
    ) -> None:
        self._gallery = Gallery(render_mode, render_size, camera)
        self._batch = batch = SideBatch(game, num_envs, **kwargs)
        self._ended = np.zeros(0, np.int64)
        self.metadata = {
            "autoreset_mode": AutoresetMode.NEXT_STEP,
            "render_modes": list(Gallery.MODES),
            "render_fps": RENDER_FPS,
        }
        self.num_envs, self.render_mode = batch.count, render_mode
        self.single_observation_space = batch.game.observation_space(batch.observation)
        self.single_action_space = spaces.Discrete(batch.game.num_actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def set_opponent(self, opponent: PlayerLike) -> None:
        """Change the opponent, from each env's next episode on."""
        self._batch.sides.set_opponent(opponent)

    def action_masks(self) -> Array:
        return self._batch.masks().astype(np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        refuse_reset_options(options)
        super().reset(seed=check_seed(seed))
        self._batch.reset(seed)
        self._ended = np.zeros(0, np.int64)
        return self._batch.observe(), self._infos()

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        rewards, terminated, truncated, forfeited = self._batch.step(actions)
        self._batch.restart(self._ended)
        self._ended = np.flatnonzero(terminated | truncated)
        infos = self._infos()
        if forfeited.any():
            infos |= {"illegal_action": forfeited, "_illegal_action": forfeited.copy()}
        return self._batch.observe(), rewards, terminated, truncated, infos

    def _infos(self) -> dict[str, Any]:
        infos = {"action_mask": self._batch.masks(), "seat": self._batch.seats.copy()}
        return infos | {f"_{key}": np.ones(self.num_envs, np.bool_) for key in infos}

    def render(self) -> tuple[Any, ...] | None:
        return self._gallery.show_all(self._batch.tables)

    def close_extras(self, **_: Any) -> None:
        self._gallery.close()
