"""What an action does on a game's grid. It is found by playing the action, on a copy."""

from typing import Any, NamedTuple

import numpy as np

from boardgame_envs.authoring.base import RulesBase
from boardgame_envs.authoring.position import Position
from boardgame_envs.authoring.seats import EMPTY
from boardgame_envs.support.arrays import Array

Cell = tuple[int, int]


class GridMove(NamedTuple):
    origin: Cell | None = None
    """Where the piece stood, if one moved."""
    target: Cell | None = None


def _only(cells: Array) -> Cell | None:
    found = np.argwhere(cells).tolist()
    return (found[0][0], found[0][1]) if len(found) == 1 else None


def move_between(before: Array, after: Array) -> GridMove:
    """The target is the one cell that was filled, or else taken over, or else emptied."""
    changed = before != after
    target = _only(changed & (before == EMPTY)) or _only(changed & (after != EMPTY))
    if target is None:
        return GridMove(None, _only(changed))
    return GridMove(_only(changed & (before == after[target])), target)


def grid_move(rules: RulesBase[Any], state: Position, action: int) -> GridMove:
    if (before := rules.layout.grid_in(state)) is None:
        return GridMove()
    following = rules.layout.view(state._bytes.copy())
    try:
        rules.apply_action(following, action)
    except Exception:
        if not rules.has_secrets:
            raise
        return GridMove()  # A view's blanks may be values that the rules never meet.
    return move_between(before, np.asarray(rules.layout.grid_in(following)))


def brief_name(rules: RulesBase[Any], state: Position, action: int) -> str:
    """For people: a piece's move by its cells, and any other action by its name."""
    origin, target = GridMove() if rules.has_secrets else grid_move(rules, state, action)
    return f"{list(origin)} → {list(target)}" if origin and target else rules.action_names[action]
