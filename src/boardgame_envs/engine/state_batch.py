"""Many positions side by side. Batches, matches, vector envs and training all stand on this."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from boardgame_envs.authoring.layout import HEADER
from boardgame_envs.authoring.seats import EMPTY, GAME_OVER
from boardgame_envs.engine.compiled import bulk
from boardgame_envs.engine.compiled.bulk import RESTART, STATUS, WAIT
from boardgame_envs.engine.compiled.dice import PLAYER_STREAM, make_dice
from boardgame_envs.engine.episode import Episode
from boardgame_envs.engine.game import BaseState, Game, State
from boardgame_envs.engine.log import Log, flattened
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import IllegalActionError, OptionError, brief
from boardgame_envs.support.memory import require_memory

_MOST_LOGGED = 2**29
"""Moves, in all the games together."""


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
    """What a `StateBatch` holds for each game or, given a kind, what one step's arrays do."""
    game = games[0]
    if observation:
        seen = math.prod(game.plane_shape) if observation == "planes" else 4 * game.vector_size
        return seen + game.num_actions + 4 * max(len(each.agents) for each in games) + 10
    position = max(each.rules.layout.size for each in games)
    cache = max(math.prod(each.rules.cache_shape) for each in games)
    # Seeding the dice takes as much again as the statuses, for a moment.
    return 3 * STATUS.itemsize + position + 2 * (game.num_actions + cache)


def distinct_games(states: Sequence[BaseState]) -> list[Game]:
    games = list(dict.fromkeys({id(state.game): state.game for state in states}.values()))
    require_alike(games)
    return games


def require_alike(games: Sequence[Game]) -> None:
    first = games[0]
    for game in games[1:]:
        if game.num_actions != first.num_actions:
            raise OptionError(f"{game!r:.200} and {first!r:.200} differ in their number of actions")


def _read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view


class StateBatch:
    """`count` games with their dice, each of one of `games`: variants that share their actions.

    Methods take `rows`, an int64 array of game numbers, and trust their caller. The public arrays
    are live and read-only, with a row for each game. Compiled code is given `address`.
    """

    def __init__(
        self,
        games: Sequence[Game],
        count: int,
        seed: int | None,
        *,
        first: int = 0,
        skips_forced: bool = False,
    ) -> None:
        """With `skips_forced`, a seat's only legal action is played for it at once."""
        self.games, self._skips_forced = list(games), skips_forced
        self.num_actions = games[0].num_actions
        require_memory(f"{count:,} games", count * bytes_per_game(games))
        self.rows = np.arange(count, dtype=np.int64)
        self._statuses = np.zeros(count, STATUS)
        self._positions = np.zeros((count, max(g.rules.layout.size for g in games)), np.uint8)
        self._legal = np.zeros((count, self.num_actions), np.int16)
        cache_shape = np.max([game.rules.cache_shape for game in games], axis=0)
        self._caches = np.zeros((count, *cache_shape), np.int16)
        self._log = np.zeros((0, 0), np.int16)
        self._placed_logs: dict[int, Log] = {}
        """By row, what led to a position that was placed there."""
        self._shapes: dict[str, list[tuple[int, ...]]] = {
            "vector": list(dict.fromkeys((game.vector_size,) for game in games)),
            "planes": list(dict.fromkeys(game.plane_shape for game in games)),
        }
        self._make_views()
        self.reseed(seed, first)
        self.has_secrets = any(game.has_secrets for game in games)
        if self.has_secrets:  # A view remembers by the log.
            self.keep_log()

    @classmethod
    def of(
        cls, states: Sequence[BaseState], seed: int | None, *, rolls: bool = True
    ) -> "StateBatch":
        """Of copies of these positions."""
        batch = cls(distinct_games(states), len(states), seed)
        batch.place(batch.rows, states, rolls=rolls)
        return batch

    def _make_views(self) -> None:
        starts = np.zeros((len(self.games), self._positions.shape[1]), np.uint8)
        for start, game in zip(starts, self.games, strict=True):
            start[: len(game.rules.start)] = game.rules.start
        self._arrays = bulk.BatchArrays.of(
            games=np.concatenate([game.records for game in self.games]),
            starts=starts,
            statuses=self._statuses,
            positions=self._positions,
            legal=self._legal,
            caches=self._caches,
            log=self._log,
            skips_forced=self._skips_forced,
        )
        self.address = self._arrays.address
        self._weights = np.empty(max(game.rules.num_outcomes for game in self.games))
        statuses = _read_only(self._statuses)
        self.to_act, self.truncated = statuses["to_act"], statuses["truncated"]
        self.variants, self.legal_counts = statuses["variant"], statuses["legal_count"]
        self.fingerprints = statuses["fingerprint"]
        """A hash of each game's moves."""
        seats = max(len(game.agents) for game in self.games)
        self._shares = np.zeros((len(self.games), seats, max(len(g.teams) for g in self.games)))
        for shares, game in zip(self._shares, self.games, strict=True):
            shares[: len(game.agents), : len(game.teams)] = game.teams.shares
        self._teams_by_seat = self._shares.argmax(axis=2)
        self.returns, self.finished = self._per_seat("returns"), self._per_seat("finished")

    def _per_seat(self, name: str) -> Array:
        member, positions = HEADER.members[name], self._positions
        shape = (len(self.rows), self._shares.shape[1])
        strides = (positions.strides[0], member.dtype.itemsize)
        return _read_only(np.ndarray(shape, member.dtype, positions, member.offset, strides))

    def __getstate__(self) -> dict[str, Any]:
        own = (
            "games",
            "_skips_forced",
            "num_actions",
            "rows",
            "_shapes",
            "player_dice",
            "has_secrets",
        )
        arrays = ("_statuses", "_positions", "_legal", "_caches")
        saved = {name: vars(self)[name] for name in own + arrays}
        placed = {row: flattened(log) for row, log in self._placed_logs.items()}
        return saved | {"_placed_logs": placed, "_log": self._log[: self._statuses["logged"].max()]}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        # An equal layout would do, but Numba recognises the very same one faster.
        self._statuses = self._statuses.view(STATUS)
        self._log = self._blank_log(saved["_log"].shape[1])
        self._log[: len(saved["_log"])] = saved["_log"]
        self._make_views()

    def reseed(self, seed: int | None, first: int = 0) -> None:
        """Each game's dice depend only on the seed and its number, counted from `first`."""
        self._statuses["dice"] = make_dice(seed, len(self.rows), first=first)
        self.player_dice = make_dice(seed, len(self.rows), PLAYER_STREAM, first)
        """For players to draw from, so that they do not disturb the games' own."""

    def reseed_game(self, row: int, seed: int) -> None:
        self._statuses["dice"][row] = make_dice(seed, 1)[0]
        self.player_dice[row] = make_dice(seed, 1, PLAYER_STREAM)[0]

    def keep_log(self, count: int | None = None) -> None:
        """From now on, `state` knows the moves that led to each of the first `count` games."""
        count = len(self.rows) if count is None else min(count, len(self.rows))
        if count <= self._log.shape[1]:
            return
        under_way = np.flatnonzero(self._statuses["logged"][:count])
        self._take_logs(under_way, [self.state(row) for row in under_way.tolist()])
        self._log = self._blank_log(count)
        self._arrays.update(log=self._log)

    def _blank_log(self, count: int) -> Array:
        longest = max(game.rules.max_moves for game in self.games)
        return np.zeros((min(longest, _MOST_LOGGED // max(1, count)), count), np.int16)

    def _take_logs(self, rows: Array, states: Sequence[BaseState]) -> None:
        self._placed_logs.update(zip(rows.tolist(), (state.log for state in states), strict=True))
        self._statuses["logged"][rows], self._statuses["is_placed"][rows] = 0, True

    def step(self, rows: Array, actions: Array) -> None:
        """Apply legal actions or signals, and the chance that follows."""
        bulk.step.unchecked(self.address, as_indices(rows), as_indices(actions), self._weights)

    def restart(self, rows: Array, variants: Array | None = None) -> None:
        if variants is not None:
            self.set_variants(rows, variants)
        self.step(rows, np.full(len(rows), RESTART))

    def set_variants(self, rows: Array, variants: Array) -> None:
        """Those games must then be restarted, or have a position put in them."""
        self._caches[rows[self.variants[rows] != variants]] = 0
        self._statuses["variant"][rows] = variants

    def place(self, rows: Array, states: Sequence[BaseState], *, rolls: bool = True) -> None:
        """Put in copies of positions, each of one of `games`, and roll any chance that is due."""
        for row, state in zip(rows.tolist(), states, strict=True):
            game = self.games[self.variants[row]]
            if state.game is not game and state.game != game:
                self.set_variants(as_indices(row), as_indices(self.games.index(state.game)))
            self._positions[row, : len(state.data)] = state.data
        self._take_logs(rows, states)
        if rolls:
            self.step(rows, np.full(len(rows), WAIT))

    def load_episode(self, episode: Episode) -> None:
        """Into the first row, with its dice, to be played on there."""
        self.keep_log(1)
        self._statuses["dice"][0] = episode.dice
        self.place(self.rows[:1], [episode.state])

    def store_episode(self, episode: Episode) -> None:
        episode.state.take_over(self.state(0))
        episode.dice[:] = self._statuses["dice"][0]

    def state(self, row: int) -> State:
        """A copy."""
        status = self._statuses[row]
        game, logged = self.games[status["variant"]], int(status["logged"])
        log: Log | None = self._placed_logs[row] if status["is_placed"] else game.first_log
        if logged and row >= self._log.shape[1]:
            log = None
        elif logged > len(self._log):
            raise OptionError(
                f"game {row} has outrun its log of {len(self._log):,} moves: play fewer at once"
            )
        elif logged and log:
            log = log, self._log[:logged, row].tolist()
        return State(game, self._positions[row, : game.rules.layout.size].copy(), log)

    def shown(self, row: int) -> BaseState:
        """What a player may see: the mover's view, or the view that was placed there."""
        state = self.state(row)
        if not state.game.has_secrets:
            return state
        seat = state.current_player if state.position.viewer == EMPTY else state.position.viewer
        return state.view(seat) if seat >= 0 else state

    def position(self, row: int) -> Any:
        """A live view, of the game's own `Position` class."""
        return self.games[self.variants[row]].rules.layout.view(self._positions[row])

    def copy_of_positions(self) -> Array:
        """Each game's bytes, which `observe` can be given in place of the present ones."""
        return self._positions.copy()

    def is_over(self, rows: Array) -> Array:
        is_over: Array = self.to_act[rows] == GAME_OVER
        return is_over

    def teams_of(self, rows: Array, seats: Array) -> Array:
        teams: Array = self._teams_by_seat[self.variants[rows], seats]
        return teams

    def seats_of(self, rows: Array, teams: Array) -> Array:
        """For each of `rows`, a flag for each seat: whether it is in that row's team."""
        is_member: Array = self._shares[self.variants[rows], :, teams] > 0
        return is_member

    def team_means(self, by_seat: Array, rows: Array) -> Array:
        """From (rows, seats) to (rows, teams), with 0 for a team that a variant lacks."""
        means: Array = np.einsum("gs,gst->gt", by_seat, self._shares[self.variants[rows]])
        return means

    def movers(self, seating: Array, rows: Array) -> Array:
        """Who is to act, by `seating`, which has a player's number or CALLER for each seat.

        It has a row for each game, or one for all. CALLER_HAS_LEFT and ENDED mean that nobody is.
        """
        movers = np.empty(len(rows), np.int64)
        bulk.find_movers.call(self.address, seating, rows, movers)
        return movers

    def first_illegal(self, rows: Array, actions: Array) -> int:
        """The index of the first action that is not legal, or -1."""
        return int(bulk.first_illegal.call(self.address, rows, actions))

    def require_legal(self, rows: Array, actions: Array) -> None:
        index = self.first_illegal(rows, actions)
        if index >= 0:
            try:
                self.state(rows[index]).apply(int(actions[index]))
            except IllegalActionError as error:
                raise IllegalActionError(f"game {rows[index]}: {error}") from None

    def first_actions(self, rows: Array) -> Array:
        return as_indices(self._legal[rows, 0])

    def random_actions(self, rows: Array, dice: Array) -> Array:
        """`dice` has a row for each game."""
        actions = np.empty(len(rows), np.int64)
        bulk.pick_at_random.call(self.address, rows, dice, actions)
        return actions

    def greedy_actions(self, rows: Array) -> Array:
        actions = np.empty(len(rows), np.int64)
        bulk.pick_greedily.call(self.address, rows, actions)
        return actions

    def masks(self, rows: Array, out: Array | None = None) -> Array:
        out = np.empty((len(rows), self.num_actions), np.int8) if out is None else out
        bulk.write_masks.call(self.address, rows, out)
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
        positions: Array | None = None,
    ) -> Array:
        """What `seats` see; by default, whoever is to act."""
        out = self.blank_observations(kind, len(rows)) if out is None else out
        seats = as_indices(self.to_act[rows] if seats is None else seats)
        write = bulk.write_all_vectors if kind == "vector" else bulk.write_all_planes
        write.call(
            self.address, self._positions if positions is None else positions, rows, seats, out
        )
        return out
