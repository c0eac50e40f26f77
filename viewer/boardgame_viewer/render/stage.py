"""A game's scene graph, camera and HUD, for a window or a buffer to draw."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from panda3d import core as p3d

from boardgame_envs.authoring.events import Event
from boardgame_envs.authoring.introspection import overrides
from boardgame_envs.authoring.seats import CHANCE
from boardgame_envs.authoring.teams import WON
from boardgame_envs.engine.game import BaseState, Game
from boardgame_envs.session.keyframes import Keyframe, Thoughts
from boardgame_envs.support.arrays import Array
from boardgame_viewer.scene.base import Piece, Scene, Transition
from boardgame_viewer.scene.camera import Camera, Pixel
from boardgame_viewer.scene.default import scene_for
from boardgame_viewer.scene.meshes import Mesh, rgba
from boardgame_viewer.scene.picking import Picker, Thing
from boardgame_viewer.scene.seat_names import SeatNames
from boardgame_viewer.ui import dialogs, panels, thoughts
from boardgame_viewer.ui.dialogs import Dialog
from boardgame_viewer.ui.hud import Controls, Hud, HudContent
from boardgame_viewer.ui.painting import Button, Sprite, is_inside
from boardgame_viewer.ui.panels import Label, Log, Tooltip

_VERTEX = np.dtype([("point", "f4", 3), ("colour", "u1", 4)])
_MOST_IDLE_MODELS = 200


class Shot(NamedTuple):
    """All that is in one picture."""

    state: BaseState
    content: HudContent
    pieces: Sequence[Piece]
    labels: Sequence[Label] = ()
    markers: Sequence[Piece] = ()
    """They stand on the places that can be clicked."""
    log: Log | None = None
    dialog: Dialog | None = None
    tooltip: Tooltip | None = None


class Stage:
    def __init__(self, game: Game, size: tuple[int, int], camera: Mapping[str, float]) -> None:
        self.scene = scene = scene_for(game)
        self.seat_names = functools.cache(functools.partial(SeatNames, game, scene.seat_titles()))
        """For a tuple of the players' labels."""
        start, scenery = Keyframe.opening(game), scene.scenery()
        self.hud, self._shot = Hud(size, self.describe(start)), self.shot(start)
        home = {"pitch": scene.pitch, **camera}
        self.camera = Camera(np.array(scene.bounds(), float), self.hud.view_size, home)
        self._picker = Picker(scene, scenery)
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

    def describe(
        self, keyframe: Keyframe, players: Sequence[str] = (), controls: Controls | None = None
    ) -> HudContent:
        state, seat_names = keyframe.state, self.seat_names(tuple(players))
        prompt = "" if state.is_over else state.game.rules.prompt(state.position)
        return HudContent(
            heading=self.scene.heading(state),
            caption=seat_names.tell(keyframe.caption),
            status=seat_names.prompt(
                prompt, state.current_player, controls is not None and controls.takes_moves
            )
            or " — ".join(result(state, seat_names)),
            is_result=state.is_over,
            names=seat_names.titles,
            players=seat_names.players,
            cards=tuple(self.scene.cards(state)),
            active=state.current_player,
            controls=controls or Controls(),
        )

    def shot(
        self,
        keyframe: Keyframe,
        players: Sequence[str] = (),
        progress: float = 1,
        thought: Thoughts | None = None,
        events: Sequence[Event] = (),
        controls: Controls | None = None,
    ) -> Shot:
        scene, state = self.scene, keyframe.state
        content, pieces = (
            self.describe(keyframe, players, controls),
            pieces_at(scene, keyframe, progress),
        )
        labels = [
            Label(event.label, scene.point_of(state, event), is_raised=True)
            for event in events
            if event.label
        ]
        if thought:
            heat, numbers = thoughts.on_the_board(scene, state, thought)
            content = thoughts.in_the_hud(
                content, scene, state, thought, self.seat_names(tuple(players))
            )
            pieces, labels = [*pieces, *heat], [*numbers, *labels]
        return Shot(state, content, pieces, labels)


def pieces_at(scene: Scene, keyframe: Keyframe, progress: float = 1) -> list[Piece]:
    """Every piece, at `progress` from 0 to 1 of the way to a keyframe from the position before."""
    new, die = scene.pieces(keyframe.state), scene.outcome_piece(keyframe.outcome)
    if (before := keyframe.before) is None or progress >= 1:
        return [*new.values(), *filter(None, [die])]
    old, transition = scene.pieces(before), Transition(before, keyframe.state, progress)
    pieces = []
    for key in {**old, **new}:
        was, now = old.get(key), new.get(key)
        pieces += [new[key]] if was == now else scene.animate(key, was, now, transition)
    if die and before.current_player == CHANCE:
        height = 0.8 * die.scale * transition.arc
        die = replace(die, z=die.z + height, heading=die.heading + 360 * progress)
    return [*pieces, *filter(None, [die])]


def winner(state: BaseState) -> int | None:
    outcomes = state.game.teams.results(np.array([state.returns]))[0].tolist()
    return outcomes.index(WON) if WON in outcomes else None


def result(state: BaseState, seat_names: SeatNames) -> list[str]:
    """Who won a game that is over, and then why, if the rules have more to say."""
    team, rules = winner(state), state.game.rules
    line = "No winner" if team is None else f"Winner: {seat_names.teams[team]}"
    says_more = overrides(type(rules), "ending") or state.truncated or state.position.forfeited
    return [line, seat_names.tell(state.ending())] if says_more else [line]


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
