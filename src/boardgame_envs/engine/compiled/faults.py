"""Turns an error in a game's machine code into a `RulesError` that names the author's line.

Machine code knows a function by its number, and a line by its distance from the function's first,
so that cached code stays true when the function moves within its file.
"""

import ctypes
import linecache
import pickle
import threading
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

from llvmlite import binding as llvm  # type: ignore[import-untyped]

from boardgame_envs.engine.errors import RulesError

SEE_CHECK_GAME = "; bg.check_game finds the position"

functions: dict[str, Sequence[FunctionType]] = {}
"""By the name of their library, as they were last defined."""
listeners: dict[int, Callable[[FunctionType, int, str, float], None]] = {}
"""By thread: whoever follows a traced build. It is told the line, a name and its new value."""
_latest = threading.local()


class Fault(RulesError):
    """What machine code raises, once it has reported the place."""

    def __init__(self, message: str | None = None) -> None:
        super().__init__(message or getattr(_latest, "message", "the rules raised an error"))


class _Pickled(ctypes.Structure):
    """The start of Numba's record of an exception."""

    _fields_ = (("data", ctypes.c_void_p), ("size", ctypes.c_int32))


def place_of(function: FunctionType, line: int) -> str:
    return f"{function.__code__.co_filename}, line {line}"


def source_of(function: FunctionType, line: int) -> str:
    source = linecache.getline(function.__code__.co_filename, line).strip()
    return f"\n    in: {source}" if source else ""


def describe(kind: type, detail: str) -> str:
    name = "an index out of range" if issubclass(kind, IndexError) else kind.__name__
    return f"{name} ({detail})" if detail else name


@ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_int64, ctypes.c_int64, ctypes.POINTER(_Pickled))
def _report_fault(library: bytes, number: int, distance: int, raised: Any) -> None:
    kind, args, _ = pickle.loads(ctypes.string_at(raised[0].data, raised[0].size))
    if kind is Fault:  # A function that this one called has reported it.
        return
    function = functions[library.decode()][number]
    line = function.__code__.co_firstlineno + distance
    # A message that is worked out as the game runs has gaps here, which are None.
    detail = ", ".join(str(arg) for arg in args or () if arg is not None)
    _latest.message = (
        f"{place_of(function, line)}: {function.__qualname__} raises "
        f"{describe(kind or RuntimeError, detail)}{SEE_CHECK_GAME}{source_of(function, line)}"
    )


@ctypes.CFUNCTYPE(
    None, ctypes.c_char_p, ctypes.c_int64, ctypes.c_int64, ctypes.c_char_p, ctypes.c_double
)
def _report_value(library: bytes, number: int, distance: int, name: bytes, value: float) -> None:
    function = functions[library.decode()][number]
    line = function.__code__.co_firstlineno + distance
    listeners[threading.get_ident()](function, line, name.decode(), value)


def _offer(symbol: str, address: Any) -> str:
    llvm.add_symbol(symbol, ctypes.cast(address, ctypes.c_void_p).value)
    return symbol


REPORT_FAULT = _offer("boardgame_report_fault", _report_fault)
REPORT_VALUE = _offer("boardgame_report_value", _report_value)

# Python's own thread-local storage needs no GIL. It holds how deep the rules have recursed.
_allocate_key = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_tss_alloc", ctypes.pythonapi))
_depth_key = ctypes.c_void_p(_allocate_key())
ctypes.pythonapi.PyThread_tss_create(_depth_key)
DEPTH_KEY = _offer("boardgame_depth_key", _depth_key)
