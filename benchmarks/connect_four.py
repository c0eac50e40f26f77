"""How well players play Connect Four.

Usage: python -m benchmarks.connect_four FILE PLAYER...

A line of FILE is a solved position: the columns played, from 0, then those that keep its result.
"""

import itertools
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np

import boardgame_envs as bg
from benchmarks.ours import load


def after(columns: Any) -> bg.State:
    state = load("connect_four").new_state()
    for column in columns:
        state.apply(int(column))
    return state


def right_moves(player: Any, file: str) -> float:
    lines = [line.split() for line in Path(file).read_text(encoding="utf-8").splitlines()]
    chosen = bg.load_player(player, load("connect_four"), 0).act_batch(
        [after(played) for played, _ in lines]
    )
    return float(
        np.mean([str(move) in right for move, (_, right) in zip(chosen, lines, strict=True)])
    )


def points(player: Any, rival: str = "mcts:1000", rounds: int = 2) -> float:
    """Its share, from each of the 49 openings of two moves, on both sides."""
    starts, game = list(map(after, itertools.product(range(7), repeat=2))), load("connect_four")
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        returns = [
            bg.match(game, [player, rival][:: 1 - 2 * seat], 49 * rounds, starts=starts).returns[
                :, seat
            ]
            for seat in (0, 1)
        ]
    return float(1 + np.mean(returns)) / 2


if __name__ == "__main__":
    file, *players = sys.argv[1:]
    for name in players:
        alone, searching = (right_moves(each, file) for each in (name, f"mcts:64@{name}"))
        right = f"{alone:.1%} right, {searching:.1%} with 64 simulations"
        print(f"{name}: {right}, {points(name):.1%} of the points")
