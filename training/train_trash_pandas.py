"""The recipe of Trash Pandas's `pretrained-v1`. Usage: python training/train_trash_pandas.py [DIR]

Self-play takes turns with stages against frozen agents, in which each side learns to exploit the
other and to close the holes that it was shown. Then a search teaches. Last, self-play on new boards
and on `park` takes turns with lessons for the Raccoon, who seldom wins, and so learns slowly.
To ship the result, add DIR/agent.safetensors to the game's folder, as the next `pretrained`.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from muon import UseMuon
from thinning import Thin

import boardgame_envs as bg
from boardgame_training import calibrate, train

RATES = [1e-4 * rate for rate in (16, 15, 14, 13, 12, 11, 10, 9, 6, 4, 2, 1)]
LESSONS, SIMULATIONS, LATE_STAGES = 1500, 96, 15
USUAL: dict[str, Any] = {"steps": 4_000_000, "hidden": 192, "slot": 96, "tables": 2048, "epochs": 1}
USUAL |= {"entropy": 0.025, "league_share": 0, "eval_every": 10_000_000}
PARK: dict[str, Any] = {"options": {"random_trash": True}, "variety": False}


def games(seed: int, parks: int = 64) -> list[bg.Game]:
    """The usual variety, with more of `park`."""
    varied = bg.load_game("trash_pandas").rules.training_options(seed)
    return [bg.load_game("trash_pandas", **each) for each in varied + [PARK["options"]] * parks]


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


def steady(rate: float) -> dict[str, Any]:
    return {"learning_rate": lambda _: rate}


def stages(agents: list[str]) -> Iterator[dict[str, Any]]:
    """Each stage's settings. `agents` grows by one after each."""
    early = {"rollout": 65_536, "batch_size": 4096, "gae_lambda": 0.85}
    for stage, rate in enumerate(RATES):
        frozen = [agents[0], *agents[-3:]] if stage % 2 else None
        yield early | steady(rate) | {"opponent": frozen, "callback": UseMuon()}
    yield early | steady(0) | {"steps": 2, "callback": Taught(agents[-1])}
    late = {"rollout": 98_304, "batch_size": 2048, "callback": [UseMuon(), Thin()]}
    raccoon = PARK | {"side": "raccoon", "opponent": agents[0]}
    exploiter = late | raccoon | {"learning_rate": 8e-4, "entropy": 0.03}
    yield exploiter | {"steps": 5_000_000}
    yield exploiter | {"gae_lambda": 0.97}
    against_both = raccoon | {"opponent": [agents[0], agents[0], "greedy"], "steps": 3_500_000}
    for stage in range(LATE_STAGES):
        turn = ({}, PARK | {"steps": 6_000_000}, against_both)[stage % 3]
        yield late | turn | steady(1.2e-3 * (1 - stage / LATE_STAGES) ** 1.2)


if __name__ == "__main__":
    out = Path(sys.argv[1] if len(sys.argv) > 1 else "runs/trash_pandas")
    agents = ["pretrained-v0"]
    for stage, own in enumerate(stages(agents)):
        folder, settings = out / f"stage-{stage}", USUAL | own
        if not (folder / "done").exists():
            settings |= {"init": agents[-1], "seed": stage, "overwrite": True}
            if train("trash_pandas", folder, **settings).interrupted:
                sys.exit("Stopped. Run it again to go on from this stage.")
            (folder / "done").touch()
        agents.append(str(folder))
    calibrate(agents[-1], games(0, parks=256), out / "agent.safetensors", steps=8_000_000)
