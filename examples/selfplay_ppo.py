"""PPO by self-play, for any game: one network plays every seat.

Usage: python selfplay_ppo.py [GAME] [--import FILE] [--minutes 3]
"""

import argparse
import runpy
import time

import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

import boardgame_envs as bg

GAMES, STEPS, BATCH_SIZE = 512, 32, 1024
LEARNING_RATE, CLIP_RANGE, ENTROPY, WIDTH, SHARED_GAIN = 3e-3, 0.2, 0.003, 64, 8


class Network(nn.Module):
    def __init__(self, game: bg.Game) -> None:
        super().__init__()
        inputs = game.observation_space("vector").shape[0]
        layers = (nn.Linear(inputs, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU())
        self.body = nn.Sequential(*layers)
        self.policy, self.value = nn.Linear(WIDTH, game.num_actions), nn.Linear(WIDTH, 1)
        # What is learned of one cell or direction then holds for them all.
        self.groups = game.rules.slot_groups
        self.shared = nn.ModuleList(nn.Linear(g.features, g.kinds) for g in self.groups)
        for parameter in self.shared.parameters():
            nn.init.zeros_(parameter)

    def forward(self, observations, masks) -> tuple[torch.Tensor, torch.Tensor]:
        """Logits, and the value for the seat to act. This is all that `bg.Model` needs."""
        observations = torch.as_tensor(observations)
        hidden = self.body(observations)
        logits = self.policy(hidden)
        for (start, slots, size, first, kinds), layer in zip(self.groups, self.shared, strict=True):
            each = observations[:, start : start + slots * size].unflatten(1, (slots, size))
            logits[:, first : first + kinds * slots] += SHARED_GAIN * layer(each).mT.flatten(1)
        logits = logits.masked_fill(torch.as_tensor(masks) == 0, -30)
        return logits, self.value(hidden).squeeze(1)


@torch.no_grad()
def collect(batch: bg.Batch, step, network: Network):
    """Gives the last step, and a row for each decision."""
    steps, decisions = [step], []
    for _ in range(STEPS):
        logits, values = network(step.observations, step.masks)
        # The best of the logits plus Gumbel noise is a sample, and can be kept to the legal ones.
        noisy = logits - torch.rand_like(logits).clamp_min(1e-20).log().neg().log()
        actions = noisy.masked_fill(torch.as_tensor(step.masks) == 0, -torch.inf).argmax(1)
        log_odds = Categorical(logits=logits, validate_args=False).log_prob(actions)
        decisions.append((step.observations, step.masks, actions, log_odds, values))
        steps.append(step := batch.step(actions.numpy()))
    *columns, values = (np.stack(column) for column in zip(*decisions, strict=True))
    last_values = bg.evaluate(batch, bg.Model(network)).values
    columns += bg.advantages(batch, steps, values, last_values)
    return step, [torch.as_tensor(column).flatten(0, 1) for column in columns]


def update(network: Network, optimiser: torch.optim.Optimizer, rows: list[torch.Tensor]) -> None:
    for chosen in torch.randperm(GAMES * STEPS).split(BATCH_SIZE):
        observations, masks, actions, old_log_odds, advantages, targets = (r[chosen] for r in rows)
        logits, values = network(observations, masks)
        policy = Categorical(logits=logits, validate_args=False)
        ratios = (policy.log_prob(actions) - old_log_odds).exp()
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        clipped = ratios.clamp(1 - CLIP_RANGE, 1 + CLIP_RANGE)
        gain = torch.min(ratios * advantages, clipped * advantages) + ENTROPY * policy.entropy()
        loss = (0.5 * (values - targets) ** 2 - gain).mean()
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 0.5)
        optimiser.step()


def train(game: bg.Game, minutes: float, seed: int = 0) -> Network:
    torch.manual_seed(seed)
    network, batch = Network(game), bg.Batch(game, GAMES, seed)
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    step = batch.reset()
    bg.evaluate(batch, bg.Model(network))  # Any compiling is done before the clock starts.
    started = time.monotonic()
    while (share := (time.monotonic() - started) / (60 * minutes)) < 1:
        step, rows = collect(batch, step, network)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - share)
        update(network, optimiser, rows)
        print(f"{share:4.0%}", end="\r")
    return network


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="farming")
    parser.add_argument("--import", dest="file", help="the file that registers a game of your own")
    parser.add_argument("--minutes", type=float, default=3)
    args = parser.parse_args()
    if args.file:
        runpy.run_path(args.file)
    torch.set_num_threads(1)
    game = bg.load_game(args.game)
    model = bg.Model(train(game, args.minutes), name="ppo")
    result = bg.match(game, [model] + ["random"] * (len(game.teams) - 1), 1000)
    print(f"It wins {result.win_rates[0]:.1%} of its games against random")
