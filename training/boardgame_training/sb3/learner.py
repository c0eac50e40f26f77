"""The algorithm `ppo`: `MaskablePPO`, learning from self-play."""

import math
import time
from collections.abc import Sequence
from typing import Any

from gymnasium.spaces import Discrete
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import FloatSchedule

from boardgame_envs.engine.game import Game
from boardgame_envs.support.arrays import Array
from boardgame_training.policy.network import SlotPolicy
from boardgame_training.run.learner import FINAL_SHARE, Learner, OwnCode
from boardgame_training.sb3.callbacks import Recorder, SpacesOnly, Stopped
from boardgame_training.sb3.magnet import Magnet
from boardgame_training.sb3.rollouts import PolicyRollouts
from boardgame_training.settings import TrainingSettings

_LEAST_ENTROPY_WITH_MAGNET = 0.1
"""As a share. With less, a mixed policy stops trying what it would need against another."""
_PLAYING_SHARE = 0.3
"""Of an update that is short of time."""


class PPOLearner(Learner):
    """The gradient steps are `MaskablePPO.train`'s own. Only the rollouts are gathered here."""

    selfplay: PolicyRollouts

    def __init__(
        self,
        games: Sequence[Game],
        settings: TrainingSettings,
        steps: int = 0,
        code: OwnCode | None = None,
    ) -> None:
        super().__init__(settings, steps, code)
        game, policy_spec, device, seed = games[0], self.policy_spec, self.device, self.seed
        self.model = MaskablePPO(
            policy_spec.policy,
            None,  # type: ignore[arg-type]
            learning_rate=self.learning_rate(1.0),
            n_steps=1,
            batch_size=settings.batch_size,
            n_epochs=settings.epochs,
            clip_range=settings.clip_range,
            vf_coef=settings.value_weight,
            max_grad_norm=settings.max_grad_norm,
            policy_kwargs=policy_spec.arguments(game, self.widths),
            seed=seed,
            device=device,
            _init_setup_model=False,
        )
        # As SB3 does when it loads a model with no env.
        self.model.observation_space = policy_spec.space(game)
        self.model.action_space, self.model.n_envs = Discrete(game.num_actions), 1
        self.model._setup_model()
        self.policy = self.model.policy
        if not policy_spec.name:
            self.choose_optimiser()
        if type(self.policy) is SlotPolicy and device.type == "cpu":
            self.policy.is_fused, self.policy.uses_two_threads = True, settings.threads == 1
        self.model.n_envs, self.model.num_timesteps = settings.tables, steps
        self.model.env = SpacesOnly(self.model)
        self._recorder = Recorder()
        self.model.set_logger(Logger(None, [self._recorder]))
        self.selfplay = PolicyRollouts(
            games, settings, seed, device, policy_spec, self.code.opponents, self.code.shaping
        )
        self.selfplay.buffer.thins = settings.thinning
        self._magnet: Magnet | None = None
        self.model.rollout_buffer = self.selfplay.buffer  # type: ignore[assignment]

    def begin(self, steps_left: int) -> None:
        if callback := self.code.callback:
            known: dict[str, Any] = {"self": self.model, "callback": callback}
            if steps_left:
                known["total_timesteps"] = self.model._total_timesteps = self.steps + steps_left
            callback.init_callback(self.model)
            callback.on_training_start(known, {})

    def update(self, share_left: float, most_steps: int = 2**62, seconds: float = math.inf) -> None:
        """A callback may end it with `Stopped`."""
        model, callback, started = self.model, self.code.callback, time.perf_counter()
        self.selfplay.buffer.deadline = started + seconds
        self.selfplay.buffer.size = max(2, min(self.settings.rollout, most_steps))
        # Plain numbers, since a callback that saves the model pickles whatever they refer to.
        model.learning_rate = self.learning_rate(share_left)
        model.lr_schedule = FloatSchedule(model.learning_rate)
        model._current_progress_remaining = share_left
        least = _LEAST_ENTROPY_WITH_MAGNET if self.settings.magnet else FINAL_SHARE
        model.ent_coef = self.settings.entropy * max(least, share_left)
        warm_up = self.settings.warm_up
        self.selfplay.warm_up_weight = max(0, warm_up - self.steps) / max(1, warm_up)
        self.policy.set_training_mode(False)
        if callback:
            callback.on_rollout_start()
        self.steps += self.selfplay.collect(
            self.policy,
            self._on_step if callback else None,
            deadline=started + _PLAYING_SHARE * seconds,
        )
        model.num_timesteps = self.steps
        vars(self.policy)["value_unit"] = self.selfplay.reward_scale
        if callback:
            callback.on_rollout_end()
        if self.settings.magnet:
            self._magnet = self._magnet or Magnet(self.policy)  # Once any stored weights are in.
            self._magnet.follow()
            self.selfplay.buffer.pull_toward(self._magnet, self.settings.magnet)
        model.train()

    def _on_step(self, decisions: int, happened: dict[str, Array]) -> None:
        assert self.code.callback
        self.model.num_timesteps = self.steps + decisions
        self.code.callback.update_locals(happened)
        if not self.code.callback.on_step():
            raise Stopped

    def losses(self) -> dict[str, float]:
        self.model.logger.dump(self.steps)
        latest, self._recorder.latest = self._recorder.latest, {}
        return latest
