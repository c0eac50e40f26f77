"""Models: whatever gives logits and values for positions. Each is a player too."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from boardgame_envs.compiler.entries import compile_ahead
from boardgame_envs.engine.game import OBSERVATIONS, Game
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.players import compiled
from boardgame_envs.players.architecture import Architecture
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.compiled.choices import evaluate_vectors, sample_logits
from boardgame_envs.players.compiled.lookahead import MOST_ROLLS, Lookahead, look_ahead
from boardgame_envs.players.compiled.network import make_scratch
from boardgame_envs.players.endings import shared_total
from boardgame_envs.players.familiarity import Familiarity
from boardgame_envs.players.weights import Weights
from boardgame_envs.support.arrays import Array, read_array
from boardgame_envs.support.errors import PlayerError, brief
from boardgame_envs.support.validation import one_of, real_number

_MOST_AT_ONCE = 2048
"""Rows to a call, since compiled code cannot hear Ctrl-C."""
_LEAVES_PER_ACTION = 9
"""In a lookahead. With 8 actions allowed and 2 legal, each gets every roll of two dice."""


class Model(BulkPlayer):
    """`forward(observations, masks)` gives logits and values, for rows seen by the seat to act.

    A value is the reward still to come: for that seat, or for each seat clockwise from it. As a
    player, it samples at `temperature`: at 1 from the policy that `evaluate` shows, and at 0 it
    takes its best action.
    """

    def __init__(
        self,
        forward: Callable[[Array, Array], Any],
        observation: str = "vector",
        name: str = "model",
        *,
        temperature: float = 1.0,
    ) -> None:
        super().__init__()
        if not callable(forward):
            raise PlayerError(f"a model needs forward(observations, masks), not {brief(forward)}")
        self.forward, self.name = forward, str(name)
        compile_ahead(compiled.__name__)
        self.observation = one_of("observation", observation, OBSERVATIONS)
        self.temperature = real_number("temperature", temperature, 0, np.inf)

    def predict(self, batch: StateBatch, rows: Array) -> tuple[Array, Array]:
        """Float32 logits, and values with one column or one for each seat."""
        if self.familiarity:
            self.familiarity.meet(*batch.games)
        masks = batch.masks(rows).view(np.bool_)
        given = self.forward(batch.observe(self.observation, rows), masks.copy())
        if not (isinstance(given, tuple | list) and len(given) == 2):
            raise PlayerError(
                f"{self.name} must return (logits, values), not {type(given).__name__}"
            )
        count, seats = len(rows), batch.returns.shape[1]
        logits = read_array(f"{self.name}'s logits", given[0], [masks.shape], error=PlayerError)
        shapes = [(count,), (count, seats), (count, 1)]
        values = read_array(f"{self.name}'s values", given[1], shapes, error=PlayerError)
        # Illegal actions may have any logits, and legal ones -inf, so long as one has not.
        if not (np.isfinite(logits).all() and np.isfinite(values).all()):
            best = np.where(masks, logits, -np.inf).max(axis=1)
            for part, is_sound in (("logits", np.isfinite(best)), ("values", np.isfinite(values))):
                if not is_sound.all():
                    row = np.argwhere(~is_sound)[0, 0]
                    raise PlayerError(f"{self.name} gave {part} with NaN or infinity, in row {row}")
        return logits, values.reshape(count, -1)

    def as_model(self, game: Game) -> "Model":
        return self

    def choose(self, batch: StateBatch, rows: Array, dice: Array) -> Array:
        return sample_actions(batch, rows, dice, self.predict(batch, rows)[0], self.temperature)


def sample_actions(
    batch: StateBatch, rows: Array, dice: Array, logits: Array, temperature: float
) -> Array:
    if not temperature:
        best: Array = np.where(batch.masks(rows), logits, -np.inf).argmax(axis=1)
        return best
    actions, chances = np.empty(len(rows), np.int64), np.empty(logits.shape[1])
    sample_logits.call(batch.address, rows, dice, logits, temperature, actions, chances)
    return actions


class Prospects(NamedTuple):
    """What a lookahead finds, as rewards still to come. Each has a row for each position."""

    scores: Array
    """Of each action, for the team to act: -inf if it was not tried."""
    guessed: Array
    """For each seat, by the network alone."""
    found: Array
    """For each seat, after the actions that a softmax of the scores favours."""


class Network:
    """Weights, ready for compiled code."""

    def __init__(self, weights: Weights, label: str, warns: bool = True) -> None:
        self.weights, self.label = weights, label
        self.packed = weights.architecture.packed(weights.tensors)
        self.familiarity = Familiarity(weights, label) if warns else None
        self._shapes: dict[Game, Array] = {}

    def shape_for(self, *games: Game) -> Array:
        """Games that are played side by side have one shape. One that does not fit is refused."""
        if new := [game for game in games if game not in self._shapes]:
            for game in new:
                self.weights.require_fit(game, self.label)
            if self.familiarity:
                self.familiarity.meet(*new)
            self._shapes |= {g: Architecture.of(g, self.weights.widths).shape() for g in new}
        return self._shapes[games[0]]

    def evaluate(self, vectors: Array, games: Sequence[Game] = ()) -> tuple[Array, Array]:
        """Logits, and one or more columns of values, for rows of vector observations."""
        games = games or [self.weights.game]
        game, shape = games[0], self.shape_for(*games)
        vectors = np.require(vectors, np.float32, ["C", "W"]).reshape(-1, game.vector_size)
        logits = np.empty((len(vectors), game.num_actions), np.float32)
        values = np.empty((len(vectors), self.weights.widths.values), np.float32)
        scratch = make_scratch(shape)
        for start in range(0, len(vectors), _MOST_AT_ONCE):
            rows = slice(start, start + _MOST_AT_ONCE)
            evaluate_vectors.call(
                shape, self.packed, vectors[rows], logits[rows], values[rows], scratch
            )
        return logits, values

    def look_ahead(
        self,
        batch: StateBatch,
        rows: Array,
        dice: Array,
        most_actions: int,
        *,
        explores: bool = False,
        temperature: float = 0.0,
        truncation_reward: float = 0.0,
    ) -> Prospects:
        shapes, game, seats = self.shape_for(*batch.games), batch.games[0], batch.returns.shape[1]
        size = max(each.rules.layout.size for each in batch.games)
        look = Lookahead.of(
            shapes=shapes,
            weights=self.packed,
            totals=np.array(list(map(shared_total, batch.games))),
            most_actions=most_actions,
            most_leaves=_LEAVES_PER_ACTION * most_actions,
            explores=explores,
            temperature=max(temperature, sys.float_info.min),
            truncation_reward=truncation_reward,
            dice=np.empty(4, np.int64),
            line=np.empty((MOST_ROLLS + 1, size), np.uint8),
            odds=np.empty((MOST_ROLLS + 1, max(each.rules.num_outcomes for each in batch.games))),
            legal=np.empty(game.num_actions, np.int16),
            vector=np.empty(game.vector_size, np.float32),
            logits=np.empty(game.num_actions, np.float32),
            scratch=make_scratch(shapes),
            to_come=np.empty(seats),
            expected=np.empty(seats),
        )
        scores = np.full((len(rows), game.num_actions), -np.inf, np.float32)
        prospects = Prospects(scores, *np.zeros((2, len(rows), seats)))
        at_once = max(1, _MOST_AT_ONCE // most_actions)
        for start in range(0, len(rows), at_once):
            some = (array[start : start + at_once] for array in (rows, *prospects))
            look_ahead.call(look.address, batch.address, next(some), dice, *some)
        return prospects


class TrainedPlayer(Model):
    """One of our own networks, which needs no torch."""

    def __init__(
        self, weights: Weights, name: str, seed: int | None = None, *, warns: bool = True
    ) -> None:
        """Training's copies of the network that it is teaching have nothing to warn of."""
        self.network = Network(weights, name, warns)
        self.familiarity = self.network.familiarity
        super().__init__(self._forward, "vector", name, temperature=weights.temperature)
        self.reseed(seed)

    def _forward(self, vectors: Array, _masks: Array) -> tuple[Array, Array]:
        logits, values = self.network.evaluate(vectors)
        seats = len(self.network.weights.game.agents)
        return logits, values[:, :seats] if values.shape[1] >= seats > 1 else values[:, 0]

    def predict(self, batch: StateBatch, rows: Array) -> tuple[Array, Array]:
        logits, values = self.network.evaluate(batch.observe("vector", rows), batch.games)
        seats = batch.returns.shape[1]
        return logits, np.ascontiguousarray(values[:, : seats if values.shape[1] >= seats else 1])

    def choose(self, batch: StateBatch, rows: Array, dice: Array) -> Array:
        most_actions = self.network.weights.lookahead
        if not most_actions or batch.has_secrets:  # The rules would show it what is hidden.
            return super().choose(batch, rows, dice)
        actions, has_choice = batch.first_actions(rows), batch.legal_counts[rows] > 1
        scores = self.network.look_ahead(batch, rows[has_choice], dice, most_actions).scores
        actions[has_choice] = sample_actions(
            batch, rows[has_choice], dice, scores, self.temperature
        )
        return actions
