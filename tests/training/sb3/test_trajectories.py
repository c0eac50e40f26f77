import numpy as np
import torch
from gymnasium import spaces

from boardgame_training.sb3.trajectories import TeamTrajectories

ROW = np.array([0])


def decide(buffer, team, value):
    buffer.add(ROW, np.array([team]), np.array([0]), np.array([value]), np.array([0.0]))


def make_buffer():
    return TeamTrajectories(8, (1, 2), spaces.Box(0, 1, (1,)), 1, torch.device("cpu"))


def test_a_game_lost_on_another_teams_move_puts_the_loss_in_the_rollout():
    buffer = make_buffer()
    for team, value in [(0, 0.2), (0, 0.4), (1, -0.5), (0, 0.6), (1, 0.1)]:
        decide(buffer, team, value)
    buffer.end(np.array([0, 0]), np.array([0, 1]), np.array([-1.0, 1.0]))
    buffer.finish(gamma=0.9, gae_lambda=0.5, endless=-1)

    def lambda_return(next_value, next_return):
        return 0.9 * (0.5 * next_value + 0.5 * next_return + 1) - 1

    second = lambda_return(0.6, -1)
    expected = [lambda_return(0.4, second), second, lambda_return(0.1, 1), -1, 1]
    np.testing.assert_allclose(buffer.returns, expected, atol=1e-6)


def test_a_loss_that_comes_after_the_rollout_is_not_missed():
    buffer = make_buffer()
    decide(buffer, 0, 0.2)
    decide(buffer, 0, 0.7)
    buffer.finish(gamma=1, gae_lambda=1, endless=-1)
    np.testing.assert_allclose(buffer.returns, [0.7])
    buffer.start_next()
    decide(buffer, 1, 0.0)
    buffer.end(np.array([0, 0]), np.array([0, 1]), np.array([-1.0, 1.0]))
    buffer.finish(gamma=1, gae_lambda=1, endless=-1)
    np.testing.assert_allclose(buffer.values, [0.7, 0.0])
    np.testing.assert_allclose(buffer.returns, [-1, 1])
