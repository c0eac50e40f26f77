"""Asks agents for their moves and opinions, in the background, so that a window never freezes."""

import contextlib
import functools
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple, TypeVar

from boardgame_envs.engine.game import BaseState, Game, State, View
from boardgame_envs.engine.replay import Replay
from boardgame_envs.players.analysis import Analyst
from boardgame_envs.players.endings import endings_of
from boardgame_envs.players.loading import PlayerLike
from boardgame_envs.players.review import Review, analyse
from boardgame_envs.session.keyframes import Thoughts
from boardgame_envs.support.background import in_background
from boardgame_envs.support.errors import PlayerError, RulesError

_HINT_SIMULATIONS = 400
_LONGEST_TURN, _MOST_TURNS = 24, 20
_turn = threading.Lock()
"""A user's model need not be safe to call from two threads."""

Result = TypeVar("Result")


def in_turn(work: Callable[[], Result]) -> "Future[Result]":
    def run() -> Result:
        with _turn:
            return work()

    return in_background(run)


def let_others_in(_: int) -> None:
    """For long work that is done `in_turn` to call now and then."""
    _turn.release()
    time.sleep(0.002)
    _turn.acquire()


class Reviewed(NamedTuple):
    review: Review
    better_turns: dict[int, list[int]]
    """For each mistake, by its index, the actions that the rest of the turn should have been."""


class BackgroundPlayers:
    """Speaks for `chosen`, or else for the player to act, or else for any that has opinions."""

    def __init__(
        self, game: Game, seated: Sequence[PlayerLike | None] = (), chosen: PlayerLike | None = None
    ) -> None:
        self._game, self._seated = game, seated
        self._chosen = None if chosen is None else Analyst.of(chosen, game)

    def beside(self, seated: Sequence[PlayerLike | None]) -> "BackgroundPlayers":
        """The same, among other players."""
        background = BackgroundPlayers(self._game, seated)
        background._chosen = self._chosen
        return background

    @functools.cached_property
    def _by_seat(self) -> dict[int, Analyst]:
        found: dict[int, Analyst] = {}
        for seat, player in enumerate(() if self._chosen else self._seated):
            with contextlib.suppress(PlayerError):
                found |= {seat: Analyst.of(player, self._game)} if player else {}
        return found

    @functools.cached_property
    def _judge(self) -> Analyst:
        """Says how the teams stand. A search would take long over a whole game."""
        models = (
            Analyst(each.model.name, each.model) for each in self._by_seat.values() if each.model
        )
        return self._chosen or next(models, None) or Analyst.of(None, self._game)

    def about(self, state: BaseState) -> Thoughts:
        """Given a view, it asks nothing of another seat's player."""
        mover, seen = self._by_seat.get(state.current_player), self._judge.look_from(state)
        if isinstance(state, View) and state.seat != state.current_player:
            mover = None
        weights = tuple((mover.look([state]) if mover else seen).priors[0].tolist())
        thoughts = Thoughts(weights, (), (mover or self._judge).name, self._judge.name)
        if endings_of(self._game).is_decisive:
            return thoughts._replace(win_chances=tuple(seen.win_chances[0].tolist()))
        return thoughts._replace(expected_returns=tuple(seen.expected_returns[0].tolist()))

    def advise(self, state: BaseState, first: int | None = None) -> list[int]:
        """The rest of the mover's turn, up to any roll: the best, or the best after `first`."""
        judge, seat = self._judge.searching(_HINT_SIMULATIONS), state.current_player
        actions = [int(judge.look([state]).priors.argmax()) if first is None else first]
        # A view cannot be played on, and a seat that plays alone has a turn with no end.
        while isinstance(state, State) and state.finished.count(False) > 1:
            state = state.after(actions[-1])
            if state.current_player != seat or len(actions) == _LONGEST_TURN:
                break
            actions.append(int(judge.look([state]).priors.argmax()))
        return actions

    def review(
        self, replay: Replay, seat: int | None, progress: Callable[[int], object] = lambda _: None
    ) -> Reviewed:
        review, states = (
            analyse(replay, self._judge, seat=seat, progress=progress),
            [*replay.states()],
        )
        turns = {mistake.index: [mistake.better] for mistake in review.mistakes}
        for index, _, better, _, mover in review.mistakes[:_MOST_TURNS]:
            turns[index] = self.advise(states[index].seen_by(mover), better)
            progress(0)
        return Reviewed(review, turns)

    def failure(self, done: "Future[Any]") -> str:
        """Why there is no opinion: a game whose secrets cannot be sampled can still be played."""
        error = done.exception()
        return str(error) if self._game.has_secrets and isinstance(error, RulesError) else ""
