"""Reinforcement-learning environments for board games: two of ours, and any of yours."""

# The command cannot answer Ctrl-C until this file has run, so nothing here may import NumPy.
from boardgame_envs import games as _games  # noqa: F401
from boardgame_envs.envs import registration as _registration
from boardgame_envs.support import display as _display
from boardgame_envs.support import lazy as _lazy
from boardgame_envs.support.version import __version__ as __version__

_names = _lazy.PublicNames(__name__)
__all__, __getattr__, __dir__ = sorted(_names.homes), _names.load, _names.listed


def _show(thing: object) -> dict[str, str]:
    from boardgame_envs import notebook

    return notebook.show(thing)


_display.RichDisplay.set_presenter(_show)
_registration.register_envs()
