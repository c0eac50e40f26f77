import numpy as np
import pytest
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO

import boardgame_envs as bg
from boardgame_envs.authoring.observations import SlotGroup
from boardgame_envs.players.models import Network
from boardgame_training import SB3Player, SlotPolicy, load_policy, make_vec_env
from boardgame_training.sb3.learner import PPOLearner
from boardgame_training.settings import TrainingSettings
from tests.games import toys
from tests.helpers import decisions
from tests.training.mines import altered
from tests.training.runs import SHORT_FARMING


@pytest.mark.parametrize(
    "groups",
    [
        [],
        [SlotGroup(20, 4, 3, 3, 1)],
        [SlotGroup(2, 7, 12, 0, 1)],
        [SlotGroup(40, 2, 5, 5, 1), SlotGroup(10, 1, 7, 0, 2)],
    ],
)
def test_torch_and_compiled_code_agree_wherever_the_plain_actions_lie(groups):
    game = altered(toys.connect_four.ConnectFour, slot_groups=groups)
    learner = PPOLearner([game], TrainingSettings(tables=1, hidden=16, slot=16))
    for parameter in learner.policy.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    vectors = torch.rand(5, game.vector_size)
    found = Network(learner.export(game, {}), "test").evaluate(vectors.numpy())
    for ours, torchs in zip(found, learner.policy.network(vectors), strict=True):
        np.testing.assert_allclose(ours, torchs.detach(), atol=1e-4)


def test_the_shipped_agents_module_gives_the_compiled_networks_answers():
    states, before = decisions(SHORT_FARMING), torch.get_rng_state()
    found = bg.evaluate(states, SB3Player(load_policy("pretrained", SHORT_FARMING)))
    assert torch.equal(torch.get_rng_state(), before)
    for ours, torchs in zip(bg.evaluate(states, "pretrained"), found, strict=True):
        np.testing.assert_allclose(ours, torchs, atol=1e-4)


def test_the_exported_network_gives_torchs_logits(game):
    learner = PPOLearner(
        [game], TrainingSettings(tables=8, rollout=256, batch_size=64, learning_rate=0.02)
    )
    learner.update(1.0)
    vectors = np.stack([state.observe(state.current_player, "vector") for state in decisions(game)])
    expected = learner.policy.network(torch.tensor(vectors))
    found = Network(learner.export(game, {}), "test").evaluate(vectors)
    assert expected[0].std() > 0.05
    for ours, torchs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, torchs.detach(), atol=1e-4)


def test_the_policys_fast_path_agrees_with_sb3s_distribution(game):
    policy = PPOLearner([game], TrainingSettings(tables=1)).policy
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
    assert SlotPolicy.kwargs(game, 8, 16).items() >= released.items()
    actions = spaces.Discrete(game.num_actions)
    policy = SlotPolicy(game.observation_space("vector"), actions, lambda _: 0.1, **released)
    names = [name.removeprefix("network.") for name, _ in policy.named_parameters()]
    assert [name.removesuffix(".weight") for name in names if "bias" not in name] == [
        *("first", "second", "groups.0.context", "groups.0.features", "groups.0.scores"),
        *("groups.1.context", "groups.1.features", "groups.1.scores", "head", "outputs"),
    ]
