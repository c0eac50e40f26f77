"""A pull toward the policy's own moving average: magnetic mirror descent (Sokota and others, 2023).

Where best play is mixed, each side's best reply to the other goes round in circles. The pull damps
that, so the policy settles.
"""

import copy

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

from boardgame_envs.support.arrays import Array

_SHARE = 0.02
"""How far the average moves toward the policy in each update."""
_AT_ONCE = 4096


class Magnet:
    def __init__(self, policy: MaskableActorCriticPolicy) -> None:
        self._policy, self._average = policy, copy.deepcopy(policy)

    @torch.no_grad()
    def log_chances(self, observations: Array, actions: Array, masks: Array) -> Array:
        found = []
        for start in range(0, len(actions), _AT_ONCE):
            given = (
                torch.as_tensor(array[start : start + _AT_ONCE]).to(self._policy.device)
                for array in (observations, actions, masks)
            )
            found.append(self._average.evaluate_actions(*given)[1].cpu().numpy())
        return np.concatenate(found)

    @torch.no_grad()
    def follow(self) -> None:
        for ours, theirs in zip(self._average.parameters(), self._policy.parameters(), strict=True):
            ours.lerp_(theirs, _SHARE)
