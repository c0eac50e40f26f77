"""A named player in a form that can be sent to another process or machine."""

import hashlib
import inspect
from dataclasses import dataclass, field
from pathlib import Path

from boardgame_envs.core.game import Game
from boardgame_envs.players.agent import Agent
from boardgame_envs.players.base import BulkPlayer, GuestPlayer
from boardgame_envs.players.loading import is_built_in, load_player
from boardgame_envs.players.searching import SearchPlayer
from boardgame_envs.players.trained import TrainedPlayer


@dataclass(frozen=True)
class Entrant:
    label: str
    """As it was typed."""
    resolved: str
    identity: str
    """Two entrants with the same identity play alike."""
    is_guest: bool
    games_per_piece: int
    agent: bytes | None = field(default=None, repr=False)
    """A trained agent's file. Workers never open its path, so a run may go on training."""

    @classmethod
    def enter(cls, name: str, game: Game) -> "Entrant":
        player = load_player(name, game, 0)
        if isinstance(player, GuestPlayer):
            return cls(name, player.name, name + _source_digest(player.player), True, 128)
        if isinstance(player, TrainedPlayer) and not is_built_in(name):
            agent = player.network.agent.to_bytes()
            return cls(name, player.name, hashlib.sha256(agent).hexdigest(), False, 1024, agent)
        return cls(
            name, player.name, player.name, False, 8 if isinstance(player, SearchPlayer) else 1024
        )

    def load(self, game: Game, seed: int) -> BulkPlayer:
        if self.agent is None:
            return load_player(self.label, game, seed)
        agent = Agent.from_bytes(self.agent, self.label)
        agent.require_fit(game, self.label)
        return TrainedPlayer(agent, self.label, seed)

    def unfamiliar_options(self, game: Game) -> list[str]:
        """The options of `game` whose values this player, if it is trained, never saw."""
        network = getattr(self.load(game, 0), "network", None)
        return network.agent.unfamiliar_options(game) if network else []


def _source_digest(player: object) -> str:
    try:
        return hashlib.sha256(Path(inspect.getfile(type(player))).read_bytes()).hexdigest()
    except (TypeError, OSError):
        return ""
