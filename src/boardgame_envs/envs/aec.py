"""Any game as a PettingZoo AEC env."""

import warnings
from typing import Any

from pettingzoo import AECEnv
from pettingzoo.utils.env import AECIterable

from boardgame_envs.engine.game import State
from boardgame_envs.envs.every_seat import EverySeatEnv, Observation
from boardgame_envs.support.errors import IllegalActionError, OptionError, unknown


class _Turns(AECIterable[str, Any, Any]):
    def __iter__(self) -> Any:
        env, left = self.env, self.max_iter
        while left > 0 and env.agents:
            left -= 1
            yield env.agent_selection


class BoardGameEnv(EverySeatEnv, AECEnv[str, Any, Any]):
    """Observations are `{"observation": planes or vector, "action_mask": int8}`.

    Actions are `Discrete(game.num_actions)`. Rewards are the changes in each seat's return.
    Reaching a limit on rounds or moves is a truncation. Other keyword arguments are game options.
    """

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """`options` may give a `"state"` to start from, or any of the game's loaded options."""
        self._start_episode(seed, options)
        state = self.game_state
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self._skip_agent_selection: Any = None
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

    def _rendered_seat(self) -> int:
        return self._seats[self.agent_selection]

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
