import pytest
import torch

import boardgame_envs as bg
import boardgame_training


@pytest.mark.parametrize("name", ["farming", "trash_pandas"])
@pytest.mark.parametrize("way", ["uses_two_threads", "is_fused"])
def test_the_quick_ways_give_the_gradients_and_the_actions_of_plain_torch(name, way):
    game = bg.load_game(name)
    batch, policy = (
        bg.Batch(game, 801, seed=0),
        boardgame_training.load_policy("pretrained-v0", game),
    )
    step = batch.reset()
    for _ in range(200):
        step = batch.step(batch.random_actions())
    seen, found = torch.as_tensor(step.observations), []
    for is_quick in (False, True):
        setattr(policy, way, is_quick)
        policy.zero_grad()
        with torch.no_grad(), torch.random.fork_rng():
            torch.manual_seed(0)
            actions, _, logs = policy(seen, action_masks=step.masks)
        outputs = policy.evaluate_actions(seen, actions, step.masks)
        sum((part.flatten() * torch.linspace(-1, 1, 801)).mean() for part in outputs).backward()
        assert any(kind in outputs[1].grad_fn.name() for kind in ("InHalves", "Judge")) == is_quick
        gradients = (parameter.grad.clone() for parameter in policy.parameters())
        found.append([actions, logs, *(part.detach() for part in outputs), *gradients])
    for one, two in zip(*found, strict=True):
        assert one.any() and torch.allclose(two, one, atol=3e-5)
