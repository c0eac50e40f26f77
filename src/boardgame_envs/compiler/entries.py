"""Entry points: the compiled loops that Python calls. Those of one package compile together."""

import atexit
import contextlib
import functools
import importlib
import os
import pkgutil
import subprocess
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, get_args

import numba
import numpy as np
from llvmlite.ir import IRBuilder, Value
from numba import _dynfunc, types
from numba.core.base import BaseContext
from numba.core.datamodel import models
from numba.core.typing.templates import Signature
from numba.extending import NativeValue, intrinsic, register_model, unbox

from boardgame_envs.authoring.kernel import compiled_as, kernel
from boardgame_envs.compiler import library
from boardgame_envs.compiler.driver import Compiler
from boardgame_envs.compiler.sources import Sources

_NUMBERS = {int: types.int64, float: types.float64, bool: types.boolean, None: types.none}
_entries: dict[str, list["Entry"]] = {}
_helpers: dict[str, "subprocess.Popen[bytes] | None"] = {}


class _PythonList(types.Opaque):
    """Passed through as it is, for an entry that keeps the GIL to append to."""


_PYTHON_LIST = _PythonList("python_list")
register_model(_PythonList)(models.OpaqueModel)
unbox(_PythonList)(lambda _type, items, _unboxer: NativeValue(items))


@intrinsic
def _append(_context: Any, _items: Any, _number: Any) -> Any:
    def build(context: BaseContext, builder: IRBuilder, _: Signature, args: list[Value]) -> None:
        python = context.get_python_api(builder)
        number = python.long_from_longlong(args[1])
        python.list_append(args[0], number)
        python.decref(number)

    return types.void(_PYTHON_LIST, types.int64), build


@compiled_as(_append)
def append(items: list[int], number: int) -> None:
    """To a Python list, which is quicker than Python making one from an array."""
    items.append(int(number))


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

    def signature(self) -> Signature:
        *args, result = map(_type_of, self.function.__annotations__.values())
        return Signature(result, tuple(args), None)

    def attach(self, address: int, code: library.Library) -> None:
        module, name = sys.modules[__name__], self.function.__name__
        raw = _dynfunc.make_function(module, name, "", address, code.environments[0], (code,))
        signature = self.signature()
        # Numba would take a list for one of its own, and check it against that.
        if _PYTHON_LIST in signature.args:
            self.call = raw
        else:
            checked = numba.njit(self.function)
            checked.add_overload(
                SimpleNamespace(signature=signature, entry_point=raw, objectmode=False)
            )
            checked.disable_compile()
            self.call = checked
        self.unchecked, self.is_loaded = raw, True


def entry(function: Callable[..., Any]) -> Entry:
    """A loop long enough to be worth letting other threads run."""
    return Entry(function, releases_gil=True)


def quick_entry(function: Callable[..., Any]) -> Entry:
    """It keeps the GIL, so threads can share its scratch arrays."""
    return Entry(function, releases_gil=False)


def _type_of(annotation: Any) -> types.Type:
    if annotation == list[int]:
        return _PYTHON_LIST
    if not get_args(annotation):
        return _NUMBERS[annotation]
    _, item, axes = get_args(annotation)
    return types.Array(numba.from_dtype(np.dtype(item)), axes, "C")


@functools.cache
def _contents(package: str) -> tuple[str, list[Entry], Sources]:
    """A package's label, its entry points, and all that they use."""
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
        importlib.import_module(f"{package}.{module.name}")
    entries = sorted(_entries[package], key=lambda each: each.function.__name__)
    sources = Sources([(e.function, e.releases_gil, str(e.signature())) for e in entries])
    return f"{package.split('.')[-2].removeprefix('boardgame_')}-loops", entries, sources


def compile_ahead(package: str) -> None:
    """Have a second core compile a package into the cache, while this process does other work."""
    if package in _helpers or library.IS_PLAIN_PYTHON or getattr(sys, "frozen", False):
        return
    is_busy = any(helper and helper.poll() is None for helper in _helpers.values())
    _helpers[package] = None
    label, _, sources = _contents(package)
    if is_busy or (os.cpu_count() or 1) < 2 or library.is_cached(label, sources):
        return
    code = f"from {__name__} import load_package; load_package({package!r})"
    paths = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    # If it fails, or can write nowhere, `load_package` compiles for itself.
    with contextlib.suppress(OSError):
        helper = _helpers[package] = subprocess.Popen(
            [sys.executable, "-P", "-c", code],
            env=os.environ | paths,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        atexit.register(helper.wait)
        atexit.register(helper.kill)


def load_package(package: str) -> None:
    label, entries, sources = _contents(package)
    if all(each.is_loaded for each in entries):
        return
    if library.IS_PLAIN_PYTHON:
        for each in entries:
            each.call = each.unchecked = each.function
        return
    if (helper := _helpers.get(package)) and helper.poll() is None:
        library.announce(label)
        helper.wait()

    def exports(compiler: Compiler) -> list[str]:
        return [compiler.export_entry(e.function, e.signature(), e.releases_gil) for e in entries]

    code = library.load(label, sources, exports)
    for each, address in zip(entries, code.addresses, strict=True):
        each.attach(address, code)


def imported_packages() -> list[str]:
    """The last imported first, since those take the longest to compile."""
    return list(reversed(_entries))
