"""A balance study as one HTML page, with no script and nothing to fetch."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib import resources
from typing import Any

import jinja2
import numpy as np
from matplotlib import colormaps, colors

from boardgame_envs.arena.match.counts import MatchCounts
from boardgame_envs.arena.study.chunks import Chunk
from boardgame_envs.engine.game import Game
from boardgame_envs.support.version import __version__

_HISTOGRAM_BARS = 40


def as_html(
    results: dict[str, Any],
    matches: Sequence[Chunk],
    all_counts: Sequence[MatchCounts],
    *,
    titles: Sequence[str],
    players: Sequence[str],
    fixed: str,
    noise: float,
    weaker: str,
) -> str:
    """`results` is the study's summary. Each of its rows has a match, its counts and a title."""
    longest = max(rounds for counted in all_counts for (rounds,) in counted.rounds)
    rows = [
        row
        | {
            "title": title or "The options as set",
            "heat_maps": list(_heat_maps(match.game, counted.sample.heat)),
            "chart": _chart(row["scores"]),
            "lengths": _histogram(counted.rounds, longest),
        }
        for row, match, counted, title in zip(
            results["rows"], matches, all_counts, titles, strict=True
        )
    ]
    starters = {
        match.game.rules.team_names[team]
        for match, counted in zip(matches, all_counts, strict=True)
        for team, _ in counted.starters
    }
    templates = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    templates.filters["percent"] = "{:.1%}".format
    templates.filters["figure"] = lambda value: "–" if value is None else f"{value:,.1f}"
    page = resources.files(__package__).joinpath("report.html")
    return templates.from_string(page.read_text(encoding="utf-8")).render(
        rules=matches[0].game.rules,
        seed=matches[0].seed,
        players=players,
        fixed=fixed,
        verdict=results["verdict"],
        noise=noise,
        weaker=weaker,
        warnings=results["warnings"],
        rows=rows,
        longest=longest,
        starters=sorted(starters),
        has_rivals=any(len(match.game.teams) > 1 for match in matches),
        has_maps=any(row["heat_maps"] for row in rows),
        version=__version__,
    )


def is_report(content: bytes) -> bool:
    """Whether a file is a page that `as_html` made."""
    last_lines = rb'<p class="quiet">Made by boardgame-envs [^<]+</p>\s*</body>\s*</html>\s*\Z'
    return re.search(last_lines, content[-200:]) is not None


def _histogram(rounds: Counter[tuple[Any, ...]], longest: int) -> list[float]:
    """Bars from 0 to 1, on the same axis in every row."""
    step = -(-max(1, longest) // _HISTOGRAM_BARS)
    edges = np.arange(0.5, max(1, longest) + step, step)
    heights, _ = np.histogram([key for (key,) in rounds], edges, weights=list(rounds.values()))
    return [round(float(height), 3) for height in heights / max(1, heights.max())]


def _chart(curves: dict[str, list[float]]) -> dict[str, Any] | None:
    """Lines in a box of 100 by 50."""
    scores = [score for curve in curves.values() for score in curve]
    low, high, rounds = (
        min([0, *scores]),
        max([0, *scores]),
        max(map(len, curves.values()), default=0),
    )
    if low == high or rounds < 2:
        return None
    lines = [
        {
            "name": name,
            "colour": colors.to_hex(f"C{number}"),
            "points": " ".join(
                f"{100 * at / (rounds - 1):.1f},{50 * (high - score) / (high - low):.1f}"
                for at, score in enumerate(curve)
            ),
        }
        for number, (name, curve) in enumerate(curves.items())
    ]
    return {"lines": lines, "low": low, "high": high, "rounds": rounds}


def _heat_maps(game: Game, heat: Counter[tuple[Any, ...]]) -> Iterator[dict[str, Any]]:
    if not (outlines := game.rules.outlines()):
        return
    corners = np.concatenate([outline.corners for outline in outlines])
    box = [*(corners.min(axis=0) - 0.1), *(np.ptp(corners, axis=0) + 0.2)]
    for activity in sorted({key[0] for key in heat}):
        counts = np.array([heat[activity, *outline.place] for outline in outlines])
        shares = counts / max(1, counts.sum())
        shades = np.sqrt(counts / max(1, counts.max()))
        places = [
            {
                "points": " ".join(f"{x:.2f},{y:.2f}" for x, y in outline.corners),
                "centre": np.mean(outline.corners, axis=0).round(2).tolist(),
                "colour": colors.to_hex(colormaps["YlOrRd"](shade)),
                "is_dark": shade > 0.65,
                "share": share,
                **outline._asdict(),
            }
            for outline, share, shade in zip(outlines, shares, shades, strict=True)
        ]
        view = " ".join(f"{edge:.2f}" for edge in box)
        yield {"activity": activity, "view": view, "places": places, "most": shares.max()}
