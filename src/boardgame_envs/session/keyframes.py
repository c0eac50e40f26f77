"""What the viewer shows: a game as a series of positions, each with how it came about."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from boardgame_envs.authoring.events import Event
from boardgame_envs.authoring.seats import CHANCE
from boardgame_envs.engine.game import State
from boardgame_envs.engine.log import Log, read_log


class Keyframe(NamedTuple):
    state: State
    before: State | None = None
    """With `move`, what led here. There is none at the start of a game."""
    move: int = 0
    outcome: int | None = None
    """Chance's latest."""

    @property
    def events(self) -> Sequence[Event]:
        return _events(self.before, self.move) if self.before else ()

    @property
    def caption(self) -> str:
        """The move in words and, of what it caused, the first thing worth a label."""
        told = [*self.events[:1], *(event for event in self.events if event.label)]
        return ". ".join(event.text for event in told[:2])

    def after(self, move: int) -> "Keyframe":
        outcome = move if self.state.current_player == CHANCE else self.outcome
        return Keyframe(self.state.after(move), self.state, move, outcome)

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
