"""The recipe of Trash Pandas's `pretrained-v1`. Usage: python training/train_trash_pandas.py [DIR]

Self-play takes turns with stages against frozen agents, in which each side learns to exploit the
other and to close the holes that it was shown. Every stage has new boards.
To ship the result, add DIR/agent.safetensors to the game's folder, as the next `pretrained`.
"""

import sys
from pathlib import Path

from muon import UseMuon

import boardgame_envs as bg
from boardgame_training import calibrate, train

STAGES = 16

if __name__ == "__main__":
    out = Path(sys.argv[1] if len(sys.argv) > 1 else "runs/trash_pandas")
    agents = ["pretrained-v0"]
    for stage in range(STAGES):
        folder, rate = out / f"stage-{stage}", 1.6e-3 * (1 - stage / STAGES)
        if not (folder / "done").exists():
            result = train(
                "trash_pandas",
                folder,
                init=agents[-1],
                opponent=[agents[0], *agents[-3:]] if stage % 2 else None,
                overwrite=True,
                seed=stage,
                steps=4_000_000,
                hidden=192,
                slot=96,
                tables=2048,
                rollout=65_536,
                batch_size=4096,
                epochs=1,
                learning_rate=lambda _, rate=rate: rate,
                entropy=0.025,
                gae_lambda=0.85,
                callback=UseMuon(),
                league_share=0,
                eval_every=4_000_000,
            )
            if result.interrupted:
                sys.exit("Stopped. Run it again to go on from this stage.")
            (folder / "done").touch()
        agents.append(str(folder))
    rules = bg.load_game("trash_pandas").rules
    options = [*rules.training_options(STAGES), *[{"random_trash": True}] * 32]
    games = [bg.load_game("trash_pandas", **each) for each in options]
    calibrate(agents[-1], games, out / "agent.safetensors")
