"""What a player is."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence, Sized
from typing import Any, Protocol

import numpy as np

from boardgame_envs.engine.batch import Batch
from boardgame_envs.engine.compiled.dice import PLAYER_STREAM, make_dice
from boardgame_envs.engine.game import BaseState, Game, View
from boardgame_envs.engine.state_batch import StateBatch, distinct_games
from boardgame_envs.players.familiarity import Familiarity
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import OptionError, PlayerError, brief, printable


class Player(Protocol):
    def act(self, state: Any) -> Any: ...


class BatchPlayer(Protocol):
    def act_batch(self, states: Any, /) -> Any: ...


def require_states(states: object) -> list[BaseState]:
    given = list(states) if isinstance(states, Iterable) and not isinstance(states, str) else []
    if not given or not all(isinstance(state, BaseState) for state in given):
        raise OptionError(f"expected a Batch, or a list of one or more states, not {brief(states)}")
    return given


def require_decisions(who: str, states: object) -> list[BaseState]:
    given = require_states(states)
    for state in given:
        if state.current_player < 0:
            reason = "the game is over" if state.is_over else "chance is to act"
            raise PlayerError(f"{who} was asked to act, but {reason}")
        if (
            isinstance(state, View)
            and state.game.has_secrets
            and state.seat != state.current_player
        ):
            seats = f"seat {state.seat}, and seat {state.current_player} is to act"
            raise PlayerError(f"{who} was given the view of {seats}")
    return given


class BulkPlayer(ABC):
    """A player that picks actions in many games at once. Every loaded player is one."""

    name: str
    familiarity: Familiarity | None = None
    """Of the stored agent that it is, or is guided by."""
    reads_history = False
    """Whether it wants the games' logs."""

    def __init__(self, seed: int | None = None) -> None:
        self._seed = seed
        self._batch: StateBatch | None = None
        self._dice = np.zeros((0, 4), np.int64)

    @abstractmethod
    def choose(self, batch: StateBatch, rows: Array, dice: Array) -> Array:
        """A legal action for each of `rows`, as int64. `dice` has a row for each game."""

    def side_by_side(self, game: Game) -> int:
        """How many games of a match it is worth playing at once."""
        return 2048

    def allow_forfeits(self) -> None:  # noqa: B027
        """From now on, choose FORFEIT where an illegal action would raise. Ours make none."""

    def as_model(self, game: Game) -> Any:
        """The model that it is or holds, if any."""
        return None

    def reseed(self, seed: int | None) -> None:
        self._seed, self._dice = seed, self._dice[:0]

    def with_seed(self, seed: int) -> "BulkPlayer":
        """The same player with dice of its own, so that neither one disturbs the other."""
        twin = copy.copy(self)
        twin._batch = None
        twin.reseed(seed)
        return twin

    def own_dice(self, count: int) -> Array:
        """For at least this many games."""
        if count > (known := len(self._dice)):
            more = make_dice(self._seed, count - known, PLAYER_STREAM, known)
            self._dice = np.concatenate([self._dice, more])
        return self._dice

    def act(self, state: BaseState) -> int:
        """A legal action for the seat that is to act. The state is left unchanged."""
        return int(self.act_batch([state])[0])

    def act_batch(self, states: Sequence[BaseState] | Batch) -> Array:
        """An action for each position, drawn with this player's own dice."""
        if isinstance(states, Batch):
            batch = states.live_states()
        elif isinstance(states, Sized) and not len(states):
            return np.zeros(0, np.int64)
        else:
            batch = self._batch_of(require_decisions(self.name, states))
        return self.choose(batch, batch.rows, self.own_dice(len(batch.rows)))

    def _batch_of(self, states: list[BaseState]) -> StateBatch:
        """The same as last time if they fit, since a search keeps its graphs by the batch."""
        batch = self._batch
        if batch and len(batch.rows) == len(states) and batch.games == distinct_games(states):
            batch.place(batch.rows, states)
            return batch
        self._batch = StateBatch.of(states, 0)
        return self._batch

    def __repr__(self) -> str:
        return f"<player {printable(self.name)}>"
