import numpy as np
import pytest
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback

import boardgame_envs as bg
from boardgame_envs.players.models import Network
from boardgame_training import SB3Player, SlotPolicy, make_vec_env
from boardgame_training.sb3.learner import Learner
from boardgame_training.selfplay.trajectories import TeamTrajectories
from boardgame_training.settings import TrainingSettings
from tests.helpers import decisions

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
    learner = Learner([game], settings)
    learner.selfplay.collect(learner.policy)
    buffer = learner.selfplay.buffer
    column = game.observation_names("vector").index("i_am_raccoon")
    is_raccoon = buffer.observations[buffer.complete, column][:1400] == 1
    returns = buffer.returns[:1400].round(3)
    assert set(returns[is_raccoon]) == {1, -0.5}
    assert set(returns[~is_raccoon]) == {-1, -0.5}


def test_stock_maskable_ppo_sees_a_loss_on_the_opponents_move():
    class Keep(BaseCallback):
        def _on_step(self):
            return True

        def _on_rollout_end(self):
            buffer = self.model.rollout_buffer
            self.columns = [x[:, 0].copy() for x in (buffer.episode_starts, buffer.returns)]

    env = make_vec_env("trash_pandas", 2, side="humans", opponent="greedy", trash_to_win=2)
    model = MaskablePPO("MlpPolicy", env, n_steps=128, n_epochs=1, gamma=0.9, gae_lambda=1, seed=0)
    model.learn(1, callback=(keep := Keep()))
    starts, returns = keep.columns
    length = np.flatnonzero(starts)[1]
    np.testing.assert_allclose(returns[:length], -(0.9 ** np.arange(length))[::-1], atol=1e-4)


def test_the_vec_env_gives_new_arrays_and_marks_truncations():
    env = make_vec_env("trash_pandas", 2, seed=0, side="raccoon", max_rounds=1)
    first = env.reset()
    second, _, dones, infos = env.step(np.array([32, 0]))
    assert not np.shares_memory(first, second)
    assert dones.tolist() == [True, False] and infos[0]["TimeLimit.truncated"]
    assert not np.array_equal(infos[0]["terminal_observation"], second[0])


def test_the_exported_network_gives_torchs_logits(game):
    learner = Learner(
        [game], TrainingSettings(tables=8, rollout=256, batch_size=64, learning_rate=0.02)
    )
    learner.update(1.0)
    vectors = np.stack([state.observe(state.current_player, "vector") for state in decisions(game)])
    expected = learner.policy.network(torch.tensor(vectors))
    found = Network(learner.export(game, {}), "test").evaluate(vectors)
    assert expected[0].std() > 0.05
    for ours, torchs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, torchs.detach().squeeze(-1), atol=1e-4)


def test_the_policys_fast_path_agrees_with_sb3s_distribution(game):
    policy = Learner([game], TrainingSettings(tables=1)).policy
    torch.nn.init.normal_(policy.network.groups[0].scores.weight, std=0.3)
    states = decisions(game)
    vectors = torch.tensor(np.stack([s.observe(s.current_player, "vector") for s in states]))
    masks = np.stack([state.action_mask() for state in states])
    actions, _, log_probs = policy(vectors, action_masks=masks)
    stock = policy.get_distribution(vectors, masks)
    assert masks[np.arange(len(states)), actions].all()
    torch.testing.assert_close(log_probs, stock.log_prob(actions), atol=1e-4, rtol=0)
    entropy = policy.evaluate_actions(vectors, actions, masks)[2]
    torch.testing.assert_close(entropy, stock.entropy(), atol=1e-4, rtol=0)


@pytest.mark.parametrize("observation", ["vector", "planes"])
def test_a_users_own_model_is_a_player(game, observation):
    model = MaskablePPO("MlpPolicy", make_vec_env(game, 2, observation=observation), seed=0)
    result = bg.match(
        game, [SB3Player(model), *["greedy"] * (len(game.teams) - 1)], 3, replays=True
    )
    replay = result.replays[0]
    played = [
        (s, m) for s, m in zip(replay.states(), replay.moves, strict=False) if s.current_player == 0
    ]
    assert len(played) > 5
    for state, move in played[:20]:
        seen, mask = state.observe(0, observation), state.action_mask().astype(bool)
        assert model.predict(seen, action_masks=mask, deterministic=True)[0] == move


def test_our_policy_trains_saves_and_loads_under_stock_maskable_ppo(game, tmp_path):
    env, kwargs = make_vec_env(game, 4), SlotPolicy.kwargs(game)
    model = MaskablePPO(SlotPolicy, env, n_steps=16, policy_kwargs=kwargs, seed=0).learn(64)
    model.save(tmp_path / "model")
    states = decisions(game)
    loaded = SB3Player(MaskablePPO.load(tmp_path / "model"))
    assert loaded.act_batch(states) == SB3Player(model).act_batch(states)


def test_sb3_zips_of_the_first_release_find_their_arguments_and_parameters():
    game = bg.load_game("trash_pandas")
    released = {
        "groups": [[104, 6, 20, 0, 5], [224, 8, 4, 33, 1]],
        "num_plain": 3,
        "hidden": 8,
        "slot": 16,
    }
    assert SlotPolicy.kwargs(game, 8, 16) == released
    actions = spaces.Discrete(game.num_actions)
    policy = SlotPolicy(game.observation_space("vector"), actions, lambda _: 0.1, **released)
    names = [name.removeprefix("network.") for name, _ in policy.named_parameters()]
    assert [name.removesuffix(".weight") for name in names if "bias" not in name] == [
        *("first", "second", "groups.0.context", "groups.0.features", "groups.0.scores"),
        *("groups.1.context", "groups.1.features", "groups.1.scores", "head", "outputs"),
    ]
