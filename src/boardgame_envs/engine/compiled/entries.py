"""Entry points: the compiled loops that Python calls. Those of one package compile together."""

import importlib
import pkgutil
import sys
from collections.abc import Callable
from typing import Any, get_args

import numba
import numpy as np
from numba import _dynfunc, types  # type: ignore[attr-defined]
from numba.core.datamodel import models
from numba.extending import NativeValue, register_model, unbox

from boardgame_envs.engine.compiled import library
from boardgame_envs.engine.compiled.compiler import Compiler
from boardgame_envs.engine.compiled.kernel import kernel
from boardgame_envs.engine.compiled.sources import Sources

_NUMBERS = {int: types.int64, float: types.float64, bool: types.boolean, None: types.none}
_entries: dict[str, list["Entry"]] = {}


class _PythonList(types.Opaque):
    """Passed through as it is, for an entry that keeps the GIL to append to."""


PYTHON_LIST = _PythonList("python_list")
register_model(_PythonList)(models.OpaqueModel)
unbox(_PythonList)(lambda _type, items, _unboxer: NativeValue(items))


class Entry:
    """`call` checks its arguments against the annotations, and `unchecked` trusts its caller."""

    def __init__(self, function: Callable[..., Any], releases_gil: bool) -> None:
        self.function, self.releases_gil = kernel(function), releases_gil
        self.call: Callable[..., Any] = self._first_call
        self.unchecked: Callable[..., Any] = self._first_call
        self.is_loaded = False
        self._package = function.__module__.rpartition(".")[0]
        _entries.setdefault(self._package, []).append(self)

    def _first_call(self, *args: Any) -> Any:
        load_package(self._package)
        return self.call(*args)

    def signature(self) -> tuple[list[Any], Any]:
        *args, result = map(_type_of, self.function.__annotations__.values())
        return args, result

    def attach(self, address: int, code: library.Library) -> None:
        module, name = sys.modules[__name__], self.function.__name__
        raw = _dynfunc.make_function(module, name, "", address, code.environments[0], (code,))
        # Numba forgets a type's code unless something holds the type.
        self._arguments, _ = self.signature()
        checked = numba.njit(self.function)
        checked._insert([arg._code for arg in self._arguments], raw, False)
        checked._can_compile = False
        # Numba would take a list for one of its own, and check it against that.
        self.call = raw if PYTHON_LIST in self._arguments else checked
        self.unchecked, self.is_loaded = raw, True


def entry(function: Callable[..., Any]) -> Entry:
    """A loop long enough to be worth letting other threads run."""
    return Entry(function, releases_gil=True)


def quick_entry(function: Callable[..., Any]) -> Entry:
    """It keeps the GIL, so threads can share its scratch arrays."""
    return Entry(function, releases_gil=False)


def _type_of(annotation: Any) -> Any:
    if annotation == list[int]:
        return PYTHON_LIST
    if not get_args(annotation):
        return _NUMBERS[annotation]
    _, item, axes = get_args(annotation)
    return types.Array(numba.from_dtype(np.dtype(item)), axes, "C")


def load_package(package: str) -> None:
    for module in pkgutil.iter_modules(sys.modules[package].__path__):
        importlib.import_module(f"{package}.{module.name}")
    entries = sorted(_entries[package], key=lambda each: each.function.__name__)
    if all(each.is_loaded for each in entries):
        return
    if library.IS_PLAIN_PYTHON:
        for each in entries:
            each.call = each.unchecked = each.function
        return

    def exports(compiler: Compiler) -> list[str]:
        return [
            compiler.export(
                e.function, *e.signature(), to_python="nogil" if e.releases_gil else "gil"
            )
            for e in entries
        ]

    sources = Sources([(e.function, e.releases_gil, str(e.signature())) for e in entries])
    code = library.load(
        f"{package.split('.')[-2].removeprefix('boardgame_')}-loops", sources, exports
    )
    for each, address in zip(entries, code.addresses, strict=True):
        each.attach(address, code)


def load_all() -> None:
    """Of every package that has been imported."""
    for package in list(_entries):
        load_package(package)
