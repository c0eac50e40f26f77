"""Self-play by a policy, gathered into the trajectories that PPO learns from."""

import math
import time
from collections.abc import Callable, Sequence

import numpy as np
import torch

from boardgame_envs.engine.game import Game
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.support.arrays import Array, read_array, require_finite
from boardgame_training.policy.spec import PolicySpec
from boardgame_training.sb3.trajectories import TeamTrajectories
from boardgame_training.selfplay.games import SelfPlay
from boardgame_training.settings import TrainingSettings

Shaping = Callable[[Array], Array]
"""A potential for each of some rows of vector observations."""
Decider = Callable[..., Sequence[torch.Tensor]]
"""As an SB3 policy is called: it gives actions, values and the actions' log chances."""


def _potentials(shaping: Shaping, observations: Array) -> Array:
    name, count = "the shaping's potentials", len(observations)
    given = read_array(name, shaping(observations.copy()), [(count,), (count, 1)])
    return require_finite(name, given.reshape(count))


class PolicyRollouts(SelfPlay):
    def __init__(
        self,
        games: Sequence[Game],
        settings: TrainingSettings,
        seed: int,
        device: torch.device,
        policy_spec: PolicySpec,
        opponents: Sequence[BulkPlayer] = (),
        shaping: Shaping | None = None,
        *,
        skips_forced: bool = True,
    ) -> None:
        super().__init__(
            games, settings, seed, device, policy_spec, opponents, skips_forced=skips_forced
        )
        self._shaping = shaping
        self.warm_up_weight = 0.0
        """Of the reward for progress. Without it, a run may never see a game won."""
        shape = (settings.tables, max(len(game.teams) for game in games))
        space = policy_spec.observed(games[0])
        self.buffer = TeamTrajectories(settings.rollout, shape, space, games[0].num_actions, device)
        self._paid = np.zeros(shape)
        """Each team's return when it last decided."""
        self._warm_up_scores = np.zeros(shape, np.float32)
        self._policy: Decider
        self._thinking = 0.0
        """The seconds that the policy and the callback have taken of this rollout."""

    def collect(
        self,
        policy: Decider,
        on_step: Callable[[int, dict[str, Array]], None] | None = None,
        unit: float | None = None,
        deadline: float = math.inf,
    ) -> int:
        """Fill the buffer, and return how many decisions the learner made.

        `on_step` hears that count so far, and what happened, after each move in all the games.
        Values are in `unit`, or else in `reward_scale`. At `deadline` it stops early.
        """
        started, self._thinking, self._policy = time.perf_counter(), 0.0, policy
        batch, buffer, rows, settings = self.batch, self.buffer, self.batch.rows, self.settings
        buffer.start_next()
        held_over, before = buffer.count, batch.returns.copy()
        self.draw_snapshot()
        while moved := self.seating.step(batch, rows):
            if on_step:
                self._thinking -= time.perf_counter()
                rewards, dones = (batch.returns - before).astype(np.float32), batch.is_over(rows)
                on_step(
                    buffer.count - held_over,
                    {"actions": moved[1], "rewards": rewards, "dones": dones},
                )
                self._thinking += time.perf_counter()
            self._settle()
            if buffer.is_full or (buffer.can_teach and time.perf_counter() > deadline):
                break
            if on_step:
                before = batch.returns.copy()
        self.env_seconds += time.perf_counter() - started - self._thinking
        buffer.finish(
            settings.gamma,
            settings.gae_lambda,
            settings.truncation_reward,
            unit or self.reward_scale,
        )
        return buffer.count - held_over

    def _observe(self, rows: Array, out: Array) -> None:
        if self.policy_spec.omits_seat:
            out[:] = self.batch.observe("planes", rows)[..., : out.shape[-1]]
        else:
            self.batch.observe(self.policy_spec.observation, rows, out=out)

    def decide(self, rows: Array) -> Array:
        buffer, teams = self.buffer, self.batch.teams_of(rows, self.batch.to_act[rows])
        block = buffer.next_block(len(rows))
        observations = buffer.observations[block]
        self._observe(rows, observations)
        self.batch.masks(rows, buffer.masks[block])
        self._thinking -= time.perf_counter()
        with torch.no_grad():
            outputs = self._policy(
                torch.as_tensor(observations).to(buffer.device), action_masks=buffer.masks[block]
            )
        actions, values, log_probs = (output.cpu().numpy().ravel() for output in outputs)
        self._pay(rows, teams)
        rules = self.batch.games[0].rules
        if self.policy_spec.observation != "vector" and (self.warm_up_weight or self._shaping):
            observations = self.batch.observe("vector", rows)
        if self.warm_up_weight and (scores := rules.warm_up_score(observations)) is not None:
            gains = scores - self._warm_up_scores[rows, teams]
            buffer.reward(rows, teams, self.warm_up_weight * gains)
            self._warm_up_scores[rows, teams] = scores
        if self._shaping:
            # A change of potential, which cannot alter what the best policy is.
            potentials = _potentials(self._shaping, observations)
            buffer.reward(rows, teams, self.settings.gamma * potentials)
        buffer.add(rows, teams, actions, values, log_probs)
        if self._shaping:
            buffer.reward(rows, teams, -potentials)
        self._thinking += time.perf_counter()
        return np.asarray(actions)

    def _pay(self, rows: Array, teams: Array) -> None:
        """Credit a team's latest decision with all it has gained since. Its first gets nothing
        of what came before it."""
        returns = self.batch.returns[rows].mean(axis=1, where=self.batch.seats_of(rows, teams))
        self.note_returns(returns)
        self.buffer.reward(rows, teams, returns - self._paid[rows, teams])
        self._paid[rows, teams] = returns

    def _settle(self) -> None:
        """End the trajectories of the teams that the last step finished, and deal new games."""
        batch = self.batch
        over = batch.is_over(batch.rows)
        if not (over.any() or batch.finished.any()):
            return
        rows = np.flatnonzero(over | batch.finished.any(axis=1))
        index, teams = np.nonzero(self.buffer.has_begun(rows))
        rows = rows[index]
        is_playing = np.any(self.batch.seats_of(rows, teams) & ~batch.finished[rows], axis=1)
        ends = over[rows] | ~is_playing
        rows, teams = rows[ends], teams[ends]
        self._pay(rows, teams)
        is_cut_short = is_playing[ends] & batch.truncated[rows]
        self.buffer.end(rows, teams, self.settings.truncation_reward * is_cut_short)
        self.replace_ended()
