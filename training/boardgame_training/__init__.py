"""Training with stable-baselines3. It needs the [train] extra."""

from boardgame_envs.support import errors as _errors
from boardgame_envs.support import lazy as _lazy

_EXTRA = ("torch", "stable_baselines3", "sb3_contrib", "tensorboard", "filelock")
_names = _lazy.PublicNames(__name__)
__all__, __dir__ = sorted(_names.homes), _names.listed


def __getattr__(name: str) -> object:
    try:
        return _names.load(name)
    except ImportError as error:
        if (error.name or "").partition(".")[0] not in _EXTRA:
            raise
        raise _errors.MissingExtraError.of("train", "training") from None
