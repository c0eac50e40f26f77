"""A player in a form that can be sent to another process or machine."""

import hashlib
import inspect
import os
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

from boardgame_envs.engine import pickling
from boardgame_envs.engine.errors import PlayerError, brief
from boardgame_envs.engine.game import Game
from boardgame_envs.players.base import BulkPlayer, GuestPlayer, NoisyPlayer
from boardgame_envs.players.familiarity import unfamiliar_warnings, unwarned
from boardgame_envs.players.loading import (
    PlayerLike,
    familiarity_of,
    imported_module,
    is_built_in,
    load_player,
)
from boardgame_envs.players.models import TrainedPlayer
from boardgame_envs.players.search import SearchPlayer
from boardgame_envs.players.weights import Weights

Players: TypeAlias = Sequence[PlayerLike] | Mapping[str, PlayerLike]

_GUEST_GAMES, _BULK_GAMES = 128, 1024
"""The games in a chunk: a few seconds' work, or enough to gain from playing in bulk."""


def labelled(players: Players) -> list[tuple[str, PlayerLike]]:
    """Each player with its label: its key, or else its own name."""
    if isinstance(players, Mapping):
        if not all(isinstance(label, str) and label for label in players):
            raise PlayerError(f"players must go by names that are text, not {brief(list(players))}")
        return list(players.items())
    if isinstance(players, str) or not isinstance(players, Sequence):
        raise PlayerError(
            f"players must be a list, or a dict of names and players, not {brief(players)}"
        )
    return [
        (
            os.fspath(each)
            if isinstance(each, str | os.PathLike)
            else (each if isinstance(each, BulkPlayer) else GuestPlayer(each)).name,
            each,
        )
        for each in players
    ]


class _Carried:
    """A user's object. A worker is sent all of it, since it may be from a script or a notebook."""

    def __init__(self, player: Any, label: str) -> None:
        self.player, self._label = player, label

    def __reduce__(self) -> tuple[Any, ...]:
        data = pickling.dumps(self.player, f"the player {self._label}", PlayerError)
        return _receive, (data, self._label)


def _receive(data: bytes, label: str) -> _Carried:
    return _Carried(pickling.loads(data, f"the player {label}", PlayerError), label)


@dataclass(frozen=True)
class Entrant:
    label: str
    source: str | _Carried
    """What to load."""
    resolved: str
    identity: str
    """Two entrants with the same identity play alike."""
    is_guest: bool
    games_per_chunk: int
    weights: bytes | None = field(default=None, repr=False)
    """A trained player's file. Workers never open its path, so a run may go on training."""
    noise: float = 0.0
    """The share of its moves that are at random."""

    @classmethod
    def enter(cls, label: str, given: PlayerLike, game: Game) -> "Entrant":
        player = load_player(given, game, 0)
        games = min(2 * player.side_by_side(game), _BULK_GAMES)
        if not isinstance(given, str | os.PathLike):
            # Nothing tells whether an object has changed, so its games are never reused.
            return cls(
                label,
                _Carried(given, label),
                player.name,
                secrets.token_hex(),
                True,
                min(games, _GUEST_GAMES),
            )
        name = os.fspath(given)
        if isinstance(given, str) and (module := imported_module(name)):
            return cls(
                label,
                name,
                player.name,
                name + _digest(_source_of(module)),
                True,
                min(games, _GUEST_GAMES),
            )
        # What plays, or what guides the search.
        guide = player.name.partition("@")[2] if isinstance(player, SearchPlayer) else ""
        source, network = guide or player.name, getattr(player, "network", None)
        weights = network.weights.to_bytes() if network else b""
        if not network or is_built_in(source):
            return cls(
                label, player.name, player.name, player.name + _digest(weights), False, games
            )
        search = player.name.removesuffix(source)
        return cls(label, name, player.name, search + _digest(weights), False, games, weights)

    def load(self, game: Game, seed: int) -> BulkPlayer:
        with unwarned():  # A study warns as it begins, and not for each chunk.
            player = self._load(game, seed)
        return NoisyPlayer(player, self.noise, seed) if self.noise else player

    def _load(self, game: Game, seed: int) -> BulkPlayer:
        if self.weights is None:
            return load_player(getattr(self.source, "player", self.source), game, seed)  # type: ignore[arg-type]
        weights = Weights.from_bytes(self.weights, self.label).fitted(game, self.label)
        trained = TrainedPlayer(weights, self.label, seed)
        if self.identity == _digest(self.weights):
            return load_player(trained, game)
        return load_player(self.resolved.partition("@")[0], game, seed, model=trained)

    def warnings(self, games: Sequence[Game], given: Sequence[Mapping[str, Any]]) -> list[str]:
        """Of what this player, if it is trained, never met in `games`."""
        with unwarned():
            player = self._load(games[0], 0)
        familiarity = familiarity_of(getattr(player, "made", player))
        if not familiarity:
            return []
        return unfamiliar_warnings(familiarity.weights, self.label, games, given)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _source_of(module: ModuleType) -> bytes:
    try:
        return Path(inspect.getfile(module)).read_bytes()
    except (TypeError, OSError):
        return b""
