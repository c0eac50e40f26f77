"""The quick ways to divide and to index a tuple give what Python does, at any size."""

import itertools

import pytest

import boardgame_envs as bg

STEPS = ((-1, 0.5), (2, 1.5), (7, -3.0))
PAIRS = ((-1, 0), (0, 1), (4, 9))
EDGES = (0, 1, 2, 3, 7, 255, 4097, 65_534, 65_535, 65_536, 65_537, 2**31, 2**40 + 1)


class Sums(bg.Position):
    left: int
    right: int
    found: bg.Array = bg.field(shape=4)


@bg.register("shortcuts-v0")
class Shortcuts(bg.Rules[Sums]):
    actions = ("divide", "look up")

    def apply_action(self, state, action):
        if action == 0:
            state.found[0], state.found[1] = state.left // state.right, state.left % state.right
            state.found[2], state.found[3] = divmod(state.left, state.right)
        else:
            state.found[0], state.found[1] = PAIRS[state.left]
            state.found[2] = STEPS[state.left][0]


GAME = bg.load_game("shortcuts")


def found(action, left, right=0):
    state = GAME.new_state()
    state.position.left, state.position.right = left, right
    return tuple(state.after(action).position.found.tolist())


def test_division_is_pythons_for_small_large_and_negative_numbers():
    numbers = [sign * edge for edge in EDGES for sign in (1, -1)]
    for left, right in itertools.product(numbers, filter(None, numbers)):
        assert found(0, left, right) == 2 * divmod(left, right)
    for right in range(1, 65_537, 61):
        for left in (65_535, 65_535 // right * right, 65_535 // right * right - 1):
            assert found(0, left, right) == 2 * divmod(left, right)
    with pytest.raises(bg.RulesError, match="by zero"):
        found(0, 5, 0)


def test_a_constant_tuple_is_indexed_from_either_end_and_never_beyond():
    for index in range(-3, 3):
        assert found(1, index)[:3] == (*PAIRS[index], STEPS[index][0])
    for index in (3, -4):
        with pytest.raises(bg.RulesError, match="out of"):
            found(1, index)
