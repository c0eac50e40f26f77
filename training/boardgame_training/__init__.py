"""Training with stable-baselines3. It needs the [train] extra."""

import importlib
from typing import TYPE_CHECKING

from boardgame_envs.engine.errors import MissingExtraError

if TYPE_CHECKING:
    from boardgame_training.blueprint import load_policy
    from boardgame_training.calibration import calibrate
    from boardgame_training.extractor import PlanesExtractor
    from boardgame_training.policy import SlotPolicy
    from boardgame_training.sb3_player import SB3Player
    from boardgame_training.training import train
    from boardgame_training.vec_env import make_vec_env

__all__ = [
    "PlanesExtractor",
    "SB3Player",
    "SlotPolicy",
    "calibrate",
    "load_policy",
    "make_vec_env",
    "train",
]

# These import torch, which the command's help and its list of settings do without.
_LAZY = {
    "PlanesExtractor": "extractor",
    "SB3Player": "sb3_player",
    "SlotPolicy": "policy",
    "calibrate": "calibration",
    "load_policy": "blueprint",
    "make_vec_env": "vec_env",
    "train": "training",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        try:
            return getattr(importlib.import_module(f"{__name__}.{_LAZY[name]}"), name)
        except ImportError as error:
            needed = ("torch", "stable_baselines3", "sb3_contrib", "tensorboard", "filelock")
            if (error.name or "").partition(".")[0] not in needed:
                raise
            raise MissingExtraError.of("train", "training") from None
