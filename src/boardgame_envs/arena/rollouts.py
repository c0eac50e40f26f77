"""Some games of a match, played side by side."""

import zlib
from array import array
from collections.abc import Sequence

import numpy as np

from boardgame_envs.engine.compiled.bulk import REFRESH
from boardgame_envs.engine.compiled.dice import make_dice
from boardgame_envs.engine.compiled.layout import Array
from boardgame_envs.engine.episode import Episode
from boardgame_envs.engine.game import Game, State
from boardgame_envs.engine.tables import Tables
from boardgame_envs.players.base import FORFEIT
from boardgame_envs.players.seating import Seating


class Rollout:
    """Each game's dice depend only on the seed and its number.

    The actions of the first `recorded` games are kept, so that those can be played again.
    """

    def __init__(
        self,
        game: Game,
        seating: Seating,
        numbers: range,
        seed: int,
        recorded: int,
        starts: Sequence[State] = (),
        allows_forfeits: bool = False,
    ) -> None:
        self.game, self.numbers = game, numbers
        self.tables = tables = Tables([game], len(numbers), seed, first=numbers.start)
        self.running, tables.allows_forfeits = tables.rows, allows_forfeits
        self.recorded = min(recorded, len(numbers))
        self._seating, self._starts = seating, starts
        self._dice = make_dice(seed, self.recorded, first=numbers.start)
        self._actions = [array("i") for _ in range(self.recorded)]
        for player in seating.players.values():
            player.sit_down(tables)
        if starts:
            firsts = list(map(self._start, range(len(numbers))))
            tables.tables["fingerprint"] = [zlib.crc32(state.key()) for state in firsts]
            tables.place(tables.rows, firsts)
        else:
            tables.restart(tables.rows)

    def _start(self, row: int) -> State:
        starts = self._starts or [self.game.new_state()]
        return starts[self.numbers[row] % len(starts)]

    def step(self) -> Array:
        """Play one action in each running game, and give the rows of those that it ended."""
        tables, rows = self.tables, self.running
        # Chance alone may have ended a game.
        actions, is_live = np.full(len(rows), REFRESH), ~tables.over(rows)
        if is_live.any():
            actions[is_live] = self._seating.choose(tables, rows[is_live])
        if tables.allows_forfeits:
            tables.forfeit(rows[actions == FORFEIT])
        tables.step(rows, np.maximum(actions, REFRESH))
        if self.recorded:
            kept = (rows < self.recorded) & is_live
            for row, action in zip(rows[kept].tolist(), actions[kept].tolist(), strict=True):
                self._actions[row].append(action)
        over = tables.over(rows)
        self.running = rows[~over]
        ended: Array = rows[over]
        return ended

    def episode(self, row: int) -> Episode:
        """A recorded game again, move by move: the same actions with the same dice."""
        episode = Episode(self._start(row), self._dice[row].copy())
        for action in self._actions[row]:
            if action == FORFEIT:
                episode.state.forfeit()
            else:
                episode.play(action)
        return episode
