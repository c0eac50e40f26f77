"""Turns a player's name into a player."""

import functools
import importlib
import inspect
import operator
import os
import re
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol, TypeAlias

from boardgame_envs.engine.compiled.layout import Array
from boardgame_envs.engine.errors import BoardgameError, PlayerError, brief, unknown
from boardgame_envs.engine.files import StrPath, as_path
from boardgame_envs.engine.game import Game, State, require_game
from boardgame_envs.engine.options import check_seed
from boardgame_envs.engine.tables import Tables
from boardgame_envs.players import run_pointer
from boardgame_envs.players.base import (
    BulkPlayer,
    GreedyPlayer,
    GuestPlayer,
    Player,
    RandomPlayer,
    require_greedy,
)
from boardgame_envs.players.familiarity import Familiarity
from boardgame_envs.players.models import Model, TrainedPlayer
from boardgame_envs.players.search import MAX_SIMULATIONS, SearchPlayer, Settings
from boardgame_envs.players.search_v0 import SearchPlayerV0
from boardgame_envs.players.weights import Weights


class BatchPlayer(Protocol):
    def act_batch(self, states: Any, /) -> Any: ...


PlayerLike: TypeAlias = StrPath | Player | BatchPlayer | Callable[[State], Any]
ModelLike: TypeAlias = StrPath | Model | BatchPlayer


class _Default(str):
    """Told apart from the same name when a user types it."""


DEFAULT_PLAYER = _Default("greedy")
"""`random`, in a game that has no `greedy`."""
BUILT_IN = {
    "random": "any legal action",
    "greedy": "a scripted opponent",
    "mcts": "search, with playouts or as mcts@MODEL; mcts:N sets the simulations, mcts:2s the time",
    "pretrained": "the shipped network",
    "champion": "search guided by the shipped network; champion:N and champion:2s are as for mcts",
}
_SIMULATIONS, _CHAMPION_V0_SIMULATIONS = 1000, 5000
_BUILT_IN_NAME = re.compile(
    rf"(?P<kind>{'|'.join(BUILT_IN)})(?:-v(?P<version>\d+))?(?::(?P<budget>[^@]*))?(?:@(?P<model>.*))?",
    re.IGNORECASE,
)
_IMPORT_NAME = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")


def load_player(
    player: PlayerLike, game: Game, seed: int | None = None, *, model: ModelLike | None = None
) -> BulkPlayer:
    """A player for `game`: something with `act(state)` and `act_batch(states)`.

    `player` is a built-in name, the path of a training run or an exported agent,
    `module:attribute`, a `Model`, a function of a state, or an object with either method. A seed
    reaches an object through its `reseed(seed)`, if it has one. `model` guides `mcts`.
    """
    loaded = _load(player, require_game(game), check_seed(seed), model)
    if familiarity := familiarity_of(loaded):
        familiarity.meet(game, is_loading=True)
    return loaded


def familiarity_of(player: Any) -> Familiarity | None:
    """Of the stored agent that a loaded player is, or is guided by."""
    if isinstance(player, SearchPlayer):
        player = player.settings.model
    elif isinstance(player, SearchPlayerV0):
        player = player.network
    elif isinstance(player, GuestPlayer):
        player = player.player
    found = getattr(player, "familiarity", None)
    return found if isinstance(found, Familiarity) else None


def _load(player: PlayerLike, game: Game, seed: int | None, model: ModelLike | None) -> BulkPlayer:
    is_text = isinstance(player, str)
    built_in = _BUILT_IN_NAME.fullmatch(player.strip()) if isinstance(player, str) else None
    if model is not None and not (built_in and built_in["model"] is None):
        raise PlayerError(f"model= is for mcts with no @MODEL, not for {brief(player)}")
    if not isinstance(player, str | os.PathLike):
        loaded = player if isinstance(player, BulkPlayer) else GuestPlayer(player)
        return loaded if seed is None else loaded.with_seed(seed)
    if isinstance(player, _Default):
        return GreedyPlayer(seed) if game.has_greedy else RandomPlayer(seed)
    name = os.fspath(player)
    # A run called mcts@2 was a player before models had names.
    if built_in and not (built_in["model"] is not None and os.path.exists(name)):
        _warn_if_also_here(name.strip())
        return _built_in(built_in, built_in["model"] if model is None else model, game, seed)
    if name and os.path.exists(as_path(name)):
        return TrainedPlayer(load_weights(name).fitted(game, name), name, seed)
    if is_text and _IMPORT_NAME.fullmatch(name):
        return ImportedPlayer(name, game, seed)
    if not is_text or os.path.dirname(name) or name.endswith(".safetensors"):
        raise PlayerError(f"there is no training run or agent at {name}")
    raise PlayerError(unknown("player", name, BUILT_IN))


def load_model(model: ModelLike, game: Game) -> Model:
    """A `Model`, from whatever may stand for one."""
    found = _find_model(model, game)
    if found.familiarity:
        found.familiarity.meet(game, is_loading=True)
    return found


def _find_model(model: ModelLike, game: Game) -> Model:
    is_player = isinstance(model, str | os.PathLike) or hasattr(model, "act_batch")
    if is_player and (found := model_of(_load(model, require_game(game), None, None), game)):
        return found
    raise PlayerError(
        f"{brief(model)} is not a model: give a bg.Model(forward), an SB3Player, "
        "'pretrained', or the path of a run"
    )


def model_of(player: Any, game: Game) -> Model | None:
    """The model that a loaded player is, or holds."""
    player = player.made if isinstance(player, ImportedPlayer) else player
    if isinstance(player, Model):
        return player
    as_model = getattr(getattr(player, "player", player), "as_model", None)
    return _find_model(as_model(game), game) if as_model else None


def _warn_if_also_here(name: str) -> None:
    try:
        if not Path(name, run_pointer.POINTER).exists():
            Weights.load(name)
    except (OSError, BoardgameError):
        return
    warnings.warn(
        f"{name} means the built-in player; for the one in this folder, write ./{name}",
        stacklevel=4,
    )


def imported_module(name: str) -> ModuleType | None:
    """The user's module that a loaded player's name refers to, as a player or as a model."""
    built_in = _BUILT_IN_NAME.fullmatch(name.strip())
    name = (built_in["model"] or "") if built_in else name
    is_imported = _IMPORT_NAME.fullmatch(name) and not (os.path.exists(name) or is_built_in(name))
    return sys.modules[name.partition(":")[0]] if is_imported else None


def is_built_in(name: str) -> bool:
    return _BUILT_IN_NAME.fullmatch(name.strip()) is not None


def is_self_contained(name: str) -> bool:
    """Whether loading it imports nothing and opens no path, as a name from a file must not."""
    parts = _BUILT_IN_NAME.fullmatch(name.strip())
    return parts is not None and (parts["model"] is None or is_self_contained(parts["model"]))


def load_weights(path: StrPath, may_be_own: bool = False) -> Weights:
    """The agent in a file, or a run folder's newest."""
    path = as_path(path)
    if path.is_dir():
        checkpoint = run_pointer.checkpoint_folder(path, run_pointer.current_checkpoint(path))
        path = checkpoint / run_pointer.AGENT
    return Weights.load(path, may_be_own)


def _built_in(
    parts: re.Match[str], model: ModelLike | None, game: Game, seed: int | None
) -> BulkPlayer:
    kind, budget = parts["kind"].lower(), parts["budget"]
    is_trained = kind in ("pretrained", "champion")
    if is_trained and not game.rules.pretrained():
        raise PlayerError(f"{game.name} comes with no trained agent, which {kind} needs")
    versions = sorted(game.rules.pretrained()) if is_trained else [0, 1] if kind == "mcts" else [0]
    if parts["version"] not in (None, *map(str, versions)):
        raise PlayerError(
            f"there is no {kind}-v{parts['version']}; the newest is {kind}-v{versions[-1]}"
        )
    version = int(parts["version"] or versions[-1])
    name = f"{kind}-v{version}"
    if budget is not None and kind not in ("mcts", "champion"):
        raise PlayerError(f"{kind} takes nothing after a colon; mcts and champion do")
    if model is not None and name != "mcts-v1":
        raise PlayerError(f"{name} takes no model; mcts-v1 does")
    if kind == "random":
        return RandomPlayer(seed)
    if kind == "greedy":
        require_greedy(game)
        return GreedyPlayer(seed)
    trained = TrainedPlayer(_shipped(game, version, name), name, seed) if is_trained else None
    if trained and kind == "pretrained":
        return trained
    if version == 0:
        usual = _CHAMPION_V0_SIMULATIONS if trained else _SIMULATIONS
        count = _read_simulations(kind, budget, usual)
        return SearchPlayerV0(f"{name}:{count}", count, trained.network if trained else None, seed)
    guide = None if model is None else _find_model(model, game)
    timed = re.fullmatch(r"([0-9]{0,6}\.?[0-9]{1,3})s", budget or "")
    if timed and float(timed[1]) > 0:
        settings = Settings(trained or guide, MAX_SIMULATIONS, seconds=float(timed[1]))
    else:
        settings = Settings(trained or guide, _read_simulations(kind, budget, _SIMULATIONS))
    name += f":{budget if timed else settings.simulations}" + (f"@{guide.name}" if guide else "")
    return SearchPlayer(name, settings, seed)


def _read_simulations(kind: str, text: str | None, usual: int) -> int:
    if text is None:
        return usual
    if not (re.fullmatch(r"[0-9]{1,7}", text) and 1 <= int(text) <= MAX_SIMULATIONS):
        raise PlayerError(
            f"{kind} needs from 1 to {MAX_SIMULATIONS:,} simulations, not {brief(text)}"
        )
    return int(text)


def _shipped(game: Game, version: int, label: str) -> Weights:
    file: Any = game.rules.pretrained()[version]
    return _read_shipped(Path(file) if isinstance(file, str) else file).fitted(game, label)


@functools.cache
def _read_shipped(file: Any) -> Weights:
    return Weights.from_bytes(file.read_bytes(), file.name)


class ImportedPlayer(BulkPlayer):
    """`module:attribute`. Its factory is what takes a seed, so a new seed makes it again."""

    def __init__(self, name: str, game: Game, seed: int | None) -> None:
        super().__init__()
        self.name, self._game = name, game
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        self.made = made = _factory(self.name)(self._game, seed)
        if isinstance(made, RandomPlayer | TrainedPlayer | SearchPlayerV0):
            made = made.act  # These keep to the dice that the factory gave them.
        self._player = made if isinstance(made, BulkPlayer) else GuestPlayer(made, self.name)

    def side_by_side(self, game: Game) -> int:
        return self._player.side_by_side(game)

    def sit_down(self, tables: Tables) -> None:
        self._player.sit_down(tables)

    def choose(self, tables: Tables, rows: Array) -> Array:
        return self._player.choose(tables, rows)


def _factory(name: str) -> Any:
    module, attribute = name.split(":")
    try:
        factory = operator.attrgetter(attribute)(importlib.import_module(module))
    except (ImportError, AttributeError) as error:
        # The cause's traceback matters when it is the module's own code that raised.
        raise PlayerError(f"cannot load the player {name}: {error}") from error
    if isinstance(factory, Model):
        return lambda _game, _seed: factory
    try:
        inspect.signature(factory).bind("game", "seed")
    except TypeError:
        raise PlayerError(f"{name} must be callable, as {attribute}(game, seed)") from None
    except ValueError:  # Some compiled callables have no signature to check.
        pass
    return factory
