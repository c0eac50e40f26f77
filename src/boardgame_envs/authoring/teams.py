"""Which seats play together, and who won. Every count of wins, and every rating, starts here."""

import functools
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np

from boardgame_envs.support.arrays import Array

WON, DREW, LOST = 1, 0, -1


class Teams(tuple[tuple[int, ...], ...]):
    """The seats of each team. A team's return is the mean of its seats'."""

    def __new__(cls, teams: Iterable[Iterable[int]]) -> Self:
        return super().__new__(cls, map(tuple, teams))

    @functools.cached_property
    def by_seat(self) -> Array:
        """Each seat's team."""
        teams: Array = self.shares.argmax(axis=1)
        return teams

    @functools.cached_property
    def shares(self) -> Array:
        """Of (seats, teams): each seat's part in its team's mean."""
        shares = np.zeros((sum(map(len, self)), len(self)))
        for team, seats in enumerate(self):
            shares[list(seats), team] = 1 / len(seats)
        return shares

    def of(self, seat: int) -> int:
        return int(self.by_seat[seat])

    def means(self, returns: Array) -> Array:
        """From (games, seats) to (games, teams)."""
        return np.stack([returns[:, list(seats)].mean(axis=1) for seats in self], axis=1)

    def results(self, returns: Array) -> Array:
        """WON, DREW or LOST for each game and team. The highest wins if it stands alone there."""
        scores = self.means(returns)
        if len(self) == 1:
            signs: Array = np.sign(scores).astype(np.int64)
            return signs
        # The mean of three equal floats need not equal them.
        is_best = np.isclose(scores, scores.max(axis=1, keepdims=True), rtol=1e-12, atol=0)
        is_alone = is_best.sum(axis=1, keepdims=True) == 1
        return np.where(is_best, np.where(is_alone, WON, DREW), LOST)


@functools.lru_cache(maxsize=256)
def winning_team(teams: Sequence[Sequence[int]], returns: tuple[float, ...]) -> int | None:
    """Of one game. Cached, since a study asks it of every game, and few returns are usual."""
    results = Teams(teams).results(np.array([returns]))[0].tolist()
    return results.index(WON) if WON in results else None
