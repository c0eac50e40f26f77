"""How every speed is measured."""

import statistics
import time
from collections.abc import Callable

WINDOW_SECONDS = 0.25
WINDOWS = 3


def rate(work: Callable[[], int]) -> float:
    """Items a second: the median of a few windows. `work` returns how many items it did."""
    work()
    rates = []
    for _ in range(WINDOWS):
        done, started = 0, time.perf_counter()
        while (seconds := time.perf_counter() - started) < WINDOW_SECONDS:
            done += work()
        rates.append(done / seconds)
    return statistics.median(rates)


def seconds_for(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
