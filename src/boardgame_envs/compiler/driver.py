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
from llvmlite.ir import Function, IRBuilder, Value
from numba import types
from numba.core import cgutils, compiler, config, itanium_mangler
from numba.core.datamodel import models
from numba.core.errors import NumbaWarning, TypingError
from numba.core.imputils import fix_returning_optional, impl_ret_borrowed, lower_constant
from numba.core.registry import cpu_target
from numba.core.typing.templates import Signature, signature
from numba.extending import register_model

from boardgame_envs.authoring.kernel import kernel
from boardgame_envs.authoring.layout import is_enum
from boardgame_envs.compiler import enums, guards, pipeline, sequences
from boardgame_envs.compiler.faults import explain, refusal
from boardgame_envs.compiler.lowering import Context, Site, report_faults
from boardgame_envs.compiler.records import RecordType
from boardgame_envs.compiler.sources import (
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
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import RulesError

_CHECKS_EVERY_INDEX = bool(vars(config)["BOUNDSCHECK"])
_RESULTS = {"None": types.none, "int": types.int64, "float": types.float64, "bool": types.boolean}


@dataclass
class Callee:
    symbol: str
    args: tuple[types.Type, ...]
    result: types.Type | None
    """None until it is known, if no annotation gives it."""
    is_compiled: bool = False

    def call(self, context: Context, builder: IRBuilder, values: Sequence[Value]) -> Value:
        if values and isinstance(self.args[0], RecordType):  # A method holds it as a bare pointer.
            values = [builder.bitcast(values[0], context.get_value_type(self.args[0])), *values[1:]]
        shape = context.call_conv.get_function_type(self.result, self.args)
        function = cgutils.get_or_insert_function(builder.module, shape, self.symbol)
        is_counted = not self.is_compiled and context.guards(builder)
        return _call(context, builder, function, self.result, self.args, values, is_counted)


def call_address(
    context: Context,
    builder: IRBuilder,
    address: Value,
    args: Sequence[types.Type],
    values: Sequence[Value],
) -> Value:
    """Call a hook. One that gives nothing writes a null pointer, which fits an int64 too."""
    shape = context.call_conv.get_function_type(types.int64, args)
    function = builder.bitcast(address, shape.as_pointer())
    return _call(context, builder, function, types.int64, args, values)


def _call(
    context: Context,
    builder: IRBuilder,
    function: Value,
    result: types.Type | None,
    args: Sequence[types.Type],
    values: Sequence[Value],
    is_recursion: bool = False,
) -> Value:
    """In Numba's convention, so that what the function raises goes on up."""
    with guards.one_level_deeper(context, builder) if is_recursion else contextlib.nullcontext():
        status, value = context.call_conv.call_function(builder, function, result, args, values)
    with cgutils.if_unlikely(builder, status.is_error):
        context.call_conv.return_status_propagate(builder, status)
    return fix_returning_optional(context, builder, signature(result), status, value)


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


def _declared_result(function: FunctionType) -> types.Type | None:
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


class KernelType(types.Callable):
    """A function that is compiled for each kind of call. With a `receiver`, it is a method."""

    def __init__(
        self, function: FunctionType, compiler: "Compiler", receiver: RecordType | None = None
    ) -> None:
        self.function, self.compiler, self.receiver = function, compiler, receiver
        super().__init__(function.__qualname__)

    @property
    def key(self) -> Any:
        return self.function, self.compiler, self.receiver

    def get_call_type(self, _context: Any, args: Any, kws: Any) -> Any:
        return self.compiler.resolve_call(self.function, self.receiver, args, kws)

    def get_call_signatures(self) -> Any:
        return (), True

    def get_impl_key(self, signature: Signature) -> "Callee":
        return self.compiler.callees[self.function, signature.args]


register_model(KernelType)(models.OpaqueModel)


@lower_constant(KernelType)
def _kernel_constant(context: Context, _builder: IRBuilder, _type: Any, _value: Any) -> Any:
    return context.get_dummy_value()


class _Context(Context):
    def get_function(self, fn: Any, sig: Any, _firstcall: bool = True) -> Any:
        """Our functions stay out of Numba's table, which every context in the process shares."""
        if not isinstance(fn, KernelType):
            return super().get_function(fn, sig, _firstcall)
        callee = fn.get_impl_key(sig.as_function())
        return lambda builder, values, _place=None: callee.call(self, builder, values)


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
        on_function: Callable[[FunctionType], None],
    ) -> None:
        self.callees: dict[tuple[object, tuple[types.Type, ...]], Callee] = {}
        self.unreadable: dict[str, object] = {}
        """Attributes of the rules that compiled code cannot hold."""
        self._library_name, self._name = name, f"{name}a" if allocates else name
        self._sources, self._on_function = sources, on_function
        self._is_traced, self._allocates = is_traced, allocates
        self._is_guarded = is_rules
        """Of the function that is being compiled, and so of those that it calls."""
        self._tables: dict[int, tuple[object, Array | None]] = {}
        self._namespaces: dict[type | ModuleType, ModuleType] = {}
        self._exported: set[str] = set()
        self._constants: dict[str, list[Any]] = {}
        cpu_target.target_context.refresh()
        self._context: Any = copy.copy(cpu_target.target_context)
        self._context.__class__ = _Context
        vars(self._context).update(mangler=self._mangle, cached_internal_func={})
        self._typing = pipeline.typing_context()
        self.library = pipeline.make_library(self._name, allocates, is_rules)

    def _mangle(self, name: str, args: Any, **tags: Any) -> str:
        """Ours need names that are known before they compile, since they may call themselves."""
        if self._name in name:
            return str(itanium_mangler.mangle("kernels." + name.replace("<dynamic>.", ""), ()))
        return str(itanium_mangler.mangle(name, args, **tags))

    def export_entry(
        self, function: Callable[..., Any], call: Signature, releases_gil: bool
    ) -> str:
        """Gives the symbol of a function that Python calls."""
        callee = self._compile(
            function, call.args, call.return_type, "nogil" if releases_gil else "gil"
        )
        symbol: str = itanium_mangler.prepend_namespace(callee.symbol, "cpython")
        self._exported.add(symbol)
        return symbol

    def export_hook(self, function: Callable[..., Any], call: Signature) -> str:
        """Gives the symbol of a function for `call_address`."""
        callee = self._compile(function, call.args, call.return_type, None)
        symbol = f"{self._name}_hook_{len(self._exported)}"
        module = self.library.create_ir_module(symbol)
        shape = self._context.call_conv.get_function_type(callee.result, callee.args)
        inner, outer = (Function(module, shape, name) for name in (callee.symbol, symbol))
        report_faults(self._context, inner, outer, self._library_name)
        self.library.add_ir_module(module)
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

    def resolve_call(
        self, function: Any, receiver: RecordType | None, args: Sequence[types.Type], kws: Any
    ) -> Signature:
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

    def resolve_attribute(self, owner: RecordType, name: str) -> types.Type:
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
        self, context: Context, builder: IRBuilder, owner: RecordType, record: Value, name: str
    ) -> Value:
        value = owner.class_attribute(name)
        if isinstance(value, property):
            return self.callees[value.fget, (owner,)].call(context, builder, [record])
        if isinstance(value, FunctionType) or python_of(value):
            return builder.bitcast(record, cgutils.voidptr_t)
        kind = self.resolve_attribute(owner, name)
        constant = context.get_constant_generic(builder, kind, self._substitute(value))
        return impl_ret_borrowed(context, builder, kind, constant)

    def _compile(
        self,
        function: Any,
        args: tuple[types.Type, ...],
        result: types.Type | None,
        to_python: str | None,
    ) -> Callee:
        if (function, args) in self.callees:
            return self.callees[function, args]
        _refuse_handlers(function)
        name = f"{self._name}_{len(self.callees)}_{function.__name__}"
        callee = self.callees[function, args] = Callee(self._mangle(name, ()), args, result)

        was_guarded = self._is_guarded
        self._is_guarded = was_guarded and "is_unchecked" not in vars(function)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", NumbaWarning)
                compiled = compiler.compile_extra(
                    self._typing,
                    self._context_for(function),
                    self._copy(function, name),
                    args,
                    result,
                    self._flags(function, to_python),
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

    def _flags(self, function: FunctionType, to_python: str | None) -> Any:
        flags: Any = compiler.Flags()
        flags.no_compile = flags.no_cfunc_wrapper = True
        flags.no_cpython_wrapper = to_python is None
        # It is asked of every action in a row, and most of its work is the same each time.
        flags.forceinline = function.__name__ == "is_legal"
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
                self._tables[id(value)] = value, sequences.stand_in(value)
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

    def _substitute_namespace(self, namespace: type | ModuleType) -> ModuleType:
        if namespace not in self._namespaces:
            module = self._namespaces[namespace] = ModuleType(namespace.__name__)
            for name, item in attributes_of(namespace, self._sources.names).items():
                vars(module)[name] = self._substitute(item, isinstance(namespace, type))
        return self._namespaces[namespace]


def _widen(kind: types.Type) -> types.Type:
    """Whole numbers of every width, and constants, share one compiled form."""
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind != types.uint64 else kind
