"""A review as a chart: how each team's prospects moved, with the costliest mistakes marked."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import OptionError
from boardgame_envs.support.files import StrPath, as_path, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ENDINGS = (".png", ".svg", ".pdf")


class Mark(NamedTuple):
    """A numbered badge on a team's line."""

    move: int
    team: int
    label: str


def chart_path(path: StrPath) -> Path:
    path = as_path(path)
    if path.suffix.lower() not in _ENDINGS:
        raise OptionError(f"a chart's name must end in {' or '.join(_ENDINGS)}, not {path.name!r}")
    return path


def save(figure: "Figure", path: StrPath) -> None:
    with replacing(chart_path(path)) as scratch:
        figure.savefig(scratch, dpi=110)


def draw(
    curve: Array,
    labels: Sequence[str],
    marks: Sequence[Mark],
    *,
    title: str,
    measure: str,
    is_percentage: bool,
) -> "Figure":
    """`curve` has a column for each team, and `labels` a line of the legend."""
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    figure = Figure(figsize=(8, 3.9 + 0.2 * max(len(marks), len(labels))), layout="constrained")
    axes = figure.subplots()
    lines = axes.plot(curve, linewidth=2)
    for rank, (at, team, _) in enumerate(marks, 1):
        badge = {"boxstyle": "circle", "facecolor": lines[team].get_color(), "edgecolor": "white"}
        axes.text(at, curve[at, team], str(rank), c="white", ha="center", va="center", bbox=badge)
        lines.append(Line2D([], [], color=badge["facecolor"], marker=f"${rank}$", linestyle=""))
    axes.set(xlabel="Moves played", ylabel=measure.capitalize())
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if is_percentage:
        axes.set_ylim(-0.05, 1.05)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    # A dollar sign in a name must not start a formula.
    axes.set_title(title, parse_math=False)
    texts = [*labels, *(mark.label for mark in marks)]
    legend = figure.legend(lines, texts, loc="outside lower center", frameon=False, fontsize=9)
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure
