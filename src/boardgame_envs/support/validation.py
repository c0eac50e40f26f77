"""The one validator: for options, for arguments and for the values in stored files."""

import math
import numbers
import sys
from collections.abc import Iterable
from typing import Any

import numpy as np

from boardgame_envs.support.errors import OptionError, brief, unknown

MAX_COUNT = 10_000


def whole_number(name: str, value: Any, low: int = 0, high: int | None = MAX_COUNT) -> int:
    """`value` as an int, if it is a whole number in range."""
    if type(value) is int and high is not None and low <= value <= high:
        return value  # The usual case, for which asking `numbers.Real` is slow.
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    in_range = is_number and low <= value < (float("inf") if high is None else high + 1)
    if not in_range or value != int(value):
        limits = f"of at least {low}" if high is None else f"from {low:,} to {high:,}"
        raise OptionError(f"{name} must be a whole number {limits}, not {brief(value)}")
    return int(value)


def real_number(name: str, value: Any, low: float, high: float) -> float:
    """`value` as a float, if it is a finite number in range."""
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high and abs(value) <= sys.float_info.max):
        limits = f"from {low} to {high}" if high < math.inf else f"of at least {low}"
        wanted = f"a number {limits}" if low > -math.inf or high < math.inf else "a number"
        raise OptionError(f"{name} must be {wanted}, not {brief(value)}")
    return float(value)


def check_seed(seed: object) -> int | None:
    return None if seed is None else whole_number("seed", seed, high=None)


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise OptionError(f"{name} must be True or False, not {brief(value)}")
    return bool(value)


def one_of(name: str, value: object, choices: Iterable[str]) -> str:
    choices = list(choices)
    if not isinstance(value, str) or value not in choices:
        raise OptionError(unknown(name, value, choices))
    return value


def at_most(name: str, value: float, limit_name: str, limit: float) -> None:
    if value > limit:
        raise OptionError(f"{name} ({value}) must not be above {limit_name} ({limit})")
