"""`evaluate` and `search`: what a model, or a search with one, makes of some positions."""

import copy
import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import scipy

from boardgame_envs.engine.batch import Batch
from boardgame_envs.engine.compiled.layout import CHANCE, Array
from boardgame_envs.engine.display import in_shapes
from boardgame_envs.engine.errors import OptionError, PlayerError
from boardgame_envs.engine.game import Game, State
from boardgame_envs.engine.options import check_seed, flag, real_number, whole_number
from boardgame_envs.engine.outcomes import WON, outcomes_of, team_means
from boardgame_envs.engine.tables import Tables
from boardgame_envs.players.base import require_decisions, require_states
from boardgame_envs.players.compiled.choices import spread_values
from boardgame_envs.players.loading import ModelLike, PlayerLike, load_model, load_player, model_of
from boardgame_envs.players.models import Model, TrainedPlayer
from boardgame_envs.players.search import (
    MAX_SIMULATIONS,
    Searcher,
    SearchPlayer,
    SearchResult,
    Settings,
)
from boardgame_envs.players.search_v0 import SearchPlayerV0

_MOST_AT_ONCE = 16_384
_MOST_OUTCOMES_SEARCHED = 12
_PLAYOUTS = "mcts:400"

Ask = Callable[[Tables, Array], tuple[Array, Array]]
"""Gives a weight for each action and a value for each seat, in some rows where a seat is to act."""


class Evaluation(NamedTuple):
    """A row for each position."""

    priors: Array
    """(rows, actions), and 0 where illegal."""
    values: Array
    """(rows, seats): the reward still to come."""
    win_chances: Array
    """(rows, teams)."""

    def __repr__(self) -> str:
        return in_shapes(self)


def evaluate(states: Sequence[State] | Batch, model: ModelLike) -> Evaluation:
    """Where chance is to act, values are the mean over its outcomes. At the end they are 0."""
    if isinstance(states, Batch):
        tables = states.live_tables()
        priors, values = _ask(load_model(model, states.game), tables, tables.rows)
        games = [tables.games[variant] for variant in tables.tables["variant"]]
        return _with_chances(priors, values, tables.returns, games, np.zeros(len(values), bool))
    states = require_states(states)
    return _evaluate(states, functools.partial(_ask, load_model(model, states[0].game)))


def _evaluate(states: Sequence[State], ask: Ask, most_outcomes: float = math.inf) -> Evaluation:
    seats = max(len(state.game.agents) for state in states)
    priors = np.zeros((len(states), states[0].game.num_actions), np.float32)
    values, returns = np.zeros((2, len(states), seats))
    for row, state in enumerate(states):
        returns[row, : len(state.game.agents)] = state.returns
    leaves = [
        (row, *leaf)
        for row, state in enumerate(states)
        for leaf in _after_chance(state, most_outcomes)
    ]
    for first in range(0, len(leaves), _MOST_AT_ONCE):
        owners, positions, odds = zip(*leaves[first : first + _MOST_AT_ONCE], strict=True)
        # Any further chance is sampled, alike each time.
        tables, rows = Tables.of(positions, seed=0), np.array(owners)
        finals = np.zeros((len(rows), seats))
        finals[:, : tables.returns.shape[1]] = tables.returns
        if len(live := tables.rows[~tables.over(tables.rows)]):
            seen, to_come = ask(tables, live)
            finals[live, : to_come.shape[1]] += to_come
            is_own = [positions[index] is states[rows[index]] for index in live]
            priors[rows[live][is_own]] = seen[is_own]
        np.add.at(values, rows, np.array(odds)[:, None] * (finals - returns[rows]))
    is_over = np.array([state.is_over for state in states])
    return _with_chances(priors, values, returns, [state.game for state in states], is_over)


def _after_chance(state: State, most: float) -> list[tuple[State, float]]:
    if state.current_player != CHANCE:
        return [(state, 1.0)]
    outcomes = state.chance_outcomes()
    if len(outcomes) > most:
        moves, odds = zip(*outcomes, strict=True)
        evenly = np.searchsorted(np.cumsum(odds), (np.arange(most) + 0.5) / most)
        outcomes = [(moves[index], 1 / most) for index in evenly]
    return [(state.after(outcome), odds) for outcome, odds in outcomes]


def _ask(model: Model, tables: Tables, rows: Array) -> tuple[Array, Array]:
    logits, given = model.predict(tables, rows)
    values = np.zeros((len(rows), tables.returns.shape[1]))
    spread_values.call(tables.records, tables.tables, tables.states, rows, given, values)
    return scipy.special.softmax(np.where(tables.masks(rows), logits, -np.inf), axis=1), values


def _with_chances(
    priors: Array, values: Array, returns: Array, games: Sequence[Game], is_over: Array
) -> Evaluation:
    chances = np.zeros((len(games), max(len(game.teams) for game in games)))
    identities = np.array([id(game) for game in games])
    for identity, game in {id(game): game for game in games}.items():
        rows = np.flatnonzero(identities == identity)
        found = _win_chances(game, returns[rows] + values[rows])
        found[is_over[rows]] = outcomes_of(game.teams, returns[rows][is_over[rows]]) == WON
        chances[rows, : len(game.teams)] = found
    return Evaluation(priors, values.astype(np.float32), chances.astype(np.float32))


def _win_chances(game: Game, finals: Array) -> Array:
    """Returns from -1 to 1 are read as odds. Any others say only who leads."""
    scores = team_means(game.teams, finals)
    if game.return_range == (-1, 1):
        chances = np.clip((1 + scores) / 2, 0, 1)
        return np.asarray(chances / np.maximum(1, chances.sum(axis=1, keepdims=True)))
    if len(game.teams) == 1:
        return np.asarray((1 + np.tanh(scores)) / 2)
    scale = np.sqrt(1 + np.abs(scores).mean(axis=1, keepdims=True))
    return np.asarray(scipy.special.softmax(scores / scale, axis=1))


def search(
    states: Sequence[State] | Batch,
    model: ModelLike | None = None,
    simulations: int = 200,
    seed: int | None = None,
    *,
    gumbel: bool = False,
    seconds: float | None = None,
) -> SearchResult:
    """Search each position, with `model` or else with playouts. The positions do not change.

    `simulations` is the most new positions to evaluate for each. With `gumbel`, the root's actions
    are sampled and raced, which improves a policy even with very few.
    """
    simulations = whole_number("simulations", simulations, 1, MAX_SIMULATIONS)
    seconds = math.inf if seconds is None else real_number("seconds", seconds, 0.001, math.inf)
    if isinstance(states, Batch):
        tables = copy.deepcopy(states.live_tables())
        tables.reseed(check_seed(seed))
    else:
        tables = Tables.of(require_decisions("the search", states), check_seed(seed))
    loaded = None if model is None else load_model(model, tables.games[0])
    if seconds < math.inf and gumbel:
        raise OptionError("gumbel shares out a fixed number of simulations, so it takes no seconds")
    settings = Settings(loaded, simulations, seconds, flag("gumbel", gumbel), is_thorough=True)
    return Searcher(tables, settings).search(tables, tables.rows)


@dataclass(frozen=True)
class Analyst:
    """Whatever has an opinion of a position: a model alone, or a search."""

    name: str
    model: Model | None
    search: Settings | None = None

    @classmethod
    def of(cls, player: "PlayerLike | Analyst | None", game: Game) -> "Analyst":
        """With no player, the shipped agent if one fits the game, and otherwise playouts."""
        if isinstance(player, Analyst):
            return player
        if player is None:
            try:
                return cls.of("pretrained", game)
            except PlayerError:
                return cls.of(_PLAYOUTS, game)
        loaded = load_player(player, game)
        if isinstance(loaded, SearchPlayer):
            settings = replace(loaded.settings, is_thorough=True)
            return cls(loaded.name, settings.model, settings)
        if isinstance(loaded, SearchPlayerV0):  # It keeps no values, so the newer search stands in.
            model = TrainedPlayer(loaded.network.weights, loaded.name) if loaded.network else None
            return cls(loaded.name, model).searching(loaded.simulations)
        if model_in_player := model_of(loaded, game):
            return cls(loaded.name, model_in_player)
        raise PlayerError(
            f"{loaded.name} only picks moves, and has no opinion of a position: "
            "give a model, a run, pretrained, or a search such as mcts:200"
        )

    def searching(self, simulations: int) -> "Analyst":
        """Itself if it searches, and otherwise a search that its model guides."""
        settings = Settings(self.model, simulations, is_thorough=True)
        return self if self.search else replace(self, search=settings)

    def look(self, states: Sequence[State]) -> Evaluation:
        """A search's `priors` are its weights for the actions."""
        if self.search:
            return _evaluate(states, self._ask_search, _MOST_OUTCOMES_SEARCHED)
        assert self.model
        return evaluate(states, self.model)

    def _ask_search(self, tables: Tables, rows: Array) -> tuple[Array, Array]:
        assert self.search
        found = Searcher(tables, self.search).search(tables, rows)
        return found.action_weights, found.values
