"""How a person can play each legal action: by a click on the board, or by a button."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from boardgame_envs.engine.game import BaseState
from boardgame_viewer.scene.aims import aims_of
from boardgame_viewer.scene.base import Place, Scene
from boardgame_viewer.ui.hud import Hud, Menu
from boardgame_viewer.ui.painting import Button


class Choices(NamedTuple):
    clicks: Mapping[Place, list[int]] = {}
    """What a click on a place plays, in order."""
    shared: Mapping[Place, list[int]] = {}
    """The places of several actions. A click on one asks which."""
    others: Sequence[int] = ()
    """The actions that need a button."""
    pieces: Mapping[Place, list[int]] = {}
    """The moves of each piece that can move. Where there are several, a click selects one."""
    columns: Mapping[int, Place] = {}
    """Where each column's action lands, in a game that is played by columns."""

    def meant_by(self, place: Place | None) -> Place | None:
        return self.columns.get(place[1], place) if place and self.columns else place


def of_kind(state: BaseState, *kinds: str) -> list[int]:
    """The legal actions whose names start in one of these ways."""
    return [a for a in state.legal_actions() if state.game.action_name(a).startswith(kinds)]


def find_choices(
    scene: Scene, state: BaseState, tool: str | None, selected: Place | None
) -> Choices:
    """With a tool armed, or with the piece on a place selected."""
    game, aims, of_tools = state.game, aims_of(scene, state), set(of_kind(state, *scene.tools))
    legal = state.legal_actions()
    offered = of_kind(state, tool) if tool else [a for a in legal if a not in of_tools]
    pieces, by_place = dict[Place, list[int]](), dict[Place, list[int]]()
    for action in offered:
        if action in aims and (origin := aims[action].origin):
            pieces.setdefault(origin, []).append(action)
    origins = (None, selected) if len(pieces) > 1 else (None, *pieces)
    for action in offered:
        if action in aims and aims[action].origin in origins:
            by_place.setdefault(aims[action].target, []).append(action)
    clicks = {place: actions for place, actions in by_place.items() if len(actions) == 1}
    clicks |= {} if tool else scene.shortcuts(state)
    on_the_board = {actions[0] for actions in clicks.values() if len(actions) == 1}
    on_the_board.update(*pieces.values())
    return Choices(
        clicks,
        {place: actions for place, actions in by_place.items() if place not in clicks},
        [a for a in offered if a not in on_the_board and game.action_name(a) not in scene.buttons],
        pieces,
        {} if pieces else _columns(state, by_place),
    )


def _columns(state: BaseState, targets: Collection[Place]) -> dict[int, Place]:
    """Where a game has an action or two for each column, and no two now land in the same one."""
    grid = state.game.rules.layout.grid_in(state.position)
    if (
        grid is None
        or not grid.shape[1] <= state.game.num_actions < min(3, len(grid)) * grid.shape[1]
    ):
        return {}
    columns: dict[int, Place] = {place[1]: place for place in targets if len(place) == 2}
    return columns if len(columns) == len(targets) else {}


def why_not(
    scene: Scene, state: BaseState, choices: Choices, place: Place | None, selected: Place | None
) -> str:
    """Why a click plays nothing, when the person is to act and no tool is armed."""
    if place is None:
        what = (
            "an outlined place"
            if choices.clicks or choices.shared or choices.pieces
            else "a button"
        )
        return f"Nothing is played there. Click {what}, or pick one with Tab and Enter."
    aimed = [action for action, aim in aims_of(scene, state).items() if aim.target == place]
    for tool, key in scene.tools.items():
        if set(aimed) & set(of_kind(state, tool)):
            return f"To {tool} there, press {key.upper()} first."
    if own := scene.why_not(state, place):
        return own
    if place in choices.pieces:
        return "Click an outlined place, to move it there."
    if selected:
        return "That piece cannot move there. Click an outlined place, or another piece."
    if aimed:
        return "First click the piece that is to move there."
    if choices.columns:
        return "That column cannot be played now."
    name = scene.name_of(state, place, None) or str(list(place))
    return f"{name}: no legal move {'starts or ends' if choices.pieces else 'goes'} there."


class Pager:
    """Shows buttons a page at a time. It never gives rows back, so the board stays still."""

    def __init__(self, scene: Scene) -> None:
        # A board to click on, or many cards, need the room more.
        self._most_rows = 2 if scene.places() or len(scene.game.agents) > 4 else 4
        self._rows = self.page = 0
        self.pages = self.per_page = 1

    def fits(self, labels: Sequence[str], hud: Hud) -> bool:
        return len(labels) <= self._most_rows * hud.columns_for(labels)

    def menu(self, buttons: Sequence[Button], hud: Hud) -> Menu:
        columns = hud.columns_for(button.label for button in buttons)
        rows = math.ceil(len(buttons) / columns)
        if 0 < rows <= self._most_rows:
            columns = math.ceil(len(buttons) / rows)
        self._rows = max(self._rows, min(rows, self._most_rows))
        self.per_page = self._most_rows * columns
        self.pages = max(1, math.ceil(len(buttons) / self.per_page))
        self.page %= self.pages
        first = self.page * self.per_page
        return Menu(tuple(buttons[first : first + self.per_page]), self._rows, columns)
