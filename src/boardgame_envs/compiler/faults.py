"""Errors in a game's rules, as they compile or run, become `RulesError`s that name the line.

Machine code knows a function by its number, and a line by its distance from the function's first,
so that cached code stays true when the function moves within its file.
"""

import ctypes
import linecache
import os
import pickle
import re
import threading
from collections.abc import Callable, Sequence
from types import FunctionType

from llvmlite import binding as llvm

from boardgame_envs.support.errors import RulesError

SEE_CHECK_GAME = "; bg.check_game finds the position"
_LINE_BITS = 16
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_NOISE = re.compile(r"Failed in nopython|During:|File \"|Pass |\s*$")
_REWORDINGS = {
    r".*yield in a closure": "a generator expression does not compile: write a loop, or a [list]",
    r"Untyped global name 'super'": "super() does not compile: write Base.method(self, ...)",
    r"Untyped global name '(\w+)'.*class 'function'": r"mark \1 with @bg.kernel",
    r"Unknown attribute '(\w+)' of type Module.*": r"\1 is not there, or lacks @bg.kernel",
    r"Untyped global name '(\w+)'.*class '([\w.]+)'": r"compiled code cannot use \1, a \2",
    r"No implementation of function.*?>>> ([^\n]+)": r"Numba has no \1",
    r"No conversion from (\S+) to (\S+) for '\$.*return": r"it returns \1, but is declared as \2",
}
_LONGEST = 200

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


def explain(function: FunctionType, error: Exception) -> RulesError:
    """Boil Numba's pages down to the line at fault and the reason."""
    text, code = _COLOUR.sub("", str(error)), function.__code__
    lines = [line.strip() for line in text.splitlines() if not _NOISE.match(line)]
    reason = lines[0] if lines else type(error).__name__
    for pattern, wording in _REWORDINGS.items():
        if found := re.match(pattern, "\n".join(lines), re.DOTALL):
            reason = found.expand(wording)
            break
    file = re.escape(os.path.basename(code.co_filename))
    place = re.search(rf'{file}(?:", line | \()(\d+)|Raised from .*{file}:(\d+)', text)
    number = int(place[1] or place[2]) if place else code.co_firstlineno
    return refusal(function, number, reason[:_LONGEST])


def refusal(function: FunctionType, line: int, reason: str) -> RulesError:
    return RulesError(
        f"{place_of(function, line)}: {function.__qualname__} cannot be compiled: {reason}"
        + source_of(function, line)
    )


def place_code(number: int, distance: int) -> int:
    """A line as one number, which is above any status of Numba's own."""
    return (number + 1) << _LINE_BITS | distance % 2**_LINE_BITS


def _find(library: bytes, place: int) -> tuple[FunctionType, int]:
    number, distance = divmod(place, 2**_LINE_BITS)
    function = functions[library.decode()][number - 1]
    return function, function.__code__.co_firstlineno + distance


def _report_fault(library: bytes, place: int, raised: int) -> None:
    pickled = _Pickled.from_address(raised)
    kind, args, _ = pickle.loads(ctypes.string_at(pickled.data, pickled.size))
    function, line = _find(library, place)
    # A message that is worked out as the game runs has gaps here, which are None.
    detail = ", ".join(str(arg) for arg in args or () if arg is not None)
    _latest.message = (
        f"{place_of(function, line)}: {function.__qualname__} raises "
        f"{describe(kind or RuntimeError, detail)}{SEE_CHECK_GAME}{source_of(function, line)}"
    )


def _report_value(library: bytes, place: int, name: bytes, value: float) -> None:
    listeners[threading.get_ident()](*_find(library, place), name.decode(), value)


def _offer(symbol: str, address: "ctypes._CFunctionType | ctypes.c_void_p") -> str:
    llvm.add_symbol(symbol, ctypes.cast(address, ctypes.c_void_p).value)
    return symbol


_PLACE = (ctypes.c_char_p, ctypes.c_int32)
# Machine code has only their addresses, so these names keep them alive.
_on_fault = ctypes.CFUNCTYPE(None, *_PLACE, ctypes.c_void_p)(_report_fault)
_on_value = ctypes.CFUNCTYPE(None, *_PLACE, ctypes.c_char_p, ctypes.c_double)(_report_value)
REPORT_FAULT = _offer("boardgame_report_fault", _on_fault)
REPORT_VALUE = _offer("boardgame_report_value", _on_value)

# Python's own thread-local storage needs no GIL. It holds how deep the rules have recursed.
_allocate_key = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_tss_alloc", ctypes.pythonapi))
_depth_key = ctypes.c_void_p(_allocate_key())
ctypes.pythonapi.PyThread_tss_create(_depth_key)
DEPTH_KEY = _offer("boardgame_depth_key", _depth_key)
