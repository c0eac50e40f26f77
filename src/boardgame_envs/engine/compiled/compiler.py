"""Compiles many functions into one library, which LLVM optimises once.

Left to itself, Numba optimises each function again for every level of call above it, and makes
machine code for each. That took most of the time.
"""

import contextlib
import copy
import dis
import inspect
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from types import CellType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils, compiler, config, itanium_mangler
from numba.core.errors import TypingError
from numba.core.imputils import fix_returning_optional, impl_ret_borrowed
from numba.core.registry import cpu_target
from numba.core.typing.templates import signature

from boardgame_envs.authoring.layout import is_enum
from boardgame_envs.engine.compiled import enums, guards, pipeline
from boardgame_envs.engine.compiled.kernel import kernel
from boardgame_envs.engine.compiled.lowering import Context, Site
from boardgame_envs.engine.compiled.messages import explain, refusal
from boardgame_envs.engine.compiled.records import KernelType, RecordType
from boardgame_envs.engine.compiled.sources import (
    Sources,
    attributes_of,
    codes_in,
    globals_of,
    is_data,
    is_engine,
    is_library,
    is_namespace,
    python_of,
)
from boardgame_envs.engine.errors import RulesError

_CHECKS_EVERY_INDEX = bool(vars(config)["BOUNDSCHECK"])
_RESULTS = {"None": types.none, "int": types.int64, "float": types.float64, "bool": types.boolean}


@dataclass
class Callee:
    symbol: str
    args: tuple[Any, ...]
    result: Any
    """None until it is known, if no annotation gives it."""
    is_compiled: bool = False

    def call(self, context: Any, builder: Any, values: Any) -> Any:
        shape = context.call_conv.get_function_type(self.result, self.args)
        function = cgutils.get_or_insert_function(builder.module, shape, self.symbol)
        is_counted = not self.is_compiled and context.guards(builder)
        return call_function(context, builder, function, self.result, self.args, values, is_counted)


def call_function(
    context: Any,
    builder: Any,
    function: Any,
    result: Any,
    args: Any,
    values: Any,
    is_recursion: bool = False,
) -> Any:
    """In Numba's convention, so that what the function raises goes on up."""
    with guards.one_level_deeper(context, builder) if is_recursion else contextlib.nullcontext():
        status, value = context.call_conv.call_function(builder, function, result, args, values)
    with cgutils.if_unlikely(builder, status.is_error):
        context.call_conv.return_status_propagate(builder, status)
    return fix_returning_optional(context, builder, signature(result), status, value)


def as_array(value: Any) -> Any:
    """A table of numbers as an array, and anything else as None."""
    try:
        array = np.array(value, order="C")
    except ValueError:
        return None
    return array if array.ndim and (array.dtype.kind in "biuf" or array.dtype.names) else None


@kernel
def _any(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


@kernel
def _all(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def _declared_result(function: Any) -> Any:
    hint = function.__annotations__.get("return", "")
    return types.int64 if is_enum(hint) else _RESULTS.get(str(getattr(hint, "__name__", hint)))


def _refuse_handlers(function: FunctionType) -> None:
    """Numba's `except` catches other errors than Python's does, and misses some."""
    for code in codes_in(function.__code__):
        steps = list(dis.get_instructions(code)) if code.co_exceptiontable else []
        if any(step.opname == "PUSH_EXC_INFO" for step in steps):
            start = min(entry.start for entry in dis.Bytecode(code).exception_entries)  # type: ignore[attr-defined]
            line = next(line for _, end, line in code.co_lines() if end > start - 2 and line)
            raise refusal(function, line, "try and with do not compile: test with an if")


class Compiler:
    """With `allocates` off, there is no reference counting, and no new list or array."""

    def __init__(
        self,
        name: str,
        sources: Sources,
        *,
        is_rules: bool,
        is_traced: bool,
        allocates: bool,
        on_function: Callable[[Any], None],
    ) -> None:
        self.callees: dict[tuple[Any, ...], Callee] = {}
        self.unreadable: dict[str, Any] = {}
        """Attributes of the rules that compiled code cannot hold."""
        self._library_name, self._name = name, f"{name}a" if allocates else name
        self._sources, self._on_function = sources, on_function
        self._is_traced, self._allocates = is_traced, allocates
        self._is_guarded = is_rules
        """Of the function that is being compiled, and so of those that it calls."""
        self._tables: dict[int, Any] = {}
        self._namespaces: dict[Any, ModuleType] = {}
        self._exported: set[str] = set()
        self._constants: dict[str, list[Any]] = {}
        cpu_target.target_context.refresh()
        self._context: Any = copy.copy(cpu_target.target_context)
        self._context.__class__ = Context
        vars(self._context).update(mangler=self._mangle, cached_internal_func={})
        self._typing = pipeline.typing_context()
        self.library = pipeline.make_library(self._name, allocates, is_rules)

    def _mangle(self, name: str, args: Any, **tags: Any) -> str:
        """Ours need names that are known before they compile, since they may call themselves."""
        if self._name in name:
            return str(itanium_mangler.mangle("kernels." + name.replace("<dynamic>.", ""), ()))
        return str(itanium_mangler.mangle(name, args, **tags))

    def export(
        self, function: Any, args: Sequence[Any], result: Any, *, to_python: str | None = None
    ) -> str:
        """Gives the symbol. `to_python` is "gil" or "nogil", for a function that Python calls."""
        symbol = self._compile(function, tuple(args), result, to_python).symbol
        symbol = itanium_mangler.prepend_namespace(symbol, "cpython") if to_python else symbol
        self._exported.add(symbol)
        return symbol

    def finish(self) -> dict[str, list[Any]]:
        """Optimise and make machine code. Gives the Python objects that it needs, as to print."""
        module = self.library._final_module
        for function in module.functions:
            if not function.is_declaration and function.name not in self._exported:
                function.linkage = "internal"
        self.library.finalize()
        names = (value.name for value in module.global_variables)
        return {name: self._constants[name] for name in names if name in self._constants}

    def resolve_call(self, function: Any, receiver: Any, args: Any, kws: Any) -> Any:
        shape, first = inspect.signature(function), [receiver] if receiver else []
        try:
            given = shape.bind(*first, *args, **dict(kws)).arguments
        except TypeError as error:
            raise TypingError(f"{function.__qualname__}: {error}") from None
        typeof = self._typing.resolve_value_type
        widened = tuple(
            _widen(given[name] if name in given else typeof(self._substitute(each.default)))
            for name, each in shape.parameters.items()
        )
        callee = self._compile(function, widened, _declared_result(function), None)
        if callee.result is None:
            raise TypingError(f"{function.__qualname__} calls itself, so annotate what it returns")
        call = signature(callee.result, *widened[len(first) :], recvr=receiver)
        # Numba cannot fold keyword-only arguments, which have been checked above.
        rest = [p.replace(kind=p.POSITIONAL_OR_KEYWORD) for p in shape.parameters.values()]
        return call.replace(
            pysig=inspect.Signature(rest[len(first) :], __validate_parameters__=False)
        )

    def resolve_attribute(self, owner: RecordType, name: str) -> Any:
        if name in self.unreadable:
            kind = type(self.unreadable[name]).__name__
            raise TypingError(f"{name} is a {kind}; compiled code reads numbers and arrays")
        value = owner.class_attribute(name)
        if isinstance(value, property):
            return self.resolve_call(value.fget, owner, (), {}).return_type
        if isinstance(value, FunctionType):
            is_static = isinstance(inspect.getattr_static(owner.layout.owner, name), staticmethod)
            return KernelType(value, self, None if is_static else owner)
        if function := python_of(value):
            return KernelType(function, self)
        try:
            found = self._typing.resolve_value_type(self._substitute(value))
        except ValueError:
            raise TypingError(
                f"compiled code cannot use {name}, a {type(value).__name__}"
            ) from None
        return found.copy(readonly=True) if isinstance(found, types.Array) else found

    def lower_attribute(
        self, context: Any, builder: Any, owner: RecordType, record: Any, name: str
    ) -> Any:
        value = owner.class_attribute(name)
        if isinstance(value, property):
            return self.callees[value.fget, (owner,)].call(context, builder, [record])
        if isinstance(value, FunctionType) or python_of(value):
            return builder.bitcast(record, cgutils.voidptr_t)
        kind = self.resolve_attribute(owner, name)
        constant = context.get_constant_generic(builder, kind, self._substitute(value))
        return impl_ret_borrowed(context, builder, kind, constant)

    def _compile(self, function: Any, args: Any, result: Any, to_python: str | None) -> Callee:
        if (function, args) in self.callees:
            return self.callees[function, args]
        _refuse_handlers(function)
        name = f"{self._name}_{len(self.callees)}_{function.__name__}"
        callee = self.callees[function, args] = Callee(self._mangle(name, ()), args, result)

        def lower(context: Any, builder: Any, _call: Any, values: Any) -> Any:
            if values and isinstance(args[0], RecordType):  # A method holds it as a bare pointer.
                values = [builder.bitcast(values[0], context.get_value_type(args[0])), *values[1:]]
            return callee.call(context, builder, values)

        self._context.insert_func_defn([(lower, callee.symbol, args)])
        was_guarded = self._is_guarded
        self._is_guarded = was_guarded and "is_unchecked" not in vars(function)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                compiled = compiler.compile_extra(
                    self._typing,
                    self._context_for(function),
                    self._copy(function, name),
                    args,
                    result,
                    self._flags(to_python),
                    {},
                    self.library,
                    pipeline.Pipeline,
                )
        except RulesError:
            raise
        except Exception as error:
            raise explain(function, error) from (error if vars(config)["FULL_TRACEBACKS"] else None)
        finally:
            self._is_guarded = was_guarded
        self._constants[compiled.fndesc.env_name] = compiled.environment.consts
        callee.result, callee.is_compiled = compiled.signature.return_type, True
        self._on_function(function)
        return callee

    def _context_for(self, function: FunctionType) -> Any:
        """An error in one of the engine's functions is reported at the author's call of it."""
        site = None
        if self._is_guarded and not is_engine(function):
            number, line = self._sources.functions[function], function.__code__.co_firstlineno
            site = Site(self._library_name, number, line, self._is_traced)
        return self._context.subtarget(is_guarded=self._is_guarded, site=site)

    def _flags(self, to_python: str | None) -> Any:
        flags: Any = compiler.Flags()
        flags.no_compile = flags.no_cfunc_wrapper = True
        flags.no_cpython_wrapper = to_python is None
        flags.release_gil = to_python == "nogil"
        flags.nrt, flags.boundscheck = self._allocates, self._is_guarded or _CHECKS_EVERY_INDEX
        flags.error_model = "python" if self._is_guarded else "numpy"
        return flags

    def _copy(self, function: FunctionType, name: str) -> FunctionType:
        """The same code, in a scope where each kernel stands for its part of this library."""
        used = {"any": _any, "all": _all} | globals_of(function)
        scope = {key: self._substitute(value) for key, value in used.items()}
        cells = (self._substitute(cell.cell_contents) for cell in function.__closure__ or ())
        twin = FunctionType(function.__code__, scope, name, None, tuple(map(CellType, cells)))
        twin.__qualname__, twin.__module__ = name, None  # type: ignore[assignment]
        return twin

    def _substitute(self, value: Any, is_in_class: bool = False) -> Any:
        """What Numba is shown in place of a global, or of an attribute of a module or a class."""
        if function := python_of(value):
            return SimpleNamespace(_numba_type_=KernelType(function, self))
        if isinstance(value, FunctionType) and not is_library(value):
            if "is_kernel" in vars(value) or is_in_class:
                return SimpleNamespace(_numba_type_=KernelType(value, self))
            return vars(value).get("intrinsic", lambda: None)
        if isinstance(value, IntEnum):
            return int(value)
        if is_enum(value):
            return enums.stand_in(value)
        if isinstance(value, tuple):
            return getattr(type(value), "_make", tuple)(map(self._substitute, value))
        if isinstance(value, list | range):
            if id(value) not in self._tables:
                self._tables[id(value)] = value, as_array(value)
            if (array := self._tables[id(value)][1]) is not None:
                return array
        if isinstance(value, np.ndarray) and value.ndim:
            return np.ascontiguousarray(value)
        if is_namespace(value):
            return self._substitute_namespace(value)
        if is_data(value) or (is_library(value) and not isinstance(value, list | dict | set)):
            return value
        # An edit to it could go unnoticed. Numba refuses this stand-in, if it is really used.
        return type(type(value).__name__, (), {"__module__": "builtins"})()

    def _substitute_namespace(self, namespace: Any) -> ModuleType:
        if namespace not in self._namespaces:
            module = self._namespaces[namespace] = ModuleType(namespace.__name__)
            for name, item in attributes_of(namespace, self._sources.names).items():
                vars(module)[name] = self._substitute(item, isinstance(namespace, type))
        return self._namespaces[namespace]


def _widen(kind: Any) -> Any:
    """Whole numbers of every width, and constants, share one compiled form."""
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind != types.uint64 else kind
