import math

import numpy as np
import pytest

import boardgame_envs as bg
from tests.helpers import FIXTURES, decisions, greedy_replay
from tests.players.odd_games import BLIND
from tests.players.odd_models import last_legal


def test_values_come_back_in_seat_order():
    raccoons = next(s for s in decisions(bg.load_game("trash_pandas")) if s.current_player == 2)
    seen = bg.evaluate([raccoons], last_legal(0.5))
    assert seen.values.tolist() == [[-0.5, -0.5, 0.5]] and seen.win_chances.tolist() == [
        [0.25, 0.75]
    ]
    second = next(
        s for s in decisions(bg.load_game("farming", num_players=3)) if s.current_player == 1
    )
    assert bg.evaluate([second], last_legal([0.5, -0.75, -1], [3])).values.tolist() == [
        [-1, 0.5, -0.75]
    ]
    assert bg.evaluate([second], last_legal(0)).win_chances.tolist() == [[0.25, 0.5, 0.25]]


def test_chance_is_averaged_and_a_finished_game_has_nothing_to_come():
    state = bg.load_game("pig", goal=6).new_state()
    state.apply(0)
    won = state.clone()
    won.apply(6)
    seen = bg.evaluate([state, won], last_legal(0.5))
    assert seen.values[:, 0].tolist() == pytest.approx([(-0.5 + 4 * 0.5 + 1) / 6, 0])
    assert not seen.priors.any() and seen.win_chances[1].tolist() == [1, 0]


def test_a_seat_that_has_left_has_nothing_to_come():
    state = bg.load_game("mine").new_state()
    state.apply(0), state.apply(2)
    assert bg.evaluate([state], last_legal(4)).values.tolist() == [[0, 4, -4]]


@pytest.mark.parametrize("name", ["pretrained", FIXTURES / "formats" / "run-1"])
def test_our_own_networks_evaluate_alike_from_a_batch_a_list_and_a_function(name):
    game = bg.load_game("farming")
    batch = bg.Batch(game, 5, seed=0)
    batch.reset()
    for _ in range(20):
        batch.step(batch.random_actions())
    wrapped = bg.Model(bg.load_player(name, game).forward)
    states = [batch.state(index) for index in range(5)]
    for parts in zip(bg.evaluate(batch, name), bg.evaluate(states, wrapped), strict=True):
        assert np.allclose(*parts) and parts[0].std() > 0


def test_every_position_of_a_replay_can_be_evaluated(game):
    replay = greedy_replay(game)
    chances = bg.evaluate(list(replay.states()), "pretrained").win_chances
    assert chances.shape == (len(replay.moves) + 1, len(game.teams))
    assert chances.min() >= 0 and chances.sum(axis=1).max() < 1.0001


@pytest.mark.parametrize(("length", "error"), [(5, 1e-6), (33, 0.03)])
def test_evaluate_takes_the_mean_over_a_whole_run_of_chance(length, error):
    state = bg.load_game("trek", length=length).new_state().after(1)
    while state.position.steps <= length // 3:
        state.apply(0)
    left, lead = length - state.position.steps, state.position.lead
    chance = sum(
        math.comb(left, hits) * 0.75**hits * 0.25 ** (left - hits)
        for hits in range(left + 1)
        if lead + 2 * hits > left
    )
    seen = bg.evaluate([state], BLIND)
    assert 0.2 < chance < 0.95
    assert seen.win_chances[0, 0] == pytest.approx(chance, abs=error)
    assert seen.values[0, 0] == pytest.approx(2 * chance - 1, abs=2 * error)
