import numpy as np
import torch

import boardgame_envs as bg
from boardgame_training.sb3.learner import PPOLearner
from boardgame_training.settings import TrainingSettings
from tests.games import toys
from tests.training.mines import DIG, LEAVE, PASS, altered, collect


def test_a_decision_gets_its_teams_mean_reward_from_then_on():
    game = bg.load_game("mine", miners=4, paired=True, depth=6)
    selfplay = PPOLearner([game], TrainingSettings(tables=1, rollout=100, gae_lambda=1)).selfplay
    tables, step, under_way, expected = selfplay.batch, selfplay.batch.step, [], []

    def mean(team):
        return tables.returns[0, list(game.teams[team])].mean()

    def policy(seen, action_masks):
        team = game.teams.of(tables.to_act[0])
        under_way.append((team, mean(team)))
        return torch.tensor([DIG]), torch.zeros(1), torch.zeros(1)

    def watched_step(rows, actions):
        step(rows, actions)
        if tables.is_over(rows)[0]:
            expected.extend(mean(team) - before for team, before in under_way)
            under_way.clear()

    tables.step = watched_step
    selfplay.collect(policy)
    found = selfplay.buffer.returns[: len(expected)] * selfplay.reward_scale
    assert len(set(expected)) > 5
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_rewards_from_before_a_teams_first_decision_go_to_no_decision():
    def set_up(self, state):
        toys.Mine.set_up(self, state)
        state.returns[:] = 7

    _, returns = collect([altered(toys.Mine, set_up=set_up)], lambda: LEAVE)
    assert len(returns) >= 200 and not returns.any()


def test_only_a_team_that_has_not_finished_is_cut_short():
    # The first to act leaves, and the other passes until the moves run out.
    actions = iter([LEAVE, PASS, PASS] * 100)
    game = bg.load_game("mine", miners=2, max_moves=4)
    selfplay, returns = collect([game], actions.__next__, truncation_reward=-3, rollout=30)
    assert returns.tolist() == [0, -3, -3] * 10 and selfplay.games_truncated == 10


def test_in_self_play_each_decision_gets_its_own_teams_result():
    # Only the Raccoon can deliver, and it does so on its own move.
    game = bg.load_game(
        "trash_pandas",
        board="D.....T\n------.\n------N",
        trash_to_win=1,
        human_speed=1,
        boost_hexes=0,
        max_rounds=4,
    )
    settings = TrainingSettings(
        tables=1, rollout=1500, gamma=1, gae_lambda=1, truncation_reward=-0.5, warm_up=0
    )
    learner = PPOLearner([game], settings)
    learner.selfplay.collect(learner.policy)
    buffer = learner.selfplay.buffer
    column = game.observation_names("vector").index("i_am_raccoon")
    is_raccoon = buffer.observations[buffer.complete, column][:1400] == 1
    returns = buffer.returns[:1400].round(3)
    assert set(returns[is_raccoon]) == {1, -0.5}
    assert set(returns[~is_raccoon]) == {-1, -0.5}
