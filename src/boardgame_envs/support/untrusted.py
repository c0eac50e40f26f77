"""Reads JSON that may be damaged or hostile, and says where it is wrong."""

import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NoReturn, TypeVar

from boardgame_envs.support.errors import FormatError, OptionError, brief, unknown
from boardgame_envs.support.files import decode
from boardgame_envs.support.validation import flag, one_of, real_number, whole_number

MAX_CONTAINERS = 100_000
MAX_VALUES = 2_500_000
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')

Value = TypeVar("Value")


class JsonValue:
    """A value of unknown type, and the path by which it was reached."""

    def __init__(self, value: Any, source: str, path: str = "") -> None:
        self.value = value
        self.source = source
        self.path = path

    def refuse(self, problem: str) -> NoReturn:
        raise FormatError(f"{self.source}: {self.path or 'it'} {problem}")

    def require(self, condition: Any, problem: str) -> None:
        if not condition:
            self.refuse(problem)

    def _expect(self, condition: bool, wanted: str) -> None:
        if not condition:
            self.refuse(f"must be {wanted}, not {brief(self.value)}")

    def _checked(self, check: Callable[..., Value], *limits: Any) -> Value:
        try:
            return check(self.path or "it", self.value, *limits)
        except OptionError as error:
            raise FormatError(f"{self.source}: {error}") from None

    @property
    def is_null(self) -> bool:
        return self.value is None

    def mapping(self) -> Mapping[str, Any]:
        self._expect(isinstance(self.value, Mapping), "an object")
        found: Mapping[str, Any] = self.value
        return found

    def __getitem__(self, key: str) -> "JsonValue":
        self.require(key in self.mapping(), f"lacks the key {key!r}")
        return self.get(key)

    def get(self, key: str) -> "JsonValue":
        path = f"{self.path}.{key}" if self.path else key
        return JsonValue(self.mapping().get(key), self.source, path)

    def allow_only(self, keys: Iterable[str]) -> None:
        known = list(keys)
        for key in self.mapping():
            if key not in known:
                self.refuse(f"has an {unknown('key', key, known)}")

    def sequence(self, fewest: int, most: int | None = None) -> list[Any]:
        most = fewest if most is None else most
        count = str(most) if fewest == most else f"{fewest} to {most:,}"
        fits = isinstance(self.value, list | tuple) and fewest <= len(self.value) <= most
        self._expect(fits, f"a list of {count} items")
        return list(self.value)

    def items(self, fewest: int, most: int | None = None) -> list["JsonValue"]:
        return [
            JsonValue(item, self.source, f"{self.path}[{index}]")
            for index, item in enumerate(self.sequence(fewest, most))
        ]

    def integer(self, low: int, high: int) -> int:
        return self._checked(whole_number, low, high)

    def number(self, low: float, high: float) -> float:
        return self._checked(real_number, low, high)

    def boolean(self) -> bool:
        return self._checked(flag)

    def text(self) -> str:
        self._expect(isinstance(self.value, str), "text")
        return str(self.value)

    def choice(self, names: Iterable[str]) -> int:
        """The index of this value among `names`."""
        known = list(names)
        return known.index(self._checked(one_of, known))

    def grid_index(self, rows: int, cols: int) -> int:
        """A `[row, col]` pair as `row * cols + col`."""
        row, col = self.items(2)
        return row.integer(0, rows - 1) * cols + col.integer(0, cols - 1)

    def check_format(self, newest: int) -> int:
        found = self["format"].integer(1, 2**31)
        if found > newest:
            self.refuse(
                f"has format {found}, newer than the {newest} that this version reads: "
                "upgrade boardgame-envs"
            )
        return found


def without_point(value: Any) -> Any:
    """Some programs that reformat JSON write 3 as 3.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def parse_json(data: bytes, source: str) -> JsonValue:
    text = decode(data, source)
    # Each container costs far more memory than its two characters.
    marks = _STRING.sub("", text, count=MAX_VALUES)
    if marks.count("[") + marks.count("{") > MAX_CONTAINERS:
        raise FormatError(f"{source}: more than {MAX_CONTAINERS:,} lists and objects")
    if marks.count(",") > MAX_VALUES:
        raise FormatError(f"{source}: more than {MAX_VALUES:,} values")
    try:
        value = json.loads(text, parse_constant=_finite, parse_float=_finite)
    except RecursionError:
        raise FormatError(f"{source}: the JSON is nested too deeply") from None
    except ValueError as error:
        raise FormatError(f"{source}: not valid JSON, or cut short: {error}") from None
    return JsonValue(value, source)


def _finite(text: str) -> float:
    value = float(text)
    if not math.isfinite(value):
        raise ValueError(f"{text[:20]} is not a finite number")
    return value
