"""Stock MaskablePPO learns to play the Raccoon. Usage: python maskable_ppo.py [STEPS]"""

import sys

import torch
from sb3_contrib import MaskablePPO

import boardgame_envs as bg
from boardgame_training import SB3Player, make_vec_env

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 200_000
torch.set_num_threads(1)
game = bg.load_game("trash_pandas", random_trash=True)

# gymnasium.make("boardgame_envs/TrashPandas-v0", side="raccoon") works too, one game at a time.
env = make_vec_env(game, n_envs=64, side="raccoon", opponent="random")
model = MaskablePPO(
    "MlpPolicy",
    env,
    n_steps=64,
    batch_size=512,
    n_epochs=4,
    learning_rate=2e-3,
    seed=0,
)
model.learn(steps)

for opponent in ("random", "greedy"):
    result = bg.match(game, [opponent, SB3Player(model)], games=200)
    print(f"The Raccoon wins {result.win_rates[1]:.0%} of its games against {opponent}")
