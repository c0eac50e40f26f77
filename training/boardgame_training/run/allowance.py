"""How many games an evaluation has time for."""

import math
import time
from collections.abc import Callable

import numpy as np

from boardgame_envs.arena.rating.duels import Duel, OutOfTimeError

_PLANNED = 0.7
"""Of the time that is left, so that a round that goes slowly still ends."""
_GAIN_SIDE_BY_SIDE = 3
"""A guess, until more than one game has been played at once."""


class Allowance:
    """Plays games in rounds, each as large as the time allows by the pace of those before.

    A round that does not end in time is dropped whole, or the short games would count for more.
    """

    def __init__(self) -> None:
        self.spent = 0.0
        self._one_game = 0.0
        self._each_game = math.inf
        """Side by side, games take less time each than one alone does."""
        self._knows_pace = False

    def affords(self, games: int, seconds: float) -> bool:
        """While the pace is unknown, whether one game is worth trying."""
        return self._round(seconds) >= (games if self._knows_pace else 1)

    def _round(self, seconds: float) -> float:
        if seconds <= self._one_game:
            return 0
        return max(1, (_PLANNED * seconds - self._one_game) / self._each_game)

    def play(
        self,
        play: Callable[[range, float], list[Duel]],
        games: int,
        seconds: float,
        patience: float = 0.0,
    ) -> list[Duel]:
        """Up to `games` games, by `play(numbers, deadline)`. The first may take `patience`."""
        started, done, rounds = time.perf_counter(), 0, []
        while done < games:
            begun, deadline = time.perf_counter(), started + seconds
            affordable = games if seconds == math.inf else self._round(deadline - begun)
            if not done and 2 <= affordable < 2 * games and seconds < math.inf:
                affordable /= 2  # The agent has changed, and its games may have grown longer.
            count = int(min(games - done, affordable))
            if not done and patience > seconds:
                count, deadline = max(1, count), started + patience
            if not count:
                break
            try:
                rounds.append(play(range(done, done + count), deadline))
            except OutOfTimeError:
                self._note(count, 2 * (time.perf_counter() - begun), has_ended=False)
                break
            self._note(count, time.perf_counter() - begun, has_ended=True)
            done += count
        self.spent += time.perf_counter() - started
        return [
            parts[0]._replace(returns=np.concatenate([part.returns for part in parts]))
            for parts in zip(*rounds, strict=True)
        ]

    def _note(self, games: int, seconds: float, has_ended: bool) -> None:
        self._one_game = seconds if games == 1 else min(self._one_game, seconds)
        if games > 1:
            self._each_game, self._knows_pace = seconds / games, True
        elif has_ended:
            self._each_game = min(self._each_game, seconds / _GAIN_SIDE_BY_SIDE)
