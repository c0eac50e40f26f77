"""Numbers the meshes and the poses of a page, so that each is stored once."""

from collections.abc import Iterable

import numpy as np

from boardgame_viewer.scene.base import Piece
from boardgame_viewer.scene.meshes import Mesh

_MOST_UNITS = 2**15 - 1


class Models:
    def __init__(self, scenery: Mesh) -> None:
        self.meshes: list[tuple[int, float]] = []
        """Each one's number of triangles, and the length of a unit of its points."""
        self.poses: dict[tuple[float, ...], int] = {}
        """A mesh's number, x, y, z, heading and scale."""
        self._numbers: dict[object, int] = {}
        self._points, self._colours = bytearray(), bytearray()
        self._add(scenery)

    def _add(self, mesh: Mesh) -> int:
        unit = float(np.abs(mesh.triangles).max(initial=0) or 1) / _MOST_UNITS
        self.meshes.append((len(mesh.triangles), unit))
        self._points += (mesh.triangles / unit).round().astype("<i2").tobytes()
        self._colours += mesh.shaded().tobytes()
        return len(self.meshes) - 1

    def number(self, pieces: Iterable[Piece]) -> list[int]:
        numbers = []
        for piece in pieces:
            if (mesh := self._numbers.get(key := (piece.model, piece.arguments))) is None:
                mesh = self._numbers[key] = self._add(piece.model(*piece.arguments))
            stance = piece.x, piece.y, piece.z, piece.heading, piece.scale
            pose = (mesh, *(round(float(length), 3) for length in stance))
            numbers.append(self.poses.setdefault(pose, len(self.poses)))
        return numbers

    def to_bytes(self) -> bytes:
        """Every triangle's RGBA, and then every triangle's nine coordinates."""
        return bytes(self._colours + self._points)
