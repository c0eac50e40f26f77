"""A game's scene graph, camera and HUD, for a window or a buffer to draw."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from panda3d import core as p3d

from boardgame_envs.engine.game import Game
from boardgame_envs.session.keyframes import Keyframe
from boardgame_envs.support.arrays import Array
from boardgame_viewer.scene.base import Piece
from boardgame_viewer.scene.camera import Camera, Pixel
from boardgame_viewer.scene.meshes import Mesh, rgba
from boardgame_viewer.scene.picking import Picker, Thing
from boardgame_viewer.ui import dialogs, panels
from boardgame_viewer.ui.hud import Hud, HudContent
from boardgame_viewer.ui.painting import Button, Sprite, is_inside
from boardgame_viewer.ui.shots import Director, Shot

_VERTEX = np.dtype([("point", "f4", 3), ("colour", "u1", 4)])
_MOST_IDLE_MODELS = 200


class Stage:
    def __init__(self, game: Game, size: tuple[int, int], camera: Mapping[str, float]) -> None:
        self.director = director = Director(game)
        self.scene, scenery = director.scene, director.scenery
        self._shot = director.shot(Keyframe.opening(game))
        self.hud = Hud(size, self._shot.content)
        home = {"pitch": self.scene.pitch, **camera}
        self.camera = Camera(director.bounds, self.hud.view_size, home)
        self._picker = Picker(self.scene, scenery)
        self._root = p3d.NodePath("stage")
        self._root.set_antialias(p3d.AntialiasAttrib.M_multisample)
        _node(scenery).reparent_to(self._root)
        self._lens = p3d.PerspectiveLens()
        self._eye = self._root.attach_new_node(p3d.Camera("camera", self._lens))
        self._nodes: dict[tuple[Any, ...], list[p3d.NodePath]] = {}

    def lay_out(self, size: tuple[int, int], content: HudContent) -> None:
        """The camera frames the board in whatever room the HUD leaves."""
        if (size, content) != (self.hud.size, self.hud.content):
            self.hud = Hud(size, content)
        if self.hud.view_size != self.camera.size:
            self.camera.resize(self.hud.view_size)

    def arrange(self, size: tuple[int, int], shot: Shot) -> list[Sprite]:
        """Pose the pieces, and give the flat pictures that go in front of them, farthest first."""
        self._shot = shot
        self.lay_out(size, shot.content)
        self.pose([*shot.pieces, *shot.markers])
        hud = self.hud
        sprites = [*panels.place_labels(shot.labels, self.camera, hud), *hud.sprites]
        sprites += [panels.place_log(shot.log, hud)] if shot.log else []
        sprites += [self.sheet.sprite] if self.sheet else []
        return [*sprites, panels.place_tooltip(shot.tooltip, hud)] if shot.tooltip else sprites

    @property
    def sheet(self) -> dialogs.Sheet | None:
        """The dialog that is on show."""
        return self._shot.dialog and dialogs.lay_out(
            self._shot.dialog, self.hud.size, self.hud.scale
        )

    def in_view(self, pixel: Pixel) -> Pixel:
        return pixel[0], pixel[1] - self.hud.view[1]

    def _is_on_sheet(self, pixel: Pixel) -> bool:
        return self.sheet is not None and is_inside(self.sheet.sprite.box, pixel)

    def is_on_panel(self, pixel: Pixel) -> bool:
        return self._is_on_sheet(pixel) or is_inside(self.hud.log_box, pixel)

    def is_on_track(self, pixel: Pixel) -> bool:
        return is_inside(self.hud.track_box, pixel) and not self._is_on_sheet(pixel)

    def button_at(self, pixel: Pixel) -> Button | None:
        boxes = self.sheet.buttons if self.sheet and self._is_on_sheet(pixel) else self.hud.buttons
        return next((button for button, box in boxes if is_inside(box, pixel)), None)

    def thing_at(self, pixel: Pixel) -> Thing:
        if self.is_on_panel(pixel) or not is_inside(self.hud.view, pixel):
            return Thing()
        ray = self.camera.ray_at(self.in_view(pixel))
        return self._picker.pick(self._shot.state, self._shot.markers, self.camera.eye, ray)

    def attach(self, region: p3d.DisplayRegion) -> None:
        red, green, blue, _ = rgba(self.scene.background)
        region.set_camera(self._eye)
        region.set_clear_color((red / 255, green / 255, blue / 255, 1))
        region.set_clear_color_active(True)
        region.set_clear_depth_active(True)

    def pose(self, pieces: Iterable[Piece]) -> None:
        """Show these pieces, from where the camera now is."""
        self._place(pieces)
        camera = self.camera
        self._lens.set_film_size(*camera.size)
        self._lens.set_focal_length(camera.focal_length)
        self._lens.set_near_far(*camera.depth_range)
        self._eye.set_pos_hpr(tuple(camera.eye), (camera.heading, -camera.pitch, 0))

    def _place(self, pieces: Iterable[Piece]) -> None:
        used: dict[tuple[Any, ...], int] = defaultdict(int)
        for piece in pieces:
            key = (piece.model, piece.arguments)
            nodes = self._nodes.setdefault(key, [])
            if used[key] == len(nodes):
                original = nodes[0] if nodes else _node(piece.model(*piece.arguments))
                nodes.append(original.copy_to(self._root))
            node, scale = nodes[used[key]], max(piece.scale, 0.01)
            node.set_pos_hpr_scale((piece.x, piece.y, piece.z), (piece.heading, 0, 0), (scale,) * 3)
            node.show()
            used[key] += 1
        # A model that shows a number may never be wanted again.
        for key in [key for key in self._nodes if key not in used][:-_MOST_IDLE_MODELS]:
            for node in self._nodes.pop(key):
                node.remove_node()
        for key, nodes in self._nodes.items():
            for node in nodes[used[key] :]:
                node.hide()


def _node(mesh: Mesh) -> p3d.NodePath:
    root = p3d.NodePath("mesh")
    is_solid, colours = mesh.colours[:, 3] == 255, mesh.shaded()
    solid = root.attach_new_node(_bake(mesh.triangles[is_solid], colours[is_solid]))
    # The usual bin is sorted by address, which would leave ties in depth to the allocator.
    solid.set_bin("background", 0)
    if not is_solid.all():
        veil = root.attach_new_node(_bake(mesh.triangles[~is_solid], colours[~is_solid]))
        veil.set_transparency(p3d.TransparencyAttrib.M_alpha)
        veil.set_depth_write(False)
    return root


def _bake(triangles: Array, colours: Array) -> p3d.GeomNode:
    vertices = np.empty(3 * len(triangles), _VERTEX)
    vertices["point"] = triangles.reshape(-1, 3)
    vertices["colour"] = np.repeat(colours, 3, axis=0)
    data = p3d.GeomVertexData("mesh", p3d.GeomVertexFormat.get_v3c4(), p3d.Geom.UH_static)
    data.modify_array_handle(0).copy_data_from(vertices.tobytes())
    faces = p3d.GeomTriangles(p3d.Geom.UH_static)
    faces.add_next_vertices(len(vertices))
    geom, node = p3d.Geom(data), p3d.GeomNode("mesh")
    geom.add_primitive(faces)
    node.add_geom(geom, p3d.RenderState.make(p3d.ColorAttrib.make_vertex()))
    return node


def finish_frame() -> None:
    """Without ShowBase, nothing else frees Panda3D's cached transforms and states."""
    p3d.TransformState.garbage_collect()
    p3d.RenderState.garbage_collect()
