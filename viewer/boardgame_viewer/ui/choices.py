"""How a person can play each legal action: by a click on the board, or by a button."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from boardgame_envs.engine.game import BaseState
from boardgame_viewer.scene.base import Place, Scene
from boardgame_viewer.ui.hud import Hud, Menu
from boardgame_viewer.ui.painting import Button


class Choices(NamedTuple):
    clicks: dict[Place, list[int]]
    """What a click on a place plays, in order."""
    shared: dict[Place, list[int]]
    """The places of several actions. A click on one asks which."""
    others: list[int]
    """The actions that need a button."""


def of_kind(state: BaseState, *kinds: str) -> list[int]:
    """The legal actions whose names start in one of these ways."""
    return [a for a in state.legal_actions() if state.game.action_name(a).startswith(kinds)]


def find_choices(scene: Scene, state: BaseState, tool: str | None) -> Choices:
    of_tools = set(of_kind(state, *scene.tools))
    legal = state.legal_actions()
    offered = of_kind(state, tool) if tool else [a for a in legal if a not in of_tools]
    places, by_place = scene.places(), dict[Place, list[int]]()
    for action in offered:
        if places and (place := scene.place_of(state, action)) is not None and place in places:
            by_place.setdefault(place, []).append(action)
    clicks = {place: actions for place, actions in by_place.items() if len(actions) == 1}
    clicks |= {} if tool else scene.shortcuts(state)
    clicked = {actions[0] for actions in clicks.values() if len(actions) == 1}
    return Choices(
        clicks,
        {place: actions for place, actions in by_place.items() if place not in clicks},
        [a for a in offered if a not in clicked and state.game.action_name(a) not in scene.buttons],
    )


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
