"""A window and its camera: left-drag moves, right-drag rotates, the wheel zooms."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from panda3d import core as p3d
from PIL import Image

from boardgame_envs.engine.game import Game
from boardgame_viewer.render import pipes
from boardgame_viewer.render.stage import Stage, finish_frame
from boardgame_viewer.scene.base import Place
from boardgame_viewer.scene.camera import Pixel
from boardgame_viewer.scene.fonts import one_line
from boardgame_viewer.scene.view import WINDOW_SIZE, View
from boardgame_viewer.ui.painting import Sprite
from boardgame_viewer.ui.shots import Shot

_DRAG_PIXELS = 5
_LEFT, _RIGHT = "mouse1", "mouse3"
_WHEEL = {"wheel_up": 1, "wheel_down": -1}


class Click(NamedTuple):
    place: Place | None


class Scroll(NamedTuple):
    """The wheel, over a panel."""

    notches: int


class Seek(NamedTuple):
    """A press or a drag on the timeline."""

    share: float
    is_drag: bool


Input = Click | Scroll | Seek | str | int
"""Or a key's name, or the `key` of a button that was clicked."""


class _Press(NamedTuple):
    name: str
    at: Pixel
    """Where the button went down or, once it is dragging, where the pointer last was."""
    is_dragging: bool = False
    is_on_track: bool = False


class GameWindow:
    """It must be made and polled on the main thread."""

    def __init__(self, game: Game, view: View) -> None:
        self._camera, title = view.camera, one_line(game.rules.title)
        self._engine, self._window = pipes.open_window(view.size or WINDOW_SIZE, title)
        self._view, self._sprites = self._window.make_display_region(), _Sprites(self._window)
        self._inputs = p3d.NodePath("inputs")
        thrower = p3d.ButtonThrower("buttons")
        thrower.set_specific_flag(False)
        thrower.set_button_down_event("down")
        thrower.set_button_repeat_event("repeat")
        thrower.set_button_up_event("up")
        devices = p3d.MouseAndKeyboard(self._window, 0, "devices")
        self._inputs.attach_new_node(devices).attach_new_node(thrower)
        self._press: _Press | None = None
        self._clicked_at: Pixel | None = None
        self.is_open = True
        self.set_game(game)

    def set_game(self, game: Game) -> None:
        self.stage = Stage(game, self.size, self._camera)
        self.stage.attach(self._view)

    @property
    def size(self) -> tuple[int, int]:
        return max(32, self._window.get_x_size()), max(32, self._window.get_y_size())

    @property
    def pointer(self) -> Pixel:
        pointer = self._window.get_pointer(0)
        return pointer.get_x(), pointer.get_y()

    @property
    def is_hovering(self) -> bool:
        """Not just after a click, when a tooltip would only hide what happens next."""
        is_in_window = self._window.get_pointer(0).get_in_window()
        return is_in_window and not self._press and self.pointer != self._clicked_at

    def poll(self) -> list[Input]:
        """Work the camera, and return the other keys and the clicks."""
        self._window.set_active(False)
        self._engine.render_frame()
        self.is_open = self.is_open and not pipes.is_closed(self._window)
        if not self.is_open:
            return []
        return [*self._drag(), *self._events()]

    def _events(self) -> Iterator[Input]:
        p3d.DataGraphTraverser().traverse(self._inputs.node())
        queue, stage = p3d.EventQueue.get_global_event_queue(), self.stage
        while not queue.is_queue_empty():
            event = queue.dequeue_event()
            if event.name not in ("down", "repeat", "up"):
                continue
            name, press = event.get_parameter(0).get_string_value(), self._press
            if event.name == "up":
                if press and press.name == name:
                    self._press, self._clicked_at = None, self.pointer
                    if name == _LEFT and not (press.is_dragging or press.is_on_track):
                        button = stage.button_at(press.at)
                        yield button.key if button else Click(stage.thing_at(press.at).place)
            elif name in (_LEFT, _RIGHT):
                is_on_track = name == _LEFT and stage.is_on_track(self.pointer)
                self._press = _Press(name, self.pointer, is_on_track=is_on_track)
                if is_on_track:
                    yield Seek(stage.hud.share_at(self.pointer[0]), is_drag=False)
            elif name in _WHEEL and stage.is_on_panel(self.pointer):
                yield Scroll(_WHEEL[name])
            elif name in _WHEEL:
                stage.camera.zoom_by(_WHEEL[name])
            elif name == "r":
                stage.camera.reset()
            else:
                yield name

    def _drag(self) -> Iterator[Input]:
        press, now, stage = self._press, self.pointer, self.stage
        if press and math.dist(press.at, now) > _DRAG_PIXELS * (not press.is_dragging):
            self._press = press._replace(at=now, is_dragging=True)
            if press.is_on_track:
                yield Seek(stage.hud.share_at(now[0]), is_drag=True)
            else:
                gesture = stage.camera.pan if press.name == _LEFT else stage.camera.rotate
                gesture(stage.in_view(press.at), stage.in_view(now))

    def viewpoint(self) -> tuple[object, ...]:
        """It changes whenever the same scene would look different."""
        return (*self.stage.camera.eye, self.stage.camera.heading, self.size)

    def draw(self, shot: Shot) -> None:
        width, height = size = self.size
        self._sprites.show(self.stage.arrange(size, shot), size)
        _, top, right, bottom = self.stage.hud.view
        height = max(bottom, height)
        self._view.set_dimensions(0, right / width, 1 - bottom / height, 1 - top / height)
        self._window.set_active(True)
        self._engine.render_frame()
        self._engine.flip_frame()
        finish_frame()

    def close(self) -> None:
        self.is_open = False
        self._engine.remove_all_windows()


class _Sprites:
    """Flat pictures in front of the 3D view.

    Each fills a display region of its own, since only then are its pixels kept exactly.
    """

    def __init__(self, window: p3d.GraphicsWindow) -> None:
        self._window = window
        self._regions: list[p3d.DisplayRegion] = []
        self._views: dict[int, tuple[Image.Image, p3d.NodePath, p3d.NodePath]] = {}
        """By the picture's identity, so that one which stays is not sent again."""

    def show(self, sprites: Sequence[Sprite], size: tuple[int, int]) -> None:
        (width, height), known, self._views = size, self._views, {}
        while len(self._regions) < len(sprites):
            self._regions.append(self._window.make_display_region())
            self._regions[-1].set_sort(len(self._regions))
        for index, region in enumerate(self._regions):
            region.set_active(index < len(sprites))
        for region, sprite in zip(self._regions, sprites, strict=False):
            left, top, right, bottom = np.clip(sprite.box, 0, 2 * size).tolist()
            view = known.get(id(sprite.image)) or (sprite.image, *_view_of(sprite.image))
            self._views[id(sprite.image)] = view
            region.set_active(left < right and top < bottom)
            region.set_camera(view[2])
            region.set_dimensions(
                left / width, right / width, 1 - bottom / height, 1 - top / height
            )


def _view_of(picture: Image.Image) -> tuple[p3d.NodePath, p3d.NodePath]:
    """A scene that is only this picture, and a camera that sees just that."""
    # The software renderer blurs any texture whose sides are not powers of two.
    width, rows = (1 << (side - 1).bit_length() for side in picture.size)
    padded, texture, maker = Image.new("RGB", (width, rows)), p3d.Texture(), p3d.CardMaker("sprite")
    padded.paste(picture, (0, rows - picture.height))
    texture.setup_2d_texture(width, rows, p3d.Texture.T_unsigned_byte, p3d.Texture.F_rgb8)
    texture.set_ram_image(padded.tobytes("raw", "BGR", 0, -1))
    texture.set_minfilter(p3d.SamplerState.FT_nearest)
    texture.set_magfilter(p3d.SamplerState.FT_nearest)
    maker.set_frame(-0.5, 0.5, -0.5, 0.5)
    maker.set_uv_range((0, 0), (picture.width / width, picture.height / rows))
    card, lens = p3d.NodePath(maker.generate()), p3d.OrthographicLens()
    card.set_texture(texture)
    card.set_depth_test(False)
    lens.set_film_size(1, 1)
    lens.set_near_far(-1, 1)
    return card, card.attach_new_node(p3d.Camera("sprite", lens))
