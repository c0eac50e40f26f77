"""Makes an agent's value a true forecast of its own games, and leaves its play as it was.

Training values a policy that explores, against old snapshots, and perhaps with a discount. Here the
agent plays itself as it really plays, and units that no logit listens to learn how that ends.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from boardgame_envs.engine.game import Game, require_game
from boardgame_envs.engine.state_batch import require_alike
from boardgame_envs.players.compiled.network import MAX_WIDTH
from boardgame_envs.players.familiarity import Familiarity
from boardgame_envs.players.models import TrainedPlayer
from boardgame_envs.players.weights import Weights
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import OptionError
from boardgame_envs.support.files import StrPath, as_path, require_writable
from boardgame_envs.support.progress import counting_bar
from boardgame_envs.support.validation import flag, whole_number
from boardgame_training.policy.spec import PolicySpec, find_weights
from boardgame_training.policy.widening import widened
from boardgame_training.run.resources import own_generators, torch_threads
from boardgame_training.sb3.rollouts import PolicyRollouts
from boardgame_training.settings import TrainingSettings

_NEW_UNITS = 64
_LEARNING_RATE = 1e-3
_SETTINGS = TrainingSettings(tables=2048, rollout=131_072, batch_size=1024, gae_lambda=0.9)


class _Watched(PolicyRollouts):
    deciding: Array
    """The games whose observations the policy is being shown."""

    def decide(self, rows: Array) -> Array:
        self.deciding = rows
        return super().decide(rows)


def calibrate(
    agent: StrPath,
    games: Game | Sequence[Game],
    out: StrPath,
    *,
    steps: int = 4_000_000,
    seed: int = 0,
    progress: bool = True,
) -> None:
    """Write to the file `out` an agent that plays as `agent` does, and knows its chances.

    It learns them from `steps` decisions of self-play, shared evenly among `games`. An agent
    that looks ahead keeps its policy, but then plays by the new values.
    """
    games = list(map(require_game, games if isinstance(games, list | tuple) and games else [games]))
    steps, seed = whole_number("steps", steps, 2, 2**60), whole_number("seed", seed, 0, 2**32 - 1)
    require_alike(games)
    old, out = find_weights(agent, games[0]), as_path(out)
    if old.own or old.widths.hidden + _NEW_UNITS > MAX_WIDTH:
        raise OptionError(
            f"calibrate needs our own network, with hidden at most {MAX_WIDTH - _NEW_UNITS}"
        )
    Familiarity(old, str(agent)).meet(*games)
    require_writable(out)
    bar = counting_bar(steps, "steps", flag("progress", progress))
    with bar, own_generators(seed, torch.device("cpu")), torch_threads(1):
        _fit(old, games, steps, seed, bar).save(out)


def _fit(old: Weights, games: Sequence[Game], steps: int, seed: int, bar: Any) -> Weights:
    policy_spec, new = (
        PolicySpec(),
        widened(old, old.widths._replace(hidden=old.widths.hidden + _NEW_UNITS)),
    )
    new.require_storable()
    policy: Any = policy_spec.build(new, "the agent")
    # A review asks about every position, even one with a single move.
    selfplay = _Watched(
        games, _SETTINGS, seed, torch.device("cpu"), policy_spec, skips_forced=False
    )
    agent = TrainedPlayer(old, "the agent", warns=False)
    buffer, network = selfplay.buffer, policy.network
    learned = _free_new_units(policy_spec.parameters(policy), old)
    optimiser = torch.optim.Adam(learned, fused=True)

    def play(seen: Tensor, action_masks: Any) -> tuple[Tensor, Tensor, Tensor]:
        actions = agent.choose(selfplay.batch, selfplay.deciding, selfplay.batch.player_dice)
        values = network(seen, torch.as_tensor(action_masks))[1][:, 0]
        return torch.as_tensor(actions), values, torch.zeros(len(seen))

    done = 0
    while done < steps:
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * (1 - done / steps)
        buffer.size = max(2, min(_SETTINGS.rollout, steps // 16, steps - done))
        made = selfplay.collect(play, unit=1.0)
        for batch in buffer.get(_SETTINGS.batch_size):
            optimiser.zero_grad()
            values = network(batch.observations, batch.action_masks)[1]
            torch.nn.functional.mse_loss(values[:, 0], batch.returns).backward()
            optimiser.step()
        bar.update(min(made, steps - done))
        done += made
    return replace(new, tensors=policy_spec.export(policy, 1.0, new.widths.values)[0])


def _free_new_units(parameters: Mapping[str, Tensor], old: Weights) -> list[Tensor]:
    """Let only the new units' rows learn, and that of the observer's value."""
    for name, parameter in parameters.items():
        is_free = torch.zeros_like(parameter)
        is_free[len(old.tensors[name]) :] = 1
        if name.startswith("outputs"):
            is_free[-old.widths.values] = 1
        parameter.requires_grad_(bool(is_free.any()))
        if parameter.requires_grad:
            parameter.register_hook(is_free.mul)
    return [parameter for parameter in parameters.values() if parameter.requires_grad]
