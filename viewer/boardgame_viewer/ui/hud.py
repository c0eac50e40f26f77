"""The HUD: a bar above the 3D view, a panel below and a column beside it. None hides the board."""

import functools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from boardgame_viewer.scene.base import Card
from boardgame_viewer.scene.colours import legible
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
    banner,
    flow,
    scaled,
    width_of,
)
from boardgame_viewer.ui.track import Track

_CARD_WIDTH, _CARD_HEIGHT, _TOP, _LINE, _CARD_LINE = 150, 25, 42, 15, 14
_ROOMY_CARD = 190
"""Only a card as wide as this has room for its player beside its name."""
_NARROWEST_BUTTON, _SIDE_WIDTH, _SHORTEST_LOG = 62, 196, 110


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
    """A team's chance of winning, or its expected return."""

    share: float
    """Of its bar that is filled."""
    figure: str


class HudContent(NamedTuple):
    heading: str
    caption: str
    status: str
    winners: Sequence[int] | None
    """Their seats, once the game is over."""
    names: tuple[str, ...]
    players: tuple[str, ...]
    cards: tuple[Card, ...]
    active: int
    controls: Controls
    gauges: tuple[Gauge, ...] = ()
    """For each seat."""


class Hud:
    """Some content, laid out for one size of picture. Lengths here are for 640 by 480."""

    def __init__(self, size: tuple[int, int], content: HudContent) -> None:
        self.size, self.content = size, content
        buttons, menu, hint, has_track, has_log, *_ = content.controls
        scale = min(size[0] / 560, size[1] / 480) if size[0] >= size[1] else size[0] / 440
        # A picture may be shown at any size. A larger window is for a larger board.
        self.scale = scale = scale**0.35 if hint is not None and scale > 1 else scale
        self._width = width = size[0] / scale
        top = _TOP + content.heading.count("\n") * _LINE
        side = min(_SIDE_WIDTH, 0.4 * width) if has_log else 0
        rows = flow(buttons, MARGIN, width - MARGIN, 0)
        below: float = menu.rows * BUTTON_ROW + (track.HEIGHT if has_track else 0) + MARGIN
        below += (rows[-1][3] if rows else 0) + (0 if hint is None else _LINE)
        # Beside the board, the cards take none of its height.
        cards_end = self._lay_out_cards(side)
        self._are_cards_beside = side == _SIDE_WIDTH and (
            top + cards_end + _SHORTEST_LOG + below <= size[1] / scale
        )
        y = 0 if self._are_cards_beside else self._lay_out_cards(width)
        self._top, self._bottom = round(top * scale), round((y + below) * scale)
        areas = _grid(len(menu.buttons), menu.columns, width, BUTTON_ROW, y)
        y += menu.rows * BUTTON_ROW
        self._track = (MARGIN, y + 4, width - MARGIN, y + (track.HEIGHT if has_track else 0))
        areas += flow(buttons, MARGIN, width - MARGIN, self._track[3])
        self._buttons = list(zip((*menu.buttons, *buttons), areas, strict=True))
        self._hint_at = areas[-1][3] if buttons else self._track[3]
        right = size[0] - round(side * scale)
        self.view: Box = (0, self._top, right, max(self._top + 1, size[1] - self._bottom))
        log_top = self._top + (round((cards_end + 4) * scale) if self._are_cards_beside else 0)
        self.log_box: Box = (right, log_top, size[0], self.view[3])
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

    def _lay_out_cards(self, width: float) -> float:
        """Returns their height."""
        content, cards = self.content, self.content.cards
        rows = max(1, math.ceil(len(cards) / max(1, width // _CARD_WIDTH)))
        columns = max(1, math.ceil(len(cards) / rows))
        self._is_narrow = width / columns < _ROOMY_CARD and any(content.players)
        lines = max((len(card.detail.splitlines()) for card in cards), default=0)
        height = _CARD_HEIGHT + (lines + self._is_narrow + bool(content.gauges)) * _CARD_LINE
        self._cards = _grid(len(cards), columns, width, height, 0)
        return rows * height

    def columns_for(self, labels: Iterable[str]) -> int:
        """How many buttons with such labels fit side by side."""
        longest = width_of(max(labels, key=len, default=""), 12)
        return max(2, int(self._width // max(_NARROWEST_BUTTON, longest + 16)))

    @functools.cached_property
    def sprites(self) -> list[Sprite]:
        bottom = cards = self._draw_bottom()
        sprites = [Sprite(self._draw_top().image, 0, 0), Sprite(bottom.image, 0, self.view[3])]
        if self._are_cards_beside:
            left, foot, right, _ = self.log_box
            cards = Canvas((right - left, foot - self._top), self.scale)
            sprites.append(Sprite(cards.image, left, self._top))
        for seat, area in enumerate(self._cards[: len(self.content.names)]):
            self._draw_card(cards, area, seat)
        return sprites

    def _draw_top(self) -> Canvas:
        content, right, winners = self.content, self._width - 8, self.content.winners
        colour = banner(legible(content.cards[winners[0]].colour)) if winners else PANEL
        top = Canvas((self.size[0], self._top), self.scale, colour)
        heading, *notes = content.heading.split("\n")
        used = top.write(heading, (8, right, 3), 14, bold=True)
        for line, note in enumerate(notes):
            top.write(note, (8, right, 22 + line * _LINE), 12)
        y, words = 22 + len(notes) * _LINE, f"★ {content.status}" if winners else content.status
        status = top.write(words, (8, right, y), 13, ACCENT, bold=winners is not None)
        if not content.controls.has_log:
            # The last action goes on whichever line has more room.
            span = (used + 24, right, 5) if used <= status else (status + 24, right, y + 1)
            top.write(content.caption, span, 12, DIM, align=1)
        return top

    def _draw_bottom(self) -> Canvas:
        controls, bottom = self.content.controls, Canvas((self.size[0], self._bottom), self.scale)
        if controls.track:
            track.draw(bottom, self._track, controls.track)
        for button, area in self._buttons:
            bottom.button(area, button)
        if controls.hint:
            size, ink = (12, ACCENT) if controls.is_hint_new else (11, DIM)
            span = (8, self._width - 8, self._hint_at + 3)
            bottom.write(controls.hint, span, size, ink, align=0.5)
        return bottom

    def _draw_card(self, canvas: Canvas, area: Area, seat: int) -> None:
        (left, top, right, bottom), content = area, self.content
        card, name, has_won = (
            content.cards[seat],
            content.names[seat],
            seat in (content.winners or ()),
        )
        is_lit = has_won or seat == content.active
        canvas.fill(area, ACTIVE if is_lit else CARD, ACCENT if is_lit else None, radius=4)
        canvas.fill((left + 5, top + 5, left + 16, top + 16), card.colour, DIM, radius=6)
        end = right - canvas.write(
            card.figure, (left + 21, right - 4, top + 2), 12, ACCENT, bold=True, align=1
        )
        name = f"{name} ★" if has_won else name
        used = canvas.write(name, (left + 21, end - 8, top + 2), 12, bold=True)
        player, y = content.players[seat] if content.players else "", top + 18
        span = (left + 6, right, y) if self._is_narrow else (left + 27 + used, end - 6, top + 3)
        canvas.write(player, span, 11, ACCENT if player == "You" else DIM, keep_end=True)
        for line, detail in enumerate(card.detail.splitlines(), self._is_narrow):
            canvas.write(detail, (left + 6, right - 2, y + line * _CARD_LINE), 11, DIM)
        if content.gauges:
            (share, figure), y = content.gauges[seat], bottom - _CARD_LINE - 2
            start, end = left + 6, right - 10 - max(56, width_of(figure, 11))
            canvas.write(figure, (end, right - 4, y), 11, TEXT, align=1)
            canvas.fill((start, y + 5, end, y + 11), PANEL)
            canvas.fill((start, y + 5, start + share * (end - start), y + 11), legible(card.colour))


def _grid(count: int, columns: int, width: float, height: float, top: float) -> list[Area]:
    step = (width - MARGIN) / columns
    corners = ((i % columns * step, top + i // columns * height) for i in range(count))
    return [(x + MARGIN, y + 4, x + max(step, MARGIN), y + height) for x, y in corners]
