"""Many games, stepped together in compiled code."""

import copy
import functools
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from boardgame_envs.authoring.seats import MAX_SEATS
from boardgame_envs.engine.compiled import bulk
from boardgame_envs.engine.game import OBSERVATIONS, Game, State, require_game
from boardgame_envs.engine.state_batch import (
    StateBatch,
    as_actions,
    as_indices,
    bytes_per_game,
    require_alike,
)
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.display import in_shapes
from boardgame_envs.support.errors import OptionError, brief
from boardgame_envs.support.memory import require_memory
from boardgame_envs.support.validation import check_seed, flag, one_of, whole_number

MAX_GAMES = 10_000_000
MAX_THREADS = 256
INTERRUPTED = "the last step() or reset() did not finish; call reset()"
_NO_VECTORS, _NO_PLANES = np.zeros((0, 0), np.float32), np.zeros((0, 0, 0, 0), np.uint8)


class Step(NamedTuple):
    """One row for each game. Where a game has just ended, the first three are of the next one."""

    observations: Array
    """As seen by `current_player`."""
    masks: Array
    current_player: Array
    rewards: Array
    """Of shape (games, seats)."""
    terminated: Array
    truncated: Array

    def __repr__(self) -> str:
        return in_shapes(self)


class Batch:
    """`num_games` games that each take one action a step, and restart when they end.

    Given a list, game i plays `game[i % len(game)]`. Its dice depend only on `seed` and i. With
    `copy=False`, each step overwrites the arrays that the last one returned.
    """

    def __init__(
        self,
        game: Game | Sequence[Game],
        num_games: int = 1024,
        seed: int | None = None,
        observation: str = "vector",
        threads: int = 1,
        copy: bool = True,
    ) -> None:
        is_list = isinstance(game, list | tuple) and len(game) > 0
        self.games = games = tuple(map(require_game, game if is_list else [game]))  # type: ignore[arg-type]
        self.game = games[0]
        require_alike(games)
        self.num_games = whole_number("num_games", num_games, 1, MAX_GAMES)
        self._observation = one_of("observation", observation, OBSERVATIONS)
        threads = min(whole_number("threads", threads, 1, MAX_THREADS), self.num_games)
        edges = (self.num_games * thread // threads for thread in range(threads + 1))
        outcomes = max(each.rules.num_outcomes for each in games)
        # Each thread's scratch has room to spare, so that no two write to one cache line.
        self._shares = [
            (start, stop, np.empty(outcomes + 16), np.empty(MAX_SEATS + 16))
            for start, stop in pairwise(edges)
        ]
        self._copy = flag("copy", copy)
        # With copies, the caller still holds one step while the next is written.
        size = max(g.rules.layout.size for g in games) + bytes_per_game(games)
        size += self.game.num_actions
        size += (1 + self._copy) * bytes_per_game(games, observation)
        require_memory(f"a batch of {self.num_games:,} games", self.num_games * size)
        self._states = StateBatch(games, self.num_games, check_seed(seed))
        self._states.blank_observations(observation, 0)  # Refuses games whose shapes differ.
        self._states.set_variants(self._states.rows, self._states.rows % len(games))
        self._finals = self._states.copy_of_positions()
        """The last position of each game that has just ended."""
        self._allowed = np.zeros((self.num_games, self.game.num_actions), np.int8)
        """The last masks, where the caller cannot change them."""
        self._has_ended = np.zeros(self.num_games, np.bool_)
        self._reused: Step | None = None
        self._unready: str | None = "call reset() before anything else"

    def reset(self, seed: int | None = None) -> Step:
        """Start every game anew. The dice carry on, unless a seed is given."""
        if seed is not None:
            self._states.reseed(check_seed(seed))
        return self._step(np.full(self.num_games, bulk.RESTART))

    def step(self, actions: Any) -> Step:
        """Apply one action in each game. An illegal one raises, and no game changes."""
        batch = self.live_states()
        actions = as_actions(actions, self.num_games)
        if not bulk.are_allowed.unchecked(self._allowed, actions):
            batch.require_legal(batch.rows, actions)
        return self._step(actions)

    def set_states(self, indices: Any, states: Sequence[State]) -> Step:
        """Put copies of positions in these games, and roll any chance due. Nobody is paid."""
        batch = self.live_states()
        if np.ndim(indices) != 1 or not isinstance(states, Sequence) or len(indices) != len(states):
            raise OptionError("set_states takes a list of indices, and a list of as many states")
        rows = [whole_number("an index", index, 0, self.num_games - 1) for index in indices]
        if len(set(rows)) < len(rows):
            raise OptionError("set_states was given one index twice")
        for row, state in zip(rows, states, strict=True):
            game = self.games[row % len(self.games)]
            if not isinstance(state, State) or (state.game is not game and state.game != game):
                found = f"one of {state.game!r:.200}" if isinstance(state, State) else brief(state)
                raise OptionError(f"game {row} needs a State of {game!r:.200}, not {found}")
            if state.is_over:
                raise OptionError(f"the state for game {row} is over, so it cannot be played on")
        self._unready = INTERRUPTED
        batch.place(as_indices(rows), states)
        return self._step(np.full(self.num_games, bulk.WAIT))

    def random_actions(self) -> Array:
        """A uniformly random legal action for each game. The games' dice are not touched."""
        batch = self.live_states()
        return batch.random_actions(batch.rows, batch.player_dice)

    def state(self, index: int) -> State:
        """A copy of one game's position."""
        return self.live_states().state(whole_number("index", index, 0, self.num_games - 1))

    def observe(self, seat: int) -> Array:
        """Every game as `seat` sees it."""
        batch = self.live_states()
        return batch.observe(self._observation, batch.rows, self._seats(seat, self.num_games))

    def final_observations(self, seat: int) -> Array:
        """Like `observe`, but a game that ended in the last step is shown as it ended."""
        observations = self.observe(seat)
        rows = np.flatnonzero(self._has_ended)
        seats = self._seats(seat, len(rows))
        observations[rows] = self._states.observe(
            self._observation, rows, seats, positions=self._finals
        )
        return observations

    def __repr__(self) -> str:
        return f"<Batch of {self.num_games:,} games of {self.game.name}: {self._observation}>"

    def __copy__(self) -> "Batch":
        """A shallow copy would share its games with this one."""
        return copy.deepcopy(self)

    def _seats(self, seat: int, count: int) -> Array:
        return np.full(
            count, whole_number("seat", seat, 0, min(len(g.agents) for g in self.games) - 1)
        )

    def live_states(self) -> StateBatch:
        if self._unready:
            raise RuntimeError(self._unready)
        return self._states

    def _step(self, actions: Array) -> Step:
        """The threads meet once, at the end."""
        self._unready = INTERRUPTED
        step = self._reused or self._blank_step()
        if not self._copy:
            self._reused = step
        seen, *rest = step
        both = (seen, _NO_PLANES) if self._observation == "vector" else (_NO_VECTORS, seen)
        kept = self._finals, self._allowed
        mine, *others = (
            (self._states.address, start, stop, actions, weights, paid, *kept, *both, *rest)
            for start, stop, weights, paid in self._shares
        )
        run = bulk.step_and_observe.unchecked
        pool = _thread_pool(os.getpid(), len(others)) if others else None
        running = [pool.submit(run, *call) for call in others] if pool else []
        try:
            run(*mine)
        finally:
            if running:
                wait(running)
        for each in running:
            each.result()
        np.logical_or(step.terminated, step.truncated, out=self._has_ended)
        self._unready = None
        return step

    def _blank_step(self) -> Step:
        count = self.num_games
        return Step(
            observations=self._states.blank_observations(self._observation, count),
            masks=np.empty((count, self.game.num_actions), np.int8),
            current_player=np.empty(count, np.int64),
            rewards=np.empty(self._states.returns.shape, np.float32),
            terminated=np.empty(count, np.bool_),
            truncated=np.empty(count, np.bool_),
        )


@functools.cache
def _thread_pool(process_id: int, threads: int) -> ThreadPoolExecutor:
    """One pool for each process id, since a forked child inherits no running threads."""
    return ThreadPoolExecutor(threads, thread_name_prefix=f"boardgame-{process_id}")
