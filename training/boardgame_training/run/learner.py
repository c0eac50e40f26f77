"""What both algorithms share: a network with its optimiser, as a checkpoint holds them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.callbacks import BaseCallback

from boardgame_envs.arena.match.matches import Match
from boardgame_envs.engine.game import Game
from boardgame_envs.players.architecture import Widths
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.models import TrainedPlayer
from boardgame_envs.players.weights import Weights
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import FormatError, OptionError, brief
from boardgame_envs.support.validation import real_number
from boardgame_training.policy.muon import Muon
from boardgame_training.policy.spec import PolicySpec, to_numpy
from boardgame_training.policy.widening import widened
from boardgame_training.run.checkpoint import MOMENTS, Checkpoint
from boardgame_training.run.resources import find_device
from boardgame_training.selfplay.games import SelfPlay
from boardgame_training.settings import TrainingSettings

FINAL_SHARE = 0.03
"""The share of the learning rate and the entropy bonus that is left at the end of a budget."""
_GAMES_FOR_UNIT = 32


@dataclass(frozen=True)
class OwnCode:
    """The user's code in a run. None of it is saved, so resuming needs it again."""

    policy_spec: PolicySpec = field(default_factory=PolicySpec)
    opponents: Sequence[BulkPlayer] = ()
    shaping: Callable[[Array], Array] | None = None
    schedule: Callable[[float], float] | None = None
    callback: BaseCallback | None = None


class Learner(ABC):
    policy: MaskableActorCriticPolicy
    selfplay: SelfPlay

    def __init__(self, settings: TrainingSettings, steps: int, code: OwnCode | None) -> None:
        self.settings, self.steps, self.code = settings, steps, code or OwnCode()
        self.policy_spec, self.device = self.code.policy_spec, find_device(settings.device)
        self.widths = Widths(settings.hidden, settings.slot, settings.patch)
        # A resumed run must not replay the dice that it began with.
        self.seed = int(np.random.SeedSequence([settings.seed, steps]).generate_state(1)[0])

    def begin(self, steps_left: int) -> None:  # noqa: B027
        """Before the first update. `steps_left` is 0 if the budget is one of time."""

    @abstractmethod
    def update(self, share_left: float, most_steps: int = 2**62, seconds: float = math.inf) -> None:
        """One rollout, and the gradient steps on it, cut short if need be to take `seconds`."""

    @abstractmethod
    def losses(self) -> dict[str, float]:
        """Of the last update, as `train/NAME`."""

    def choose_optimiser(self) -> None:
        """For our own network. A user's policy brings its own."""
        given: dict[str, Any] = {"lr": self.learning_rate(1.0), "eps": 1e-5}
        given["fused"] = self.device.type in ("cpu", "cuda")
        if self.settings.optimiser == "muon":
            self.policy.optimizer = Muon(self.policy, **given)
        else:
            self.policy.optimizer = torch.optim.Adam(self.policy.parameters(), **given)

    def learning_rate(self, share_left: float) -> float:
        if not self.code.schedule:
            return self.settings.learning_rate * max(FINAL_SHARE, share_left)
        return real_number(f"learning_rate({share_left:.3g})", self.code.schedule(share_left), 0, 1)

    def metrics(self, steps: int, seconds: float) -> dict[str, float]:
        """For the `steps` and `seconds` since the last call. The losses are the last update's."""
        selfplay, pool = self.selfplay, self.selfplay.league.snapshots
        metrics = self.losses()
        metrics["time/steps_per_second"] = steps / seconds
        metrics["time/env_share"] = selfplay.env_seconds / seconds
        metrics["games/finished"] = selfplay.games_finished
        metrics["games/truncated"] = selfplay.games_truncated
        metrics["league/size"] = len(pool)
        if pool:
            metrics["league/worst_score"] = float(min(min(old.scores) for old in pool))
        selfplay.env_seconds = selfplay.games_finished = selfplay.games_truncated = 0
        return metrics

    def export(self, game: Game, trained_on: Mapping[str, list[Any]]) -> Weights:
        tensors, own = self.policy_spec.export(
            self.policy, self.selfplay.reward_scale, self.widths.values
        )
        parameters = self.policy_spec.parameters(self.policy)
        for name, tensor in tensors.items():
            if not (np.isfinite(tensor) if name in parameters else ~np.isnan(tensor)).all():
                raise OptionError(
                    "training has diverged: lower learning_rate, or check the shaping"
                )
        names = self.policy_spec.names(game)
        weights = Weights(
            game, self.widths, tensors, names, trained_on, self.steps, own, game.fingerprint
        )
        # A low temperature would ruin a mixed strategy.
        return replace(weights, temperature=1.0) if game.has_secrets else weights

    def optimiser_tensors(self) -> dict[str, Array]:
        """The optimiser's state. For our network it is Adam's, with zeros for what is unused."""
        tensors = {}
        for name, parameter in self.policy_spec.parameters(self.policy).items():
            state = self.policy.optimizer.state.get(parameter, {})
            if not self.policy_spec.name:
                blank = {m: torch.zeros(() if m == "step" else parameter.shape) for m in MOMENTS}
                state = blank | state
            for moment, value in state.items():
                if isinstance(value, torch.Tensor | int | float):
                    tensors[f"{name}.{moment}"] = to_numpy(value)
        return tensors

    def start_from(self, weights: Weights, label: str) -> None:
        """Take these weights, and the unit in which their values are best learned."""
        if weights.own:
            self.selfplay.largest_return = weights.own.value_unit
        else:
            game = self.selfplay.batch.games[0]
            players = [TrainedPlayer(weights, label, warns=False)] * len(game.teams)
            played = Match.between(game, players, _GAMES_FOR_UNIT, 0).result()
            self.selfplay.largest_return = float(abs(game.teams.means(played.returns)).max())
        if not (weights.own or weights.widths == self.widths):
            weights = widened(weights, self.widths)
        self.policy_spec.fill(self.policy, weights, label, self.selfplay.reward_scale)

    def restore(self, checkpoint: Checkpoint) -> None:
        selfplay, optimiser = self.selfplay, self.policy.optimizer
        selfplay.league.snapshots = checkpoint.pool[-self.settings.pool_size :]
        selfplay.largest_return = checkpoint.largest_return
        self.policy_spec.fill(self.policy, checkpoint.weights, "this run", selfplay.reward_scale)
        parameters = self.policy_spec.parameters(self.policy)
        in_order = (each for group in optimiser.param_groups for each in group["params"])
        indices = {id(parameter): index for index, parameter in enumerate(in_order)}
        saved: dict[str, Any] = optimiser.state_dict() | {"state": {}}
        for key, value in checkpoint.optimiser.items():
            name, _, moment = key.rpartition(".")
            if id(parameters.get(name)) not in indices:
                raise FormatError(f"this run's optimiser has {brief(key)}, which fits no parameter")
            saved["state"].setdefault(indices[id(parameters[name])], {})[moment] = torch.tensor(
                value
            )
        optimiser.load_state_dict(saved)
