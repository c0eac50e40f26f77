"""A ladder's cross-table, as a picture."""

import io
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from boardgame_envs.arena.charts import DPI
from boardgame_envs.support.errors import shortened

MAX_PLAYERS = 32
ANY_SIDE = "any"
"""Of a rating, where all sides are alike."""


def draw(results: dict[str, Any], title: str) -> Figure:
    cross = results["cross_table"]
    (rows, row_labels), (cols, col_labels) = (
        _ranked(results, cross[side]) for side in ("row_side", "column_side")
    )
    rates, draws = (
        np.array(cross[key], float)[np.ix_(rows, cols)] for key in ("win_rates", "draw_rates")
    )
    figure = Figure(figsize=_inches(len(rows)), layout="constrained")
    axes = figure.subplots()
    teams = len(results["matches"][0]["teams"])
    # Draws are shared, or a pair that always draws would look like a rout.
    scores = rates + draws / teams
    axes.imshow(scores, cmap="RdBu", vmin=0, vmax=1, aspect="auto")
    for (row, col), rate in np.ndenumerate(rates):
        if not np.isnan(rate):
            colour = "white" if abs(scores[row, col] - 0.5) > 0.3 else "black"
            axes.text(col, row + 0.03, f"{rate:.0%}", ha="center", va="bottom", color=colour)
            drawn = f"{draws[row, col]:.0%} drawn"
            axes.text(col, row + 0.1, drawn, ha="center", va="top", color=colour, size=7)
    # A dollar sign in a name or a title must not start a formula.
    axes.set_xticks(range(len(cols)), col_labels, rotation=35, ha="right", parse_math=False)
    axes.set_yticks(range(len(rows)), row_labels, parse_math=False)
    if cross["row_side"] != ANY_SIDE:
        axes.set_ylabel(f"As {shortened(cross['row_side'])}", parse_math=False)
        axes.set_xlabel(f"As {shortened(cross['column_side'])}", parse_math=False)
    figure.suptitle(f"{shortened(title)}\ngames won by the row's player (Elo)", parse_math=False)
    return figure


def is_cross_table(content: bytes) -> bool:
    """Whether a file is a picture of a cross-table: Matplotlib's, at one of our sizes."""
    try:
        picture = Image.open(io.BytesIO(content), formats=["PNG"])
    except (OSError, ValueError, Image.DecompressionBombError):
        return False
    sizes = DPI * np.array([_inches(players) for players in range(2, MAX_PLAYERS + 1)])
    return (
        str(picture.info.get("Software")).startswith("Matplotlib")
        and round(picture.info.get("dpi", [0])[0]) == DPI
        and bool((abs(sizes - picture.size) <= 1).all(axis=1).any())
    )


def _inches(players: int) -> tuple[float, float]:
    """`is_cross_table` knows the pictures of earlier versions by these."""
    return 3.4 + 0.75 * players, 2.4 + 0.55 * players


def _ranked(results: dict[str, Any], side: str) -> tuple[list[int], list[str]]:
    """The players' numbers and labels, strongest first."""
    ratings = [rating for rating in results["ratings"] if rating["side"] == side]
    numbers = [results["cross_table"]["players"].index(rating["player"]) for rating in ratings]
    return numbers, [f"{shortened(rating['player'])} ({rating['elo']:.0f})" for rating in ratings]
