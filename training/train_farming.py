"""Trains a farming agent from nothing. Usage: python training/train_farming.py [DIR]

To ship the result, add DIR/agent.safetensors to the game's folder, as the next `pretrained`.
"""

import sys

from boardgame_training import train

if __name__ == "__main__":
    train("farming", sys.argv[1] if len(sys.argv) > 1 else "runs/farming", steps=50_000_000)
