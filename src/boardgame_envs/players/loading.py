"""Turns a player's name into a player."""

import functools
import importlib
import inspect
import operator
import os
import re
from pathlib import Path
from typing import Any, TypeAlias

from boardgame_envs.core.errors import PlayerError, brief, unknown
from boardgame_envs.core.files import StrPath
from boardgame_envs.core.game import Game, check_game
from boardgame_envs.core.options import check_seed
from boardgame_envs.players import run_pointer
from boardgame_envs.players.agent import Agent
from boardgame_envs.players.base import BulkPlayer, GreedyPlayer, GuestPlayer, Player, RandomPlayer
from boardgame_envs.players.searching import MAX_SIMULATIONS, SearchPlayer
from boardgame_envs.players.trained import Network, TrainedPlayer

PlayerLike: TypeAlias = StrPath | Player

BUILT_IN = {
    "random": "any legal action",
    "greedy": "a scripted opponent",
    "mcts": "tree search with greedy playouts; mcts:N sets the simulations",
    "pretrained": "the shipped network",
    "champion": "tree search guided by the shipped network; champion:N sets the simulations",
}
_SIMULATIONS = {"mcts": 1000, "champion": 5000}
_BUILT_IN_NAME = re.compile(rf"({'|'.join(BUILT_IN)})(?:-v(\d+))?(?::(.*))?", re.IGNORECASE)
_IMPORT_NAME = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")
_WEIGHTS = Path(__file__).parent / "weights"


def load_player(player: PlayerLike, game: Game, seed: int | None = None) -> BulkPlayer:
    """A player for `game`: something with `act(state)`.

    `player` is `random`, `greedy`, `mcts`, `pretrained` or `champion`, the path of a training run
    or an exported agent, `module:attribute`, or an object that already has `act`.
    """
    game, seed = check_game(game), check_seed(seed)
    if isinstance(player, BulkPlayer):
        return player
    if not isinstance(player, str | os.PathLike):
        return GuestPlayer(player)
    name = os.fspath(player)
    if isinstance(player, str) and (built_in := _BUILT_IN_NAME.fullmatch(name.strip())):
        return _built_in(built_in[1].lower(), built_in[2], built_in[3], game, seed)
    if os.path.exists(os.path.expanduser(name)):
        agent = load_agent(Path(name).expanduser())
        agent.require_fit(game, name)
        return TrainedPlayer(agent, name, seed)
    if _IMPORT_NAME.fullmatch(name):
        return _imported(name, game, seed)
    if os.path.dirname(name) or name.endswith(".safetensors"):
        raise PlayerError(f"there is no training run or agent at {name}")
    raise PlayerError(unknown("player", name, BUILT_IN))


def is_built_in(name: str) -> bool:
    return _BUILT_IN_NAME.fullmatch(name.strip()) is not None


def load_agent(path: Path) -> Agent:
    """The agent in a file, or a run folder's newest."""
    if path.is_dir():
        checkpoint = run_pointer.checkpoint_folder(path, run_pointer.current_checkpoint(path))
        path = checkpoint / run_pointer.AGENT
    return Agent.load(path)


def _built_in(
    kind: str, version: str | None, argument: str | None, game: Game, seed: int | None
) -> BulkPlayer:
    name = f"{kind}-v0"
    if version not in (None, "0"):
        raise PlayerError(f"there is no {kind}-v{version}; the newest is {name}")
    if argument is not None and kind not in _SIMULATIONS:
        raise PlayerError(f"{kind} takes nothing after a colon; mcts and champion do")
    if kind in ("random", "greedy"):
        return RandomPlayer(seed) if kind == "random" else GreedyPlayer(seed)
    if kind == "pretrained":
        return TrainedPlayer(_shipped_agent(game, name), name, seed)
    simulations = _SIMULATIONS[kind] if argument is None else _read_simulations(kind, argument)
    network = Network(_shipped_agent(game, name), name) if kind == "champion" else None
    return SearchPlayer(f"{name}:{simulations}", simulations, network, seed)


def _read_simulations(kind: str, text: str) -> int:
    if not (re.fullmatch(r"[0-9]{1,7}", text) and 1 <= int(text) <= MAX_SIMULATIONS):
        raise PlayerError(
            f"{kind} needs from 1 to {MAX_SIMULATIONS:,} simulations, not {brief(text)}"
        )
    return int(text)


def _shipped_agent(game: Game, label: str) -> Agent:
    agent = load_shipped(game.name)
    agent.require_fit(game, label)
    return agent


@functools.cache
def load_shipped(game: str) -> Agent:
    return Agent.load(_WEIGHTS / f"{game}-v0.safetensors")


def _imported(name: str, game: Game, seed: int | None) -> BulkPlayer:
    module, attribute = name.split(":")
    try:
        factory: Any = operator.attrgetter(attribute)(importlib.import_module(module))
    except (ImportError, AttributeError) as error:
        raise PlayerError(f"cannot load the player {name}: {error}") from None
    try:
        inspect.signature(factory).bind(game, seed)
    except TypeError:
        raise PlayerError(f"{name} must be callable, as {attribute}(game, seed)") from None
    except ValueError:  # Some compiled callables have no signature to check.
        pass
    return GuestPlayer(factory(game, seed), name)
