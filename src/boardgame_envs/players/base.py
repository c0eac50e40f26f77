"""What a player is, and the simple ones."""

import copy
import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence, Sized
from typing import Any, Protocol

import numpy as np

from boardgame_envs.engine.batch import Batch
from boardgame_envs.engine.compiled.dice import PLAYER_STREAM, make_dice
from boardgame_envs.engine.compiled.layout import Array
from boardgame_envs.engine.errors import (
    IllegalActionError,
    OptionError,
    PlayerError,
    brief,
    printable,
)
from boardgame_envs.engine.game import Game, State, as_move
from boardgame_envs.engine.tables import Tables, as_indices, distinct_games
from boardgame_envs.players.compiled.choices import pick_greedily


class Player(Protocol):
    def act(self, state: State) -> Any: ...


def require_states(states: Any) -> list[State]:
    given = list(states) if isinstance(states, Iterable) and not isinstance(states, str) else []
    if not given or not all(isinstance(state, State) for state in given):
        raise OptionError(f"expected a Batch, or a list of one or more states, not {brief(states)}")
    return given


def require_decisions(who: str, states: Any) -> list[State]:
    given = require_states(states)
    for state in given:
        if state.current_player < 0:
            reason = "the game is over" if state.is_over else "chance is to act"
            raise PlayerError(f"{who} was asked to act, but {reason}")
    return given


FORFEIT = -3
"""In place of an action, at tables that allow forfeits."""


class BulkPlayer(ABC):
    """A player that picks actions in many games at once, with each game's own player dice."""

    name: str

    def __init__(self, seed: int | None = None) -> None:
        self._seed = seed
        self._tables: Tables | None = None
        self._dice = np.zeros((0, 4), np.int64)

    @abstractmethod
    def choose(self, tables: Tables, rows: Array) -> Array:
        """A legal action for each of `rows`, as int64."""

    def side_by_side(self, game: Game) -> int:
        """How many games of a match it is worth playing at once."""
        return 2048

    def sit_down(self, tables: Tables) -> None:  # noqa: B027
        """Called before some tables' games begin, where that is known."""

    def reseed(self, seed: int | None) -> None:
        self._seed, self._dice = seed, self._dice[:0]

    def with_seed(self, seed: int) -> "BulkPlayer":
        """The same player with dice of its own, so that neither one disturbs the other."""
        twin = copy.copy(self)
        twin._tables = None
        twin.reseed(seed)
        return twin

    def act(self, state: State) -> int:
        """A legal action for the seat that is to act. The state is left unchanged."""
        return int(self.act_batch([state])[0])

    def act_batch(self, states: Sequence[State] | Batch) -> Array:
        """An action for each position, drawn with this player's own dice."""
        if isinstance(states, Batch):
            tables = states.live_tables()
        elif isinstance(states, Sized) and not len(states):
            return np.zeros(0, np.int64)
        else:
            tables = self._lay_out(require_decisions(self.name, states))
        count, known = len(tables.rows), len(self._dice)
        if count > known:
            more = make_dice(self._seed, count - known, PLAYER_STREAM, known)
            self._dice = np.concatenate([self._dice, more])
        lent = tables.tables["player_dice"]
        theirs, lent[:] = lent.copy(), self._dice[:count]
        try:
            return self.choose(tables, tables.rows)
        finally:
            self._dice[:count], lent[:] = lent, theirs

    def _lay_out(self, states: list[State]) -> Tables:
        """On the same tables as last time if they fit, where a search has its graphs."""
        tables = self._tables
        if tables and len(tables.rows) == len(states) and tables.games == distinct_games(states):
            tables.place(tables.rows, states)
            return tables
        self._tables = Tables.of(states, 0)
        return self._tables

    def __repr__(self) -> str:
        return f"<player {printable(self.name)}>"


class RandomPlayer(BulkPlayer):
    name = "random-v0"

    def choose(self, tables: Tables, rows: Array) -> Array:
        return tables.random_actions(rows)


class GreedyPlayer(BulkPlayer):
    name = "greedy-v0"

    def choose(self, tables: Tables, rows: Array) -> Array:
        for game in tables.games:
            require_greedy(game)
        actions = np.empty(len(rows), np.int64)
        arrays = (tables.records, tables.tables, tables.states, tables.caches, tables.legal)
        pick_greedily.call(*arrays, rows, actions)
        return actions


def require_greedy(game: Game) -> None:
    if not game.has_greedy:
        raise PlayerError(
            f"{game.name} has no greedy player, since its rules have no greedy_action"
        )


class GuestPlayer(BulkPlayer):
    """A user's own player. It is shown copies of the states, and its actions are checked."""

    def __init__(self, player: Any, name: str | None = None) -> None:
        super().__init__()
        ways = (getattr(player, "act", player), getattr(player, "act_batch", None))
        if isinstance(player, type) or not any(map(callable, ways)):
            found = (
                f"the class {player.__name__}"
                if isinstance(player, type)
                else type(player).__name__
            )
            raise PlayerError(
                "a player is a name, a function of a state, or an object with act(state) or "
                f"act_batch(states), not {found}"
            )
        self.player = player
        self._reads_history = getattr(player, "reads_history", False) is True
        own = player.__name__ if inspect.isroutine(player) else type(player).__name__
        self.name = name or (player.name if self._reads_history else own)

    def side_by_side(self, game: Game) -> int:
        """A transcript is easier to read one game at a time."""
        return 1 if self._reads_history else super().side_by_side(game)

    def sit_down(self, tables: Tables) -> None:
        tables.keeps_stories |= self._reads_history and not tables.skip_forced

    def reseed(self, seed: int | None) -> None:
        if callable(reseed := getattr(self.player, "reseed", None)):
            reseed(seed)

    def choose(self, tables: Tables, rows: Array) -> Array:
        self.sit_down(tables)
        chosen = self._ask([tables.state(row) for row in rows], tables.allows_forfeits)
        if len(chosen) != len(rows):
            raise PlayerError(f"{self.name} gave {len(chosen)} actions for {len(rows)} states")
        if tables.allows_forfeits:
            return as_indices(list(map(_legal_or_forfeit, map(tables.state, rows), chosen)))
        try:
            actions = as_indices([as_move(action, tables.legal.shape[1]) for action in chosen])
            tables.require_legal(rows, actions)
        except IllegalActionError as error:
            raise IllegalActionError(f"player {self.name}, {error}") from None
        return actions

    def _ask(self, states: list[State], may_give_up: bool) -> list[Any]:
        """A player gives up by raising IllegalActionError, as `parse_action` does."""
        act, act_batch = (
            getattr(self.player, "act", self.player),
            getattr(self.player, "act_batch", None),
        )
        if may_give_up and len(states) > 1 and not act_batch:
            return [self._ask([state], may_give_up)[0] for state in states]
        try:
            # Not map(), which would take a player's StopIteration for the end of the states.
            given = act_batch(states) if act_batch else [act(state) for state in states]
        except IllegalActionError:
            if not may_give_up:
                raise
            return [None] if len(states) == 1 else [self._ask([state], True)[0] for state in states]
        if not isinstance(given, Iterable):
            raise PlayerError(f"{self.name} gave {brief(given)}, not an action for each state")
        return list(given)


def _legal_or_forfeit(state: State, action: Any) -> int:
    try:
        state.apply(action)
    except IllegalActionError:
        return FORFEIT
    return int(action)


class NoisyPlayer(BulkPlayer):
    """Another player, but for a share of its moves, which are at random."""

    def __init__(self, player: BulkPlayer, noise: float, seed: int | None) -> None:
        super().__init__()
        self.name, self._player, self._noise = player.name, player, noise
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        self._rng = np.random.default_rng(seed)

    def sit_down(self, tables: Tables) -> None:
        self._player.sit_down(tables)

    def choose(self, tables: Tables, rows: Array) -> Array:
        slips, actions = self._rng.random(len(rows)) < self._noise, np.empty(len(rows), np.int64)
        actions[slips] = tables.random_actions(rows[slips])
        if not slips.all():
            actions[~slips] = self._player.choose(tables, rows[~slips])
        return actions
