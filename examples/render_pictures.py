"""Draw the start, middle and end of a game into farming.png. It needs no display."""

import numpy as np
from PIL import Image

import boardgame_envs as bg

game = bg.load_game("farming", num_players=4)
replay = bg.match(game, ["greedy"] * 4, games=1, replays=True).replays[0]
states = list(replay.states())

chosen = (states[0], states[len(states) // 2], states[-1])
pictures = [bg.render(state, "rgb_array", camera={"heading": 15}) for state in chosen]
Image.fromarray(np.hstack(pictures)).save("farming.png")

replay.save("farming.json")
print("Wrote farming.png. To see the game in a window: boardgame watch farming.json")
