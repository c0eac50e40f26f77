"""The HUD: a bar above the 3D view and a panel below it, so that it never hides the board."""

import functools
import math
from collections.abc import Iterable
from typing import NamedTuple

from boardgame_viewer.scene.base import Card
from boardgame_viewer.ui import track
from boardgame_viewer.ui.painting import (
    ACCENT,
    ACTIVE,
    BUTTON_ROW,
    CARD,
    DIM,
    MARGIN,
    PANEL,
    TEXT,
    Area,
    Box,
    Button,
    Canvas,
    Sprite,
    flow,
    scaled,
    width_of,
)
from boardgame_viewer.ui.track import Track

_CARD_WIDTH, _CARD_HEIGHT, _TOP, _LINE, _GAUGE = 150, 40, 46, 16, 22
_ROOMY_CARD = 200
"""Only a card as wide as this has room for its player beside its name."""
_NARROWEST_BUTTON, _LOG_WIDTH = 62, 175


class Menu(NamedTuple):
    """Buttons for actions. They need not fill its rows."""

    buttons: tuple[Button, ...] = ()
    rows: int = 0
    columns: int = 1


class Controls(NamedTuple):
    """What a window's HUD has, and a plain picture's has not."""

    buttons: tuple[Button, ...] = ()
    menu: Menu = Menu()
    hint: str | None = None
    track: Track | None = None
    has_log: bool = False
    takes_moves: bool = False
    is_hint_new: bool = False
    """Whether the hint answers something that the person has just done."""


class Gauge(NamedTuple):
    """Each team's chance of winning, or its expected return."""

    title: str
    teams: tuple[tuple[str, str, float], ...]
    """A name, a colour, and the share of its bar that is filled."""
    figures: tuple[str, ...]


class HudContent(NamedTuple):
    heading: str
    caption: str
    status: str
    is_result: bool
    names: tuple[str, ...]
    players: tuple[str, ...]
    cards: tuple[Card, ...]
    active: int
    controls: Controls
    gauge: Gauge | None = None


class Hud:
    """Some content, laid out for one size of picture. Lengths here are for 640 by 480."""

    def __init__(self, size: tuple[int, int], content: HudContent) -> None:
        self.size, self.content = size, content
        buttons, menu, hint, has_track, has_log, *_ = content.controls
        scale = min(size[0] / 560, size[1] / 480) if size[0] >= size[1] else size[0] / 440
        # A picture may be shown at any size. A larger window is for a larger board.
        self.scale = scale = scale**0.6 if hint is not None and scale > 1 else scale
        self._width = width = size[0] / scale
        bottom = self._lay_out_cards(_GAUGE * bool(content.gauge))
        areas = self._grid(len(menu.buttons), menu.columns, BUTTON_ROW, bottom)
        bottom += menu.rows * BUTTON_ROW
        self._track = (MARGIN, bottom + 4, width - MARGIN, bottom + track.HEIGHT * bool(has_track))
        areas += flow(buttons, MARGIN, width - MARGIN, self._track[3])
        self._buttons = list(zip((*menu.buttons, *buttons), areas, strict=True))
        self._hint_at = areas[-1][3] if buttons else self._track[3]
        self._top = round((_TOP + content.heading.count("\n") * _LINE) * scale)
        self._bottom = round((self._hint_at + (hint is not None) * _LINE + MARGIN) * scale)
        right = size[0] - round(min(_LOG_WIDTH, 0.4 * width) * scale) * has_log
        self.view: Box = (0, self._top, right, max(self._top + 1, size[1] - self._bottom))
        self.log_box: Box = (right, self._top, size[0], self.view[3])
        self.track_box = scaled(self._track, scale, 0, self.view[3])
        self.buttons = [(it, scaled(area, scale, 0, self.view[3])) for it, area in self._buttons]
        """In pixels of the whole picture."""

    @property
    def view_size(self) -> tuple[int, int]:
        return self.view[2], self.view[3] - self.view[1]

    def share_at(self, x: float) -> float:
        """How far along the timeline a pixel is."""
        left, _, right, _ = self.track_box
        return min(1, max(0, (x - left) / (right - left)))

    def _lay_out_cards(self, top: float) -> float:
        cards = self.content.cards
        rows = max(1, math.ceil(len(cards) / max(1, self._width // _CARD_WIDTH)))
        columns = max(1, math.ceil(len(cards) / rows))
        self._is_narrow = self._width / columns < _ROOMY_CARD and any(self.content.players)
        lines = max((len(card.detail.splitlines()) for card in cards), default=0) + self._is_narrow
        self._cards = self._grid(len(cards), columns, _CARD_HEIGHT + (lines - 1) * 14, top)
        return max((area[3] for area in self._cards), default=top)

    def _grid(
        self, count: int, columns: int, height: int, top: float, left: float = 0
    ) -> list[Area]:
        step = (self._width - left - MARGIN) / columns
        corners = ((left + i % columns * step, top + i // columns * height) for i in range(count))
        return [(x + MARGIN, y + 4, x + max(step, MARGIN), y + height) for x, y in corners]

    def columns_for(self, labels: Iterable[str]) -> int:
        """How many buttons with such labels fit side by side."""
        longest = width_of(max(labels, key=len, default=""), 12)
        return max(2, int(self._width // max(_NARROWEST_BUTTON, longest + 16)))

    @functools.cached_property
    def sprites(self) -> tuple[Sprite, Sprite]:
        return Sprite(self._draw_top().image, 0, 0), Sprite(
            self._draw_bottom().image, 0, self.view[3]
        )

    def _draw_top(self) -> Canvas:
        content, right, top = (
            self.content,
            self._width - 8,
            Canvas((self.size[0], self._top), self.scale),
        )
        heading, *notes = content.heading.split("\n")
        used = top.write(heading, (8, right, 4), 14, bold=True)
        for line, note in enumerate(notes):
            top.write(note, (8, right, 24 + line * _LINE), 12)
        y = 24 + len(notes) * _LINE
        status = top.write(content.status, (8, right, y), 13, ACCENT, bold=content.is_result)
        if not content.controls.has_log:
            # The last action goes on whichever line has more room.
            span = (used + 24, right, 6) if used <= status else (status + 24, right, y + 1)
            top.write(content.caption, span, 12, DIM, align=1)
        return top

    def _draw_bottom(self) -> Canvas:
        content, bottom = self.content, Canvas((self.size[0], self._bottom), self.scale)
        if content.gauge:
            self._draw_gauge(bottom, content.gauge)
        for seat, area in enumerate(self._cards[: len(content.names)]):
            self._draw_card(bottom, area, seat)
        if content.controls.track:
            track.draw(bottom, self._track, content.controls.track)
        for button, area in self._buttons:
            bottom.button(area, button)
        if hint := content.controls.hint:
            bottom.write(hint, (8, self._width - 8, self._hint_at + 4), 11, DIM, align=0.5)
        return bottom

    def _draw_gauge(self, canvas: Canvas, gauge: Gauge) -> None:
        room = self._width * (0.4 if len(gauge.teams) <= 3 else 0.2)
        used = canvas.write(gauge.title, (8, room, 6), 11, DIM) + 8
        areas = self._grid(len(gauge.teams), max(1, len(gauge.teams)), _GAUGE, 0, used)
        for (name, colour, share), figure, (left, top, right, bottom) in zip(
            gauge.teams, gauge.figures, areas, strict=False
        ):
            canvas.fill((left, top, right, bottom), CARD)
            canvas.fill((left, top, left + share * (right - left), bottom), colour)
            words = f"{name} {figure}" if right - left > 90 else figure
            for shift, ink in ((1, PANEL), (0, TEXT)):
                span = (left + 4 + shift, right + shift, top + 1 + shift)
                canvas.write(words, span, 12, ink, bold=True, keep_end=True)

    def _draw_card(self, canvas: Canvas, area: Area, seat: int) -> None:
        (left, top, right, bottom), content = area, self.content
        card, is_active = content.cards[seat], seat == content.active
        canvas.fill(area, *((ACTIVE, ACCENT) if is_active else (CARD, None)))
        canvas.fill((left, top, left + 5, bottom), card.colour)
        right -= canvas.write(
            card.figure, (left + 10, right - 4, top + 2), 13, ACCENT, bold=True, align=1
        )
        name = f"▸ {content.names[seat]}" if is_active else content.names[seat]
        used = canvas.write(name, (left + 10, right - 8, top + 3), 12, bold=True)
        player = content.players[seat] if content.players else ""
        span = (
            (left + 10, area[2], top + 19)
            if self._is_narrow
            else (left + 18 + used, right - 8, top + 3)
        )
        canvas.write(player, span, 12, ACCENT if player == "You" else DIM, keep_end=True)
        for line, detail in enumerate(card.detail.splitlines(), self._is_narrow):
            canvas.write(detail, (left + 10, area[2] - 2, top + 19 + line * 14), 12, DIM)
