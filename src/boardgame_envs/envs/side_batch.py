"""One side of many games, with the other seats played in bulk. Both vector envs stand on this."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium.vector import AutoresetMode

from boardgame_envs.engine.batch import INTERRUPTED, MAX_GAMES
from boardgame_envs.engine.compiled.bulk import CALLER, CALLER_HAS_LEFT, FORFEIT
from boardgame_envs.engine.game import OBSERVATIONS, Game, State, as_move
from boardgame_envs.engine.state_batch import StateBatch, as_actions, bytes_per_game
from boardgame_envs.envs.arguments import (
    ON_ILLEGAL,
    as_game,
    check_reset_options,
    read_changes,
    read_start,
    warn_of_forfeit,
)
from boardgame_envs.envs.sides import Sides
from boardgame_envs.players.loading import DEFAULT_PLAYER, PlayerLike
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import OptionError
from boardgame_envs.support.memory import require_memory
from boardgame_envs.support.validation import check_seed, one_of, whole_number

Seeds = int | Sequence[int | None] | None

_BOOKKEEPING_BYTES = 512
"""For each env: its seating, its counters and its info."""
_USE_SEPARATE_ENVS = "for that, use separate envs, as vectorization_mode='sync' and DummyVecEnv do"


class EndedGames(NamedTuple):
    """The episodes that a step ended, as they were before their envs started again."""

    rows: Array
    observations: Array
    infos: dict[str, Array]
    returns: Array
    lengths: Array


class StepResult(NamedTuple):
    rewards: Array
    terminated: Array
    truncated: Array
    forfeited: Array
    endings: EndedGames | None
    """Only with same-step autoreset, and only if an episode ended."""


class SideBatch:
    def __init__(
        self,
        game: Game | str,
        count: int,
        autoreset: AutoresetMode,
        *,
        side: str | None = None,
        opponent: PlayerLike = DEFAULT_PLAYER,
        teammate: PlayerLike = DEFAULT_PLAYER,
        observation: str = "vector",
        on_illegal: str = "forfeit",
        max_episode_steps: int | None = None,
        disable_env_checker: bool | None = None,
        **options: Any,
    ) -> None:
        """The last two are `gymnasium.make`'s. There is no checker here to disable."""
        self.game = game = as_game(game, options)
        self.count = count = whole_number("the number of envs", count, 1, MAX_GAMES)
        self.observation = one_of("observation", observation, OBSERVATIONS)
        self._autoreset = autoreset
        self._on_illegal = one_of("on_illegal", on_illegal, ON_ILLEGAL)
        self._step_limit = (
            np.inf
            if max_episode_steps in (None, -1)
            else whole_number("max_episode_steps", max_episode_steps, 1, None)
        )
        # The caller still holds the last step's arrays while the next ones are made.
        each = bytes_per_game([game]) + 2 * bytes_per_game([game], observation)
        require_memory(f"{count:,} envs", count * (each + _BOOKKEEPING_BYTES))
        self.sides = Sides(game, side, opponent, teammate, count)
        self.states = StateBatch([game], count, None)
        self._mine = np.zeros((count, len(game.agents)), np.bool_)
        """Which seats are the learner's."""
        self._side_sizes = np.ones(count)
        self._seats = np.zeros(count, np.int64)
        """The one of them that is to act, or that acted last."""
        self._paid = np.zeros(count)
        self._rng = np.random.default_rng()
        self._own_rngs: dict[int, np.random.Generator] = {}
        """In place of `_rng`, for the envs that were given a seed of their own."""
        self._lengths = np.zeros(count, np.int64)
        self._done = np.zeros(count, np.bool_)
        """The learner's game is over, perhaps before its first step."""
        self._has_left = np.zeros(count, np.bool_)
        """All the learner's seats have finished."""
        self._ended = np.zeros(count, np.bool_)
        """A step has reported the episode's end."""
        self._unready: str | None = "call reset() before anything else"

    def require_ready(self) -> None:
        if self._unready:
            raise RuntimeError(self._unready)

    def read_start(self, options: Mapping[str, Any] | None) -> State | None:
        """The position that an env's reset options ask for."""
        options = check_reset_options(options)
        if changes := read_changes(self.game, options):
            name = min(changes)
            raise OptionError(f"this vector env has no reset option {name!r}; {_USE_SEPARATE_ENVS}")
        if options.get("state") is None:
            return None
        start = read_start(self.game, options)
        if start.game != self.game:
            raise OptionError(f"the state is not of this env's own game; {_USE_SEPARATE_ENVS}")
        return start

    def reset(self, rows: Array, seed: Seeds, starts: Sequence[State | None]) -> None:
        """`starts` has an item for each of `rows`, and a list of seeds has one for each env."""
        if len(rows) < self.count:
            self.require_ready()
        seed = self._check_seeds(seed)
        self._unready = INTERRUPTED
        self._reseed(rows, seed)
        self._restart(rows, {i: start for i, start in enumerate(starts) if start is not None})
        self._unready = None

    def _check_seeds(self, seed: Any) -> Seeds:
        if not (isinstance(seed, list | tuple | range) or np.ndim(seed) == 1):
            return check_seed(seed)
        if len(seed) != self.count:
            raise OptionError(f"expected a seed for each of {self.count} envs, not {len(seed)}")
        return [check_seed(each) for each in seed]

    def _reseed(self, rows: Array, seed: Seeds) -> None:
        if seed is None:
            return
        if isinstance(seed, int) and len(rows) == self.count:
            self.states.reseed(seed)
            self._rng, self._own_rngs = np.random.default_rng(seed), {}
            self.sides.reseed(seed)
            return
        seeds = range(seed, seed + self.count) if isinstance(seed, int) else seed
        given = {row: own for row in rows.tolist() if (own := seeds[row]) is not None}
        for row, own in given.items():
            self.states.reseed_game(row, own)
            self._own_rngs[row] = np.random.default_rng(own)
        if given:
            self.sides.reseed(next(iter(given.values())))

    def _restart(self, rows: Array, starts: Mapping[int, State] | None = None) -> None:
        """`starts` is keyed by the index in `rows`."""
        if not len(rows):
            return
        if self._own_rngs:
            for row in rows.tolist():
                self.sides.draw(self._own_rngs.get(row, self._rng), np.array([row]))
        else:
            self.sides.draw(self._rng, rows)
        self._mine[rows] = mine = self.sides.seating.numbers[rows] == CALLER
        self._seats[rows], self._side_sizes[rows] = mine.argmax(axis=1), mine.sum(axis=1)
        self._lengths[rows], self._paid[rows], self._ended[rows] = 0, 0.0, False
        self.sides.seating.start_logs(self.states)
        self.states.restart(np.delete(rows, list(starts)) if starts else rows)
        for index, start in (starts or {}).items():
            self.states.place(rows[index : index + 1], [start.restarted()])
        self._play_others(rows)

    def step(self, actions: Any) -> StepResult:
        """One decision in each game that is not over. The others' actions are ignored."""
        self.require_ready()
        states, live = self.states, ~self._ended
        if self._autoreset is AutoresetMode.DISABLED and not live.all():
            raise RuntimeError(f"env {live.argmin()}'s episode is over; call reset()")
        rows = np.flatnonzero(live & ~self._done)
        chosen = as_actions(actions, self.count)[rows]
        forfeited = np.zeros(self.count, np.bool_)
        forfeited[rows] = illegal = self._find_forfeits(rows, chosen)

        # If another seat's player raises, or Ctrl-C comes, that seat is still to act.
        self._unready = INTERRUPTED
        states.step(rows, np.where(illegal, FORFEIT, chosen))
        self._play_others(rows)
        self._lengths += live
        returns = np.einsum("ij,ij->i", states.returns, self._mine) / self._side_sizes
        rewards, self._paid = np.where(live, returns - self._paid, 0.0), returns
        over = live & self._done
        terminated = over & (~states.truncated | self._has_left)
        truncated = (over & ~terminated) | (live & (self._lengths >= self._step_limit))
        self._ended = terminated | truncated
        endings = None
        if self._autoreset is AutoresetMode.SAME_STEP and self._ended.any():
            ended = np.flatnonzero(self._ended)
            endings = EndedGames(
                ended, self.observe(ended), self.infos(ended), returns[ended], self._lengths[ended]
            )
            self._restart(ended)
        self._restart(np.flatnonzero(~live))
        self._unready = None
        return StepResult(rewards, terminated, truncated, forfeited, endings)

    def _find_forfeits(self, rows: Array, actions: Array) -> Array:
        """Which actions lose their games. One that is refused raises, with nothing changed."""
        if self.states.first_illegal(rows, actions) < 0:
            return np.zeros(len(rows), np.bool_)
        if self._on_illegal == "raise":
            self.states.require_legal(rows, actions)
        for extreme in (actions.min(), actions.max()):
            as_move(extreme, self.game.num_actions)
        illegal: Array = self.states.masks(rows)[np.arange(len(rows)), actions] == 0
        warn_of_forfeit(self.states.state(rows[illegal][0]).refusal(actions[illegal][0]))
        return illegal

    def _play_others(self, rows: Array) -> None:
        seating = self.sides.seating
        seating.play(self.states, rows)
        movers = self.states.movers(seating.numbers, rows)
        self._done[rows], self._has_left[rows] = movers != CALLER, movers == CALLER_HAS_LEFT
        mine = rows[movers == CALLER]
        self._seats[mine] = self.states.to_act[mine]

    def observe(self, rows: Array | None = None) -> Array:
        rows = self.states.rows if rows is None else rows
        return self.states.observe(self.observation, rows, self._seats[rows])

    def action_masks(self) -> Array:
        """Empty where the learner has nothing to decide."""
        masks = self.infos()["action_mask"]
        return np.zeros_like(masks, np.bool_) if self._unready else masks.astype(np.bool_)

    def infos(self, rows: Array | None = None) -> dict[str, Array]:
        """What `OneSideEnv` puts in each info, with a row for each env."""
        rows = self.states.rows if rows is None else rows
        masks = self.states.masks(rows)
        masks[self._done[rows]] = 0
        return {"action_mask": masks, "seat": self._seats[rows]}


def split_infos(infos: Mapping[str, Array]) -> list[dict[str, Any]]:
    """A dict for each env."""
    pairs = zip(infos["action_mask"], infos["seat"].tolist(), strict=True)
    return [{"action_mask": mask, "seat": seat} for mask, seat in pairs]
