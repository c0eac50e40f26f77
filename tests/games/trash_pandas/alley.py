"""A small board, and positions on it."""

import boardgame_envs as bg

ALLEY = """
D.....N
.......
.......
S.....S
C..S...
TTTTTTT
TT-----
"""
DUMP, DEN = [0, 0], [0, 6]
BY_DUMP, BY_DEN, BY_COBBLER = [1, 0], [1, 6], [4, 1]
SEWERS = [[3, 0], [3, 6], [4, 3]]
MIDDLE = [2, 2]
N, NE, SE, S, SW, NW = AROUND_MIDDLE = [[1, 2], [1, 3], [2, 3], [3, 2], [2, 1], [1, 1]]
HUMAN_0, HUMAN_1, RACCOON = 0, 1, 2


def alley(human_0=DUMP, human_1=DUMP, raccoon=DEN, options=None, **edits) -> bg.State:
    """The start of a turn, human_0's unless edited, with no Trash but what `edits` puts down."""
    game = bg.load_game("trash_pandas", board=ALLEY, **options or {})
    position = game.new_state().to_dict() | {"positions": [human_0, human_1, raccoon], "trash": []}
    if edits.get("turn") == RACCOON:
        position["moves_left"] = game.options["raccoon_speed"]
    return game.state_from_dict(position | edits)
