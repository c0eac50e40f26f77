"""A ladder's cross-table, as a picture."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from boardgame_envs.arena.ladder import ANY_SIDE
from boardgame_envs.core.files import replacing

_LONGEST_NAME = 28


def draw_cross_table(path: Path, results: dict[str, Any], title: str) -> None:
    cross = results["cross_table"]
    (rows, row_labels), (cols, col_labels) = (
        _ranked(results, cross[side]) for side in ("row_side", "column_side")
    )
    rates = np.array(cross["win_rates"], float)[np.ix_(rows, cols)]
    figure = Figure(figsize=(3.4 + 0.75 * len(cols), 2.4 + 0.55 * len(rows)), layout="constrained")
    axes = figure.subplots()
    axes.imshow(rates, cmap="RdBu", vmin=0, vmax=1, aspect="auto")
    for (row, col), rate in np.ndenumerate(rates):
        if not np.isnan(rate):
            colour = "white" if abs(rate - 0.5) > 0.3 else "black"
            axes.text(col, row, f"{rate:.0%}", ha="center", va="center", color=colour)
    # A dollar sign in a name must not start a formula.
    axes.set_xticks(range(len(cols)), col_labels, rotation=35, ha="right", parse_math=False)
    axes.set_yticks(range(len(rows)), row_labels, parse_math=False)
    if cross["row_side"] != ANY_SIDE:
        axes.set(ylabel=f"As the {cross['row_side'].title()}")
        axes.set(xlabel=f"As the {cross['column_side'].title()}")
    figure.suptitle(f"{title}: games won by the row's player (Elo)")
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=110)


def _ranked(results: dict[str, Any], side: str) -> tuple[list[int], list[str]]:
    """The players' numbers and labels, strongest first."""
    ratings = [rating for rating in results["ratings"] if rating["side"] == side]
    numbers = [results["cross_table"]["players"].index(rating["player"]) for rating in ratings]
    return numbers, [f"{_shortened(rating['player'])} ({rating['elo']:.0f})" for rating in ratings]


def _shortened(name: str) -> str:
    name = name.encode(errors="backslashreplace").decode()
    return name if len(name) <= _LONGEST_NAME else "…" + name[1 - _LONGEST_NAME :]
