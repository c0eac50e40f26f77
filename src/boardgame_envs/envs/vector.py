"""Gymnasium's native vector env, which `gymnasium.make_vec` gives."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from boardgame_envs.engine.game import Game
from boardgame_envs.envs.arguments import check_reset_options
from boardgame_envs.envs.rendering import VectorRenderer
from boardgame_envs.envs.side_batch import EndedGames, Seeds, SideBatch
from boardgame_envs.envs.sub_envs import SubEnvs
from boardgame_envs.players.loading import PlayerLike
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import OptionError, brief
from boardgame_envs.support.validation import one_of


class OneSideVectorEnv(VectorEnv[Array, Array, Array]):
    """Many `OneSideEnv`s, which behave as they would in a `SyncVectorEnv`."""

    def __init__(
        self,
        game: Game | str,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        render_size: tuple[int, int] | None = None,
        camera: Mapping[str, float] | None = None,
        **kwargs: Any,
    ) -> None:
        self._renderer = VectorRenderer(render_mode, render_size, camera)
        if not isinstance(autoreset_mode, AutoresetMode):
            names = [mode.value for mode in AutoresetMode]
            autoreset_mode = AutoresetMode(one_of("autoreset_mode", autoreset_mode, names))
        self._batch = SideBatch(game, num_envs, autoreset_mode, **kwargs)
        self._envs = SubEnvs(self._batch, self._renderer)
        self.autoreset_mode = autoreset_mode
        self.metadata = self._envs.shared["metadata"] | {"autoreset_mode": autoreset_mode}
        self.num_envs, self.render_mode = self._batch.count, render_mode
        self.single_observation_space = self._envs.shared["observation_space"]
        self.single_action_space = self._envs.shared["action_space"]
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    @functools.cached_property
    def observation_space(self) -> Space[Any]:  # type: ignore[override]
        """Made when it is asked for, since its bounds are larger than the games themselves."""
        return batch_space(self.single_observation_space, self.num_envs)

    def set_opponent(self, opponent: PlayerLike) -> None:
        """Change the opponent, from each env's next episode on."""
        self._batch.sides.set_opponent(opponent)

    def action_masks(self) -> Array:
        return self._batch.action_masks()

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """`options` may give a `"state"` to start from, and a `"reset_mask"` of the envs."""
        batch, rows = self._batch, self._rows_to_reset(check_reset_options(options))
        batch.reset(rows, seed, [batch.read_start(options)] * len(rows))
        super().reset(seed=int(seed) if isinstance(seed, int | np.integer) else None)
        return batch.observe(), self._spread(batch.infos(rows), rows)

    def _rows_to_reset(self, options: Mapping[str, Any]) -> Array:
        if "reset_mask" not in options:
            return self._envs.rows()
        mask, shape = options["reset_mask"], (self.num_envs,)
        is_mask = isinstance(mask, np.ndarray) and mask.dtype == np.bool_ and mask.shape == shape
        if not (is_mask and mask.any()):
            raise OptionError(
                f"reset_mask must be a bool array of shape {shape} with a True in it, "
                f"not {brief(mask)}"
            )
        return np.flatnonzero(mask)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        rewards, terminated, truncated, forfeited, endings = self._batch.step(actions)
        infos = self._spread(self._batch.infos(), self._envs.rows())
        if endings:
            infos |= self._final_infos(endings)
        if forfeited.any():
            last_infos = infos.get("final_info", infos)
            last_infos |= {"illegal_action": forfeited, "_illegal_action": forfeited.copy()}
        return self._batch.observe(), rewards, terminated, truncated, infos

    def _final_infos(self, endings: EndedGames) -> dict[str, Any]:
        observations = np.full(self.num_envs, None, object)
        for row, observation in zip(endings.rows, endings.observations, strict=True):
            observations[row] = observation
        infos = {"final_obs": observations, "final_info": self._spread(endings.infos, endings.rows)}
        return self._marked(infos, endings.rows)

    def _spread(self, infos: dict[str, Array], rows: Array) -> dict[str, Any]:
        """The infos of `rows`, with zeros for the other envs."""
        if len(rows) < self.num_envs:
            for key, values in infos.items():
                infos[key] = np.zeros((self.num_envs, *values.shape[1:]), values.dtype)
                infos[key][rows] = values
        return self._marked(infos, rows)

    def _marked(self, infos: dict[str, Any], rows: Array) -> dict[str, Any]:
        """Gymnasium's `_key` says which envs have a `key`."""
        present = np.zeros(self.num_envs, np.bool_)
        present[rows] = True
        return infos | {f"_{key}": present.copy() for key in infos}

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        return tuple(self._envs.call(name, self._envs.rows(), *args, **kwargs))

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """A list or tuple has a value for each env; anything else is for them all."""
        values = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(values) != self.num_envs:
            raise OptionError(f"expected {self.num_envs} values, one an env, not {len(values)}")
        self._envs.set(name, self._envs.rows(), values)

    def render(self) -> tuple[Any, ...]:
        return self.call("render")

    def close_extras(self, **_: Any) -> None:
        # Gymnasium 1.2 closes an env when it is collected, even one whose arguments were refused.
        if hasattr(self, "_renderer"):
            self._renderer.close()
