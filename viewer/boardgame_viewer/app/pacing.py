"""Moves along a timeline at a watchable pace, and has the computer's players extend a live one."""

import time
from concurrent.futures import Future

from boardgame_envs.session.background import BackgroundPlayers, in_turn
from boardgame_envs.session.timelines import LiveTimeline, Timeline
from boardgame_viewer.app.render_loop import RenderLoop
from boardgame_viewer.render.window import GameWindow, Input
from boardgame_viewer.scene.view import MOVES_PER_SECOND, SPEEDS
from boardgame_viewer.ui.shots import Shot, steps_to_reach, times_to_stay

_FACTORS = {"arrow_up": 2, "=": 2, "+": 2, "arrow_down": 0.5, "-": 0.5}
_NOTICED_SECONDS = 0.2


class TimelineLoop(RenderLoop):
    def __init__(
        self,
        window: GameWindow,
        timeline: Timeline,
        speed: float = 1,
        background: BackgroundPlayers | None = None,
    ) -> None:
        background = (background or BackgroundPlayers(timeline.game)).beside(timeline.seated())
        super().__init__(window, timeline.keyframes, timeline.players, background, timeline.seat)
        self.timeline, self.speed = timeline, speed
        self._move: Future[int] | None = None
        self._asked_at = 0.0
        self.go_to(0)

    @property
    def is_at_end(self) -> bool:
        return self.cursor + 1 == len(self.keyframes)

    @property
    def has_rested(self) -> bool:
        return self.elapsed >= times_to_stay(self.keyframe)

    def go_to(self, cursor: int) -> None:
        cursor = min(max(0, cursor), len(self.keyframes) - 1)
        seconds = steps_to_reach(self.keyframes[cursor]) / MOVES_PER_SECOND / self.speed
        self.show(cursor, seconds, animate=cursor == self.cursor + 1)

    def handle(self, event: Input) -> None:
        if isinstance(event, str) and event in _FACTORS:
            self.speed = min(max(self.speed * _FACTORS[event], SPEEDS[0]), SPEEDS[1])
        else:
            super().handle(event)

    def extend(self) -> None:
        """Play the move that has been thought of, if any, and ask for the next."""
        timeline = self.timeline
        if not isinstance(timeline, LiveTimeline):
            return
        if self._move and self._move.done():
            move, self._move = self._move, None
            timeline.play(move.result())
        if not self._move and timeline.can_extend():
            self._move, self._asked_at = in_turn(timeline.think), time.monotonic()

    def _dots(self) -> int:
        """From 1 to 3 and round again, while everyone waits for a move to be thought of."""
        waited = time.monotonic() - self._asked_at
        is_awaited = self._move and self.is_at_end and self.keyframe.state.current_player >= 0
        return 1 + int(3 * waited) % 3 if is_awaited and waited > _NOTICED_SECONDS else 0

    def appearance(self) -> object:
        return self._dots()

    def decorate(self, shot: Shot) -> Shot:
        if not (dots := self._dots()):
            return shot
        status = f"{shot.content.names[shot.content.active]} is thinking {'●' * dots}"
        return shot._replace(content=shot.content._replace(status=status))
