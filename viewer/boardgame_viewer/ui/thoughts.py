"""Draws what an agent thinks: a number for each action, and how each team stands."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from boardgame_envs.engine.game import BaseState
from boardgame_envs.players.review import CHANCE_OF_WINNING, EXPECTED_RETURN, format_return
from boardgame_envs.session.keyframes import Thoughts
from boardgame_envs.support.arrays import Array
from boardgame_viewer.scene.aims import Aim, aim_of, mark
from boardgame_viewer.scene.base import Piece, Scene
from boardgame_viewer.ui.hud import Controls, Gauge, HudContent
from boardgame_viewer.ui.painting import TEXT, THOUGHT, Button
from boardgame_viewer.ui.panels import Label

_LEAST_CHANCE = 0.005
_MOST_PLACELESS = 6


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


def on_the_board(
    scene: Scene, state: BaseState, thoughts: Thoughts, controls: Controls
) -> tuple[list[Piece], list[Label]]:
    """A spot or an arrow, and a label, for each aim. An action unlike most of the others is named.

    The labels of actions with no place go in a corner, unless they have buttons to show them.
    """
    name = state.game.action_name
    by_aim, placeless = dict[Aim, list[_Number]](), list[_Number]()
    for number in _numbers(state, thoughts):
        aim = aim_of(scene, state, number.action)
        (by_aim.setdefault(aim, []) if aim else placeless).append(number)
    verbs = {
        number.action: ""
        if aim.origin and len(numbers) == 1
        else name(number.action).rpartition(" ")[0]
        for aim, numbers in by_aim.items()
        for number in numbers
    }
    usual = [verb for verb, _ in Counter(verbs.values()).most_common(1)]
    pieces, labels, places = [], [], scene.places()
    for aim, numbers in by_aim.items():
        pieces.append(mark(scene, aim, THOUGHT, min(1, sum(number.share for number in numbers))))
        # Short of an arrow's head, where those that meet are still apart.
        x, y = np.average([places[aim.origin or aim.target], places[aim.target]], 0, (0.45, 0.55))
        lines = (
            text if verbs[a] in usual else f"{verbs[a]} {text}".strip() for a, text, _ in numbers
        )
        point = (x, y, 0.3) if aim.origin else (x, y, 0.08)
        labels.append(Label("\n".join(lines), point, THOUGHT, TEXT))
    for action, text, _ in [] if controls.takes_moves else placeless[:_MOST_PLACELESS]:
        labels.append(Label(f"{name(action)} {text}", None, THOUGHT, TEXT))
    return pieces, labels


def in_the_hud(content: HudContent, state: BaseState, thoughts: Thoughts) -> HudContent:
    """The buttons get their numbers, and the cards their bars."""
    numbers, controls = {n.action: n for n in _numbers(state, thoughts)}, content.controls

    def numbered(button: Button) -> Button:
        action = button.key if isinstance(button.key, int) else button.action
        if action is None or action not in numbers:
            return button
        name = button.label if button.action is None else button.label.rpartition(" (")[0]
        return button._replace(label=f"{name} {numbers[action].text}", share=numbers[action].share)

    menu = controls.menu._replace(buttons=tuple(map(numbered, controls.menu.buttons)))
    controls = controls._replace(buttons=tuple(map(numbered, controls.buttons)), menu=menu)
    if controls.hint is not None and thoughts.player and not controls.is_hint_new:
        controls = controls._replace(hint=key_to(thoughts))
    return content._replace(controls=controls, gauges=gauges(state, thoughts))


def key_to(thoughts: Thoughts) -> str:
    measure = EXPECTED_RETURN if thoughts.expected_returns else CHANCE_OF_WINNING
    policy = f"Pink: how likely {thoughts.player} is to choose each move"
    return f"{policy}  ·  Bars: {measure}, says {thoughts.judge}"


def gauges(state: BaseState, thoughts: Thoughts) -> tuple[Gauge, ...]:
    """For each seat, how its team stands."""
    game = state.game
    if returns := thoughts.expected_returns:
        lowest, highest = game.return_range
        if not math.isfinite(highest - lowest):
            lowest, highest = min(0, *returns), max(0, *returns)
        spread, width = max(1, *map(abs, returns)), highest - lowest or 1
        teams = [
            Gauge((x - lowest) / width, f"expects {format_return(x, spread, '+')}") for x in returns
        ]
    elif thoughts.win_chances:
        teams = [Gauge(chance, f"wins {chance:.0%}") for chance in thoughts.win_chances]
    elif thoughts.judge:
        teams = [Gauge(0, "…")] * len(game.teams)
    else:
        return ()
    return tuple(teams[game.teams.of(seat)] for seat in range(len(game.agents)))
