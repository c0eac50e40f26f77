"""The recipe of farming's `pretrained-v1`. Usage: python training/train_farming.py [DIR]

Lands of different sizes cannot share a batch, so a larger one has short stages of its own.
To ship the result, add DIR/agent.safetensors to the game's folder, as the next `pretrained`.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from muon import UseMuon
from scipy.special import softmax
from thinning import Thin

import boardgame_envs as bg
from boardgame_training import calibrate, train

STAGES, LESSONS = 20, 700
LANDS = {stage: {"rows": 7, "cols": 6} for stage in range(2, STAGES, 4)}
WATER = slice(75, 100)


def watering(game: bg.Game, seen: bg.Array) -> bg.Array:
    """Logits for `playtest_2`: seeds first, so that rain ripens all at once, until a group can."""
    names = np.array(game.observation_names("vector"))
    seeds, sprouts, centrality, mature, to_do = (
        seen[:, np.char.endswith(names, name)]
        for name in ("].seed", "].sprout", "].centrality", "me.mature", "to_do")
    )
    is_ripe = 16 * mature + np.minimum(8 * to_do, sprouts.sum(axis=1, keepdims=True)) >= 10
    return 10 * np.where(is_ripe, sprouts + centrality, seeds)


class Imitate(UseMuon):
    """Self-play is slow to find how `playtest_2` is played, so `greedy` and `watering` teach it."""

    def _on_training_start(self) -> None:
        super()._on_training_start()
        policy: Any = self.model.policy
        game = bg.load_game("farming")
        batch = bg.Batch([game, bg.load_game("farming", variant="playtest_2")], 2048, seed=0)
        script, elder = bg.load_player("greedy", game), bg.load_player("pretrained-v0", game)
        step, is_new = batch.reset(), np.arange(2048) % 2 == 1
        for lesson in range(-150, LESSONS):
            logits, values = elder.forward(step.observations, step.masks)  # type: ignore[attr-defined]
            logits[is_new] = 30 * np.eye(game.num_actions)[script.act_batch(batch)[is_new]]
            logits[is_new, WATER] = watering(game, step.observations[is_new])
            wanted = softmax(np.where(step.masks, logits, -np.inf), axis=1)
            draws = np.random.default_rng(lesson + 150).random((2048, 1))
            actions = (wanted.cumsum(axis=1) > 0.999 * draws).argmax(axis=1)
            if lesson >= 0:
                seen = torch.as_tensor(step.observations)
                found, logs, _ = policy.evaluate_actions(seen, torch.as_tensor(actions), step.masks)
                errors = (found[:, 0] - torch.as_tensor(values))[~is_new]
                policy.optimizer.param_groups[0]["lr"] = 4e-3 * (1 - lesson / LESSONS)
                policy.zero_grad()
                (10 * errors.square().mean() - logs.mean()).backward()
                policy.optimizer.step()
            step = batch.step(actions)


if __name__ == "__main__":
    out, agent = Path(sys.argv[1] if len(sys.argv) > 1 else "runs/farming"), "pretrained-v0"
    for stage in range(STAGES):
        folder, rate = out / f"stage-{stage}", 1.5e-3 * (1 - stage / STAGES) ** 1.5
        if not (folder / "done").exists():
            result = train(
                "farming",
                folder,
                options=LANDS.get(stage),
                init=agent,
                overwrite=True,
                seed=stage,
                steps=3_000_000 if stage in LANDS else 5_000_000,
                hidden=192,
                slot=64,
                tables=2048,
                rollout=98_304,
                batch_size=4096,
                learning_rate=lambda _, rate=rate: rate,
                entropy=0.005,
                gae_lambda=0.9,
                value_weight=1.0,
                league_share=0,
                callback=[UseMuon() if stage else Imitate(), Thin()],
                eval_every=6_000_000,
            )
            if result.interrupted:
                sys.exit("Stopped. Run it again to go on from this stage.")
            (folder / "done").touch()
        agent = str(folder)
    options = bg.load_game("farming").rules.training_options(STAGES)
    games = [bg.load_game("farming", **each) for each in options]
    calibrate(agent, games, out / "agent.safetensors")
