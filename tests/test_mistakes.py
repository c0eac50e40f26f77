"""Slips that a newcomer makes in Python each get an error that names the cause."""

import pytest

import boardgame_envs as bg
from boardgame_envs import farming_v0, trash_pandas_v0
from boardgame_training import make_vec_env

FARMING = bg.load_game("farming")


def reset_with_a_board(env):
    env.set_options({"board": "park"})
    env.reset()


def reset_with_a_state_from_another_board():
    state = bg.load_game("trash_pandas").new_state()
    trash_pandas_v0.env(observation="vector").reset(options={"state": state, "board": "alley"})


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda: bg.match("farming", ["random", "random"]), "expected a Game"),
        (lambda: bg.Batch("farming"), "expected a Game"),
        (lambda: bg.load_player("pretrained", "farming"), "expected a Game"),
        (lambda: bg.load_player("collections:namedtuple.__name__", FARMING), "must be callable"),
        (lambda: bg.load_player("tests.helpers:hear_ctrl_c", FARMING), r"\(game, seed\)"),
        (lambda: bg.render(farming_v0.env(), "ansi"), "needs a State"),
        (lambda: farming_v0.env().reset(options=FARMING.new_state()), "must be a dict"),
        (lambda: farming_v0.env().reset(options={"board": "park"}), "unknown option 'board'"),
        (reset_with_a_state_from_another_board, "give only one"),
        (lambda: make_vec_env(FARMING, 1, variant="playtest_2"), "already has its variant"),
        (lambda: reset_with_a_board(make_vec_env("trash_pandas", 1)), "no reset option 'board'"),
    ],
)
def test_a_slip_is_named(slip, message):
    with pytest.raises(ValueError, match=message):
        slip()
