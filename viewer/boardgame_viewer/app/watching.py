"""`boardgame watch` in a window: pause, step, seek, and a review along the timeline."""

import bisect
from collections.abc import Callable
from concurrent.futures import Future

from boardgame_envs.players.review import Review
from boardgame_envs.session.background import BackgroundPlayers, Reviewed, in_turn, let_others_in
from boardgame_envs.session.timelines import Timeline
from boardgame_viewer.app.pacing import TimelineLoop
from boardgame_viewer.app.render_loop import RenderLoop
from boardgame_viewer.render.window import GameWindow, Input, Seek
from boardgame_viewer.scene.view import SPEEDS
from boardgame_viewer.ui.commentary import Commentary
from boardgame_viewer.ui.hud import Controls
from boardgame_viewer.ui.painting import Button
from boardgame_viewer.ui.panels import LogLine
from boardgame_viewer.ui.shots import Shot
from boardgame_viewer.ui.track import HOW_TO_WATCH, Track

_SNAP = 0.012
"""A click this near to a mistake's mark, as a share of the timeline, goes to the mistake."""


class WatchLoop(TimelineLoop):
    how_to = (HOW_TO_WATCH,)

    def __init__(
        self,
        window: GameWindow,
        timeline: Timeline,
        speed: float = 1,
        background: BackgroundPlayers | None = None,
    ) -> None:
        super().__init__(window, timeline, speed, background)
        self.is_paused, self._steps_asked = False, 0
        self.rematch: Callable[[], RenderLoop] | None = None
        self._reviewing: Future[Reviewed] | None = None
        self._commentary, self._note = Commentary(timeline), ""

    @property
    def review(self) -> Review | None:
        return self._commentary.review

    def controls(self) -> Controls:
        usual, last = super().controls(), len(self.keyframes) - 1
        has_less, has_more = self.cursor > 0, not self.is_at_end or self.timeline.can_extend()
        buttons = (
            Button("home", "Start", has_less, tip="To the first move (Home)"),
            Button("page_up", "◀◀", has_less, tip="Back a round (Page Up)"),
            Button("arrow_left", "Back", has_less, tip="Back a move (←)"),
            Button("space", " Play " if self.is_paused else "Pause ", tip="Play or pause (Space)"),
            Button("arrow_right", "Step", has_more, tip="On a move (→)"),
            Button("page_down", "▶▶", has_more, tip="On a round (Page Down)"),
            Button("end", "End", has_more, tip="To the last move (End)"),
            Button("arrow_down", "−", self.speed > SPEEDS[0], tip="Slower (↓)"),
            Button("arrow_up", f"{self.speed:.2g}× +", self.speed < SPEEDS[1], tip="Faster (↑)"),
            *usual.buttons,
            *([Button("rematch", "Rematch")] if self.rematch else []),
        )
        track = Track(
            self.cursor,
            last,
            self._commentary.caption(self.cursor),
            self._commentary.note(self.cursor) or self._note,
            self.timeline.round_starts,
            self.window.stage.director.team_colours,
            self.review,
        )
        return usual._replace(buttons=buttons, track=track)

    def entries(self, index: int) -> list[LogLine]:
        return self._commentary.with_remark(index, super().entries(index))

    def decorate(self, shot: Shot) -> Shot:
        scene = self.window.stage.scene
        pieces, labels = self._commentary.on_the_board(scene, shot.state, self.cursor)
        shot = shot._replace(pieces=[*shot.pieces, *pieces], labels=[*shot.labels, *labels])
        return super().decorate(shot)

    def handle(self, event: Input) -> None:
        if event == "space":
            self.is_paused = not self.is_paused
        elif event == "arrow_right":
            self.is_paused, self._steps_asked = True, self._steps_asked + 1
        elif event == "rematch" and self.rematch:
            self.following = self.rematch()
        elif (target := self._target_of(event)) is not None:
            self.is_paused, self._steps_asked = True, 0
            if target != self.cursor:
                self.go_to(target)
        else:
            super().handle(event)

    def _target_of(self, event: Input) -> int | None:
        starts, cursor, last = self.timeline.round_starts, self.cursor, len(self.keyframes) - 1
        marked = self._commentary.marked
        if isinstance(event, Seek):
            near = [at for at in marked if abs(at - event.share * last) <= _SNAP * last]
            return near[0] if near and not event.is_drag else round(event.share * last)
        if event == "m" and marked:
            return marked[(marked.index(cursor) + 1) % len(marked) if cursor in marked else 0]
        if event == "page_up":
            return starts[max(0, bisect.bisect_left(starts, cursor) - 1)]
        if event == "page_down":
            following = bisect.bisect_right(starts, cursor)
            return starts[following] if following < len(starts) else last
        return {"home": 0, "end": last, "arrow_left": cursor - 1}.get(str(event))

    def advance(self) -> None:
        self.extend()
        self._review()
        if self.is_at_end:
            self._steps_asked *= self.timeline.can_extend()
        elif self._steps_asked or (not self.is_paused and self.has_rested):
            self._steps_asked = max(0, self._steps_asked - 1)
            self.go_to(self.cursor + 1)

    def _review(self) -> None:
        if not (self._reviewing or self.timeline.can_extend()):
            replay, self._note = self.timeline.replay(), "Reviewing…"
            self._reviewing = in_turn(
                lambda: self.background.review(replay, self.seat, let_others_in)
            )
        elif self._reviewing and self._reviewing.done() and not self.review:
            if failure := self.background.failure(self._reviewing):
                self._note = f"No review: {failure}"
            else:
                self._commentary = Commentary(self.timeline, self._reviewing.result())
