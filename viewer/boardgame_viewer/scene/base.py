"""What a game may add to the viewer: where its pieces stand, and what its HUD says."""

import functools
import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, TypeAlias

import numpy as np

from boardgame_envs.authoring.derived.grid_moves import grid_move
from boardgame_envs.authoring.events import Event
from boardgame_envs.authoring.introspection import overrides
from boardgame_envs.engine.game import Game, State, View
from boardgame_envs.players.seat_names import titles_of
from boardgame_envs.support.arrays import Array
from boardgame_viewer.scene import fields
from boardgame_viewer.scene.colours import seat_colours
from boardgame_viewer.scene.meshes import Mesh, disc, join, ring

Place = tuple[int, ...]
"""Somewhere that can be clicked, such as a cell's row and column."""
Point = tuple[float, float, float]
Shown: TypeAlias = Any
"""A `State` or, in a game with secrets, a seat's `View`. A subclass annotates what it can get."""


@dataclass(frozen=True)
class Piece:
    """The mesh that `model(*arguments)` makes, standing somewhere. The mesh is made only once."""

    model: Callable[..., Mesh]
    arguments: tuple[Hashable, ...] = ()
    x: float = 0
    y: float = 0
    z: float = 0
    heading: float = 0
    """Degrees anticlockwise. At 0 a model faces the camera, along -y."""
    scale: float = 1


@dataclass(frozen=True)
class Card:
    """One seat's part of the HUD."""

    colour: str
    figure: str = ""
    """A few characters, beside the seat's name."""
    detail: str = ""
    """One line or more, below it."""


@dataclass(frozen=True)
class Transition:
    """A point on the way from one position to the next."""

    before: Shown
    after: Shown
    progress: float
    """From 0 to 1."""

    @property
    def arc(self) -> float:
        """From 0 up to 1 and back."""
        return math.sin(math.pi * self.progress)

    def hop(self, old: Piece, new: Piece, height: float) -> Piece:
        """`new` on its way from where `old` stood, facing the way that it goes."""
        share = self.progress**2 * (3 - 2 * self.progress)
        starts, ends = ((p.x, p.y, p.z, p.heading, p.scale) for p in (old, new))
        x, y, z, heading, scale = (a + (b - a) * share for a, b in zip(starts, ends, strict=True))
        course = math.degrees(math.atan2(new.x - old.x, old.y - new.y))
        heading += ((course - heading + 180) % 360 - 180) * min(1, 1.6 * self.arc)
        return replace(new, x=x, y=y, z=z + height * self.arc, heading=heading, scale=scale)


class Scene(ABC):
    """One game's look. x runs to the right, y away from the camera, and z up from the board."""

    background: ClassVar[str] = "#2b3b4d"
    pitch: ClassVar[float] = 52.0
    buttons: ClassVar[Mapping[str, str]] = {}
    """A key for each action, by name, whose button is always there."""
    tools: ClassVar[Mapping[str, str]] = {}
    """A key for each kind of action, by how its names start, that is chosen before its place."""
    owners: ClassVar[Mapping[str, Sequence[int]]] = {}
    """The seats that one of those buttons or tools is for, if it is not for all."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.game.name}>"

    @abstractmethod
    def scenery(self) -> Mesh:
        """All that never moves. The surface that is clicked is at z = 0."""

    @abstractmethod
    def pieces(self, state: Shown) -> Mapping[Any, Piece]:
        """All that moves. A piece keeps its key from one position to the next."""

    def outcome_piece(self, outcome: int | None) -> Piece | None:
        """What shows chance's latest outcome, such as a die. It is None until one is known."""
        return None

    def bounds(self) -> Array:
        """Points, of shape (n, 3), that the camera must frame."""
        scenery = self.scenery()
        is_solid = scenery.colours[:, 3] == 255
        points = scenery.triangles[is_solid | ~is_solid.any()].reshape(-1, 3)
        low, high = points.min(axis=0), np.maximum(points.max(axis=0), (-np.inf, -np.inf, 0.5))
        return np.array(list(itertools.product(*zip(low, high, strict=True))))

    def heading(self, state: Shown) -> str:
        """One line or more, above the board."""
        return fields.heading(state)

    def cards(self, state: Shown) -> list[Card]:
        return [
            Card(colour, f"{earned:+.4g}" if earned else "", detail)
            for colour, earned, detail in zip(
                seat_colours(self.game.agents), state.returns, fields.details(state), strict=True
            )
        ]

    def animate(
        self, key: Any, old: Piece | None, new: Piece | None, transition: Transition
    ) -> list[Piece]:
        """A piece that changed, on its way. It hops, or swells as the one before it shrinks."""
        progress, arc = transition.progress, transition.arc
        if old and new and (old.x, old.y) != (new.x, new.y):
            return [transition.hop(old, new, 0.25)]
        if old and new and old.model == new.model:
            return [replace(new, scale=new.scale * (1 + 0.25 * arc))]
        sizes = ((old, 1 - progress), (new, progress + 0.3 * arc))
        return [replace(piece, scale=piece.scale * size) for piece, size in sizes if piece]

    def places(self) -> Mapping[Any, tuple[float, float]]:
        """The x and y of each place that can be clicked. An action with no place gets a button."""
        return {}

    def place_of(self, state: Shown, action: int) -> Place | None:
        return self.game.rules.place_of(state.position, action)

    def origin_of(self, state: Shown, action: int) -> Place | None:
        """The place of the piece that an action moves to `place_of`, if it moves one."""
        rules = self.game.rules
        if rules.has_secrets and overrides(type(rules), "place_of"):
            return None  # Its rules may not bear being tried on a view.
        return grid_move(rules, state.position, action).origin

    def why_not(self, state: Shown, place: Place) -> str:
        """Why a click there plays nothing, where there is more to say than that."""
        return ""

    def place_at(self, x: float, y: float) -> Place | None:
        """The place that holds a point, taking places for squares of side 1."""
        places = self.places().items()
        near = (place for place, at in places if max(abs(at[0] - x), abs(at[1] - y)) <= 0.5)
        return next(near, None)

    def marker(self, is_pointed_at: bool) -> Mesh:
        """Outlines a place that can be clicked now."""
        edge = ring(0.54, 0.66, "#fbfbf7" if is_pointed_at else "#ffd21f", 4).at(z=0.04)
        fill = disc(0.54, "#ffe66b99" if is_pointed_at else "#ffe66b33", 4).at(z=0.03)
        return join(edge, fill).turned(z=45)

    def shortcuts(self, state: Shown) -> Mapping[Any, list[int]]:
        """Places where one click plays several actions in a row, such as a walk."""
        return {}

    def marker_for(self, state: Shown, actions: Sequence[int], is_pointed_at: bool) -> Piece:
        """What marks a place where a click would play `actions`, standing at the origin."""
        return Piece(self.marker, (is_pointed_at,))

    def seat_titles(self) -> Sequence[str]:
        """What people read for each seat."""
        return titles_of(self.game.agents)

    def name_of(self, state: Shown, place: Place | None, key: Any) -> str:
        """What the pointer is on: a place, the piece with this key, or both."""
        return str(list(place)) if place else ""

    def preview(self, state: Shown, actions: Sequence[int]) -> str:
        """What a click that plays these actions would do, and cost."""
        if isinstance(state, View):  # What an action causes may depend on what is unseen.
            return f"{self.game.rules.narrate(state.position, actions[0])}."
        last: State = functools.reduce(State.after, actions[:-1], state)
        return last.describe(actions[-1])

    def point_of(self, state: Shown, event: Event) -> Point | None:
        """Where an event's label goes. With None, it goes above the board."""
        at = self.places().get(event.place)
        return (*at, 0.5) if at else None

    def legend(self) -> Sequence[tuple[Piece, str]]:
        """Pieces and what they are, for the page of rules."""
        return ()
