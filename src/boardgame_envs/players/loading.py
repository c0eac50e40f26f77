"""Whatever a user gives for a player is parsed once, into a spec.

A spec loads the player for any game and seed, and can be sent to another process or machine.
"""

import functools
import hashlib
import inspect
import math
import os
import re
import secrets
import sys
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, TypeAlias

from boardgame_envs.engine import pickling
from boardgame_envs.engine.game import Game, State, require_game
from boardgame_envs.players import run_pointer
from boardgame_envs.players.base import BatchPlayer, BulkPlayer, Player
from boardgame_envs.players.custom import ImportedPlayer, as_bulk_player
from boardgame_envs.players.mcts import SearchPlayer
from boardgame_envs.players.models import Model, TrainedPlayer
from boardgame_envs.players.search import MAX_SIMULATIONS, SearchSettings
from boardgame_envs.players.simple import GreedyPlayer, RandomPlayer, require_greedy
from boardgame_envs.players.weights import Weights
from boardgame_envs.support.errors import BoardgameError, PlayerError, brief, unknown
from boardgame_envs.support.files import StrPath, as_path
from boardgame_envs.support.validation import check_seed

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
_VERSIONS = {"random": 0, "greedy": 0, "mcts": 1}
_SIMULATIONS = 1000
_BUILT_IN_NAME = re.compile(
    rf"(?P<kind>{'|'.join(BUILT_IN)})(?:-v(?P<version>\d+))?(?::(?P<budget>[^@]*))?(?:@(?P<model>.*))?",
    re.IGNORECASE,
)
_IMPORT_NAME = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")


class PlayerSpec(ABC):
    is_users_code = False

    @abstractmethod
    def load(self, game: Game, seed: int | None) -> BulkPlayer: ...

    @abstractmethod
    def identity(self, game: Game) -> str:
        """Players with the same identity play alike."""

    def load_model(self, game: Game) -> Model:
        player = self.load(game, None)
        if not isinstance(model := player.as_model(game), Model):
            raise _no_model(player.name)
        return model


@dataclass(frozen=True)
class BuiltInSpec(PlayerSpec):
    kind: str
    version: str | None = None
    budget: str | None = None
    guide: PlayerSpec | None = None
    is_default: bool = False

    @property
    def is_users_code(self) -> bool:  # type: ignore[override]
        return bool(self.guide and self.guide.is_users_code)

    def load(self, game: Game, seed: int | None) -> BulkPlayer:
        version = self._version_for(game)
        name = f"{self.kind}-v{version}"
        if self.kind == "random" or (self.is_default and not game.has_greedy):
            return RandomPlayer(seed)
        if self.kind == "greedy":
            require_greedy(game)
            return GreedyPlayer(seed)
        if self.kind == "mcts":
            return self._search(name, self.guide.load_model(game) if self.guide else None, seed)
        trained = TrainedPlayer(_shipped(game, version).fitted(game, name), name, seed)
        return trained if self.kind == "pretrained" else self._search(name, trained, seed)

    def identity(self, game: Game) -> str:
        version = self._version_for(game)
        weights = b"" if self.kind in _VERSIONS else _shipped(game, version).to_bytes()
        guide = self.guide.identity(game) if self.guide else ""
        return f"{self.kind}-v{version}:{self.budget}@{guide}{_digest(weights)}"

    def _version_for(self, game: Game) -> int:
        kind = self.kind
        versions = [_VERSIONS[kind]] if kind in _VERSIONS else sorted(game.rules.pretrained())
        if not versions:
            raise PlayerError(f"{game.name} comes with no trained agent, which {kind} needs")
        if self.version not in (None, *map(str, versions)):
            raise PlayerError(
                f"there is no {kind}-v{self.version}; the newest is {kind}-v{versions[-1]}"
            )
        return int(self.version or versions[-1])

    def _search(self, name: str, model: Model | None, seed: int | None) -> SearchPlayer:
        budget = str(_SIMULATIONS) if self.budget is None else self.budget
        if re.fullmatch(r"[0-9]{0,6}\.?[0-9]{1,3}s", budget) and float(budget[:-1]) > 0:
            simulations, seconds = MAX_SIMULATIONS, float(budget[:-1])
        elif re.fullmatch(r"[0-9]{1,7}", budget) and 1 <= int(budget) <= MAX_SIMULATIONS:
            simulations, seconds, budget = int(budget), math.inf, str(int(budget))
        else:
            raise PlayerError(
                f"{self.kind} needs from 1 to {MAX_SIMULATIONS:,} simulations, not {brief(budget)}"
            )
        name = f"{name}:{budget}@{model.name}" if model and self.guide else f"{name}:{budget}"
        return SearchPlayer(name, SearchSettings(model, simulations, seconds), seed)


@dataclass(frozen=True)
class StoredSpec(PlayerSpec):
    """It holds the agent as it was when parsed, so a run may go on training meanwhile."""

    path: str
    weights: Weights = field(repr=False)

    def load(self, game: Game, seed: int | None) -> BulkPlayer:
        return TrainedPlayer(self.weights.fitted(game, self.path), self.path, seed)

    def identity(self, game: Game) -> str:
        return _digest(self.weights.to_bytes())


@dataclass(frozen=True)
class ImportedSpec(PlayerSpec):
    name: str
    is_users_code = True

    def load(self, game: Game, seed: int | None) -> BulkPlayer:
        return ImportedPlayer(self.name, game, seed)

    def identity(self, game: Game) -> str:
        """Once it has been loaded."""
        try:
            source = Path(inspect.getfile(sys.modules[self.name.partition(":")[0]])).read_bytes()
        except (TypeError, OSError):
            source = b""
        return self.name + _digest(source)


@dataclass(frozen=True)
class ObjectSpec(PlayerSpec):
    """A worker is sent all of the object, since it may be from a script or a notebook."""

    player: Any
    label: str
    is_users_code = True

    def load(self, game: Game, seed: int | None) -> BulkPlayer:
        player = as_bulk_player(self.player, game=game)
        return player if seed is None else player.with_seed(seed)

    def identity(self, game: Game) -> str:
        """Nothing tells whether an object has changed."""
        return secrets.token_hex()

    def __reduce__(self) -> tuple[Any, ...]:
        data = pickling.dumps(self.player, f"the player {self.label}", PlayerError)
        return _receive, (data, self.label)


def _receive(data: bytes, label: str) -> ObjectSpec:
    return ObjectSpec(pickling.loads(data, f"the player {label}", PlayerError), label)


def parse_player(
    player: PlayerLike, model: ModelLike | None = None, label: str | None = None
) -> PlayerSpec:
    """`label` is what an error calls an object."""
    parts = _BUILT_IN_NAME.fullmatch(player.strip()) if isinstance(player, str) else None
    if model is not None and not (parts and parts["model"] is None):
        raise PlayerError(f"model= is for mcts with no @MODEL, not for {brief(player)}")
    if parts:
        return _parse_built_in(parts, parts["model"] if model is None else model, player)
    if not isinstance(player, str | os.PathLike):
        return ObjectSpec(player, label or as_bulk_player(player).name)
    name, is_text = os.fspath(player), isinstance(player, str)
    if name and os.path.exists(as_path(name)):
        return StoredSpec(name, load_weights(name))
    if is_text and _IMPORT_NAME.fullmatch(name):
        return ImportedSpec(name)
    if not is_text or os.path.dirname(name) or name.endswith(".safetensors"):
        raise PlayerError(f"there is no training run or agent at {name}")
    raise PlayerError(unknown("player", name, BUILT_IN))


def _parse_built_in(parts: re.Match[str], model: ModelLike | None, given: object) -> BuiltInSpec:
    kind, is_default = parts["kind"].lower(), isinstance(given, _Default)
    if not is_default:
        _warn_if_also_here(parts[0])
    if parts["budget"] is not None and kind not in ("mcts", "champion"):
        raise PlayerError(f"{kind} takes nothing after a colon; mcts and champion do")
    if model is not None and kind != "mcts":
        raise PlayerError(f"{kind} takes no model; mcts does")
    guide = None if model is None else _parse_model(model)
    return BuiltInSpec(kind, parts["version"], parts["budget"], guide, is_default)


def _parse_model(model: ModelLike) -> PlayerSpec:
    if not (isinstance(model, str | os.PathLike) or hasattr(model, "act_batch")):
        raise _no_model(model)
    return parse_player(model)


def _no_model(given: object) -> PlayerError:
    return PlayerError(
        f"{brief(given)} is not a model: give a bg.Model(forward), an SB3Player, "
        "'pretrained', or the path of a run"
    )


def load_player(
    player: PlayerLike, game: Game, seed: int | None = None, *, model: ModelLike | None = None
) -> BulkPlayer:
    """A player for `game`: something with `act(state)` and `act_batch(states)`.

    `player` is a built-in name, the path of a training run or an exported agent,
    `module:attribute`, a `Model`, a function of a state, or an object with either method. A seed
    reaches an object through its `reseed(seed)`, if it has one. `model` guides `mcts`.
    """
    game, seed = require_game(game), check_seed(seed)
    loaded = parse_player(player, model).load(game, seed)
    if loaded.familiarity:
        loaded.familiarity.meet(game, is_loading=True)
    return loaded


def load_model(model: ModelLike, game: Game) -> Model:
    """A `Model`, from whatever may stand for one."""
    loaded = _parse_model(model).load_model(require_game(game))
    if loaded.familiarity:
        loaded.familiarity.meet(game, is_loading=True)
    return loaded


def is_built_in(name: str) -> bool:
    return _BUILT_IN_NAME.fullmatch(name.strip()) is not None


def is_self_contained(name: str) -> bool:
    """Whether it loads with no import and no path, as a name from a file must."""
    parts = _BUILT_IN_NAME.fullmatch(name.strip())
    if not parts:
        return False
    only_version = _VERSIONS.get(parts["kind"].lower())
    exists = only_version is None or parts["version"] in (None, str(only_version))
    return exists and (parts["model"] is None or is_self_contained(parts["model"]))


def load_weights(path: StrPath, may_be_own: bool = False) -> Weights:
    """The agent in a file, or a run folder's newest."""
    path = as_path(path)
    if path.is_dir():
        checkpoint = run_pointer.checkpoint_folder(path, run_pointer.current_checkpoint(path))
        path = checkpoint / run_pointer.AGENT
    return Weights.load(path, may_be_own)


def _warn_if_also_here(name: str) -> None:
    try:
        if not Path(name, run_pointer.POINTER).exists():
            Weights.load(name)
    except (OSError, BoardgameError):
        return
    warnings.warn(
        f"{name} means the built-in player; for the one in this folder, write ./{name}",
        stacklevel=5,
    )


def _shipped(game: Game, version: int) -> Weights:
    file = game.rules.pretrained()[version]
    return _read_shipped(Path(file) if isinstance(file, str) else file)  # type: ignore[arg-type]


@functools.cache
def _read_shipped(file: Traversable) -> Weights:
    return Weights.from_bytes(file.read_bytes(), file.name)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
