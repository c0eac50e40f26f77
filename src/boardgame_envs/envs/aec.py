"""Any game as a PettingZoo AEC env."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.env import AECIterable

from boardgame_envs.engine.game import Game, State
from boardgame_envs.engine.replay import Replay
from boardgame_envs.envs.arguments import as_game
from boardgame_envs.envs.rendering import RENDER_FPS, RENDER_MODES, EnvRenderer
from boardgame_envs.envs.single_game import SingleGameEnv
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import IllegalActionError, OptionError, unknown

Observation = dict[str, Array]


class _Turns(AECIterable[str, Any, Any]):
    def __iter__(self) -> Any:
        env, left = self.env, self.max_iter
        while left > 0 and env.agents:
            left -= 1
            yield env.agent_selection


class BoardGameEnv(SingleGameEnv, AECEnv[str, Any, Any]):
    """Observations are `{"observation": planes or vector, "action_mask": int8}`.

    Actions are `Discrete(game.num_actions)`. Rewards are the changes in each seat's return.
    Reaching a limit on rounds or moves is a truncation. Other keyword arguments are game options.
    """

    def __init__(
        self,
        game: Game | str,
        *,
        render_mode: str | None = None,
        observation: str = "planes",
        on_illegal: str = "raise",
        render_size: tuple[int, int] | None = None,
        camera: Mapping[str, float] | None = None,
        **options: Any,
    ) -> None:
        game = as_game(game, options)
        renderer = EnvRenderer(render_mode, render_size, camera)
        super().__init__(game, observation, on_illegal, renderer)
        self.metadata = {
            "name": f"{game.name}_v{game.version}",
            "render_modes": list(RENDER_MODES),
            "render_fps": RENDER_FPS,
            "is_parallelizable": False,
        }
        self.possible_agents = list(game.agents)
        self._seats = {agent: seat for seat, agent in enumerate(game.agents)}
        self.action_spaces = {agent: spaces.Discrete(game.num_actions) for agent in game.agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=game.observation_space(observation),
                action_mask=spaces.Box(0, 1, (game.num_actions,), np.int8),
            )
            for agent in game.agents
        }
        self._space_of, self.state_space = game, game.observation_space("planes")

    def replay(self) -> Replay:
        """The episode so far."""
        return Replay.of(self.game_state)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """`options` may give a `"state"` to start from, or any of the game's loaded options."""
        self._start_episode(seed, options)
        state = self.game_state
        if state.game is not self._space_of:
            self._space_of, self.state_space = state.game, state.game.observation_space("planes")
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self._skip_agent_selection: Any = None
        is_given = options and options.get("state") is not None
        self._paid = state.start_and_moves()[0].returns if is_given else [0.0] * len(self.agents)
        self._has_rewards = False
        # PettingZoo wants no reward before the first step, so one from the set-up waits for it.
        if state.is_over:
            self._pay(state)
        self._hand_over(state)

    def observe(self, agent: str) -> Observation:
        state, seat = self._episode.state, self._seats.get(agent)
        if seat is None:
            raise OptionError(unknown("agent", agent, self.possible_agents))
        return state.observe_with_mask(seat, self._observation)

    # PettingZoo's own `last` and `agent_iter` take as long as all the rest of a step.

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        _ = self._episode.state
        agent = self.agent_selection
        return (
            self.observe(agent) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        _ = self._episode.state
        return _Turns(self, max_iter)  # type: ignore[no-untyped-call]

    def step(self, action: Any) -> None:
        state = self._episode.state
        if (seat := state.current_player) < 0:
            return self._dead_step(action)
        agent = self.possible_agents[seat]
        if not self._play(action):
            self.infos[agent] = {"illegal_action": True}
        self._cumulative_rewards[agent] = 0.0
        if self._has_rewards or state.returns != self._paid:
            self._pay(state)
        return self._hand_over(state)

    def _dead_step(self, action: Any) -> None:
        if not self.agents:
            warnings.warn("step() was called after the game ended; call reset()", stacklevel=3)
        elif action is not None:
            raise IllegalActionError("the game is over, so the only valid action is None")
        else:
            self._was_dead_step(None)

    def _pay(self, state: State) -> None:
        returns = state.returns
        for agent, total, paid in zip(self.agents, returns, self._paid, strict=True):
            self.rewards[agent] = total - paid
        self._accumulate_rewards()
        self._has_rewards = returns != self._paid
        self._paid = returns

    def _hand_over(self, state: State) -> None:
        if (seat := state.current_player) < 0:
            seat, is_truncated = 0, state.truncated
            for index, agent in enumerate(self.agents):
                self.truncations[agent] = is_truncated and not state.finished[index]
                self.terminations[agent] = not self.truncations[agent]
        self.agent_selection = self.possible_agents[seat]
        if self.render_mode == "human":
            self.render()

    def state(self) -> Array:
        """The whole position, for a centralised critic: the planes that seat 0 sees."""
        return self.game_state.observe(0, "planes")
