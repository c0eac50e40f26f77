"""A rollout buffer in which each trajectory is one team's own decisions in one game.

Decisions are stored in the order that they were made, whoever made them, and each is linked to
its team's next one. A team's latest decision has no successor yet, and its game may still be lost
on another player's move. It is held over to the next rollout, so that no reward is missed.
"""

import math
import time
from collections.abc import Iterator

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples

from boardgame_envs.engine.advantages import estimate
from boardgame_envs.support.arrays import Array
from boardgame_training.sb3.magnet import Magnet

_NONE = -1
_OPEN, _ENDED = -1, -2
_THINNED = 3
"""About one decision in so many is kept, by `_LEAST_ODDS` and `_USUAL_ODDS`."""
_LEAST_ODDS, _USUAL_ODDS = 0.05, 0.3


class TeamTrajectories:
    """Offers what `MaskablePPO.train` reads: `get`, `values` and `returns`."""

    def __init__(
        self,
        size: int,
        shape: tuple[int, int],
        observation_space: spaces.Box,
        num_actions: int,
        device: torch.device,
    ) -> None:
        """`shape` is (tables, teams), and `size` the decisions to gather for each update."""
        tables, teams = shape
        capacity = size + tables * (teams + 1)
        self.size, self.device, self.count = size, device, 0
        self.observations = np.zeros((capacity, *observation_space.shape), observation_space.dtype)
        self.masks = np.zeros((capacity, num_actions), np.int8)
        self._actions = np.zeros(capacity, np.int64)
        self._log_probs, self._values, self._rewards = np.zeros((3, capacity), np.float32)
        self._advantages, self._penalties = np.zeros((2, capacity), np.float32)
        self._successors = np.zeros(capacity, np.int64)
        self._latest = np.full(shape, _NONE)
        self._block_starts = [0]
        self._closed = 0
        self.complete = np.zeros(0, np.int64)
        """After `finish`, the decisions that can be learned from."""
        self.thins = False
        self.deadline = math.inf
        """After it, `get` gives one batch for each epoch."""

    @property
    def is_full(self) -> bool:
        return self._closed >= self.size

    @property
    def can_teach(self) -> bool:
        return self._closed >= 2

    def has_begun(self, rows: Array) -> Array:
        """For each of `rows` and each team, whether it has a trajectory under way."""
        return np.asarray(self._latest[rows] != _NONE)

    def next_block(self, count: int) -> slice:
        """Where the caller writes the observations and masks of the decisions to be added."""
        return slice(self.count, self.count + count)

    def add(
        self, rows: Array, teams: Array, actions: Array, values: Array, log_probs: Array
    ) -> None:
        block = self.next_block(len(rows))
        indices = np.arange(block.start, block.stop)
        self._actions[block], self._values[block], self._log_probs[block] = (
            actions,
            values,
            log_probs,
        )
        self._rewards[block], self._successors[block] = 0, _OPEN
        self._link(rows, teams, indices)
        self._latest[rows, teams] = indices
        self._block_starts.append(block.start)
        self.count = block.stop

    def reward(self, rows: Array, teams: Array, rewards: Array) -> None:
        """Credit each team's latest decision."""
        latest = self._latest[rows, teams]
        self._rewards[latest[latest != _NONE]] += rewards[latest != _NONE]

    def end(self, rows: Array, teams: Array, rewards: Array) -> None:
        """These teams have finished, on whoever's move."""
        self.reward(rows, teams, rewards)
        self._link(rows, teams, np.full(len(rows), _ENDED))
        self._latest[rows, teams] = _NONE

    def _link(self, rows: Array, teams: Array, successors: Array) -> None:
        latest = self._latest[rows, teams]
        known = latest != _NONE
        self._successors[latest[known]] = successors[known]
        self._closed += int(known.sum())

    def finish(self, gamma: float, gae_lambda: float, endless: float, scale: float = 1.0) -> None:
        """Generalised advantage estimation, backwards along the links, in units of `scale`.

        The discount pulls values toward `endless`, what a game that never ends is worth. If that
        is a loss and they were pulled toward 0, a team that expects to lose would stall.
        """
        values, successors = self._values[: self.count], self._successors[: self.count]
        rewards = (self._rewards[: self.count] + (1 - gamma) * endless * (successors >= 0)) / scale
        # A decision that is held over has no advantage yet.
        rewards = np.where(successors == _OPEN, values, rewards)
        edges = [*self._block_starts, self.count]
        self._advantages[: self.count] = estimate(
            rewards, values, successors, edges, gamma, gae_lambda
        )
        self.complete = np.flatnonzero(successors != _OPEN)

    def pull_toward(self, magnet: Magnet, weight: float) -> None:
        """After `finish`. `weight` is in standard deviations of the advantages."""
        made = slice(self.count)
        logs = magnet.log_chances(self.observations[made], self._actions[made], self.masks[made])
        spread = self._advantages[self.complete].std()
        self._penalties[made] = weight * spread * (self._log_probs[made] - logs)

    @property
    def values(self) -> Array:
        return self._values[self.complete]

    @property
    def returns(self) -> Array:
        return self.values + self._advantages[self.complete]

    def get(self, batch_size: int) -> Iterator[MaskableRolloutBufferSamples]:
        order = self.complete[torch.randperm(len(self.complete)).numpy()]
        odds = np.ones(self.count, np.float32)
        if self.thins and len(order) >= _THINNED * batch_size:
            order = self._thinned(order, odds)
        # Equal batches: a small remainder would give a noisy step.
        for batch in np.array_split(order, max(1, len(order) // batch_size)):
            values, advantages = self._values[batch], self._advantages[batch] / odds[batch]
            columns = (
                self.observations.take(batch, axis=0),
                self._actions[batch],
                values,
                self._log_probs[batch],
                advantages - self._penalties[batch] / odds[batch],
                values + advantages,
                self.masks.take(batch, axis=0),
            )
            yield MaskableRolloutBufferSamples(
                *(torch.as_tensor(c).to(self.device) for c in columns)
            )
            if time.perf_counter() > self.deadline:
                return

    def _thinned(self, order: Array, odds: Array) -> Array:
        """Most decisions change nothing, and gradients cost more than play. So one is kept with
        odds that grow with its advantage, which is divided by them to keep the gradient fair."""
        sizes = np.abs(self._advantages[order])
        odds[order] = np.minimum(_LEAST_ODDS + _USUAL_ODDS * sizes / (sizes.mean() or 1), 1)
        is_kept = torch.rand(len(order)).numpy() < odds[order]
        is_kept[:2] = True
        kept: Array = order[is_kept]
        return kept

    def start_next(self) -> None:
        """Drop all but each team's latest decision."""
        held = self._latest != _NONE
        kept = self._latest[held]
        numbers = (self._actions, self._log_probs, self._values, self._rewards, self._successors)
        for column in (self.observations, self.masks, *numbers):
            column[: len(kept)] = column[kept]
        self._latest[held] = np.arange(len(kept))
        self.count, self._closed, self._block_starts = len(kept), 0, [0]
