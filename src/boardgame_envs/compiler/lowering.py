"""Numba's last stage, from typed statements to LLVM's, with `guards` round an author's own."""

import functools
import math
import operator
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir as llvm
from llvmlite.ir import IRBuilder, Value
from numba import types
from numba.core import cgutils, ir
from numba.core.callconv import RETCODE_USEREXC
from numba.core.cpu import CPUContext
from numba.core.datamodel.models import RecordModel
from numba.core.errors import TypingError
from numba.core.lowering import Lower
from numba.core.typing.templates import signature

from boardgame_envs.compiler import faults, guards, sequences, shortcuts

RESULT = "the result"
"""In a trace, the name of what a function returns."""
_MODULAR = (operator.add, operator.sub, operator.mul, operator.lshift, operator.xor, operator.or_)
_TO_WHOLE = (int, round, math.floor, math.ceil, math.trunc)


class Site(NamedTuple):
    """An author's function, as `faults` knows it."""

    library: str
    number: int
    first_line: int
    is_traced: bool

    def place(self, line: int) -> Value:
        return cgutils.int32_t(faults.place_code(self.number, line - self.first_line))


class Context(CPUContext):
    """What Numba's own implementations see while one of our functions is lowered."""

    enable_boundscheck = False  # In place of a property that NUMBA_BOUNDSCHECK=0 overrules.
    allow_dynamic_globals = False  # A large table would be read by an address that may be freed.
    is_guarded = False
    site: Site | None = None
    guarded_function: llvm.Function | None = None
    is_storing = False

    def guards(self, builder: IRBuilder) -> bool:
        """Numba's helpers share the context, and may mean their numbers to wrap."""
        return builder.function is self.guarded_function

    def cast(
        self, builder: IRBuilder, value: Value, source: types.Type, target: types.Type
    ) -> Value:
        if self.guards(builder) and isinstance(target, types.Integer):
            # Between int64 and uint64, only a store loses anything.
            is_narrow = types.unliteral(target).bitwidth < 64
            if is_narrow or self.is_storing or isinstance(source, types.Float):
                guards.require_fit(self, builder, value, source, target)
        return super().cast(builder, value, source, target)

    def get_function(self, fn: Any, sig: Any, _firstcall: bool = True) -> Any:
        is_item = getattr(fn, "typing_key", None) in (operator.getitem, operator.setitem)
        if is_item and self.is_guarded and isinstance(sig.args[0], types.Array):
            index = sig.args[1]
            indexes = list(index) if isinstance(index, types.BaseTuple) else [index]
            if indexes and all(isinstance(each, types.Integer) for each in indexes):
                return functools.partial(self._use_item, fn, sig, indexes)
        general = super().get_function(fn, sig, _firstcall)
        return shortcuts.quicker(self, getattr(fn, "typing_key", fn), sig, general)

    def get_constant_generic(self, builder: IRBuilder, kind: types.Type, value: Any) -> Value:
        """A tuple of numbers is one constant, which can then be read as a table."""
        if isinstance(kind, types.UniTuple) and len(kind):
            items = [self.get_constant_generic(builder, kind.dtype, item) for item in value]
            if all(isinstance(item, llvm.Constant) for item in items):
                return llvm.Constant.literal_array(items)
        return super().get_constant_generic(builder, kind, value)

    def _use_item(
        self,
        fn: Any,
        sig: Any,
        kinds: list[types.Integer],
        builder: IRBuilder,
        args: Sequence[Value],
        _place: object = None,
    ) -> Value:
        """Check whole-number indexes in fewer steps than Numba would, and then call it."""
        is_tuple = isinstance(sig.args[1], types.BaseTuple)
        given = cgutils.unpack_tuple(builder, args[1]) if is_tuple else [args[1]]
        array = self.make_array(sig.args[0])(self, builder, args[0])
        indexes = [
            guards.checked_index(
                self, builder, index, kind, builder.extract_value(array.shape, axis)
            )
            for axis, (index, kind) in enumerate(zip(given, kinds, strict=True))
        ]
        safe = types.UniTuple(types.uintp, len(indexes))
        call = signature(sig.return_type, sig.args[0], safe, *sig.args[2:])
        use = CPUContext.get_function(self.subtarget(enable_boundscheck=False), fn.typing_key, call)
        return use(builder, [args[0], cgutils.pack_array(builder, indexes), *args[2:]])

    def get_ufunc_info(self, ufunc: np.ufunc) -> Any:
        """The loops of an operation on whole arrays."""
        loops = super().get_ufunc_info(ufunc)
        if ufunc not in guards.OPERATOR_OF_UFUNC:
            return loops
        op = guards.OPERATOR_OF_UFUNC[ufunc]

        def guarded(loop: guards.Operator) -> Any:
            def run(context: Context, builder: IRBuilder, call: Any, args: Any) -> Any:
                if self.guards(builder):
                    guards.require_divisor(context, builder, op, args[1])
                    kind = call.return_type
                    if isinstance(kind, types.Integer) and kind != types.uint64:
                        guards.require_count(context, builder, op, args[1])
                        guards.require_room(context, builder, op, kind, *args)
                return loop(context, builder, call, args)

            return run

        return {key: guarded(loop) for key, loop in loops.items()}


class PlainLower(Lower):
    """An IntEnum's member is a plain int here, which must still answer to `is` and `.value`."""

    def pre_lower(self) -> None:
        """Knowing that a record's fields can be read, LLVM reads them once before a loop."""
        super().pre_lower()
        given = self.call_conv.get_arguments(self.function)
        for value, kind in zip(given, self.fndesc.argtypes, strict=False):
            if not isinstance(self.context.data_model_manager[kind], RecordModel):
                break  # It may stand for several of LLVM's arguments.
            value.attributes.dereferenceable = kind.size

    def lower_expr(self, resty: types.Type, expr: ir.Expr) -> Value:
        if expr.op == "getattr" and expr.attr == "value" and self._is_whole(expr.value):
            return self._load(expr.value, resty)
        is_identity = expr.op == "binop" and expr.fn in (operator.is_, operator.is_not)
        if is_identity and self._is_whole(expr.lhs) and self._is_whole(expr.rhs):
            left, right = (self._load(side, types.int64) for side in (expr.lhs, expr.rhs))
            return self.builder.icmp_signed("==" if expr.fn is operator.is_ else "!=", left, right)
        return super().lower_expr(resty, expr)

    def _is_whole(self, variable: ir.Var) -> bool:
        return isinstance(self.typeof(variable.name), types.Integer)

    def _load(self, variable: ir.Var, kind: types.Type) -> Value:
        value = self.loadvar(variable.name)
        return self.context.cast(self.builder, value, self.typeof(variable.name), kind)


class GuardedLower(PlainLower):
    def pre_lower(self) -> None:
        super().pre_lower()
        self.context.guarded_function = self.function
        self._exits: list[tuple[llvm.Block, int]] = []
        """Each block that returns an error, and its line."""
        self._uses = defaultdict(list)
        self._is_bound: dict[str, Value] = {}
        """A flag for each version of a variable that some path leaves with no value."""
        statements = [each for block in self.blocks.values() for each in block.body]
        assignments = [each for each in statements if isinstance(each, ir.Assign)]
        for statement in statements:
            for variable in self._read_by(statement):
                self._uses[variable.name].append(statement)
        doubtful = {each.target.unversioned_name for each in assignments if _is_null(each.value)}
        for each in assignments:
            if each.target.unversioned_name in doubtful and each.target.name not in self._is_bound:
                flag = cgutils.alloca_once_value(self.builder, cgutils.false_bit)
                self._is_bound[each.target.name] = flag

    @staticmethod
    def _read_by(statement: ir.Stmt) -> list[ir.Var]:
        if not isinstance(statement, ir.Assign):
            return list(statement.list_vars())
        value = statement.value
        if isinstance(value, ir.Var):
            return [value]
        return list(value.list_vars()) if isinstance(value, ir.Expr) else []

    def lower_inst(self, inst: Any) -> None:
        blocks, self._statement = self.function.blocks, inst
        current, known = self.builder.block, len(blocks)
        self.context.is_storing = isinstance(inst, ir.SetItem | ir.StaticSetItem | ir.SetAttr)
        if self._is_bound:
            self._require_bound(inst)
        if isinstance(inst, ir.SetItem | ir.StaticSetItem):
            self._require_flat_index(inst.target, getattr(inst, "index_var", inst.index))
        elif isinstance(inst, ir.SetAttr):
            self._refuse_rounding(inst)
        super().lower_inst(inst)
        if self.context.site and not isinstance(inst, ir.Return):
            ended = (b for b in (current, *blocks[known:]) if isinstance(b.terminator, llvm.Ret))
            self._exits += [(block, inst.loc.line) for block in ended]
        if self.context.site and self.context.site.is_traced and not inst.is_terminator:
            self._trace(inst)

    def _refuse_rounding(self, store: ir.SetAttr) -> None:
        """Numba would quietly round a float that is put in a field of ints. Python refuses."""
        is_float = isinstance(self.typeof(store.value.name), types.Float)
        if is_float and not isinstance(self.fndesc.calltypes[store].args[1], types.Float):
            advice = "round it with int(...), or divide with //"
            raise TypingError(f"{store.attr} cannot hold a float: {advice}", store.loc)

    def _require_bound(self, inst: Any) -> None:
        builder, flags, is_bound = self.builder, self._is_bound, cgutils.true_bit
        target = inst.target if isinstance(inst, ir.Assign) else None
        for variable in self._read_by(inst):
            if variable.name not in flags:
                continue
            name, flag = variable.unversioned_name, builder.load(flags[variable.name])
            if target and inst.value is variable and target.unversioned_name == name:
                is_bound = flag  # Two paths meet here.
            else:
                message = f"{name} has no value yet"
                guards.raise_if(self.context, builder, builder.not_(flag), NameError, message)
        if target and target.name in flags:
            builder.store(
                cgutils.false_bit if _is_null(inst.value) else is_bound, flags[target.name]
            )

    def _require_flat_index(self, items: ir.Var, index: ir.Var) -> None:
        """Numba checks every index but that of `array.flat`."""
        kind = self.typeof(items.name)
        if isinstance(kind, types.NumpyFlatType):
            measure = self.context.get_function(len, signature(types.intp, kind))
            length = measure(self.builder, [self.loadvar(items.name)])
            guards.require_index(self.context, self.builder, self._load(index, types.intp), length)

    def lower_expr(self, resty: types.Type, expr: ir.Expr) -> Value:
        if expr.op in ("getitem", "static_getitem"):
            index = expr.index if expr.op == "getitem" else expr.index_var
            self._require_flat_index(expr.value, index)
        elif expr.op == "cast" and isinstance(resty, types.Integer):
            if isinstance(self.typeof(expr.value.name), types.Float):
                raise TypingError("it returns a float, but is declared as int", expr.loc)
        elif expr.op in ("binop", "inplace_binop"):
            op = expr.fn if expr.op == "binop" else expr.immutable_fn
            self._refuse_whole_sequences(expr.fn, expr.lhs, expr.rhs)
            return self._lower_arithmetic(resty, expr, op, expr.lhs, expr.rhs)
        elif expr.op == "unary":
            self._refuse_whole_sequences(expr.fn, expr.value)
        elif expr.op == "call":
            return self._lower_call(resty, expr)
        return super().lower_expr(resty, expr)

    def _refuse_whole_sequences(self, op: guards.Operator, *operands: ir.Var) -> None:
        if reason := sequences.objection(op, [self.typeof(each.name) for each in operands]):
            raise TypingError(reason, self._statement.loc)

    def _lower_arithmetic(
        self, resty: types.Type, expr: ir.Expr, op: guards.Operator, left: ir.Var, right: ir.Var
    ) -> Value:
        context, builder, kind = self.context, self.builder, self._result_of(expr)
        if isinstance(kind, types.Integer) and op in (*_MODULAR, operator.rshift, operator.pow):
            values = [self._load(side, kind) for side in (left, right)]
            guards.require_count(context, builder, op, values[1])
            may_wrap = types.uint64 in (self.typeof(left.name), self.typeof(right.name))
            if not (may_wrap or self._is_masked(self._statement.target)):
                guards.require_room(context, builder, op, kind, *values)
        result = super().lower_expr(resty, expr)
        if op is operator.pow and isinstance(resty, types.Float):
            self._require_finite(result, [left, right])
        return result

    def _lower_call(self, resty: types.Type, expr: ir.Expr) -> Value:
        callee, args = self.typeof(expr.func.name), expr.args
        function = getattr(callee, "typing_key", None)
        if function is pow and len(args) == 2:
            return self._lower_arithmetic(resty, expr, operator.pow, *args)
        if function is bool and args:
            self._refuse_whole_sequences(bool, *args)
        if function in _TO_WHOLE and len(args) == 1:
            self._require_fit(args[0], types.int64, only=types.Float)
        if isinstance(callee, types.BoundFunction) and function == (types.Array, "fill"):
            self._require_fit(args[0], callee.this.dtype, only=types.Number)
        result = super().lower_expr(resty, expr)
        if getattr(function, "__module__", "") == "math" and isinstance(resty, types.Float):
            self._require_finite(result, args)
        return result

    def _result_of(self, expr: ir.Expr) -> types.Type:
        return types.unliteral(self.fndesc.calltypes[expr].return_type)

    def _require_fit(self, variable: ir.Var, target: types.Type, only: type) -> None:
        if isinstance(kind := self.typeof(variable.name), only):
            guards.require_fit(
                self.context, self.builder, self.loadvar(variable.name), kind, target
            )

    def _require_finite(self, result: Value, given: list[ir.Var]) -> None:
        floats = (each for each in given if isinstance(self.typeof(each.name), types.Float))
        values = [self.loadvar(each.name) for each in floats]
        guards.require_finite(self.context, self.builder, result, values)

    def _is_masked(self, variable: ir.Var) -> bool:
        """Whether only its low bits matter, as in a hash: `(old * PRIME + new) & MASK`."""
        uses = self._uses[variable.name]
        use = uses[0] if len(uses) == 1 and variable.is_temp else None
        expr = use.value if isinstance(use, ir.Assign) else None
        if not (use and isinstance(expr, ir.Expr) and expr.op == "binop"):
            return False
        return expr.fn is operator.and_ or (expr.fn in _MODULAR and self._is_masked(use.target))

    def _trace(self, inst: Any) -> None:
        """Report each number that gets a name, and each moment when the position may change."""
        name, value = "", llvm.DoubleType()(0)
        if isinstance(inst, ir.Assign):
            target, op = inst.target, getattr(inst.value, "op", None)
            is_number = isinstance(
                self.typeof(target.name), types.Integer | types.Float | types.Boolean
            )
            is_named = not (target.is_temp or op == "null" or self._is_merge(inst))
            if is_number and (is_named or op == "cast"):
                name = RESULT if op == "cast" else target.unversioned_name
                value = self._load(target, types.float64)
            elif op not in ("call", "inplace_binop"):
                return
        elif not self.context.is_storing:
            return
        site, text = self.context.site, self.context.insert_const_string(self.module, name)
        place = site.place(inst.loc.line)
        _report(self.context, self.builder, faults.REPORT_VALUE, site.library, place, text, value)

    @staticmethod
    def _is_merge(inst: ir.Assign) -> bool:
        value = inst.value
        return isinstance(value, ir.Var) and value.unversioned_name == inst.target.unversioned_name

    def post_lower(self) -> None:
        """An error gives its place as its status, unless a function further in has done so.

        That leaves a guard so small that it does not keep a function from being inlined.
        """
        builder, site = self.builder, self.context.site
        for block, line in self._exits:
            builder.position_before(block.terminator)
            status = block.terminator.return_value
            is_unplaced = builder.icmp_signed("==", status, RETCODE_USEREXC)
            block.terminator.replace_usage(
                status, builder.select(is_unplaced, site.place(line), status)
            )
        super().post_lower()


def _report(context: Context, builder: IRBuilder, symbol: str, library: str, *more: Value) -> None:
    args = [context.insert_const_string(builder.module, library), *more]
    shape = llvm.FunctionType(llvm.VoidType(), [arg.type for arg in args])
    builder.call(cgutils.get_or_insert_function(builder.module, shape, symbol), args)


def report_faults(
    context: Context, inner: llvm.Function, outer: llvm.Function, library: str
) -> None:
    """Make `outer` call `inner`, and turn an error that has a place into a `Fault`."""
    builder = IRBuilder(outer.append_basic_block())
    status = builder.call(inner, outer.args)
    with cgutils.if_unlikely(builder, builder.icmp_signed(">", status, RETCODE_USEREXC)):
        raised = builder.bitcast(builder.load(outer.args[1]), cgutils.voidptr_t)
        _report(context, builder, faults.REPORT_FAULT, library, status, raised)
        context.call_conv.return_user_exc(builder, faults.Fault)
    builder.ret(status)


def _is_null(value: object) -> bool:
    return isinstance(value, ir.Expr) and value.op == "null"
