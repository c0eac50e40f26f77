"""The log of a game: its first position, and every move since.

A log is the position's bytes, or an earlier log and the moves that followed it. So copies of a
state share their past, and logging a move costs one small tuple.
"""

from collections.abc import Sequence
from typing import TypeAlias

from boardgame_envs.support.arrays import Array

Log: TypeAlias = bytes | tuple["Log", Sequence[int]]


class Remembered(bytes):
    """A first position, of whose past one seat knows something."""

    seat: int
    views: Array
    """A row for each that the seat has had, with that of this position last."""

    @classmethod
    def of(cls, data: Array, seat: int, views: Array) -> "Remembered":
        remembered = cls(data.tobytes())
        remembered.seat, remembered.views = seat, views
        return remembered


def read_log(log: Log, since: "Log | None" = None) -> tuple[Log, list[int]]:
    """The moves after `since`, which is given back too; or else the first position, and all."""
    parts = []
    while log is not since and isinstance(log, tuple):
        log, moves = log
        parts.append(moves)
    return log, [move for moves in reversed(parts) for move in moves]


def flattened(log: Log) -> Log:
    """The same, with no nesting for pickle to recurse into."""
    return read_log(log) if isinstance(log, tuple) else log
