"""How the engine's loops call a game: by the addresses in its `GAME` record.

As plain Python, the same functions find the rules by that record, and call their methods.
"""

import inspect
import weakref
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from llvmlite.ir import IRBuilder, Value
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import Signature
from numba.extending import intrinsic

from boardgame_envs.authoring.introspection import DeclaredOptions, declared_options, overrides
from boardgame_envs.authoring.kernel import compiled_as, kernel, unchecked
from boardgame_envs.authoring.layout import HEADER, SEATS, Layout, Member, point_at
from boardgame_envs.authoring.options import choices_of
from boardgame_envs.authoring.position import Position
from boardgame_envs.authoring.rules import Rules
from boardgame_envs.compiler import library
from boardgame_envs.compiler.driver import Compiler, call_address
from boardgame_envs.compiler.faults import SEE_CHECK_GAME
from boardgame_envs.compiler.lowering import Context
from boardgame_envs.compiler.records import RecordType, copy_of
from boardgame_envs.compiler.sequences import PYTHON_SEQUENCES, Nesting, as_array
from boardgame_envs.compiler.signatures import GAME
from boardgame_envs.compiler.sources import Sources, is_engine, names_in, source_digest
from boardgame_envs.support.arrays import Array, Element
from boardgame_envs.support.errors import RulesError

_CACHE = types.int16[:, ::1]
HOOKS: dict[str, tuple[types.Type, ...]] = {
    "legal_actions": (types.int16[::1],),
    "apply_action": (types.int64,),
    "chance_weights": (types.float64[::1],),
    "apply_outcome": (types.int64,),
    "observe_planes": (types.int64, types.uint8[:, :, ::1]),
    "observe_vector": (types.int64, types.float32[::1], _CACHE),
    "greedy_action": (_CACHE,),
    "draw_action": (types.int64,),
}
"""What each takes after the rules and the position."""
_COUNTING = ("legal_actions", "chance_weights", "greedy_action", "draw_action")
_BAD_LIST = f"legal_actions must list actions once each, in order, and count them{SEE_CHECK_GAME}"
_HEADER = RecordType(HEADER, None)
_live: "weakref.WeakValueDictionary[int, CompiledRules]" = weakref.WeakValueDictionary()


@intrinsic
def _point_at(_context: Any, data: Any) -> Any:
    def build(context: Context, builder: IRBuilder, _: Signature, args: list[Value]) -> Value:
        array = context.make_array(data)(context, builder, args[0])
        return builder.bitcast(array.data, context.get_value_type(_HEADER))

    return _HEADER(data), build


@compiled_as(_point_at)
def as_position(data: Array) -> Position:
    """The header of the position in these bytes."""
    position: Position = HEADER.view(data)
    return position


def _hook(name: str) -> Callable[..., int]:
    index, args = list(HOOKS).index(name), (types.voidptr, _HEADER, *HOOKS[name])

    def build(context: Context, builder: IRBuilder, _: Signature, given: list[Value]) -> Value:
        words = builder.bitcast(given[0], cgutils.voidptr_t.as_pointer())
        rules, address = (
            builder.load(builder.gep(words, [cgutils.intp_t(w)])) for w in (0, 1 + index)
        )
        values = [rules, *cgutils.unpack_tuple(builder, given[1])]
        return call_address(context, builder, address, args, values)

    @intrinsic
    def compiled(_context: Any, game: Any, *_given: Any) -> Any:
        return types.int64(game, types.StarArgTuple.from_types(args[1:])), build

    @compiled_as(compiled)
    def plain(game: Element, state: Position, *given: Any) -> int:
        found = _live[int(game.rules)]
        numbers = (each.item() if isinstance(each, np.generic) else each for each in given)
        position = found.rules.layout.view(state._bytes)
        result: int = found.functions[index](found.rules, position, *numbers)
        return result

    return plain


legal_actions, apply_action, chance_weights, apply_outcome = map(_hook, list(HOOKS)[:4])
observe_planes, observe_vector, greedy_action, draw_action = map(_hook, list(HOOKS)[4:])


@kernel
def _count_or_all(count: Any, weights: Array) -> int:
    if count is None:
        return len(weights)
    return int(count)


def _chance_weights(rules: Rules[Any], state: Position, weights: Array) -> int:
    return _count_or_all(rules.chance_weights(state, weights), weights)


def _legal_actions(rules: Rules[Any], state: Position, legal: Array) -> int:
    """The engine trusts the list, as the indexes of a mask."""
    count, last = rules.legal_actions(state, legal[: rules.num_actions]), -1
    is_sound = 0 <= count <= rules.num_actions
    for action in legal[: count if is_sound else 0]:
        is_sound &= action > last
        last = action
    if not (is_sound and last < rules.num_actions):
        raise RulesError(_BAD_LIST)
    return int(count)


def _draw_action(rules: Rules[Any], state: Position, word: int) -> int:
    """Try actions at random until one is legal. It gives -1 once listing them would be cheaper."""
    for _ in range(rules.num_actions):
        word = (word * 1664525 + 1013904223) & 0xFFFFFFFF  # A step of the dice costs far more.
        action = (word * rules.num_actions) >> 32
        if rules.is_legal(state, action):
            return action
    return -1


def _draw_nothing(_rules: Rules[Any], _state: Position, _word: int) -> int:
    return -1


def _uncached_vector(rules: Rules[Any], state: Position, seat: int, out: Array, _: Array) -> None:
    rules.observe_vector(state, seat, out)


def _uncached_greedy(rules: Rules[Any], state: Position, _: Array) -> int:
    return int(rules.greedy_action(state))


@unchecked
def _mask(rules: Rules[Any], view: Position, seat: int) -> None:
    words, kept, blanks = view._i8, rules._kept[seat], rules._blanks[seat]
    for word in range(len(words)):
        words[word] = words[word] & kept[word] | blanks[word]


def _planes_of_view(rules: Rules[Any], state: Position, seat: int, out: Array) -> None:
    view = copy_of(state)
    _mask(rules, view, seat)
    rules.observe_planes(view, seat, out)


def _vector_of_view(rules: Rules[Any], state: Position, seat: int, out: Array, _: Array) -> None:
    view = copy_of(state)
    _mask(rules, view, seat)
    rules.observe_vector(view, seat, out)


def _greedy_of_view(rules: Rules[Any], state: Position, _: Array) -> int:
    view = copy_of(state)
    _mask(rules, view, state.to_act)
    return int(rules.greedy_action(view))


def _functions(rules: Rules[Any]) -> list[Callable[..., Any]]:
    """What is compiled for each hook. With secrets, whatever is for one seat gets only its view."""
    owner = type(rules)
    ours = {"chance_weights": _chance_weights, "draw_action": _draw_action}
    functions: dict[str, Any] = {name: ours.get(name) or getattr(owner, name) for name in HOOKS}
    if overrides(owner, "legal_actions"):
        functions |= {"legal_actions": _legal_actions, "draw_action": _draw_nothing}
    for name, uncached in (
        ("observe_vector", _uncached_vector),
        ("greedy_action", _uncached_greedy),
    ):
        if "cache" not in inspect.signature(functions[name]).parameters:
            functions[name] = uncached
        elif rules.has_secrets:
            raise RulesError(f"{name} can take no cache in a game with secrets: all seats share it")
    if rules.has_secrets:
        functions |= {"apply_action": owner._take_action, "apply_outcome": owner._take_outcome}
        functions |= {"observe_planes": _planes_of_view, "observe_vector": _vector_of_view}
        functions["greedy_action"] = _greedy_of_view
    return list(functions.values())


def _is_fixed(name: str, options: DeclaredOptions) -> bool:
    """Whether no option is likely to change a number. If one does, the game compiles again."""
    if name == SEATS:
        return not options.seats_option
    return not options and name in ("num_actions", "num_outcomes", "_grid_start", "_grid_stop")


def classes_of(layout: Layout) -> list[type]:
    inner = (member.kind for member in layout.members.values() if isinstance(member.kind, Layout))
    return [layout.owner, *(owner for each in inner for owner in classes_of(each))]


class CompiledRules:
    """One game's rules as machine code, and its options as that code reads them."""

    def __init__(self, label: str, rules: Rules[Any], *, is_traced: bool = False) -> None:
        if assigned := [name for name in HOOKS if name in vars(rules) and hasattr(Rules, name)]:
            raise RulesError(f"{assigned[0]} must be a method of the class, not set in prepare")
        self.rules, self.functions = rules, _functions(rules)
        sources = Sources(self.functions, [type(rules), *classes_of(rules.layout)])
        self._arrays: list[Array] = []
        self._unreadable: dict[str, object] = {}
        self._layout, self._options = self._pack(sorted(sources.names.keys() & vars(rules).keys()))
        sources.add([self._layout, self._layout.constants, rules.layout, list(self._unreadable)])
        sources.add(source_digest(__name__))
        self.names_used, self.attributes_read = set(sources.names), list(self._layout.members)
        self.authors_functions = [each for each in sources.functions if not is_engine(each)]
        self.digest = sources.digest
        """Of the machine code."""
        self.return_range: tuple[float, float] = (rules.return_range[0], rules.return_range[1])
        payers, leavers = (
            {function for function in sources.functions if name in names_in(function.__code__)}
            for name in ("returns", "finished")
        )
        start = HEADER.view(rules.start)
        self.only_win_pays = payers == {Rules.win} and not start.returns.any()
        self.seats_may_finish = bool(leavers - {Rules.win, Rules.next_seat} or start.finished.any())
        if self.only_win_pays:
            self.return_range = (-1, 1)
        enders = {each for each in sources.functions if "GAME_OVER" in names_in(each.__code__)}
        self.is_decisive: bool = rules.is_decisive or payers == enders == {Rules.win}
        self.records = np.zeros(1, GAME)
        record = self.records[0]
        record.rules = self._options.ctypes.data
        for name in ("num_seats", "num_actions", "num_outcomes", "max_moves"):
            record[name] = getattr(rules, name)
        record.num_teams, record.vector_size = len(rules.teams), len(rules.vector_names)
        record.lowest, record.highest = self.return_range
        record.team_sizes[: len(rules.teams)] = list(map(len, rules.teams))
        record.team_of[:] = -1
        record.team_of[: rules.num_seats] = rules._team_of
        _live[int(record.rules)] = self
        if not library.IS_PLAIN_PYTHON:
            record.hooks[:] = library.load(label, sources, self._exports, is_traced).addresses

    def _exports(self, compiler: Compiler) -> list[str]:
        compiler.unreadable = self._unreadable
        first = RecordType(self._layout, compiler), RecordType(self.rules.layout, compiler)
        return [
            compiler.export_hook(
                function, (types.int64 if name in _COUNTING else types.none)(*first, *args)
            )
            for function, (name, args) in zip(self.functions, HOOKS.items(), strict=True)
        ]

    def _pack(self, names: list[str]) -> tuple[Layout, Array]:
        """Eight bytes for each number, and for each array's address and sides."""
        members: dict[str, Member] = {}
        constants = {}
        data, options_declared = bytearray(), declared_options(type(self.rules))
        for name in names:
            value, offset = getattr(self.rules, name), len(data)
            if name in options_declared and (choices := choices_of(options_declared[name])):
                members[name] = Member(name, offset, choices, np.dtype("i8"))
                data += np.int64(choices.index(value)).tobytes()
            elif type(value) is int and _is_fixed(name, options_declared):
                constants[name] = value
            elif isinstance(value, int | float | np.number | np.bool_):
                number = np.array(value.item() if isinstance(value, np.generic) else value)
                members[name] = Member(name, offset, type(value), number.dtype)
                data += number.tobytes().ljust(8, b"\0")
            elif (
                isinstance(value, (np.ndarray, *PYTHON_SEQUENCES))
                and (array := as_array(value)) is not None
            ):
                members[name] = Member.elsewhere(name, offset, array.dtype, array.ndim)
                if isinstance(value, np.ndarray):
                    array = np.ascontiguousarray(value)
                else:
                    members[name] = replace(members[name], kind=Nesting.of(value))
                self._arrays.append(array)
                data += bytes(8 * (1 + array.ndim))
                point_at(array, members[name], data)
            else:
                self._unreadable[name] = value
        options = np.frombuffer(data + bytes(8), np.int64).copy()
        return Layout(type(self.rules), members, options.nbytes, constants), options
