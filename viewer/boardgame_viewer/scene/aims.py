"""Where on the board actions fall, and the arrows and spots that show it."""

import functools
import math
from typing import NamedTuple

from boardgame_envs.engine.game import BaseState
from boardgame_viewer.scene import props
from boardgame_viewer.scene.base import Piece, Place, Scene


class Aim(NamedTuple):
    target: Place
    origin: Place | None
    """Of the piece that it moves."""


def aim_of(scene: Scene, state: BaseState, action: int) -> Aim | None:
    """None for an action that has no place. Finding one may play the action, so it is cached."""
    return _aim(scene, state, state.key(), action)


def aims_of(scene: Scene, state: BaseState) -> dict[int, Aim]:
    return {
        action: aim for action in state.legal_actions() if (aim := aim_of(scene, state, action))
    }


@functools.lru_cache(maxsize=512)
def _aim(scene: Scene, state: BaseState, _key: bytes, action: int) -> Aim | None:
    places = scene.places()
    if not places or (target := scene.place_of(state, action)) is None or target not in places:
        return None
    origin = scene.origin_of(state, action)
    return Aim(target, origin if origin in places and origin != target else None)


@functools.lru_cache(maxsize=4)
def _spacing(scene: Scene) -> float:
    first, *others = scene.places().values()
    return min((math.dist(first, other) for other in others), default=1) or 1


def mark(scene: Scene, aim: Aim, colour: str, weight: float, lift: float = 0) -> Piece:
    """An arrow for a piece's move, and otherwise a spot. Its size shows `weight`, from 0 to 1."""
    places, unit = scene.places(), _spacing(scene)
    (x, y), size = places[aim.target], round(weight**0.5, 1)
    if aim.origin is None:
        return Piece(props.spot, (colour,), x, y, 0.08 + lift, scale=unit * (0.18 + 0.3 * size))
    (from_x, from_y), length = places[aim.origin], math.dist(places[aim.origin], (x, y)) / unit
    shape = round(length, 2), round(0.05 + 0.11 * size, 3), colour
    heading = math.degrees(math.atan2(x - from_x, from_y - y))
    return Piece(props.arrow, shape, from_x, from_y, 0.24 + 0.05 * size + lift, heading, unit)
