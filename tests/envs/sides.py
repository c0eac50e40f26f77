"""Sides of games unlike the shipped ones."""

MINE, HEAP = "boardgame_envs/Mine-v0", "boardgame_envs/Heap-v0"
DIG, PASS, LEAVE = range(3)
SIDES = [
    {"miners": 1},
    {"miners": 5, "side": "player_3"},
    {"miners": 4, "paired": True, "side": "team_1"},
    {"miners": 4, "paired": True, "side": "player_2"},
    {"max_moves": 9, "side": "player_0"},
]


def choose(step):
    return LEAVE if step % 7 == 4 else DIG
