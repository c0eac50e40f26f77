"""One side of many games as an SB3 `VecEnv`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import Wrapper, spaces
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from boardgame_envs.core.compiled.layout import Array
from boardgame_envs.core.game import Game
from boardgame_envs.envs.rendering import RENDER_FPS, Gallery
from boardgame_envs.envs.side_batch import SideBatch, refuse_reset_options
from boardgame_envs.players.loading import PlayerLike


class OneSideVecEnv(VecEnv):
    """Every array that it returns is new: SB3 reads the last ones after the next step."""

    def __init__(self, batch: SideBatch, gallery: Gallery) -> None:
        self._batch, self._gallery = batch, gallery
        self._lengths = np.zeros(batch.count, np.int64)
        self.render_mode = gallery.mode
        self.game = batch.game
        observation_space = batch.game.observation_space(batch.observation)
        super().__init__(batch.count, observation_space, spaces.Discrete(batch.game.num_actions))
        self.metadata: dict[str, Any] = {
            "render_modes": list(Gallery.MODES),
            "render_fps": RENDER_FPS,
        }

    def action_masks(self) -> Array:
        return self._batch.masks().astype(np.bool_)

    def set_opponent(self, opponent: PlayerLike) -> None:
        """Change the opponent, from each env's next episode on."""
        self._batch.sides.set_opponent(opponent)

    def reset(self) -> Array:
        for options in self._options:
            refuse_reset_options(options)
        self._batch.reset(self._seeds[0])
        self._reset_seeds()
        self._lengths[:] = 0
        return self._batch.observe()

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        batch = self._batch
        rewards, terminated, truncated, forfeited = batch.step(self._actions)
        self._lengths += 1
        dones = terminated | truncated
        ended = np.flatnonzero(dones)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for row, final in zip(ended, batch.observe(ended), strict=True):
            infos[row] = {
                "terminal_observation": final,
                "TimeLimit.truncated": bool(truncated[row]),
                "episode": {"r": float(rewards[row]), "l": int(self._lengths[row])},
                **({"illegal_action": True} if forfeited[row] else {}),
            }
        self._lengths[ended] = 0
        batch.restart(ended)
        return batch.observe(), rewards, dones, infos

    def get_images(self) -> Sequence[Array | None]:
        return self._gallery.show_all(self._batch.tables) or [None] * self.num_envs

    def close(self) -> None:
        self._gallery.close()

    def _count(self, indices: VecEnvIndices) -> int:
        return len(list(self._get_indices(indices)))

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * self._count(indices)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._require_all(indices)
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name == "action_masks":
            return list(self.action_masks()[list(self._get_indices(indices))])
        self._require_all(indices)
        return [getattr(self, method_name)(*args, **kwargs)] * self.num_envs

    def _require_all(self, indices: VecEnvIndices) -> None:
        if self._count(indices) != self.num_envs:
            raise ValueError("these envs share one batch, so a change applies to all of them")

    def env_is_wrapped(
        self, wrapper_class: type[Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False] * self._count(indices)


def make_vec_env(
    game: Game | str,
    n_envs: int | None = None,
    seed: int | None = None,
    *,
    num_envs: int = 64,
    render_mode: str | None = None,
    render_size: tuple[int, int] | None = None,
    camera: Mapping[str, float] | None = None,
    **kwargs: Any,
) -> VecEnv:
    """An SB3 `VecEnv`. `n_envs` is SB3's name for `num_envs`; other arguments are Gymnasium's."""
    batch = SideBatch(game, num_envs if n_envs is None else n_envs, **kwargs)
    env = OneSideVecEnv(batch, Gallery(render_mode, render_size, camera))
    if seed is not None:
        env.seed(seed)
    return env
