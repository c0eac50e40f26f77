"""Draws what an agent thinks: a number for each action, and how each team stands."""

import functools
import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from boardgame_envs.engine.game import BaseState
from boardgame_envs.players.review import CHANCE_OF_WINNING, EXPECTED_RETURN, format_return
from boardgame_envs.session.keyframes import Thoughts
from boardgame_envs.support.arrays import Array
from boardgame_viewer.scene.base import Piece, Place, Scene
from boardgame_viewer.scene.meshes import Mesh, disc, join, ring
from boardgame_viewer.scene.seat_names import SeatNames
from boardgame_viewer.ui.hud import Gauge, HudContent, Menu
from boardgame_viewer.ui.painting import TEXT, THOUGHT, Button
from boardgame_viewer.ui.panels import Label

_LEAST_CHANCE = 0.005
_MOST_BUTTONS = 6


class _Number(NamedTuple):
    action: int
    text: str
    share: float
    """From 0 to 1."""


def _numbers(state: BaseState, thoughts: Thoughts) -> list[_Number]:
    """For the legal actions, the highest first. Chances that would read as 0% are left out."""
    legal = state.legal_actions() if thoughts.weights else []
    weights: Array = np.array(thoughts.weights)[legal] if legal else np.zeros(0)
    if (weights >= 0).all() and abs(weights.sum() - 1) < 0.01:
        found = [_Number(a, f"{w:.0%}", w) for a, w in zip(legal, weights.tolist(), strict=True)]
        found = [number for number in found if number.share >= min(_LEAST_CHANCE, weights.max())]
    else:
        heights = weights - weights.min(initial=0)
        shares = (heights / (heights.max(initial=0) or 1)).tolist()
        found = list(map(_Number, legal, (f"{weight:.3g}" for weight in weights), shares))
    return sorted(found, key=lambda number: -number.share)


def _place(scene: Scene, state: BaseState, action: int) -> Place | None:
    place = scene.place_of(state, action) if scene.places() else None
    return place if place in scene.places() else None


def _heat() -> Mesh:
    return join(disc(1, f"{THOUGHT}88", 20), ring(0.88, 1, THOUGHT, 20).at(z=0.01))


@functools.lru_cache(maxsize=4)
def _spacing(scene: Scene) -> float:
    first, *others = scene.places().values()
    return min((math.dist(first, other) for other in others), default=1)


def on_the_board(
    scene: Scene, state: BaseState, thoughts: Thoughts
) -> tuple[list[Piece], list[Label]]:
    """A disc and a label for each place. An action unlike most of the others is named."""
    by_place: dict[Place, list[_Number]] = {}
    for number in _numbers(state, thoughts):
        if place := _place(scene, state, number.action):
            by_place.setdefault(place, []).append(number)
    name = state.game.action_name
    verbs = {n.action: name(n.action).rpartition(" ")[0] for ns in by_place.values() for n in ns}
    usual = [verb for verb, _ in Counter(verbs.values()).most_common(1)]
    pieces, labels = [], []
    for place, numbers in reversed(by_place.items()):
        (x, y), share = scene.places()[place], min(1, sum(number.share for number in numbers))
        pieces.append(
            Piece(_heat, (), x, y, 0.08, scale=_spacing(scene) * (0.2 + 0.3 * share**0.5))
        )
        lines = (f"{verbs[a] * (verbs[a] not in usual)} {text}".strip() for a, text, _ in numbers)
        labels.append(Label("\n".join(lines), (x, y, 0.08), THOUGHT, TEXT))
    return pieces, labels


def in_the_hud(
    content: HudContent, scene: Scene, state: BaseState, thoughts: Thoughts, seat_names: SeatNames
) -> HudContent:
    """The buttons that are there get their numbers. Where nobody can play, a row is added."""
    numbers, controls = {n.action: n for n in _numbers(state, thoughts)}, content.controls

    def numbered(button: Button) -> Button:
        action = button.key if isinstance(button.key, int) else button.action
        if action is None or action not in numbers:
            return button
        name = button.label if button.action is None else button.label.rpartition(" (")[0]
        return button._replace(label=f"{name} {numbers[action].text}", share=numbers[action].share)

    menu = controls.menu
    if not controls.takes_moves:
        placeless = [action for action in numbers if not _place(scene, state, action)]
        names = ((a, state.game.action_name(a)) for a in sorted(placeless[:_MOST_BUTTONS]))
        buttons = tuple(Button(action, name) for action, name in names)
        menu = Menu(buttons, 1, max(3, len(buttons)))
    menu = menu._replace(buttons=tuple(map(numbered, menu.buttons)))
    controls = controls._replace(buttons=tuple(map(numbered, controls.buttons)), menu=menu)
    if controls.hint is not None and thoughts.player and not controls.is_hint_new:
        controls = controls._replace(
            hint=f"Pink: how likely {thoughts.player} is to choose each move"
        )
    return content._replace(controls=controls, gauge=_gauge(scene, state, thoughts, seat_names))


def _gauge(
    scene: Scene, state: BaseState, thoughts: Thoughts, seat_names: SeatNames
) -> Gauge | None:
    if returns := thoughts.expected_returns:
        lowest, highest = state.game.return_range
        if not math.isfinite(highest - lowest):
            lowest, highest = min(0, *returns), max(0, *returns)
        measure, shares = EXPECTED_RETURN, [(x - lowest) / (highest - lowest or 1) for x in returns]
        figures = [format_return(x, max(1, *map(abs, returns)), "+") for x in returns]
    elif thoughts.win_chances:
        measure, shares = CHANCE_OF_WINNING, list(thoughts.win_chances)
        figures = [f"{share:.0%}" for share in shares]
    else:
        return Gauge("Thinking…", (), ()) if thoughts.judge else None
    title = (
        f"{measure.capitalize()}, says {thoughts.judge}" if thoughts.judge else measure.capitalize()
    )
    teams = zip(seat_names.teams, team_colours(scene, state), shares, strict=False)
    return Gauge(title, tuple(teams), tuple(figures))


def team_colours(scene: Scene, state: BaseState) -> tuple[str, ...]:
    cards = scene.cards(state)
    return tuple(cards[team[0]].colour for team in state.game.teams)
