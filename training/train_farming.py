"""Trains a farming agent from nothing. Usage: python training/train_farming.py [DIR]

To ship the result, add DIR/agent.safetensors to the game's folder, as the next `pretrained`.
"""

import sys

from boardgame_training import train

if __name__ == "__main__":
    train(
        "farming",
        sys.argv[1] if len(sys.argv) > 1 else "runs/farming",
        steps=60_000_000,
        hidden=192,
        slot=64,
        tables=2048,
        rollout=98_304,
        batch_size=2048,
        learning_rate=3e-3,
        snapshot_every=3_000_000,
    )
