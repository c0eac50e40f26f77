"""The seats' colours, and mixing."""

import contextlib
import itertools
import math
import re
from collections.abc import Sequence

from boardgame_viewer.scene.meshes import rgba

INK, WHITE, PALE, GOLD = "#23232b", "#fbfbf7", "#c5d0e0", "#ffd21f"

_PALETTE = (
    *("#f0523f", "#ffc727", "#1fc2b0", "#a763e8", "#f277b8", "#9ccc3d", "#e9edf2", "#ff8a1f"),
    *("#6fb7ff", "#a8693a", "#2e9e4f", "#b5305f", "#8d96a8", "#d9c8ff", "#ffe3b3", "#5560e0"),
)
_PAINTS = {
    **{"black": "#1b1b20", "white": "#f6f4ec", "red": "#e53528", "yellow": "#ffc727"},
    **{"blue": "#2f72eb", "green": "#2e9e4f", "purple": "#9448dd", "brown": "#8a5530"},
}
"""Gentler than the CSS colours of these names."""
_ALIKE = 70


def _named_in(name: str) -> str | None:
    for word in re.findall("[a-z]+", name.lower()):
        with contextlib.suppress(ValueError):
            return _PAINTS.get(word) or mixed(word, word, 0)
    return None


def seat_colours(names: Sequence[str]) -> list[str]:
    """A seat called "black" is black. The rest get colours unlike those."""
    named = list(map(_named_in, names))
    free = [colour for colour in _PALETTE if not any(are_alike(colour, it) for it in named if it)]
    spare = itertools.cycle(free or _PALETTE)
    return [colour or next(spare) for colour in named]


def are_alike(one: str, other: str) -> bool:
    return math.dist(rgba(one), rgba(other)) < _ALIKE


def mixed(one: str, other: str, share: float) -> str:
    """With this share of `other`."""
    channels = zip(rgba(one)[:3], rgba(other), strict=False)
    return "#" + bytes(round(a + (b - a) * share) for a, b in channels).hex()


def _is_dark(colour: str) -> bool:
    return max(rgba(colour)[:3]) < 110


def ink_on(colour: str) -> str:
    return WHITE if _is_dark(colour) else INK


def legible(colour: str) -> str:
    """For a line or a bar on a dark panel."""
    return mixed(colour, WHITE, 0.35) if _is_dark(colour) else colour
