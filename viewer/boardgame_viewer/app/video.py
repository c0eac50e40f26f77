"""Videos and pictures of a game. Frames are written as they are drawn, never held."""

import contextlib
import functools
import itertools
import math
from collections.abc import Callable, Iterator
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace
from PIL import Image

from boardgame_envs.session.background import BackgroundPlayers
from boardgame_envs.session.keyframes import Keyframe
from boardgame_envs.session.timelines import Timeline
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.files import replacing
from boardgame_viewer.render.offscreen import Renderer
from boardgame_viewer.scene.view import MOVES_PER_SECOND
from boardgame_viewer.ui.shots import MOVING_SHARE

_FPS = {".mp4": 24, ".gif": 20}
_HOLD_SECONDS = (0.5, 2.0)
"""How long the first and the last position stay."""
_PALETTE_SAMPLES = 12
_LABEL_SECONDS = 0.9
_BT709, _SRGB = 1, 13
"""As H.273 numbers them. Pictures are sRGB, which has BT.709's primaries and its own curve."""

Draw = Callable[[int, float, int], Array]
"""Draws a keyframe by its number, at some progress, with the labels of so many latest moves."""


def drawer(renderer: Renderer, timeline: Timeline, background: BackgroundPlayers | None) -> Draw:
    think = functools.lru_cache(maxsize=1)(background.about) if background else lambda _: None

    @functools.lru_cache(maxsize=128)
    def shown(index: int) -> Keyframe:
        return timeline.keyframes[index].seen_by(timeline.seat)

    def draw(index: int, progress: float, labelled: int) -> Array:
        keyframe, latest = shown(index), range(max(0, index + 1 - labelled), index + 1)
        events = [event for each in latest for event in shown(each).events]
        return renderer.draw(keyframe, timeline.players, progress, think(keyframe.state), events)

    return draw


def save_image(draw: Draw, index: int, path: Path) -> None:
    picture = Image.fromarray(draw(index, 1, 0))
    with replacing(path) as scratch:
        picture.save(scratch)


def save_video(
    draw: Draw, last: int, path: Path, speed: float, on_move: Callable[[], object] = lambda: None
) -> None:
    """Of the keyframes up to `last`."""
    is_gif, fps = path.suffix.lower() == ".gif", _FPS[path.suffix.lower()]
    convert = _gif_converter(draw, last) if is_gif else _mp4_frame
    frames = _frames(draw, last, fps, speed, on_move)
    first = convert(next(frames))
    with replacing(path) as scratch, contextlib.closing(av.open(str(scratch), "w")) as container:
        stream = container.add_stream("gif" if is_gif else "libx264", rate=fps)
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.width, codec.height = first.width, first.height
        codec.pix_fmt = "pal8" if is_gif else "yuv420p"
        if not is_gif:
            codec.options = {"crf": "20", "preset": "veryfast"}
            codec.colorspace, codec.color_range = _BT709, ColorRange.MPEG
            codec.color_primaries, codec.color_trc = _BT709, _SRGB
        for frame in itertools.chain([first], map(convert, frames), [None]):
            container.mux(stream.encode(frame))


def _frames(
    draw: Draw, last: int, fps: int, speed: float, on_move: Callable[[], object]
) -> Iterator[Array]:
    yield from itertools.repeat(draw(0, 1, 0), int(_HOLD_SECONDS[0] * fps))
    frames_per_move = fps / MOVES_PER_SECOND / speed
    labelled = math.ceil(_LABEL_SECONDS * MOVES_PER_SECOND * speed)
    for index in range(last):
        count = round((index + 1) * frames_per_move) - round(index * frames_per_move)
        # Positions at rest are drawn once, however many frames they last.
        shares = (min(1, (frame + 1) / count / MOVING_SHARE) for frame in range(count))
        for progress, repeats in itertools.groupby(shares):
            picture = draw(index + 1, progress, labelled)
            yield from (picture for _ in repeats)
        on_move()
    yield from itertools.repeat(draw(last, 1, 0), int(_HOLD_SECONDS[1] * fps))


def _mp4_frame(picture: Array) -> av.VideoFrame:
    """H.264 needs even sides. Left to the encoder, the conversion would be BT.601's."""
    even = np.pad(picture, [(0, side % 2) for side in picture.shape[:2]] + [(0, 0)], mode="edge")
    return av.VideoFrame.from_ndarray(even, "rgb24").reformat(
        format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
    )


def _gif_converter(draw: Draw, last: int) -> Callable[[Array], av.VideoFrame]:
    """One palette for the whole game, so that a frame stores only the pixels that changed."""
    samples = np.linspace(0, last, _PALETTE_SAMPLES).astype(int).tolist()
    pixels = np.concatenate([draw(index, 1, 3)[::2, ::2] for index in samples])
    swatches = Image.fromarray(pixels).quantize(255, Image.Quantize.FASTOCTREE)
    rgb = np.reshape(swatches.getpalette() or [], (-1, 3))[:255]
    # The last entry is transparent: the encoder marks unchanged pixels with it.
    palette = np.zeros((256, 4), np.uint8)
    palette[: len(rgb), 1:], palette[:255, 0] = rgb, 255

    def convert(picture: Array) -> av.VideoFrame:
        indexed = Image.fromarray(picture).quantize(palette=swatches, dither=Image.Dither.NONE)
        return av.VideoFrame.from_ndarray((np.asarray(indexed), palette), "pal8")  # type: ignore[arg-type]

    return convert
