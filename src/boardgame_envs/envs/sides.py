"""Which seats a learner plays, and who plays the rest, in one env or in many."""

import numpy as np

from boardgame_envs.engine.compiled.bulk import CALLER
from boardgame_envs.engine.game import Game
from boardgame_envs.players.loading import PlayerLike, load_player
from boardgame_envs.players.seating import Seating
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.validation import one_of

_TEAMMATE, _OPPONENT = 0, 1
"""Roles. The teammate is added first, so its role is also its number."""
_SEED_STREAM = 2
"""Apart from the dice's streams, and from the generator that draws sides."""


class Sides:
    """`side` is a team's name or a seat's. Without one, each episode draws a team."""

    def __init__(
        self,
        game: Game,
        side: str | None,
        opponent: PlayerLike,
        teammate: PlayerLike,
        count: int = 1,
    ) -> None:
        named: dict[str, tuple[int, ...]] = {
            agent: (seat,) for seat, agent in enumerate(game.agents)
        }
        named |= dict(zip(game.rules.team_names, game.teams, strict=True))
        choices = game.teams if side is None else (named[one_of("side", side, named)],)
        self._game = game
        self._roles = np.full((len(choices), len(game.agents)), _OPPONENT)
        for roles, mine in zip(self._roles, choices, strict=True):
            roles[list(game.teams[game.teams.of(mine[0])])] = _TEAMMATE
            roles[list(mine)] = CALLER
        self._seeds = np.random.default_rng()
        self._next_opponents = np.zeros(count, np.int64)
        self.seating = Seating([None] * len(game.agents), count)
        self.seating.add(load_player(teammate, game, self._next_seed()))
        self.set_opponent(opponent)

    def _next_seed(self) -> int:
        """Small enough for any generator that a user's player may seed with it."""
        return int(self._seeds.integers(2**31))

    def set_opponent(self, opponent: PlayerLike, rows: Array | slice = slice(None)) -> None:
        player = load_player(opponent, self._game, self._next_seed())
        self._next_opponents[rows] = self.seating.add(player)
        self.seating.drop_unseated(keep=np.append(self._next_opponents, _TEAMMATE))

    def reseed(self, seed: int) -> None:
        """Decides what the next episodes' players do, and any opponent that is set later."""
        self._seeds = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(_SEED_STREAM,)))
        for number, player in self.seating.players.items():
            if number == _TEAMMATE or number in self._next_opponents:
                player.reseed(self._next_seed())

    def draw(self, rng: np.random.Generator, rows: Array) -> None:
        """Fill these envs' seats for a new episode."""
        roles = self._roles[rng.integers(len(self._roles), size=len(rows))]
        opponents = self._next_opponents[rows, None]
        self.seating.numbers[rows] = np.where(roles == _OPPONENT, opponents, roles)
