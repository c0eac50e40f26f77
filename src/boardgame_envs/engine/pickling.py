"""Sends a game's class, or a player, to another process, which may be unable to import it."""

import contextlib
import functools
import pickle
import site
import sys
import threading
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from boardgame_envs.engine import registry
from boardgame_envs.engine.registry import Listing

_pickling = threading.RLock()
_known: dict[bytes, Listing] = {}
"""Loading a class in the process that made it would overwrite its methods with copies."""


def dumps(thing: Any) -> bytes:
    """An installed class goes by name. One from a script, a notebook or a loose file goes whole."""
    with _pickling, _by_value():
        return bytes(cloudpickle.dumps(thing))


def pack(listing: Listing) -> bytes:
    packed = dumps((listing.name, listing.version, listing.rules_type()))
    _known[packed] = listing
    return packed


def unpack(packed: bytes) -> Listing:
    if packed not in _known:
        _known[packed] = Listing(*pickle.loads(packed))
        registry.add(_known[packed])
    return _known[packed]


@contextlib.contextmanager
def _by_value() -> Iterator[None]:
    already = cloudpickle.list_registry_pickle_by_value()
    modules = [
        m for name, m in list(sys.modules.items()) if name not in already and _is_loose(name, m)
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _is_loose(name: str, module: Any) -> bool:
    scope = vars(module) if type(module) is ModuleType else {}
    file = scope.get("__file__")
    if scope.get("__name__") != name or not isinstance(file, str) or name.startswith("boardgame_"):
        return False
    return not file.startswith(_installed_in())


@functools.cache
def _installed_in() -> tuple[str, ...]:
    standard = str(functools.__file__).removesuffix("functools.py")
    return (standard, *site.getsitepackages(), site.getusersitepackages())
