"""`boardgame play` with no players: a person picks a side and a level."""

from collections.abc import Callable, Sequence

from boardgame_envs.engine.game import State
from boardgame_envs.players.people import LEVELS, PERSON
from boardgame_envs.session.keyframes import Keyframe
from boardgame_viewer.app.render_loop import RenderLoop
from boardgame_viewer.render.window import GameWindow, Input
from boardgame_viewer.ui.dialogs import Dialog, Row
from boardgame_viewer.ui.painting import Button


class LobbyLoop(RenderLoop):
    """`begin` is given "human" or a level for each team."""

    def __init__(
        self, window: GameWindow, state: State, begin: Callable[[Sequence[str]], RenderLoop]
    ) -> None:
        # Nobody has a seat yet, so no secret of a saved game may be shown.
        shown = Keyframe.opening(state.game) if state.game.has_secrets else Keyframe(state)
        super().__init__(window, [shown])
        self._game, self._begin = state.game, begin
        self.side = self.level = 0
        self.shows_log = False

    def reopened(self) -> "LobbyLoop":
        self.following = self
        return self

    def dialog(self) -> Dialog:
        teams = self.window.stage.director.seat_names(()).teams
        sides = (Button(f"side {n}", name, pressed=n == self.side) for n, name in enumerate(teams))
        levels = (
            Button(f"level {n}", name, pressed=n == self.level) for n, name in enumerate(LEVELS)
        )
        choices = (Row("Play as", tuple(sides)), Row("Level", tuple(levels))) if teams[1:] else ()
        last = Row("", (Button("f1", "Read the rules (H)"), Button("enter", "Start (Enter)")))
        return Dialog(
            self._game.rules.title,
            (self._game.rules_text().partition("\n")[0],),
            (*choices, last),
            width=440,
        )

    def handle(self, event: Input) -> None:
        kind, _, number = str(event).partition(" ")
        teams = len(self._game.teams)
        if kind == "side":
            self.side = int(number)
        elif kind == "level":
            self.level = int(number)
        elif event in ("arrow_left", "arrow_right"):
            self.side = (self.side + (1 if event == "arrow_right" else -1)) % teams
        elif event in ("arrow_up", "arrow_down"):
            self.level = (self.level + (1 if event == "arrow_up" else -1)) % len(LEVELS)
        elif event == "enter":
            rival = LEVELS[self.level]
            self.following = self._begin(
                [PERSON if n == self.side else rival for n in range(teams)]
            )
        else:
            super().handle(event)
