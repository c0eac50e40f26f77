"""The scene of a game that has no grid, and no scene of its own: its fields, on a table."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from boardgame_envs.authoring.derived.readable import Field
from boardgame_envs.authoring.events import Event
from boardgame_envs.engine.game import BaseState, Game
from boardgame_viewer.scene import components, fields, props
from boardgame_viewer.scene.base import Card, Piece, Place, Point, Scene, Transition
from boardgame_viewer.scene.colours import GOLD, ink_on, mixed, seat_colours
from boardgame_viewer.scene.components import Component, is_track, size_of
from boardgame_viewer.scene.meshes import Mesh, box, disc, join

_MOST_SHARED, _MOST_ON_A_MAT = 12, 8
"""The HUD has the rest."""
_GAP, _TAB, _DIE = 0.3, 1.7, 2.0
"""The tab of a mat has its pawn and its name."""
_ASPECT, _LEAST_DEPTH = 1.35, 1.7
_SLATE = "#222a38"

Area = tuple[float, float, float, float]
"""Left, top, width and depth."""


def _flow(shown: Sequence[Field], width: float) -> tuple[list[tuple[float, float, float]], float]:
    """The left, top and width of each field, in rows; and how deep they are in all."""
    rows: list[list[Field]] = []
    for field in shown:
        if not rows or sum(size_of(each)[0] + _GAP for each in (*rows[-1], field)) > width - _GAP:
            rows.append([])
        rows[-1].append(field)
    found, top = [], _GAP / 2
    for row in rows:
        widths, depths = zip(*map(size_of, row), strict=True)
        spare, left = width - sum(widths) - _GAP * (len(row) + 1), _GAP
        stretches = [is_track(field) or not any(map(is_track, row)) for field in row]
        for own, depth, is_stretched in zip(widths, depths, stretches, strict=True):
            own += spare / sum(stretches) if is_stretched else 0
            found.append((left, top + max(depths) - depth, own))
            left += own + _GAP
        top += max(depths) + _GAP / 2
    return found, max(top, _LEAST_DEPTH)


class TableScene(Scene):
    """The shared fields at the back, and a mat for each seat in front."""

    pitch = 66.0

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._colours, self._start = seat_colours(game.agents), self._shown(game.new_state())
        has_dice = any(field.is_die for owned in self._start.values() for field in owned)
        # A seat's view does not know chance's outcomes.
        self._has_die = game.rules.num_outcomes > 0 and not (has_dice or game.has_secrets)
        seats = len(game.agents)
        plans = (
            self._plan(across, width / 2)
            for across in range(1, min(seats, 4) + 1)
            for width in range(14, 90)
        )
        self._mats = min(filter(None, plans), key=_room_taken)
        self._areas: dict[tuple[int | None, str], Component] = {}
        for owner, (left, top, width, _) in self._mats.items():
            indent, colour = self._indent(owner), GOLD if owner is None else self._colours[owner]
            spots, _ = _flow(self._start[owner], width - indent)
            for field, (x, down, own) in zip(self._start[owner], spots, strict=True):
                self._areas[owner, field.name] = Component(
                    left + indent + x, top - down, own, colour
                )

    def _shown(self, state: BaseState) -> dict[int | None, list[Field]]:
        return {
            owner: owned[: _MOST_SHARED if owner is None else _MOST_ON_A_MAT]
            for owner, owned in fields.owned_by(state).items()
        }

    def _indent(self, owner: int | None) -> float:
        return _DIE * self._has_die if owner is None else _TAB

    def _plan(self, across: int, width: float) -> dict[int | None, Area] | None:
        """With this many mats side by side, on a table of this width. None if they do not fit."""
        mat_width = (width + _GAP) / across - _GAP
        depths = {}
        for owner, room in ((None, width), (0, mat_width)):
            room -= self._indent(owner)
            if any(size_of(field)[0] + 2 * _GAP > room for field in self._start[owner]) or room < 0:
                return None
            depths[owner] = _flow(self._start[owner], room)[1]
        has_shared = self._has_die or self._start[None]
        mats: dict[int | None, Area] = {None: (0, 0, width, depths[None])} if has_shared else {}
        top = -depths[None] - 1.5 * _GAP if has_shared else 0
        for seat in range(len(self.game.agents)):
            down, along = divmod(seat, across)
            corner = along * (mat_width + _GAP), top - down * (depths[0] + _GAP)
            mats[seat] = (*corner, mat_width, depths[0])
        return mats

    def _tab_of(self, owner: int | None) -> tuple[float, float]:
        left, top, _, depth = self._mats[owner]
        return left + self._indent(owner) / 2, top - depth / 2 + 0.1

    def scenery(self) -> Mesh:
        parts, titles = [], self.seat_titles()
        for owner, (left, top, width, depth) in self._mats.items():
            parts.append(
                box(width, depth, 0.1, _SLATE, 0.04).at(left + width / 2, top - depth / 2, -0.1)
            )
            (x, y), fields_here = self._tab_of(owner), self._start[owner]
            if owner is not None:
                colour = self._colours[owner]
                parts.append(box(_TAB, depth, 0.12, colour, 0.04).at(x, top - depth / 2, -0.1))
                parts.append(disc(0.5, mixed(ink_on(colour), _SLATE, 0.5), 24).at(x, y, 0.035))
                parts.append(
                    props.label(titles[owner], _TAB - 0.2, ink_on(colour)).at(x, y - 0.68, 0.04)
                )
            elif self._has_die:
                parts.append(props.label("last roll", _DIE).at(x, y - 0.72, 0.02))
            parts += (components.printed(it, self._areas[owner, it.name]) for it in fields_here)
        width, depth = _extent(self._mats)
        felt = box(width + 0.8, depth + 0.8, 0.1, "#2f7d57", bevel=0.04).at(z=-0.2)
        wood = box(width + 1.4, depth + 1.4, 0.4, "#8f6238", bevel=0.1).with_shadow().at(z=-0.56)
        return join(join(felt, wood).at(width / 2, -depth / 2), *parts)

    def outcome_piece(self, outcome: int | None) -> Piece | None:
        if not self._has_die:
            return None
        return Piece(props.die, props.last_roll(self.game.rules, outcome), *self._tab_of(None))

    def pieces(self, state: BaseState) -> dict[Any, Piece]:
        pieces: dict[Any, Piece] = {}
        for owner, owned in self._shown(state).items():
            for field in owned:
                found = components.pieces_of(field, self._areas[owner, field.name], self._colours)
                pieces |= {(owner, field.name, part): piece for part, piece in found.items()}
            if owner is not None:
                pieces[owner] = Piece(
                    props.pawn, (self._colours[owner],), *self._tab_of(owner), 0.04
                )
        if (seat := state.current_player) >= 0:
            pieces["to act"] = Piece(components.halo, (), *self._tab_of(seat), 0.07)
        return pieces

    def animate(
        self, key: Any, old: Piece | None, new: Piece | None, transition: Transition
    ) -> list[Piece]:
        if old and new and new.model is components.bar:
            (was, _), (now, colour) = old.arguments, new.arguments
            length = round(was + (now - was) * transition.progress, 1)  # type: ignore[operator]
            return [replace(new, arguments=(length, colour))]
        if new and new.model is props.die:
            return [replace(new, z=0.8 * transition.arc, heading=360 * transition.progress)]
        return super().animate(key, old, new, transition)

    def heading(self, state: BaseState) -> str:
        return fields.heading(state, _MOST_SHARED)

    def cards(self, state: BaseState) -> list[Card]:
        cards, shown = [], self._shown(state)
        for seat, detail in enumerate(fields.details(state, _MOST_ON_A_MAT)):
            tracks = (field.in_words(()) for field in shown[seat] if is_track(field))
            earned = state.returns[seat]
            cards.append(
                Card(self._colours[seat], f"{earned:+.4g}" if earned else next(tracks, ""), detail)
            )
        return cards

    def name_of(self, state: BaseState, place: Place | None, key: Any) -> str:
        """A field in full, which its pieces may have cut short."""
        if not isinstance(key, tuple):
            return ""
        owner, name, _ = key
        [field] = (field for field in self._shown(state)[owner] if field.name == name)
        if owner is None:
            return fields.in_words(state, field)
        return f"{self.game.agents[owner]}'s {name}: {fields.value_of(state, field)}"

    def point_of(self, state: BaseState, event: Event) -> Point | None:
        if event.seat is None or not event.label:
            return None
        left, top, width, _ = self._mats[event.seat]
        return left + width / 2, top - 0.3, 0

    def legend(self) -> list[tuple[Piece, str]]:
        rolls = [(Piece(props.die, ("5", True)), "Chance's last outcome")] if self._has_die else []
        return [*rolls, (Piece(components.halo), "Rings the seat that is to act")]


def _extent(mats: dict[int | None, Area]) -> tuple[float, float]:
    return (
        max(left + width for left, _, width, _ in mats.values()),
        max(depth - top for _, top, _, depth in mats.values()),
    )


def _room_taken(mats: dict[int | None, Area]) -> float:
    """Of a picture. A little more is worth it, for longer tracks in fewer columns."""
    width, depth = _extent(mats)
    return max(width / _ASPECT, depth) * math.pow(width / mats[0][2], 0.15)
