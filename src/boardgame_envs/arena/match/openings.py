"""Varied starts, for players who would otherwise repeat one game."""

import numpy as np

from boardgame_envs.engine.game import Game, State
from boardgame_envs.engine.state_batch import StateBatch

_FEWEST, _MOST = 2, 4
_PARTS = 3
"""An opening is at most one of so many parts of the random game that it is taken from."""


def random_openings(game: Game, numbers: range, seed: int) -> list[State]:
    """Positions after a few random decisions. There are none if chance alone ends every game."""
    batch = StateBatch([game], len(numbers), seed, first=numbers.start, skips_forced=True)
    batch.restart(rows := batch.rows)
    wanted = _FEWEST + np.array(numbers) % (_MOST - _FEWEST + 1)
    lines: list[list[State]] = [[] for _ in numbers]
    lengths = np.zeros(len(numbers), np.int64)
    for decision in range(_PARTS * _MOST):
        rows = rows[~batch.is_over(rows)]
        for row in rows[wanted[rows] >= decision].tolist():
            lines[row].append(batch.state(row))
        lengths[rows] += 1
        batch.step(rows, batch.random_actions(rows, batch.player_dice))
    depths = np.minimum(wanted, lengths // _PARTS).tolist()
    return [line[depth].restarted() for line, depth in zip(lines, depths, strict=True) if line]
