"""Follows code to every function and constant that it uses, so that an edit to any is noticed.

What this cannot see into, such as an object or a ufunc of the author's, the compiler refuses.
"""

import ast
import dataclasses
import enum
import functools
import hashlib
import inspect
import site
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from boardgame_envs.authoring.layout import Layout, signature_of
from boardgame_envs.authoring.seats import EVERYONE

_LIBRARIES = {"numpy", "numba", "llvmlite", "scipy"}
_OURS = __name__.partition(".")[0] + "."
_MARKS = {"is_kernel", "is_unchecked"}
_ATOMS = (
    type(None),
    int,
    float,
    complex,
    str,
    bytes,
    np.generic,
    np.dtype,
    range,
    slice,
    enum.Enum,
)


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from codes_in(inner)


@functools.lru_cache(maxsize=4096)
def names_in(code: CodeType) -> tuple[str, ...]:
    """Of globals and of attributes."""
    names = [name for part in codes_in(code) for name in part.co_names]
    if {"getattr", "hasattr"}.intersection(names):
        names += [text for part in codes_in(code) for text in part.co_consts if type(text) is str]
    return tuple(dict.fromkeys(names))


def globals_of(function: FunctionType) -> dict[str, Any]:
    scope = function.__globals__
    return {name: scope[name] for name in names_in(function.__code__) if name in scope}


def _module_of(value: Any) -> str:
    if isinstance(value, ModuleType):
        return value.__name__
    owner = getattr(value, "__self__", value)
    return str(getattr(value, "__module__", None) or type(owner).__module__)


def is_library(value: Any) -> bool:
    """Whether it comes with Python, NumPy or Numba, and so changes only with their versions."""
    module = _module_of(value)
    # A user's own `numbers.py` or `random.py` is not the standard one.
    file = getattr(sys.modules.get(module), "__file__", None) or sys.base_prefix
    is_installed = file.startswith((sys.prefix, sys.base_prefix))
    package = module.partition(".")[0]
    return package in _LIBRARIES or (package in sys.stdlib_module_names and is_installed)


def is_ours(value: Any) -> bool:
    return f"{_module_of(value)}.".startswith(_OURS)


def is_engine(value: Any) -> bool:
    """As against a game, ours or anyone's."""
    return is_ours(value) and not _module_of(value).startswith(f"{_OURS}games")


def is_namespace(value: Any) -> bool:
    """A module or class of the user's, which code reaches into for constants and functions."""
    if isinstance(value, type) and issubclass(value, enum.Enum | tuple | BaseException):
        return False
    return isinstance(value, ModuleType | type) and not is_library(value)


def is_data(value: Any) -> bool:
    """Whether a digest sees all of it, leaving aside what is in a tuple."""
    return isinstance(value, (*_ATOMS, np.ndarray, type))


def python_of(value: Any) -> FunctionType | None:
    """The function under `numba.njit`, which is compiled as any kernel is."""
    return value.py_func if hasattr(type(value), "recompile") and not is_library(value) else None


def attributes_of(namespace: Any, names: Iterable[str]) -> dict[str, Any]:
    if namespace is sys.modules[_OURS[:-1]]:
        # It loads a public name when asked, and what was asked for so far must make no difference.
        # Compiled code can use only its constants and classes.
        names = [name for name in names if name[:1].isupper() or name not in namespace.__all__]
        return {name: getattr(namespace, name) for name in names if hasattr(namespace, name)}
    scopes = reversed(namespace.__mro__[:-1]) if isinstance(namespace, type) else [namespace]
    found = {name: vars(scope)[name] for scope in scopes for name in names if name in vars(scope)}
    return {
        name: getattr(v, "__func__", v) if isinstance(v, staticmethod) else v
        for name, v in found.items()
    }


@functools.cache
def source_digest(module: str) -> str:
    try:
        return hashlib.sha256(inspect.getsource(sys.modules[module]).encode()).hexdigest()
    except (KeyError, OSError, TypeError):  # Typed at a prompt, or frozen.
        return ""


class Sources:
    """All that `roots` use. Any name in their code is looked for on `classes` too."""

    def __init__(self, roots: Iterable[Any], classes: Iterable[type] = ()) -> None:
        self.names: dict[str, None] = {}
        self.functions: dict[FunctionType, int] = {}
        self._hash = hashlib.sha256()
        self._searched: dict[Any, int] = dict.fromkeys(classes, 0)
        """For each module and class, how many of the names it has been asked for."""
        self.add(list(roots))
        while behind := [each for each, count in self._searched.items() if count < len(self.names)]:
            for namespace in behind:
                names = list(self.names)[self._searched[namespace] :]
                self._searched[namespace] = len(self.names)
                self.add(self._attributes(namespace, names))

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()

    def _note(self, *facts: object) -> None:
        self._hash.update(repr(facts).encode())

    def _attributes(self, namespace: Any, names: list[str]) -> dict[str, Any]:
        return attributes_of(namespace, names)

    def add(self, value: Any, within: tuple[Any, ...] = ()) -> None:
        if isinstance(value, _ATOMS):
            self._note(
                value.item() if isinstance(value, np.generic) else value, type(value).__name__
            )
        elif any(value is outer for outer in within):
            self._note("again")
        elif isinstance(value, tuple | list) and {*map(type, value)} <= {int, float, str}:
            self._note(value)
        elif isinstance(value, tuple | list | dict):
            self._note(type(value).__name__, len(value), getattr(value, "_fields", ()))
            for item in value.items() if isinstance(value, dict) else value:
                self.add(item, (*within, value))
        elif isinstance(value, set | frozenset):
            self._note(sorted(map(repr, value)))
        elif isinstance(value, np.ndarray):
            self._note(value.dtype, value.shape)
            self._hash.update(b"" if value.dtype.hasobject else value.tobytes())
        elif isinstance(value, Layout):
            self._note(signature_of(value))
        elif isinstance(value, CodeType):
            self._note(value.co_code, value.co_names, value.co_varnames, value.co_exceptiontable)
            self._note(value.co_argcount, value.co_kwonlyargcount)
            self.add(value.co_consts)
        elif isinstance(value, property | functools.cached_property):
            self.add(value.fget if isinstance(value, property) else value.func)
        elif function := python_of(value):
            self.add(["njit", function])
        elif isinstance(value, FunctionType) and not is_library(value):
            self._add_function(value)
        elif isinstance(value, enum.EnumType):
            self._note(list(value.__members__.items()))
        elif is_namespace(value):
            self._searched.setdefault(value, 0)
            self._note("namespace", list(self._searched).index(value))
        else:
            self._add_object(value, (*within, value))

    def _add_object(self, value: Any, within: tuple[Any, ...]) -> None:
        origin = _module_of(value) if is_library(value) else type(value).__name__
        self._note(origin, getattr(value, "__name__", None))
        self.add([getattr(value, name, None) for name in ("_fields", "_field_defaults")], within)

    def _add_function(self, function: FunctionType) -> None:
        if function in self.functions:
            return self._note(self.functions[function])
        self.functions[function] = len(self.functions)
        self.names |= dict.fromkeys(names_in(function.__code__))
        self._add_code(function)
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        defaults = [function.__defaults__, function.__kwdefaults__]
        return self.add([defaults, cells, globals_of(function)])

    def _add_code(self, function: FunctionType) -> None:
        if "intrinsic" in vars(function):  # That is the code that runs.
            self._note(source_digest(function.__module__))
        hints = (getattr(hint, "__name__", hint) for hint in function.__annotations__.values())
        self._note(
            [hint for hint in hints if isinstance(hint, str)],
            sorted(_MARKS & vars(function).keys()),
        )
        first_line = function.__code__.co_firstlineno
        self.add([function.__code__, is_ours(function)])
        for code in codes_in(function.__code__):  # Errors name their lines.
            self._note([(start, line and line - first_line) for start, _, line in code.co_lines()])


class AuthorsSources(Sources):
    """Only what an author wrote, whatever the version of Python or of this package.

    Comments, docstrings, annotations and spacing do not count.
    """

    def __init__(self, roots: Iterable[Any], classes: Sequence[type]) -> None:
        bases = (base for owner in classes for base in owner.__mro__)
        self._packages = {base.__module__.partition(".")[0] for base in bases}
        super().__init__(roots, classes)

    def _is_theirs(self, value: Any) -> bool:
        """Not of a library that the game merely uses."""
        if is_ours(value) or is_library(value):
            return False
        module = _module_of(value)
        file = getattr(sys.modules.get(module), "__file__", None) or ""
        is_installed = file.startswith((*site.getsitepackages(), site.getusersitepackages()))
        return not is_installed or module.partition(".")[0] in self._packages

    def _attributes(self, namespace: Any, names: list[str]) -> dict[str, Any]:
        scopes = namespace.__mro__ if isinstance(namespace, type) else [namespace]
        theirs = {name for scope in scopes if self._is_theirs(scope) for name in vars(scope)}
        return attributes_of(namespace, sorted(theirs.intersection(names)))

    def _add_object(self, value: Any, within: tuple[Any, ...]) -> None:
        if dataclasses.is_dataclass(value) and is_ours(value):  # A field, or an option.
            self.add([getattr(value, name, None) for name in ("default", "low", "high")], within)
            if (audience := getattr(value, "seen_by", EVERYONE)) != EVERYONE:
                self.add(audience)
        elif hasattr(value, "__wrapped__") or inspect.ismethod(value):
            self.add(getattr(value, "__wrapped__", None) or value.__func__, within)
        elif self._is_theirs(value):
            self.add([type(value), getattr(value, "__dict__", None)], within)

    def _add_function(self, function: FunctionType) -> None:
        if self._is_theirs(function):
            super()._add_function(function)

    def _add_code(self, function: FunctionType) -> None:
        try:
            [tree] = ast.parse(textwrap.dedent(inspect.getsource(function.__code__))).body
        except (OSError, SyntaxError, ValueError):  # Typed at a prompt, or part of a line.
            return self.add(function.__code__)
        if not isinstance(tree, ast.FunctionDef):
            return self._note(ast.unparse(tree))
        body = tree.body[1:] if ast.get_docstring(tree) else tree.body
        return self._note([arg.arg for arg in tree.args.args], list(map(ast.unparse, body)))
