"""Things that any game may have on its table: counters, dice, arrows and a trophy."""

import itertools
from typing import Any

import numpy as np

from boardgame_envs.authoring.numbering import outcome_names
from boardgame_envs.authoring.rules import Rules
from boardgame_envs.support.arrays import Array
from boardgame_viewer.scene.colours import GOLD, INK, PALE, WHITE, ink_on, mixed
from boardgame_viewer.scene.meshes import (
    Mesh,
    ball,
    box,
    cylinder,
    disc,
    join,
    lathe,
    rgba,
    ring,
    text,
)

LABEL = 0.22
"""The height of the smallest capitals."""
_PIPS = {
    "1": [(0, 0)],
    "2": [(-1, -1), (1, 1)],
    "3": [(-1, -1), (0, 0), (1, 1)],
    "4": [*itertools.product((-1, 1), (-1, 1))],
    "5": [*itertools.product((-1, 1), (-1, 1)), (0, 0)],
    "6": [*itertools.product((-1, 1), (-1, 0, 1))],
}
_GROUND_RINGS, _CONFETTI = 18, 70


def width_of(mesh: Mesh) -> float:
    return 2 * float(np.abs(mesh.triangles[..., 0]).max(initial=0))


def fitted(words: str, colour: str, height: float, width: float) -> Mesh:
    """They shrink as far as a label's size before they are cut short."""
    letters = text(words, colour, width / min(LABEL, height))
    return letters.scaled(min(height, width / max(width_of(letters), 1e-6)))


def label(words: str, width: float, colour: str = PALE) -> Mesh:
    return fitted(words, colour, LABEL, width)


def counter(seat: int, colour: str, is_numbered: bool, sides: int) -> Mesh:
    profile = [(0.39, 0), (0.39, 0.13), (0.34, 0.19), (0.29, 0.19), (0.25, 0.14)]
    parts = [lathe(profile, colour, sides).with_shadow()]
    if ink_on(colour) == WHITE:  # Shading does not show on black.
        parts.append(ring(0.29, 0.33, mixed(colour, WHITE, 0.22), sides).at(z=0.2))
    if is_numbered:
        parts.append(text(str(seat + 1), ink_on(colour), 1.8).scaled(0.28).at(z=0.2))
    return join(*parts)


def pawn(colour: str) -> Mesh:
    """It leans back a little, so that a camera above the table sees its profile."""
    body = join(
        lathe([(0.3, 0), (0.3, 0.08), (0.18, 0.17), (0.09, 0.58)], colour, 16),
        ball(0.19, colour, 12).at(z=0.72),
    )
    return body.turned(x=-12).at(z=0.06).with_shadow()


def die(face: str, has_pips: bool) -> Mesh:
    if has_pips and face in _PIPS:
        marks = join(*(disc(0.085, INK).at(0.22 * x, 0.22 * y) for x, y in _PIPS[face]))
    else:
        marks = fitted(face, INK, 0.42, 1.5)
    # A long name makes it a card.
    width = max(0.9, width_of(marks) + 0.3)
    height = 0.7 if width == 0.9 else 0.2
    return join(box(width, 0.9, height, WHITE, bevel=0.09).with_shadow(), marks.at(z=height + 0.02))


def arrow(length: float, width: float, colour: str) -> Mesh:
    """From the origin along -y, with a dark edge."""

    def flat(margin: float, paint: str) -> Mesh:
        half, tip = width / 2 + margin, -length - 2 * margin
        neck, barb = margin - length + min(2.2 * width, length / 2), 1.25 * width + 2 * margin
        triangles = [
            [(-half, margin), (-half, neck), (half, neck)],
            [(-half, margin), (half, neck), (half, margin)],
            [(-barb, neck), (0, tip), (barb, neck)],
        ]
        return Mesh(np.pad(triangles, [(0, 0), (0, 0), (0, 1)]), np.tile(rgba(paint), (3, 1)))

    return join(flat(0.025, mixed(colour, INK, 0.7)), flat(0, colour).at(z=0.015))


def spot(colour: str) -> Mesh:
    return join(disc(1, f"{colour}77", 20), ring(0.86, 1, colour, 20).at(z=0.01))


def trophy() -> Mesh:
    cup = lathe([(0.26, 0.12), (0.06, 0.22), (0.06, 0.42), (0.3, 0.6), (0.38, 1)], GOLD, 14)
    handle = ring(0.12, 0.19, GOLD, 10).turned(x=70).at(0.42, 0, 0.76)
    mouth = cylinder(0.33, 0.01, mixed(GOLD, INK, 0.35), 14).at(z=1)
    return join(box(0.6, 0.6, 0.12, "#6b4426"), cup, mouth, handle.mirrored())


def confetti(colour: str, width: float, depth: float) -> Mesh:
    """Around the edge of an area, so that the last position can still be read."""
    size, paints = 0.016 * max(width, depth), (colour, GOLD, colour, WHITE)
    flakes = []
    for number, (around, out, up, tilt, spin) in enumerate(
        np.random.default_rng(0).random((_CONFETTI, 5))
    ):
        x, y = np.cos(2 * np.pi * around), np.sin(2 * np.pi * around)
        reach = (0.46 + 0.08 * out) / max(abs(x), abs(y))
        flake = disc(size, paints[number % 4], 4).turned(z=45).scaled(1, 0.45, 1)
        flake = flake.turned(x=50 * tilt - 25, z=360 * spin)
        flakes.append(flake.at(x * reach * width, y * reach * depth, 5 * size * up))
    return join(*flakes)


def ground(bounds: Array, floor: float, colour: str) -> Mesh:
    """A pool of light under the board, which fades to the background."""
    low, high = bounds.min(axis=0), bounds.max(axis=0)
    radii = np.linspace(0.3, 0.95, _GROUND_RINGS + 1)
    shades = [mixed(colour, WHITE, share) for share in np.linspace(0.13, 0, _GROUND_RINGS + 1)]
    rings = map(ring, radii[:-1], radii[1:], shades[1:], itertools.repeat(28))
    (x, y, _), (width, depth, _) = (low + high) / 2, (high - low).clip(1)
    return (
        join(disc(radii[0], shades[0], 28), *rings).scaled(width, depth, 1).at(x, y, floor - 0.02)
    )


def last_roll(rules: Rules[Any], outcome: int | None) -> tuple[str, bool]:
    """The arguments of `die`."""
    names = outcome_names(rules)
    face = "?" if outcome is None else names[outcome] if names else str(outcome)
    return face, rules.num_outcomes == 7 and not names
