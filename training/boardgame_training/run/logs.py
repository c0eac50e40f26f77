"""A run's metrics, as CSV, TensorBoard events and a picture."""

import csv
import io
import os
import time
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from boardgame_envs.support.errors import printable

Row = Mapping[str, float]
WIN_RATE, MEAN_RETURN = "win_rate/", "mean_return/"
_MOST_LABELS_INSIDE = 4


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
    """As a PNG. `metric` is `WIN_RATE` or `MEAN_RETURN`."""
    picture, unit = io.BytesIO(), 100 if metric == WIN_RATE else 1
    # The size is how the picture is known for ours, so a user's matplotlibrc must not crop it.
    # A game's names are text, and may have letters that the font lacks.
    style: Any = {"savefig.bbox": "standard", "text.parse_math": False, "text.usetex": False}
    with rc_context(style), warnings.catch_warnings(action="ignore", category=UserWarning):
        figure = Figure(figsize=(8, 4.5), layout="constrained")
        axes = figure.subplots()
        keys = list(dict.fromkeys(key for row in log for key in row if key.startswith(metric)))
        has_greedy = any(key.endswith("_vs_greedy") for key in keys)
        for key in keys:
            points = [(row["steps"] / 1e6, unit * row[key]) for row in log if key in row]
            line = ":" if has_greedy and key.endswith("_vs_random") else "-"
            axes.plot(*zip(*points, strict=True), line, marker=".")
        axes.set(title=printable(title), xlabel="Million steps", ylabel="Mean return")
        if metric == WIN_RATE:
            axes.set(ylabel="Games won (%)", ylim=(-2, 102))
        axes.grid(alpha=0.3)
        labels = [printable(key.removeprefix(metric)).replace("_vs_", " against ") for key in keys]
        if len(keys) <= _MOST_LABELS_INSIDE:
            axes.legend(axes.lines, labels, loc="lower right")
        else:
            figure.legend(axes.lines, labels, loc="outside right upper", fontsize="xx-small")
        figure.savefig(picture, format="png", dpi=120)
    return picture.getvalue()
