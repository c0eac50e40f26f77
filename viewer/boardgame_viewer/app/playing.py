"""`boardgame play`: people make their moves with the mouse."""

import contextlib
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace

from boardgame_envs.authoring.events import Event
from boardgame_envs.players.people import PERSON
from boardgame_envs.session.autosave import Autosave
from boardgame_envs.session.background import BackgroundPlayers, in_turn
from boardgame_envs.session.keyframes import Keyframe
from boardgame_envs.session.timelines import LiveTimeline
from boardgame_viewer.app.pacing import TimelineLoop
from boardgame_viewer.app.passing import PassLoop
from boardgame_viewer.app.render_loop import CAMERA_HINT, RenderLoop
from boardgame_viewer.app.watching import WatchLoop
from boardgame_viewer.render.stage import Shot, result, winner
from boardgame_viewer.render.window import Click, GameWindow, Input
from boardgame_viewer.scene.base import Place
from boardgame_viewer.scene.picking import Thing
from boardgame_viewer.ui.choices import Choices, Pager, find_choices, of_kind
from boardgame_viewer.ui.dialogs import Dialog, Row
from boardgame_viewer.ui.hud import Controls
from boardgame_viewer.ui.painting import PANEL, TEXT, Button
from boardgame_viewer.ui.panels import Label

_PAGE_KEYS = {"page_up": -1, "page_down": 1}
_FIRST_HINT = "Point at anything to learn what it is. Click an outline, or a button, to move."
_ENDING_BUTTONS = (
    Button("rematch", "Rematch"),
    Button("review", "Review the game"),
    Button("look", "See the board"),
)


class PlayLoop(TimelineLoop):
    timeline: LiveTimeline
    how_to: Sequence[str] = (
        "Playing. Click an outlined place, or a button; pointing at one says what the click would "
        "do. Tab and Enter do the same without the mouse. I gives a hint, U undoes, S saves, T "
        "shows what an agent thinks, L folds the log, and ↑ and ↓ change the others' speed.",
    )

    def __init__(
        self,
        window: GameWindow,
        timeline: LiveTimeline,
        autosave: Autosave,
        speed: float = 1,
        background: BackgroundPlayers | None = None,
        seat: int | None = None,
    ) -> None:
        """In a game with secrets, a loop is one person's: `seat` has just taken the screen."""
        holders = timeline.people if timeline.game.has_secrets else []
        mover = timeline.keyframes[-1].state.current_player
        first = mover if mover in holders else next(iter(holders), None)
        timeline.show_to(first if seat is None else seat)
        super().__init__(window, timeline, speed, background)
        self.tool: str | None = None
        self.autosave, self.hint = autosave, _FIRST_HINT
        self.new_game: Callable[[], RenderLoop] | None = None
        """Leads back to the choice of a side and a level."""
        self._undo_lengths: list[int] = []
        self._wants_undo, self._shows_ending = False, True
        self._found: tuple[Keyframe, str | None, Choices] | None = None
        self._focus: Place | int | None = None
        """The place or the action's button that Tab, or a hint, has reached."""
        self._asking: Place | None = None
        """The shared place that was clicked."""
        self._advising: tuple[Keyframe, Future[int]] | None = None
        self._advised: int | None = None
        self._kept = timeline.keyframes[-1]
        self._scene = window.stage.scene
        self._pager = Pager(self._scene)
        people = {seat for seat, player in enumerate(self.players) if player == PERSON}
        self._keys = {
            kind: key
            for kind, key in {**self._scene.tools, **self._scene.buttons}.items()
            if people.intersection(self._scene.owners.get(kind, people))
        }
        autosave.follow(timeline)
        self.go_to(len(timeline.keyframes))
        if timeline.game.has_secrets:
            self.how_to = (self.how_to[0].replace("U undoes, ", ""),)
        if seat is None and first is not None and len(holders) > 1:
            self._pass_to(first)

    def _pass_to(self, seat: int) -> None:
        """A new loop keeps none of this person's hints, thoughts, labels or buttons."""

        def carry_on() -> PlayLoop:
            given = self.window, self.timeline, self.autosave, self.speed, self.background
            loop = PlayLoop(*given, seat)
            loop.new_game, loop.hint = self.new_game, CAMERA_HINT
            loop.shows_thoughts, loop.shows_log = self.shows_thoughts, self.shows_log
            return loop

        self.following = PassLoop(self.window, seat, carry_on)

    @property
    def is_ready(self) -> bool:
        """Whether the person at the window is to act, in the position that is on show."""
        if not (self.timeline.awaits_person and self.is_at_end):
            return False
        return self.seat in (None, self.keyframe.state.current_player)

    @property
    def _is_anothers_turn(self) -> bool:
        return self.timeline.awaits_person and self.is_at_end and not self.is_ready

    def choices(self) -> Choices:
        if not self.is_ready:
            return Choices({}, {}, [])
        if self.tool and not self._legal(self.tool):
            self.tool = None
        if self._found is None or self._found[:2] != (self.keyframe, self.tool):
            found = find_choices(self._scene, self.keyframe.state, self.tool)
            self._found = (self.keyframe, self.tool, found)
        return self._found[2]

    def _legal(self, kind: str) -> list[int]:
        """The legal actions of one of the scene's tools or buttons."""
        legal = of_kind(self.keyframe.state, kind) if self.is_ready else []
        name_of = self.timeline.game.action_name
        return legal if kind in self._scene.tools else [a for a in legal if name_of(a) == kind]

    def _targets(self) -> list[Place]:
        clicks, shared, _ = self.choices()
        return [*clicks, *shared]

    def _offered(self) -> list[int]:
        """The actions whose buttons work."""
        _, shared, others = self.choices()
        return shared.get(self._asking or (), others)

    def appearance(self) -> object:
        return super().appearance(), self._focus, self._asking, self._advised

    def decorate(self, shot: Shot) -> Shot:
        scene, state, (clicks, shared, _) = self._scene, self.keyframe.state, self.choices()
        pointed = self._focus if self._focus is not None else self._asking
        if pointed is None and (clicks or shared):
            pointed = self.pointed_at().place
        markers, labels = [], list(shot.labels)
        for place, actions in {**clicks, **{at: each[:1] for at, each in shared.items()}}.items():
            x, y = scene.places()[place]
            markers.append(replace(scene.marker_for(state, actions, place == pointed), x=x, y=y))
            if self._advised is not None and place == self._focus:
                labels.append(Label("Hint", (x, y, 0.1)))
        # The label would get in the way of advice.
        yours = (
            ()
            if self.shows_thoughts or self._advised is not None
            else self.window.stage.seat_names(self.players).yours
        )
        for seat in yours if len(yours) == 1 else set(yours) & {state.current_player}:
            if point := scene.point_of(state, Event("", seat=seat)):
                labels.insert(0, Label("You", point, TEXT, PANEL, is_raised=True))
        return super().decorate(shot._replace(markers=markers, labels=labels))

    def effect_of(self, target: Thing | Button) -> str:
        clicks, shared, _ = self.choices()
        if isinstance(target, Button):
            action = target.key if isinstance(target.key, int) else target.action
            # The button is the last frame's, so its action may be stale.
            actions = [
                a for a in self.keyframe.state.legal_actions() if a == action and self.is_ready
            ]
        elif target.place in shared:
            return "Click, and then choose among its actions."
        else:
            actions = clicks.get(target.place or (), [])
        return (
            f"Click: {self.tell(self._scene.preview(self.keyframe.state, actions))}"
            if actions
            else ""
        )

    def controls(self) -> Controls:
        scene, pager, hud, usual = (
            self._scene,
            self._pager,
            self.window.stage.hud,
            super().controls(),
        )
        names, offered = self.timeline.game.rules.action_names, self._offered()
        # Where there is room for all, no button moves from under the pointer.
        lists_all = not (scene.places() or scene.buttons or scene.tools) and pager.fits(names, hud)
        listed, works = range(len(names)) if lists_all else offered, set(offered)
        menu = pager.menu([Button(a, names[a], a in works, a == self._focus) for a in listed], hud)
        buttons = [self._keyed_button(*each) for each in self._keys.items()]
        if pager.pages > 1:
            page = f"Page {pager.page + 1} of {pager.pages}  ▸"
            buttons += [Button("page_up", "◂  Previous"), Button("page_down", page)]
        if self.keyframe.state.is_over:
            buttons = list(_ENDING_BUTTONS[:2])
        if not self.timeline.game.has_secrets:
            tip = "Take back your last click (U)"
            buttons.append(Button("undo", "Undo", bool(self._undo_lengths), tip=tip))
        buttons += [
            Button("save", "Save", tip="Save the game (S)"),
            Button("hint", "Hint", self.is_ready, tip="Suggest a move (I)"),
        ]
        return usual._replace(buttons=(*buttons, *usual.buttons), menu=menu, takes_moves=True)

    def _keyed_button(self, kind: str, key: str) -> Button:
        legal, label = self._legal(kind), f"{kind.capitalize()} ({key.upper()})"
        if kind in self._scene.tools:
            return Button(
                key, label, bool(legal), kind == self.tool, "Press this, and then click where"
            )
        action = legal[0] if legal else None
        return Button(key, label, bool(legal), bool(legal) and action == self._focus, action=action)

    def dialog(self) -> Dialog | None:
        state, seat_names = self.keyframe.state, self.window.stage.seat_names(self.players)
        if not (state.is_over and self._shows_ending and self.has_rested):
            return None
        (title, *why), team = result(state, seat_names), winner(state)
        if team is not None and seat_names.your_team is not None:
            title = "You win!" if team == seat_names.your_team else f"You lose. {title}"
        scores = zip(seat_names.titles, self._scene.cards(state), strict=True)
        figures = ",  ".join(f"{name} {card.figure}" for name, card in scores if card.figure)
        figures = figures or self._scene.heading(state).partition("\n")[0]
        text = "  ".join([*(f"Why: {reason}." for reason in why), figures])
        other = [Button("new game", "Change level")] if self.new_game else []
        rows = (Row("", (*_ENDING_BUTTONS, *other)),)
        return Dialog(title, (text,), rows, width=None)

    def handle(self, event: Input) -> None:
        self.hint = CAMERA_HINT
        if isinstance(event, Click):
            self._pick(event.place)
        elif isinstance(event, int):
            self._pick(event)
        elif kind := next((k for k, key in self._keys.items() if key == event), None):
            if kind in self._scene.tools:
                self.tool, self._asking = None if self.tool == kind else kind, None
            else:
                self._play(self._legal(kind)[:1])
        elif event == "enter":
            self._pick(self._focus)
        elif event == "tab":
            self._move_focus()
        elif isinstance(event, str) and event in _PAGE_KEYS:
            self._pager.page += _PAGE_KEYS[event]
        elif event == "u" and self.timeline.game.has_secrets:
            self.hint = "A game with secrets has no undo: what was seen cannot be taken back."
        elif event in ("u", "undo"):
            self._wants_undo = bool(self._undo_lengths)
        elif event in ("s", "save"):
            self._save_and_tell()
        elif event in ("i", "hint") and self.is_ready:
            state, self.hint = self.keyframe.state, "Thinking of a hint…"
            self._advising = self.keyframe, in_turn(lambda: self.background.advise(state))
        elif event == "new game" and self.new_game:
            self.following = self.new_game()
        elif event == "look":
            self._shows_ending = False
        elif event in ("rematch", "review") and self.keyframe.state.is_over:
            self.following = self._rematch() if event == "rematch" else self._review()
        else:
            super().handle(event)

    def _rematch(self) -> "PlayLoop":
        loop = PlayLoop(
            self.window, self.timeline.rematch(), self.autosave, self.speed, self.background
        )
        loop.new_game = self.new_game
        return loop

    def _review(self) -> WatchLoop:
        loop = WatchLoop(self.window, self.timeline, self.speed, self.background)
        loop.is_paused, loop.shows_thoughts, loop.rematch = True, True, self._rematch
        return loop

    def _advise(self, action: int) -> None:
        """Put the focus on it, so that Enter plays it."""
        state, name = self.keyframe.state, self.timeline.game.action_name(action)
        self.tool, self._asking = next(filter(name.startswith, self._scene.tools), None), None
        places = (place for place, actions in self.choices().clicks.items() if actions == [action])
        self._focus, self._advised = next(places, action), action
        if action in (offered := self._offered()):
            self._pager.page = offered.index(action) // self._pager.per_page
        told = state.game.rules.narrate(state.position, action)
        self.hint = f"Hint: {self.tell(told)}. Enter plays it."

    def _move_focus(self) -> None:
        offered = self._offered()
        places = [] if self._asking else sorted(self._targets())
        order: list[Place | int] = [*places, *offered]
        following = order.index(self._focus) + 1 if self._focus in order else 0
        self._advised = None
        self._focus = order[following % len(order)] if order else None
        if isinstance(self._focus, int):
            self._pager.page = offered.index(self._focus) // self._pager.per_page

    def _pick(self, target: Place | int | None) -> None:
        clicks, shared, _ = self.choices()
        if isinstance(target, int):
            self._play(
                [target] if self.is_ready and target in self.keyframe.state.legal_actions() else []
            )
        elif target in clicks:
            self._play(clicks[target])
        elif target in shared:
            self._asking, self._focus, self._pager.page = target, None, 0
            self.hint = "Several actions go there. Click the button of the one that you want."
        elif self.is_ready:
            self._asking = None
            what = "an outlined place" if self._targets() else "a button"
            self.hint = f"Click {what}, or pick one with Tab and Enter."

    def _play(self, actions: list[int]) -> None:
        if actions:
            self._undo_lengths.append(len(self.timeline.keyframes))
            self._focus = self._asking = self._advised = self.tool = None
            for action in actions:
                self.timeline.play(action)
            self.go_to(self.cursor + 1)

    def advance(self) -> None:
        if self._advising and self._advising[1].done():
            (keyframe, advice), self._advising = self._advising, None
            if failure := self.background.failure(advice):
                self.hint = f"No hint: {failure}"
            elif keyframe is self.keyframe:
                self._advise(advice.result())
        if not self._wants_undo:
            self.extend()
            if self.has_rested and not self.is_at_end:
                self.go_to(self.cursor + 1)
            elif self._is_anothers_turn and self.has_rested:
                self._pass_to(self.keyframe.state.current_player)
        # A player that is still thinking is let finish, since it reads the timeline.
        elif self._move is None or self._move.done():
            self._wants_undo, self._shows_ending = False, True
            self._move = self._asking = self._focus = self._advised = None
            self.timeline.rewind(self._undo_lengths.pop())
            self.go_to(len(self.keyframes))
        if self._undo_lengths and self._kept is not self.keyframes[-1]:
            self._kept = self.keyframes[-1]
            with contextlib.suppress(OSError):  # Closing tries again, and says why not.
                self.autosave.save()

    def _save_and_tell(self) -> None:
        try:
            self.hint = f"Saved as {self.autosave.save(is_wanted=True)}"
        except OSError as error:
            self.hint = f"Not saved: {error}"
