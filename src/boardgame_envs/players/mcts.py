"""The player `mcts`."""

import math
import weakref
from typing import Any

from boardgame_envs.compiler.entries import compile_ahead
from boardgame_envs.engine.game import Game
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.players import compiled
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.compiled.leaves import Guide
from boardgame_envs.players.sampled_search import searcher_for
from boardgame_envs.players.search import SearchSettings
from boardgame_envs.support.arrays import Array


class SearchPlayer(BulkPlayer):
    """It keeps what it has searched in a game, for as long as it plays in the same batch."""

    def __init__(self, name: str, settings: SearchSettings, seed: int | None = None) -> None:
        super().__init__(seed)
        self.name, self.settings = name, settings
        compile_ahead(compiled.__name__)
        self.familiarity = settings.model.familiarity if settings.model else None
        self._searchers: weakref.WeakKeyDictionary[StateBatch, Any] = weakref.WeakKeyDictionary()

    @property
    def evaluations(self) -> int:
        """Of new positions, since it was last seeded."""
        return sum(searcher.evaluations for searcher in self._searchers.values())

    def side_by_side(self, game: Game) -> int:
        is_batched = self.settings.guide(game) == Guide.MODEL and self.settings.seconds == math.inf
        return min(256, self.settings.at_once(game)) if is_batched else 4

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        self._searchers = weakref.WeakKeyDictionary()

    def choose(self, batch: StateBatch, rows: Array, dice: Array) -> Array:
        actions = batch.first_actions(rows)
        if (has_choice := batch.legal_counts[rows] > 1).any():
            if batch not in self._searchers:
                self._searchers[batch] = searcher_for(batch, self.settings)
            found = self._searchers[batch].search(
                batch, rows[has_choice], dice, self._searchers.values()
            )
            actions[has_choice] = found.result.actions
        return actions

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_searchers"}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved, _searchers=weakref.WeakKeyDictionary())
