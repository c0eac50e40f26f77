"""A library of machine code: found in memory, loaded from the cache, or else compiled."""

import contextlib
import gc
import re
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from types import FunctionType
from typing import Any, NamedTuple

from numba.core import config
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.environment import Environment
from numba.core.registry import cpu_target

from boardgame_envs.compiler import (
    cache,
    enums,
    faults,
    guards,
    lowering,
    pipeline,
    records,
    sequences,
    shortcuts,
)
from boardgame_envs.compiler.driver import Compiler
from boardgame_envs.compiler.sources import Sources, source_digest
from boardgame_envs.support.background import in_background
from boardgame_envs.support.errors import RulesError
from boardgame_envs.support.progress import progress_bar

IS_PLAIN_PYTHON = bool(config.DISABLE_JIT)
_COMPILER = (
    __name__,
    Compiler.__module__,
    *(
        module.__name__
        for module in (enums, faults, guards, lowering, pipeline, records, sequences, shortcuts)
    ),
)

Exports = Callable[[Compiler], list[str]]
"""Compiles what the library offers, and gives the symbols."""


class Library(NamedTuple):
    addresses: list[int]
    environments: list[Environment]
    code: JITCodeLibrary


_loaded: dict[str, Library] = {}


def _digest(sources: Sources, is_traced: bool = False) -> str:
    switches = [bool(vars(config)[name]) for name in ("BOUNDSCHECK", "FULL_TRACEBACKS")]
    settings = [is_traced, *switches, *map(source_digest, _COMPILER)]
    return "k" + Sources([sources.digest, *settings]).digest[:24]


def is_cached(label: str, sources: Sources) -> bool:
    return cache.has(label, _digest(sources))


def announce(label: str) -> None:
    what = re.sub(r"(.*)-loops", r"the \1 loops", label)
    message = f"Compiling {what} for this machine; later starts reuse the result."
    print(message, file=sys.stderr, flush=True)


def load(label: str, sources: Sources, exports: Exports, is_traced: bool = False) -> Library:
    """A traced build reports every value that it works out, to `faults.listeners`."""
    digest = _digest(sources, is_traced)
    faults.functions[digest] = list(sources.functions)

    def find() -> None:
        with global_compiler_lock:
            if digest not in _loaded:
                with _without_collecting():
                    _loaded[digest] = _from_cache(label, digest) or _compile(
                        label, digest, sources, exports, is_traced
                    )

    if digest not in _loaded:
        try:
            _interruptibly(find)
        except RulesError as error:  # Without the pages of Numba's frames that it came through.
            raise RulesError(str(error)) from error.__cause__
    return _loaded[digest]


def _from_cache(label: str, digest: str) -> Library | None:
    if not (kept := cache.load(label, digest)):
        return None
    code, symbols, constants = kept
    context = cpu_target.target_context
    context.refresh()
    return _link(context.codegen().unserialize_library(code), symbols, constants)


def _link(code: JITCodeLibrary, symbols: list[str], constants: dict[str, list[Any]]) -> Library:
    environments = [Environment({}) for _ in constants]
    for environment, (name, objects) in zip(environments, constants.items(), strict=True):
        environment.consts.extend(objects)
        code.codegen.set_env(name, environment)
    return Library([code.get_pointer_to_function(name) for name in symbols], environments, code)


def _compile(
    label: str, digest: str, sources: Sources, exports: Exports, is_traced: bool
) -> Library:
    announce(label)
    is_rules = not label.endswith("-loops")
    waiting = set(sources.functions)
    layout = "Compiling |{bar}| {percentage:3.0f}%"
    # The last fifth of the bar is LLVM's.
    with progress_bar(1.25 * len(waiting), layout, is_wanted=None) as bar:

        def on_function(function: FunctionType) -> None:
            bar.update(function in waiting)
            waiting.discard(function)

        def attempt(allocates: bool) -> tuple[Compiler, list[str]]:
            compiler = Compiler(
                digest,
                sources,
                is_rules=is_rules,
                is_traced=is_traced,
                allocates=allocates,
                on_function=on_function,
            )
            return compiler, exports(compiler)

        # Code that makes no list or array is spared reference counting, and compiles sooner.
        try:
            compiler, symbols = attempt(False)
        except RulesError:
            if not is_rules:
                raise
            compiler, symbols = attempt(True)
        constants = compiler.finish()
    code = compiler.library
    if not code.has_dynamic_globals:  # Those are addresses in this process.
        cache.save(label, digest, (code.serialize_using_object_code(), symbols, constants))
    return _link(code, symbols, constants)


@contextlib.contextmanager
def _without_collecting() -> Iterator[None]:
    """Numba makes millions of objects that live on, and the collector would keep visiting them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _interruptibly(work: Callable[[], object]) -> None:
    """On a thread, since LLVM is deaf to Ctrl-C for seconds at a time."""
    future = in_background(work)
    while not wait([future], timeout=0.1).done:
        pass
    future.result()
