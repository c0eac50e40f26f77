"""The recipe of Trash Pandas's `pretrained-v1`. Usage: python training/train_trash_pandas.py [DIR]

Self-play takes turns with stages against frozen agents, in which each side learns to exploit the
other and to close the holes that it was shown. Every stage has new boards. Last, a search teaches.
To ship the result, add DIR/agent.safetensors to the game's folder, as the next `pretrained`.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch

import boardgame_envs as bg
from boardgame_training import calibrate, train
from muon import UseMuon

RATES = [1e-4 * rate for rate in (16, 15, 14, 13, 12, 11, 10, 9, 6, 4, 2, 1)]
LESSONS, SIMULATIONS = 1500, 96


def games(seed: int) -> list[bg.Game]:
    """The usual variety, with more of `park`."""
    varied = bg.load_game("trash_pandas").rules.training_options(seed)
    return [bg.load_game("trash_pandas", **each) for each in varied + [{"random_trash": True}] * 64]


class Taught(UseMuon):
    """Fits the policy to a search, in games where either side may be the search or the agent."""

    def __init__(self, agent: str) -> None:
        super().__init__()
        self.agent = agent

    def _on_training_start(self) -> None:
        super()._on_training_start()
        policy, rng = self.model.policy, np.random.default_rng(0)
        batch = bg.Batch(games(len(RATES)), 256, seed=0)
        agent, step = bg.load_player(self.agent, batch.game, 0), batch.reset()
        lessons: list[list[torch.Tensor]] = []
        for lesson in range(LESSONS):
            found = bg.search(batch, agent, SIMULATIONS, seed=lesson)
            values = found.values[np.arange(256), step.current_player]
            lessons.append([*map(torch.tensor, (*step[:2], found.action_weights**2, values))])
            searches = (np.arange(256) // 3 + (step.current_player == 2)) % 4 > 0
            step = batch.step(np.where(searches, found.actions, agent.act_batch(batch)))
            policy.optimizer.param_groups[0]["lr"] = 5e-4 * (1 - lesson / LESSONS)
            if lesson >= 100:
                drawn = (lessons[at] for at in rng.integers(len(lessons), size=8))
                self._learn(policy, *map(torch.cat, zip(*drawn, strict=True)))

    def _learn(self, policy: Any, seen: Any, masks: Any, weights: Any, values: Any) -> None:
        actions = torch.multinomial(weights, 1)[:, 0]
        guesses, logs, _ = policy.evaluate_actions(seen, actions, masks)
        policy.zero_grad()
        (4 * (guesses[:, 0] - values).square().mean() - logs.mean()).backward()
        policy.optimizer.step()


if __name__ == "__main__":
    out = Path(sys.argv[1] if len(sys.argv) > 1 else "runs/trash_pandas")
    agents = ["pretrained-v0"]
    for stage, rate in enumerate([*RATES, 0]):
        folder = out / f"stage-{stage}"
        if not (folder / "done").exists():
            result = train(
                "trash_pandas",
                folder,
                init=agents[-1],
                opponent=[agents[0], *agents[-3:]] if stage % 2 else None,
                overwrite=True,
                seed=stage,
                steps=4_000_000 if rate else 2,
                hidden=192,
                slot=96,
                tables=2048,
                rollout=65_536,
                batch_size=4096,
                epochs=1,
                learning_rate=lambda _, rate=rate: rate,
                entropy=0.025,
                gae_lambda=0.85,
                callback=UseMuon() if rate else Taught(agents[-1]),
                league_share=0,
                eval_every=4_000_000,
            )
            if result.interrupted:
                sys.exit("Stopped. Run it again to go on from this stage.")
            (folder / "done").touch()
        agents.append(str(folder))
    calibrate(agents[-1], games(0), out / "agent.safetensors")
