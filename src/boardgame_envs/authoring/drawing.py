"""How a game is drawn, and where on its board an action falls."""

from typing import Any

import numpy as np

from boardgame_envs.authoring.base import P, RulesBase
from boardgame_envs.authoring.seats import EMPTY


class DrawingHooks(RulesBase[P]):
    def scene(self) -> type[Any] | None:
        """A subclass of `boardgame_viewer.Scene`, imported only here; or None for a plain one."""
        return None

    def place_of(self, state: P, action: int) -> tuple[int, int] | None:
        """The row and column that an action is aimed at: by default, the one cell that it fills."""
        if (before := self.layout.grid_in(state)) is None:
            return None
        after = self.layout.view(state._bytes.copy())
        self.apply_action(after, action)
        filled = np.argwhere((before == EMPTY) & (self.layout.grid_in(after) != EMPTY)).tolist()
        return (filled[0][0], filled[0][1]) if len(filled) == 1 else None
