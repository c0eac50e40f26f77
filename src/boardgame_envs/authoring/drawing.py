"""How a game is drawn, and where on its board an action falls."""

from typing import Any

from boardgame_envs.authoring.base import P, RulesBase
from boardgame_envs.authoring.derived.grid_moves import grid_move


class DrawingHooks(RulesBase[P]):
    def scene(self) -> type[Any] | None:
        """A subclass of `boardgame_viewer.Scene`, imported only here; or None for a plain one."""
        return None

    def place_of(self, state: P, action: int) -> tuple[int, int] | None:
        """The row and column that an action is aimed at: by default, where it puts a piece."""
        return grid_move(self, state, action).target
