"""Tells a user's loose files, which another machine may lack, from libraries."""

import functools
import importlib.machinery
import importlib.metadata
import os
import sys
import sysconfig
from pathlib import PurePath
from types import ModuleType

_COMPILED = tuple(importlib.machinery.EXTENSION_SUFFIXES)


def loose_modules() -> list[ModuleType]:
    """Those that no installer put there, and whose packages have no C extension."""
    modules = {name: module for name, module in sys.modules.copy().items() if _file(name, module)}
    compiled = {_top(name) for name in modules if _file(name, modules[name]).endswith(_COMPILED)}
    return [
        module
        for name, module in modules.items()
        if _top(name) not in compiled and not _is_installed(name, _file(name, module))
    ]


def folder_of(name: str) -> str | None:
    """Where a loaded module, or the package that it is in, was found."""
    file = _file(name, sys.modules.get(name))
    return _folder(name, file) if file else None


def python_path() -> set[str]:
    folders = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    return {os.path.realpath(folder) for folder in folders if folder}


def _file(name: str, module: object) -> str:
    scope = vars(module) if type(module) is ModuleType else {}
    file = scope.get("__file__")
    return file if scope.get("__name__") == name and isinstance(file, str) else ""


def _top(name: str) -> str:
    return name.partition(".")[0]


@functools.cache
def _folder(name: str, file: str) -> str:
    depth = name.count(".") + os.path.basename(file).startswith("__init__.")
    for _ in range(depth + 1):
        file = os.path.dirname(file)
    return os.path.realpath(file)


@functools.cache
def _is_installed(name: str, file: str) -> bool:
    return (
        name.startswith("boardgame_")
        or file.startswith(sysconfig.get_path("stdlib") + os.sep)
        or not {"site-packages", "dist-packages"}.isdisjoint(PurePath(file).parts)
        or _top(name) in _installed_in(_folder(name, file))
    )


@functools.cache
def _installed_in(folder: str) -> set[str]:
    """The packages that an installer has put there, as `pip install --target` does."""
    records = (each.read_text("RECORD") for each in importlib.metadata.distributions(path=[folder]))
    lines = (line for record in records for line in (record or "").splitlines())
    return {_top(line.partition("/")[0]) for line in lines}
