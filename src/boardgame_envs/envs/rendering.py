"""The render modes. Panda3D is imported only when a picture is first wanted."""

import contextlib
import functools
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from boardgame_envs.engine.game import BaseState, State, View
from boardgame_envs.engine.replay import Replay
from boardgame_envs.session.keyframes import EpisodeTracker, Keyframe, Thoughts, check_seat
from boardgame_envs.support.arrays import Array, read_array, require_finite
from boardgame_envs.support.errors import MissingExtraError, OptionError, brief
from boardgame_envs.support.files import StrPath, as_path, require_writable, write_whole
from boardgame_envs.support.validation import one_of, real_number
from boardgame_viewer.scene.view import PICTURE_SIZE, SPEEDS, check_ending, check_view

if TYPE_CHECKING:
    from boardgame_envs.players.loading import PlayerLike
    from boardgame_envs.session.background import BackgroundPlayers
    from boardgame_envs.session.timelines import Timeline
    from boardgame_viewer.app.remote import RemoteWindow
    from boardgame_viewer.render.offscreen import Renderer

RENDER_MODES = ["human", "rgb_array", "ansi"]
RENDER_FPS = 5
NO_RENDER_MODE = "render() does nothing without a render_mode"


@contextlib.contextmanager
def viewer_extra() -> Iterator[None]:
    """Goes around an import of the viewer's modules that draw."""
    try:
        yield
    except ImportError as error:
        if (error.name or "").partition(".")[0] not in ("panda3d", "av", "PIL"):
            raise
        raise MissingExtraError.of("viewer", "3D rendering") from None


def render(
    state: BaseState,
    mode: str = "rgb_array",
    *,
    seat: int | None = None,
    size: tuple[int, int] = PICTURE_SIZE,
    camera: Mapping[str, float] | None = None,
    weights: ArrayLike | None = None,
    win_chances: ArrayLike | None = None,
) -> Array | str:
    """A position as an RGB array of (height, width, 3), or as text with `mode="ansi"`.

    `camera` may set `heading` and `pitch`, in degrees, and `zoom`. `weights` has a number to draw
    for each action, and `win_chances` a bar for each team: a row of `bg.evaluate`'s will do.
    With `seat`, or given a view, it shows only what that seat sees.
    """
    if not isinstance(state, BaseState):
        raise OptionError(f"render needs a State, such as env.game_state, not {brief(state)}")
    if (seat := check_seat(state.game, seat)) is not None:
        state = state.view(seat)
    elif isinstance(state, View) and not state.game.has_secrets:
        state = state.sample()  # The scene of such a game may use all of a State.
    if one_of("render mode", mode, ("rgb_array", "ansi")) == "ansi":
        if weights is not None or win_chances is not None:
            raise OptionError("weights and win_chances are drawn on a picture, not in text")
        return str(state)
    numbers: tuple[float, ...] = ()
    chances: tuple[float, ...] = ()
    if weights is not None:
        row = read_array("weights", weights, [(state.game.num_actions,)], np.float64)
        require_finite("weights", row[state.legal_actions()])
        numbers = tuple(row.tolist())
    if win_chances is not None:
        row = read_array("win_chances", win_chances, [(len(state.game.teams),)], np.float64)
        # `bg.evaluate` knows no odds in some games.
        chances = () if np.isnan(row).all() else tuple(row.tolist())
    if not all(0 <= chance <= 1 for chance in chances):
        raise OptionError(f"win_chances must be from 0 to 1, not {brief(chances)}")
    view, rules = check_view(size, camera), state.game.rules
    # A notebook may define a game anew, under the same id and options.
    user = threading.get_ident(), id(type(rules)), id(rules.scene())
    renderer = _kept_renderer(view[0], tuple(view[1].items()), user)
    return renderer.draw(
        Keyframe(state), Thoughts(numbers, chances) if numbers or chances else None
    )


def save_video(
    replay: Replay,
    path: StrPath,
    *,
    seat: int | None = None,
    size: tuple[int, int] = PICTURE_SIZE,
    camera: Mapping[str, float] | None = None,
    speed: float = 1.0,
    thoughts: "PlayerLike | bool" = False,
) -> None:
    """Write a replay as an .mp4 or a .gif. At `speed` 1 it shows three moves a second.

    `thoughts` is a model or a search whose opinions are drawn, or True for the players' own.
    With `seat`, it shows only what that seat saw.
    """
    view, speed, path = (
        check_view(size, camera),
        real_number("speed", speed, *SPEEDS),
        as_path(path),
    )
    check_ending("video", "a video's name", path)
    timeline, background = _followed("save_video", replay, seat, thoughts)
    with viewer_extra():
        from boardgame_viewer.app import video
        from boardgame_viewer.render.offscreen import Renderer
    with Renderer(view) as renderer:
        draw = video.drawer(renderer, timeline, background)
        video.save_video(draw, len(replay.moves), path, speed)


def save_html(
    replay: Replay,
    path: StrPath,
    thoughts: "PlayerLike | bool" = False,
    *,
    seat: int | None = None,
    camera: Mapping[str, float] | None = None,
    speed: float = 1.0,
) -> None:
    """Write a replay as one web page, in 3D, that needs no network, server or install.

    `thoughts` is a model or a search whose opinions and review it has, or True for the players'
    own. With `seat`, it holds only what that seat saw.
    """
    from boardgame_viewer.page.writing import page_of

    view, speed, path = (
        check_view(None, camera),
        real_number("speed", speed, *SPEEDS),
        as_path(path),
    )
    check_ending("html", "a page's name", path)
    timeline, background = _followed("save_html", replay, seat, thoughts)
    require_writable(path)
    write_whole(path, page_of(timeline, background, home=view.camera, speed=speed))


def _followed(
    caller: str, replay: Replay, seat: int | None, thoughts: "PlayerLike | bool"
) -> "tuple[Timeline, BackgroundPlayers | None]":
    from boardgame_envs.session.background import BackgroundPlayers
    from boardgame_envs.session.timelines import Timeline

    if not isinstance(replay, Replay):
        raise OptionError(f"{caller} needs a Replay, such as env.replay(), not {brief(replay)}")
    timeline, chosen = Timeline(replay), None if isinstance(thoughts, bool) else thoughts
    timeline.show_to(check_seat(replay.game, seat))
    return timeline, BackgroundPlayers(replay.game, timeline.seated(), chosen) if thoughts else None


@functools.lru_cache(maxsize=2)
def _kept_renderer(size: Any, camera: tuple[tuple[str, float], ...], _user: Any) -> "EnvRenderer":
    """Building a scene takes far longer than drawing it. One that is dropped closes itself."""
    return EnvRenderer("rgb_array", size, dict(camera))


class EnvRenderer:
    """One env's output in its render mode. A copy starts without a window or a buffer."""

    def __init__(
        self, mode: str | None, size: tuple[int, int] | None, camera: Mapping[str, float] | None
    ) -> None:
        self.mode = None if mode is None else one_of("render_mode", mode, RENDER_MODES)
        self._view = check_view(size, camera)
        self._tracker = EpisodeTracker()
        self._offscreen: Renderer | None = None
        self._window: RemoteWindow | None = None

    def render(self, state: State, fps: float, seat: int | None = None) -> Array | str | None:
        """What `seat` sees, or else everything."""
        if self.mode == "ansi":
            return str(Keyframe(state).seen_by(seat).state)
        if self.mode == "rgb_array":
            self._tracker.catch_up(state)
            return self.draw(self._tracker.latest._replace(state=state).seen_by(seat))
        if self._window is None:
            with viewer_extra():
                from boardgame_viewer.app.remote import RemoteWindow
            self._window = RemoteWindow(self._view)
        self._window.show([each.seen_by(seat) for each in self._tracker.catch_up(state)], fps)
        return None

    def draw(self, keyframe: Keyframe, thoughts: Thoughts | None = None) -> Array:
        if self._offscreen is None:
            with viewer_extra():
                from boardgame_viewer.render.offscreen import Renderer
            self._offscreen = Renderer(self._view)
        return self._offscreen.draw(keyframe, thoughts=thoughts)

    def close(self) -> None:
        for output in (self._offscreen, self._window):
            if output is not None:
                output.close()
        self._tracker, self._offscreen, self._window = EpisodeTracker(), None, None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_tracker": EpisodeTracker(), "_offscreen": None, "_window": None}


class VectorRenderer(EnvRenderer):
    """A vector env's output: a picture or a text for each game."""

    MODES = ("rgb_array", "ansi")

    def __init__(
        self, mode: str | None, size: tuple[int, int] | None, camera: Mapping[str, float] | None
    ) -> None:
        super().__init__(mode and one_of("render_mode", mode, self.MODES), size, camera)

    def render_each(
        self, state_of: Callable[[int], BaseState], rows: Sequence[int]
    ) -> list[Array | str | None]:
        if self.mode is None:
            warnings.warn(NO_RENDER_MODE, stacklevel=3)
            return [None] * len(rows)
        if self.mode == "ansi":
            return [str(state_of(row)) for row in rows]
        return [self.draw(Keyframe(state_of(row))) for row in rows]
