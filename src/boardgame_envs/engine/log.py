"""The log of a game: its first position, and every move since.

A log is the position's bytes, or an earlier log and the moves that followed it. So copies of a
state share their past, and logging a move costs one small tuple.
"""

from collections.abc import Sequence
from typing import TypeAlias

Log: TypeAlias = bytes | tuple["Log", Sequence[int]]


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
