"""The geometry of a report's charts, which its template draws as SVG."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from boardgame_envs.arena.fairness.odds import FAIR_WITHIN
from boardgame_envs.arena.fairness.rows import Row
from boardgame_envs.authoring.options import as_typed
from boardgame_envs.engine.game import Game
from boardgame_envs.support.errors import shortened

WIDTH, HEIGHT = 250, 130
"""Of the area within the axes."""
_COLOURS = ("#1c5d8c", "#d9730d", "#2e8b57", "#9448dd", "#b5305f", "#8a5530")
_FAINT = "#b4bcc9"
_MOST_BARS, _MOST_NAMED_VALUES = 30, 9


class Axis(NamedTuple):
    low: float
    high: float
    length: float
    ticks: list[tuple[float, str]]

    @classmethod
    def fitting(
        cls, values: Sequence[float], length: float, form: str = "{:g}", is_whole: bool = False
    ) -> "Axis":
        """From the round number below the values to the one above."""
        from matplotlib.ticker import MaxNLocator

        locator = MaxNLocator(5, steps=[1, 2, 5, 10], integer=is_whole)
        low, high = min(values), max(values)
        ticks = np.round(locator.tick_values(low, high if high > low else low + 1), 10).tolist()
        return cls(ticks[0], ticks[-1], length, [(tick, form.format(tick + 0)) for tick in ticks])

    def at(self, value: float) -> float:
        return round(self.length * (value - self.low) / (self.high - self.low), 1)


class Series(NamedTuple):
    name: str
    colour: str
    points: Sequence[tuple[float, ...]]
    """x and y, and perhaps the ends of an interval."""
    kind: str = "line"


class Plot(NamedTuple):
    caption: str
    across: Axis
    up: Axis
    series: Sequence[Series]
    bands: Sequence[tuple[float, float, float, float]] = ()
    """Left, right, bottom and top."""


def share_axis(rows: Sequence[Row], length: float) -> Axis:
    ends = [end for row in rows if (share := row.odds.shown) for end in share.interval]
    evens = {row.odds.even for row in rows} - {1}
    fair = [even + side for even in evens for side in (-FAIR_WITHIN, FAIR_WITHIN)]
    return Axis.fitting(ends + fair or [0, 1], length, "{:.0%}")


def against_options(rows: Sequence[Row]) -> Iterator[Plot]:
    """A line for each option through the first row, and one through the present rules."""
    if not (rows := [row for row in rows if row.odds.shown]):
        return
    present = [row for row in rows[1:] if row.is_present]
    first = "the present rules" if rows[0].is_present else "the top row"
    anchors = list(zip([rows[0], *present], (first, "the present rules"), _COLOURS, strict=False))
    sides, up = {row.odds.shown.side for row in rows if row.odds.shown}, share_axis(rows, HEIGHT)
    subject = f"“{sides.pop()}”" if len(sides) == 1 else "the side farthest from even"
    for name in dict.fromkeys(name for row in rows for name in row.options):
        across, x_of = _option_axis(name, rows)
        if len(set(x_of.values())) < 2:
            continue
        points = {row: (x_of[row], it.rate, *it.interval) for row in rows if (it := row.odds.shown)}
        series, rest = [], set(rows)
        for anchor, label, colour in anchors:
            alike = [row for row in rows if _differ_only_in(name, row, anchor) and row in rest]
            rest -= set(alike)
            if alike:
                series.append(
                    Series(
                        f"with the other options as in {label}",
                        colour,
                        sorted(points[it] for it in alike),
                    )
                )
        others = (
            [Series("other rows", _FAINT, sorted(points[row] for row in rest), "dots")]
            if rest
            else []
        )
        half = min(np.diff(sorted(set(x_of.values())))) / 2
        bands = {
            (x - half, x + half, row.odds.even - FAIR_WITHIN, row.odds.even + FAIR_WITHIN)
            for row, x in x_of.items()
            if row.odds.even < 1
        }
        if len({band[2:] for band in bands}) == 1:
            bands = {(across.low, across.high, *min(bands)[2:])}
        yield Plot(f"Wins of {subject}, by {name}", across, up, others + series, sorted(bands))


def _differ_only_in(name: str, row: Row, anchor: Row) -> bool:
    others = (row.options.keys() | anchor.options.keys()) - {name}
    return all(row.match.game.options[each] == anchor.match.game.options[each] for each in others)


def _option_axis(name: str, rows: Sequence[Row]) -> tuple[Axis, dict[Row, float]]:
    values = {row: row.match.game.options[name] for row in rows}
    distinct = sorted(set(values.values()))
    if rows[0].match.game.listing.declared[name].annotation not in (int, float):
        labels = {values[row]: as_typed(row.options.get(name, "as now")) for row in rows}
        longest = max(4, 44 // len(distinct))
        ticks = [(at, shortened(labels[value], longest)) for at, value in enumerate(distinct)]
        places = {row: float(distinct.index(value)) for row, value in values.items()}
        return Axis(-0.5, len(distinct) - 0.5, WIDTH, ticks[:_MOST_NAMED_VALUES]), places  # type: ignore[arg-type]
    if len(distinct) > _MOST_NAMED_VALUES:
        return Axis.fitting(distinct, WIDTH), values
    margin = float(np.diff(distinct).astype(float).min(initial=np.ptp(distinct) or 1)) / 2
    numbers = [(value, f"{value:g}") for value in distinct]
    return Axis(distinct[0] - margin, distinct[-1] + margin, WIDTH, numbers), values


def lengths(rounds: Counter[tuple[Any, ...]]) -> Plot:
    played, counts = [key for (key,) in rounds], list(rounds.values())
    longest = int(np.quantile(played, 0.99, weights=counts, method="inverted_cdf"))
    step = -(-(longest - min(played) + 1) // _MOST_BARS)
    edges = np.arange(min(played) - 0.5, longest + step, step)
    shares = np.histogram(played, edges, weights=counts)[0] / rounds.total()
    bars = list(zip(edges.tolist(), shares.tolist(), edges[1:].tolist(), strict=False))
    across, up = (
        Axis.fitting(edges.tolist(), WIDTH, is_whole=True),
        Axis.fitting([0, shares.max()], HEIGHT, "{:.0%}"),
    )
    return Plot(
        "Games by their rounds, but for the longest 1%",
        across,
        up,
        [Series("", "#7db6df", bars, "bars")],
    )


def scores(curves: dict[str, list[float]]) -> Iterator[Plot]:
    found = [score for curve in curves.values() for score in curve]
    if (rounds := max(map(len, curves.values()), default=0)) > 1 and min(found) < max(found):
        series = [
            Series(name, _COLOURS[number % len(_COLOURS)], list(enumerate(curve, 1)))
            for number, (name, curve) in enumerate(curves.items())
        ]
        across, up = Axis.fitting([1, rounds], WIDTH, is_whole=True), Axis.fitting(found, HEIGHT)
        yield Plot("Mean score of the games still going, by round", across, up, series)


def heat_maps(game: Game, heat: Counter[tuple[Any, ...]]) -> Iterator[dict[str, Any]]:
    from matplotlib import colormaps, colors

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
