"""Muon (Jordan and others, 2024) as an SB3 callback, for the recipes beside this file.

It evens out the directions of each hidden matrix's step, so that rare and faint features are
learned as fast as common ones. torch's own works in bfloat16, which most CPUs only emulate.
"""

from typing import Any

import torch
from stable_baselines3.common.callbacks import BaseCallback
from torch import Tensor, nn

_MOMENTUM = 0.95
_ADAMS_STEP = 0.2
"""The usual size of Adam's step in each weight, so that the same learning rate suits both."""


def _orthogonalised(matrix: Tensor) -> Tensor:
    """By five Newton-Schulz steps, with the authors' coefficients."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(
            gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445
        )
    return matrix


class _Muon(torch.optim.Adam):
    """Adam keeps the biases and the layers that give the outputs."""

    def __init__(self, policy: nn.Module) -> None:
        self._momenta = {
            parameter: torch.zeros_like(parameter)
            for name, parameter in policy.named_parameters()
            if parameter.ndim == 2 and not name.endswith(("scores.weight", "outputs.weight"))
        }
        rest = [parameter for parameter in policy.parameters() if parameter not in self._momenta]
        super().__init__(rest, eps=1e-5, fused=True)

    def step(self, closure: Any = None) -> Any:
        super().step()
        for matrix, momentum in self._momenta.items():
            assert matrix.grad is not None
            momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
            size = self.param_groups[0]["lr"] * _ADAMS_STEP * max(matrix.shape) ** 0.5
            matrix.data -= size * _orthogonalised(matrix.grad.lerp(momentum, _MOMENTUM))
            matrix.grad = None


class UseMuon(BaseCallback):
    def _on_training_start(self) -> None:
        self.model.policy.optimizer = _Muon(self.model.policy)

    def _on_step(self) -> bool:
        return True
