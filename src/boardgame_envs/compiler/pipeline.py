"""Numba's stages, less the work that we have no use for."""

import copy
from collections.abc import Iterator
from typing import Any

from llvmlite import binding as llvm
from numba import types
from numba.core import compiler, ir
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.registry import cpu_target
from numba.core.typed_passes import InlineOverloads, NativeLowering, NopythonTypeInference
from numba.core.untyped_passes import InlineClosureLikes

from boardgame_envs.compiler.lowering import Context, GuardedLower, PlainLower
from boardgame_envs.compiler.sequences import LIST_COPY, SequenceType

_UNUSED_PASSES = {"WithLifting", "InlineInlinables", "NopythonRewrites", "DumpParforDiagnostics"}


class _LiveNames:
    """A function's arguments, and whatever it writes into by now."""

    def __init__(self, function: ir.FunctionIR) -> None:
        self.arguments, self._function = function.arg_names, function

    def __iter__(self) -> Iterator[str]:
        yield from self.arguments
        for block in self._function.blocks.values():
            yield from (write.target.name for write in block.find_insts(ir.SetItem))


class _KeepsWrites(FunctionPass):
    """After inlining, Numba drops writes to arrays that it takes for local ones.

    It would take `farm.cells` for one. It never drops a write to an argument.
    """

    def run_pass(self, state: Any) -> Any:
        function = state.func_ir
        names = function.arg_names = _LiveNames(function)
        try:
            return super().run_pass(state)
        finally:
            function.arg_names = names.arguments


@register_pass(mutates_CFG=True, analysis_only=False)
class _ClosureInlining(_KeepsWrites, InlineClosureLikes):
    _name = "boardgame_closure_inlining"


@register_pass(mutates_CFG=True, analysis_only=False)
class _OverloadInlining(_KeepsWrites, InlineOverloads):
    _name = "boardgame_overload_inlining"


@register_pass(mutates_CFG=True, analysis_only=False)
class _Inference(NopythonTypeInference):
    """Lets a function return a view, which is safe without reference counts if none allocates."""

    _name = "boardgame_type_inference"

    def run_pass(self, state: Any) -> Any:
        context, state.targetctx = state.targetctx, state.targetctx.subtarget(enable_nrt=True)
        try:
            return super().run_pass(state)
        finally:
            state.targetctx = context


def _lower(context: Context, *args: Any, **more: Any) -> PlainLower:
    return (GuardedLower if context.is_guarded else PlainLower)(context, *args, **more)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(NativeLowering):
    _name = "boardgame_lowering"
    lowering_class = staticmethod(_lower)


_OUR_PASSES = {
    InlineClosureLikes: _ClosureInlining,
    InlineOverloads: _OverloadInlining,
    NopythonTypeInference: _Inference,
    NativeLowering: _Lowering,
}


class Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> Any:
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        manager.passes = [
            (_OUR_PASSES.get(kind, kind), about)
            for kind, about in manager.passes
            if kind.__name__ not in _UNUSED_PASSES
        ]
        manager.finalize()
        return [manager]


def typing_context() -> Any:
    """It remembers its answers, since type inference asks the same few again and again."""
    context: Any = copy.copy(cpu_target.typing_context)
    resolve, answers = cpu_target.typing_context.resolve_function_type, {}

    def resolve_once(function: Any, args: Any, kws: Any) -> Any:
        if getattr(function, "typing_key", None) is float and tuple(args) == (types.boolean,):
            args = (types.int64,)  # Numba has no float() of a bool.
        is_typed = all(isinstance(arg, types.Type) for arg in args)
        if kws or not (is_typed and isinstance(function, types.Function | types.NumberClass)):
            return resolve(function, args, kws)
        key = (function, *args)
        if key not in answers:
            answers[key] = resolve(function, args, kws)
        return answers[key]

    def resolve_attribute(owner: Any, name: str) -> Any:
        if name == "value" and isinstance(owner, types.Integer):  # Of an IntEnum's member.
            return owner
        if name == "copy" and isinstance(owner, SequenceType):
            name = LIST_COPY
        return cpu_target.typing_context.resolve_getattr(owner, name)

    context.resolve_function_type, context.resolve_getattr = resolve_once, resolve_attribute
    # The real one is refreshed before a library begins; a copy's refresh would use up its queue.
    context.refresh = cpu_target.typing_context.refresh
    return context


def make_library(name: str, allocates: bool, has_long_loops: bool) -> Any:
    """It is optimised once, as a whole, in place of function by function and then twice more."""
    codegen = cpu_target.target_context.codegen()
    library = codegen.create_library(name)
    library.enable_object_caching()

    def set_layout(module: Any) -> None:
        module.data_layout = codegen._data_layout

    def optimise() -> None:
        # Over two seats or seven actions, a vectorised and unrolled loop is only slower.
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_vectorization = tuning.loop_unrolling = tuning.loop_interleaving = (
            has_long_loops
        )
        tuning.slp_vectorization = has_long_loops
        builder = llvm.create_pass_builder(codegen._tm, tuning)
        builder.getModulePassManager().run(library._final_module, builder)

    # Pruning reference counts needs Numba's own order of passes.
    if not allocates:
        library._optimize_functions, library._optimize_final_module = set_layout, optimise
    return library
