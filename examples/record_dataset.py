"""Records a data set for imitation or offline learning. Usage: python record_dataset.py [GAMES]"""

import sys

import numpy as np

import boardgame_envs as bg

games = int(sys.argv[1]) if len(sys.argv) > 1 else 200
game = bg.load_game("farming")
result = bg.match(game, ["pretrained", "greedy"], games, seed=0, replays=True)

rows = []
for episode, replay in enumerate(result.replays):
    for state, move in zip(replay.states(), replay.moves, strict=False):
        seat = state.current_player
        if seat != bg.CHANCE:
            seen = state.observe(seat, "vector"), state.action_mask()
            rows.append((episode, seat, *seen, move, replay.returns[seat]))

names = ("episodes", "seats", "observations", "masks", "actions", "returns")
columns = map(np.array, zip(*rows, strict=True))
np.savez_compressed("dataset.npz", **dict(zip(names, columns, strict=True)))
print(f"dataset.npz holds {len(rows):,} decisions from {games} games")
