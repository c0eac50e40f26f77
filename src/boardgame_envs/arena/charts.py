"""Win rates as a chart, and any chart as a picture."""

import contextlib
import io
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from boardgame_envs.support.errors import shortened

DPI = 110
_MOST_BARS = 60


def win_rates(summaries: Sequence[dict[str, Any]], titles: Sequence[str] = ("",)) -> Figure:
    """A bar, with its interval, for each team of each match."""
    bars = [
        (
            (f"{shortened(title, 40)}: " if title else "")
            + f"{shortened(team['side'])} ({shortened(team['player'])})",
            number,
            team,
        )
        for title, summary in zip(titles, summaries, strict=True)
        for number, team in enumerate(summary["teams"])
    ][:_MOST_BARS]
    figure = Figure(figsize=(7, 0.8 + 0.3 * len(bars)), layout="constrained")
    axes = figure.subplots()
    for at, (_, number, team) in enumerate(bars):
        axes.barh(at, team["win_rate"], color=f"C{number}")
        axes.plot(team["interval"], (at, at), color="black", marker="|")
    # A dollar sign in a name must not start a formula.
    axes.set_yticks(range(len(bars)), [label for label, *_ in bars], parse_math=False)
    axes.set(xlim=(0, 1), ylim=(len(bars) - 0.5, -0.5), xlabel="Games won, with 95% intervals")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    return figure


@contextlib.contextmanager
def plain_style() -> Iterator[None]:
    """Names are text, and may have letters that the font lacks.

    A picture may be known for ours by its size, so a user's matplotlibrc must not crop it.
    """
    style: Any = {"savefig.bbox": "standard", "text.parse_math": False, "text.usetex": False}
    with rc_context(style), warnings.catch_warnings(action="ignore", category=UserWarning):
        yield


def as_png(figure: Figure) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=DPI)
    return picture.getvalue()
