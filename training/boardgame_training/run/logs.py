"""A run's metrics, as CSV, TensorBoard events and a picture."""

import csv
import io
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from boardgame_envs.arena.charts import plain_style
from boardgame_envs.support.errors import printable, shortened
from boardgame_training.run.columns import RATING, VERSUS, WIN_RATE, Row, opponent_in

_LINES: tuple[Any, ...] = ("-", "--", ":", "-.")
_MOST_NAMED = 12


def as_csv(log: Sequence[Row]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in log for key in row)))
    writer.writeheader()
    writer.writerows(log)
    return text.getvalue()


class EventFile:
    """Written by `flush`, where TensorBoard's own writer has a thread that hides a full disk."""

    def __init__(self, folder: Path, steps: int) -> None:
        self._path = folder / f"events.out.tfevents.{time.time():.6f}.{os.getpid()}"
        # This makes TensorBoard drop what was logged between the checkpoint and a crash.
        start = SessionLog(status=SessionLog.START)
        self._waiting = [
            Event(wall_time=time.time(), file_version="brain.Event:2"),
            Event(wall_time=time.time(), step=steps + 1, session_log=start),
        ]

    def add(self, row: Row) -> None:
        values = [Summary.Value(tag=key, simple_value=row[key]) for key in row if key != "steps"]
        summary = Summary(value=values)
        self._waiting.append(Event(wall_time=time.time(), step=int(row["steps"]), summary=summary))

    def flush(self) -> None:
        self._path.parent.mkdir(exist_ok=True)
        with open(self._path, "ab") as file:
            while self._waiting:
                RecordWriter(file).write(self._waiting.pop(0).SerializeToString())


def draw_learning_curve(log: Sequence[Row], title: str, metric: str) -> bytes:
    """As a PNG, with the rating beside it. `metric` is `WIN_RATE` or `MEAN_RETURN`."""
    picture = io.BytesIO()
    with plain_style():
        figure = Figure(figsize=(8, 4.5), layout="constrained")
        figure.suptitle(printable(title))
        is_rated = any(RATING in row for row in log)
        panels = figure.subplots(1, 1 + is_rated, squeeze=False)[0]
        if is_rated:
            _plot(panels[0], log, RATING, 1, color="black")
            panels[0].set(ylabel="Rating against earlier selves (Elo)")
        _plot_results(panels[-1], log, metric)
        for axes in panels:
            axes.set(xlabel="Million steps")
            axes.grid(alpha=0.3)
        figure.savefig(picture, format="png", dpi=120)
    return picture.getvalue()


def _plot_results(axes: Axes, log: Sequence[Row], metric: str) -> None:
    """A colour for each opponent, and a kind of line for each side while there are enough."""
    keys = list(dict.fromkeys(key for row in log for key in row if key.startswith(metric)))
    axes.set(ylabel="Mean return")
    if metric == WIN_RATE:
        axes.set(ylabel="Games won (%)", ylim=(-2, 102))
    else:
        keys = [key for key in keys if not opponent_in(key)]
    side_of = {key: key.removeprefix(metric).partition(VERSUS)[0] for key in keys}
    sides = list(dict.fromkeys(side_of.values()))
    opponents = list(dict.fromkeys(map(opponent_in, keys)))
    for key in keys:
        line = _LINES[sides.index(side_of[key]) if len(sides) <= len(_LINES) else 0]
        colour = f"C{opponents.index(opponent_in(key))}"
        _plot(axes, log, key, 100 if metric == WIN_RATE else 1, color=colour, linestyle=line)
    named = {
        f"against {shortened(name)}": Line2D([], [], color=f"C{number}")
        for number, name in enumerate(opponents[:_MOST_NAMED])
        if name
    }
    if 1 < len(sides) <= len(_LINES):
        for side, line in zip(sides, _LINES, strict=False):
            named[f"as {shortened(side)}"] = Line2D([], [], color="grey", linestyle=line)
    if named:
        axes.figure.legend(
            named.values(), named, loc="outside lower center", ncols=4, fontsize="small"
        )


def _plot(axes: Axes, log: Sequence[Row], key: str, unit: float, **style: Any) -> None:
    points = [(row["steps"] / 1e6, unit * row[key]) for row in log if key in row]
    axes.plot(*zip(*points, strict=True), marker=".", markersize=4, **style)
