"""Finds what is under the pointer: the nearest piece, building or ground along its ray."""

import functools
import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from boardgame_envs.engine.game import BaseState
from boardgame_envs.support.arrays import Array
from boardgame_viewer.scene.base import Piece, Place, Scene
from boardgame_viewer.scene.meshes import Mesh


class Thing(NamedTuple):
    place: Place | None = None
    key: Any = None
    """Of the piece, if it is one."""


class _Solid:
    """A mesh, less what can be seen through."""

    def __init__(self, mesh: Mesh) -> None:
        triangles = mesh.triangles[mesh.colours[:, 3] == 255]
        self._corners = triangles[:, 0]
        self._sides = triangles[:, 1] - self._corners, triangles[:, 2] - self._corners
        self._normals = np.cross(*self._sides)
        self.radius = float(np.linalg.norm(triangles, axis=2).max(initial=0))

    def distance(self, eye: Array, ray: Array) -> float:
        """In lengths of `ray`, by Möller and Trumbore's test. It is infinite for a miss."""
        facing = -self._normals @ ray
        from_corner = eye - self._corners
        swept = np.cross(from_corner, ray)
        u, v = (swept * self._sides[1]).sum(axis=1), -(swept * self._sides[0]).sum(axis=1)
        depth = (from_corner * self._normals).sum(axis=1)
        hits = (facing > 1e-12) & (u >= 0) & (v >= 0) & (u + v <= facing) & (depth > 0)
        return float((depth[hits] / facing[hits]).min(initial=math.inf))


@functools.lru_cache(maxsize=256)
def _solid(model: Callable[..., Mesh], arguments: tuple[Hashable, ...]) -> _Solid:
    return _Solid(model(*arguments))


def _distance_to(piece: Piece, eye: Array, ray: Array) -> float:
    solid, start = _solid(piece.model, piece.arguments), eye - (piece.x, piece.y, piece.z)
    if start @ start - (start @ ray) ** 2 / (ray @ ray) >= (solid.radius * piece.scale) ** 2:
        return math.inf
    cos, sin = math.cos(math.radians(piece.heading)), math.sin(math.radians(piece.heading))
    inward = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) / piece.scale
    return solid.distance(inward @ start, inward @ ray)


class Picker:
    def __init__(self, scene: Scene, scenery: Mesh) -> None:
        self._scene, self._scenery = scene, scenery

    @functools.cached_property
    def _standing(self) -> _Solid:
        is_high = self._scenery.triangles[..., 2].max(axis=1) > 0.1
        return _Solid(Mesh(self._scenery.triangles[is_high], self._scenery.colours[is_high]))

    def pick(self, state: BaseState, markers: Sequence[Piece], eye: Array, ray: Array) -> Thing:
        """A piece counts for the place that it stands on, however far over another it leans."""
        scene, to_ground = self._scene, eye[2] / -ray[2] if ray[2] < 0 else math.inf
        to_scenery = self._standing.distance(eye, ray)
        pieces = [*scene.pieces(state).items(), *((None, marker) for marker in markers)]
        distances = [_distance_to(piece, eye, ray) for _, piece in pieces]
        if (nearest := min(distances, default=math.inf)) < to_scenery:
            key, piece = pieces[distances.index(nearest)]
            return Thing(scene.place_at(piece.x, piece.y), key)
        if (nearest := min(to_scenery, to_ground)) == math.inf:
            return Thing()
        return Thing(scene.place_at(*(eye + nearest * ray)[:2]))
