"""A `Simultaneous` game as a PettingZoo parallel env."""

from collections.abc import Mapping
from typing import Any

from pettingzoo import ParallelEnv

from boardgame_envs.authoring.seats import EMPTY
from boardgame_envs.authoring.simultaneous import Simultaneous
from boardgame_envs.engine.game import Game, State, as_move
from boardgame_envs.envs.every_seat import EverySeatEnv, Observation
from boardgame_envs.support.errors import IllegalActionError, OptionError, brief, unknown

Infos = dict[str, dict[str, Any]]


class ParallelGameEnv(EverySeatEnv, ParallelEnv[str, Any, Any]):
    """A step is one action by each seat that is still playing. All else is as in the AEC env."""

    def __init__(self, game: Game | str, **arguments: Any) -> None:
        super().__init__(game, **arguments)
        if not isinstance(self.game.rules, Simultaneous):
            raise OptionError(
                f"{self.game.id} is played in turns, and only a bg.Simultaneous game has a "
                'parallel env: make the "aec" env'
            )

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        """`options` may give a `"state"` to start from, or any of the game's loaded options."""
        self._start_episode(seed, options)
        return self._show(), {agent: {} for agent in self.agents}

    def _require_playable(self, start: State) -> None:
        super()._require_playable(start)
        if (start.position._committed != EMPTY).any():
            raise OptionError("a parallel env cannot start where some seats have already chosen")

    def step(
        self, actions: dict[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        state = self.game_state
        if not self.agents:
            raise RuntimeError("the episode is over; call reset()")
        infos: Infos = {agent: {} for agent in self.agents}
        for agent, action in self._read(actions).items():
            # An earlier seat's forfeit, or the limit of moves, may have ended the game.
            if not state.is_over and not self._play(action):
                infos[agent]["illegal_action"] = True
        returns, finished = state.returns, state.finished
        rewards, terminations, truncations = {}, {}, {}
        for agent in self.agents:
            seat = self._seats[agent]
            rewards[agent] = returns[seat] - self._paid[seat]
            truncations[agent] = state.truncated and not finished[seat]
            terminations[agent] = finished[seat] or (state.is_over and not state.truncated)
        observations, self._paid = self._show(), returns
        self.agents = [a for a in self.agents if not (terminations[a] or truncations[a])]
        return observations, rewards, terminations, truncations, infos

    def _read(self, actions: object) -> dict[str, int]:
        """In seat order, for those that have a choice. Whatever raises does so before any plays."""
        if not isinstance(actions, Mapping):
            raise IllegalActionError(f"actions must be a dict by agent, not {brief(actions)}")
        if strangers := [agent for agent in actions if agent not in self._seats]:
            raise IllegalActionError(unknown("agent", strangers[0], self.possible_agents))
        chosen = {}
        for agent in self.agents:
            turn = self._turn_of(agent)
            if turn.current_player != self._seats[agent]:
                continue
            if agent not in actions:
                raise IllegalActionError(f"no action is given for {agent}")
            chosen[agent] = action = as_move(actions[agent], self.game.num_actions)
            if self._on_illegal == "raise" and action not in turn.legal_actions():
                raise IllegalActionError(turn.refusal(action))
        return chosen

    def _turn_of(self, agent: str) -> State:
        """The position with that seat to act, if it is still playing."""
        state, seat = self.game_state, self._seats[agent]
        if state.is_over or state.finished[seat]:
            return state
        turn = state.clone()
        turn.position.to_act = turn.current_player = seat
        return turn

    def _show(self) -> dict[str, Observation]:
        if self.render_mode == "human":
            self.render()
        return {
            agent: self._turn_of(agent).observe_with_mask(self._seats[agent], self._observation)
            for agent in self.agents
        }
