"""Who is behind in a game. A score can mislead, since it leaves out what is about to be scored."""

import contextlib
import copy
from collections.abc import Sequence

import numpy as np

from boardgame_envs.engine.game import Game, State
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.players.analysis import evaluate_rows
from boardgame_envs.players.endings import endings_of
from boardgame_envs.players.familiarity import unwarned
from boardgame_envs.players.loading import DEFAULT_PLAYER, load_model, load_player
from boardgame_envs.players.seating import Seating
from boardgame_envs.players.simple import NoisyPlayer
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import PlayerError

_PLAYOUTS, _NOISE = 48, 0.1
_CLEAR_LEAD = 0.3
"""As a share of the gap between a good result and a bad one: chances of 65% against 35%."""


def are_behind(game: Game, positions: Sequence[Array]) -> Array:
    """For each decision and team, whether its prospects are clearly worse than the leader's."""
    batch = StateBatch([game], len(positions), 0)
    for row, data in enumerate(positions):
        batch.place(batch.rows[row : row + 1], [State(game, data)])
    expected = game.teams.means(_expected_returns(game, batch))
    spread = np.ptp(game.return_range) if endings_of(game).is_decisive else endings_of(game).spread
    return np.asarray(expected < expected.max(axis=1, keepdims=True) - _CLEAR_LEAD * spread)


def _expected_returns(game: Game, batch: StateBatch) -> Array:
    """As the game's own agent sees them, or else by playouts."""
    with contextlib.suppress(PlayerError), unwarned():
        return np.asarray(
            batch.returns + evaluate_rows(load_model("pretrained", game), batch).values
        )
    player, returns = NoisyPlayer(load_player(DEFAULT_PLAYER, game, 0), _NOISE, 0), []
    for seed in range(_PLAYOUTS):
        playout = copy.deepcopy(batch)
        playout.reseed(seed)
        Seating([player] * len(game.agents)).play(playout, playout.rows)
        returns.append(playout.returns)
    return np.asarray(np.mean(returns, axis=0))
