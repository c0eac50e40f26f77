"""What a notebook shows for a state, a replay, a match, a ladder, a study or a review."""

import base64
import contextlib
import functools
import html
import io
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from PIL import Image

from boardgame_envs.arena import charts
from boardgame_envs.arena.fairness.balance import BalanceResult
from boardgame_envs.arena.match.matches import MatchResult
from boardgame_envs.arena.rating.ladder import LadderResult
from boardgame_envs.engine.game import BaseState
from boardgame_envs.engine.replay import Replay
from boardgame_envs.envs.rendering import render, save_video
from boardgame_envs.players.review import Review
from boardgame_envs.support.errors import DisplayError, MissingExtraError, printable
from boardgame_viewer.scene.view import MOVES_PER_SECOND, SPEEDS

Bundle = dict[str, Any]

_MOST_ROWS = 40
_VIDEO_SIZE, _VIDEO_SECONDS = (480, 368), 20
"""A long game is played faster, so that nobody waits long for a cell."""


@functools.singledispatch
def show(thing: object) -> Bundle:
    return {"text/plain": repr(thing)}


@show.register
def _state(state: BaseState) -> Bundle:
    with contextlib.suppress(MissingExtraError, DisplayError):
        picture = io.BytesIO()
        Image.fromarray(render(state)).save(picture, "png")  # type: ignore[arg-type]
        return {"text/plain": str(state), "image/png": _encoded(picture.getvalue())}
    return {"text/plain": str(state)}


@show.register
def _replay(replay: Replay) -> Bundle:
    speed = max(1.0, len(replay.moves) / MOVES_PER_SECOND / _VIDEO_SECONDS)
    with (
        contextlib.suppress(MissingExtraError, DisplayError),
        tempfile.TemporaryDirectory() as folder,
    ):
        save_video(
            replay, path := Path(folder, "game.mp4"), size=_VIDEO_SIZE, speed=min(speed, SPEEDS[1])
        )
        source = f"data:video/mp4;base64,{_encoded(path.read_bytes())}"
        return {
            "text/plain": repr(replay),
            "text/html": f'<video controls autoplay muted src="{source}"></video>',
        }
    *_, last = replay.states()
    return {"text/plain": f"{replay!r}\n{last}"}


@show.register
def _match(result: MatchResult) -> Bundle:
    return _page(result, [repr(result)[1:-1]], result.rows, charts.win_rates([result.summary()]))


@show.register
def _ladder(result: LadderResult) -> Bundle:
    return _page(result, [], result.rows, result.figure())


@show.register
def _balance(result: BalanceResult) -> Bundle:
    wanted = [*result.summary()["rows"][0]["options"], "draw_rate", "mean_rounds", "skill_gain"]
    rows = [
        {k: v for k, v in row.items() if k in wanted or k.endswith("_win_rate")}
        for row in result.rows
    ]
    return _page(result, result.verdict[:_MOST_ROWS], rows, result.figure())


@show.register
def _review(review: Review) -> Bundle:
    wanted = ("index", "round", "agent", "played_name", "better_name", "cost")
    rows = [{key: row[key] for key in wanted} for row in review.rows[:10]]
    return _page(review, [] if rows else ["It finds no mistake."], rows, review.figure())


def _page(
    thing: object, lines: Sequence[str], rows: Sequence[dict[str, Any]], figure: Figure
) -> Bundle:
    def cells(tag: str, values: Any) -> str:
        texts = (f"{value:.4g}" if isinstance(value, float) else str(value) for value in values)
        return f"<tr>{''.join(f'<{tag}>{_as_text(text)}</{tag}>' for text in texts)}</tr>"

    columns = list({key: None for row in rows for key in row})
    body = "".join(cells("td", (row.get(key, "") for key in columns)) for row in rows[:_MOST_ROWS])
    more = [f"{len(rows) - _MOST_ROWS:,} more are in .rows"] * (len(rows) > _MOST_ROWS)
    words = "".join(f"<p>{_as_text(line)}</p>" for line in (*lines, *more))
    source = f"data:image/png;base64,{_encoded(charts.as_png(figure))}"
    parts = f'{words}<table>{cells("th", columns)}{body}</table><img alt="A chart" src="{source}">'
    # The classes keep MathJax from reading a dollar sign as a formula.
    page = f'<div class="tex2jax_ignore mathjax_ignore">{parts}</div>'
    return {"text/plain": repr(thing), "text/html": page}


def _as_text(text: str) -> str:
    return html.escape(printable(text[:400]))


def _encoded(content: bytes) -> str:
    return base64.b64encode(content).decode()
