"""The typed classes that positions are made of."""

from typing import TYPE_CHECKING

import numpy as np

from boardgame_envs.authoring.fields import HasFields, Seat, field
from boardgame_envs.authoring.seats import EMPTY
from boardgame_envs.support.arrays import Array


class Record(HasFields):
    """Typed fields that a position holds several of, such as one for each seat."""

    _bytes: Array
    """What an instance is a view of. See `layout.py`."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__}, a view of a position>"


class Position(Record):
    """All that changes in a game. A subclass adds the game's own fields to these."""

    # How the position was reached, which is no part of it.
    _moves: int
    _rounds: int = field(dtype=np.int32)
    _opener: int = field(EMPTY, dtype=np.int8)
    _last_seat: int = field(EMPTY, dtype=np.int8)

    to_act: int
    """A seat, `CHANCE` or `GAME_OVER`."""
    truncated: bool
    """Whether the game was cut short by a limit."""
    forfeited: bool
    offender: Seat = field(EMPTY, dtype=np.int8)
    finished: Array = field(per_seat=True, dtype=bool)
    """Whether a seat has left a game that goes on, and will neither act nor be paid again."""
    returns: Array = field(per_seat=True, dtype=float)
    """Each seat's reward so far."""

    viewer = EMPTY
    """In a seat's view of a game with secrets, that seat."""

    if TYPE_CHECKING:  # What the engine adds to a game with secrets. See `secrets.py`.
        _num_heard: Array
        _heard_seats: Array
        _heard_actions: Array
        _committed: Array

    if TYPE_CHECKING:  # No fields, but all of the bytes as each type, which `lay_out` adds.
        _i1: Array
        _u1: Array
        _i8: Array
        _f8: Array
