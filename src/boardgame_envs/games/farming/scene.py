"""The farming game: the lands in reading order, each with row 0 on top; a spinner and dice."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from boardgame_envs import Array, Event, Game, State
from boardgame_envs.games.farming import farms, meshes, rules, text
from boardgame_envs.games.farming.cells import has
from boardgame_envs.games.farming.options import Setup
from boardgame_envs.games.farming.position import OFF_THE_LAND, PLANT_DIE, WALK_DIE, Phase
from boardgame_viewer import Card, Mesh, Piece, Scene, Transition, box, join

Place = tuple[int, ...]
Position = dict[str, Any]

_ACROSS, _DOWN = 1.35, 2.0
"""Between lands. It leaves room for their numbers, and for a pest to wait."""
_TABLE_TOP = -0.26
_CROPS = {"basic": meshes.corn, "advanced": meshes.pumpkin}
_WEATHER = ("rain", "dry", "crop_failure")
_DICE = {
    "plant die": (meshes.ten_sided_die, PLANT_DIE, (Phase.PULL, Phase.WATER)),
    "walk die": (meshes.four_sided_die, WALK_DIE, (Phase.MOVE_PEST, Phase.MOVE_DOG)),
}
_PROPS = {
    "spinner": "The spinner gives each round's weather",
    "plant die": "The ten-sided die: how many plants to water, or to lose",
    "walk die": "The four-sided die: how far the pest or the dog walks",
}


class FarmingScene(Scene):
    pitch = 62.0
    buttons = {"stop buying": "e"}  # noqa: RUF012
    tools = {"plant advanced": "a"}  # noqa: RUF012

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._setup = setup = cast(Setup, game.rules)
        self._rows, self._cols, self._seats = setup.rows, setup.cols, range(setup.num_players)
        self._across = setup.num_players if setup.num_players <= 3 else (setup.num_players + 1) // 2
        cells = itertools.product(self._seats, range(self._rows), range(self._cols))
        self._places: dict[Place, tuple[float, float]] = {at: self._point(*at) for at in cells}
        points = np.array(list(self._places.values()))
        low, high = points.min(axis=0) - 1.45, np.add(points.max(axis=0), (0.85, 1.55))
        (x, y), (width, depth) = (low + high) / 2, high - low
        if width > 1.45 * depth:  # The props go where the picture has room to spare.
            spots, high[1] = (
                [(x + along, high[1] + 1) for along in (-1.9, 0.6, 2.4)],
                high[1] + 2.25,
            )
        else:
            spots, high[0] = (
                [(high[0] + 1.1, y - along) for along in (-1.9, 0.6, 2.4)],
                high[0] + 2.5,
            )
        self._props, self._corners = dict(zip(_PROPS, spots, strict=True)), (low, high)
        self._sectors = 360 * np.cumsum([0, *setup.weather_odds])

    def bounds(self) -> Array:
        return np.array(list(itertools.product(*np.transpose(self._corners), (-0.4, 0.3))))

    def _point(self, seat: int, row: float, col: float) -> tuple[float, float]:
        down, across = divmod(seat, self._across)
        return across * (self._cols + _ACROSS) + col, -down * (self._rows + _DOWN) - row

    def _middle(self, seat: int) -> tuple[float, float]:
        return self._point(seat, (self._rows - 1) / 2, (self._cols - 1) / 2)

    def _badge_point(self, seat: int) -> tuple[float, float]:
        """In front of the land, where nothing can stand before it."""
        return self._point(seat, self._rows - 0.15, -0.85)

    def scenery(self) -> Mesh:
        (left, front), (right, back) = self._corners
        planks = round((back - front) / 1.3)
        step = (back - front) / planks
        parts = [
            box(right - left, step, 0.4, ("#d9b27c", "#d2aa73")[index % 2], bevel=0.03).at(
                (left + right) / 2, front + (index + 0.5) * step, _TABLE_TOP - 0.4
            )
            for index in range(planks)
        ]
        parts = [join(*parts).with_shadow()]
        parts += [meshes.tray().at(*self._props[name], _TABLE_TOP) for name in _DICE]
        soils = [meshes.soil(shade) for shade in (0, 1)]
        parts += [soils[(row + col) % 2].at(*at) for (_, row, col), at in self._places.items()]
        for seat in self._seats:
            frame = meshes.frame(seat, self._rows, self._cols)
            parts.append(frame.at(*self._point(seat, 0, 0), _TABLE_TOP))
        return join(*parts)

    def pieces(self, state: State) -> dict[Any, Piece]:
        position = state.to_dict()
        pieces, players = self._spinner(position["weather"]), position["players"]
        for name, (model, sides, phases) in _DICE.items():
            # Between rolls it shows its highest face, faintly.
            face = (position["die"], True) if state.position.phase in phases else (sides, False)
            pieces[name, 0] = Piece(model, face, *self._props[name], _TABLE_TOP + 0.07)
        staying = [seat for seat in self._seats if not players[seat]["has_left"]]
        attackers = dict(zip(staying, staying[-1:] + staying[:-1], strict=True))
        for seat, player in enumerate(players):
            has_turn = seat == position["turn"] and position["phase"] != "over"
            pieces["badge", seat] = Piece(meshes.badge, (seat, has_turn), *self._badge_point(seat))
            if player["bankrupt"]:
                pieces["closed", seat] = Piece(meshes.closed_sign, (), *self._middle(seat))
            if seat in attackers:
                pieces |= self._land(
                    seat, player, attackers[seat], players[attackers[seat]]["pest"]
                )
        return pieces

    def _spinner(self, weather: str | None) -> dict[Any, Piece]:
        """The weather that it shows is the larger, and the arrow points at it."""
        (x, y), edges = self._props["spinner"], tuple(self._sectors.tolist())
        pieces: dict[Any, Piece] = {("spinner", 0): Piece(meshes.dial, (edges,), x, y, _TABLE_TOP)}
        heading = 0.0
        for index, name in enumerate(_WEATHER):
            middle = (edges[index] + edges[index + 1]) / 2
            heading = middle if name == weather else heading
            if edges[index] < middle:
                at = (
                    x + 0.78 * math.sin(math.radians(middle)),
                    y - 0.78 * math.cos(math.radians(middle)) - 0.15,
                )
                size = 0.52 if name == weather else 0.36
                pieces["spinner", name] = Piece(meshes.weather, (name,), *at, -0.2, scale=size)
        return pieces | {("spinner", "arrow"): Piece(meshes.arrow, (), x, y, -0.1, heading)}

    def _land(
        self, seat: int, player: Position, attacker: int, pest: list[int] | None
    ) -> dict[Any, Piece]:
        pieces: dict[Any, Piece] = {}
        planted = [plant[:2] for plant in player["plants"]]

        def standing(cell: list[int], shift: float, scale: float) -> tuple[float, ...]:
            """An animal and a plant on one cell each take a corner."""
            x, y = self._point(seat, *cell)
            is_shared = cell in planted and cell in (player["dog"], pest)
            return (
                (x + 0.7 * shift, y + shift, 0, 0, 0.72 * scale)
                if is_shared
                else (x, y, 0, 0, scale)
            )

        for *cell, kind, growth in player["plants"]:
            pieces["plant", seat, *cell] = Piece(
                _CROPS[kind], (growth,), *standing(cell, -0.24, 1.05)
            )
        if player["dog"]:
            dog = Piece(meshes.dog, (seat,), *standing(player["dog"], 0.24, 1.05))
            pieces["dog", seat] = replace(dog, heading=meshes.DOG_HEADING)
        waiting = (*self._point(seat, -1.08, (self._cols - 1) / 2 - 1), _TABLE_TOP, 0, 1.15)
        beetle = Piece(meshes.pest, (attacker,), *(standing(pest, 0.24, 1.15) if pest else waiting))
        return pieces | {("pest", attacker): replace(beetle, heading=meshes.PEST_HEADING)}

    def animate(
        self, key: Any, old: Piece | None, new: Piece | None, transition: Transition
    ) -> list[Piece]:
        (kind, seat, *_), progress = key, transition.progress
        if seat == "arrow" and new:
            is_spun = transition.before.position.phase == Phase.SPIN
            return [replace(new, heading=new.heading - 900 * is_spun * (1 - progress) ** 2)]
        if kind in _DICE and new and new.arguments[1]:
            return [replace(new, z=new.z + 0.8 * transition.arc, heading=360 * progress)]
        if kind not in ("plant", "pest") or not old:
            return super().animate(key, old, new, transition)
        before, after = (
            state.to_dict()["players"][seat] for state in (transition.before, transition.after)
        )
        if not new and after["money"] > before["money"]:
            # Sold: it ripens, and then a coin flies to its owner.
            if progress < 0.5:
                return [replace(old, arguments=(2,), scale=old.scale * (1 + 0.6 * progress))]
            coin = Piece(meshes.coin, (), old.x, old.y, 0.6, scale=1.5)
            x, y = self._badge_point(seat)
            flight = replace(transition, progress=2 * progress - 1)
            return [replace(flight.hop(coin, replace(coin, x=x, y=y), 1.2), heading=0)]
        if not new:
            return [replace(old, z=progress, scale=old.scale * (1 - progress))]
        if kind == "pest" and before["pest"] and not after["pest"]:
            # Caught: it is flung off the land.
            return [replace(transition.hop(old, new, 2.2), heading=720 * progress)]
        return super().animate(key, old, new, transition)

    def heading(self, state: State) -> str:
        position = state.position
        parts = [f"Round {position.round_number}" if position.round_number else "Set-up"]
        parts += [f"Weather: {text.WEATHER_NAMES[position.weather]}"] * (position.weather >= 0)
        is_reached = (
            max(farm.money for farm in position.farms) >= self._setup.goal and not state.is_over
        )
        parts.append(
            f"Goal ${self._setup.goal}" + (" reached: the last round" if is_reached else "")
        )
        if position.round_number and not is_reached:
            parts.append(f"{self.seat_titles()[position.starter]} starts")
        return "  ·  ".join(parts)

    def seat_titles(self) -> list[str]:
        return [f"Farmer {seat + 1}" for seat in self._seats]

    def cards(self, state: State) -> list[Card]:
        cards = []
        for colour, player in zip(meshes.SEAT_COLOURS, state.to_dict()["players"], strict=False):
            detail = f"Sells Basic ${player['basic_price']}"
            if player["advanced_unlocked"]:
                detail += f", Advanced ${player['advanced_price']}"
            figure = "out" if player["has_left"] else f"${player['money']}"
            cards.append(Card(colour, figure, "Bankrupt" if player["bankrupt"] else detail))
        return cards

    def places(self) -> dict[Place, tuple[float, float]]:
        return self._places

    def place_of(self, state: State, action: int) -> Place | None:
        cell = super().place_of(state, action)
        return (
            None if cell is None else (int(rules.land_in_play(self._setup, state.position)), *cell)
        )

    def origin_of(self, state: State, action: int) -> Place | None:
        position = state.position
        land = int(rules.land_in_play(self._setup, position))
        walkers = {
            Phase.MOVE_PEST: position.farms[land].pest,
            Phase.MOVE_DOG: position.farms[land].dog,
        }
        cell = walkers.get(position.phase, OFF_THE_LAND)
        return None if cell == OFF_THE_LAND else (land, *divmod(cell, self._cols))

    def why_not(self, state: State, place: Place) -> str:
        land = int(rules.land_in_play(self._setup, state.position))
        return "" if place[0] == land else f"This move is made on {text.agent(land)}'s land."

    def point_of(self, state: State, event: Event) -> tuple[float, float, float] | None:
        if event.seat is None:
            return None
        if event.place:
            return (*self._point(event.seat, *event.place), 0.5)
        if event.label:
            return (*self._point(event.seat, 0.5, (self._cols - 1) / 2), 0)
        return (*self._point(event.seat, self._rows + 0.55, 0.2), 0)

    def name_of(self, state: State, place: Place | None, key: Any) -> str:
        kind, seat, *_ = key or ("", 0)
        if kind in _PROPS:
            return _PROPS[kind]
        if kind == "badge":
            return f"{text.agent(seat)}'s land"
        if not place:
            return f"{text.agent(seat)}'s pest, waiting to come in" if kind == "pest" else ""
        (owner, row, col), position = place, state.position
        farm, cell = position.farms[owner], row * self._cols + col
        things = [text.plant_name(farm, cell)] if has(farms.plants(farm), cell) else []
        things += ["the dog"] * (farm.dog == cell) + ["a rival's pest"] * (farm.pest == cell)
        return f"{text.agent(owner)}'s cell [{row}, {col}]: {' and '.join(things) or 'empty'}"

    def legend(self) -> Sequence[tuple[Piece, str]]:
        advanced = [
            (Piece(meshes.pumpkin, (0,)), f"Advanced seed: costs ${self._setup.advanced_cost}"),
            (Piece(meshes.pumpkin, (1,)), "Advanced, half-grown"),
            (Piece(meshes.pumpkin, (2,)), "Advanced, mature"),
        ]
        return [
            (Piece(meshes.corn, (0,)), f"Basic seed: costs ${self._setup.basic_cost}"),
            (Piece(meshes.corn, (1,)), "Basic, half-grown"),
            (Piece(meshes.corn, (2,)), "Basic, mature: ready to be sold"),
            *advanced * self._setup.advanced_crops,
            (Piece(meshes.dog, (0,), heading=75), "A dog guards its own land"),
            (Piece(meshes.pest, (0,), heading=30), "A pest, in its owner's colour, raids a rival"),
            (Piece(self.marker, (False,)), "A cell that you can click"),
            *(
                (Piece(meshes.weather, (name,)), title)
                for name, title in zip(_WEATHER, text.WEATHER_NAMES, strict=False)
            ),
        ]
