"""The default planes say who is looking."""

import numpy as np

import boardgame_envs as bg
from tests.games import race, toys


def test_a_seat_at_its_start_and_one_near_its_goal_see_other_planes():
    game = bg.load_game("race")
    start = game.new_state()
    pieces = np.where(start.position.pieces < 0, -1, 1 - start.position.pieces).tolist()
    swapped = game.state_from_dict(start.to_dict() | {"to_act": 1, "pieces": pieces})
    first, second = start.observe(0), swapped.observe(1)
    assert game.observation_names()[-2:] == ("i_am_seat_0", "i_am_seat_1")
    assert (first[..., :-2] == second[..., :-2]).all()
    assert (first[..., -2:] == [1, 0]).all() and (second[..., -2:] == [0, 1]).all()


def test_a_batch_sees_the_seat_too():
    batch = bg.Batch(bg.load_game("race"), 2, observation="planes")
    batch.reset()
    seen = batch.step([race.Race.WALK] * 2).observations
    assert (seen == batch.state(0).observe(1)).all() and (seen[..., -1] == 1).all()


def test_symmetric_seats_see_only_the_pieces():
    assert toys.connect_four.ConnectFour.symmetric_seats and not bg.Rules.symmetric_seats
    state = bg.load_game("connect_four").new_state().after(3).after(2)
    pieces = state.position.pieces
    assert np.array_equal(state.observe(1), np.stack([pieces == 1, pieces == 0], axis=-1))


def test_planes_with_no_grid_have_the_seat_once():
    names = bg.load_game("heap").observation_names()
    assert names[:3] == ("stones", "i_am_seat_0", "i_am_seat_1") and names[-1] == "returns[1]"
