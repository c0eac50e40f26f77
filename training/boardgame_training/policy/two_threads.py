"""Runs a network on each half of a batch in a thread of its own, forwards and backwards.

torch's own threads meet after every operation, and spin while they wait, which makes them slower
than one on a busy machine. These meet once a pass. The halves are the same on any machine, and are
added in one order, so a seed still decides the weights.
"""

import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import torch
from torch import Tensor

FEWEST_ROWS = 768

RowWise = Callable[..., Sequence[Tensor]]
"""Each row of its outputs depends only on the same row of its inputs."""


@functools.cache
def _helper(process_id: int) -> ThreadPoolExecutor:
    """One for each process id, since a forked child inherits no running threads."""
    return ThreadPoolExecutor(1, thread_name_prefix=f"boardgame-training-{process_id}")


def _both(work: Callable[[int], Any]) -> tuple[Any, Any]:
    second = _helper(os.getpid()).submit(work, 1)
    try:
        return work(0), second.result()
    finally:
        wait([second])


class _InHalves(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, function: RowWise, inputs: Any, has_grad: bool, *parameters: Tensor
    ) -> Any:
        def run(half: int) -> Sequence[Tensor]:
            with torch.set_grad_enabled(has_grad):
                return function(*(tensor.chunk(2)[half] for tensor in inputs))

        ctx.outputs, ctx.parameters = _both(run), parameters
        return tuple(torch.cat(pair) for pair in zip(*ctx.outputs, strict=True))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        def run(half: int) -> Any:
            own = [gradient.chunk(2)[half] for gradient in gradients]
            return torch.autograd.grad(ctx.outputs[half], ctx.parameters, own)

        return None, None, None, *torch._foreach_add(*_both(run))


def in_halves(function: RowWise, parameters: Sequence[Tensor], *inputs: Tensor) -> Any:
    if len(inputs[0]) < FEWEST_ROWS:
        return function(*inputs)
    return _InHalves.apply(function, inputs, torch.is_grad_enabled(), *parameters)  # type: ignore[no-untyped-call]
