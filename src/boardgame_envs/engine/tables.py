"""Many games side by side, as arrays. Batches, matches, vector envs and training stand on this."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from boardgame_envs.authoring.layout import HEADER
from boardgame_envs.engine.compiled import bulk
from boardgame_envs.engine.compiled.dice import PLAYER_STREAM, make_dice
from boardgame_envs.engine.compiled.layout import CHANCE, GAME_OVER, MAX_SEATS, TABLE, Array
from boardgame_envs.engine.errors import IllegalActionError, OptionError, brief
from boardgame_envs.engine.game import Game, State
from boardgame_envs.engine.memory import require_memory


def as_indices(values: Any) -> Array:
    """The one integer layout that compiled code is given, so that it has one signature."""
    return np.array(values, np.int64, order="C", ndmin=1)


def as_actions(actions: Any, count: int) -> Array:
    """A user's actions for `count` games, as a copy that they cannot change under us."""
    try:
        given = np.asarray(actions)
    except ValueError:
        raise IllegalActionError(f"actions must be integers, not {brief(actions)}") from None
    if given.dtype.kind not in "iu":
        raise IllegalActionError(f"actions must be integers, not {given.dtype}")
    if given.shape != (count,):
        raise IllegalActionError(f"expected actions of shape ({count},), not {given.shape}")
    return as_indices(given)


def bytes_per_game(games: Sequence[Game], observation: str | None = None) -> int:
    """What `Tables` holds for each game or, given a kind, what one step's arrays do."""
    game = games[0]
    if observation:
        seen = math.prod(game.plane_shape) if observation == "planes" else 4 * game.vector_size
        return seen + game.num_actions + 4 * max(len(each.agents) for each in games) + 10
    cache = max(math.prod(game.rules.cache_shape) for game in games)
    # Seeding the dice takes as much again as the table, for a moment.
    return (
        2 * TABLE.itemsize
        + max(each.rules.layout.size for each in games)
        + 2 * (game.num_actions + cache)
        + 40
    )


def distinct_games(states: Sequence[State]) -> list[Game]:
    games = list(dict.fromkeys({id(state.game): state.game for state in states}.values()))
    require_alike(games)
    return games


def require_alike(games: Sequence[Game]) -> None:
    first = games[0]
    for game in games[1:]:
        if game.num_actions != first.num_actions:
            raise OptionError(f"{game!r:.200} and {first!r:.200} differ in their number of actions")


class Tables:
    """`count` games, each of one of `games`: variants that share their actions and vector size.

    Methods take `rows`, an int64 array of game numbers, and trust their caller.
    """

    def __init__(
        self,
        games: Sequence[Game],
        count: int,
        seed: int | None,
        *,
        first: int = 0,
        skip_forced: bool = False,
    ) -> None:
        self.games = list(games)
        self.skip_forced = skip_forced
        game = self.games[0]
        require_memory(f"{count:,} games", count * bytes_per_game(games))
        self.rows = np.arange(count, dtype=np.int64)
        self.tables = np.zeros(count, TABLE)
        self.states = np.zeros((count, max(g.rules.layout.size for g in games)), np.uint8)
        self.legal = np.zeros((count, game.num_actions), np.int16)
        self.rewards = np.zeros((count, max(len(g.agents) for g in games)), np.float32)
        cache_shape = np.max([game.rules.cache_shape for game in games], axis=0)
        self.caches = np.zeros((count, *cache_shape), np.int16)
        self._shapes: dict[str, list[tuple[int, ...]]] = {
            "vector": list(dict.fromkeys((game.vector_size,) for game in games)),
            "planes": list(dict.fromkeys(game.plane_shape for game in games)),
        }
        self.stories: dict[int, Any] = {}
        """By row, as `State.story`. Only while `keeps_stories` do they keep up with the moves."""
        self.keeps_stories = self.allows_forfeits = False
        self._gather()
        self.reseed(seed, first)

    @classmethod
    def of(cls, states: Sequence[State], seed: int | None) -> "Tables":
        """With these positions on them, and any chance that is due rolled."""
        tables = cls(distinct_games(states), len(states), seed)
        tables.place(tables.rows, states)
        return tables

    def _gather(self) -> None:
        self.records = np.concatenate([game.records for game in self.games])
        self.starts = np.zeros((len(self.games), self.states.shape[1]), np.uint8)
        for start, game in zip(self.starts, self.games, strict=True):
            start[: len(game.rules.start)] = game.rules.start
        self.num_outcomes = max(game.rules.num_outcomes for game in self.games)
        self._scratch = np.empty(self.num_outcomes), np.empty(MAX_SEATS)
        self.to_act = self.tables["to_act"]
        self.truncated = self.tables["truncated"]
        self.returns, self.finished = self._per_seat("returns"), self._per_seat("finished")

    def _per_seat(self, name: str) -> Array:
        """A live view of a field of each position's header, as (games, seats)."""
        member, strides = HEADER.members[name], self.states.strides
        strides = (strides[0], member.dtype.itemsize)
        return np.ndarray(self.rewards.shape, member.dtype, self.states, member.offset, strides)

    def __getstate__(self) -> dict[str, Any]:
        gathered = ("records", "starts", "to_act", "truncated", "returns", "finished")
        return {key: value for key, value in vars(self).items() if key not in gathered} | {
            "stories": {}
        }

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        # An equal layout would do, but Numba recognises the very same one faster.
        self.tables = self.tables.view(TABLE)
        self._gather()

    def reseed(self, seed: int | None, first: int = 0) -> None:
        self.tables["dice"] = make_dice(seed, len(self.rows), first=first)
        self.tables["player_dice"] = make_dice(seed, len(self.rows), PLAYER_STREAM, first)

    def step(self, rows: Array, actions: Array) -> None:
        """Apply legal actions and the chance that follows, and fill those rows of `rewards`."""
        for row, action in zip(rows, actions, strict=True) if self.keeps_stories else ():
            self._tell(int(row), int(action))
        arrays = (self.records, self.starts, self.tables, self.states, self.legal, self.rewards)
        bulk.advance.unchecked(
            *arrays, as_indices(rows), as_indices(actions), self.skip_forced, *self._scratch
        )

    def _tell(self, row: int, action: int) -> None:
        """Play a step ahead on a copy, with a copy of the dice, to learn what chance will do."""
        state, dice = self.state(row), self.tables["dice"][row].copy()
        state = state.game.new_state() if action == bulk.RESTART else state
        if action >= 0:
            state.apply(action)
        while state.current_player == CHANCE:
            state.apply(state.roll(dice))
        self.stories[row] = state.story

    def forfeit(self, rows: Array) -> None:
        for row in rows.tolist():
            State(self.state(row).game, self.states[row]).forfeit()

    def restart(self, rows: Array, variants: Array | None = None) -> None:
        if variants is not None:
            self.tables["variant"][rows] = variants
            self.caches[rows] = 0
        self.step(rows, np.full(len(rows), bulk.RESTART, np.int64))

    def place(self, rows: Array, states: Sequence[State]) -> None:
        """Put positions on the table. Each must be of one of `games`."""
        variants = self.tables["variant"]
        for row, state in zip(rows.tolist(), states, strict=True):
            if state.game is not self.games[variants[row]]:
                variant = self.games.index(state.game)
                if self.games[variant] != self.games[variants[row]]:
                    variants[row], self.caches[row] = variant, 0
            self.states[row, : len(state.data)] = state.data
            self.stories[row] = state.story
        self.step(rows, np.full(len(rows), bulk.REFRESH, np.int64))

    def state(self, row: int) -> State:
        game = self.games[self.tables["variant"][row]]
        return State(game, self.states[row, : game.rules.layout.size].copy(), self.stories.get(row))

    def position(self, row: int) -> Any:
        """A live view, of the game's own `Position` class."""
        return self.games[self.tables["variant"][row]].rules.layout.view(self.states[row])

    def over(self, rows: Array) -> Array:
        finished: Array = self.to_act[rows] == GAME_OVER
        return finished

    def first_illegal(self, rows: Array, actions: Array) -> int:
        """The index of the first action that is not legal, or -1."""
        return int(bulk.first_illegal.call(self.tables, self.legal, rows, actions))

    def require_legal(self, rows: Array, actions: Array) -> None:
        index = self.first_illegal(rows, actions)
        if index >= 0:
            try:
                self.state(rows[index]).apply(int(actions[index]))
            except IllegalActionError as error:
                raise IllegalActionError(f"game {rows[index]}: {error}") from None

    def random_actions(self, rows: Array, out: Array | None = None) -> Array:
        out = np.empty(len(rows), np.int64) if out is None else out
        bulk.pick_at_random.call(self.tables, self.legal, rows, out)
        return out

    def masks(self, rows: Array, out: Array | None = None) -> Array:
        out = np.empty((len(rows), self.legal.shape[1]), np.int8) if out is None else out
        bulk.write_masks.call(self.tables, self.legal, rows, out)
        return out

    def blank_observations(self, kind: str, count: int) -> Array:
        first, *others = self._shapes[kind]
        if others:
            raise OptionError(f"these games' {kind} differ in shape: {first} and {others[0]}")
        return np.empty((count, *first), np.float32 if kind == "vector" else np.uint8)

    def observe(
        self,
        kind: str,
        rows: Array,
        seats: Array | None = None,
        out: Array | None = None,
        states: Array | None = None,
    ) -> Array:
        """What `seats` see; by default, whoever is to act, in the games now on the tables."""
        out = self.blank_observations(kind, len(rows)) if out is None else out
        seats = as_indices(self.to_act[rows] if seats is None else seats)
        arguments = (
            self.records,
            self.tables,
            self.states if states is None else states,
            rows,
            seats,
        )
        if kind == "vector":
            bulk.write_all_vectors.call(*arguments, out, self.caches)
        else:
            bulk.write_all_planes.call(*arguments, out)
        return out
