"""Compiles kernels once, and keeps the result on disk for as long as their source is unchanged.

Numba's own cache misses edits to the functions that a cached function calls. So rules are never
cached themselves. Only entry points are, under a name that holds a digest of all their sources.
"""

import functools
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])
Factory = Callable[[Any], Callable[..., Any]]
"""Takes a game's `kernels` module and returns a function that calls into it."""

_announced: set[str] = set()


def kernel(function: Function) -> Function:
    """Make a function callable from compiled code. From Python it stays plain Python.

    Kernels cannot allocate, which spares them all reference counting.
    """
    register_jitable(_nrt=False, error_model="numpy", fastmath=False)(function)
    return function


def inline_kernel(function: Function) -> Function:
    """A kernel small and hot enough that a call would cost more than its body."""
    register_jitable(_nrt=False, error_model="numpy", fastmath=False, forceinline=True)(function)
    return function


def math_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, so that they can use vector instructions."""
    flags = {"reassoc", "contract", "nsz"}
    register_jitable(_nrt=False, error_model="numpy", fastmath=flags)(function)
    return function


class Entry:
    """A way from Python into one game's compiled code. `call` compiles or loads it on first use."""

    def __init__(self, factory: Factory, kernels: ModuleType) -> None:
        self._factory = factory
        self._kernels = kernels
        self.call: Callable[..., Any] = self._first_call

    def _first_call(self, *args: Any) -> Any:
        function = self._factory(self._kernels)
        if not numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
            function = self._compile(function, args)
        self.call = function
        return function(*args)

    def _compile(self, function: Any, args: tuple[Any, ...]) -> Any:
        folders = (__file__, function.__code__.co_filename, str(self._kernels.__file__))
        sources = "".join(_digest(Path(file).parent) for file in folders)
        sources += str(numba.config.BOUNDSCHECK)  # type: ignore[attr-defined]
        digest = hashlib.sha256(sources.encode()).hexdigest()[:16]
        game = self._kernels.__name__.removesuffix(".kernels").rpartition(".")[2]
        function.__qualname__ = f"{self._factory.__name__}_{game}_{digest}"
        signature = tuple(numba.typeof(arg) for arg in args)
        jit = functools.partial(numba.njit, signature, nogil=True, error_model="numpy")
        with event.install_listener("numba:compile", _Announcer(game)):
            try:
                return jit(cache=True)(function)
            except (RuntimeError, OSError):  # The cache has nowhere to go, or no room.
                return jit(cache=False)(function)


@functools.cache
def entry(factory: Factory, kernels: ModuleType) -> Entry:
    return Entry(factory, kernels)


@functools.cache
def _digest(folder: Path) -> str:
    sources = b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))
    return hashlib.sha256(sources).hexdigest()


class _Announcer(event.Listener):
    """Explains the wait, which only a miss in the cache causes."""

    def __init__(self, game: str) -> None:
        self._game = game

    def on_start(self, _: object) -> None:
        if self._game not in _announced:
            _announced.add(self._game)
            message = f"Compiling {self._game} for this machine; later starts reuse the result."
            print(message, file=sys.stderr, flush=True)

    def on_end(self, _: object) -> None:
        pass
