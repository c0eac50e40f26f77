"""Self-play with one move of lookahead, and the targets that it gives.

Every position is looked into, whoever is to act. The network is then taught the value of the best
action, so it learns best play from games that are played with many a worse move.
"""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from boardgame_envs.authoring.symmetries import all_byte_orders
from boardgame_envs.engine.game import Game
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.models import Network, Prospects, sample_actions
from boardgame_envs.support.arrays import Array
from boardgame_training.policy.spec import PolicySpec
from boardgame_training.selfplay.games import SelfPlay
from boardgame_training.settings import TrainingSettings

_TEMPERATURE = 0.4
"""Of the moves and the policy's target, as a share of the usual spread of a position's scores."""
_TARGET_TEMPERATURE = 0.1
"""Of the values' target. The highest of several guesses is too high on average."""


class Rollout(NamedTuple):
    """A row for each decision."""

    observations: Array
    turned: Array
    """The same positions, each under one of the game's symmetries. With none, it is empty."""
    policies: Array
    """A probability for each action, which is 0 only if it was not tried."""
    values: Array
    """As the network gives them."""


class _Step(NamedTuple):
    """One decision in each game."""

    observations: Array
    turned: Array
    policies: Array
    prospects: Prospects
    onward: Array
    """How far what was learned after the move that was played also holds for the best one."""
    columns: Array
    """(games, seats, values): the network's values, from those of the seats."""


class LookaheadRollouts(SelfPlay):
    def __init__(
        self,
        games: Sequence[Game],
        settings: TrainingSettings,
        seed: int,
        device: torch.device,
        policy_spec: PolicySpec,
        opponents: Sequence[BulkPlayer] = (),
    ) -> None:
        super().__init__(games, settings, seed, device, policy_spec, opponents)
        self.spread = 0.0
        """The mean standard deviation of a position's scores, in the last step."""
        self._actions = np.zeros(settings.tables, np.int64)
        self._orders = [all_byte_orders(game.rules, game.rules.symmetries) for game in games]

    def decide(self, rows: Array) -> Array:
        actions: Array = self._actions[rows]
        return actions

    def collect(self, network: Network, size: int, deadline: float = math.inf) -> Rollout:
        """At least `size` decisions, unless the deadline comes first."""
        self.draw_snapshot()
        steps = [self._step(network)]
        while len(steps) * self.settings.tables < size and time.perf_counter() < deadline:
            steps.append(self._step(network))
        values, surprise, settings = [], np.zeros_like(steps[0].prospects.found), self.settings
        for step in reversed(steps):
            # A λ-return. It passes on only how wrong the network was, so the dice's luck drops out.
            target = step.prospects.found + settings.gae_lambda * step.onward[:, None] * surprise
            target = settings.gamma * target + (1 - settings.gamma) * settings.truncation_reward
            surprise = target - step.prospects.guessed
            values.append(np.einsum("gs,gsv->gv", target, step.columns).astype(np.float32))
        observations, turned, policies, *_ = zip(*steps, strict=True)
        return Rollout(*map(np.concatenate, (observations, turned, policies, values[::-1])))

    def _step(self, network: Network) -> _Step:
        batch, rows, settings = self.batch, self.batch.rows, self.settings
        prospects = network.look_ahead(
            batch,
            rows,
            batch.player_dice,
            settings.lookahead,
            explores=True,
            temperature=_TARGET_TEMPERATURE * self.spread,
            truncation_reward=settings.truncation_reward,
        )
        started, scores = time.perf_counter(), prospects.scores
        is_tried = scores > -np.inf
        self.spread = float(np.where(is_tried, scores, 0).std(axis=1, where=is_tried).mean())
        temperature = _TEMPERATURE * self.spread + 1e-6 * self.reward_scale
        odds = np.exp(np.maximum((scores - scores.max(axis=1)[:, None]) / temperature, -20))
        odds *= is_tried
        self._actions = sample_actions(batch, rows, batch.player_dice, scores, temperature)
        slips = rows[self._rng.random(len(rows)) < settings.noise]
        self._actions[slips] = batch.random_actions(slips, batch.player_dice)
        seen, turned = batch.observe("vector", rows), self._turned()
        columns = self._columns(network.weights.widths.values)
        moved = self.seating.step(batch, rows)
        assert moved
        onward = odds[rows, moved[1]] * ~batch.is_over(rows)
        self.note_returns(batch.team_means(batch.returns, rows))
        self.replace_ended()
        self.env_seconds += time.perf_counter() - started
        return _Step(seen, turned, odds / odds.sum(axis=1)[:, None], prospects, onward, columns)

    def _turned(self) -> Array:
        batch = self.batch
        if not any(self._orders):
            return batch.blank_observations("vector", 0)
        positions = batch.copy_of_positions()
        for variant, orders in enumerate(self._orders):
            drawn = self._rng.integers(max(1, len(orders)), size=len(positions))
            for number, order in enumerate(orders):
                rows = np.flatnonzero((batch.variants == variant) & (drawn == number))
                positions[rows, : len(order)] = positions[rows][:, order]
        return batch.observe("vector", batch.rows, positions=positions)

    def _columns(self, num_values: int) -> Array:
        """The mean of the mover's team, or each seat clockwise from the mover."""
        batch, rows = self.batch, self.batch.rows
        if num_values == 1:
            members = batch.seats_of(rows, batch.teams_of(rows, batch.to_act))
            shares: Array = (members / members.sum(axis=1)[:, None])[:, :, None]
            return shares
        counts = np.array([len(game.agents) for game in batch.games])[batch.variants][:, None]
        seats = np.arange(batch.returns.shape[1])
        ahead = np.where(seats < counts, (seats - batch.to_act[:, None]) % counts, -1)
        is_its_column: Array = ahead[:, :, None] == np.arange(num_values)
        return is_its_column
