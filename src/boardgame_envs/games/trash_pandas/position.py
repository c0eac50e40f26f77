"""A position of Trash Pandas, and the numbers of its seats and actions."""

from enum import IntEnum

import numpy as np

from boardgame_envs import Array, Position, field
from boardgame_envs.games.trash_pandas.boards.board import MAX_SIDE

HUMAN_0, HUMAN_1, RACCOON = 0, 1, 2
HUMAN_TEAM, RACCOON_TEAM = 0, 1
AGENTS = ("human_0", "human_1", "raccoon_0")
MAX_PLACES = MAX_SIDE * MAX_SIDE + 1
"""One more than the grid: every step off the board leads to that place, which has no hex."""
FAR = 999
"""The distance to what cannot be reached."""


class Action(IntEnum):
    """The first five are followed by the other directions, and TELEPORT by the other Sewers."""

    MOVE = 0
    PICK_UP = 6
    PLACE_POOP = 12
    REMOVE_POOP = 18
    DROP_TRASH = 24
    BOOST = 30
    DELIVER = 31
    END_TURN = 32
    TELEPORT = 33


class Phase(IntEnum):
    SCATTER = 0
    TURN = 1
    SCARED = 2
    OVER = 3


class Litter(IntEnum):
    NONE = 0
    TRASH = 1
    POOP = 2


class Town(Position):
    round_number: int = field(1, low=1, high="max_rounds")
    phase: Phase
    turn: int = field(high=RACCOON)
    moves_left: int = field(high="most_moves")
    has_acted: bool
    poop_held: int = field(high="poop_capacity")
    poop_placed: int = field(high="poop_tokens")
    trash_to_scatter: int = field(high="num_trash")
    position: Array = field(shape=3, high="last_place")
    carrying: Array = field(shape=3, high="raccoon_capacity")
    boosts: Array = field(shape=3, high=1)
    score: Array = field(shape=2, high="num_trash")
    litter: Array = field(shape=MAX_PLACES + 3, dtype=np.uint8, high=Litter.POOP.value)
    """A `Litter` for each place, and a few more, so that it can be compared a word at a time."""
