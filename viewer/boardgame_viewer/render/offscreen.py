"""Pictures, with no display, OpenGL or GPU."""

import threading
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
from panda3d import core as p3d
from PIL import Image

from boardgame_envs.authoring.events import Event
from boardgame_envs.engine.game import BaseState
from boardgame_envs.session.keyframes import Keyframe, Thoughts
from boardgame_envs.support.arrays import Array
from boardgame_viewer.render import pipes
from boardgame_viewer.render.stage import Stage, finish_frame
from boardgame_viewer.scene.view import PICTURE_SIZE, View

_LARGEST_BUFFER = 4096
_drawing = threading.RLock()
"""The software renderer keeps some of its state in globals."""


class Renderer:
    def __init__(self, view: View) -> None:
        self._size, self._camera = view.size or PICTURE_SIZE, view.camera
        # Drawing twice as large and shrinking is the software renderer's only anti-aliasing.
        self._samples = 2 if 2 * max(self._size) <= _LARGEST_BUFFER else 1
        self._stage: Stage | None = None
        with _drawing:
            self._engine, self._buffer = pipes.open_buffer((8, 8))
        self._region = self._buffer.make_display_region()
        self._texture = p3d.Texture()
        self._buffer.add_render_texture(self._texture, p3d.GraphicsOutput.RTM_copy_ram)
        self._release = weakref.finalize(self, _release, self._engine, self._buffer)

    def draw(
        self,
        keyframe: Keyframe,
        players: Sequence[str] = (),
        progress: float = 1,
        thoughts: Thoughts | None = None,
        events: Sequence[Event] = (),
    ) -> Array:
        """With `progress` below 1, pieces are on their way. `events` get their labels."""
        with _drawing:
            stage = self._stage_for(keyframe.state)
            sprites = stage.arrange(
                self._size, stage.director.shot(keyframe, players, progress, thoughts, events)
            )
            width, height = (self._samples * side for side in stage.hud.view_size)
            if (width, height) != (self._buffer.get_x_size(), self._buffer.get_y_size()):
                self._buffer.set_size(width, height)
            self._engine.render_frame()
            finish_frame()
            size = (self._texture.get_x_size(), self._texture.get_y_size())
            pixels: Any = memoryview(self._texture.get_ram_image())  # type: ignore[arg-type]
            # Panda3D's rows run upwards, in BGRA. Both are put right after shrinking.
            small = Image.frombuffer("RGBX", size, pixels, "raw", "RGBX", 0, 1).reduce(
                self._samples
            )
        view = Image.frombytes("RGB", small.size, small.tobytes(), "raw", "BGRX", 0, -1)
        picture = Image.new("RGB", self._size)
        picture.paste(view, stage.hud.view[:2])
        for sprite in sprites:
            picture.paste(sprite.image, (sprite.x, sprite.y))
        return np.array(picture)

    def _stage_for(self, state: BaseState) -> Stage:
        if self._stage is None or self._stage.scene.game != state.game:
            self._stage = Stage(state.game, self._size, self._camera)
            self._stage.attach(self._region)
        return self._stage

    def close(self) -> None:
        self._stage = None
        self._release()

    def __enter__(self) -> "Renderer":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _release(engine: p3d.GraphicsEngine, buffer: p3d.GraphicsBuffer) -> None:
    """A software buffer never frees its pixels, so it is first made tiny."""
    with _drawing:
        buffer.remove_all_display_regions()
        buffer.clear_render_textures()
        buffer.set_size(8, 8)
        buffer.set_clear_color_active(True)
        engine.render_frame()
        engine.remove_all_windows()
        finish_frame()
