"""What the viewer shows: a game as a series of positions, each with how it came about."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from boardgame_envs.authoring.events import Event
from boardgame_envs.authoring.seats import CHANCE, EMPTY
from boardgame_envs.engine.game import BaseState, Game, State, View
from boardgame_envs.engine.log import Log, read_log
from boardgame_envs.support.validation import whole_number


def check_seat(game: Game, seat: int | None, name: str = "seat") -> int | None:
    """Whose view to show. None shows everything, as any seat does in a game without secrets."""
    if seat is None:
        return None
    seat = whole_number(name, seat, 0, len(game.agents) - 1)
    return seat if game.has_secrets else None


class Keyframe(NamedTuple):
    state: BaseState
    before: BaseState | None = None
    """With `move`, what led here. There is none at the start of a game."""
    move: int = 0
    outcome: int | None = None
    """Chance's latest."""

    @classmethod
    def opening(cls, game: Game) -> "Keyframe":
        """The first position of every game, which gives nothing away."""
        return cls(game.new_state().seen_by(0))

    def seen_by(self, seat: int | None) -> "Keyframe":
        """With views for its positions, and with neither the move nor the outcome."""
        if seat is None or not self.state.game.has_secrets:
            return self
        return Keyframe(self.state.view(seat), self.before and self.before.view(seat), EMPTY)

    @property
    def seat(self) -> int | None:
        """Whose view it is."""
        return self.state.seat if isinstance(self.state, View) else None

    @property
    def whole(self) -> State:
        assert isinstance(self.state, State)
        return self.state

    @property
    def events(self) -> Sequence[Event]:
        if isinstance(self.state, View):
            return _events_seen(self.before, self.state) if self.before else ()
        return _events(self.before, self.move) if self.before else ()

    @property
    def is_unnoticed(self) -> bool:
        """Whether it is a step of chance that tells its seat nothing, as most of a deal are."""
        if self.seat is None or self.before is None:
            return False
        return self.before.current_player == CHANCE and len(self.events) == 1

    @property
    def caption(self) -> str:
        """The move in words and, of what it caused, the first thing worth a label."""
        told = [*self.events[:1], *(event for event in self.events if event.label)]
        return ". ".join(event.text for event in told[:2])

    def after(self, move: int) -> "Keyframe":
        outcome = move if self.state.current_player == CHANCE else self.outcome
        return Keyframe(self.whole.after(move), self.state, move, outcome)

    def followed_by(self, moves: Sequence[int]) -> list["Keyframe"]:
        """This keyframe, and one for each move."""
        keyframes = [self]
        for move in moves:
            keyframes.append(keyframes[-1].after(move))
        return keyframes


@functools.lru_cache(maxsize=256)
def _events(before: State, move: int) -> Sequence[Event]:
    """Worked out only for the moves that are looked at, so a long game opens at once."""
    return before.events(move)


@functools.lru_cache(maxsize=64)
def _events_seen(before: View, view: View) -> Sequence[Event]:
    return view.events_since(before)


class Thoughts(NamedTuple):
    """What an agent makes of a position."""

    weights: tuple[float, ...] = ()
    """For each action."""
    win_chances: tuple[float, ...] = ()
    player: str = ""
    """Whose the weights are."""
    judge: str = ""
    """Whose the chances or the returns are."""
    expected_returns: tuple[float, ...] = ()
    """In place of the chances, in a game where they say more."""


class EpisodeTracker:
    """Keeps up with an env's episodes."""

    latest: Keyframe

    def __init__(self) -> None:
        self._state: State | None = None
        self._seen: Log = b""

    def catch_up(self, state: State) -> list[Keyframe]:
        """What has happened to an env's live state. A new episode or a forfeit is one keyframe."""
        is_new = state is not self._state
        if is_new:
            start, moves = state.start_and_moves()
            self._state, self.latest = state, Keyframe(start)
        else:
            _, moves = read_log(state.log, since=self._seen)
        keyframes = self.latest.followed_by(moves)
        self.latest, self._seen = keyframes[-1], state.log
        if is_new or self.latest.state.is_over != state.is_over:
            self.latest = self.latest._replace(state=state.clone())
            return [self.latest]
        return keyframes[1:]
