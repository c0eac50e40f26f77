"""Which seats a learner plays, and who plays the rest."""

import numpy as np

from boardgame_envs.core.game import Game
from boardgame_envs.core.options import one_of
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.loading import PlayerLike, load_player


class Sides:
    """`side` is a team's name or a seat's. Without one, each episode draws a team."""

    def __init__(
        self, game: Game, side: str | None, opponent: PlayerLike, teammate: PlayerLike
    ) -> None:
        named: dict[str, tuple[int, ...]] = {
            agent: (seat,) for seat, agent in enumerate(game.agents)
        }
        named |= dict(zip(game.rulebook.team_names, game.teams, strict=True))
        self._game = game
        self._choices = game.teams if side is None else (named[one_of("side", side, named)],)
        self.teammate = load_player(teammate, game, 0)
        self.set_opponent(opponent)

    def set_opponent(self, opponent: PlayerLike) -> None:
        self.opponent = load_player(opponent, self._game, 0)

    def draw(self, rng: np.random.Generator) -> list[BulkPlayer | None]:
        """The player in each seat for a new episode, with None for the learner."""
        mine = self._choices[rng.integers(len(self._choices)) if self._choices[1:] else 0]
        team = self._game.teams[self._game.team_of(mine[0])]
        return [
            None if seat in mine else self.teammate if seat in team else self.opponent
            for seat in range(len(self._game.agents))
        ]
