"""The camera: it orbits a point on the table, and can be moved, rotated and zoomed."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from boardgame_envs.support.arrays import Array
from boardgame_viewer.scene.view import CAMERA_LIMITS

_FIELD_OF_VIEW = 28.0
"""Vertical, in degrees."""
_HOME = {"heading": 0.0, "zoom": 1.0}
_FILL = 0.96
_NEAREST = 7.0
_DEGREES_PER_PIXEL = 0.3
_ZOOM_STEP = 1.15

SETTINGS: dict[str, Any] = {
    **{"fieldOfView": _FIELD_OF_VIEW, "fill": _FILL, "nearest": _NEAREST, "zoomStep": _ZOOM_STEP},
    **{"degreesPerPixel": _DEGREES_PER_PIXEL, "limits": CAMERA_LIMITS, "home": _HOME},
}
"""For the page's camera, which moves as this one does."""

Pixel = tuple[float, float]


class Camera:
    """Pixels are counted from the top left of the 3D view. At zoom 1, all of `bounds` are seen."""

    def __init__(self, bounds: Array, size: tuple[int, int], home: Mapping[str, float]) -> None:
        self._bounds = bounds
        self._home = {**_HOME, **home}
        self.resize(size)
        self.reset()

    def reset(self) -> None:
        self.heading, self.pitch = self._home["heading"], self._home["pitch"]
        self.zoom, self.offset = self._home["zoom"], np.zeros(3)

    def resize(self, size: tuple[int, int]) -> None:
        self.size = size
        self._slopes = np.tan(np.radians(_FIELD_OF_VIEW / 2)) * np.array([size[0] / size[1], 1])
        right, forward, up = axes = _axes(self._home["heading"], self._home["pitch"])
        seen = self._bounds @ axes.T
        # Slide each pair of opposite frustum planes in until they touch the bounds.
        reach = seen[:, [1]] * self._slopes * _FILL
        high, low = (seen[:, ::2] - reach).max(axis=0), (seen[:, ::2] + reach).min(axis=0)
        back = ((high - low) / (2 * self._slopes * _FILL)).max()
        across, above = (high + low) / 2
        eye = across * right + above * up - back * forward
        self._framing_distance = eye[2] / -forward[2]
        self._centre = eye + self._framing_distance * forward

    @property
    def distance(self) -> float:
        return float(max(min(_NEAREST, self._framing_distance), self._framing_distance / self.zoom))

    @property
    def target(self) -> Array:
        return np.asarray(self._centre + self.offset)

    @property
    def eye(self) -> Array:
        return np.asarray(self.target - self.distance * _axes(self.heading, self.pitch)[1])

    @property
    def focal_length(self) -> float:
        """In pixels."""
        return float(self.size[1] / 2 / self._slopes[1])

    @property
    def depth_range(self) -> tuple[float, float]:
        return 0.15 * self.distance, self.distance + 2 * float(np.ptp(self._bounds)) + 20

    def ray_at(self, pixel: Pixel) -> Array:
        """The direction from the eye through a pixel."""
        right, forward, up = _axes(self.heading, self.pitch)
        across, down = (2 * np.array(pixel) / self.size - 1) * self._slopes
        return np.asarray(forward + across * right - down * up)

    def ground_at(self, pixel: Pixel) -> Array:
        """The point of the board's surface that is under a pixel."""
        ray = self.ray_at(pixel)
        # A pointer dragged above the horizon holds on to a point far away.
        return np.asarray(self.eye + ray * self.eye[2] / max(-ray[2], 0.02))

    def pixel_of(self, x: float, y: float, z: float = 0) -> Pixel:
        across, depth, above = _axes(self.heading, self.pitch) @ (np.array([x, y, z]) - self.eye)
        depth = max(depth, 1e-6)
        column, row = (np.array([across, -above]) / depth / self._slopes + 1) * self.size / 2
        return float(column), float(row)

    def pan(self, start: Pixel, end: Pixel) -> None:
        """Keep the ground that was under `start` under the pointer."""
        wanted = self.target + self.ground_at(start) - self.ground_at(end)
        low = np.minimum(self._bounds.min(axis=0), self._centre)
        high = np.maximum(self._bounds.max(axis=0), self._centre)
        self.offset = (wanted.clip(low, high) - self._centre) * (1, 1, 0)

    def rotate(self, start: Pixel, end: Pixel) -> None:
        self.heading = (self.heading - (end[0] - start[0]) * _DEGREES_PER_PIXEL) % 360
        pitch = self.pitch + (end[1] - start[1]) * _DEGREES_PER_PIXEL
        self.pitch = float(np.clip(pitch, *CAMERA_LIMITS["pitch"]))

    def zoom_by(self, notches: int) -> None:
        self.zoom = float(np.clip(self.zoom * _ZOOM_STEP**notches, *CAMERA_LIMITS["zoom"]))


def _axes(heading: float, pitch: float) -> Array:
    """The camera's right, forward and up."""
    turn, tilt = np.radians([heading, pitch])
    level, sky = np.array([-np.sin(turn), np.cos(turn), 0]), np.array([0, 0, 1])
    return np.array(
        [
            [np.cos(turn), np.sin(turn), 0],
            level * np.cos(tilt) - sky * np.sin(tilt),
            level * np.sin(tilt) + sky * np.cos(tilt),
        ]
    )
