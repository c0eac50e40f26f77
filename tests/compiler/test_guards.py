"""Compiled rules mean what the Python means, or raise. One class holds every case."""

import math
from enum import IntEnum

import gymnasium
import numba
import numpy as np
import pettingzoo
import pytest

import boardgame_envs as bg
from tests.helpers import python


class Good(IntEnum):
    WOOD = 0
    CLAY = 1
    ORE = 2
    METAL = 2


COSTS, ORDER = (3, 5, 7), (Good.ORE, 0)
LARGE = [n % 7 + 1 for n in range(3**11)]


class Store(bg.Position):
    got: float
    whole: int
    small: int = bg.field(dtype=np.int8)
    good: Good = Good.CLAY
    row: bg.Array = bg.field(1, shape=3)
    cells: bg.Array = bg.field(1, shape=(2, 2))
    bytes_: bg.Array = bg.field(100, shape=2, dtype=np.int8)
    counts: bg.Array = bg.field(1, shape=2, dtype=np.uint8)


@numba.njit
def item(row, index):
    return row[index]


@bg.kernel
def countdown(number: int) -> int:
    return 0 if number == 0 else 1 + countdown(number - 1)


@bg.kernel
def price(good=Good.ORE):
    return COSTS[good]


# Each line is one case, of `n`. The comments are what the tests look for.
# fmt: off
@bg.kernel
def risk(rules, state, case, n):
    if case == 0: state.row[n] = 2  # write
    elif case == 1: state.got = state.cells[0, n]  # read
    elif case == 2: state.got = COSTS[n]  # tuple
    elif case == 3: state.got = state.cells.flat[n]  # flat
    elif case == 4: state.got = item(state.row, n)
    elif case == 5: state.got = 100 // n  # floor
    elif case == 6: state.got = 100 % n  # remainder
    elif case == 7: state.got = 1.5 / n  # divide
    elif case == 8: state.row[:] //= n  # divide all
    elif case == 9: state.bytes_[0] += n  # narrow item
    elif case == 10: state.bytes_[:] = n  # narrow slice
    elif case == 11: state.bytes_.fill(n)  # narrow fill
    elif case == 12: state.bytes_[:] += n  # narrow sum
    elif case == 13: state.bytes_[:n] += state.bytes_[:n]  # narrow arrays
    elif case == 14: state.small = n  # narrow field
    elif case == 15: state.counts[0] -= n  # below zero
    elif case == 16: state.whole = n * 2**60  # product
    elif case == 17: state.whole = 1 << n  # shift
    elif case == 18: state.whole = 3**n  # power
    elif case == 19: state.got = math.sqrt(n)  # root
    elif case == 20: state.whole = int(10.0**n)  # to int
    elif case == 21: state.good = n  # member
    elif case == 22: state.got = Good(n)  # call
    elif case == 23: state.got = countdown(n)
    elif case == 24: rules.win(state, n)  # winner
    elif case == 25: state.got = (n * 6364136223846793005 + 1) & 0xFFFF
    elif case == 26: state.got = LARGE[n]  # large
    elif case == 27: state.row[0] = 1e10**n  # float item
    elif case == 28 and n < 1: raise KeyError("not positive")  # own
    elif case == 29:
        if n > 0: late = n
        state.got = late  # unbound


@bg.kernel
def with_members(state, case):
    good, total = state.good, 0
    if case == 0: total = state.row[good] + state.cells[good, Good.WOOD] + COSTS[good]
    elif case == 1: total = (1 if good else 0) + (not Good.WOOD) + -good + abs(good) + good.value
    elif case == 2:
        for each in Good: total += COSTS[each] * len(Good)
    elif case == 3: total = (good is Good.CLAY) + 2 * (good is not Good(2)) + 4 * (good in Good)
    elif case == 4:
        for step in range(good, Good.METAL + 1): total += max(step, good) + ORDER[step - 1]
    elif case == 5: total = price() + price(good) + (good << Good.ORE) + int(good) + float(good)
    return total
# fmt: on


@bg.register("risky-v0")
class Risky(bg.Rules[Store]):
    case: int = 0
    n: int = bg.field(0, low=-(10**9))
    actions = ("risk", "members", "rest")

    def apply_action(self, state, action):
        state.to_act = 1 - state.to_act
        if action == 0:
            risk(self, state, self.case, self.n)
        elif action == 1:
            state.got = with_members(state, self.case)


with open(__file__) as source:
    LINES = source.read().splitlines()


def line_ending(text):
    return next(number for number, line in enumerate(LINES, 1) if line.endswith(text))


def in_both(case, n, action=0):
    game = bg.load_game("risky", case=case, n=n)
    plain = game.new_state()
    game.rules.apply_action(plain.position, action)
    return game.new_state().after(action).key(), plain.key()


CASES = [
    (0, -3, 3, "# write", "index out of range"),
    (0, 2, -4, "# write", "index out of range"),
    (1, 1, 2, "# read", "index out of range"),
    (2, -1, 3, "# tuple", "index out of range"),
    (3, 3, 4, "# flat", "index out of range"),
    (4, 2, 3, "return row[index]", "item raises an index out of range"),
    (5, -7, 0, "# floor", "ZeroDivisionError"),
    (6, -7, 0, "# remainder", "ZeroDivisionError"),
    (7, 2, 0, "# divide", "ZeroDivisionError"),
    (8, -2, 0, "# divide all", "ZeroDivisionError"),
    (9, 27, 28, "# narrow item", "int8 holds -128 to 127"),
    (10, -128, -129, "# narrow slice", "int8 holds"),
    (11, 127, 128, "# narrow fill", "int8 holds"),
    (12, 27, 28, "# narrow sum", "int8"),
    (13, 0, 1, "# narrow arrays", "does not fit in int8"),
    (14, 127, 128, "# narrow field", "int8 holds"),
    (15, 1, 2, "# below zero", "uint8 holds 0 to 255"),
    (16, -8, 8, "# product", "does not fit in int64"),
    (17, 62, 64, "# shift", "a shift is from 0 to 63"),
    (17, 0, -1, "# shift", "a shift is from 0 to 63"),
    (18, 39, 40, "# power", "int64 holds"),
    (18, 0, -1, "# power", "negative power"),
    (19, 0, -1, "# root", "math domain"),
    (20, 18, 19, "# to int", "int64 holds"),
    (21, 2, 3, "# member", "not a valid Good"),
    (22, 2, 3, "# call", "not a valid Good"),
    (23, 500, -1, "1 + countdown(number - 1)", "RecursionError"),
    (24, 1, bg.EMPTY, "# winner", "the winner is no seat"),
    (26, 150_000, 3**11, "# large", "index out of range"),
    (27, 1, 2, "# float item", "int64 holds"),
    (28, 1, 0, "# own", r"KeyError \(not positive\)"),
    (29, 1, 0, "# unbound", "late has no value yet"),
]


@pytest.mark.parametrize(("case", "safe", "unsafe", "line", "reason"), CASES)
def test_it_does_what_python_does_or_raises_with_the_line(case, safe, unsafe, line, reason):
    compiled, plain = in_both(case, safe)
    assert compiled == plain
    state = bg.load_game("risky", case=case, n=unsafe).new_state()
    with pytest.raises(bg.RulesError, match=reason) as raised:
        state.apply(0)
    assert f"test_guards.py, line {line_ending(line)}:" in str(raised.value)
    assert state.data.tobytes() == state.game.new_state().data.tobytes()


def test_a_hash_may_overflow_if_only_its_low_bits_are_kept():
    compiled, plain = in_both(25, 123_456_789)
    assert compiled == plain


@pytest.mark.parametrize("case", range(6))
def test_an_int_enum_works_wherever_an_int_does(case):
    compiled, plain = in_both(case, 0, action=1)
    assert compiled == plain


def test_a_batch_needs_a_reset_after_a_fault_and_no_other_game_is_changed():
    batch = bg.Batch([bg.load_game("risky", n=n) for n in (40, 0)], 2, threads=2)
    batch.reset()
    with pytest.raises(bg.RulesError, match="index out of range"):
        batch.step([0, 2])
    for use in (lambda: batch.step([2, 2]), batch.random_actions, lambda: batch.state(1)):
        with pytest.raises(RuntimeError, match=r"call reset\(\)"):
            use()
    assert batch.reset().current_player.tolist() == [0, 0]
    assert batch.step([2, 0]).current_player.tolist() == [1, 1]


@pytest.mark.parametrize("kind", ["aec", "one side", "vector"])
def test_an_env_needs_a_reset_after_a_fault(kind):
    gym = {"id": "boardgame_envs/Risky-v0", "n": 40, "side": "player_0", "opponent": lambda _: 2}
    if kind == "aec":
        env = pettingzoo.make("aec", "boardgame_envs/risky-v0", n=40)
    else:
        env = gymnasium.make_vec(**gym) if kind == "vector" else gymnasium.make(**gym)
    risk, rest = ([0], [2]) if kind == "vector" else (0, 2)
    env.reset(seed=0)
    with pytest.raises(bg.RulesError, match="index out of range"):
        env.step(risk)
    with pytest.raises(RuntimeError, match=r"call reset\(\)"):
        env.step(rest)
    env.reset()
    env.step(rest)


def test_numbas_own_switch_does_not_turn_the_checks_off():
    code = """
import boardgame_envs as bg
class Row(bg.Position):
    cells: bg.Array = bg.field(shape=2)
@bg.register("unswitched-v0")
class Slip(bg.Rules[Row]):
    actions = 3
    def apply_action(self, state, action): state.cells[action] = 1
bg.load_game("unswitched").new_state().apply(2)
"""
    assert "line 9" in python(code, check=False, NUMBA_BOUNDSCHECK="0").stderr


def test_other_numba_code_is_left_as_it_was():
    with pytest.raises(numba.TypingError):
        numba.njit(lambda number: number.value)(1)
