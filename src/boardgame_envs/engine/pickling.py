"""Sends a game's class, or a player, to another process, which may be unable to import it."""

import contextlib
import functools
import gc
import inspect
import io
import operator
import os
import pickle
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from boardgame_envs.authoring import registry
from boardgame_envs.authoring.registry import Listing
from boardgame_envs.support import loose_modules
from boardgame_envs.support.errors import BoardgameError, RulesError

_CachedFunction = type(functools.cache(len))
_pickling = threading.RLock()
_known: dict[bytes, Listing] = {}
"""Loading a class in the process that made it would overwrite its methods with copies."""
_received: dict[Listing, bytes] = {}
"""So a class goes back as the bytes that it came in."""


def pack(listing: Listing) -> bytes:
    if listing in _received:
        return _received[listing]
    rules = dumps(listing.rules_type(), f"the game {listing.id}", RulesError)
    packed = pickle.dumps((listing.name, listing.version, rules))
    _known[packed] = listing
    return packed


def unpack(packed: bytes) -> Listing:
    if packed not in _known:
        name, version, rules = pickle.loads(packed)
        listing = Listing(name, version, loads(rules, f"the game {name}-v{version}", RulesError))
        _known[packed], _received[listing] = listing, packed
        registry.add(listing)
    return _known[packed]


def dumps(thing: Any, title: str, refusal: type[BoardgameError]) -> bytes:
    """A library's code goes by name. That of a script, a notebook or a loose file goes whole."""
    with _pickling:
        modules, path = loose_modules.loose_modules(), loose_modules.python_path()
        # Beside the user's own code, a file on PYTHONPATH may be either. It goes whole if it can.
        for libraries in (path - _own_folders(thing), path):
            whole = [
                each for each in modules if loose_modules.folder_of(each.__name__) not in libraries
            ]
            file = io.BytesIO()
            pickler = _Pickler(file)
            try:
                with _by_value(whole):
                    pickler.dump(thing)
                return file.getvalue()
            except BoardgameError:  # It holds a game that has said why it cannot go.
                raise
            except Exception as error:
                cause = error
    raise refusal(
        f"{title} cannot be sent to another process, because of {pickler.name_of_last(thing)} "
        f"({cause}); make that where it is used"
    ) from cause


def loads(data: bytes, title: str, refusal: type[BoardgameError]) -> Any:
    try:
        return pickle.loads(data)
    except BoardgameError:
        raise
    except Exception as error:
        reason = f"{type(error).__name__}: {error}"
        raise refusal(f"{title} cannot be loaded in another process ({reason})") from error


def _own_folders(thing: Any) -> set[str | None]:
    home = str(getattr(thing, "__module__", None))
    return {
        loose_modules.folder_of(home),
        loose_modules.folder_of("__main__"),
        os.path.realpath(os.curdir),
    }


@contextlib.contextmanager
def _by_value(modules: Iterable[ModuleType]) -> Iterator[None]:
    already = cloudpickle.list_registry_pickle_by_value()
    modules = [module for module in modules if module.__name__ not in already]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Adds `functools`' caches, which arrive empty, and modules that import each other."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self._met: list[Any] = []

    def reducer_override(self, value: Any) -> Any:
        self._met.append(value)
        if isinstance(value, functools.cached_property):
            return type(value), (value.func,), _without(vars(value), "lock")
        if type(value) is _CachedFunction and not _is_importable(value):
            arguments = (value.__wrapped__, value.cache_parameters())
            return _cached, arguments, _without(vars(value), "cache_parameters")
        if type(value) is ModuleType and _goes_whole(value.__name__):
            scope = _without(vars(value), "__builtins__", "__loader__", "__spec__")
            return ModuleType, (value.__name__,), scope
        return super().reducer_override(value)

    def name_of_last(self, thing: Any) -> str:
        """The attribute or global of `thing` that holds what could not be pickled."""
        unvisited = {id(each) for each in self._met}
        containers: dict[int, Any] = {}
        waiting = deque([(getattr(thing, "__qualname__", type(thing).__name__), thing)])
        while waiting and self._met:
            name, value = waiting.popleft()
            if value is self._met[-1]:
                return name
            if id(value) in unvisited:
                unvisited.remove(id(value))
                waiting.extend(_parts(name, value))
            elif type(value) in (dict, list, tuple, set, frozenset) and id(value) not in containers:
                containers[id(value)] = value
                waiting.extend((name, item) for item in gc.get_referents(value))
        return "something that it holds"


def _parts(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, FunctionType):
        yield from _used_by(value)
    elif isinstance(value, ModuleType):
        yield from ((f"the global {value.__name__}.{key}", x) for key, x in vars(value).items())
    elif isinstance(value, type):
        yield from ((f"{value.__name__}.{key}", x) for key, x in vars(value).items())
        yield from ((name, base) for base in value.__bases__)
    else:
        yield from ((f"{name}.{key}", x) for key, x in getattr(value, "__dict__", {}).items())
        yield from ((name, part) for part in gc.get_referents(value))


def _used_by(function: FunctionType) -> Iterator[tuple[str, Any]]:
    user, codes = function.__qualname__, [function.__code__]
    for code in codes:
        codes += filter(inspect.iscode, code.co_consts)
        for name in code.co_names:
            yield f"the global {name} that {user} uses", function.__globals__.get(name)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        yield f"the variable {name} that {user} uses", gc.get_referents(cell)
    yield f"a default argument of {user}", (function.__defaults__, function.__kwdefaults__)
    yield from ((f"{user}.{key}", part) for key, part in vars(function).items())


def _without(scope: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in scope.items() if name not in names}


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _goes_whole(module: str) -> bool:
    return module in cloudpickle.list_registry_pickle_by_value()


def _is_importable(function: Any) -> bool:
    try:
        found = operator.attrgetter(function.__qualname__)(sys.modules[function.__module__])
    except (AttributeError, KeyError):
        return False
    module = function.__module__
    return found is function and module != "__main__" and not _goes_whole(module)
