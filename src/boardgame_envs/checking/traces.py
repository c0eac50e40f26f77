"""Finds the line where compiled code and plain Python first part, by following both.

A trace has the values that each variable, each result and each word of the position went through.
"""

import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Container
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple

import numpy as np

from boardgame_envs.compiler import faults
from boardgame_envs.compiler.lowering import RESULT
from boardgame_envs.support.arrays import Array


class Change(NamedTuple):
    time: int
    code: CodeType
    line: int
    value: float


class Trace:
    def __init__(self, data: Array) -> None:
        self.changes: dict[tuple[CodeType, str] | int, list[Change]] = defaultdict(list)
        self._words = data.view(np.int64)
        self._known, self._time = self._words.copy(), 0

    def note(self, code: CodeType, line: int, name: str = "", value: float = 0) -> None:
        """Once a line has given `name` a value, or may have changed the position."""
        self._time += 1
        if name:
            self._add((code, name), Change(self._time, code, line, float(value)))
        for word in np.flatnonzero(self._words != self._known).tolist():
            self._known[word] = value = int(self._words[word])
            self._add(word, Change(self._time, code, line, value))

    def _add(self, key: tuple[CodeType, str] | int, change: Change) -> None:
        changes = self.changes[key]
        # Python shows only where a line has left things, and not how it got there.
        if changes and isinstance(key, int) and changes[-1][1:3] == change[1:3]:
            changes.pop()
        if not changes or changes[-1].value != change.value:
            changes.append(change)


def of_compiled(run: Callable[[Array], object], data: Array) -> Trace:
    """`run` must call a traced build."""
    trace = Trace(data)

    def note(function: FunctionType, line: int, name: str, value: float) -> None:
        trace.note(function.__code__, line, name, value)

    faults.listeners[threading.get_ident()] = note
    try:
        run(data)
    finally:
        del faults.listeners[threading.get_ident()]
    return trace


def of_python(run: Callable[[Array], object], data: Array, followed: Container[CodeType]) -> Trace:
    trace = Trace(data)

    def enter(frame: FrameType, _event: str, _result: Any) -> Any:
        code, line = frame.f_code, 0

        def step(frame: FrameType, event: str, result: Any) -> Any:
            nonlocal line
            values = dict(frame.f_locals) | ({RESULT: result} if event == "return" else {})
            for name, value in values.items():
                if isinstance(value, int | float | np.number | np.bool_):
                    trace.note(code, line or code.co_firstlineno, name, float(value))
            trace.note(code, line)
            line = frame.f_lineno
            return step

        return step if code in followed else None

    before = sys.gettrace()
    sys.settrace(enter)
    try:
        run(data)
    finally:
        sys.settrace(before)
    return trace


def first_parting(compiled: Trace, python: Trace) -> str | None:
    """In words. Where a branch differs, this is the first line whose effect shows it."""
    partings = []
    for key, ours in compiled.changes.items():
        theirs = python.changes.get(key, [])
        for change, other in zip(ours, theirs, strict=False):
            if _differ(key, change.value, other.value):
                is_named = not isinstance(key, int) and change[1:3] == other[1:3]
                values = f"{change.value:g} against {other.value:g}"
                partings.append((change, f", where {key[1]} is {values}" if is_named else ""))  # type: ignore[index]
                break
        else:
            if isinstance(key, int) and len(ours) > len(theirs):
                partings.append((ours[len(theirs)], ""))
    if not partings:
        missed = (c[-1] for key, c in python.changes.items() if key not in compiled.changes)
        partings = [(change, "") for change in missed if isinstance(change.value, int)]
    if not partings:
        return None
    change, detail = min(partings, key=lambda parting: parting[0].time)
    return f"They first part at {change.code.co_filename}, line {change.line}{detail}"


def _differ(key: object, first: float, second: float) -> bool:
    if isinstance(key, int):
        return first != second
    return not np.isclose(first, second, rtol=1e-6, atol=0, equal_nan=True)
