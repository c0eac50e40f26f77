"""`MaskablePPO`, learning from self-play."""

import contextlib
import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Discrete
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import FloatSchedule, get_device, set_random_seed

from boardgame_envs.arena.match.matches import Match
from boardgame_envs.engine.game import Game
from boardgame_envs.engine.state_batch import bytes_per_game
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.models import TrainedPlayer
from boardgame_envs.players.weights import Architecture, Weights, Widths
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import FormatError, OptionError, brief
from boardgame_envs.support.memory import require_memory
from boardgame_envs.support.validation import real_number
from boardgame_training.policy.network import SlotPolicy
from boardgame_training.policy.spec import PolicySpec, to_numpy
from boardgame_training.policy.widening import widened
from boardgame_training.run.checkpoint import MOMENTS, Checkpoint
from boardgame_training.sb3.callbacks import Recorder, SpacesOnly, Stopped
from boardgame_training.selfplay.games import SelfPlay, Shaping
from boardgame_training.settings import TrainingSettings

_FINAL_SHARE = 0.03
"""The share of the learning rate and the entropy bonus that is left at the end of a budget."""
_GAMES_FOR_UNIT = 32


@dataclass(frozen=True)
class OwnCode:
    """The user's code in a run. None of it is saved, so resuming needs it again."""

    policy_spec: PolicySpec = field(default_factory=PolicySpec)
    opponents: Sequence[BulkPlayer] = ()
    shaping: Shaping | None = None
    schedule: Callable[[float], float] | None = None
    callback: BaseCallback | None = None


def find_device(name: str) -> torch.device:
    try:
        device = get_device(name) if name == "auto" else torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0][:120]
        raise OptionError(f"torch cannot use the device {name!r}: {reason}") from None
    return device


@contextlib.contextmanager
def torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextlib.contextmanager
def own_generators(seed: int, device: torch.device) -> Iterator[None]:
    """Seed the global generators, which SB3 draws from, and hand them back as they were."""
    python, numpy = random.getstate(), np.random.get_state(legacy=False)
    cudnn = torch.backends.cudnn.deterministic, torch.backends.cudnn.benchmark
    # Asking for a GPU's state would start it up, so only those in use are asked.
    gpus = range(torch.cuda.device_count()) if torch.cuda.is_initialized() else ()
    mps = torch.mps.get_rng_state() if device.type == "mps" else None
    try:
        with torch.random.fork_rng(gpus, device_type="cuda"):
            set_random_seed(seed)
            yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)
        torch.backends.cudnn.deterministic, torch.backends.cudnn.benchmark = cudnn
        if mps is not None:
            torch.mps.set_rng_state(mps)


def require_room(
    games: Sequence[Game], settings: TrainingSettings, observation: str = "vector"
) -> None:
    """Refuse settings whose buffer, gradient step and pool cannot fit in memory together.

    A user's policy is taken to be the size of ours.
    """
    game = max(games, key=lambda game: len(game.teams))
    network = Architecture.of(game, Widths(settings.hidden, settings.slot))
    decision = game.observation_space(observation).high.nbytes + game.num_actions + 64
    held_over = settings.tables * len(game.teams)
    # Batches are made equal, so one can be nearly twice the size asked for.
    most = settings.rollout + settings.tables
    batch = most // max(1, settings.rollout // settings.batch_size)
    units = sum(
        group.slots * network.slot_width(index) for index, group in enumerate(network.groups)
    )
    activations = 4 * (3 * (units + 2 * settings.hidden) + 12 * game.num_actions) + 2 * decision
    weights = 4 * sum(map(math.prod, network.tensor_shapes().values()))
    size = (
        settings.tables * bytes_per_game(games)
        + (most + 2 * held_over) * decision
        + max(batch, settings.tables) * activations
        + (3 * settings.pool_size + 12) * weights
    )
    names = ("tables", "rollout", "batch_size", "hidden", "slot")
    described = ", ".join(f"{name}={getattr(settings, name)}" for name in names)
    require_memory(f"training with {described}", size)


class Learner:
    """The gradient steps are `MaskablePPO.train`'s own. Only the rollouts are gathered here."""

    def __init__(
        self,
        games: Sequence[Game],
        settings: TrainingSettings,
        steps: int = 0,
        code: OwnCode | None = None,
    ) -> None:
        self.settings, self.steps, self.code = settings, steps, code or OwnCode()
        self.policy_spec = policy_spec = self.code.policy_spec
        self._widths = Widths(settings.hidden, settings.slot)
        game, device = games[0], find_device(settings.device)
        # A resumed run must not replay the dice that it began with.
        seed = int(np.random.SeedSequence([settings.seed, steps]).generate_state(1)[0])
        arguments = policy_spec.arguments(game, self._widths)
        if not policy_spec.name:
            arguments["optimizer_kwargs"] = {"eps": 1e-5, "fused": device.type in ("cpu", "cuda")}
        self.model = MaskablePPO(
            policy_spec.policy,
            None,  # type: ignore[arg-type]
            learning_rate=self._learning_rate(1.0),
            n_steps=1,
            batch_size=settings.batch_size,
            n_epochs=settings.epochs,
            clip_range=settings.clip_range,
            vf_coef=settings.value_weight,
            max_grad_norm=settings.max_grad_norm,
            policy_kwargs=arguments,
            seed=seed,
            device=device,
            _init_setup_model=False,
        )
        # As SB3 does when it loads a model with no env.
        self.model.observation_space = policy_spec.space(game)
        self.model.action_space, self.model.n_envs = Discrete(game.num_actions), 1
        self.model._setup_model()
        self.policy = self.model.policy
        if type(self.policy) is SlotPolicy and device.type == "cpu":
            self.policy.is_fused, self.policy.uses_two_threads = True, settings.threads == 1
        self.model.n_envs, self.model.num_timesteps = settings.tables, steps
        self.model.env = SpacesOnly(self.model)
        self._recorder = Recorder()
        self.model.set_logger(Logger(None, [self._recorder]))
        self.selfplay = SelfPlay(
            games, settings, seed, device, policy_spec, self.code.opponents, self.code.shaping
        )
        self.model.rollout_buffer = self.selfplay.buffer  # type: ignore[assignment]

    def _learning_rate(self, share_left: float) -> float:
        if not self.code.schedule:
            return self.settings.learning_rate * max(_FINAL_SHARE, share_left)
        return real_number(f"learning_rate({share_left:.3g})", self.code.schedule(share_left), 0, 1)

    def begin(self, steps_left: int) -> None:
        if callback := self.code.callback:
            known: dict[str, Any] = {"self": self.model, "callback": callback}
            if steps_left:
                known["total_timesteps"] = self.model._total_timesteps = self.steps + steps_left
            callback.init_callback(self.model)
            callback.on_training_start(known, {})

    def update(self, share_left: float, most_steps: int = 2**62) -> None:
        """One rollout, and the gradient steps on it. A callback may end it with `Stopped`."""
        model, callback = self.model, self.code.callback
        self.selfplay.buffer.size = max(2, min(self.settings.rollout, most_steps))
        # Plain numbers, since a callback that saves the model pickles whatever they refer to.
        model.learning_rate = self._learning_rate(share_left)
        model.lr_schedule = FloatSchedule(model.learning_rate)
        model._current_progress_remaining = share_left
        model.ent_coef = self.settings.entropy * max(_FINAL_SHARE, share_left)
        warm_up = self.settings.warm_up
        self.selfplay.warm_up_weight = max(0, warm_up - self.steps) / max(1, warm_up)
        self.policy.set_training_mode(False)
        if callback:
            callback.on_rollout_start()
        self.steps += self.selfplay.collect(self.policy, self._on_step if callback else None)
        model.num_timesteps = self.steps
        vars(self.policy)["value_unit"] = self.selfplay.reward_scale
        if callback:
            callback.on_rollout_end()
        model.train()

    def _on_step(self, decisions: int, happened: dict[str, Array]) -> None:
        assert self.code.callback
        self.model.num_timesteps = self.steps + decisions
        self.code.callback.update_locals(happened)
        if not self.code.callback.on_step():
            raise Stopped

    def metrics(self, steps: int, seconds: float) -> dict[str, float]:
        """For the `steps` and `seconds` since the last call. The losses are the last update's."""
        selfplay, pool = self.selfplay, self.selfplay.league.snapshots
        self.model.logger.dump(self.steps)
        metrics, self._recorder.latest = self._recorder.latest, {}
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
        tensors, own = self.policy_spec.export(self.policy, self.selfplay.reward_scale)
        parameters = self.policy_spec.parameters(self.policy)
        for name, tensor in tensors.items():
            if not (np.isfinite(tensor) if name in parameters else ~np.isnan(tensor)).all():
                raise OptionError(
                    "training has diverged: lower learning_rate, or check the shaping"
                )
        names = self.policy_spec.names(game)
        return Weights(
            game, self._widths, tensors, names, trained_on, self.steps, own, game.fingerprint
        )

    def optimiser_tensors(self) -> dict[str, Array]:
        """The optimiser's state. For our network it is Adam's, all zeros before the first step."""
        tensors = {}
        for name, parameter in self.policy_spec.parameters(self.policy).items():
            state = self.policy.optimizer.state.get(parameter, {})
            if not (state or self.policy_spec.name):
                state = {m: torch.zeros(() if m == "step" else parameter.shape) for m in MOMENTS}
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
        if not (weights.own or weights.widths == self._widths):
            weights = widened(weights, self._widths)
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
