"""One player against each of several rivals, as each team in turn."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boardgame_envs.arena.match.matches import Match
from boardgame_envs.arena.match.openings import random_openings
from boardgame_envs.arena.rating.bradley_terry import Meeting
from boardgame_envs.authoring.teams import WON, Teams
from boardgame_envs.engine.game import Game
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.seating import Seating
from boardgame_envs.support.arrays import Array

ALONE = -1
"""In place of a rival, for a lone team's own games."""
_MOST_AT_ONCE = 2048


class OutOfTimeError(Exception):
    """The deadline came before the games had ended."""


class Duel(NamedTuple):
    """The player has one team, and the rival has all others.

    Where there is only one team, they take it in turn with the same dice, and compare returns.
    """

    rival: int
    team: int
    returns: Array
    """Of (games, teams). With one team, the player's and then the rival's."""

    @property
    def results(self) -> Array:
        return Teams([team] for team in range(self.returns.shape[1])).results(self.returns)

    @property
    def win_rate(self) -> float:
        return float(np.mean(self.results[:, self.team] == WON))

    def meeting(self, player: int, rival: int) -> Meeting:
        """With these numbers for their ratings."""
        teams = range(self.returns.shape[1])
        rated = tuple(player if team == self.team else rival for team in teams)
        return Meeting(rated, Counter(map(tuple, self.results.tolist())))


class _TimedSeating(Seating):
    deadline = math.inf

    def step(
        self, batch: StateBatch, rows: Array, *, uses_own_dice: bool = False
    ) -> tuple[Array, Array] | None:
        moved = super().step(batch, rows, uses_own_dice=uses_own_dice)
        if moved and time.perf_counter() > self.deadline:
            raise OutOfTimeError
        return moved


def play_duels(
    game: Game,
    player: BulkPlayer,
    rivals: Sequence[BulkPlayer],
    teams: Sequence[int],
    numbers: range,
    seed: int,
    *,
    varies_openings: bool,
    deadline: float = math.inf,
) -> list[Duel]:
    """The games of these `numbers`, for each rival and each of `teams`. All share the openings."""

    def play(line_ups: Sequence[Sequence[BulkPlayer]]) -> Array:
        size = max(1, _MOST_AT_ONCE // len(line_ups))
        parts = (numbers[first : first + size] for first in range(0, len(numbers), size))
        return np.concatenate(
            [_play(game, line_ups, part, seed, varies_openings, deadline) for part in parts], axis=1
        )

    if len(game.teams) == 1:
        own, *theirs = (play([[each] * len(game.agents)])[0] for each in (player, *rivals))
        duels = [Duel(index, 0, np.hstack([own, other])) for index, other in enumerate(theirs)]
        return duels or [Duel(ALONE, 0, own)]
    pairs = [(index, team) for index in range(len(rivals)) for team in teams]
    line_ups = [
        [player if seats_team == team else rivals[index] for seats_team in game.teams.by_seat]
        for index, team in pairs
    ]
    return [Duel(*pair, returns) for pair, returns in zip(pairs, play(line_ups), strict=True)]


def _play(
    game: Game,
    line_ups: Sequence[Sequence[BulkPlayer]],
    numbers: range,
    seed: int,
    varies_openings: bool,
    deadline: float,
) -> Array:
    """Returns of (line-ups, games, teams). They are played side by side, which is quicker."""
    seating, count = _TimedSeating(line_ups[0]), len(line_ups)
    seats = [list(map(seating.add, line_up)) for line_up in line_ups]
    seating.numbers, seating.deadline = np.repeat(seats, len(numbers), axis=0), deadline
    # The games' own dice must not be those that made their openings.
    starts = random_openings(game, numbers, seed + 1) if varies_openings else []
    games = range(count * numbers.start, count * numbers.stop)
    returns = np.empty((len(games), len(game.agents)))

    def keep(batch: StateBatch, rows: Array, _first: int) -> None:
        returns[rows] = batch.returns[rows]

    Match(game, seating, (), games, seed, len(games), starts=starts).play(keep)
    return game.teams.means(returns).reshape(count, len(numbers), -1)
