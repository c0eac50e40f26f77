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
from boardgame_viewer.render.window import Click, GameWindow, Input
from boardgame_viewer.scene.base import Place
from boardgame_viewer.scene.picking import Thing
from boardgame_viewer.ui import endings, paths
from boardgame_viewer.ui.choices import Choices, Pager, find_choices, of_kind, why_not
from boardgame_viewer.ui.dialogs import Dialog, Row
from boardgame_viewer.ui.hud import Controls, Menu
from boardgame_viewer.ui.painting import PANEL, TEXT, Button
from boardgame_viewer.ui.panels import Label
from boardgame_viewer.ui.shots import Shot

_PAGE_KEYS = {"page_up": -1, "page_down": 1}
_FIRST_HINT = "Point at anything to learn what it is. Click an outline, or a button, to move."
_ENDING_ROWS = 3
_ENDING_BUTTONS = (
    Button("rematch", "Rematch"),
    Button("review", "Review the game"),
    Button("look", "See the board"),
)


class PlayLoop(TimelineLoop):
    timeline: LiveTimeline
    how_to: Sequence[str] = (
        "Playing. Click an outlined piece or place, or a button; pointing at one says what it "
        "would do, and Esc cancels. Tab and Enter do the same without the mouse. I gives a hint, "
        "U undoes, S saves, T shows what an agent thinks, L folds the log, and ↑ and ↓ change the "
        "others' speed.",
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
        self._undo_lengths = [] if timeline.game.has_secrets else timeline.choices_made()
        self._wants_undo, self._shows_ending, self._has_moved = False, True, False
        self._found: tuple[object, Choices] = None, Choices()
        self._selected: Place | None = None
        """Of the piece that is to move."""
        self._focus: Place | int | None = None
        """The place or the action's button that Tab has reached."""
        self._asking: Place | None = None
        """The shared place that was clicked."""
        self._advising: tuple[Keyframe, Future[list[int]]] | None = None
        self._advised: list[int] = []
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
            return Choices()
        if self._found[0] != (moment := (self.keyframe, self.tool, self._selected)):
            self._found = moment, find_choices(self._scene, self.keyframe.state, *moment[1:])
        return self._found[1]

    def _legal(self, kind: str) -> list[int]:
        """The legal actions of one of the scene's tools or buttons."""
        legal = of_kind(self.keyframe.state, kind) if self.is_ready else []
        name_of = self.timeline.game.action_name
        return legal if kind in self._scene.tools else [a for a in legal if name_of(a) == kind]

    def _marked(self) -> dict[Place, list[int]]:
        """The places that are outlined, each with actions that a click on it leads to."""
        clicks, shared, _, pieces, _ = self.choices()
        movable = {at: each for at, each in pieces.items() if self._selected in (None, at)}
        asking = {**(movable if len(pieces) > 1 else {}), **shared}
        return {**{at: each[:1] for at, each in asking.items()}, **clicks}

    def _offered(self) -> Sequence[int]:
        """The actions whose buttons work."""
        return self.choices().shared.get(self._asking or (), self.choices().others)

    def appearance(self) -> object:
        return super().appearance(), self._focus, self._asking, self._advised, self._selected

    def decorate(self, shot: Shot) -> Shot:
        scene, state, marked = self._scene, self.keyframe.state, self._marked()
        pointed = self._focus if self._focus is not None else self._asking
        if pointed is None and marked:
            pointed = self.choices().meant_by(self.pointed_at().place)
        markers, pieces, labels = [], list(shot.pieces), list(shot.labels)
        if self._advised:  # The outlines would get in its way.
            path, names = paths.on_the_board(scene, state, self._advised, "Hint", paths.ADVICE)
            marked, pieces, labels = {}, pieces + path, labels + names
        for place, actions in marked.items():
            (x, y), is_lit = scene.places()[place], place in (pointed, self._selected)
            markers.append(replace(scene.marker_for(state, actions, is_lit), x=x, y=y))
        yours = self.window.stage.director.seat_names(self.players).yours
        # Once they have found their piece, the label would only hide the board.
        is_new = len(yours) == 1 and not (self._has_moved or self._advised or state.is_over)
        if is_new and (point := scene.point_of(state, Event("", seat=yours[0]))):
            labels.append(Label("You", point, TEXT, PANEL))
        return super().decorate(shot._replace(pieces=pieces, markers=markers, labels=labels))

    def effect_of(self, target: Thing | Button) -> str:
        choices, state = self.choices(), self.keyframe.state
        if isinstance(target, Button):
            action = target.key if isinstance(target.key, int) else target.action
            # The button is the last frame's, so its action may be stale.
            actions = [a for a in state.legal_actions() if a == action and self.is_ready]
        elif self._selects(place := choices.meant_by(target.place)):
            return "Click, and then click where it goes."
        elif place in choices.shared:
            return "Click, and then choose among its actions."
        else:
            actions = choices.clicks.get(place or (), [])
        return f"Click: {self.tell(self._scene.preview(state, actions))}" if actions else ""

    def _selects(self, place: Place | None) -> bool:
        """The selected piece may move onto another, which is then no new selection."""
        clicks, shared, _, pieces, _ = self.choices()
        is_target = self._selected is not None and (place in clicks or place in shared)
        return place in pieces and len(pieces) > 1 and not is_target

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
        menu = pager.menu([Button(a, names[a], a in works, self._is_lit(a)) for a in listed], hud)
        buttons = [self._keyed_button(*each) for each in self._keys.items()]
        if pager.pages > 1:
            page = f"Page {pager.page + 1} of {pager.pages}  ▸"
            buttons += [Button("page_up", "◂  Previous"), Button("page_down", page)]
        if self.keyframe.state.is_over:
            buttons = list(_ENDING_BUTTONS[:2])
        if self.dialog():  # It goes below the board.
            menu = Menu(rows=max(menu.rows, _ENDING_ROWS))
        if not self.timeline.game.has_secrets:
            tip = "Take back your last click (U)"
            buttons.append(Button("undo", "Undo", bool(self._undo_lengths), tip=tip))
        buttons += [
            Button("save", "Save", tip="Save the game (S)"),
            Button("hint", "Hint", self.is_ready, tip="Suggest a turn (I)"),
        ]
        return usual._replace(buttons=(*buttons, *usual.buttons), menu=menu, takes_moves=True)

    def _keyed_button(self, kind: str, key: str) -> Button:
        legal, label = self._legal(kind), f"{kind.capitalize()} ({key.upper()})"
        if kind in self._scene.tools:
            return Button(
                key, label, bool(legal), kind == self.tool, "Press this, and then click where"
            )
        action = legal[0] if legal else None
        return Button(key, label, bool(legal), self._is_lit(action), action=action)

    def _is_lit(self, action: int | None) -> bool:
        return action is not None and action in (self._focus, *self._advised[:1])

    def dialog(self) -> Dialog | None:
        state = self.keyframe.state
        if not (state.is_over and self._shows_ending and self.has_rested):
            return None
        other = [Button("new game", "Change level")] if self.new_game else []
        seat_names = self.window.stage.director.seat_names(self.players)
        return endings.sheet(self._scene, state, seat_names, Row("", (*_ENDING_BUTTONS, *other)))

    def handle(self, event: Input) -> None:
        self.hint = self._instruction()
        if isinstance(event, Click):
            self._pick(self.choices().meant_by(event.place))
        elif isinstance(event, int):
            self._pick(event)
        elif kind := next((k for k, key in self._keys.items() if key == event), None):
            self._use(kind)
        elif event == "escape" and (self.tool or self._selected or self._asking or self._advised):
            self._let_go()
        elif event == "enter" and self._advised:
            self._play(self._advised)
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
            self.hint = CAMERA_HINT if self._wants_undo else "You have no move to undo."
        elif event in ("s", "save"):
            self._save_and_tell()
        elif event in ("i", "hint") and self.is_ready:
            state, self.hint = self.keyframe.state, "Thinking of a hint…"
            self._advising = self.keyframe, in_turn(lambda: self.background.advise(state))
        elif event in ("i", "hint"):
            self.hint = self._why_wait()
        elif event == "new game" and self.new_game:
            self.following = self.new_game()
        elif event == "look":
            self._shows_ending = False
        elif event in ("rematch", "review") and self.keyframe.state.is_over:
            self.following = self._rematch() if event == "rematch" else self._review()
        else:
            super().handle(event)

    def _instruction(self) -> str:
        """What to click next, in the midst of a choice."""
        if self._advised:
            return f"Hint: {paths.in_words(self.keyframe.state, self._advised)}. Enter plays it."
        if self._asking:
            return "Several actions go there. Click the button of the one that you want."
        if self.tool and not self._selected:
            what = "an outlined place" if self._marked() else "a button"
            return f"{self.tool.capitalize()}: click {what}. Esc cancels."
        return "Now click where it goes. Esc cancels." if self._selected else CAMERA_HINT

    def _why_wait(self) -> str:
        if self.keyframe.state.is_over:
            return "The game is over."
        seat, titles = self.keyframe.state.current_player, self.window.stage.hud.content.names
        is_theirs = seat >= 0 and seat not in self.timeline.people
        return (
            f"Not yet: {titles[seat]} is to act." if is_theirs else "Not yet: wait for your turn."
        )

    def _let_go(self) -> None:
        self.tool = self._focus = self._asking = self._selected = None
        self._advised, self.hint = [], CAMERA_HINT

    def _use(self, kind: str) -> None:
        """One of the scene's tools or buttons."""
        if not (legal := self._legal(kind)):
            self.hint = (
                f"“{kind.capitalize()}” is not legal now." if self.is_ready else self._why_wait()
            )
        elif kind in self._scene.tools:
            was_armed = self.tool == kind
            self._let_go()
            self.tool = None if was_armed else kind
            self.hint = self._instruction()
        else:
            self._play(legal[:1])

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

    def _advise(self, actions: list[int]) -> None:
        self._let_go()
        self._advised = actions
        if actions[0] in (offered := self._offered()):
            self._pager.page = offered.index(actions[0]) // self._pager.per_page
        self.hint = self._instruction()

    def _move_focus(self) -> None:
        offered = self._offered()
        order: list[Place | int] = [*(() if self._asking else sorted(self._marked())), *offered]
        following = order.index(self._focus) + 1 if self._focus in order else 0
        self._advised, self._focus = [], order[following % len(order)] if order else None
        self.hint = self._instruction()
        if isinstance(self._focus, int):
            self._pager.page = offered.index(self._focus) // self._pager.per_page

    def _pick(self, target: Place | int | None) -> None:
        choices, state = self.choices(), self.keyframe.state
        if not self.is_ready:
            self.hint = self._why_wait()
        elif isinstance(target, int) and target in state.legal_actions():
            self._play([target])
        elif isinstance(target, int):
            self.hint = f"“{state.game.action_name(target)}” is not legal now."
        elif self._selects(target):
            self._selected, self._advised, self._focus, self._asking = target, [], None, None
            self.hint = self._instruction()
        elif target is not None and target in choices.clicks:
            self._play(choices.clicks[target])
        elif target in choices.shared:
            self._asking, self._advised, self._focus, self._pager.page = target, [], None, 0
            self.hint = self._instruction()
        elif self.tool:
            self.hint = f"You cannot {self.tool} there. Click an outlined place, or press Esc."
        else:
            self._asking, self._advised = None, []
            self.hint = self.tell(why_not(self._scene, state, choices, target, self._selected))

    def _play(self, actions: list[int]) -> None:
        """A move with no alternative is no choice to take back."""
        if self.keyframe.state.legal_actions()[1:]:
            self._undo_lengths.append(len(self.timeline.keyframes))
            self._has_moved = True
        self._let_go()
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
            if self.has_rested:
                self._go_on()
        # A player that is still thinking is let finish, since it reads the timeline.
        elif self._move is None or self._move.done():
            self._wants_undo, self._shows_ending, self._move = False, True, None
            self._let_go()
            self.timeline.rewind(self._undo_lengths.pop())
            self.go_to(len(self.keyframes))
        if self._has_moved and self._kept is not self.keyframes[-1]:
            self._kept = self.keyframes[-1]
            with contextlib.suppress(OSError):  # Closing tries again, and says why not.
                self.autosave.save()

    def _go_on(self) -> None:
        if not self.is_at_end:
            self.go_to(self.cursor + 1)
        elif self._is_anothers_turn:
            self._pass_to(self.keyframe.state.current_player)
        elif self.is_ready and len(legal := self.keyframe.state.legal_actions()) == 1:
            self._play(legal)

    def _save_and_tell(self) -> None:
        try:
            self.hint = f"Saved as {self.autosave.save(is_wanted=True)}"
        except OSError as error:
            self.hint = f"Not saved: {error}"
