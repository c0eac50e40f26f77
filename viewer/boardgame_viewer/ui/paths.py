"""A turn as a path on the board: a hint, or what a review would have played."""

from collections.abc import Sequence

from boardgame_envs.authoring.derived.grid_moves import brief_name
from boardgame_envs.engine.game import BaseState, State
from boardgame_viewer.scene.aims import aim_of, mark
from boardgame_viewer.scene.base import Piece, Place, Scene
from boardgame_viewer.ui.panels import Label

ADVICE = "#3ddc7d"
_LIFT = 0.1
"""Above an agent's thoughts."""


def _steps(state: BaseState, actions: Sequence[int]) -> list[tuple[BaseState, int]]:
    """Only a whole position has a turn of several actions."""
    states = [state]
    for action in actions[:-1]:
        assert isinstance(states[-1], State)
        states.append(states[-1].after(action))
    return list(zip(states, actions, strict=True))


def in_words(state: BaseState, actions: Sequence[int]) -> str:
    rules = state.game.rules
    return ", ".join(
        brief_name(rules, at.position, action) for at, action in _steps(state, actions)
    )


def on_the_board(
    scene: Scene, state: BaseState, actions: Sequence[int], title: str, colour: str
) -> tuple[list[Piece], list[Label]]:
    """An arrow for each step, and a spot for any other deed. The last has the title."""
    pieces, words, last = [], dict[Place, list[str]](), None
    for at, action in _steps(state, actions):
        name = state.game.action_name(action)
        if aim := aim_of(scene, at, action):
            pieces.append(mark(scene, aim, colour, 0.7, _LIFT))
            last, name = aim.target, "" if aim.origin else name.rpartition(" ")[0] or name
        if last and name and len(actions) > 1:
            words.setdefault(last, []).append(name)
    if last:
        words[last] = [title, *words.get(last, ())]
    places = scene.places()
    return pieces, [
        Label("\n".join(lines), (*places[place], 0.9), colour, is_raised=True)
        for place, lines in words.items()
    ]
