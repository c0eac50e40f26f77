import pickle

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecCheckNan, VecFrameStack, VecNormalize

import boardgame_envs as bg
from boardgame_envs.support.errors import PlayerError
from boardgame_training import PlanesExtractor, SB3Player, make_vec_env
from tests.envs.seeded import IDS
from tests.helpers import decisions
from tests.training.runs import SHORT_FARMING

GAME = bg.load_game("trash_pandas")


@pytest.mark.parametrize("observation", ["vector", "planes"])
def test_a_model_plays_as_in_its_normalised_env(observation, tmp_path):
    statistics = VecNormalize(make_vec_env(GAME, 4, observation=observation, opponent="random"))
    env = VecCheckNan(statistics)
    model = MaskablePPO("MlpPolicy", env, n_steps=16, n_epochs=1, seed=0).learn(64)
    statistics.training = False
    states, expected, seen = [], [], env.reset()
    for _ in range(10):
        states += env.get_attr("game_state")
        actions, _ = model.predict(seen, action_masks=env.action_masks(), deterministic=True)
        expected += actions.tolist()
        seen = env.step(actions)[0]
    statistics.training, count = True, statistics.obs_rms.count
    assert SB3Player(model).act_batch(states) == expected
    assert statistics.obs_rms.count == count

    model.save(tmp_path / "model")
    loaded = MaskablePPO.load(tmp_path / "model")
    saved = pickle.loads(pickle.dumps(statistics))
    assert SB3Player(loaded, vec_normalize=saved).act_batch(states) == expected
    with pytest.warns(UserWarning, match="vec_normalize="):
        assert SB3Player(loaded).act_batch(states) != expected


def test_what_it_cannot_repeat_is_refused():
    stacked = MaskablePPO("MlpPolicy", VecFrameStack(make_vec_env(GAME, 1), 2))
    with pytest.raises(PlayerError, match="VecFrameStack"):
        SB3Player(stacked)
    wrapped = gymnasium.wrappers.NormalizeObservation(gymnasium.make(IDS["trash_pandas"]))
    with pytest.raises(PlayerError, match="ObservationWrapper"):
        SB3Player(MaskablePPO("MlpPolicy", wrapped))
    model = MaskablePPO("MlpPolicy", make_vec_env(GAME, 1))
    with pytest.raises(PlayerError, match="must be a VecNormalize"):
        SB3Player(model, vec_normalize="statistics.pkl")
    with pytest.raises(PlayerError, match="statistics are for shape"):
        SB3Player(model, vec_normalize=VecNormalize(make_vec_env("farming", 1)))


def test_a_matchs_seed_decides_its_samples_and_torchs_generator_is_left_alone():
    player = SB3Player(MaskablePPO("MlpPolicy", make_vec_env(GAME, 1)), deterministic=False)
    before = torch.get_rng_state()

    def moves(seed):
        return bg.match(GAME, [player, "greedy"], 2, seed, replays=True).replays[0].moves

    assert moves(1) == moves(1) != moves(2)
    assert torch.equal(torch.get_rng_state(), before)


def test_it_samples_in_proportion_to_the_policy():
    model, state = MaskablePPO("MlpPolicy", make_vec_env(GAME, 1), seed=0), GAME.new_state()
    favourite, legal = state.legal_actions()[0], len(state.legal_actions())
    model.policy.action_net.bias.data[favourite] = np.log(legal - 1)
    player = bg.load_player(SB3Player(model, deterministic=False), GAME, 0).player
    actions = player.act_batch([state] * 2000)
    assert actions.count(favourite) / 2000 == pytest.approx(0.5, abs=0.04)


def test_a_stock_model_is_evaluated_and_searched_with_its_statistics():
    env = VecNormalize(make_vec_env(SHORT_FARMING, 4, observation="planes", opponent="random"))
    env.ret_rms.var, kwargs = np.float64(9), {"features_extractor_class": PlanesExtractor}
    model = MaskablePPO("CnnPolicy", env, n_steps=16, n_epochs=1, policy_kwargs=kwargs, seed=0)
    states = decisions(SHORT_FARMING)[:8]
    found = bg.evaluate(states, player := SB3Player(model.learn(64)))
    seats, masks = [s.current_player for s in states], np.stack([s.action_mask() for s in states])
    seen = env.normalize_obs(np.stack([s.observe(s.current_player, "planes") for s in states]))
    with torch.no_grad():
        priors = model.policy.get_distribution(torch.tensor(seen), masks).distribution.probs
        values = env.unnormalize_reward(model.policy.predict_values(torch.tensor(seen)).numpy())
    np.testing.assert_allclose(found.priors, priors, atol=1e-5)
    np.testing.assert_allclose(found.values[range(8), seats], values.ravel(), rtol=1e-4)
    assert masks[range(8), bg.search(states, player, 4, seed=0).actions].all()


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
