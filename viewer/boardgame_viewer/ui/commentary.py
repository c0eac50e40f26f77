"""What a review says of a replay: on its timeline, in its log and on its board."""

from boardgame_envs.engine.game import BaseState
from boardgame_envs.players.review import MOST_MARKED
from boardgame_envs.session.background import Reviewed
from boardgame_envs.session.timelines import Timeline
from boardgame_viewer.scene.base import Piece, Scene
from boardgame_viewer.ui import paths
from boardgame_viewer.ui.painting import MISTAKE
from boardgame_viewer.ui.panels import Label, LogLine


class Commentary:
    """A mistake belongs to the keyframe before its move. With no review, it has little to say."""

    def __init__(self, timeline: Timeline, reviewed: Reviewed | None = None) -> None:
        self._timeline = timeline
        self.review = reviewed.review if reviewed else None
        self._turns = reviewed.better_turns if reviewed else {}
        mistakes, told = (self.review.mistakes, self.review.told) if self.review else ([], [])
        self.marked = [mistake.index for mistake in mistakes[:MOST_MARKED]]
        self._played = {mistake.index: mistake.played for mistake in mistakes}
        self._remarks = {
            mistake.index: "{seat} gives up {cost}: “{better}” beats “{played}”".format(**words)
            for mistake, words in zip(mistakes, told, strict=True)
        }

    def caption(self, index: int) -> str:
        move = f"Before move {index + 1:,}" if index in self._remarks else f"Move {index:,}"
        last = len(self._timeline.keyframes) - 1
        return f"{move} of {last:,}  ·  Round {self._timeline.round_at(index)}"

    def note(self, index: int) -> str:
        if not self.review:
            return ""
        marks = "; ① is the worst mistake (M)" if self.marked else ""
        usual = f"{self.review.measure.capitalize()}, says {self.review.player}{marks}"
        return self._remarks.get(index, usual)

    def with_remark(self, index: int, lines: list[LogLine]) -> list[LogLine]:
        """The log's lines on the move that led to a keyframe."""
        if not (lines and (remark := self._remarks.get(index - 1))):
            return lines
        return [
            lines[0],
            LogLine(f"Move {index:,}: {remark}", MISTAKE, lines[0].stripe),
            *lines[1:],
        ]

    def on_the_board(
        self, scene: Scene, state: BaseState, index: int
    ) -> tuple[list[Piece], list[Label]]:
        if index not in self._played:
            return [], []
        played, named = paths.on_the_board(scene, state, [self._played[index]], "Played", MISTAKE)
        better, more = paths.on_the_board(scene, state, self._turns[index], "Better", paths.ADVICE)
        return played + better, named + more
