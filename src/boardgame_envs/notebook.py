"""What a notebook shows for a state, a replay, a match, a ladder, a study or a review."""

import base64
import contextlib
import functools
import html
import io
from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure
from PIL import Image

from boardgame_envs.arena import charts
from boardgame_envs.arena.fairness.results import StudyResult
from boardgame_envs.arena.match.matches import MatchResult
from boardgame_envs.arena.rating.ladder import LadderResult
from boardgame_envs.engine.game import BaseState
from boardgame_envs.engine.replay import Replay
from boardgame_envs.envs.rendering import render
from boardgame_envs.players.review import Review
from boardgame_envs.players.seat_names import SeatNames
from boardgame_envs.session.timelines import Timeline
from boardgame_envs.support.errors import DisplayError, MissingExtraError, printable
from boardgame_viewer.page.writing import MOST_MOVES, page_of

Bundle = dict[str, Any]

_MOST_ROWS = 40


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
    """In a frame of its own, so that it shares no keys, styles or names with another."""
    page = html.escape(page_of(Timeline(replay).up_to(MOST_MOVES)))
    looks = 'style="width: 100%; max-width: 960px; height: 620px; border: 0"'
    frame = f'<iframe title="A replay" sandbox="allow-scripts" {looks} srcdoc="{page}"></iframe>'
    return {"text/plain": repr(replay), "text/html": frame}


@show.register
def _match(result: MatchResult) -> Bundle:
    sides = zip(result.rows, SeatNames(result.game).teams, strict=True)
    rows = [row | {"side": title} for row, title in sides]
    teams = [row | {"interval": (row["low"], row["high"])} for row in rows]
    return _page(result, [repr(result)[1:-1]], rows, charts.win_rates([{"teams": teams}]))


@show.register
def _ladder(result: LadderResult) -> Bundle:
    return _page(result, [], result.rows, result.figure())


@show.register
def _study(result: StudyResult) -> Bundle:
    return _page(result, result.answer, result.ranking(), result.figure())


@show.register
def _review(review: Review) -> Bundle:
    rows = review.told[:10]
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
