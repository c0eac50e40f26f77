"""A user's own policy, callbacks, schedule, opponents and first weights."""

import csv
import json

import numpy as np
import pytest
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.callbacks import BaseCallback, CheckpointCallback
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecNormalize

import boardgame_envs as bg
from boardgame_training import (
    PlanesExtractor,
    SB3Player,
    SlotPolicy,
    load_policy,
    make_vec_env,
    train,
)
from boardgame_training.run.folder import RunFolder
from tests.helpers import decisions
from tests.training.test_runs import FLAGS, small_run, weights

GAME = bg.load_game("farming", max_rounds=3)
TINY = {"steps": 256, "rollout": 128, "snapshot_every": 10, "eval_games": 2, "variety": False}


@pytest.fixture(autouse=True)
def no_pictures(monkeypatch):
    """Drawing the curve takes longer than these runs do."""
    monkeypatch.setattr(RunFolder, "write_side_file", only_data(RunFolder.write_side_file))
    monkeypatch.setattr("boardgame_training.run.logs.draw_learning_curve", lambda *_: b"")


def only_data(write):
    return lambda self, name, content: bool(content) and write(self, name, content)


def run(out, game=GAME, **changes):
    return small_run(out, game, **TINY | changes)


class Normed(BaseFeaturesExtractor):
    def __init__(self, space):
        super().__init__(space, space.shape[0])
        self.norm = torch.nn.BatchNorm1d(space.shape[0])

    def forward(self, seen):
        return self.norm(seen)


class Mine(MaskableActorCriticPolicy):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, features_extractor_class=Normed, net_arch=[8], **kwargs)


KWARGS = {"activation_fn": torch.nn.ReLU, "optimizer_class": torch.optim.RMSprop}
MINE = {"policy": Mine, "policy_kwargs": KWARGS}


class Listener(BaseCallback):
    def __init__(self, stop_at=10**9):
        super().__init__()
        self.heard, self.stop_at, self.rates = [], stop_at, []

    def _on_training_start(self):
        self.heard.append(("start", self.num_timesteps))
        self.first = {k: v.clone() for k, v in self.model.policy.state_dict().items()}
        self.moments = json.dumps(self.model.policy.optimizer.state_dict()["state"], default=repr)

    def _on_rollout_start(self):
        self.heard.append(("rollout", self.num_timesteps))

    def _on_step(self):
        self.logger.record("mine/steps", self.num_timesteps)
        self.logger.record("mine/note", "text")
        return self.num_timesteps < self.stop_at

    def _on_rollout_end(self):
        self.heard.append(("gathered", self.num_timesteps))
        self.rates.append(self.model.lr_schedule(0))

    def _on_training_end(self):
        self.heard.append(("end", self.num_timesteps))


def assert_same(policy, tensors):
    torch.testing.assert_close(dict(policy.state_dict()), dict(tensors), atol=0, rtol=0)


def test_an_own_class_has_a_league_and_loads_and_resumes_exactly(tmp_path):
    first, second = Listener(), Listener()
    run(tmp_path, **MINE, league_share=1, callback=first)
    trained, saved = first.model.policy, RunFolder(tmp_path).load()
    assert len(saved.pool) >= 2
    assert not torch.equal(trained.action_net.weight, first.first["action_net.weight"])
    assert_same(loaded := load_policy(tmp_path, GAME, **MINE), trained.state_dict())
    assert len(bg.match(GAME, [SB3Player(loaded), "random"], 2).returns) == 2
    assert run(tmp_path, **MINE, resume=True, callback=second).steps >= 512
    assert_same(trained, second.first)
    state = trained.optimizer.state_dict()["state"]
    assert json.loads(second.moments) == json.loads(json.dumps(state, default=repr)) != {}
    run(tmp_path / "next", **MINE, init=tmp_path / "agent.safetensors", callback=first)
    assert_same(second.model.policy, first.first)


def test_snapshots_of_an_own_class_move_in_bulk(tmp_path):
    sizes = []

    class Watched(Mine):
        def get_distribution(self, obs, action_masks=None):
            sizes.append(len(obs))
            return super().get_distribution(obs, action_masks)

    # An evaluation has 2 games at most.
    run(tmp_path, policy=Watched, league_share=1, steps=900)
    assert max(sizes) > 2


def test_evaluating_an_own_class_changes_no_weights(tmp_path):
    run(tmp_path / "a", policy="MlpPolicy", eval_every=100)
    run(tmp_path / "b", policy="MlpPolicy", eval_every=10**9)
    a, b = (load_policy(tmp_path / name, GAME, "MlpPolicy") for name in "ab")
    assert_same(a, b.state_dict())


def test_a_run_of_an_own_class_says_what_it_needs(tmp_path):
    run(tmp_path, **MINE, steps=2)
    for load in (
        lambda: bg.load_player(tmp_path, GAME),
        lambda: bg.evaluate([GAME.new_state()], tmp_path / "agent.safetensors"),
    ):
        with pytest.raises(ValueError, match="policy=Mine.*load_policy"):
            load()
    for given, message in [
        ({}, "policy=Mine: give that and its policy_kwargs again"),
        ({"policy": Mine}, "activation_fn=ReLU"),
        ({**MINE, "policy": "MlpPolicy"}, "does not fit policy='MlpPolicy'.*shape"),
    ]:
        with pytest.raises(ValueError, match=message):
            run(tmp_path, resume=True, **given)
        with pytest.raises(ValueError, match=message):
            load_policy(tmp_path, GAME, **given)


def test_planes_train_with_shaping_and_warm_up_on_the_vector(tmp_path):
    game, widths = bg.load_game("trash_pandas", max_rounds=2), set()

    def shaping(seen):
        widths.add(seen.shape[1:])
        return seen[:, 0]

    kwargs = {"features_extractor_kwargs": {"channels": [2], "features_dim": 8}}
    run(tmp_path, game, policy="CnnPolicy", policy_kwargs=kwargs, shaping=shaping)
    policy = load_policy(tmp_path, game, "CnnPolicy", kwargs)
    assert widths == {(game.vector_size,)}
    assert SB3Player(policy).as_model(game).observation == "planes"


@pytest.mark.parametrize("shape", [(1, 1, 3), (1, 5, 2), (6, 7, 2)])
def test_the_extractor_scales_each_plane_and_convolves_over_the_grid(shape):
    highs = np.full(shape, 200, np.uint8)
    highs[..., 0] = 1
    extractor = PlanesExtractor(spaces.Box(0, highs, dtype=np.uint8), 5)
    extractor.layers[0].register_forward_pre_hook(lambda _, given: seen.append(given[0]))
    seen = []
    assert extractor(torch.tensor(highs)[None]).shape == (1, 5)
    torch.testing.assert_close(seen[0], torch.ones(1, shape[2], *shape[:2]))


def test_the_extractor_follows_sb3_where_it_takes_planes_for_a_picture():
    turned = spaces.Box(0, 255, (2, 6, 7), np.uint8)
    policy = MaskableActorCriticPolicy(
        turned, spaces.Discrete(2), lambda _: 0.1, features_extractor_class=PlanesExtractor
    )
    policy.features_extractor.layers[0].register_forward_pre_hook(lambda _, x: seen.append(x[0]))
    seen = []
    policy.predict(np.full((6, 7, 2), 255, np.uint8))
    torch.testing.assert_close(seen[0], torch.ones(1, 2, 6, 7))


def test_a_stock_model_is_evaluated_and_searched_with_its_statistics():
    env = VecNormalize(make_vec_env(GAME, 4, observation="planes", opponent="random"))
    env.ret_rms.var, kwargs = np.float64(9), {"features_extractor_class": PlanesExtractor}
    model = MaskablePPO("CnnPolicy", env, n_steps=16, n_epochs=1, policy_kwargs=kwargs, seed=0)
    states = decisions(GAME)[:8]
    found = bg.evaluate(states, player := SB3Player(model.learn(64)))
    seats, masks = [s.current_player for s in states], np.stack([s.action_mask() for s in states])
    seen = env.normalize_obs(np.stack([s.observe(s.current_player, "planes") for s in states]))
    with torch.no_grad():
        priors = model.policy.get_distribution(torch.tensor(seen), masks).distribution.probs
        values = env.unnormalize_reward(model.policy.predict_values(torch.tensor(seen)).numpy())
    np.testing.assert_allclose(found.priors, priors, atol=1e-5)
    np.testing.assert_allclose(found.values[range(8), seats], values.ravel(), rtol=1e-4)
    assert masks[range(8), bg.search(states, player, 4, seed=0).actions].all()


def test_the_shipped_agents_module_gives_the_compiled_networks_answers():
    states, before = decisions(GAME), torch.get_rng_state()
    found = bg.evaluate(states, SB3Player(load_policy("pretrained", GAME)))
    assert torch.equal(torch.get_rng_state(), before)
    for ours, torchs in zip(bg.evaluate(states, "pretrained"), found, strict=True):
        np.testing.assert_allclose(ours, torchs, atol=1e-4)


class Subclass(SlotPolicy):
    pass


@pytest.mark.parametrize("policy", [None, Subclass])
def test_a_run_starts_from_a_shipped_agent_with_its_widths(tmp_path, policy):
    given = TINY | {"tables": 16, "learning_rate": 0, "progress": False}
    train(GAME, tmp_path, init="pretrained", policy=policy, **given)
    assert_same(load_policy(tmp_path, GAME, policy), load_policy("pretrained", GAME).state_dict())
    about = json.loads((tmp_path / "settings.json").read_text())
    assert (about["init"], about["format"]) == ("pretrained", 2 if policy else 1)


def test_callbacks_hear_true_steps_and_can_log_and_stop(tmp_path):
    listener, calls = Listener(stop_at=300), []
    saver = CheckpointCallback(12, str(tmp_path / "zips"))
    callbacks = [listener, saver, lambda known, _: calls.append(known["dones"].shape) or True]
    result = run(tmp_path, steps=10_000, callback=callbacks)
    names, steps = zip(*listener.heard, strict=True)
    assert names == ("start", *["rollout", "gathered"] * (len(names) // 2 - 1), "rollout", "end")
    assert result.steps == steps[-3] == RunFolder(tmp_path).load().weights.steps > 0
    assert 300 <= steps[-1] <= 316 and set(calls) == {(16,)} and not result.interrupted
    saved = MaskablePPO.load(path := min((tmp_path / "zips").iterdir()))
    assert path.name == f"rl_model_{saved.num_timesteps}_steps.zip" and path.stat().st_size < 10**5
    *_, row = csv.DictReader((tmp_path / "progress.csv").read_text().splitlines())
    assert float(row["callback/mine/steps"]) == steps[-1] and "train/loss" in row
    run(tmp_path, resume=True, callback=(later := Listener()))
    assert later.heard[0] == ("start", result.steps)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_stock_evaluation_callback_reaches_the_log(tmp_path):
    env = make_vec_env(GAME, 1, opponent="random")
    run(tmp_path, callback=MaskableEvalCallback(env, n_eval_episodes=1, eval_freq=15, verbose=0))
    assert {"callback/eval/mean_reward", "train/loss"} <= {
        *RunFolder(tmp_path).load().progress.log[-1]
    }


def test_a_callback_that_stops_at_once_replaces_no_run(tmp_path):
    run(tmp_path)
    before = weights(tmp_path)
    with pytest.raises(ValueError, match="was not replaced"):
        run(tmp_path, overwrite=True, callback=Listener(stop_at=0))
    np.testing.assert_array_equal(weights(tmp_path), before)


def test_a_schedule_is_given_the_progress_that_remains(tmp_path):
    first, second = Listener(), Listener()
    done = run(tmp_path, learning_rate=lambda left: left / 100, callback=first).steps
    assert first.rates == pytest.approx([0.01, (1 - first.heard[2][1] / 256) / 100])
    with pytest.raises(ValueError, match="give it again"):
        run(tmp_path, resume=True)
    run(tmp_path, resume=True, learning_rate=lambda left: left / 100, callback=second)
    assert second.rates[0] == pytest.approx(256 / (256 + done) / 100)


def test_each_of_a_list_of_opponents_plays(tmp_path):
    asked = set()

    def first(state):
        asked.add("function")
        return state.legal_actions()[0]

    def forward(seen, masks):
        asked.add("model")
        return np.zeros(masks.shape), np.zeros(len(seen))

    run(tmp_path, opponent=[first, bg.Model(forward), "mcts:2@pretrained"], policy="MlpPolicy")
    assert asked == {"function", "model"}
    assert RunFolder(tmp_path).load().settings.opponent == "first, model, mcts-v1:2@pretrained-v1"


def test_the_command_takes_opponents_before_the_game_and_an_init(boardgame, tmp_path):
    run(tmp_path / "a", steps=2)
    flags = ["--out", tmp_path / "b", "--steps=2", "--init", tmp_path / "a", "--learning-rate=0"]
    assert boardgame("train", "--opponent", "random", "greedy", "farming", *flags, *FLAGS)[0] == 0
    assert RunFolder(tmp_path / "b").load().settings.opponent == "random-v0, greedy-v0"
    np.testing.assert_array_equal(weights(tmp_path / "a"), weights(tmp_path / "b"))
    assert boardgame("train", *flags)[0] == 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"policy": "MlpPolcy"}, "did you mean"),
        ({"policy": ActorCriticPolicy}, "MaskableActorCriticPolicy"),
        ({"policy_kwargs": {"net_arch": []}}, "needs a policy"),
        ({"observation": "planes"}, "our network reads the vector"),
        ({"policy": "CnnPolicy", "observation": "vector"}, "needs observation='planes'"),
        ({"init": "pretrained-v0"}, "pretrained-v0 has hidden=128, not 16"),
        ({"init": "greedy"}, "no weights at greedy"),
        ({"init": "nowhere"}, "no weights at nowhere"),
        ({"callback": Listener}, "callback must be an instance"),
        ({"learning_rate": lambda _: -1}, r"learning_rate\(1\) must be"),
        ({"opponent": []}, "empty list"),
    ],
)
def test_a_misfit_is_refused_before_anything_is_written(tmp_path, changes, message):
    with pytest.raises(ValueError, match=message):
        run(tmp_path / "run", **changes)
    assert not (tmp_path / "run").exists()
