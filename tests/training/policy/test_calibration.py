import numpy as np

import boardgame_envs as bg
from boardgame_envs.players.loading import load_weights
from boardgame_training import calibrate, train
from tests.helpers import decisions

SMALL = {"tables": 8, "eval_games": 1, "variety": False, "progress": False}


def test_calibrating_mends_the_chances_and_keeps_the_policy(tmp_path):
    game, run, agent = bg.load_game("pig", goal=10), tmp_path / "run", tmp_path / "a.safetensors"
    train(game, run, steps=16, hidden=16, algorithm="ppo", **SMALL)
    calibrate(run, game, agent, steps=500_000, progress=False)
    states = [game.new_state(), *decisions(game)]
    before, after = (bg.evaluate(states, each) for each in (run, agent))
    np.testing.assert_allclose(after.priors, before.priors, atol=1e-6)
    truth = bg.match(game, [agent, agent], 4000).win_rates[0]
    assert abs(after.win_chances[0, 0] - truth) < 0.03 < abs(before.win_chances[0, 0] - truth)


def test_an_agent_that_looks_ahead_keeps_its_policy_and_its_lookahead(tmp_path):
    game, run, agent = bg.load_game("pig", goal=10), tmp_path / "run", tmp_path / "a.safetensors"
    train(game, run, steps=16, hidden=16, algorithm="search", **SMALL)
    calibrate(run, game, agent, steps=20_000, progress=False)
    before, after = (bg.evaluate(decisions(game), each) for each in (run, agent))
    np.testing.assert_allclose(after.priors, before.priors, atol=1e-6)
    assert (after.values != before.values).all() and load_weights(agent).lookahead
