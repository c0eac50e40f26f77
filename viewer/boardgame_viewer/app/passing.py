"""The pause in which people who share a window change places, in a game with secrets."""

from collections.abc import Callable

from boardgame_envs.session.keyframes import Keyframe
from boardgame_viewer.app.render_loop import RenderLoop
from boardgame_viewer.render.window import GameWindow, Input
from boardgame_viewer.scene.base import Card
from boardgame_viewer.ui.dialogs import Dialog, Row
from boardgame_viewer.ui.hud import Controls
from boardgame_viewer.ui.painting import Button
from boardgame_viewer.ui.shots import Shot


class PassLoop(RenderLoop):
    """It holds nothing of the game in play, so it can show nothing of it."""

    def __init__(self, window: GameWindow, seat: int, carry_on: Callable[[], RenderLoop]) -> None:
        super().__init__(window, [Keyframe.opening(window.stage.scene.game)])
        self._name, self._carry_on = window.stage.director.seat_names(()).titles[seat], carry_on

    def controls(self) -> Controls:
        return Controls(hint="")

    def decorate(self, shot: Shot) -> Shot:
        title = shot.state.game.rules.title
        cards = tuple(Card(card.colour) for card in shot.content.cards)
        content = shot.content._replace(heading=title, status="", names=(), cards=cards)
        return shot._replace(content=content, pieces=(), tooltip=None)

    def dialog(self) -> Dialog:
        # Not Enter, which may still be held down from playing a move.
        button = Button("space", f"I am {self._name} (Space)")
        words = "The others should look away."
        return Dialog(f"Pass the screen to {self._name}", (words,), (Row("", (button,)),))

    def handle(self, event: Input) -> None:
        if event == "space":
            self.following = self._carry_on()
        elif event in ("escape", "h", "f1"):
            super().handle(event)
