import numpy as np
import pytest
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

from boardgame_training import PlanesExtractor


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
