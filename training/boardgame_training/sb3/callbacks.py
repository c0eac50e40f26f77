"""Gives SB3's callbacks what they expect of `learn`, which self-play does not call."""

import numbers
from typing import Any, NoReturn

from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback, CallbackList, ConvertCallback
from stable_baselines3.common.logger import KVWriter
from stable_baselines3.common.vec_env import VecEnv

from boardgame_envs.support.errors import BoardgameError, OptionError, brief, printable

_MOST_RECORDED = 100


class Stopped(Exception):
    """A callback has returned False."""


def read_callback(given: Any) -> BaseCallback | None:
    if given is None or isinstance(given, BaseCallback):
        return given
    if isinstance(given, list | tuple):
        return CallbackList([each for each in map(read_callback, given) if each])
    if isinstance(given, type) or not callable(given):
        raise OptionError(
            "callback must be an instance of SB3's BaseCallback, a function of (locals, globals), "
            f"or a list of them, not {brief(given)}"
        )
    return ConvertCallback(given)


class Recorder(KVWriter):
    """The latest of each number given to the model's logger, whoever has dumped it since."""

    def __init__(self) -> None:
        self.latest: dict[str, float] = {}

    def write(self, key_values: dict[str, Any], key_excluded: Any, step: int = 0) -> None:
        for key, value in key_values.items():
            name = printable(str(key))[:200]
            name = name if name.startswith("train/") and name[6:] else f"callback/{name}"
            if getattr(value, "ndim", None) == 0:  # A tensor's or an array's one number.
                value = value.item()
            has_room = name in self.latest or len(self.latest) < _MOST_RECORDED
            is_wanted = key not in ("", "train/n_updates", "train/clip_range")
            if isinstance(value, numbers.Real) and has_room and is_wanted:
                self.latest[name] = float(value)

    def close(self) -> None:
        pass


class SpacesOnly(VecEnv):
    """Stands for the env of a model that has none, since stock callbacks look at its size."""

    def __init__(self, model: MaskablePPO) -> None:
        super().__init__(model.n_envs, model.observation_space, model.action_space)

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [None] * self.num_envs if attr_name == "render_mode" else self._refuse()

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

    def close(self) -> None:
        pass

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise BoardgameError(
            "train() plays its games without an env, so training_env has only spaces and num_envs"
        )

    reset = step_async = step_wait = set_attr = env_method = _refuse
