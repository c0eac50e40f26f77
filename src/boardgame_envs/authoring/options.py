"""Reads options by their declarations, as values or as a person types them."""

import math
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, get_args, get_origin

import numpy as np

from boardgame_envs.authoring.fields import Declaration
from boardgame_envs.support.errors import OptionError, RulesError, brief, unknown
from boardgame_envs.support.validation import (
    MAX_COUNT,
    at_most,
    flag,
    one_of,
    real_number,
    whole_number,
)

_MAX_OPTION = 10**9
_TRUTH = dict.fromkeys(("true", "yes", "y", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "off", "0"), False
)


def read_options(declared: Mapping[str, Declaration], given: Mapping[str, Any]) -> dict[str, Any]:
    """Every option's value: as given, or from a preset, or else its default."""
    values = {name: option.default for name, option in declared.items()}
    given = {one_of("option", name, values): value for name, value in given.items()}
    for name, option in declared.items():
        if option.presets:
            preset = option.default if given.get(name) is None else given[name]
            given = {**option.presets[one_of(name, preset, option.presets)], **given, name: preset}
    values = {
        name: _read_option(name, _with_numeric_high(declared, name), v)
        for name, v in (values | given).items()
    }
    for name, option in declared.items():
        if isinstance(option.high, str):
            at_most(name, values[name], option.high, values[option.high])
        if isinstance(option.low, str):
            at_most(option.low, values[option.low], name, values[name])
    return values


def _with_numeric_high(declared: Mapping[str, Declaration], name: str) -> Declaration:
    """An option that is limited by another is also limited by that one's limit."""
    option = declared[name]
    for limit in (option.low, option.high):
        if isinstance(limit, str) and limit not in declared:
            raise RulesError(f"the limit of {name} is an {unknown('option', limit, declared)}")
    return (
        replace(option, high=declared[option.high].high) if isinstance(option.high, str) else option
    )


def choices_of(option: Declaration) -> tuple[str, ...]:
    literal = get_args(option.annotation) if get_origin(option.annotation) is Literal else ()
    choices = tuple(option.presets or literal)
    return choices if all(isinstance(choice, str) for choice in choices) else ()


def _read_option(name: str, option: Declaration, value: Any) -> Any:
    kind = option.annotation
    if option.load:
        return option.load(value)
    if choices := choices_of(option):
        return one_of(name, value, choices)
    if kind is bool:
        return flag(name, value)
    if kind is str:
        if not isinstance(value, str):
            raise OptionError(f"{name} must be text, not {brief(value)}")
        return value
    if kind in (int, float):
        return _read_number(name, option, kind, value)
    items = get_args(kind) if get_origin(kind) is tuple else ()
    if not items or not {*items} <= {int, float, ...}:
        raise RulesError(
            f"the option {name} must be annotated as int, float, bool, str, a Literal of strings "
            "or a tuple of numbers; write a constant in capitals, or as a ClassVar"
        )
    given = value.tolist() if isinstance(value, np.ndarray) else value
    is_list = isinstance(given, Sequence) and not isinstance(given, str | bytes)
    if not (
        is_list and (0 < len(given) <= MAX_COUNT if ... in items else len(given) == len(items))
    ):
        count = "a list of" if ... in items else len(items)
        raise OptionError(f"{name} must be {count} numbers, not {brief(value)}")
    kinds = items[:1] * len(given) if ... in items else items
    return tuple(
        _read_number(f"each number in {name}", option, *pair)
        for pair in zip(kinds, given, strict=True)
    )


def _read_number(name: str, option: Declaration, kind: type, value: Any) -> float:
    """With no `low`, an option cannot be negative unless its default is."""
    most = _MAX_OPTION if kind is int else math.inf
    low: Any = option.low
    high: Any = most if option.high is None or isinstance(option.high, str) else option.high
    if low is None or isinstance(low, str):
        low = -most if np.min(option.default) < 0 else 0
    if kind is int:
        return whole_number(name, value, low, high)
    number = real_number(name, value, low, high)
    # Weights such as (2, 2, 1) stay as they were written, if the default is written so too.
    is_whole = isinstance(option.default, tuple) and np.array(option.default).dtype.kind == "i"
    return int(value) if is_whole and isinstance(value, numbers.Integral) else number


def parse_typed(name: str, text: str, default: Any) -> Any:
    """Read an option from the command line, as the type of its default."""
    word = text.strip()
    if isinstance(default, bool):
        if word.lower() not in _TRUTH:
            raise OptionError(f"{name} must be true or false, not {brief(text)}")
        return _TRUTH[word.lower()]
    if isinstance(default, int | float):
        return _parse_number(name, word)
    if isinstance(default, tuple):
        parts = word.strip("()[]").replace(",", " ").replace(":", " ").split()
        return tuple(_parse_number(name, part) for part in parts)
    return text


def as_typed(value: Any) -> str:
    """The reverse of `parse_typed`."""
    if isinstance(value, tuple | list):
        return ",".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _parse_number(name: str, word: str) -> float:
    for kind in (int, float):
        try:
            return kind(word)
        except ValueError:
            continue
    raise OptionError(f"{name} must be a number, not {brief(word)}")
