"""Numba's last stage, from typed statements to LLVM's, with `guards` round an author's own."""

import math
import operator
from collections import defaultdict
from typing import Any, NamedTuple

from llvmlite import ir as llvm  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils, ir
from numba.core.cpu import CPUContext
from numba.core.errors import TypingError
from numba.core.lowering import Lower
from numba.core.typing.templates import signature

from boardgame_envs.engine.compiled import faults, guards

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


class Context(CPUContext):
    """What Numba's own implementations see while one of our functions is lowered."""

    enable_boundscheck = False  # In place of a property that NUMBA_BOUNDSCHECK=0 overrules.
    allow_dynamic_globals = False  # A large table would be read by an address that may be freed.
    is_guarded = False
    site: Site | None = None
    guarded_function: Any = None
    is_storing = False

    def guards(self, builder: Any) -> bool:
        """Numba's helpers share the context, and may mean their numbers to wrap."""
        return builder.function is self.guarded_function

    def cast(self, builder: Any, value: Any, source: Any, target: Any) -> Any:
        if self.guards(builder) and isinstance(target, types.Integer):
            # Between int64 and uint64, only a store loses anything.
            is_narrow = types.unliteral(target).bitwidth < 64
            if is_narrow or self.is_storing or isinstance(source, types.Float):
                guards.require_fit(self, builder, value, source, target)
        return super().cast(builder, value, source, target)

    def get_ufunc_info(self, ufunc: Any) -> Any:
        """The loops of an operation on whole arrays."""
        loops, op = super().get_ufunc_info(ufunc), guards.OPERATOR_OF_UFUNC.get(ufunc)

        def guarded(loop: Any) -> Any:
            def run(context: Any, builder: Any, call: Any, args: Any) -> Any:
                if self.guards(builder):
                    guards.require_divisor(context, builder, op, args[1])
                    kind = call.return_type
                    if isinstance(kind, types.Integer) and kind != types.uint64:
                        guards.require_count(context, builder, op, args[1])
                        guards.require_room(context, builder, op, kind, *args)
                return loop(context, builder, call, args)

            return run

        return {key: guarded(loop) for key, loop in loops.items()} if op else loops


class PlainLower(Lower):
    """An IntEnum's member is a plain int here, which must still answer to `is` and `.value`."""

    def lower_expr(self, resty: Any, expr: Any) -> Any:
        if expr.op == "getattr" and expr.attr == "value" and self._is_whole(expr.value):
            return self._load(expr.value, resty)
        is_identity = expr.op == "binop" and expr.fn in (operator.is_, operator.is_not)
        if is_identity and self._is_whole(expr.lhs) and self._is_whole(expr.rhs):
            left, right = (self._load(side, types.int64) for side in (expr.lhs, expr.rhs))
            return self.builder.icmp_signed("==" if expr.fn is operator.is_ else "!=", left, right)
        return super().lower_expr(resty, expr)

    def _is_whole(self, variable: Any) -> bool:
        return isinstance(self.typeof(variable.name), types.Integer)

    def _load(self, variable: Any, kind: Any) -> Any:
        value = self.loadvar(variable.name)
        return self.context.cast(self.builder, value, self.typeof(variable.name), kind)


class GuardedLower(PlainLower):
    def pre_lower(self) -> None:
        super().pre_lower()
        self.context.guarded_function = self.function
        self._exits: list[tuple[Any, int]] = []
        """Each block that returns an error, and its line."""
        self._uses = defaultdict(list)
        self._is_bound: dict[str, Any] = {}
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
    def _read_by(statement: Any) -> list[Any]:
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
        if not isinstance(inst, ir.Return):
            ended = (b for b in (current, *blocks[known:]) if isinstance(b.terminator, llvm.Ret))
            self._exits += [(block, inst.loc.line) for block in ended]
        if self.context.site and self.context.site.is_traced and not inst.is_terminator:
            self._trace(inst)

    def _refuse_rounding(self, store: Any) -> None:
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

    def _require_flat_index(self, items: Any, index: Any) -> None:
        """Numba checks every index but that of `array.flat`."""
        kind = self.typeof(items.name)
        if isinstance(kind, types.NumpyFlatType):
            measure = self.context.get_function(len, signature(types.intp, kind))
            length = measure(self.builder, [self.loadvar(items.name)])
            guards.require_index(self.context, self.builder, self._load(index, types.intp), length)

    def lower_expr(self, resty: Any, expr: Any) -> Any:
        if expr.op in ("getitem", "static_getitem"):
            index = expr.index if expr.op == "getitem" else expr.index_var
            self._require_flat_index(expr.value, index)
        elif expr.op == "cast" and isinstance(resty, types.Integer):
            if isinstance(self.typeof(expr.value.name), types.Float):
                raise TypingError("it returns a float, but is declared as int", expr.loc)
        elif expr.op in ("binop", "inplace_binop"):
            op = expr.fn if expr.op == "binop" else expr.immutable_fn
            return self._lower_arithmetic(resty, expr, op, expr.lhs, expr.rhs)
        elif expr.op == "call":
            return self._lower_call(resty, expr)
        return super().lower_expr(resty, expr)

    def _lower_arithmetic(self, resty: Any, expr: Any, op: Any, left: Any, right: Any) -> Any:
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

    def _lower_call(self, resty: Any, expr: Any) -> Any:
        callee, args = self.typeof(expr.func.name), expr.args
        function = getattr(callee, "typing_key", None)
        if function is pow and len(args) == 2:
            return self._lower_arithmetic(resty, expr, operator.pow, *args)
        if function in _TO_WHOLE and len(args) == 1:
            self._require_fit(args[0], types.int64, only=types.Float)
        if isinstance(callee, types.BoundFunction) and function == (types.Array, "fill"):
            self._require_fit(args[0], callee.this.dtype, only=types.Number)
        result = super().lower_expr(resty, expr)
        if getattr(function, "__module__", "") == "math" and isinstance(resty, types.Float):
            self._require_finite(result, args)
        return result

    def _result_of(self, expr: Any) -> Any:
        return types.unliteral(self.fndesc.calltypes[expr].return_type)

    def _require_fit(self, variable: Any, target: Any, only: type) -> None:
        if isinstance(kind := self.typeof(variable.name), only):
            guards.require_fit(
                self.context, self.builder, self.loadvar(variable.name), kind, target
            )

    def _require_finite(self, result: Any, given: list[Any]) -> None:
        floats = (each for each in given if isinstance(self.typeof(each.name), types.Float))
        values = [self.loadvar(each.name) for each in floats]
        guards.require_finite(self.context, self.builder, result, values)

    def _is_masked(self, variable: Any) -> bool:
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
        text = self.context.insert_const_string(self.module, name)
        self._report(faults.REPORT_VALUE, cgutils.intp_t(inst.loc.line), text, value)

    @staticmethod
    def _is_merge(inst: Any) -> bool:
        value = inst.value
        return isinstance(value, ir.Var) and value.unversioned_name == inst.target.unversioned_name

    def _report(self, symbol: str, line: Any, *more: Any) -> None:
        site, builder = self.context.site, self.builder
        library = self.context.insert_const_string(self.module, site.library)
        distance = builder.sub(line, cgutils.intp_t(site.first_line))
        args = [library, cgutils.intp_t(site.number), distance, *more]
        shape = llvm.FunctionType(llvm.VoidType(), [arg.type for arg in args])
        builder.call(cgutils.get_or_insert_function(self.module, shape, symbol), args)

    def post_lower(self) -> None:
        """Every error leaves by one block, which reports its line."""
        if self.context.site and self._exits:
            builder = self.builder
            builder.position_at_end(fault := self.function.append_basic_block("fault"))
            code, line = builder.phi(cgutils.int32_t), builder.phi(cgutils.intp_t)
            for block, number in self._exits:
                code.add_incoming(block.terminator.return_value, block)
                line.add_incoming(cgutils.intp_t(number), block)
                jump = llvm.Branch(block, "br", [fault])
                block.instructions[-1] = block.terminator = jump
            # Below 0, Python has raised something of its own, as while printing.
            with builder.if_then(builder.icmp_signed("<", code, code.type(0))):
                builder.ret(code)
            raised = builder.bitcast(builder.load(self.function.args[1]), cgutils.voidptr_t)
            self._report(faults.REPORT_FAULT, line, raised)
            self.module.globals[faults.REPORT_FAULT].attributes.add("cold")
            self.context.call_conv.return_user_exc(builder, faults.Fault)
        super().post_lower()


def _is_null(value: Any) -> bool:
    return isinstance(value, ir.Expr) and value.op == "null"
