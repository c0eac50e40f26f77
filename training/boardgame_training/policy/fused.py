"""The compiled passes as torch operations, for training our own network on a CPU."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from boardgame_envs.authoring.observations import SlotGroup
from boardgame_envs.compiler.simd import LANES, aligned
from boardgame_envs.players.compiled.network import GROUP
from boardgame_envs.support.arrays import Array
from boardgame_training.policy.compiled import passes


def _arrays(*tensors: Tensor) -> list[Array]:
    return [tensor.detach().contiguous().numpy() for tensor in tensors]


def _scratch(num_actions: int) -> tuple[Array, Array]:
    return np.zeros(num_actions + 1, np.int64), np.ones(num_actions)


class _Slots(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, group: SlotGroup, *inputs: Tensor) -> Any:
        rows, width = inputs[-1].shape
        ctx.inputs = np.array([(*group, width)], GROUP), *_arrays(*inputs)
        ctx.scratch = aligned(group.slots * width), _scratch(group.kinds * group.slots)[0]
        outputs = torch.empty(rows, group.kinds * group.slots), torch.empty(rows, width)
        passes.slots_forward.call(*ctx.inputs, *_arrays(*outputs), *ctx.scratch)
        return outputs

    @staticmethod
    def backward(ctx: Any, *given: Tensor) -> Any:
        _, weights, _, _, contexts = ctx.inputs
        to_contexts, to_weights = torch.empty(contexts.shape), torch.empty(weights.shape)
        gradients = *_arrays(*given, to_contexts, to_weights), aligned(len(ctx.scratch[0]))
        passes.slots_backward.call(*ctx.inputs, *gradients, *ctx.scratch)
        return None, to_weights, None, None, to_contexts


def slots(
    group: SlotGroup,
    features: nn.Linear,
    scores: nn.Linear,
    vectors: Tensor,
    masks: Tensor,
    contexts: Tensor,
) -> tuple[Tensor, Tensor]:
    """The logits of the slots' legal actions, and the mean of their layers."""
    width = contexts.shape[1]
    matrices = torch.cat([features.weight.T, scores.weight])
    if spare := -width % LANES:
        matrices, contexts = (nn.functional.pad(each, (0, spare)) for each in (matrices, contexts))
    inputs = torch.cat([matrices.flatten(), scores.bias]), vectors, masks.to(torch.int8), contexts
    logits, pooled = _Slots.apply(group, *inputs)  # type: ignore[no-untyped-call]
    return logits, pooled[:, :width] if spare else pooled


class _Judge(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, logits: Tensor, masks: Tensor, actions: Tensor) -> Any:
        outputs = torch.empty(len(logits)), torch.empty(len(logits))
        ctx.slopes = torch.empty(logits.shape), torch.empty(logits.shape)
        given = _arrays(logits, masks.to(torch.int8), actions, *outputs, *ctx.slopes)
        passes.judge_actions.call(*given, *_scratch(logits.shape[1]))
        return outputs

    @staticmethod
    def backward(ctx: Any, *given: Tensor) -> Any:
        (to_logs, to_entropies), (log_slopes, entropy_slopes) = given, ctx.slopes
        return (
            (to_logs[:, None] * log_slopes).addcmul_(to_entropies[:, None], entropy_slopes),
            None,
            None,
        )


def judge(logits: Tensor, masks: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
    """The logarithm of each action's chance, and each row's entropy."""
    logs, entropies = _Judge.apply(logits, masks, actions)  # type: ignore[no-untyped-call]
    return logs, entropies


def draw(logits: Tensor, masks: Tensor, draws: Tensor) -> tuple[Tensor, Tensor]:
    """An action for each row, and the logarithm of its chance, which has no gradient."""
    outputs = torch.empty(len(logits), dtype=torch.int64), torch.empty(len(logits))
    given = _arrays(logits, masks.to(torch.int8), draws.flatten(), *outputs)
    passes.draw_actions.call(*given, *_scratch(logits.shape[1]))
    return outputs
