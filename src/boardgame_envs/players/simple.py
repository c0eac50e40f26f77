"""The players that neither search nor learn."""

import numpy as np

from boardgame_envs.engine.game import Game
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import PlayerError


class RandomPlayer(BulkPlayer):
    name = "random-v0"

    def choose(self, batch: StateBatch, rows: Array, dice: Array) -> Array:
        return batch.random_actions(rows, dice)


class GreedyPlayer(BulkPlayer):
    name = "greedy-v0"

    def choose(self, batch: StateBatch, rows: Array, dice: Array) -> Array:
        for game in batch.games:
            require_greedy(game)
        return batch.greedy_actions(rows)


def require_greedy(game: Game) -> None:
    if not game.has_greedy:
        raise PlayerError(
            f"{game.name} has no greedy player, since its rules have no greedy_action"
        )


class NoisyPlayer(BulkPlayer):
    """Another player, but for a share of its moves, which are at random."""

    def __init__(self, player: BulkPlayer, noise: float, seed: int | None) -> None:
        super().__init__()
        self.name, self._player, self._noise = player.name, player, noise
        self.reads_history = player.reads_history
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        self._rng = np.random.default_rng(seed)

    def allow_forfeits(self) -> None:
        self._player.allow_forfeits()

    def choose(self, batch: StateBatch, rows: Array, dice: Array) -> Array:
        slips, actions = self._rng.random(len(rows)) < self._noise, np.empty(len(rows), np.int64)
        actions[slips] = batch.random_actions(rows[slips], dice)
        if not slips.all():
            actions[~slips] = self._player.choose(batch, rows[~slips], dice)
        return actions
