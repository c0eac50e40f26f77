"""The loop that every window runs: poll, move the game along, draw. And what every window has."""

import functools
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future

from boardgame_envs.authoring.events import Event
from boardgame_envs.engine.game import BaseState
from boardgame_envs.session.background import BackgroundPlayers, in_turn
from boardgame_envs.session.keyframes import Keyframe, Thoughts
from boardgame_viewer.render.window import GameWindow, Input, Scroll
from boardgame_viewer.scene.picking import Thing
from boardgame_viewer.ui.dialogs import Dialog, Row
from boardgame_viewer.ui.hud import Controls
from boardgame_viewer.ui.painting import Button
from boardgame_viewer.ui.panels import Log, LogLine, Tooltip
from boardgame_viewer.ui.shots import MOVING_SHARE, Shot

CAMERA_HINT = (
    "Left-drag: move  ·  Right-drag: rotate  ·  Wheel: zoom  ·  R: reset view  ·  Esc: close"
)
_FRAME_SECONDS = 1 / 60
_REDRAW_SECONDS = 0.25
"""An unchanged picture is drawn this often, in case another window has uncovered it."""
_LABEL_SECONDS, _MOST_LABELS = 2.0, 6
_LOGGED_AT_ONCE = 40
_PAGE_SCROLLS = {"arrow_up": -45, "arrow_down": 45, "page_up": -280, "page_down": 280}


class RenderLoop:
    """Shows one of some keyframes at a time. Subclasses say which, and add keys of their own."""

    how_to: Sequence[str] = ()
    """Paragraphs that follow the rules."""

    def __init__(
        self,
        window: GameWindow,
        keyframes: list[Keyframe],
        players: Sequence[str] = (),
        background: BackgroundPlayers | None = None,
        seat: int | None = None,
    ) -> None:
        """With `seat`, all that is drawn, told or thought comes from that seat's view."""
        self.seat = seat
        self._seen = functools.lru_cache(2 * _LOGGED_AT_ONCE)(Keyframe.seen_by)
        self.window, self.keyframes, self.players = window, keyframes, tuple(players)
        self.background = background or BackgroundPlayers(window.stage.scene.game)
        self.cursor, self.hint = 0, CAMERA_HINT
        self.following: RenderLoop = self
        """The loop that is to have the window next."""
        self.shows_thoughts = False
        self.shows_log = len(window.stage.scene.game.agents) <= 4 or window.size[0] >= 900
        self._rules_scroll: float | None = None
        """None while the rules are closed."""
        self._log_scroll = 0
        self._is_moving, self._started, self._seconds = False, 0.0, 1.0
        self._labels: list[tuple[float, Event]] = []
        self._thinking: tuple[BaseState, Future[Thoughts]] | None = None
        self._thoughts: tuple[BaseState | None, Thoughts] = None, Thoughts(judge="…")
        self._pointed: tuple[object, Thing] = None, Thing()
        self._drawn: tuple[object, float] = None, 0.0

    @property
    def keyframe(self) -> Keyframe:
        return self.shown(self.cursor)

    def shown(self, index: int) -> Keyframe:
        keyframe = self.keyframes[index]
        return keyframe if self.seat is None else self._seen(keyframe, self.seat)

    def tell(self, text: str) -> str:
        return self.window.stage.director.seat_names(self.players).tell(text)

    def show(self, cursor: int, seconds: float, *, animate: bool) -> None:
        self.cursor, self._is_moving, self._log_scroll = cursor, animate, 0
        self._started, self._seconds = time.monotonic(), seconds
        fresh = [(self._started, event) for event in self.keyframe.events if event.label]
        self._labels = [*(self._labels if animate else ()), *fresh][-_MOST_LABELS:]

    @property
    def elapsed(self) -> float:
        """The share of this keyframe's time that has passed."""
        return (time.monotonic() - self._started) / self._seconds

    # For subclasses to extend.

    def handle(self, event: Input) -> None:
        """React to a key or a click."""
        if event in ("h", "f1"):
            self._rules_scroll = 0
        elif event in ("t", "thoughts"):
            self.shows_thoughts = not self.shows_thoughts
        elif event in ("l", "log"):
            self.shows_log = not self.shows_log
        elif event == "escape":
            self.window.is_open = False
        elif isinstance(event, Scroll):
            self._log_scroll = min(
                max(0, self._log_scroll + 2 * event.notches), max(0, self.cursor - 1)
            )

    def advance(self) -> None:
        """Move the game along, without waiting."""

    def controls(self) -> Controls:
        buttons = (
            Button(
                "thoughts",
                "Thoughts",
                True,
                self.shows_thoughts,
                "Show what the computer thinks (T)",
            ),
            Button("log", "Log", tip="Show or fold the log (L)"),
            Button("f1", "Rules", tip="The rules, and what each piece is (H or F1)"),
        )
        return Controls(
            buttons, hint=self.hint, has_log=self.shows_log, is_hint_new=self.hint != CAMERA_HINT
        )

    def dialog(self) -> Dialog | None:
        return None

    def decorate(self, shot: Shot) -> Shot:
        """Add to the picture."""
        return shot

    def effect_of(self, target: Thing | Button) -> str:
        """What a click on it would do."""
        return ""

    def entries(self, index: int) -> list[LogLine]:
        """What the log says of the move that led to a keyframe."""
        previous = self.shown(index - 1) if index else None
        return self.window.stage.director.log_lines(self.shown(index), previous, self.players)

    # The frame.

    def pointed_at(self) -> Thing:
        window = self.window
        moment = window.pointer, window.viewpoint(), window.stage.hud.view, self._drawn
        if moment != self._pointed[0]:
            self._pointed = moment, window.stage.thing_at(window.pointer)
        return self._pointed[1]

    def _tooltip(self) -> Tooltip | None:
        window, scene = self.window, self.window.stage.scene
        if not window.is_hovering:
            return None
        if button := window.stage.button_at(window.pointer):
            name, effect = button.tip, self.effect_of(button)
        elif (thing := self.pointed_at()) != Thing():
            name, effect = scene.name_of(self.keyframe.state, *thing), self.effect_of(thing)
        else:
            return None
        return Tooltip(self.tell(name), effect, window.pointer) if name or effect else None

    def _log(self) -> Log:
        latest = self.cursor - self._log_scroll
        moves = range(latest, max(0, latest - _LOGGED_AT_ONCE), -1)
        entries = tuple(entry for index in moves for entry in reversed(self.entries(index)))
        return Log(
            entries,
            f"▼ {self._log_scroll} later" if self._log_scroll else "What happened (wheel scrolls)",
        )

    def _rules(self) -> Dialog | None:
        if self._rules_scroll is None:
            return None
        buttons = (
            Button("page_up", "▲ Up"),
            Button("page_down", "▼ Down"),
            Button("escape", "Close (H)"),
        )
        how_to = (*self.how_to, CAMERA_HINT)
        rules = self.window.stage.director.rules(self.players, how_to, Row("", buttons))
        return rules._replace(scroll=self._rules_scroll)

    def _read_rules(self, event: Input, scroll: float) -> None:
        sheet = self.window.stage.sheet
        step = (
            -45 * event.notches if isinstance(event, Scroll) else _PAGE_SCROLLS.get(str(event), 0)
        )
        scroll = min(max(0, scroll + step), sheet.most_scroll if sheet else 0)
        self._rules_scroll = None if event in ("h", "f1", "escape", "enter") else scroll

    def _think(self) -> Thoughts:
        """Until this position's arrive, the last one's chances stay up."""
        state = self.keyframe.state
        if self._thinking and self._thinking[1].done():
            (asked, answer), self._thinking = self._thinking, None
            if failure := self.background.failure(answer):
                self.shows_thoughts, self.hint = False, f"No thoughts: {failure}"
                return Thoughts()
            self._thoughts = asked, answer.result()
        known, thoughts = self._thoughts
        if not (self._thinking or known is state):
            self._thinking = state, in_turn(lambda: self.background.about(state))
        return thoughts if known is state else thoughts._replace(weights=())

    def _recent(self) -> Iterator[Event]:
        return (event for at, event in self._labels if time.monotonic() - at < _LABEL_SECONDS)

    def tick(self) -> None:
        window = self.window
        if self.following is not self:
            return
        for event in window.poll():
            if self._rules_scroll is None:
                self.handle(event)
            else:
                self._read_rules(event, self._rules_scroll)
        if not window.is_open:
            return
        if self._rules_scroll is None:
            self.advance()
        progress = min(1.0, self.elapsed / MOVING_SHARE) if self._is_moving else 1.0
        thoughts, events = self._think() if self.shows_thoughts else None, list(self._recent())
        controls, dialog = self.controls(), self._rules() or self.dialog()
        pointer = window.is_hovering and window.pointer
        picture = (self.keyframe, progress, thoughts, events, controls, dialog, pointer)
        picture += (self._log_scroll, self.appearance(), window.viewpoint())  # type: ignore[assignment]
        if picture != self._drawn[0] or time.monotonic() - self._drawn[1] > _REDRAW_SECONDS:
            self._drawn = picture, time.monotonic()
            shot = window.stage.director.shot(
                self.keyframe, self.players, progress, thoughts, events, controls
            )
            log = self._log() if controls.has_log else None
            window.draw(
                self.decorate(shot._replace(log=log, dialog=dialog, tooltip=self._tooltip()))
            )

    def appearance(self) -> object:
        """Whatever `decorate` depends on, besides the keyframe, the controls and the pointer."""
        return None

    def run(self) -> None:
        loop = self
        try:
            while self.window.is_open:
                started = time.monotonic()
                loop.tick()
                loop = loop.following
                time.sleep(max(0.001, _FRAME_SECONDS - (time.monotonic() - started)))
        finally:
            self.window.close()
