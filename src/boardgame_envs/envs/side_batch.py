"""One side of many games, with the other seats played in bulk. Both vector envs stand on this."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from boardgame_envs.core.batch import MAX_GAMES
from boardgame_envs.core.compiled.layout import Array
from boardgame_envs.core.errors import OptionError
from boardgame_envs.core.game import OBSERVATIONS, Game
from boardgame_envs.core.options import check_seed, one_of, whole_number
from boardgame_envs.core.state import as_move
from boardgame_envs.core.tables import Tables, as_actions
from boardgame_envs.envs.host import ON_ILLEGAL, as_game, warn_of_forfeit
from boardgame_envs.envs.sides import Sides
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.loading import PlayerLike
from boardgame_envs.players.seating import LEARNER, choose_actions


class Outcome(NamedTuple):
    rewards: Array
    terminated: Array
    truncated: Array
    forfeited: Array


def refuse_reset_options(options: Mapping[str, Any] | None) -> None:
    if unsupported := {"state", "board", "reset_mask"} & set(options or ()):
        raise OptionError(
            f"this vector env has no reset option {unsupported.pop()!r}; for that, use separate "
            "envs, as vectorization_mode='sync' and DummyVecEnv do"
        )


class SideBatch:
    def __init__(
        self,
        game: Game | str,
        count: int,
        *,
        side: str | None = None,
        opponent: PlayerLike = "greedy",
        teammate: PlayerLike = "greedy",
        observation: str = "vector",
        on_illegal: str = "forfeit",
        **options: Any,
    ) -> None:
        self.game = as_game(game, options)
        self.count = whole_number("the number of envs", count, 1, MAX_GAMES)
        self.observation = one_of("observation", observation, OBSERVATIONS)
        self._on_illegal = one_of("on_illegal", on_illegal, ON_ILLEGAL)
        self.sides = Sides(self.game, side, opponent, teammate)
        self.tables = Tables([self.game], self.count, None)
        self.seats = np.zeros(self.count, np.int64)
        """The learner's seat that is to act, or that acted last."""
        self._rng = np.random.default_rng()
        self._owners = np.full((self.count, len(self.game.agents)), LEARNER)
        self._roster: dict[int, BulkPlayer] = {}
        self._done = np.zeros(self.count, np.bool_)
        self._started = False

    def reset(self, seed: int | None) -> None:
        if seed is not None:
            self.tables.reseed(check_seed(seed))
            self._rng = np.random.default_rng(seed)
        self.restart(self.tables.rows)
        self._started = True

    def restart(self, rows: Array) -> None:
        for row in rows:
            players = self.sides.draw(self._rng)
            self._owners[row] = [self._number(player) for player in players]
            self.seats[row] = players.index(None)
        if len(self._roster) > 2:
            seated = set(np.unique(self._owners).tolist())
            self._roster = {key: who for key, who in self._roster.items() if key in seated}
        self.tables.restart(rows)
        self._play_others(rows)

    def _number(self, player: BulkPlayer | None) -> int:
        if player is None:
            return LEARNER
        known = (key for key, seated in self._roster.items() if seated is player)
        number = next(known, max(self._roster, default=-1) + 1)
        self._roster[number] = player
        return number

    def step(self, actions: Any) -> Outcome:
        """One decision in each game that is not over. The others' actions are ignored."""
        if not self._started:
            raise RuntimeError("call reset() before anything else")
        tables, live = self.tables, ~self._done
        rows = np.flatnonzero(live)
        chosen = as_actions(actions, self.count)[rows]
        forfeited = np.zeros(self.count, np.bool_)
        if self._on_illegal == "raise":
            tables.require_legal(rows, chosen)
        elif tables.first_illegal(rows, chosen) >= 0:
            forfeited[rows] = self._forfeit_illegal(rows, chosen)
        tables.step(rows[~forfeited[rows]], chosen[~forfeited[rows]])
        self._play_others(rows)
        rewards = (self._returns(tables.rows) * live).astype(np.float32)
        truncated = live & self._done & (tables.truncated != 0) & (rewards == 0)
        return Outcome(rewards, live & self._done & ~truncated, truncated, forfeited)

    def _forfeit_illegal(self, rows: Array, actions: Array) -> Array:
        for extreme in (actions.min(), actions.max()):
            as_move(extreme, self.game.num_actions)
        illegal: Array = self.tables.masks(rows)[np.arange(len(rows)), actions] == 0
        warn_of_forfeit(self.tables.state(rows[illegal][0]).refusal(actions[illegal][0]))
        for row in rows[illegal]:
            state = self.tables.state(row)
            state.forfeit()
            self.tables.place(row, state)
        return illegal

    def _returns(self, rows: Array) -> Array:
        returns: Array = self.tables.states["returns"][rows, self.seats[rows]]
        return returns

    def _play_others(self, rows: Array) -> None:
        tables = self.tables
        while len(rows):
            self._done[rows] = done = tables.over(rows) | (self._returns(rows) != 0)
            rows = rows[~done]
            movers = self._owners[rows, tables.to_act[rows]]
            mine = movers == LEARNER
            self.seats[rows[mine]] = tables.to_act[rows[mine]]
            rows = rows[~mine]
            tables.step(rows, choose_actions(tables, rows, movers[~mine], self._roster))

    def observe(self, rows: Array | None = None) -> Array:
        rows = self.tables.rows if rows is None else rows
        return self.tables.observe(self.observation, rows, self.seats[rows])

    def masks(self) -> Array:
        masks = self.tables.masks(self.tables.rows)
        masks[self._done] = 0
        return masks
