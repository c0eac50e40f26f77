"""Muon (Jordan and others, 2024), for our own network.

It evens out the directions of each hidden matrix's step, so that rare and faint features are
learned as fast as common ones. torch's own works in bfloat16, which most CPUs only emulate.
"""

from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.95
_ADAMS_STEP = 0.2
"""The usual size of Adam's step in each weight, so that the same learning rate suits both."""
_WEIGHT_DECAY = 0.05
"""Muon's steps never shrink, so without it the weights grow until most units are dead."""


def _orthogonalised(matrix: Tensor) -> Tensor:
    """By five Newton-Schulz steps, with the authors' coefficients."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    # The steps are taken on the small square matrix, which gathers them into one factor.
    gram, factor = matrix @ matrix.T, None
    for left in reversed(range(5)):
        step = gram.addmm(gram, gram, beta=-4.775, alpha=2.0315)
        step.diagonal().add_(3.4445)
        if matrix.shape[1] < 2 * len(matrix):
            matrix = step @ matrix
            gram = matrix @ matrix.T if left else gram
        else:
            factor = step if factor is None else step @ factor
            gram = step @ gram @ step if left else gram
    return matrix if factor is None else factor @ matrix


class Muon(torch.optim.Adam):
    """Adam keeps the biases and the layers that give the outputs. The state is saved as Adam's."""

    def __init__(self, network: nn.Module, **settings: Any) -> None:
        super().__init__(network.parameters(), **settings)
        self._matrices = [
            parameter
            for name, parameter in network.named_parameters()
            if parameter.ndim == 2 and not name.endswith(("scores.weight", "outputs.weight"))
        ]

    def step(self, closure: Any = None) -> Any:
        # The momentum of an idle unit decays to denormal numbers, which slow a CPU threefold.
        torch.set_flush_denormal(True)
        try:
            self._step_matrices()
            return super().step(closure)
        finally:
            torch.set_flush_denormal(False)

    @torch.no_grad()
    def _step_matrices(self) -> None:
        for matrix in self._matrices:
            if (gradient := matrix.grad) is None:
                continue
            if "exp_avg" not in (state := self.state[matrix]):
                state.update(exp_avg=torch.zeros_like(matrix), step=torch.zeros(()))
            state["step"] += 1
            momentum = state["exp_avg"].lerp_(gradient, 1 - _MOMENTUM)
            rate = self.param_groups[0]["lr"]
            size = rate * _ADAMS_STEP * max(matrix.shape) ** 0.5
            matrix.mul_(1 - rate * _WEIGHT_DECAY)
            matrix.sub_(_orthogonalised(gradient.lerp(momentum, _MOMENTUM)), alpha=size)
            matrix.grad = None
