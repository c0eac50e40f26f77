"""Fits the network to what its own lookahead finds, while the next rollout is played."""

import math
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import wait
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from boardgame_envs.engine.game import Game
from boardgame_envs.players.endings import endings_of
from boardgame_envs.players.models import Network
from boardgame_envs.players.weights import Weights
from boardgame_envs.support.background import in_background
from boardgame_training.policy.network import SlotPolicy
from boardgame_training.run.checkpoint import Checkpoint
from boardgame_training.run.learner import Learner, OwnCode
from boardgame_training.search.rollouts import LookaheadRollouts, Rollout
from boardgame_training.settings import TrainingSettings

_MORE_IN_PLAY = 4
"""The stored agent tries so many times the actions that training does."""
_PLAYING_TEMPERATURE = 0.02
"""As a share of the usual spread of a position's scores: enough to vary between equal moves."""


def count_values(games: Sequence[Game]) -> int:
    """One is enough where there is one team, or where two share a fixed total."""
    if all(len(game.teams) == 1 or _is_a_duel(game) for game in games):
        return 1
    return max(len(game.agents) for game in games)


def _is_a_duel(game: Game) -> bool:
    endings = endings_of(game)
    return len(game.teams) == 2 and endings.is_constant_sum and not game.compiled.seats_may_finish


class SearchLearner(Learner):
    selfplay: LookaheadRollouts
    policy: SlotPolicy

    def __init__(
        self,
        games: Sequence[Game],
        settings: TrainingSettings,
        steps: int = 0,
        code: OwnCode | None = None,
        num_values: int = 0,
    ) -> None:
        """A resumed run gives the `num_values` that it has."""
        super().__init__(settings, steps, code)
        self.widths = self.widths._replace(values=num_values or count_values(games))
        torch.manual_seed(self.seed)
        self.policy = self.policy_spec.blank(games[0], self.widths).to(self.device)  # type: ignore[assignment]
        self.choose_optimiser()
        self.selfplay = LookaheadRollouts(
            games, settings, self.seed, self.device, self.policy_spec, self.code.opponents
        )
        self._rng = np.random.default_rng([self.seed, 1])
        self._played: Rollout | None = None
        """While the last gradient steps were taken."""
        self._losses: dict[str, float] = {}

    def update(self, share_left: float, most_steps: int = 2**62, seconds: float = math.inf) -> None:
        selfplay, size, deadline = (
            self.selfplay,
            self.settings.rollout,
            time.perf_counter() + seconds,
        )
        weights = self.export(selfplay.batch.games[0], {})
        network = Network(weights, "the learner", warns=False)
        rollout = self._played or selfplay.collect(
            network, min(size, most_steps), time.perf_counter() + seconds / 2
        )
        self._played, steps_left = None, most_steps - len(rollout.values)
        self.policy.optimizer.param_groups[0]["lr"] = self.learning_rate(share_left)
        stop, unit = threading.Event(), selfplay.reward_scale
        fitting = in_background(lambda: self._fit(rollout, unit, deadline, stop))
        try:
            if steps_left > 0:
                self._played = selfplay.collect(network, min(size, steps_left), deadline)
            fitting.result()
        finally:
            stop.set()
            wait([fitting])
        self.steps += len(rollout.values)

    def _fit(self, rollout: Rollout, unit: float, deadline: float, stop: threading.Event) -> None:
        count, settings = len(rollout.values), self.settings
        observations, values, policies = (
            rollout.observations,
            rollout.values / unit,
            rollout.policies,
        )
        if len(rollout.turned):  # Their actions are not known, so they teach only the values.
            observations = np.concatenate([observations, rollout.turned])
        losses: list[tuple[float, float]] = []
        for _ in range(settings.epochs):
            order = self._rng.permutation(len(observations))
            for batch in np.array_split(order, max(1, len(order) // settings.batch_size)):
                if stop.is_set() or (losses and time.perf_counter() > deadline):
                    break
                taught = policies[batch % count] * (batch < count)[:, None]
                losses.append(self._step(observations[batch], values[batch % count], taught))
        if losses:
            value_loss, policy_loss = np.mean(losses, axis=0).tolist()
            self._losses = {"train/value_loss": value_loss, "train/policy_loss": policy_loss}

    def _step(self, *arrays: Any) -> tuple[float, float]:
        observations, targets, policies = (torch.as_tensor(a).to(self.device) for a in arrays)
        logits, values = self.policy.network(observations)
        value_loss = (values - targets).square().mean()
        # Actions that were not tried keep whatever share they have.
        logs = logits.masked_fill(policies == 0, -1e4).log_softmax(1)
        policy_loss = -(policies * logs).sum() / policies.sum().clamp_min(1)
        self.policy.optimizer.zero_grad()
        (self.settings.value_weight * value_loss + policy_loss).backward()
        self.policy.optimizer.step()
        return value_loss.item(), policy_loss.item()

    def losses(self) -> dict[str, float]:
        rate = self.policy.optimizer.param_groups[0]["lr"]
        return {"train/learning_rate": rate, **self._losses, "train/spread": self.selfplay.spread}

    def export(self, game: Game, trained_on: Mapping[str, list[Any]]) -> Weights:
        return replace(
            super().export(game, trained_on),
            lookahead=_MORE_IN_PLAY * self.settings.lookahead,
            temperature=_PLAYING_TEMPERATURE * self.selfplay.spread,
        )

    def restore(self, checkpoint: Checkpoint) -> None:
        super().restore(checkpoint)
        self.selfplay.spread = checkpoint.weights.temperature / _PLAYING_TEMPERATURE
