"""Trash Pandas: a town of hexes."""

import functools
import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from boardgame_envs import GAME_OVER, Array, Event, Game, State
from boardgame_envs.games.trash_pandas import meshes, rules
from boardgame_envs.games.trash_pandas.boards.board import Tile
from boardgame_envs.games.trash_pandas.boards.parsing import parse_board
from boardgame_envs.games.trash_pandas.options import Setup
from boardgame_envs.games.trash_pandas.position import (
    HUMAN_0,
    HUMAN_1,
    RACCOON,
    Action,
    Litter,
    Phase,
)
from boardgame_viewer import Card, Mesh, Piece, Scene, Transition, join, text

Place = tuple[int, ...]
Position = dict[str, Any]

_ROW = math.sqrt(3)
_STREETS = ("#e2dac8", "#d9d1bf", "#e8e1d0")
_BUILDINGS = {
    Tile.DUMP: ("#b59d72", meshes.dump),
    Tile.DEN: ("#86bf62", meshes.den),
    Tile.COBBLER: ("#d9b98a", meshes.cobbler),
}
_NAMES = {
    Tile.DUMP: "The Dump, where the Humans deliver",
    Tile.DEN: "The Den, where the Raccoon delivers",
    Tile.COBBLER: "A Cobbler, who gives Speed Boosts",
    Tile.SEWER: "A Sewer, for the Raccoon to teleport by",
    "trash": "Trash, to pick up from beside it",
    "poop": "Poop, which blocks Humans",
}
_PAINT = "#27502a"
_PLUMPEST, _WOODS = 6, 260
# On its base a pawn shrinks and stands aside, so that all there can be seen.
_PARKING = ((-0.42, -0.3, 0.62), (0.42, -0.3, 0.62), (0, -0.42, 0.8))


def _centre(row: int, col: int) -> tuple[float, float]:
    return 1.5 * col, -_ROW * (row + col % 2 / 2)


class TrashPandasScene(Scene):
    background, pitch = "#66a457", 56.0
    buttons = {"boost": "b", "deliver": "d", "end turn": "e"}  # noqa: RUF012
    tools = {"place poop": "p"}  # noqa: RUF012
    owners = {"boost": (HUMAN_0, HUMAN_1), "place poop": (RACCOON,)}  # noqa: RUF012

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._options = game.options
        self._board = board = parse_board(self._options["board"])
        self._tiles: dict[Place, Tile] = {
            divmod(at, board.cols): tile for at, tile in enumerate(board.tiles) if tile
        }
        self._places = {place: _centre(*place) for place in self._tiles}

    def bounds(self) -> Array:
        corners = ((-1, 0, 0), (1, 0, 0), (0, -0.9, -0.3), (0, 0.7, 1.5))
        centres = np.array([(x, y, 0) for x, y in self._places.values()])
        numbers = [(x + side, y - 0.2, -0.3) for x, y, _ in self._rulers() for side in (-0.5, 0.5)]
        return np.vstack([np.reshape(centres[:, None] + corners, (-1, 3)), numbers])

    def scenery(self) -> Mesh:
        parts: list[Mesh] = []
        streets = [meshes.tile(colour) for colour in _STREETS]
        sewers, kerb = self._board.find(Tile.SEWER), meshes.kerb()
        for at, tile in enumerate(self._board.tiles):
            row, col = divmod(at, self._board.cols)
            if tile in _BUILDINGS:
                ground, building = _BUILDINGS[tile]
                here = [meshes.tile(ground), building()]
            elif tile == Tile.NO_HEX:
                here = self._wayside(at)
            else:
                here = [streets[(row + col % 2 * 2) % 3]]
                here += [meshes.manhole(sewers.index(at))] if tile == Tile.SEWER else []
            here += [kerb] if tile and self._streets_beside(at) < 6 else []
            parts += [mesh.at(*_centre(row, col)) for mesh in here]
        return join(*parts, *self._coordinates(), *self._woods())

    def _woods(self) -> Iterator[Mesh]:
        """Flowers around the town, and trees wherever they hide nothing."""
        taken = np.array([*self._places.values(), *(ruler[:2] for ruler in self._rulers())])
        low, high = taken.min(axis=0) - 4, taken.max(axis=0) + 6
        kinds = [[plant(style) for style in range(6)] for plant in (meshes.flowers, meshes.tree)]
        for index, spot in enumerate(np.random.default_rng(1).uniform(low, high, (_WOODS, 2))):
            if np.linalg.norm(taken - spot, axis=1).min() > 1.9:
                is_clear = np.linalg.norm(taken - spot - (0, 1.2), axis=1).min() > 2.6
                taken = np.vstack([taken, spot]) if is_clear else taken
                yield kinds[bool(is_clear and index % 4)][index % 6].at(spot[0], spot[1], -0.3)

    def _streets_beside(self, at: int) -> int:
        return sum(self._board.tiles[near] != Tile.NO_HEX for near in self._board.neighbours[at])

    def _coordinates(self) -> Iterator[Mesh]:
        """The columns' numbers along the front, and the rows' down the left."""
        for x, y, number in self._rulers():
            yield text(str(number), _PAINT).scaled(0.42).at(x, y, -0.28)

    def _rulers(self) -> list[tuple[float, float, int]]:
        (left, front), (rows, cols) = (
            np.min(list(self._places.values()), axis=0),
            np.transpose(list(self._tiles)),
        )
        along = [(_centre(0, col)[0], front - 1.45, col) for col in np.unique(cols).tolist()]
        return along + [(left - 1.5, _centre(row, 0)[1], row) for row in np.unique(rows).tolist()]

    def _wayside(self, at: int) -> list[Mesh]:
        """A gap among the streets is a house, and some beside them are bushes."""
        if (beside := self._streets_beside(at)) >= 4:
            return [meshes.house(at).at(z=-0.3)]
        is_bush = beside >= 2 and at % 2
        return [meshes.bush(at).turned(z=at * 50).at(z=-0.3).with_shadow()] if is_bush else []

    def pieces(self, state: State) -> dict[Any, Piece]:
        position = state.to_dict()
        pieces: dict[Any, Piece] = {}
        for row, col in position["trash"]:
            pieces["trash", row, col] = Piece(meshes.trash, (), *_centre(row, col), scale=1.12)
        for row, col in position["poop"]:
            x, y = _centre(row, col)
            is_underfoot = [row, col] == position["positions"][RACCOON]
            placing = (x - 0.55, y - 0.3, 0, 0, 0.6) if is_underfoot else (x, y, 0, 0, 1.1)
            pieces["poop", row, col] = Piece(meshes.poop, (), *placing)
        pawns = [self._pawn(position, seat) for seat in range(3)]
        if position["phase"] in ("turn", "scared"):
            actor = pawns[RACCOON if position["phase"] == "scared" else position["turn"]]
            pieces["halo", 0] = replace(actor, model=meshes.halo, arguments=(), heading=0)
        return pieces | {("pawn", seat): pawn for seat, pawn in enumerate(pawns)}

    def _pawn(self, position: Position, seat: int) -> Piece:
        place, load = tuple(position["positions"][seat]), position["carrying"][seat]
        right, up, scale = _PARKING[seat] if self._tiles[place] in _BUILDINGS else (0, 0, 1.12)
        x, y = np.add(_centre(*place), (right, up)).tolist()
        if seat == RACCOON:
            return Piece(
                meshes.raccoon, (min(load, _PLUMPEST),), x, y, 0, meshes.RACCOON_HEADING, scale
            )
        cargo = (seat, load > 0, position["boosts"][seat] > 0)
        heading = meshes.TRUCK_HEADING if scale > 1 else 35
        return Piece(meshes.truck, cargo, x, y, 0, heading, min(scale, 1.02))

    def animate(
        self, key: Any, old: Piece | None, new: Piece | None, transition: Transition
    ) -> list[Piece]:
        kind, before, after = key[0], transition.before.to_dict(), transition.after.to_dict()
        if kind == "halo" and old and new:
            is_step = before["turn"] == after["turn"] and before["phase"] == after["phase"]
            return [transition.hop(old, new, 0) if is_step else new]
        if kind == "trash" and old:
            taker = self._pawn(after, before["turn"])
            return [transition.hop(old, replace(old, x=taker.x, y=taker.y, z=0.6, scale=0.3), 1)]
        if kind in ("trash", "poop") and new and not old and before["phase"] != "scatter":
            raccoon = self._pawn(before, RACCOON)
            return [transition.hop(replace(new, x=raccoon.x, y=raccoon.y, scale=0.3), new, 1)]
        if kind == "pawn" and old and new:
            is_step = after["phase"] == "turn" and after["turn"] == RACCOON
            if key[1] == RACCOON and (old.x, old.y) != (new.x, new.y) and not is_step:
                # Down one Sewer, and up another.
                piece, depth = old if transition.progress < 0.5 else new, transition.arc
                return [
                    replace(piece, heading=piece.heading + 360 * depth, scale=1.12 * (1 - depth))
                ]
            if before["score"] != after["score"]:
                x, y = self._home(key[1])
                bag = Piece(meshes.trash, (), old.x, old.y, 0.7, scale=0.8)
                return [new, transition.hop(bag, replace(bag, x=x, y=y, z=0.3, scale=0.4), 1.2)]
        return super().animate(key, old, new, transition)

    def _home(self, seat: int) -> tuple[float, float]:
        base = self._board.find(Tile.DEN if seat == RACCOON else Tile.DUMP)[0]
        return _centre(*divmod(base, self._board.cols))

    def heading(self, state: State) -> str:
        position = state.to_dict()
        (humans, raccoon), goal = position["score"], self._options["trash_to_win"]
        scores = f"Humans {humans}/{goal}, Raccoon {raccoon}/{goal}"
        return f"Round {position['round']}  ·  Delivered: {scores}"

    def cards(self, state: State) -> list[Card]:
        position = state.to_dict()
        loads = position["carrying"]
        humans = [
            Card(colour, "", f"Carries {loads[seat]} Trash  ·  {position['boosts'][seat]} Boost")
            for seat, colour in enumerate(meshes.TRUCK_COLOURS)
        ]
        detail = f"Carries {loads[RACCOON]} Trash  ·  {position['poop_held']} Poop"
        return [*humans, Card(meshes.FUR, "", detail)]

    def places(self) -> dict[Place, tuple[float, float]]:
        return self._places

    def marker_for(self, state: State, actions: Sequence[int], is_pointed_at: bool) -> Piece:
        return Piece(meshes.marker, (self.game.action_name(actions[-1]).split()[0], is_pointed_at))

    def point_of(self, state: State, event: Event) -> tuple[float, float, float] | None:
        if event.place or event.seat is None:
            return super().point_of(state, event)
        pawn = self._pawn(state.to_dict(), event.seat)
        # With no words, it asks where the seat is. Above the pawn, that would hide its base.
        return (pawn.x, pawn.y, 1.5 * pawn.scale) if event.label else (pawn.x, pawn.y - 0.75, 0)

    def origin_of(self, state: State, action: int) -> Place | None:
        is_step = self.game.action_name(action).startswith(("move", "teleport"))
        return tuple(state.to_dict()["positions"][state.current_player]) if is_step else None

    def why_not(self, state: State, place: Place) -> str:
        setup, town, seat = cast(Setup, self.game.rules), state.position, state.current_player
        at, mover = place[0] * setup.cols + place[1], self.game.agents[seat]
        if town.phase == Phase.SCARED:
            return "The Trash must be dropped on a bare street, beside the Raccoon."
        if town.litter[at] == Litter.TRASH and not rules.can_pick_up(setup, town, seat, at):
            return f"{mover} cannot carry more Trash."
        if at == setup.home[rules.team_of(seat)] and seat != RACCOON and not town.carrying[seat]:
            return f"{mover} has no Trash to deliver."
        if at == town.position[seat]:
            return f"{mover} is there already."
        is_goal = town.litter[at] == Litter.TRASH or at == setup.home[rules.team_of(seat)]
        if is_goal or rules.can_enter(setup, town, seat, at):
            return f"That is out of reach, with {town.moves_left} of this turn's moves left."
        return f"{self.name_of(state, place, None).partition('  ·')[0]}: {mover} cannot go there."

    def name_of(self, state: State, place: Place | None, key: Any) -> str:
        if place is None:
            return ""
        position, ground = state.to_dict(), _NAMES.get(self._tiles[place], "Street")
        seats = [seat for seat, at in enumerate(position["positions"]) if tuple(at) == place]
        if key and key[0] == "pawn":
            seats = [key[1]]
        elif self._tiles[place] in _BUILDINGS:
            seats = []
        things = [self.game.agents[seat] for seat in seats]
        things += [_NAMES[kind] for kind in ("trash", "poop") if list(place) in position[kind]]
        return f"{(things or [ground])[0]}  ·  {list(place)}"

    def preview(self, state: State, actions: Sequence[int]) -> str:
        last = functools.reduce(State.after, actions[:-1], state)
        steps = sum(action < Action.PICK_UP for action in actions)
        told = [f"Walk there, for {steps} of {state.position.moves_left} moves left."] * bool(steps)
        if actions[-1] >= Action.PICK_UP:
            told.append(last.describe(actions[-1]))
            if last.after(actions[-1]).current_player not in (state.current_player, GAME_OVER):
                told += ["That ends the turn."] * (
                    actions[-1] != Action.END_TURN and state.position.phase == Phase.TURN
                )
        return " ".join(told)

    def legend(self) -> Sequence[tuple[Piece, str]]:
        markers = {
            "move": "Click to walk there",
            "pick": "Click to walk there and pick up",
            "deliver": "Click to walk there and deliver",
            "teleport": "Click to teleport",
            "place": "Click to place or remove Poop, or to drop Trash",
        }
        return [
            (
                Piece(meshes.truck, (0, False, True), heading=75),
                "A Human's truck; the bolt is a Speed Boost",
            ),
            (Piece(meshes.raccoon, (0,), heading=-22), "The Raccoon"),
            (Piece(meshes.trash), _NAMES["trash"]),
            *((Piece(building), _NAMES[tile]) for tile, (_, building) in _BUILDINGS.items()),
            (Piece(meshes.poop), _NAMES["poop"]),
            (Piece(meshes.manhole, (0,)), _NAMES[Tile.SEWER]),
            *((Piece(meshes.marker, (kind, False)), words) for kind, words in markers.items()),
        ]

    def shortcuts(self, state: State) -> dict[Place, list[int]]:
        """A shortest walk to each hex, and to each Trash or base, found by trying the moves."""
        walks: dict[Place, list[int]] = {}
        queue: deque[tuple[State, list[int]]] = deque([(state, [])])
        while queue:
            reached, path = queue.popleft()
            for action in reached.legal_actions():
                name, place = self.game.action_name(action), self.place_of(reached, action)
                if place and place not in walks and name.startswith(("move", "pick up", "deliver")):
                    walks[place] = [*path, action]
                    if name.startswith("move"):
                        queue.append((reached.after(action), walks[place]))
        walks.pop(tuple(state.to_dict()["positions"][state.current_player]), None)
        return walks

    def place_at(self, x: float, y: float) -> Place | None:
        row, col = round(-y / _ROW), round(x / 1.5)
        around = [(row + down, col + right) for down in (-1, 0, 1) for right in (-1, 0, 1)]
        nearest = min(around, key=lambda place: math.dist(_centre(*place), (x, y)))
        return nearest if nearest in self._places else None
