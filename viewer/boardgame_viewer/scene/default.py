"""The scenes for a game that has none of its own: a grid of pieces, or a table of its fields."""

import itertools
import math
from dataclasses import replace
from typing import Any

import numpy as np

from boardgame_envs.authoring.derived.dicts import UNSEEN
from boardgame_envs.authoring.events import Event
from boardgame_envs.authoring.numbering import outcome_names
from boardgame_envs.engine.game import BaseState, Game
from boardgame_envs.support.errors import RulesError, brief
from boardgame_viewer.scene import fields
from boardgame_viewer.scene.base import Piece, Place, Point, Scene, Transition
from boardgame_viewer.scene.meshes import Mesh, ball, box, cylinder, disc, join, lathe, ring, text

_INK, _WHITE, _PALE, _SLATE = "#23232b", "#fbfbf7", "#c5d0e0", "#222a38"
_PIPS = {
    "1": [(0, 0)],
    "2": [(-1, -1), (1, 1)],
    "3": [(-1, -1), (0, 0), (1, 1)],
    "4": [*itertools.product((-1, 1), (-1, 1))],
    "5": [*itertools.product((-1, 1), (-1, 1)), (0, 0)],
    "6": [*itertools.product((-1, 1), (-1, 0, 1))],
}
_TILE, _MAT, _GAP = (2.6, 2.0), (4.2, 2.3), 0.35
_LABEL = 0.25
_MOST_TILES, _MOST_ON_A_MAT = 8, 3
"""The HUD has the rest."""


def scene_for(game: Game) -> Scene:
    if (own := game.rules.scene()) is None:
        has_grid = game.rules.layout.grid is not None
        return GridScene(game) if has_grid else TableScene(game)
    if not (isinstance(own, type) and issubclass(own, Scene)):
        raise RulesError(f"{game.id}: scene() must give a subclass of Scene, not {brief(own)}")
    return own(game)


class _PlainScene(Scene):
    pitch = 62.0
    _die: Piece
    """Where the die lies."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._colours = [card.colour for card in self.cards(game.new_state())]

    def outcome_piece(self, outcome: int | None) -> Piece | None:
        rules = self.game.rules
        if not rules.num_outcomes:
            return None
        names = outcome_names(rules)
        face = "?" if outcome is None else names[outcome] if names else str(outcome)
        return replace(self._die, arguments=(face, rules.num_outcomes == 7 and not names))


class GridScene(_PlainScene):
    """Cells of side 1, with row 0 farthest from the camera."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._rows, self._cols = self._grid(game.new_state()).shape
        cells = itertools.product(range(self._rows), range(self._cols))
        self._places = {(row, col): (float(col), float(-row)) for row, col in cells}
        size = max(0.8, self._rows / 6)
        self._die = Piece(die, (), self._cols + 0.2 + size, (1 - self._rows) / 2, scale=size)

    def _grid(self, state: BaseState) -> Any:
        return self.game.rules.layout.grid_in(state.position)

    def _sees_the_grid(self, state: BaseState) -> bool:
        rules = self.game.rules
        return rules.layout.grid is None or rules.sees(state.position, rules.layout.grid.name)

    def scenery(self) -> Mesh:
        cells = [box(1, 1, 0.1, shade, bevel=0.05).at(z=-0.1) for shade in ("#3e6fbf", "#4678c8")]
        frame = box(self._cols + 1.2, self._rows + 1.2, 0.3, "#25447c", bevel=0.08)
        parts = [frame.at((self._cols - 1) / 2, (1 - self._rows) / 2, -0.38)]
        parts += [cells[sum(cell) % 2].at(*at) for cell, at in self._places.items()]
        edges: list[tuple[int, float, float]] = [
            (col, col, 0.23 - self._rows) for col in range(self._cols)
        ]
        edges += [(row, -0.78, -row) for row in range(self._rows)]
        parts += [text(str(index), _PALE).scaled(0.26).at(x, y, -0.06) for index, x, y in edges]
        if self.game.rules.num_outcomes:
            at = self._die
            parts.append(_die_tile().scaled(at.scale * 0.7).at(at.x, at.y - 0.2 * at.scale, -0.1))
        return join(*parts)

    def pieces(self, state: BaseState) -> dict[Place, Piece]:
        if not self._sees_the_grid(state):
            return {cell: Piece(_unseen, (), *at) for cell, at in self._places.items()}
        grid, seats = self._grid(state), len(self._colours)
        # Many colours are hard to tell apart, and many pieces are slow to draw.
        look = (seats > 4, 24 if grid.size <= 150 else 10)
        return {
            (row, col): Piece(counter, (seat, self._colours[seat % seats], *look), col, -row)
            for (row, col), seat in zip(self._places, grid.ravel().tolist(), strict=True)
            if seat >= 0
        }

    def animate(
        self, key: Any, old: Piece | None, new: Piece | None, transition: Transition
    ) -> list[Piece]:
        """A piece hops if it is the only one of its seat's to leave and to arrive."""
        before, after = self._grid(transition.before), self._grid(transition.after)

        def journey(seat: int) -> Any:
            left = np.argwhere((before == seat) & (after != seat))
            arrived = np.argwhere((before != seat) & (after == seat))
            return left[0].tolist() if len(left) == len(arrived) == 1 else None

        progress = transition.progress
        stays = old and not journey(before[key])
        pieces = [replace(old, scale=1 - progress)] if old and stays else []
        if new and (start := journey(after[key])):
            hop = transition.hop(replace(new, x=start[1], y=-start[0]), new, 0.8)
            pieces.append(replace(hop, heading=0))
        elif new:
            pieces.append(replace(new, z=1.2 * (1 - progress**2), scale=min(1, 0.4 + progress)))
        return pieces

    def places(self) -> dict[Any, tuple[float, float]]:
        return self._places

    def name_of(self, state: BaseState, place: Place | None, key: Any) -> str:
        owner = dict(enumerate(self.game.agents)).get(self._grid(state)[place]) if place else None
        thing = f"{owner}'s piece" if owner else "An empty cell"
        if not self._sees_the_grid(state):
            thing = "A cell that you cannot see"
        return f"{thing}, at {list(place)}" if place else ""

    def legend(self) -> list[tuple[Piece, str]]:
        seats = enumerate(zip(self.game.agents, self._colours, strict=True))
        return [
            (Piece(counter, (seat, colour, len(self._colours) > 4, 24)), f"{agent}'s piece")
            for seat, (agent, colour) in seats
        ] + [(Piece(self.marker, (False,)), "A cell that you can click")]


class TableScene(_PlainScene):
    """The die and a tile for each field at the back, and a mat for each seat in front."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        seats, has_die = len(game.agents), game.rules.num_outcomes > 0
        tiles = min(len(fields.shared_fields(game.new_state())), _MOST_TILES) + has_die
        mats_across = math.ceil(seats / round(math.sqrt(seats * 0.65)))
        self._tiles = _in_rows(tiles, max(5, mats_across * 3 // 2), _TILE, 0)
        below = self._tiles[-1][1] - _TILE[1] / 2 - 1.5 * _GAP if tiles else 0
        self._mats = _in_rows(seats, mats_across, _MAT, below)
        self._die_at = self._tiles.pop(0) if has_die else None
        if self._die_at:
            self._die = Piece(die, (), self._die_at[0], self._die_at[1] + 0.15, 0.1, scale=0.95)

    def scenery(self) -> Mesh:
        parts = [_tile().at(*at) for at in self._tiles]
        parts += [_die_tile().at(*self._die_at)] if self._die_at else []
        for agent, colour, at in zip(self.seat_titles(), self._colours, self._mats, strict=True):
            parts.append(_mat(agent, colour).at(*at))
        points = join(*parts).triangles[..., :2].reshape(-1, 2)
        width, depth = np.ptp(points, axis=0) + 1.2
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        felt = box(width, depth, 0.1, "#2f7d57", bevel=0.04).at(z=-0.1)
        wood = box(width + 0.7, depth + 0.7, 0.4, "#a9794a", bevel=0.1).at(z=-0.46)
        return join(join(felt, wood).at(*middle), *parts)

    def pieces(self, state: BaseState) -> dict[Any, Piece]:
        pieces: dict[Any, Piece] = {}
        for (name, value), at in zip(
            fields.shared_fields(state).items(), self._tiles, strict=False
        ):
            pieces[name] = Piece(readout, (name, value, _TILE[0] - 0.3), *at, 0.12)
        for seat, own in enumerate(fields.seat_fields(state)):
            shown = list(own.items())[:_MOST_ON_A_MAT] or [("return", f"{state.returns[seat]:.4g}")]
            (x, y), width = self._mats[seat], 2.6 / len(shown)
            for index, (name, value) in enumerate(shown):
                across = x - 0.72 + (index + 0.5) * width
                arguments = (name, value, (width - 0.12) / 0.8)
                pieces[seat, name] = Piece(readout, arguments, across, y + 0.3, 0.14, scale=0.8)
        if (seat := state.current_player) >= 0:
            x, y = self._mats[seat]
            pieces["to act", None] = Piece(_halo, (), x - 1.35, y + 0.1, 0.14)
        return pieces

    def name_of(self, state: BaseState, place: Place | None, key: Any) -> str:
        """A field in full, which its tile may have cut short."""
        if isinstance(key, str):
            return f"{key}: {fields.shared_fields(state)[key]}"
        if key and isinstance(key[0], int):
            value = fields.seat_fields(state)[key[0]].get(key[1], state.returns[key[0]])
            return f"{self.game.agents[key[0]]}'s {key[1]}: {value}"
        return ""

    def point_of(self, state: BaseState, event: Event) -> Point | None:
        return None if event.seat is None else (*self._mats[event.seat], 1.6)

    def legend(self) -> list[tuple[Piece, str]]:
        rolls = [(Piece(die, ("5", True)), "Chance's last outcome")] if self._die_at else []
        return [*rolls, (Piece(_halo), "Rings the seat that is to act")]


def _in_rows(
    count: int, across: int, size: tuple[float, float], top: float
) -> list[tuple[float, float]]:
    """The centres of `count` things, in even rows that are centred on x = 0."""
    rows = np.array_split(range(count), math.ceil(count / across)) if count else []
    return [
        ((at - (len(row) - 1) / 2) * (size[0] + _GAP), top - size[1] / 2 - down * (size[1] + _GAP))
        for down, row in enumerate(rows)
        for at in range(len(row))
    ]


def counter(seat: int, colour: str, is_numbered: bool, sides: int) -> Mesh:
    profile = [(0.41, 0), (0.41, 0.13), (0.36, 0.19), (0.3, 0.19), (0.26, 0.14)]
    parts = [disc(0.45, "#00000040", sides).at(0.02, 0, 0.015), lathe(profile, colour, sides)]
    parts += [text(str(seat + 1), _INK, 1.8).scaled(0.28).at(z=0.2)] if is_numbered else []
    return join(*parts)


def die(face: str, has_pips: bool) -> Mesh:
    if has_pips and face in _PIPS:
        marks = join(*(disc(0.09, _INK).at(0.24 * x, 0.24 * y) for x, y in _PIPS[face]))
    else:
        marks = _fitted(face, _INK, 0.45, 1.7)
    # A long name makes it a card.
    width = max(1, _width(marks) + 0.35)
    height = 0.7 if width == 1 else 0.2
    return join(box(width, 1, height, _WHITE, bevel=0.09), marks.at(z=height + 0.02))


def readout(name: str, value: str, width: float) -> Mesh:
    """A field's value, with its name below."""
    return join(_fitted(value, _WHITE, 0.72, width).at(y=0.25), _label(name, width).at(y=-0.62))


def _fitted(words: str, colour: str, height: float, width: float) -> Mesh:
    """They shrink as far as a label's size before they are cut short."""
    letters = text(words, colour, width / _LABEL)
    return letters.scaled(min(height, width / max(_width(letters), 1e-6)))


def _width(mesh: Mesh) -> float:
    return 2 * float(np.abs(mesh.triangles[..., 0]).max(initial=0))


def _label(name: str, width: float, colour: str = _PALE) -> Mesh:
    return text(name, colour, width / _LABEL).scaled(_LABEL)


def _tile() -> Mesh:
    return box(*_TILE, 0.1, _SLATE, bevel=0.05)


def _die_tile() -> Mesh:
    return join(_tile(), _label("last roll", _TILE[0]).at(y=-0.66, z=0.12))


def _mat(agent: str, colour: str) -> Mesh:
    width, depth = _MAT
    pawn = join(
        lathe([(0.4, 0), (0.4, 0.1), (0.24, 0.22), (0.12, 0.8)], colour, 20),
        cylinder(0.24, 0.07, colour, 20).at(z=0.76),
        ball(0.25, colour, 16).at(z=1.02),
    )
    return join(
        box(width, depth, 0.08, colour, bevel=0.04),
        box(width - 0.16, depth - 0.66, 0.12, _SLATE, bevel=0.03).at(y=0.25),
        _label(agent, width - 0.4, _INK).at(y=0.29 - depth / 2, z=0.1),
        # It leans back a little, so that a camera above the table sees its profile.
        pawn.turned(x=-12).at(-1.35, 0.1, 0.18),
    )


def _unseen() -> Mesh:
    return text(UNSEEN, _PALE).scaled(0.4).at(z=0.02)


def _halo() -> Mesh:
    return ring(0.47, 0.57, _WHITE, 24)
