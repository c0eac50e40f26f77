"""One side of many games as an SB3 `VecEnv`."""

import time
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import Wrapper
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from boardgame_envs.engine.game import Game
from boardgame_envs.envs.rendering import VectorRenderer
from boardgame_envs.envs.side_batch import EndedGames, SideBatch, split_infos
from boardgame_envs.envs.sub_envs import SubEnvs
from boardgame_envs.players.loading import PlayerLike
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import OptionError
from boardgame_envs.support.validation import check_seed


class OneSideVecEnv(VecEnv):
    """Many `OneSideEnv`s, which behave as they would in a `DummyVecEnv`, each in a `Monitor`.

    Every array that it returns is new: SB3 reads the last ones after the next step.
    """

    def __init__(self, batch: SideBatch, renderer: VectorRenderer) -> None:
        self._batch, self._envs = batch, SubEnvs(batch, renderer)
        self._started_at = time.time()
        self.game = batch.game
        shared = self._envs.shared
        super().__init__(batch.count, shared["observation_space"], shared["action_space"])
        self.metadata: dict[str, Any] = shared["metadata"]

    def action_masks(self) -> Array:
        return self._batch.action_masks()

    def set_opponent(self, opponent: PlayerLike) -> None:
        """Change the opponent, from each env's next episode on."""
        self._batch.sides.set_opponent(opponent)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        return super().seed(check_seed(seed))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.num_envs:,} games>"

    def reset(self) -> Array:
        batch, options = self._batch, self._options
        # Options are for one reset, even one that refuses them.
        self._reset_options()
        if not isinstance(options, Sequence) or len(options) != self.num_envs:
            raise OptionError(f"options must be a dict, or a list of {self.num_envs} of them")
        starts = [batch.read_start(each) if each else None for each in options]
        batch.reset(self._envs.rows(), self._seeds[0], starts)
        self._reset_seeds()
        self.reset_infos = split_infos(batch.infos())
        return batch.observe()

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        rewards, terminated, truncated, forfeited, endings = self._batch.step(self._actions)
        infos = split_infos(self._batch.infos())
        if endings:
            self._report(endings, infos)
        for info, is_cut_short in zip(infos, (truncated & ~terminated).tolist(), strict=True):
            info["TimeLimit.truncated"] = is_cut_short
        for row in np.flatnonzero(forfeited):
            infos[row]["illegal_action"] = True
        return self._batch.observe(), rewards.astype(np.float32), terminated | truncated, infos

    def _report(self, endings: EndedGames, infos: list[dict[str, Any]]) -> None:
        """An env that ended gives its last info, and its new episode's goes to `reset_infos`."""
        seconds, last_infos = round(time.time() - self._started_at, 6), split_infos(endings.infos)
        for index, row in enumerate(endings.rows.tolist()):
            total, length = float(endings.returns[index]), int(endings.lengths[index])
            self.reset_infos[row] = infos[row]
            infos[row] = last_infos[index] | {
                "terminal_observation": endings.observations[index],
                "episode": {"r": total, "l": length, "t": seconds},
            }

    def get_images(self) -> Sequence[Array | None]:
        if self.render_mode != "rgb_array":
            warnings.warn(
                f"pictures need render_mode='rgb_array', not {self.render_mode!r}", stacklevel=2
            )
            return [None] * self.num_envs
        return self.env_method("render")

    def close(self) -> None:
        self.env_method("close")

    def _rows(self, indices: VecEnvIndices) -> Array:
        return self._envs.rows(None if indices is None else self._get_indices(indices))

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return self._envs.get(attr_name, self._rows(indices))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        rows = self._rows(indices)
        self._envs.set(attr_name, rows, [value] * len(rows))

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        return self._envs.call(method_name, self._rows(indices), *args, **kwargs)

    def env_is_wrapped(
        self, wrapper_class: type[Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        """SB3 trusts `info["episode"]` only from an env that says it has a `Monitor`."""
        return [issubclass(Monitor, wrapper_class)] * len(self._rows(indices))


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
    count = num_envs if n_envs is None else n_envs
    batch = SideBatch(game, count, AutoresetMode.SAME_STEP, **kwargs)
    env = OneSideVecEnv(batch, VectorRenderer(render_mode, render_size, camera))
    if seed is not None:
        env.seed(seed)
    return env
