"""A user's own policy and first weights."""

import json

import numpy as np
import pytest
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

import boardgame_envs as bg
from boardgame_training import SB3Player, SlotPolicy, load_policy, train
from boardgame_training.run.folder import RunFolder
from tests.training.runs import FLAGS, SHORT_FARMING, TINY, Listener, tiny_run, weights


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


def assert_same(policy, tensors):
    torch.testing.assert_close(dict(policy.state_dict()), dict(tensors), atol=0, rtol=0)


class Subclass(SlotPolicy):
    pass


def test_an_own_class_has_a_league_and_loads_and_resumes_exactly(tmp_path):
    first, second = Listener(), Listener()
    tiny_run(tmp_path, **MINE, league_share=1, callback=first)
    trained, saved = first.model.policy, RunFolder(tmp_path).load()
    assert len(saved.pool) >= 2
    assert not torch.equal(trained.action_net.weight, first.first["action_net.weight"])
    assert_same(loaded := load_policy(tmp_path, SHORT_FARMING, **MINE), trained.state_dict())
    assert len(bg.match(SHORT_FARMING, [SB3Player(loaded), "random"], 2).returns) == 2
    assert tiny_run(tmp_path, **MINE, resume=True, callback=second).steps >= 512
    assert_same(trained, second.first)
    state = trained.optimizer.state_dict()["state"]
    assert json.loads(second.moments) == json.loads(json.dumps(state, default=repr)) != {}
    tiny_run(tmp_path / "next", **MINE, init=tmp_path / "agent.safetensors", callback=first)
    assert_same(second.model.policy, first.first)


def test_snapshots_of_an_own_class_move_in_bulk(tmp_path):
    sizes = []

    class Watched(Mine):
        def get_distribution(self, obs, action_masks=None):
            sizes.append(len(obs))
            return super().get_distribution(obs, action_masks)

    # An evaluation has 2 games at most.
    tiny_run(tmp_path, policy=Watched, league_share=1, steps=900)
    assert max(sizes) > 2


def test_evaluating_an_own_class_changes_no_weights(tmp_path):
    tiny_run(tmp_path / "a", policy="MlpPolicy", eval_every=100)
    tiny_run(tmp_path / "b", policy="MlpPolicy", eval_every=10**9)
    a, b = (load_policy(tmp_path / name, SHORT_FARMING, "MlpPolicy") for name in "ab")
    assert_same(a, b.state_dict())


def test_a_run_of_an_own_class_says_what_it_needs(tmp_path):
    tiny_run(tmp_path, **MINE, steps=2)
    for load in (
        lambda: bg.load_player(tmp_path, SHORT_FARMING),
        lambda: bg.evaluate([SHORT_FARMING.new_state()], tmp_path / "agent.safetensors"),
    ):
        with pytest.raises(ValueError, match="policy=Mine.*load_policy"):
            load()
    for given, message in [
        ({}, "policy=Mine: give that and its policy_kwargs again"),
        ({"policy": Mine}, "activation_fn=ReLU"),
        ({**MINE, "policy": "MlpPolicy"}, "does not fit policy='MlpPolicy'.*shape"),
    ]:
        with pytest.raises(ValueError, match=message):
            tiny_run(tmp_path, resume=True, **given)
        with pytest.raises(ValueError, match=message):
            load_policy(tmp_path, SHORT_FARMING, **given)


def test_planes_train_with_shaping_and_warm_up_on_the_vector(tmp_path):
    game, widths = bg.load_game("trash_pandas", max_rounds=2), set()

    def shaping(seen):
        widths.add(seen.shape[1:])
        return seen[:, 0]

    kwargs = {"features_extractor_kwargs": {"channels": [2], "features_dim": 8}}
    tiny_run(tmp_path, game, policy="CnnPolicy", policy_kwargs=kwargs, shaping=shaping)
    policy = load_policy(tmp_path, game, "CnnPolicy", kwargs)
    assert widths == {(game.vector_size,)}
    assert SB3Player(policy).as_model(game).observation == "planes"


@pytest.mark.parametrize("policy", [None, Subclass])
def test_a_run_starts_from_a_shipped_agent_with_its_widths(tmp_path, policy):
    given = TINY | {"tables": 16, "learning_rate": 0, "progress": False}
    train(SHORT_FARMING, tmp_path, init="pretrained", policy=policy, **given)
    assert_same(
        load_policy(tmp_path, SHORT_FARMING, policy),
        load_policy("pretrained", SHORT_FARMING).state_dict(),
    )
    about = json.loads((tmp_path / "settings.json").read_text())
    assert (about["init"], about["format"]) == ("pretrained", 3)


def test_each_of_a_list_of_opponents_plays(tmp_path):
    asked = set()

    def first(state):
        asked.add("function")
        return state.legal_actions()[0]

    def forward(seen, masks):
        asked.add("model")
        return np.zeros(masks.shape), np.zeros(len(seen))

    tiny_run(tmp_path, opponent=[first, bg.Model(forward), "mcts:2@pretrained"], policy="MlpPolicy")
    assert asked == {"function", "model"}
    assert RunFolder(tmp_path).load().settings.opponent == "first, model, mcts-v1:2@pretrained-v1"


def test_the_command_takes_opponents_before_the_game_and_an_init(boardgame, tmp_path):
    tiny_run(tmp_path / "a", steps=2)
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
        tiny_run(tmp_path / "run", **changes)
    assert not (tmp_path / "run").exists()
