"""The timeline under a replay: where it stands, the rounds, how the teams fared, the mistakes."""

import functools
from typing import NamedTuple

import numpy as np
from PIL import Image

from boardgame_envs.players.review import CHANCE_OF_WINNING, MOST_MARKED, Review
from boardgame_envs.support.arrays import Array
from boardgame_viewer.ui.painting import (
    ACTIVE,
    CARD,
    DIM,
    MISTAKE,
    PANEL,
    TEXT,
    Area,
    Canvas,
    scaled,
)

HEIGHT = 42
_CAPTION = 14
HOW_TO_WATCH = (
    "Watching. Space pauses, ← and → step, Page Up and Page Down jump by a round, Home and End go "
    "to either end, and ↑ and ↓ change the speed. Drag along the timeline to seek. Its curves are "
    "each side's chance of winning or expected return, and its red marks the costliest mistakes, "
    "which M visits in turn. T shows what an agent thinks, and L folds the log."
)


class Track(NamedTuple):
    cursor: int
    last: int
    caption: str
    note: str
    round_starts: tuple[int, ...]
    colours: tuple[str, ...]
    """Of the teams."""
    review: Review | None


def draw(canvas: Canvas, area: Area, track: Track) -> None:
    left, top, right, bottom = area
    used = canvas.write(track.caption, (left, right, top - 2), 11)
    canvas.write(track.note, (left + used + 12, right, top - 2), 11, DIM, align=1)
    x, y, end, low = scaled((left, top + _CAPTION, right, bottom), canvas.scale)
    canvas.image.paste(_chart(_Chart(track), (end - x, low - y), canvas.scale), (x, y))
    at = left + (right - left) * track.cursor / max(1, track.last)
    canvas.fill((at - 1, top + _CAPTION - 2, at + 1, bottom + 1), TEXT)


def shares_of(review: Review) -> Array:
    """Its curve, from 0 at the foot of the timeline to 1 at the top."""
    curve = review.curve
    if review.measure == CHANCE_OF_WINNING:
        return curve
    return np.asarray(0.5 + (curve - (curve.min() + curve.max()) / 2) / max(np.ptp(curve), 1e-6))


class _Chart(NamedTuple):
    """Equal for every move of one game, at a cost that does not grow with the game."""

    track: Track

    def __hash__(self) -> int:
        return hash((self.track.last, id(self.track.round_starts), id(self.track.review)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Chart) and hash(self) == hash(other)


@functools.lru_cache(maxsize=2)
def _chart(chart: _Chart, size: tuple[int, int], scale: float) -> Image.Image:
    """Drawn twice as large, for smooth lines."""
    track, canvas = chart.track, Canvas((2 * size[0], 2 * size[1]), 2 * scale, CARD)
    (width, height), rim = canvas.image.size, 6 * scale
    across = width / max(1, track.last)
    if len(track.round_starts) < width / 12:
        for start in track.round_starts:
            canvas.pen.line((start * across, 0, start * across, height), ACTIVE, 2)
    if track.review:
        heights = rim + (1 - shares_of(track.review)) * (height - 2 * rim)
        moves = np.unique(np.linspace(0, len(heights) - 1, width).round().astype(int))
        for team, colour in enumerate(track.colours):
            points = np.stack([moves * across, heights[moves, team]], axis=1)
            canvas.pen.line(points.ravel().tolist(), colour, max(1, round(3.5 * scale)))
        for rank, mistake in reversed(list(enumerate(track.review.mistakes[:MOST_MARKED], 1))):
            x, y = mistake.index * across / canvas.scale, height / canvas.scale / 2
            canvas.pen.ellipse(scaled((x - 7, y - 7, x + 7, y + 7), canvas.scale), MISTAKE)
            canvas.write(str(rank), (x - 7, x + 8, y - 6.5), 10, PANEL, bold=True, align=0.5)
    return canvas.image.reduce(2)
