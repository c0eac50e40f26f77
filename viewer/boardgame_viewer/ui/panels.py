"""What floats in front of the board or lies beside it: labels, a tooltip and the log."""

import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image

from boardgame_viewer.scene.base import Point
from boardgame_viewer.scene.camera import Camera, Pixel
from boardgame_viewer.ui.hud import Hud
from boardgame_viewer.ui.painting import (
    ACCENT,
    ACTIVE,
    DIM,
    LEADING,
    PANEL,
    TEXT,
    Canvas,
    Sprite,
    is_inside,
    lines_of,
    width_of,
)

_TOOLTIP_WIDTH, _WIDEST_LABEL, _LOG_TEXT = 250, 220, 11


class Label(NamedTuple):
    text: str
    point: Point | None
    """With None, it goes at the top of the view: in the middle if it is raised."""
    fill: str = ACCENT
    ink: str = PANEL
    is_raised: bool = False
    """Whether it stands above its point."""


class Tooltip(NamedTuple):
    name: str
    effect: str
    at: Pixel


class LogLine(NamedTuple):
    text: str
    ink: str = TEXT
    stripe: str | None = None


class Log(NamedTuple):
    entries: tuple[LogLine, ...]
    """The latest first."""
    title: str


def place_labels(labels: Sequence[Label], camera: Camera, hud: Hud) -> list[Sprite]:
    """None covers another. Those that lie on their points give way to any that came before."""
    sprites: list[Sprite] = []
    _, top, width, bottom = hud.view
    for label in labels:
        image, can_move = _label(label._replace(point=None), hud.scale), True
        if label.point is None:
            x, y = width / 2 if label.is_raised else 0, 0.0
        else:
            (x, y), can_move = camera.pixel_of(*label.point), label.is_raised
        if not (can_move or is_inside(hud.view, (x, y + top))):
            continue
        x = min(max(2, x - image.width / 2), width - image.width)
        y += top - image.height / (1 if label.is_raised else 2)
        y = min(max(top + 2, y), bottom - image.height)
        step = (image.height + 1) * (1 if y < top + 3 * image.height else -1)
        tries = (Sprite(image, round(x), round(y + n * step)) for n in range(8 if can_move else 1))
        free = (one for one in tries if not any(_overlap(one, other) for other in sprites))
        sprites += itertools.islice(free, 1)
    return sprites


def _overlap(one: Sprite, other: Sprite) -> bool:
    return all(one.box[i] < other.box[i + 2] and other.box[i] < one.box[i + 2] for i in (0, 1))


@functools.lru_cache(maxsize=256)
def _label(label: Label, scale: float) -> Image.Image:
    size, lines = 11 if label.is_raised else 10, label.text.split("\n")[:4]
    width = min(_WIDEST_LABEL, max(width_of(line, size, True) for line in lines) + size // 2)
    canvas = Canvas(
        (round(width * scale), round((size + 3) * len(lines) * scale + 1)), scale, label.fill
    )
    for number, line in enumerate(lines):
        canvas.write(line, (0, width, number * (size + 3)), size, label.ink, bold=True, align=0.5)
    canvas.pen.rectangle((0, 0, canvas.image.width - 1, canvas.image.height - 1), None, PANEL)
    return canvas.image


def place_tooltip(tooltip: Tooltip, hud: Hud) -> Sprite:
    image, (x, y) = _tooltip(tooltip.name, tooltip.effect, hud.scale), tooltip.at
    y += 24 if y + 24 + image.height < hud.view[3] else -14 - image.height
    return Sprite(image, max(0, round(min(x + 14, hud.size[0] - image.width))), max(0, round(y)))


@functools.lru_cache(maxsize=16)
def _tooltip(name: str, effect: str, scale: float) -> Image.Image:
    parts = [(text, ink) for text, ink in ((name, TEXT), (effect, ACCENT)) if text]
    lines = [(x, ink) for text, ink in parts for x in lines_of(text, 12, _TOOLTIP_WIDTH, scale)][
        :12
    ]
    width = min(_TOOLTIP_WIDTH, max(width_of(line, 12) for line, _ in lines)) + 16
    canvas = Canvas((round(width * scale), round((len(lines) * 12 * LEADING + 9) * scale)), scale)
    canvas.pen.rectangle((0, 0, canvas.image.width - 1, canvas.image.height - 1), None, DIM)
    for number, (line, ink) in enumerate(lines):
        canvas.write(line, (6, width - 2, 4 + number * 12 * LEADING), 12, ink)
    return canvas.image


def place_log(log: Log, hud: Hud) -> Sprite:
    left, top, right, bottom = hud.log_box
    return Sprite(_log(log, (right - left, bottom - top), hud.scale), left, top)


@functools.lru_cache(maxsize=2)
def _log(log: Log, size: tuple[int, int], scale: float) -> Image.Image:
    """The latest is at the bottom."""
    canvas, (right, y) = Canvas(size, scale), (side / scale - 2 for side in size)
    lines = (lines_of(entry.text, _LOG_TEXT, right - 13, scale) for entry in log.entries)
    heights = [len(each) * _LOG_TEXT * LEADING for each in lines]
    y = min(y, 20 + sum(heights) + 2 * len(heights))
    for (text, ink, stripe), height in zip(log.entries, heights, strict=True):
        y -= height + 2
        if y < 14 and y + height < canvas.image.height / scale - 4:
            break
        if stripe:
            canvas.fill((4, y + 1, 6, y + height + 2), stripe)
        canvas.paragraph(text, (11, right - 2, y), _LOG_TEXT, ink)
    canvas.fill((0, 0, right + 2, 16), ACTIVE)
    canvas.write(log.title, (4, right, 1), _LOG_TEXT, DIM, align=0.5)
    return canvas.image
