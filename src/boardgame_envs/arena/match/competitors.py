"""A player as a study enters it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from boardgame_envs.engine.game import Game
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.custom import as_bulk_player
from boardgame_envs.players.familiarity import unfamiliar_warnings, unwarned
from boardgame_envs.players.loading import PlayerLike, PlayerSpec, parse_player
from boardgame_envs.players.simple import NoisyPlayer
from boardgame_envs.support.errors import PlayerError, brief

Players: TypeAlias = Sequence[PlayerLike] | Mapping[str, PlayerLike]

_CUSTOM_GAMES, _BULK_GAMES = 128, 1024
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
    return [(label_of(each), each) for each in players]


def label_of(player: PlayerLike) -> str:
    return (
        os.fspath(player) if isinstance(player, str | os.PathLike) else as_bulk_player(player).name
    )


@dataclass(frozen=True)
class Competitor:
    label: str
    spec: PlayerSpec
    resolved: str
    identity: str
    games_per_chunk: int
    noise: float = 0.0
    """The share of its moves that are at random."""

    @classmethod
    def enter(cls, label: str, given: PlayerLike, game: Game) -> "Competitor":
        spec = parse_player(given, label=label)
        player = spec.load(game, 0)
        if player.familiarity:
            player.familiarity.meet(game, is_loading=True)
        most = _CUSTOM_GAMES if spec.is_users_code else _BULK_GAMES
        games = min(2 * player.side_by_side(game), most)
        return cls(label, spec, player.name, spec.identity(game), games)

    def load(self, game: Game, seed: int) -> BulkPlayer:
        with unwarned():  # A study warns as it begins, and not for each chunk.
            player = self.spec.load(game, seed)
            if player.familiarity:
                player.familiarity.meet(game)
        return NoisyPlayer(player, self.noise, seed) if self.noise else player

    def warnings(self, games: Sequence[Game], given: Sequence[Mapping[str, Any]]) -> list[str]:
        """Of what this player, if it is trained, never met in `games`."""
        with unwarned():
            familiarity = self.spec.load(games[0], 0).familiarity
        if not familiarity:
            return []
        return unfamiliar_warnings(familiarity.weights, self.label, games, given)
