"""Low-poly shapes. A colour is a name, "#rrggbb" or, to be seen through, "#rrggbbaa"."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from boardgame_envs.support.arrays import Array

_LIGHT = np.array([-0.38, -0.45, 0.81])
_TEXT_PIXELS = 64
_CAPITAL = 0.73
"""A capital letter's height, as a share of the font's size."""


@dataclass(frozen=True, eq=False)
class Mesh:
    triangles: Array
    """Of shape (n, 3, 3), each anticlockwise from outside."""
    colours: Array
    """RGBA for each triangle."""

    def __repr__(self) -> str:
        return f"<Mesh of {len(self.triangles):,} triangles>"

    def at(self, x: float = 0, y: float = 0, z: float = 0) -> "Mesh":
        return Mesh(self.triangles + np.array([x, y, z]), self.colours)

    def scaled(self, x: float, y: float | None = None, z: float | None = None) -> "Mesh":
        factors = np.array([x, x if y is None else y, x if z is None else z])
        return Mesh(self.triangles * factors, self.colours)

    def turned(self, x: float = 0, y: float = 0, z: float = 0) -> "Mesh":
        """Degrees about each axis, in that order."""
        points = self.triangles.copy()
        for angle, (u, v) in zip(np.radians([x, y, z]), ((1, 2), (2, 0), (0, 1)), strict=True):
            first, second = points[..., u].copy(), points[..., v].copy()
            points[..., u] = first * np.cos(angle) - second * np.sin(angle)
            points[..., v] = first * np.sin(angle) + second * np.cos(angle)
        return Mesh(points, self.colours)

    def shaded(self) -> Array:
        """The colours under the one light. Baking it in makes every renderer draw a mesh alike."""
        first, second, third = self.triangles.transpose(1, 0, 2)
        normals = np.cross(second - first, third - first)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
        colours = self.colours.astype(float)
        colours[:, :3] *= (0.71 + 0.36 * normals @ _LIGHT)[:, None]
        return colours.clip(0, 255).astype(np.uint8)

    def with_shadow(self, heading: float = 0) -> "Mesh":
        """This, and what it casts on the level of its foot when it stands at this heading."""
        points = self.turned(z=heading).triangles.reshape(-1, 3)
        floor, directions = points[:, 2].min(), _circle(1, 0, 16)
        cast = points - (points[:, 2:] - floor) * _LIGHT / _LIGHT[2] * (1.2, 0.4, 1)
        outline = cast[(cast @ directions.T).argmax(axis=0)]
        blur = 0.06 * np.ptp(outline, axis=0).max() ** 0.5
        layers = (
            _loft([outline + directions * blur * n], "#00000026", floor=False) for n in (0, 1)
        )
        return join(join(*layers).turned(z=-heading).at(z=0.02), self)

    def mirrored(self) -> "Mesh":
        """This, and its reflection in x = 0."""
        return join(self, Mesh(self.scaled(-1, 1, 1).triangles[:, ::-1], self.colours))


def join(*meshes: Mesh) -> Mesh:
    return Mesh(
        np.concatenate([np.empty((0, 3, 3)), *(mesh.triangles for mesh in meshes)]),
        np.concatenate([np.empty((0, 4), int), *(mesh.colours for mesh in meshes)]),
    )


def rgba(colour: str) -> tuple[int, ...]:
    from PIL import ImageColor  # Pillow is wanted only once something is drawn.

    return (*ImageColor.getrgb(colour), 255)[:4]


def _painted(triangles: Array | Sequence[Sequence[Array]], colour: str) -> Mesh:
    points = np.array(triangles, float).reshape(-1, 3, 3)
    return Mesh(points, np.tile(rgba(colour), (len(points), 1)))


def _circle(radius: float, z: float, sides: int) -> Array:
    angles = np.arange(sides) * 2 * np.pi / sides
    return np.stack([radius * np.cos(angles), radius * np.sin(angles), np.full(sides, z)], axis=1)


def _loft(rings: Sequence[Array], colour: str, *, floor: bool = True) -> Mesh:
    """A skin over outlines that go anticlockwise, from the lowest to the highest."""
    bottom, top, triangles = rings[0], rings[-1], []
    for lower, upper in pairwise(rings):
        for i in range(len(lower)):
            triangles += [
                (lower[i - 1], lower[i], upper[i]),
                (lower[i - 1], upper[i], upper[i - 1]),
            ]
    for i in range(1, len(top) - 1):
        triangles.append((top[0], top[i], top[i + 1]))
        if floor:
            triangles.append((bottom[0], bottom[i + 1], bottom[i]))
    return _painted(triangles, colour)


def lathe(profile: Sequence[tuple[float, float]], colour: str, sides: int = 8) -> Mesh:
    """A solid with this (radius, height) outline."""
    return _loft([_circle(radius, z, sides) for radius, z in profile], colour)


def cylinder(radius: float, height: float, colour: str, sides: int = 8) -> Mesh:
    return lathe([(radius, 0), (radius, height)], colour, sides)


def cone(radius: float, height: float, colour: str, sides: int = 6) -> Mesh:
    return lathe([(radius, 0), (0, height)], colour, sides)


def ball(radius: float, colour: str, sides: int = 8) -> Mesh:
    """Centred on the origin, where the other shapes stand on it."""
    angles = np.linspace(0.25, np.pi - 0.25, sides // 2 + 1)
    return lathe([(radius * np.sin(a), -radius * np.cos(a)) for a in angles], colour, sides)


def box(width: float, depth: float, height: float, colour: str, bevel: float = 0) -> Mesh:
    def outline(inset: float, z: float) -> Array:
        x, y = width / 2 - inset, depth / 2 - inset
        return np.array([(-x, -y, z), (x, -y, z), (x, y, z), (-x, y, z)])

    shoulder = [outline(0, height - bevel)] if bevel else []
    return _loft([outline(0, 0), *shoulder, outline(bevel, height)], colour)


def disc(radius: float, colour: str, sides: int = 12) -> Mesh:
    return _loft([_circle(radius, 0, sides)], colour, floor=False)


def ring(inner: float, outer: float, colour: str, sides: int = 12) -> Mesh:
    band = _loft([_circle(outer, 0, sides), _circle(inner, 0, sides)], colour, floor=False)
    return Mesh(band.triangles[: 2 * sides], band.colours[: 2 * sides])


def text(words: str, colour: str, width: float = 100) -> Mesh:
    """A line that lies on the ground, centred, with capitals 1 tall. It is cut to fit `width`."""
    from boardgame_viewer.scene.fonts import lettering

    unit = _CAPITAL * _TEXT_PIXELS
    ink = np.array(lettering(words, _TEXT_PIXELS, True, int(width * unit))) > 127
    # Each run of ink along a row of pixels is a rectangle.
    rows, columns = np.nonzero(np.diff(ink, prepend=False, append=False))
    runs = np.unique(np.stack([columns[::2], columns[1::2], rows[::2]], axis=1), axis=0)
    # So are like runs on rows that follow each other.
    starts = np.flatnonzero((np.diff(runs, axis=0, prepend=-9) != (0, 0, 1)).any(axis=1))
    left, right = runs[starts, :2].T - ink.shape[1] / 2
    top, z = _TEXT_PIXELS - unit / 2 - runs[starts, 2], np.zeros(len(starts))
    low = top - np.diff(starts, append=len(runs))
    corners = np.array([(left, low, z), (right, low, z), (right, top, z), (left, top, z)]) / unit
    return _painted(corners[[0, 1, 2, 0, 2, 3]].transpose(2, 0, 1), colour)
