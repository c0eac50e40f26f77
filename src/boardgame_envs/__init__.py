"""Reinforcement-learning environments for board games: two of ours, and any of yours."""

# ruff: noqa: E402
from boardgame_envs.cli.stopping import guard_start_up as _guard_start_up

_guard_start_up()

import importlib
from typing import TYPE_CHECKING

from boardgame_envs import games as _games  # noqa: F401
from boardgame_envs.authoring import registry as _registry
from boardgame_envs.authoring.fields import Seat, field, grid
from boardgame_envs.authoring.position import Position, Record
from boardgame_envs.authoring.registry import register
from boardgame_envs.engine.compiled.kernel import kernel
from boardgame_envs.engine.compiled.layout import CHANCE, EMPTY, GAME_OVER, Array, SlotGroup
from boardgame_envs.engine.errors import BoardError, IllegalActionError, OptionError, RulesError
from boardgame_envs.envs.registration import register_envs as _register_envs

if TYPE_CHECKING:
    from boardgame_envs.arena.balance import balance
    from boardgame_envs.arena.ladder import ladder
    from boardgame_envs.arena.matches import match
    from boardgame_envs.authoring.events import Event
    from boardgame_envs.authoring.rules import Rules
    from boardgame_envs.authoring.studies import Outline
    from boardgame_envs.checking.checker import check_game
    from boardgame_envs.engine.advantages import advantages
    from boardgame_envs.engine.batch import Batch
    from boardgame_envs.engine.game import Game, State, load_game
    from boardgame_envs.engine.replay import Replay
    from boardgame_envs.engine.untrusted import JsonValue
    from boardgame_envs.envs.rendering import render, save_video
    from boardgame_envs.games.trash_pandas.boards.generator import generate_board
    from boardgame_envs.players.analysis import evaluate, search
    from boardgame_envs.players.loading import load_player
    from boardgame_envs.players.models import Model
    from boardgame_envs.players.review import analyse
    from boardgame_envs.players.text import TextPlayer

__version__ = "0.1.0"
__all__ = [
    "CHANCE",
    "EMPTY",
    "GAME_OVER",
    "Array",
    "Batch",
    "BoardError",
    "Event",
    "Game",
    "IllegalActionError",
    "JsonValue",
    "Model",
    "OptionError",
    "Outline",
    "Position",
    "Record",
    "Replay",
    "Rules",
    "RulesError",
    "Seat",
    "SlotGroup",
    "State",
    "TextPlayer",
    "advantages",
    "analyse",
    "balance",
    "check_game",
    "evaluate",
    "field",
    "generate_board",
    "grid",
    "kernel",
    "ladder",
    "load_game",
    "load_player",
    "match",
    "register",
    "render",
    "save_video",
    "search",
]

# These import Numba, which would triple the time that `boardgame --help` takes.
_LAZY = {
    "advantages": "engine.advantages",
    "analyse": "players.review",
    "save_video": "envs.rendering",
    "Event": "authoring.events",
    "JsonValue": "engine.untrusted",
    "Outline": "authoring.studies",
    "balance": "arena.balance",
    "ladder": "arena.ladder",
    "TextPlayer": "players.text",
    "search": "players.analysis",
    "evaluate": "players.analysis",
    "Model": "players.models",
    "Batch": "engine.batch",
    "Game": "engine.game",
    "Replay": "engine.replay",
    "Rules": "authoring.rules",
    "State": "engine.game",
    "check_game": "checking.checker",
    "generate_board": "games.trash_pandas.boards.generator",
    "load_game": "engine.game",
    "load_player": "players.loading",
    "match": "arena.matches",
    "render": "envs.rendering",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(
            importlib.import_module(f"{__name__}.{_LAZY[name]}"), name
        )
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *_LAZY})


_registry.offer_entry_points()
_registry.on_register(_register_envs)
