"""Writes the page. Python works out every frame, and the script only draws them.

`script/episode.js` has the types of what is stored.
"""

import base64
import functools
import io
import json
import re
import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from importlib import resources
from typing import Any

import jinja2
import numpy as np

from boardgame_envs.session.background import BackgroundPlayers, Reviewed
from boardgame_envs.session.keyframes import Keyframe
from boardgame_envs.session.timelines import Timeline
from boardgame_envs.support.errors import OptionError, printable
from boardgame_viewer.page.models import Models
from boardgame_viewer.scene import camera
from boardgame_viewer.scene.base import Piece
from boardgame_viewer.scene.colours import legible, mixed
from boardgame_viewer.scene.view import MOVES_PER_SECOND, SPEEDS
from boardgame_viewer.ui import dialogs, endings, painting, thoughts, track
from boardgame_viewer.ui.commentary import Commentary
from boardgame_viewer.ui.hud import Controls
from boardgame_viewer.ui.panels import Label
from boardgame_viewer.ui.shots import MOVING_SHARE, Director, steps_to_reach, times_to_stay

MOST_MOVES = 20_000
_EXAMPLE_MOVES, _EXAMPLE_SECONDS = 1000, 5.0
_MOMENTS = np.linspace(0, 0.999, 9).tolist()
"""Of a scene's animation. The script goes straight from one to the next."""
_SCRIPTS = ("episode", "camera", "raster", "view", "panels", "player")
_ICON_PIXELS, _MOST_POINTS = 72, 1000
_HOW_TO = (
    "Left-drag moves the camera, right-drag rotates it, the wheel zooms, and R resets it. By "
    "touch, one finger moves it, and two rotate and zoom."
)


def is_made_by(maker: str, content: bytes) -> bool:
    return f'name="generator" content="boardgame-envs {maker}"'.encode() in content[:300]


def example_page(
    maker: str, timeline: Timeline, background: BackgroundPlayers | None = None
) -> str:
    """One that a run or a study leaves unasked, and so must be quick: a long game is cut short."""
    timeline, deadline = timeline.up_to(_EXAMPLE_MOVES), time.monotonic() + _EXAMPLE_SECONDS
    frames = _Frames(timeline, background, None)
    for keyframe in timeline.keyframes:
        frames.add(keyframe)
        if time.monotonic() > deadline:
            break
    return _assembled(frames, {}, 1, maker)


def page_of(
    timeline: Timeline,
    background: BackgroundPlayers | None = None,
    *,
    home: Mapping[str, float] | None = None,
    speed: float = 1,
    on_move: Callable[[], object] = lambda: None,
) -> str:
    """With `background`, it has thoughts. It is given only the view of the timeline's seat."""
    if (last := len(timeline.keyframes) - 1) > MOST_MOVES:
        raise OptionError(f"a page holds at most {MOST_MOVES:,} moves, and this game has {last:,}")
    reviewed = background.review(timeline.replay(), timeline.seat) if background else None
    frames = _Frames(timeline, background, reviewed)
    for keyframe in timeline.keyframes:
        frames.add(keyframe.seen_by(timeline.seat))
        on_move()
    return _assembled(frames, home or {}, speed, "page")


def _assembled(frames: "_Frames", home: Mapping[str, float], speed: float, maker: str) -> str:
    timeline, director = frames.timeline, frames.director
    if frames.latest and not frames.latest.state.is_over:
        frames.found[-1]["note"] = "The page ends here, though the game did not"
    settings = camera.SETTINGS | {
        "home": {**camera.SETTINGS["home"], "pitch": director.scene.pitch, **home},
        "bounds": director.bounds.round(3).tolist(),
    }
    episode = {
        "camera": settings,
        "background": mixed(director.scene.background, "black", 0),
        "pace": {"speed": speed, "speeds": SPEEDS, "movingShare": MOVING_SHARE},
        "roundStarts": timeline.round_starts,
        "mistakes": frames.commentary.marked,
        "meshes": frames.models.meshes,
        "poses": list(frames.models.poses),
        "frames": frames.found,
    }
    return _template().render(
        episode=_packed(episode, frames.models), maker=maker, **_words(frames)
    )


class _Frames:
    def __init__(
        self, timeline: Timeline, background: BackgroundPlayers | None, reviewed: Reviewed | None
    ) -> None:
        self.timeline, self.director = timeline, Director(timeline.game)
        self.background, self.commentary = background, Commentary(timeline, reviewed)
        self.models, self.found = Models(self.director.scenery), list[dict[str, Any]]()
        self.latest: Keyframe | None = None

    def add(self, keyframe: Keyframe) -> None:
        director, commentary, state = self.director, self.commentary, keyframe.state
        index, content = len(self.found), director.describe(keyframe, self.timeline.players)
        *moving, rest = director.poses(keyframe, [*_MOMENTS, 1])
        still = {id(piece) for piece in moving[0]} & {id(piece) for piece in moving[-1]}
        lines = commentary.with_remark(
            index, director.log_lines(keyframe, self.latest, self.timeline.players)
        )
        frame = {
            "still": self.models.number(piece for piece in moving[0] if id(piece) in still),
            "moving": [
                self.models.number(p for p in each if id(p) not in still) for each in moving
            ],
            "rest": self.models.number(rest),
            "seconds": steps_to_reach(keyframe) / MOVES_PER_SECOND,
            "stay": times_to_stay(keyframe),
            "heading": _plain(content.heading),
            "status": _plain(content.status),
            "caption": commentary.caption(index),
            "note": _plain(commentary.note(index)),
            "cards": [(_plain(card.figure), _plain(card.detail)) for card in content.cards],
            "lit": content.winners or [content.active],
            "log": [(_plain(text), ink, stripe) for text, ink, stripe in lines],
            "events": self._marks([], director.labels(state, keyframe.events)),
            "review": self._marks(*commentary.on_the_board(director.scene, state, index)),
        }
        if self.background:
            thought = self.background.about(state)
            marks = thoughts.on_the_board(director.scene, state, thought, Controls())
            frame["thoughts"] = self._marks(*marks) | {
                "gauges": [
                    (round(share, 3), figure) for share, figure in thoughts.gauges(state, thought)
                ],
                "key": _plain(thoughts.key_to(thought)),
            }
        self.found.append(frame)
        self.latest = keyframe

    def _marks(self, pieces: Sequence[Piece], labels: Sequence[Label]) -> dict[str, Any]:
        return {
            "poses": self.models.number(pieces),
            "labels": [
                (_plain(text), point and np.round(point, 2).tolist(), *looks)
                for text, point, *looks in labels
            ],
        }


def _plain(text: str) -> str:
    """With control characters spelt out, as in a window."""
    return printable(str(text)).encode(errors="backslashreplace").decode()


def _packed(episode: dict[str, Any], models: Models) -> str:
    """The length of the JSON, the JSON, and the meshes."""
    document = json.dumps(episode, separators=(",", ":"), allow_nan=False).encode()
    document += b" " * (-len(document) % 4)
    whole = len(document).to_bytes(4, "little") + document + models.to_bytes()
    return base64.b64encode(zlib.compress(whole)).decode()


def _words(frames: _Frames) -> dict[str, Any]:
    """What is the same in every frame."""
    assert frames.latest
    timeline, director = frames.timeline, frames.director
    names, state = director.seat_names(tuple(timeline.players)), frames.latest.state
    no_buttons, last = dialogs.Row("", ()), max(1, len(frames.found) - 1)
    won = endings.winner(state) if state.is_over else None
    curves = []
    if review := frames.commentary.review:
        heights = 1 - track.shares_of(review)
        moves = np.unique(np.linspace(0, len(heights) - 1, _MOST_POINTS).round().astype(int))
        for team, colour in enumerate(director.team_colours):
            points = (f"{at},{heights[at, team]:.3f}" for at in moves)
            curves.append((colour, " ".join(points)))
    players = names.players or [""] * len(names.titles)
    colours = (mixed(colour, colour, 0) for colour in director.colours)
    return {
        "title": timeline.game.rules.title,
        "seen_by": None if timeline.seat is None else names.titles[timeline.seat],
        "seats": list(zip(names.titles, players, colours, strict=True)),
        "rules": director.rules(timeline.players, (track.HOW_TO_WATCH, _HOW_TO), no_buttons),
        "ending": state.is_over and endings.sheet(director.scene, state, names, no_buttons),
        "banner": painting.PANEL if won is None else painting.banner(director.team_colours[won]),
        "has_thoughts": frames.background is not None,
        "last": last,
        "round_starts": timeline.round_starts if len(timeline.round_starts) < 80 else (),
        "curves": curves,
        "mistakes": frames.commentary.marked,
    }


def _icon(piece: Piece) -> str:
    picture = io.BytesIO()
    dialogs.icon(piece, _ICON_PIXELS).save(picture, "png")
    return f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"


@functools.cache
def _template() -> jinja2.Template:
    def read(*parts: str) -> str:
        return resources.files(__package__).joinpath(*parts).read_text(encoding="utf-8")

    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters.update(plain=_plain, icon=_icon, legible=legible)
    # The modules become one, which has no need to import from the others.
    script = "\n".join(read("script", f"{name}.js") for name in _SCRIPTS)
    script = re.sub(r"^import .*;\n", "", script, flags=re.MULTILINE)
    given = {"script": script, "style": read("page.css"), "paint": painting}
    return environment.from_string(read("page.html"), given)
