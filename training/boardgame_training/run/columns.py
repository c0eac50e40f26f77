"""The names of a log's measures of strength, and those measures as curves."""

import statistics
from collections.abc import Mapping, Sequence

Row = Mapping[str, float]
WIN_RATE, MEAN_RETURN, RATING, VERSUS = "win_rate/", "mean_return/", "rating", "_vs_"


def opponent_in(key: str) -> str:
    """Empty for a lone team's own result, and for any other column."""
    return key.partition(VERSUS)[2] if key.startswith((WIN_RATE, MEAN_RETURN)) else ""


def latest(log: Sequence[Row], metric: str) -> dict[str, float]:
    """Of the last row, without the `metric` that their names begin with."""
    row = log[-1] if log else {}
    return {key.removeprefix(metric): row[key] for key in row if key.startswith(metric)}


def strengths(row: Row) -> dict[str, float]:
    """A row's measures by their titles, with win rates in percent and as a mean over the sides."""
    found = {"Rating against earlier selves (Elo)": [row[RATING]]} if RATING in row else {}
    for key, value in row.items():
        if key.startswith(WIN_RATE) and opponent_in(key):
            found.setdefault(f"Wins against {opponent_in(key)} (%)", []).append(100 * value)
        elif key.startswith(MEAN_RETURN) and not opponent_in(key):
            found["Mean return"] = [value]
    return {title: statistics.fmean(values) for title, values in found.items()}
