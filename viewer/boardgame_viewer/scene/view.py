"""A picture's size and its camera, as a user may set them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from boardgame_envs.support.errors import OptionError, brief
from boardgame_envs.support.untrusted import JsonValue
from boardgame_envs.support.validation import whole_number

PICTURE_SIZE, WINDOW_SIZE = (640, 480), (960, 720)
CAMERA_LIMITS = {"heading": (-360.0, 360.0), "pitch": (15.0, 89.0), "zoom": (0.5, 6.0)}
MIN_SIDE, MAX_SIDE = 64, 4096
MOVES_PER_SECOND = 3.0
SPEEDS = (1 / 8, 32.0)
ENDINGS = {"video": (".mp4", ".gif"), "image": (".png", ".jpg", ".jpeg"), "html": (".html", ".htm")}


class View(NamedTuple):
    size: tuple[int, int] | None
    """None for the usual size of a picture or of a window."""
    camera: Mapping[str, float]


def check_ending(kind: str, label: str, path: Path) -> None:
    if path.suffix.lower() not in ENDINGS[kind]:
        raise OptionError(f"{label} must end in {' or '.join(ENDINGS[kind])}, not {path.name!r}")


def check_view(size: Any = None, camera: Any = None) -> View:
    if size is not None:
        if not isinstance(size, tuple | list) or len(size) != 2:
            raise OptionError(f"a picture's size must be (width, height), not {brief(size)}")
        width = whole_number("width", size[0], MIN_SIDE, MAX_SIDE)
        size = width, whole_number("height", size[1], MIN_SIDE, MAX_SIDE)
    given = JsonValue({} if camera is None else camera, "camera")
    try:
        given.allow_only(CAMERA_LIMITS)
        return View(size, {key: given[key].number(*CAMERA_LIMITS[key]) for key in given.mapping()})
    except ValueError as error:
        raise OptionError(str(error)) from None
