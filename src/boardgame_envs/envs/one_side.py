"""One side of a game as a Gymnasium env."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from boardgame_envs.engine.batch import INTERRUPTED
from boardgame_envs.engine.game import Game, State
from boardgame_envs.engine.replay import Replay
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.envs.arguments import as_game
from boardgame_envs.envs.rendering import RENDER_FPS, RENDER_MODES, EnvRenderer
from boardgame_envs.envs.sides import Sides
from boardgame_envs.envs.single_game import SingleGameEnv
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.custom import CustomPlayer, ImportedPlayer
from boardgame_envs.players.loading import DEFAULT_PLAYER, PlayerLike
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.validation import check_seed


class OneSideEnv(SingleGameEnv, gymnasium.Env[Array, Any]):
    """The other seats are played inside the env, so each step is one of the learner's decisions.

    The observation is the vector, or the planes, of the learner's seat that is to act. A reward
    is the change in its seats' mean return. Other keyword arguments are game options.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        game: Game | str,
        *,
        side: str | None = None,
        opponent: PlayerLike = DEFAULT_PLAYER,
        teammate: PlayerLike = DEFAULT_PLAYER,
        observation: str = "vector",
        on_illegal: str = "forfeit",
        render_mode: str | None = None,
        render_size: tuple[int, int] | None = None,
        camera: Mapping[str, float] | None = None,
        **options: Any,
    ) -> None:
        game = as_game(game, options)
        renderer = EnvRenderer(render_mode, render_size, camera)
        super().__init__(game, observation, on_illegal, renderer)
        self._sides = Sides(game, side, opponent, teammate)
        self._players: list[BulkPlayer | None] = []
        self._batch: StateBatch | None = None
        """Where the other seats move."""
        self._seats = [0]
        self._seat = 0
        """The one of the learner's seats that is to act, or that acted last."""
        self._paid = 0.0
        self._unready: str | None = INTERRUPTED
        self.metadata = dict(self.metadata)
        self.observation_space = game.observation_space(observation)
        self.action_space = spaces.Discrete(game.num_actions)

    def replay(self) -> Replay:
        """The episode so far."""
        return Replay.of(self.game_state, [p.name if p else "learner" for p in self._players])

    def set_opponent(self, opponent: PlayerLike) -> None:
        """Change the opponent, from the next episode on."""
        self._sides.set_opponent(opponent)

    def action_masks(self) -> Array:
        mask = self.game_state.action_mask().astype(np.bool_)
        return mask & (not self._unready and not self._is_done())

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """`options` may give a `"state"` to start from, or any of the game's loaded options."""
        self._start_episode(seed, options)
        self._unready, seed = INTERRUPTED, check_seed(seed)
        super().reset(seed=seed)
        self._sides.draw(self.np_random, np.zeros(1, np.int64))
        self._players = self._sides.seating.seats()
        self._seats = [seat for seat, player in enumerate(self._players) if player is None]
        self._seat, self._paid = self._seats[0], 0.0
        if seed is not None:
            self._sides.reseed(seed)
        for player in filter(None, self._players):
            episode_seed = int(self.np_random.integers(2**63))
            # A user's player may be slow to make again, so only a seeded reset does that.
            if not isinstance(player, CustomPlayer | ImportedPlayer):
                player.reseed(episode_seed)
        self._play_others()
        self._unready = None
        return self._observe(), self._info()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        state = self.game_state
        # The others, or chance, may have ended the game before the first decision.
        is_done = self._is_done()
        seat = state.current_player
        # If another seat's player raised, or Ctrl-C came, that seat is still to act.
        if self._unready or not (is_done or (seat >= 0 and self._players[seat] is None)):
            raise RuntimeError(self._unready or INTERRUPTED)
        was_legal = is_done or self._play(action)
        self._unready = INTERRUPTED
        self._play_others()
        done, returns = self._is_done(), state.returns
        total = sum([returns[seat] for seat in self._seats]) / len(self._seats)
        reward, self._paid = total - self._paid, total
        truncated = done and state.truncated and not self._has_left(state)
        observation = self._observe()
        self._unready = "the episode is over; call reset()" if done else None
        info = self._info() if was_legal else self._info() | {"illegal_action": True}
        return observation, reward, done and not truncated, truncated, info

    def _is_done(self) -> bool:
        state = self.game_state
        return state.is_over or self._has_left(state)

    def _has_left(self, state: State) -> bool:
        finished = state.finished
        return finished[self._seat] and all(finished[seat] for seat in self._seats)

    def _play_others(self) -> None:
        episode, state = self._episode, self.game_state
        if not self._is_done() and self._players[state.current_player]:
            if not self._batch or self._batch.games[0] is not state.game:
                self._batch = StateBatch([state.game], 1, 0)
            self._batch.load_episode(episode)
            try:
                self._sides.seating.play(self._batch, self._batch.rows, uses_own_dice=True)
            finally:
                self._batch.store_episode(episode)
        if not self._is_done():
            self._seat = state.current_player
        if self.render_mode == "human":
            self.render()

    def _rendered_seat(self) -> int:
        return self._seat

    def _observe(self) -> Array:
        return self.game_state.observe(self._seat, self._observation)

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self.action_masks().astype(np.int8), "seat": self._seat}
