"""Strength against CPU time in Connect Four: both algorithms, beside stock `MaskablePPO`.

Usage: taskset -c 0 python -m benchmarks.learning FILE [SECONDS ...]

FILE has solved positions, as for `benchmarks.connect_four`. Each point is a run of its own.
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
from matplotlib.figure import Figure
from sb3_contrib import MaskablePPO

import boardgame_envs as bg
from benchmarks.connect_four import points, right_moves
from benchmarks.ours import load
from boardgame_training import SB3Player, make_vec_env, train

STOCK = "stock MaskablePPO"
_STEPS_A_GENERATION = 32_768


def stock(game: bg.Game, seconds: float, folder: str) -> Any:
    """With SB3's default settings, against its own last generation."""
    torch.set_num_threads(1)
    env, snapshot = make_vec_env(game, n_envs=16, opponent="random"), Path(folder, "snapshot")
    model, deadline = MaskablePPO("MlpPolicy", env, n_steps=128, seed=0), time.monotonic() + seconds
    while time.monotonic() < deadline:
        model.learn(
            _STEPS_A_GENERATION, lambda *_: time.monotonic() < deadline, reset_num_timesteps=False
        )
        model.save(snapshot)
        env.env_method("set_opponent", SB3Player(MaskablePPO.load(snapshot), deterministic=False))
    return SB3Player(model)


def measure(learner: str, seconds: float, file: str) -> tuple[float, float]:
    game = load("connect_four")
    with tempfile.TemporaryDirectory() as folder:
        if learner != STOCK:
            train(game, folder, minutes=seconds / 60, algorithm=learner, progress=False)
        player = stock(game, seconds, folder) if learner == STOCK else folder
        return 100 * right_moves(player, file), 100 * points(player)


def draw(budgets: list[float], found: dict[str, list[tuple[float, float]]]) -> Figure:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    titles = "Right moves in solved positions (%)", "Points against mcts:1000 (%)"
    for index, (axes, title) in enumerate(zip(figure.subplots(1, 2), titles, strict=True)):
        for learner, rows in found.items():
            axes.plot(budgets, [row[index] for row in rows], marker="o", label=learner)
        axes.set(title=title, xlabel="Seconds of training, on one core", xscale="log")
        axes.set_xticks(budgets, [f"{seconds:g}" for seconds in budgets])
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    axes.legend()
    return figure


if __name__ == "__main__":
    file, *given = sys.argv[1:]
    budgets, found = list(map(float, given)) or [10.0, 30.0, 120.0], {}
    for learner in ("search", "ppo", STOCK):
        found[learner] = [measure(learner, seconds, file) for seconds in budgets]
        print(learner, [f"{right:.1f}% right, {won:.1f}% won" for right, won in found[learner]])
    Path("runs/bench").mkdir(parents=True, exist_ok=True)
    draw(budgets, found).savefig("runs/bench/learning.png", dpi=100)
