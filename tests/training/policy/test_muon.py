import torch

from boardgame_training.policy.muon import Muon


def test_noise_does_not_make_the_weights_grow_for_ever():
    torch.manual_seed(0)
    layer = torch.nn.Linear(16, 16, bias=False)
    optimiser, sizes = Muon(layer, lr=0.5), []
    for _ in range(1000):
        layer.weight.grad = torch.randn(16, 16)
        optimiser.step()
        sizes.append(float(layer.weight.detach().norm()))
    assert sizes[0] < sizes[199] and sizes[-1] < 1.25 * sizes[199]
