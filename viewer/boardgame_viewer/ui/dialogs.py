"""A sheet in front of the window's picture: the rules, the choice of a game, or how one ended."""

import functools
import math
from typing import NamedTuple

import numpy as np
from PIL import Image

from boardgame_viewer.scene.base import Piece
from boardgame_viewer.ui.painting import (
    ACCENT,
    BUTTON_ROW,
    DIM,
    LEADING,
    PANEL,
    Box,
    Button,
    Canvas,
    Sprite,
    flow,
    lines_of,
    scaled,
)

_PAD, _TITLE, _TEXT, _GAP = 12, 33, 12, 6
_ICON, _LEGEND_WIDTH = 36, 180
_TALLEST = 8000


class Row(NamedTuple):
    caption: str
    buttons: tuple[Button, ...]


class Dialog(NamedTuple):
    title: str
    paragraphs: tuple[str, ...]
    rows: tuple[Row, ...]
    legend: tuple[tuple[Piece, str], ...] = ()
    """It follows the first paragraph."""
    width: int | None = 400
    """With None, it runs along the foot of the window, and leaves the board in sight."""
    scroll: float = 0


class Sheet(NamedTuple):
    sprite: Sprite
    buttons: list[tuple[Button, Box]]
    most_scroll: float


@functools.lru_cache(maxsize=2)
def lay_out(dialog: Dialog, size: tuple[int, int], scale: float) -> Sheet:
    width = max(3 * _PAD, min(dialog.width or math.inf, size[0] / scale))
    body = _body(dialog.paragraphs, dialog.legend, width, scale)
    indent = 60 * any(row.caption for row in dialog.rows)
    areas, captions, footer = [], [], 0.0
    for row in dialog.rows:
        captions.append((row.caption, footer + 9))
        areas += flow(row.buttons, _PAD + indent, max(width - _PAD, 2 * _PAD + indent), footer)
        footer = areas[-1][3] + 2
    room = max(BUTTON_ROW, size[1] / scale - _TITLE - footer - _GAP)
    shown, hidden = min(room, body.height / scale), max(0, body.height / scale - room)
    canvas = Canvas(scaled((0, 0, width, _TITLE + shown + footer + _GAP), scale)[2:], scale)
    canvas.write(dialog.title, (_PAD, width - _PAD, 8), 17, ACCENT, bold=True)
    scroll, top = min(dialog.scroll, hidden), _TITLE + shown
    canvas.image.paste(
        body.crop(scaled((0, scroll, width, scroll + shown), scale)), (0, round(_TITLE * scale))
    )
    if hidden:
        start, end = (_TITLE + shown * y / (shown + hidden) for y in (scroll, scroll + shown))
        canvas.fill((width - 8, start, width - 4, end), DIM)
    for caption, y in captions:
        canvas.write(caption, (_PAD, _PAD + indent, top + y), _TEXT, DIM)
    x = max(0, size[0] - canvas.image.width) // 2
    y = max(0, size[1] - canvas.image.height) // (2 if dialog.width else 1)
    buttons = []
    for button, (left, high, right, low) in zip(
        (b for row in dialog.rows for b in row.buttons), areas, strict=True
    ):
        canvas.button(area := (left, top + high, right, top + low), button)
        buttons.append((button, scaled(area, scale, x, y)))
    canvas.pen.rectangle((0, 0, canvas.image.width - 1, canvas.image.height - 1), None, DIM)
    return Sheet(Sprite(canvas.image, x, y), buttons, hidden)


@functools.lru_cache(maxsize=2)
def _body(
    paragraphs: tuple[str, ...], legend: tuple[tuple[Piece, str], ...], width: float, scale: float
) -> Image.Image:
    right, columns = width - _PAD, max(1, int((width - 2 * _PAD) // _LEGEND_WIDTH))
    heights = [
        len(lines_of(x, _TEXT, right - _PAD, scale)) * _TEXT * LEADING + _GAP for x in paragraphs
    ]
    legend_height = math.ceil(len(legend) / columns) * (_ICON + _GAP)
    height = min(_TALLEST, sum(heights) + legend_height)
    canvas, y = Canvas(scaled((0, 0, width, height), scale)[2:], scale), 0.0
    for index, text in enumerate(paragraphs):
        if y < height:
            y += (
                canvas.paragraph(text, (_PAD, right, y), _TEXT) + _GAP + legend_height * (not index)
            )
    step = (right - _PAD) / columns
    for index, (piece, text) in enumerate(legend):
        x, y = _PAD + index % columns * step, sum(heights[:1]) + index // columns * (_ICON + _GAP)
        canvas.image.paste(icon(piece, round(_ICON * scale)), scaled((x, y, x, y), scale)[:2])
        span = (x + _ICON + 5, x + step - 4)
        lines = len(lines_of(text, 11, span[1] - span[0], scale))
        canvas.paragraph(text, (*span, y + (_ICON - lines * 11 * LEADING) / 2), 11, DIM)
    return canvas.image


def icon(piece: Piece, side: int) -> Image.Image:
    """A piece as the camera would see it, painted from its farthest triangle to its nearest."""
    mesh = piece.model(*piece.arguments).turned(z=piece.heading)
    canvas, colours = Canvas((3 * side, 3 * side), 1, "#6f7c94"), mesh.shaded()
    if not (is_solid := colours[:, 3] == 255).any():
        return Image.new("RGB", (side, side), PANEL)
    points, colours = mesh.turned(x=-40).triangles[is_solid] * (1, -1, 1), colours[is_solid]
    low, high = points.min(axis=(0, 1)), points.max(axis=(0, 1))
    pixels = ((points - (low + high) / 2) / max(*(high - low)[:2], 1e-9) * 0.88 + 0.5) * 3 * side
    faces_us = np.linalg.det(points[:, 1:, :2] - points[:, :1, :2]) < 0
    for index in np.argsort(points[..., 2].max(axis=1) + points[..., 2].min(axis=1)):
        if faces_us[index]:
            canvas.pen.polygon(pixels[index, :, :2].ravel().tolist(), tuple(colours[index, :3]))
    return canvas.image.reduce(3)
