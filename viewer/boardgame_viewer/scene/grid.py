"""The scene of a game that has a grid, and no scene of its own."""

import itertools
from dataclasses import replace
from typing import Any, NamedTuple

from boardgame_envs.authoring.derived.dicts import UNSEEN
from boardgame_envs.authoring.derived.grid_moves import move_between
from boardgame_envs.engine.game import BaseState, Game
from boardgame_viewer.scene import props
from boardgame_viewer.scene.base import Piece, Place, Scene, Transition
from boardgame_viewer.scene.colours import PALE, WHITE, are_alike, seat_colours
from boardgame_viewer.scene.meshes import Mesh, box, join, text


class _Board(NamedTuple):
    dark: str
    light: str
    frame: str
    clashes: tuple[str, ...]
    """With counters of these colours."""


_BOARDS = (
    _Board("#a87848", "#d2ab74", "#5d3b22", ("#ffc727", "#ff8a1f", "#8a5530", "#d2ab74")),
    _Board("#3e6fbf", "#4678c8", "#25447c", ("#2f72eb", "#0000ff", "#5560e0")),
    _Board("#4d5868", "#576375", "#2c333f", ()),
)


class GridScene(Scene):
    """Cells of side 1, with row 0 farthest from the camera."""

    pitch = 62.0

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._colours = seat_colours(game.agents)
        self._rows, self._cols = self._grid(game.new_state()).shape
        cells = itertools.product(range(self._rows), range(self._cols))
        self._places = {(row, col): (float(col), float(-row)) for row, col in cells}
        size = max(0.9, self._rows / 6)
        self._die = Piece(props.die, (), self._cols + 0.2 + size, (1 - self._rows) / 2, scale=size)

    def _grid(self, state: BaseState) -> Any:
        return self.game.rules.layout.grid_in(state.position)

    def _sees_the_grid(self, state: BaseState) -> bool:
        rules = self.game.rules
        return rules.layout.grid is None or rules.sees(state.position, rules.layout.grid.name)

    def scenery(self) -> Mesh:
        board = next(
            board
            for board in _BOARDS
            if not any(
                itertools.starmap(are_alike, itertools.product(board.clashes, self._colours))
            )
        )
        cells = [box(1, 1, 0.1, shade, bevel=0.04).at(z=-0.1) for shade in board[:2]]
        frame = box(self._cols + 1.2, self._rows + 1.2, 0.3, board.frame, bevel=0.08)
        parts = [frame.with_shadow().at((self._cols - 1) / 2, (1 - self._rows) / 2, -0.38)]
        parts += [cells[sum(cell) % 2].at(*at) for cell, at in self._places.items()]
        edges: list[tuple[int, float, float]] = [
            (col, col, 0.23 - self._rows) for col in range(self._cols)
        ]
        edges += [(row, -0.78, -row) for row in range(self._rows)]
        parts += [text(str(index), WHITE).scaled(0.22).at(x, y, -0.06) for index, x, y in edges]
        if self.game.rules.num_outcomes:
            at, tray = self._die, box(1.8, 1.8, 0.3, board.frame, bevel=0.08).with_shadow()
            tray = join(tray, props.label("last roll", 1.6).at(y=-0.62, z=0.32))
            parts.append(tray.scaled(at.scale, at.scale, 1).at(at.x, at.y - 0.2 * at.scale, -0.32))
        return join(*parts)

    def outcome_piece(self, outcome: int | None) -> Piece | None:
        if not self.game.rules.num_outcomes:
            return None
        return replace(self._die, arguments=props.last_roll(self.game.rules, outcome))

    def pieces(self, state: BaseState) -> dict[Place, Piece]:
        if not self._sees_the_grid(state):
            return {cell: Piece(_unseen, (), *at) for cell, at in self._places.items()}
        owners = zip(self._places.items(), self._grid(state).ravel().tolist(), strict=True)
        return {cell: self._counter(seat, *at) for (cell, at), seat in owners if seat >= 0}

    def _counter(self, seat: int, x: float = 0, y: float = 0) -> Piece:
        # Like colours are hard to tell apart, and many pieces are slow to draw.
        seats, sides = len(self._colours), 24 if len(self._places) <= 150 else 10
        is_numbered = seats > min(4, len(set(self._colours)))
        return Piece(props.counter, (seat, self._colours[seat % seats], is_numbered, sides), x, y)

    def animate(
        self, key: Any, old: Piece | None, new: Piece | None, transition: Transition
    ) -> list[Piece]:
        """A piece that moves hops there, and a new one drops. One that is taken shrinks away."""
        origin, target = move_between(self._grid(transition.before), self._grid(transition.after))
        progress = transition.progress
        pieces = [replace(old, scale=1 - progress**3)] if old and key != origin else []
        if new and origin and key == target:
            hop = transition.hop(replace(new, x=origin[1], y=-origin[0]), new, 0.6)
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
        seats = enumerate(self.game.agents)
        counters = [(self._counter(seat), f"{agent}'s piece") for seat, agent in seats]
        return [*counters, (Piece(self.marker, (False,)), "A cell that you can click")]


def _unseen() -> Mesh:
    return text(UNSEEN, PALE).scaled(0.4).at(z=0.02)
