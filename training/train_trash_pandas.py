"""Trains a Trash Pandas agent from nothing. Usage: python training/train_trash_pandas.py [DIR]

To ship the result, add DIR/agent.safetensors to the game's folder, as the next `pretrained`.
"""

import sys

from boardgame_training import train

if __name__ == "__main__":
    train(
        "trash_pandas",
        sys.argv[1] if len(sys.argv) > 1 else "runs/trash_pandas",
        steps=160_000_000,
        hidden=192,
        slot=96,
        tables=1024,
        rollout=49_152,
        batch_size=1024,
        epochs=1,
        learning_rate=4e-3,
        league_share=0.2,
        snapshot_every=3_000_000,
        warm_up=4_000_000,
        eval_every=5_000_000,
    )
