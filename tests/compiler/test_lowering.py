"""Small generated games give the same positions compiled and in Python, or else raise."""

import itertools

import numpy as np
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import boardgame_envs as bg


class Pad(bg.Position):
    total: int = 5
    small: int = bg.field(3, dtype=np.int8)
    row: bg.Array = bg.field(2, shape=4)
    narrow: bg.Array = bg.field(60, shape=4, dtype=np.int8)


_OPERATORS = st.sampled_from(["+", "-", "*", "//", "%", "&", "^", "<", "=="])


def _joined(parts):
    return st.one_of(
        st.builds("({} {} {})".format, parts, _OPERATORS, parts),
        st.builds("({} >> {})".format, parts, parts),
        st.builds("({} % 256 << {})".format, parts, st.integers(0, 50)),
        st.builds("int(state.{}[int({})])".format, st.sampled_from(["row", "narrow"]), parts),
        st.builds("{}(int({}), int({}))".format, st.sampled_from(["min", "max"]), parts, parts),
        st.builds("({} if {} else {})".format, parts, parts, parts),
        st.builds("abs(int({}))".format, parts),
    )


_LEAVES = st.integers(-4, 130).map("({})".format) | st.sampled_from(
    ["action", "state.total", "state.small", "state.to_act"]
)
NUMBERS = st.recursive(_LEAVES, _joined, max_leaves=5)
TARGETS = st.sampled_from(["state.total", "state.small"]) | st.builds(
    "state.{}[int({})]".format, st.sampled_from(["row", "narrow"]), NUMBERS
)
STATEMENTS = st.builds("{} = {}".format, TARGETS, NUMBERS)
_numbers = itertools.count()


def game_of(statements):
    """Each action runs one of the statements."""
    body = "".join(f"    if action == {n}: {line}\n" for n, line in enumerate(statements))
    scope = {"__name__": __name__}
    exec(
        f"def apply_action(self, state, action):\n{body}    state.to_act = 1 - state.to_act", scope
    )

    class Generated(bg.Rules[Pad]):
        actions, apply_action = len(statements), scope["apply_action"]

    name = f"generated{next(_numbers)}"
    bg.register(f"{name}-v0")(Generated)
    return bg.load_game(name)


@settings(max_examples=4, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
@given(st.lists(STATEMENTS, min_size=24, max_size=24, unique=True), st.integers(0, 2**32))
def test_compiled_rules_give_pythons_position_or_raise(statements, seed):
    game, agreed = game_of(statements), 0
    state = game.new_state()
    for action in np.random.default_rng(seed).integers(len(statements), size=400).tolist():
        plain = state.clone()
        try:
            game.rules.apply_action(plain.position, action)
        except (ArithmeticError, IndexError, ValueError):
            plain = None
        try:
            state.apply(action)
        except bg.RulesError as error:
            # Python's own ints have no limit, and ours have 64 bits.
            assert plain is None or "int64" in str(error) or "shift" in str(error), statements[
                action
            ]
        else:
            assert plain and plain.key() == state.key(), statements[action]
            agreed += 1
    assert agreed > 40
