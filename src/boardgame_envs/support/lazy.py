"""Puts off imports until they are needed. Every start runs this, so it imports nothing slow."""

import ast
import importlib
import pkgutil
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType


class PublicNames:
    """Those that a package's `__init__.pyi` imports. Type checkers and editors read it too."""

    def __init__(self, package: str) -> None:
        self._package = sys.modules[package]
        stub = ast.parse(pkgutil.get_data(package, "__init__.pyi") or b"")
        self.homes = {
            alias.name: line.module
            for line in stub.body
            if isinstance(line, ast.ImportFrom) and line.module
            for alias in line.names
        }
        """The module that defines each name."""

    def load(self, name: str) -> object:
        """For the package's `__getattr__`."""
        if name not in self.homes:
            raise AttributeError(f"module {self._package.__name__!r} has no attribute {name!r}")
        value = getattr(importlib.import_module(self.homes[name]), name)
        setattr(self._package, name, value)
        return value

    def listed(self) -> list[str]:
        """For the package's `__dir__`."""
        return sorted({*vars(self._package), *self.homes})


def when_imported(module: str, action: Callable[[], object]) -> None:
    """Act as soon as anyone has imported a library, or now if they have."""
    if sys.modules.get(module):
        action()
    else:
        sys.meta_path.insert(0, _Watcher(module, action))


class _Watcher:
    """Leaves finding and loading the module to Python, and is gone once that has succeeded."""

    def __init__(self, module: str, action: Callable[[], object]) -> None:
        self._module, self._action = module, action

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != self._module:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                spec.loader = _Loader(spec, self._finish)  # type: ignore[assignment]
                return spec
        return None

    def _finish(self) -> None:
        if self in sys.meta_path:  # Another library's finder may have asked this one twice.
            self._action()
            # A new list, since another thread may be going through the old one.
            sys.meta_path = [finder for finder in sys.meta_path if finder is not self]


class _Loader:
    """Stands in for a module's loader until the module runs."""

    def __init__(self, spec: ModuleSpec, afterwards: Callable[[], None]) -> None:
        assert spec.loader
        self._spec, self._loader, self._afterwards = spec, spec.loader, afterwards

    def __getattr__(self, name: str) -> object:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        self._afterwards()
