"""Models: whatever gives logits and values for positions. Each is a player too."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from boardgame_envs.compiler.entries import compile_ahead
from boardgame_envs.engine.game import OBSERVATIONS, Game
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.players import compiled
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.compiled.choices import evaluate_vectors, sample_logits
from boardgame_envs.players.compiled.network import make_scratch
from boardgame_envs.players.familiarity import Familiarity
from boardgame_envs.players.weights import Weights
from boardgame_envs.support.arrays import Array, read_array
from boardgame_envs.support.errors import PlayerError, brief
from boardgame_envs.support.validation import one_of, real_number

TEMPERATURE = 0.25
"""Of stored agents: nearly always the best action, with enough chance to break out of a loop."""
_MOST_AT_ONCE = 2048
"""Rows to a call, since compiled code cannot hear Ctrl-C."""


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
        logits, _ = self.predict(batch, rows)
        if not self.temperature:
            best: Array = np.where(batch.masks(rows), logits, -np.inf).argmax(axis=1)
            return best
        actions, chances = np.empty(len(rows), np.int64), np.empty(logits.shape[1])
        sample_logits.call(batch.address, rows, dice, logits, self.temperature, actions, chances)
        return actions


class Network:
    """Weights, ready for compiled code."""

    def __init__(self, weights: Weights, label: str, warns: bool = True) -> None:
        self.weights, self.label = weights, label
        self.packed = weights.packed()
        self.familiarity = Familiarity(weights, label) if warns else None
        self._shapes: dict[Game, Array] = {}

    def shape_for(self, *games: Game) -> Array:
        """Games that are played side by side have one shape. One that does not fit is refused."""
        if new := [game for game in games if game not in self._shapes]:
            for game in new:
                self.weights.require_fit(game, self.label)
            if self.familiarity:
                self.familiarity.meet(*new)
            self._shapes |= {game: self.weights.shape(game) for game in new}
        return self._shapes[games[0]]

    def evaluate(self, vectors: Array, games: Sequence[Game] = ()) -> tuple[Array, Array]:
        """Logits and values for rows of vector observations."""
        games = games or [self.weights.game]
        game, shape = games[0], self.shape_for(*games)
        vectors = np.require(vectors, np.float32, ["C", "W"]).reshape(-1, game.vector_size)
        logits = np.empty((len(vectors), game.num_actions), np.float32)
        values = np.empty(len(vectors), np.float32)
        scratch = make_scratch(shape)
        for start in range(0, len(vectors), _MOST_AT_ONCE):
            rows = slice(start, start + _MOST_AT_ONCE)
            evaluate_vectors.call(
                shape, self.packed, vectors[rows], logits[rows], values[rows], scratch
            )
        return logits, values


class TrainedPlayer(Model):
    """One of our own networks, which needs no torch."""

    def __init__(
        self, weights: Weights, name: str, seed: int | None = None, *, warns: bool = True
    ) -> None:
        """Training's copies of the network that it is teaching have nothing to warn of."""
        self.network = Network(weights, name, warns)
        self.familiarity = self.network.familiarity
        super().__init__(self._forward, "vector", name, temperature=TEMPERATURE)
        self.reseed(seed)

    def _forward(self, vectors: Array, _masks: Array) -> tuple[Array, Array]:
        return self.network.evaluate(vectors)

    def predict(self, batch: StateBatch, rows: Array) -> tuple[Array, Array]:
        logits, values = self.network.evaluate(batch.observe("vector", rows), batch.games)
        return logits, values[:, None]
