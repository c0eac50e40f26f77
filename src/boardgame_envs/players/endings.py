"""How a game tends to end, from a few playouts: what an expected return can be taken to mean."""

import math
import weakref
from typing import NamedTuple

import numpy as np

from boardgame_envs.compiler.hooks import CompiledRules
from boardgame_envs.engine.compiled.dice import PLAYER_STREAM, make_dice
from boardgame_envs.engine.game import Game, State
from boardgame_envs.players.compiled.graph import Graph
from boardgame_envs.players.compiled.leaves import play_games, playout_guide
from boardgame_envs.support.arrays import Array

_GAMES = 64
_MOST_MOVES = 500_000
"""In all the playouts together."""
_MOST_DRAWS = 0.25
"""In a game that says they are rare. Some options, such as a low limit of rounds, belie that."""


class Endings(NamedTuple):
    is_decisive: bool
    """Whether one team wins and the rest lose, so that an expected return gives the odds."""
    total: float
    """What the teams' returns added up to in every playout, or NaN."""
    spread: float
    """The widest gap between two of a team's returns."""
    is_constant_sum: bool = False
    """Whether they always added up to the same, which may be 0."""


_known: "weakref.WeakKeyDictionary[CompiledRules, Endings]" = weakref.WeakKeyDictionary()


def endings_of(game: Game) -> Endings:
    if game.compiled not in _known:
        _known[game.compiled] = _summarise(game, _play(game))
    return _known[game.compiled]


def shared_total(game: Game) -> float:
    """For `spread_value`, which needs none where returns run from -1 to 1."""
    return math.nan if game.return_range == (-1, 1) else endings_of(game).total


def _play(game: Game) -> Array:
    """Each team's return, in each playout that reached the end."""
    ends = np.empty((_GAMES, len(game.rules.start)), np.uint8)
    graph = Graph.of(
        games=game.records,
        guide=playout_guide(game),
        start=game.rules.start,
        data=game.rules.start.copy(),
        dice=make_dice(0, 1, PLAYER_STREAM)[0],
        legal=np.empty(game.num_actions, np.int16),
        cache=np.zeros(game.rules.cache_shape, np.int16),
        chances=np.empty(game.num_moves),
    )
    play_games.call(graph.address, ends, _MOST_MOVES)
    states = (State(game, data) for data in ends)
    returns = np.array([state.returns for state in states if state.is_over])
    return game.teams.means(returns.reshape(-1, len(game.agents)))


def _summarise(game: Game, scores: Array) -> Endings:
    lowest, highest = game.return_range
    is_decisive = game.compiled.is_decisive and 0 < highest - lowest < math.inf
    if not len(scores):
        return Endings(is_decisive, math.nan, 0.0)
    is_decided = ((scores == lowest) | (scores == highest)).all(axis=1)
    if len(game.teams) > 1:
        is_decided &= (scores == highest).sum(axis=1) == 1
    most_draws = _MOST_DRAWS if game.rules.is_decisive else 0
    totals = scores.sum(axis=1)
    is_constant = np.ptp(totals) <= 1e-9 * np.abs(scores).max()
    return Endings(
        is_decisive and bool(is_decided.mean() >= 1 - most_draws),
        float(totals[0]) if is_constant and totals[0] else math.nan,
        float(np.ptp(scores, axis=0).max()),
        bool(is_constant),
    )
