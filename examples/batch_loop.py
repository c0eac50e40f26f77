"""A thousand farming games at once, stepped in compiled code."""

import numpy as np

import boardgame_envs as bg

game = bg.load_game("farming", num_players=3)
batch = bg.Batch(game, num_games=1024, seed=0, observation="vector")
step = batch.reset()
wins, finished = np.zeros(len(game.agents), int), 0

for _ in range(1000):
    # A policy would read step.observations and step.masks here.
    step = batch.step(batch.random_actions())
    wins += (step.rewards > 0).sum(axis=0)
    finished += (step.terminated | step.truncated).sum()

print(f"{finished} games finished; wins by seat: {wins.tolist()}")
