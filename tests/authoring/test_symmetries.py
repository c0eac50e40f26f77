import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_envs.authoring.symmetries import all_byte_orders
from tests.games.toys import connect_four


class Plot(bg.Record):
    crops: bg.Array = bg.field(shape=(3, 3))


class Garden(bg.Position):
    pieces: bg.Array = bg.grid(3, 3)
    heights: bg.Array = bg.field(shape=(3, 3), per_seat=True, dtype=float)
    plot: Plot
    row: bg.Array = bg.field(shape=3)


def rules_with(*names, position=Garden):
    class Turned(bg.Rules[position]):
        actions, symmetries = 1, names

        def apply_action(self, state, action):
            pass

    return Turned()


@pytest.mark.parametrize(
    ("names", "count"),
    [(["left_right"], 1), (["left_right", "up_down"], 3), (["quarter_turn", "diagonal"], 7)],
)
def test_symmetries_that_follow_from_those_declared_count_too(names, count):
    assert len(all_byte_orders(rules_with(*names), names)) == count


def test_every_array_of_the_boards_shape_is_turned_and_no_other():
    rules, cells = rules_with("left_right"), np.arange(9).reshape(3, 3)
    before = rules.layout.view(rules.start.copy())
    before.pieces[:], before.heights[:], before.plot.crops[:] = cells % 2, cells / 7, 1000 * cells
    before.row[:] = 1, 2, 3
    [order] = all_byte_orders(rules, rules.symmetries)
    after = rules.layout.view(before._bytes[order])
    assert (after.heights == before.heights[..., ::-1]).all()
    assert (after.plot.crops == 1000 * cells[:, ::-1]).all() and after.row.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("name", "position", "problem"),
    [
        ("left-right", Garden, "did you mean 'left_right'"),
        ("diagonal", connect_four.Rack, "needs a square"),
        ("up_down", bg.Position, "no field with rows and columns"),
    ],
)
def test_a_symmetry_that_cannot_be_is_refused(name, position, problem):
    with pytest.raises(bg.RulesError, match=problem):
        rules_with(name, position=position)
