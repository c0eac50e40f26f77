"""The learning curves of groups of runs, each with a band over its seeds."""

import io
import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter

from boardgame_envs.arena.charts import DPI, plain_style
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import shortened
from boardgame_training.comparison.groups import Group
from boardgame_training.run.checkpoint import Checkpoint
from boardgame_training.run.columns import strengths

_SOFTWARE = "boardgame compare"
_MOST_PANELS, _MOST_IN_A_ROW = 9, 3


def is_ours(content: bytes) -> bool:
    return f"Software\0{_SOFTWARE}".encode() in content[:200]


def draw(groups: Sequence[Group], by: str) -> bytes:
    """As a PNG, with a panel for each measure. `by` is `"seconds"` or `"steps"`."""
    curves = [[_curves_of(run, by) for run in group.runs.values()] for group in groups]
    titles = list(dict.fromkeys(title for runs in curves for run in runs for title in run))
    titles = titles[:_MOST_PANELS] or ["Nothing has been measured"]
    columns = 2 if len(titles) == 4 else min(len(titles), _MOST_IN_A_ROW)
    rows, picture = math.ceil(len(titles) / columns), io.BytesIO()
    with plain_style():
        figure = Figure(figsize=(max(7, 4.2 * columns), 1 + 3.2 * rows), layout="constrained")
        for place, title in enumerate(titles, 1):
            axes = figure.add_subplot(rows, columns, place)
            for number, runs in enumerate(curves):
                _plot(axes, [run[title] for run in runs if title in run], f"C{number}")
            axes.set_title(shortened(title, 48), fontsize="medium")
            axes.set_xlabel(f"{by.capitalize()} of training")
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
            axes.grid(alpha=0.3)
        game = next(iter(groups[0].runs.values())).weights.game
        figure.suptitle(f"{shortened(game.rules.title)}: the mean of the seeds, and their range")
        figure.legend(
            [Line2D([], [], color=f"C{number}") for number in range(len(groups))],
            [_label(group) for group in groups],
            loc="outside lower center",
            ncols=max(2, columns),
        )
        figure.savefig(picture, format="png", dpi=DPI, metadata={"Software": _SOFTWARE})
    return picture.getvalue()


def _label(group: Group) -> str:
    seeds = "1 seed" if len(group.runs) == 1 else f"{len(group.runs)} seeds"
    return f"{shortened(group.name)} ({seeds})"


def _curves_of(run: Checkpoint, by: str) -> dict[str, Array]:
    """Each of shape (2, points)."""
    points: dict[str, list[tuple[float, float]]] = {}
    for row in run.progress.log:
        for title, value in strengths(row).items():
            points.setdefault(title, []).append((row.get(by, 0), value))
    return {title: np.transpose(found) for title, found in points.items()}


def _plot(axes: Axes, curves: Sequence[Array], colour: str) -> None:
    """Seeds are measured at other moments, so each is drawn through the moments of all."""
    if not curves:
        return
    moments = np.unique(np.concatenate([x for x, _ in curves]))
    values = np.array([np.interp(moments, x, y, left=np.nan, right=np.nan) for x, y in curves])
    # Where some have ended, the mean of the rest would seem to jump.
    is_shared = ~np.isnan(values).any(axis=0)
    for own in values:
        axes.plot(moments, own, color=colour, linewidth=0.5, alpha=0.4, marker=".", markersize=1)
    moments, values = moments[is_shared], values[:, is_shared]
    axes.fill_between(moments, values.min(0), values.max(0), color=colour, alpha=0.2, linewidth=0)
    axes.plot(moments, values.mean(0), color=colour, marker="o" if len(moments) == 1 else "")
