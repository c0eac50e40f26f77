"""`boardgame watch` in a window: pause, step, seek, and a review along the timeline."""

import bisect
from collections.abc import Callable
from concurrent.futures import Future

from boardgame_envs.players.review import Mistake, Review
from boardgame_envs.session.background import BackgroundPlayers
from boardgame_envs.session.timelines import Timeline
from boardgame_viewer.app.pacing import TimelineLoop
from boardgame_viewer.app.render_loop import RenderLoop
from boardgame_viewer.render.stage import Shot
from boardgame_viewer.render.window import GameWindow, Input, Seek
from boardgame_viewer.scene.view import SPEEDS
from boardgame_viewer.ui.hud import Controls
from boardgame_viewer.ui.painting import MISTAKE, Button
from boardgame_viewer.ui.panels import Label, LogLine
from boardgame_viewer.ui.thoughts import team_colours
from boardgame_viewer.ui.track import MOST_MARKED, Track

_BETTER = "#5fe08a"
_SNAP = 0.012
"""A click this near to a mistake's mark, as a share of the timeline, goes to the mistake."""


class WatchLoop(TimelineLoop):
    how_to = (
        "Watching. Space pauses, ← and → step, Page Up and Page Down jump by a round, Home and End "
        "go to either end, and ↑ and ↓ change the speed. Drag along the timeline to seek. Its "
        "curves are each side's chance of winning or expected return, and its red marks the "
        "costliest mistakes, which M visits in turn. "
        "T shows what an agent thinks, and L folds the log.",
    )

    def __init__(
        self,
        window: GameWindow,
        timeline: Timeline,
        speed: float = 1,
        background: BackgroundPlayers | None = None,
    ) -> None:
        super().__init__(window, timeline, speed, background)
        self.is_paused, self._steps_asked = False, 0
        self.review: Review | None = None
        self.rematch: Callable[[], RenderLoop] | None = None
        self._reviewing: Future[Review] | None = None
        self._remarks: dict[int, str] = {}
        """On each mistake, by its keyframe before the move."""
        self._mistakes: dict[int, Mistake] = {}
        self._note = ""
        self._colours = team_colours(window.stage.scene, self.keyframe.state)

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
        caption = (
            f"Move {self.cursor:,} of {last:,}  ·  Round {self.timeline.round_at(self.cursor)}"
        )
        note = self._remarks.get(self.cursor, self._note)
        track = Track(
            self.cursor, last, caption, note, self.timeline.round_starts, self._colours, self.review
        )
        return usual._replace(buttons=buttons, track=track)

    def entries(self, index: int) -> list[LogLine]:
        entries = super().entries(index)
        if remark := self._remarks.get(index - 1):
            entries.insert(1, LogLine(remark, MISTAKE, entries[0].stripe))
        return entries

    def decorate(self, shot: Shot) -> Shot:
        scene, labels = self.window.stage.scene, list(shot.labels)
        if (mistake := self._mistakes.get(self.cursor)) and scene.places():
            for action, words, fill in (
                (mistake.played, "Played", MISTAKE),
                (mistake.better, "Better", _BETTER),
            ):
                if at := scene.places().get(scene.place_of(shot.state, action)):
                    labels.append(Label(words, (*at, 0.3), fill))
        return super().decorate(shot._replace(labels=labels))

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
        marked = [m.index for m in self.review.mistakes[:MOST_MARKED]] if self.review else []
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
            self._reviewing, self._note = (
                self.background.review(self.timeline.replay(), self.seat),
                "Reviewing…",
            )
        elif self._reviewing and self._reviewing.done() and not self.review:
            if failure := self.background.failure(self._reviewing):
                self._note = f"No review: {failure}"
                return
            self.review, name = self._reviewing.result(), self.timeline.game.action_name
            titles = self.window.stage.seat_names(self.players).titles
            self._remarks = {
                at: f"{titles[seat]} gives up {self.review.format(cost)}: "
                f"“{name(better)}” beats “{name(played)}”"
                for at, played, better, cost, seat in self.review.mistakes
            }
            self._mistakes = {mistake.index: mistake for mistake in self.review.mistakes}
            marks = "; ① is the worst mistake (M)" if self._remarks else ""
            self._note = f"{self.review.measure.capitalize()}, says {self.review.player}{marks}"
