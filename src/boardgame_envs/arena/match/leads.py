"""Who is behind in a game. A score can mislead: a Raccoon who carries four Trash has none yet."""

import contextlib
from collections.abc import Sequence

import numpy as np

from boardgame_envs.engine.game import State
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.players.analysis import Analyst
from boardgame_envs.players.endings import endings_of
from boardgame_envs.players.familiarity import unwarned
from boardgame_envs.players.loading import DEFAULT_PLAYER, load_player
from boardgame_envs.players.seating import Seating
from boardgame_envs.players.simple import NoisyPlayer
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import PlayerError

_PLAYOUTS, _NOISE = 48, 0.1
_CLEAR_LEAD = 0.3
"""As a share of the gap between a good result and a bad one: chances of 65% against 35%."""


def are_behind(states: Sequence[State]) -> Array:
    """For each position and team, whether its prospects are clearly worse than the leader's."""
    game, expected = states[0].game, _expected_returns(states)
    spread = np.ptp(game.return_range) if endings_of(game).is_decisive else endings_of(game).spread
    return np.asarray(expected < expected.max(axis=1, keepdims=True) - _CLEAR_LEAD * spread)


def _expected_returns(states: Sequence[State]) -> Array:
    """As the game's own agent sees them, or else by playouts."""
    game = states[0].game
    with contextlib.suppress(PlayerError), unwarned():
        return Analyst.of("pretrained", game).look(states).expected_returns
    player = NoisyPlayer(load_player(DEFAULT_PLAYER, game, 0), _NOISE, 0)
    batch, returns = StateBatch.of(states, seed=0), []
    for _ in range(_PLAYOUTS):
        batch.place(batch.rows, states)
        Seating([player] * len(game.agents)).play(batch, batch.rows)
        returns.append(game.teams.means(batch.returns))
    return np.asarray(np.mean(returns, axis=0))
