"""A convolutional features extractor for the planes, which SB3's own CNN refuses."""

from collections.abc import Sequence

import torch
from gymnasium import spaces
from stable_baselines3.common.preprocessing import is_image_space, is_image_space_channels_first
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from boardgame_envs.support.errors import OptionError, brief
from boardgame_envs.support.validation import whole_number


class PlanesExtractor(BaseFeaturesExtractor):
    """A padded 3 x 3 convolution for each of `channels`, then a layer `features_dim` wide.

    Each plane is first divided by its highest value.
    """

    scale: Tensor

    def __init__(
        self,
        observation_space: spaces.Box,
        features_dim: int = 128,
        channels: Sequence[int] = (32, 32),
    ) -> None:
        if not isinstance(observation_space, spaces.Box) or len(observation_space.shape) != 3:
            raise OptionError(
                f"PlanesExtractor needs observation='planes', not {brief(observation_space)}"
            )
        if not isinstance(channels, Sequence):
            raise OptionError(f"channels must be a list of widths, not {brief(channels)}")
        super().__init__(observation_space, whole_number("features_dim", features_dim, 1))
        # SB3 takes planes that all reach 255 for a picture, which it scales and turns itself.
        is_picture = is_image_space(observation_space)
        is_turned = is_picture and is_image_space_channels_first(observation_space)
        self._axes = (0, 1, 2, 3) if is_turned else (0, 3, 1, 2)
        highs = torch.tensor(observation_space.high, dtype=torch.float32).clamp_min(1)[None]
        self.register_buffer("scale", torch.ones_like(highs) if is_picture else 1 / highs)
        _, width, rows, columns = highs.permute(self._axes).shape
        # Along an axis of one cell, a wider kernel would see only padding.
        kernel = (3 if rows > 1 else 1, 3 if columns > 1 else 1)
        layers: list[nn.Module] = []
        for given in channels:
            before, width = width, whole_number("each of channels", given, 1)
            layers += [nn.Conv2d(before, width, kernel, padding="same"), nn.ReLU()]
        last = nn.Linear(width * rows * columns, features_dim)
        self.layers = nn.Sequential(*layers, nn.Flatten(), last, nn.ReLU())

    def forward(self, observations: Tensor) -> Tensor:
        features: Tensor = self.layers((observations * self.scale).permute(self._axes))
        return features
