"""Intervals for win rates and for means."""

import math
from collections.abc import Sequence
from statistics import NormalDist, stdev

import scipy

_Z = NormalDist().inv_cdf(0.975)


def wilson_interval(wins: float, games: int) -> tuple[float, float]:
    """The 95% Wilson score interval."""
    if games == 0:
        return 0.0, 1.0
    centre = (wins + _Z**2 / 2) / (games + _Z**2)
    margin = _Z * math.sqrt(wins * (games - wins) / games + _Z**2 / 4) / (games + _Z**2)
    return (0.0 if wins == 0 else centre - margin, 1.0 if wins == games else centre + margin)


def margin_of_mean(values: Sequence[float]) -> float:
    """Half of the 95% interval, by Student's t. One value has no spread to go by, and gives 0."""
    if len(values) < 2:
        return 0.0
    t = float(scipy.special.stdtrit(len(values) - 1, 0.975))
    return t * stdev(values) / math.sqrt(len(values))
