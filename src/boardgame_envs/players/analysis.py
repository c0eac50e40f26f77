"""`evaluate` and `search`: what a model, or a search with one, makes of some positions."""

import copy
import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import scipy

from boardgame_envs.authoring.seats import CHANCE
from boardgame_envs.authoring.teams import WON
from boardgame_envs.engine.batch import Batch
from boardgame_envs.engine.game import BaseState, Game, State, View
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.players.base import require_decisions, require_states
from boardgame_envs.players.compiled.choices import spread_values
from boardgame_envs.players.endings import endings_of, shared_total
from boardgame_envs.players.loading import ModelLike, PlayerLike, load_model, load_player
from boardgame_envs.players.mcts import SearchPlayer
from boardgame_envs.players.models import Model
from boardgame_envs.players.sampled_search import searcher_for
from boardgame_envs.players.search import MAX_SIMULATIONS, SearchResult, SearchSettings
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.display import in_shapes
from boardgame_envs.support.errors import OptionError, PlayerError
from boardgame_envs.support.validation import check_seed, flag, real_number, whole_number

_MOST_AT_ONCE = 16_384
_MOST_OUTCOMES = 256
"""Beyond chance's first step, this many outcomes are followed exactly."""
_SAMPLES = 512
"""Of what is then left of a run of chance."""
_VIEW_SAMPLES = 16
_PLAYOUTS = "mcts:400"


class Evaluation(NamedTuple):
    """A row for each position."""

    priors: Array
    """(rows, actions), and 0 where illegal."""
    values: Array
    """(rows, seats): the reward still to come."""
    win_chances: Array
    """(rows, teams), and NaN where an expected return does not tell the odds."""

    def __repr__(self) -> str:
        return in_shapes(self)


class Opinion(NamedTuple):
    """A model's or a search's, with a row for each position."""

    priors: Array
    """A search's are its weights for the actions."""
    expected_returns: Array
    """(rows, teams), at the end of the game."""
    win_chances: Array
    is_proven: Array


def evaluate(states: Sequence[BaseState] | Batch, model: ModelLike) -> Evaluation:
    """Where chance is to act, values are the mean over its outcomes. At the end they are 0."""
    if isinstance(states, Batch):
        found = evaluate_rows(load_model(model, states.game), states.live_states())
    else:
        states = require_states(states)
        found = _evaluate(states, load_model(model, states[0].game))
    return Evaluation(*(array.astype(np.float32) for array in found))


def _evaluate(states: Sequence[BaseState], model: Model) -> Evaluation:
    priors = np.zeros((len(states), states[0].game.num_actions))
    values = np.zeros((len(states), max(len(state.game.agents) for state in states)))
    chances = np.zeros((len(states), max(len(state.game.teams) for state in states)))
    for row, state in enumerate(states):
        values[row, : len(state.game.agents)] -= state.returns
    leaves = ((row, *leaf) for row, state in enumerate(states) for leaf in _after_chance(state))
    while some := list(itertools.islice(leaves, _MOST_AT_ONCE)):
        owners, positions, odds = zip(*some, strict=True)
        batch, rows, weights = (
            StateBatch.of(positions, 0),
            np.array(owners),
            np.array(odds)[:, None],
        )
        seen = evaluate_rows(model, batch)
        is_own = [position is states[row] for row, position, _ in some]
        priors[rows[is_own]] = seen.priors[is_own]
        np.add.at(values[:, : seen.values.shape[1]], rows, weights * (batch.returns + seen.values))
        np.add.at(chances[:, : seen.win_chances.shape[1]], rows, weights * seen.win_chances)
    return Evaluation(priors, values, chances)


def _after_chance(given: BaseState) -> Sequence[tuple[BaseState, float]]:
    """The decisions and ends that chance may lead to, with their odds."""
    if isinstance(given, View) and given.game.has_secrets and not given.is_over:
        require_decisions("the model", [given])
    if given.current_player != CHANCE:
        return [(given, 1.0)]
    state = State(given.game, given.data)
    leaves, pending, followed = [], [(state, 1.0)], 0
    while True:
        leaves += [each for each in pending if each[0].current_player != CHANCE]
        pending = [each for each in pending if each[0].current_player == CHANCE]
        if not pending:
            return leaves
        outcomes = [position.chance_outcomes() for position, _ in pending]
        if followed and followed + sum(map(len, outcomes)) > _MOST_OUTCOMES:
            return leaves + _sample(pending)
        followed += sum(map(len, outcomes))
        pending = _merged(
            (position.after(outcome), odds * share)
            for (position, odds), theirs in zip(pending, outcomes, strict=True)
            for outcome, share in theirs
        )


def _sample(pending: Sequence[tuple[State, float]]) -> list[tuple[State, float]]:
    """Alike each time, so that like positions get like values."""
    positions, odds = zip(*pending, strict=True)
    share = sum(odds) / _SAMPLES
    evenly = np.searchsorted(np.cumsum(odds), (np.arange(_SAMPLES) + 0.5) * share)
    batch = StateBatch.of([positions[index] for index in evenly], seed=0)
    return _merged((batch.state(row), share) for row in range(_SAMPLES))


def _merged(positions: Iterable[tuple[State, float]]) -> list[tuple[State, float]]:
    merged: dict[bytes, tuple[State, float]] = {}
    for position, odds in positions:
        first, so_far = merged.get(key := position.key(), (position, 0.0))
        merged[key] = first, so_far + odds
    return list(merged.values())


def evaluate_rows(model: Model, batch: StateBatch) -> Evaluation:
    """Of positions where chance is not to act."""
    is_over, variants = batch.is_over(batch.rows), batch.variants
    priors, values = np.zeros((len(is_over), batch.num_actions)), np.zeros(batch.returns.shape)
    if len(rows := batch.rows[~is_over]):
        logits, given = model.predict(batch, rows)
        totals, found = np.array(list(map(shared_total, batch.games))), values[rows]
        spread_values.call(batch.address, totals, rows, given, found)
        priors[rows] = scipy.special.softmax(np.where(batch.masks(rows), logits, -np.inf), axis=1)
        values[rows] = found
    chances = np.zeros((len(values), max(len(game.teams) for game in batch.games)))
    for variant in np.unique(variants):
        game, rows = batch.games[variant], np.flatnonzero(variants == variant)
        finals = batch.returns[rows] + values[rows]
        found = _as_odds(game, game.teams.means(finals))
        found[is_over[rows]] = game.teams.results(finals[is_over[rows]]) == WON
        chances[rows, : len(game.teams)] = found
    return Evaluation(priors, values, chances)


def _as_odds(game: Game, expected_returns: Array) -> Array:
    """A sure draw is worth as much as an even game, so only a decisive game has odds to read."""
    if not endings_of(game).is_decisive:
        return np.full(expected_returns.shape, np.nan)
    lowest, highest = game.return_range
    chances = np.clip((expected_returns - lowest) / (highest - lowest), 0, 1)
    return np.asarray(chances / np.maximum(1, chances.sum(axis=1, keepdims=True)))


def search(
    states: Sequence[BaseState] | Batch,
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
        batch = copy.deepcopy(states.live_states())
        batch.reseed(check_seed(seed))
    else:
        batch = StateBatch.of(require_decisions("the search", states), check_seed(seed))
    loaded = None if model is None else load_model(model, batch.games[0])
    if seconds < math.inf and gumbel:
        raise OptionError("gumbel shares out a fixed number of simulations, so it takes no seconds")
    settings = SearchSettings(
        loaded, simulations, seconds, flag("gumbel", gumbel), is_thorough=True
    )
    return searcher_for(batch, settings).search(batch, batch.rows, batch.player_dice).result


@dataclass(frozen=True)
class Analyst:
    """Whatever has an opinion of a position: a model alone, or a search."""

    name: str
    model: Model | None
    search: SearchSettings | None = None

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
        if model_in_player := loaded.as_model(game):
            return cls(loaded.name, model_in_player)
        raise PlayerError(
            f"{loaded.name} only picks moves, and has no opinion of a position: "
            "give a model, a run, pretrained, or a search such as mcts:200"
        )

    def searching(self, simulations: int) -> "Analyst":
        """Itself if it searches, and otherwise a search that its model guides."""
        settings = SearchSettings(self.model, simulations, is_thorough=True)
        return self if self.search else replace(self, search=settings)

    def look_from(self, view: BaseState) -> Opinion:
        """As `look`, for one position, which may be the view of a seat that is not to act."""
        is_waiting = isinstance(view, View) and view.current_player != view.seat
        if self.search or view.is_over or not is_waiting:
            return self.look([view])
        assert isinstance(view, View)
        # A model speaks only for the mover, so it is asked of positions that fit the view.
        seen = self.look(view.samples(_VIEW_SAMPLES, np.random.default_rng(0)))
        priors, returns, chances, _ = (each.mean(axis=0, keepdims=True) for each in seen)
        return Opinion(priors * view.action_mask(), returns, chances, np.zeros(1, np.bool_))

    def look(self, states: Sequence[BaseState]) -> Opinion:
        """At positions of one game."""
        game, returns = states[0].game, np.array([state.returns for state in states])
        is_over = np.array([state.is_over for state in states])
        if not self.search:
            assert self.model
            priors, values, chances = _evaluate(states, self.model)
            expected = np.clip(game.teams.means(returns + values), *game.return_range)
            return Opinion(priors, expected, chances, is_over)
        priors, is_proven = np.zeros((len(states), game.num_actions)), is_over.copy()
        expected = game.teams.means(returns)
        chances = (game.teams.results(returns) == WON).astype(float)
        if len(rows := np.flatnonzero(~is_over)):
            batch = StateBatch.of(states, seed=0, rolls=False)
            found = searcher_for(batch, self.search).search(batch, rows, batch.player_dice)
            priors[rows], is_proven[rows] = found.result.action_weights, found.is_proven
            expected[rows] = found.expected_returns
            odds = _as_odds(game, found.expected_returns)
            chances[rows] = np.where(np.isnan(found.win_chances), odds, found.win_chances)
        return Opinion(priors, expected, chances, is_proven)
