"""The HUD: a bar above the 3D view and a panel below it, so that it never hides the board."""

import functools
import importlib.util
import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from boardgame_viewer.scene import Card

_PANEL, _CARD, _ACTIVE = "#171c26", "#252c3a", "#3b465c"
_TEXT, _DIM, _ACCENT = "#f4f6fa", "#b4bdcc", "#ffd75e"
_CARD_WIDTH, _CARD_HEIGHT, _TOP, _HINT_LINE, _BUTTON_ROW = 150, 40, 46, 16, 30
_BUTTON_WIDTH = 100
_MARGIN = 6

Box = tuple[int, int, int, int]


class Button(NamedTuple):
    key: str
    label: str
    enabled: bool = True
    pressed: bool = False


class Panel(NamedTuple):
    """All that the HUD says."""

    heading: str
    caption: str
    status: str
    is_result: bool
    names: tuple[str, ...]
    cards: tuple[Card, ...]
    active: int
    buttons: tuple[Button, ...]
    hints: tuple[str, ...]


@functools.lru_cache(maxsize=64)
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    """DejaVu Sans, from matplotlib's data, so that every machine draws the same text."""
    spec = importlib.util.find_spec("matplotlib")
    assert spec and spec.origin
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    path = Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / name
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


@functools.lru_cache(maxsize=256)
def _lettering(text: str, size: int, bold: bool, room: int) -> Image.Image:
    """A mask of `text`, made a little smaller, and then cut short, to fit `room`."""
    text = " ".join(text[:200].splitlines())
    fitting = (
        s for s in range(size, int(0.8 * size), -1) if _font(s, bold).getlength(text) <= room
    )
    font = _font(next(fitting, max(1, int(0.8 * size))), bold)
    while len(text) > 1 and font.getlength(text) > room:
        text = text[:-2] + "…"
    mask = Image.new("L", (math.ceil(font.getlength(text)) + 1, math.ceil(1.3 * size)))
    ImageDraw.Draw(mask).text((0, size), text, 255, font, anchor="ls")
    return mask


class Hud:
    """The layout for one size of picture. Lengths here are for 640 by 480, and are scaled."""

    def __init__(self, size: tuple[int, int], seats: int, buttons: int, hints: int) -> None:
        self.size = size
        self._scale = min(size[0] / 560, size[1] / 480) if size[0] >= size[1] else size[0] / 440
        self._width = size[0] / self._scale
        self._cards = self._grid(seats, _CARD_WIDTH, _CARD_HEIGHT, 0)
        bottom = self._cards[-1][3]
        self._buttons = self._grid(buttons, _BUTTON_WIDTH, _BUTTON_ROW, bottom)
        self._hints_at = self._buttons[-1][3] if buttons else bottom
        self._top = round(_TOP * self._scale)
        self._bottom = round((self._hints_at + hints * _HINT_LINE + _MARGIN) * self._scale)
        self.view: Box = (0, self._top, size[0], max(self._top + 1, size[1] - self._bottom))

    @property
    def view_size(self) -> tuple[int, int]:
        return self.size[0], self.view[3] - self.view[1]

    def _grid(self, count: int, width: int, height: int, top: float) -> list[tuple[float, ...]]:
        rows = max(1, math.ceil(count / max(1, self._width // width)))
        columns = max(1, math.ceil(count / rows))
        step = (self._width - _MARGIN) / columns
        corners = (
            (i % columns * step + _MARGIN, top + i // columns * height) for i in range(count)
        )
        return [(x, y + 4, x + step - _MARGIN, y + height) for x, y in corners]

    def button_box(self, index: int) -> Box:
        left, top, right, bottom = self._scaled(self._buttons[index])
        return left, top + self.view[3], right, bottom + self.view[3]

    def button_at(self, x: float, y: float) -> int | None:
        boxes = enumerate(map(self.button_box, range(len(self._buttons))))
        return next((i for i, box in boxes if box[0] <= x < box[2] and box[1] <= y < box[3]), None)

    def _scaled(self, box: Sequence[float]) -> Box:
        left, top, right, bottom = (round(length * self._scale) for length in box)
        return left, top, right, bottom

    def _write(
        self,
        image: Image.Image,
        text: str,
        span: tuple[float, float, float],
        size: int,
        colour: str,
        *,
        bold: bool = False,
        align: float = 0,
    ) -> float:
        """Write between `span`'s left and right, at its top. Returns the text's width."""
        left, right, top = (length * self._scale for length in span)
        mask = _lettering(text, max(2, round(size * self._scale)), bold, int(right - left))
        image.paste(colour, (round(left + align * (right - left - mask.width)), round(top)), mask)
        return mask.width / self._scale

    def draw(self, panel: Panel) -> tuple[Image.Image, Image.Image]:
        """The bar above the view, and the panel below it."""
        top = Image.new("RGB", (self.size[0], self._top), _PANEL)
        right = self._width - 8
        used = self._write(top, panel.heading, (8, right, 4), 14, _TEXT, bold=True)
        status = self._write(top, panel.status, (8, right, 24), 13, _ACCENT, bold=panel.is_result)
        # The last action goes on whichever line has more room.
        span = (used + 24, right, 6) if used <= status else (status + 24, right, 25)
        self._write(top, panel.caption, span, 12, _DIM, align=1)
        bottom = Image.new("RGB", (self.size[0], self._bottom), _PANEL)
        for seat, box in enumerate(self._cards):
            self._draw_card(bottom, box, panel.names[seat], panel.cards[seat], seat == panel.active)
        for box, button in zip(self._buttons, panel.buttons, strict=True):
            self._draw_button(bottom, box, button)
        for line, hint in enumerate(panel.hints):
            y = self._hints_at + 4 + line * _HINT_LINE
            self._write(bottom, hint, (8, right, y), 11, _DIM, align=0.5)
        return top, bottom

    def _draw_card(
        self, image: Image.Image, box: tuple[float, ...], name: str, card: Card, is_active: bool
    ) -> None:
        left, top, right, bottom = box
        pen = ImageDraw.Draw(image)
        fill, edge = (_ACTIVE, _ACCENT) if is_active else (_CARD, None)
        pen.rectangle(self._scaled(box), fill, edge)
        pen.rectangle(self._scaled((left, top, left + 5, bottom)), card.colour)
        span = (left + 10, right - 4, top + 2)
        used = self._write(image, card.figure, span, 13, _ACCENT, bold=True, align=1)
        name = f"▸ {name}" if is_active else name
        self._write(image, name, (left + 10, right - used - 8, top + 3), 12, _TEXT, bold=True)
        self._write(image, card.detail, (left + 10, right - 2, top + 19), 12, _DIM)

    def _draw_button(self, image: Image.Image, box: tuple[float, ...], button: Button) -> None:
        fill, ink = (_ACTIVE, _TEXT) if button.enabled else (_PANEL, "#6c7587")
        fill, ink = (_ACCENT, _PANEL) if button.pressed else (fill, ink)
        ImageDraw.Draw(image).rounded_rectangle(self._scaled(box), 4, fill, _ACTIVE)
        self._write(image, button.label, (box[0] + 2, box[2] - 2, box[1] + 5), 12, ink, align=0.5)
