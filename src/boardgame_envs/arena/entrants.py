"""A named player in a form that can be sent to another process or machine."""

import hashlib
import inspect
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

from boardgame_envs.engine.game import Game
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.loading import imported_module, is_built_in, load_player
from boardgame_envs.players.models import TrainedPlayer
from boardgame_envs.players.search import SearchPlayer
from boardgame_envs.players.weights import Weights

_GUEST_GAMES, _BULK_GAMES = 128, 1024
"""The games in a chunk: a few seconds' work, or enough to gain from playing in bulk."""


@dataclass(frozen=True)
class Entrant:
    label: str
    """As it was typed."""
    resolved: str
    identity: str
    """Two entrants with the same identity play alike."""
    is_guest: bool
    games_per_chunk: int
    weights: bytes | None = field(default=None, repr=False)
    """A trained player's file. Workers never open its path, so a run may go on training."""

    @classmethod
    def enter(cls, name: str, game: Game) -> "Entrant":
        player = load_player(name, game, 0)
        # What plays, or what guides the search.
        guide = player.name.partition("@")[2] if isinstance(player, SearchPlayer) else ""
        source = guide or player.name
        games = min(2 * player.side_by_side(game), _BULK_GAMES)
        if module := imported_module(name):
            return cls(
                name,
                player.name,
                name + _digest(_source_of(module)),
                True,
                min(games, _GUEST_GAMES),
            )
        network = getattr(player, "network", None)
        weights = network.weights.to_bytes() if network else b""
        if not network or is_built_in(source):
            return cls(name, player.name, player.name + _digest(weights), False, games)
        search = player.name.removesuffix(source)
        return cls(name, player.name, search + _digest(weights), False, games, weights)

    def load(self, game: Game, seed: int) -> BulkPlayer:
        if self.weights is None:
            return load_player(self.label if self.is_guest else self.resolved, game, seed)
        weights = Weights.from_bytes(self.weights, self.label).fitted(game, self.label)
        trained = TrainedPlayer(weights, self.label, seed)
        if self.identity == _digest(self.weights):
            return trained
        return load_player(self.resolved.partition("@")[0], game, seed, model=trained)

    def unfamiliar_options(self, game: Game) -> list[str]:
        """The options of `game` whose values this player, if it is trained, never saw."""
        if self.is_guest:  # Making one may take long, and a study asks for each of its rows.
            return []
        network = getattr(self.load(game, 0), "network", None)
        return network.weights.unfamiliar_options(game) if network else []


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _source_of(module: ModuleType) -> bytes:
    try:
        return Path(inspect.getfile(module)).read_bytes()
    except (TypeError, OSError):
        return b""
