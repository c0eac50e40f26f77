"""What a run takes of the machine: a device, threads, the global generators, and memory."""

import contextlib
import math
import random
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from stable_baselines3.common.utils import get_device, set_random_seed

from boardgame_envs.engine.game import Game
from boardgame_envs.engine.state_batch import bytes_per_game
from boardgame_envs.players.architecture import Architecture, Widths
from boardgame_envs.support.errors import OptionError
from boardgame_envs.support.memory import require_memory
from boardgame_training.settings import TrainingSettings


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
    network = Architecture.of(game, Widths(settings.hidden, settings.slot, settings.patch))
    decision = game.observation_space(observation).high.nbytes + game.num_actions + 64
    if settings.algorithm == "search":  # Two rollouts at once, with scores and turned boards.
        decision = 4 * decision + 16 * game.num_actions
    held_over = settings.tables * len(game.teams)
    # Batches are made equal, so one can be nearly twice the size asked for.
    most = settings.rollout + settings.tables
    batch = most // max(1, settings.rollout // settings.batch_size)
    units = sum(
        group.slots * network.slot_width(index) for index, group in enumerate(network.groups)
    )
    units += len(network.patches) * (network.patches.shape[1] + settings.patch)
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
