"""What the flat parts of a picture share: colours, text, buttons, and one unit of length."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw

from boardgame_viewer.scene.colours import mixed
from boardgame_viewer.scene.fonts import lettering, wrapped

PANEL, CARD, ACTIVE = "#171c26", "#252c3a", "#3b465c"
TEXT, DIM, ACCENT, FAINT = "#f4f6fa", "#b4bdcc", "#ffd75e", "#6c7587"
THOUGHT, MISTAKE = "#c4168c", "#ff6b5e"
MARGIN, BUTTON_ROW, LEADING = 6, 28, 1.28

Box = tuple[int, int, int, int]
Area = tuple[float, float, float, float]
"""Left, top, right and bottom, in units that are a pixel at 640 by 480."""


class Sprite(NamedTuple):
    image: Image.Image
    x: int
    y: int

    @property
    def box(self) -> Box:
        return self.x, self.y, self.x + self.image.width, self.y + self.image.height


class Button(NamedTuple):
    key: str | int
    """The key that does the same, or an action."""
    label: str
    enabled: bool = True
    pressed: bool = False
    tip: str = ""
    action: int | None = None
    """The one that a button with a key plays."""
    share: float = 0
    """How much of it is filled, to show how much an agent likes it."""


def banner(winners_colour: str) -> str:
    return mixed(PANEL, winners_colour, 0.4)


def is_inside(box: Sequence[float], pixel: Sequence[float]) -> bool:
    return box[0] <= pixel[0] < box[2] and box[1] <= pixel[1] < box[3]


def scaled(area: Sequence[float], scale: float, x: int = 0, y: int = 0) -> Box:
    left, top, right, bottom = (round(length * scale) for length in area)
    return left + x, top + y, right + x, bottom + y


def width_of(text: str, size: int, bold: bool = False) -> int:
    return lettering(text, size, bold, 10_000).width


def flow(buttons: Sequence[Button], left: float, right: float, top: float) -> list[Area]:
    """Buttons in as few rows as hold them, each as wide as its label needs and then more."""
    # A label's figures change, and its button should not move.
    needs = [6.0 * max(3, len(button.label) // 2 * 2 + 1) + 10 for button in buttons]
    per_row = (
        math.ceil(len(buttons) / math.ceil(sum(needs) / (1.1 * (right - left)))) if needs else 1
    )
    areas = []
    for first in range(0, len(buttons), per_row):
        row, x, y = needs[first : first + per_row], left, top + first // per_row * BUTTON_ROW
        for need in row:
            step = need * (right - left + 4) / sum(row)
            areas.append((x, y + 4, x + max(1, step - 4), y + BUTTON_ROW))
            x += step
    return areas


class Canvas:
    """A picture that is painted in units."""

    def __init__(self, size: tuple[int, int], scale: float, colour: str = PANEL) -> None:
        self.image, self.scale = Image.new("RGB", (max(1, size[0]), max(1, size[1])), colour), scale
        self.pen = ImageDraw.Draw(self.image)

    def fill(
        self, area: Area, colour: str | None, edge: str | None = None, radius: int = 0
    ) -> None:
        if area[2] > area[0] and area[3] > area[1]:
            self.pen.rounded_rectangle(scaled(area, self.scale), radius * self.scale, colour, edge)

    def write(
        self,
        text: str,
        span: tuple[float, float, float],
        size: int,
        colour: str = TEXT,
        *,
        bold: bool = False,
        align: float = 0,
        keep_end: bool = False,
    ) -> float:
        """Write between `span`'s left and right, at its top. Returns the text's width."""
        left, right, top = (length * self.scale for length in span)
        mask = lettering(text, max(2, round(size * self.scale)), bold, int(right - left), keep_end)
        at = round(left + align * (right - left - mask.width)), round(top)
        self.image.paste(colour, at, mask)
        return mask.width / self.scale

    def paragraph(
        self, text: str, span: tuple[float, float, float], size: int, colour: str = TEXT
    ) -> float:
        """Returns its height."""
        lines = lines_of(text, size, span[1] - span[0], self.scale)
        for number, line in enumerate(lines):
            self.write(line, (*span[:2], span[2] + number * size * LEADING), size, colour)
        return len(lines) * size * LEADING

    def button(self, area: Area, button: Button) -> None:
        fill, ink = (ACTIVE, TEXT) if button.enabled else (PANEL, FAINT)
        fill, ink = (ACCENT, PANEL) if button.pressed else (fill, ink)
        left, top, right, bottom = area
        self.fill(area, fill, ACTIVE, radius=4)
        if not button.pressed:
            self.fill((left, top, left + button.share * (right - left), bottom), THOUGHT)
        # Long names of actions tend to differ only at their ends.
        span, is_action = (left + 2, right - 2, top + 4), isinstance(button.key, int)
        self.write(button.label, span, 12, ink, align=0.5, keep_end=is_action)


def lines_of(text: str, size: int, room: float, scale: float) -> tuple[str, ...]:
    return wrapped(text, max(2, round(size * scale)), False, int(room * scale))
