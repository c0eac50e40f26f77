"""A batch's games by name and index, as a stock vector env reaches its separate envs."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from gymnasium import spaces

from boardgame_envs.engine.game import BaseState, State
from boardgame_envs.engine.state_batch import as_indices
from boardgame_envs.envs.rendering import RENDER_FPS, VectorRenderer
from boardgame_envs.envs.side_batch import SideBatch, split_infos
from boardgame_envs.players.loading import PlayerLike
from boardgame_envs.support.arrays import Array

_METHODS = ("action_masks", "set_opponent", "reset", "render", "close")
_READ_ONLY = ("game", "game_state")


class SubEnvs:
    """Each of `_METHODS` is `OneSideEnv`'s, but takes rows and gives a result for each."""

    def __init__(self, batch: SideBatch, renderer: VectorRenderer) -> None:
        self._batch, self._renderer = batch, renderer
        self._assigned: dict[str, dict[int, Any]] = {}
        self.shared: dict[str, Any] = {
            "game": batch.game,
            "observation_space": batch.game.observation_space(batch.observation),
            "action_space": spaces.Discrete(batch.game.num_actions),
            "render_mode": renderer.mode,
            "metadata": {"render_modes": list(VectorRenderer.MODES), "render_fps": RENDER_FPS},
            "spec": None,
        }

    def rows(self, indices: Iterable[int] | None = None) -> Array:
        """As a list's indices: a negative one counts from the end, and one too large raises."""
        rows = self._batch.states.rows
        return rows if indices is None else rows[as_indices(list(indices))]

    def get(self, name: str, rows: Array) -> list[Any]:
        assigned = self._assigned.get(name, {})
        return [assigned[row] if row in assigned else self._own(name, row) for row in rows.tolist()]

    def _own(self, name: str, row: int) -> Any:
        if name in self.shared:
            return self.shared[name]
        if name in _METHODS:
            return functools.partial(self._call_one, name, row)
        if name == "game_state":
            return self._state(row)
        offered = ", ".join([*self.shared, "game_state", *_METHODS])
        raise AttributeError(f"this vector env's games have no {name!r}; they have {offered}")

    def _state(self, row: int) -> State:
        self._batch.require_ready()
        return self._batch.states.state(row)

    def set(self, name: str, rows: Array, values: Iterable[Any]) -> None:
        if name in _READ_ONLY:
            raise AttributeError(f"{name} cannot be set")
        self._assigned.setdefault(name, {}).update(zip(rows.tolist(), values, strict=True))

    def call(self, name: str, rows: Array, /, *args: Any, **kwargs: Any) -> list[Any]:
        """Each env's result. An attribute that is not a method is its own result."""
        if name in _METHODS and name not in self._assigned:
            method: Callable[..., list[Any]] = getattr(self, name)
            return method(rows, *args, **kwargs)
        return [item(*args, **kwargs) if callable(item) else item for item in self.get(name, rows)]

    def _call_one(self, name: str, row: int, /, *args: Any, **kwargs: Any) -> Any:
        return getattr(self, name)(as_indices(row), *args, **kwargs)[0]

    def action_masks(self, rows: Array) -> list[Array]:
        return list(self._batch.action_masks()[rows])

    def set_opponent(self, rows: Array, opponent: PlayerLike) -> list[None]:
        self._batch.sides.set_opponent(opponent, rows)
        return [None] * len(rows)

    def reset(
        self, rows: Array, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> list[tuple[Array, dict[str, Any]]]:
        batch, distinct = self._batch, np.unique(rows)
        batch.reset(distinct, [seed] * batch.count, [batch.read_start(options)] * len(distinct))
        return list(zip(batch.observe(rows), split_infos(batch.infos(rows)), strict=True))

    def render(self, rows: Array) -> list[Array | str | None]:
        return self._renderer.render_each(self._learners_view, rows.tolist())

    def _learners_view(self, row: int) -> BaseState:
        return self._state(row).seen_by(int(self._batch.infos(as_indices(row))["seat"][0]))

    def close(self, rows: Array) -> list[None]:
        self._renderer.close()
        return [None] * len(rows)
