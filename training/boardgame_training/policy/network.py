"""The network in torch, as an SB3 policy. `players/architecture.py` describes its layers."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from boardgame_envs.authoring.observations import SlotGroup
from boardgame_envs.engine.game import Game
from boardgame_envs.players.architecture import Architecture, Cells, Widths
from boardgame_envs.players.feature_names import Names
from boardgame_training.policy import fused
from boardgame_training.policy.two_threads import RowWise, in_halves

_ILLEGAL = -1e9
# Exponentials of very low numbers take a slow path through the CPU, and add nothing.
_LOWEST_LOGIT = -30.0


class _SlotLayer(nn.Module):
    def __init__(self, group: SlotGroup, layers: Mapping[str, nn.Linear], prefix: str) -> None:
        super().__init__()
        self.group = group
        self.context = layers[f"{prefix}.context"]
        self.features = layers[f"{prefix}.features"]
        self.scores = layers[f"{prefix}.scores"]

    def forward(
        self, vectors: Tensor, embedding: Tensor, masks: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        context = self.context(embedding)
        if masks is not None:
            return fused.slots(self.group, self.features, self.scores, vectors, masks, context)
        start, slots, features, _, _ = self.group
        inputs = vectors[:, start : start + slots * features].unflatten(1, (slots, features))
        hidden = (self.features(inputs) + context.unsqueeze(1)).relu_()
        return self.scores(hidden).transpose(1, 2).flatten(1), hidden.sum(1) / slots


def _region_sums(architecture: Architecture) -> Tensor | None:
    """The matrix that sums patches by region, unless each is a region of its own."""
    regions = torch.as_tensor(architecture.regions)
    if len(regions) == architecture.num_regions:
        return None
    return nn.functional.one_hot(regions).T.float()


class SlotNetwork(nn.Module):
    patch_inputs: Tensor
    region_sums: Tensor | None

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        layers = {name: nn.Linear(*layer) for name, layer in architecture.layers.items()}
        groups = [_SlotLayer(g, layers, f"groups.{i}") for i, g in enumerate(architecture.groups)]
        # A saved optimiser knows the parameters by this order.
        self.first, self.second = layers["first"], layers["second"]
        self.groups = nn.ModuleList(groups)
        self.head, self.outputs = layers["head"], layers["outputs"]
        self.patches, self.regions = layers.get("patches"), layers.get("regions")
        self.register_buffer("patch_inputs", torch.as_tensor(architecture.patches), False)
        self.register_buffer("region_sums", _region_sums(architecture), False)
        self._num_plain = len(architecture.plain)
        for name, parameter in self.named_parameters():
            if name.endswith("bias"):
                nn.init.zeros_(parameter)
            else:
                nn.init.orthogonal_(parameter, gain=2**0.5)
        for last in (self.outputs, *(group.scores for group in groups)):
            nn.init.orthogonal_(last.weight, gain=0.01)
        for group in groups:
            nn.init.normal_(group.features.weight, std=0.5)
        if self.regions:  # The more patches a region sums, the less each may count.
            self.regions.weight.data *= architecture.num_regions / len(architecture.regions)
        starts = [*(group.first_action for group in architecture.groups), architecture.plain.start]
        self._in_action_order = sorted(range(len(starts)), key=starts.__getitem__)

    def forward(self, vectors: Tensor, masks: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Logits, and columns of values. With `masks`, the slots go by the fused passes."""
        first = self.first(vectors[:, : self.first.in_features])
        if self.patches and self.regions:
            inputs = vectors.gather(1, self.patch_inputs.view(1, -1).expand(len(vectors), -1))
            units = self.patches(inputs.view(-1, self.patches.in_features)).relu_()
            units = units.view(len(vectors), len(self.patch_inputs), self.patches.out_features)
            pooled = units if self.region_sums is None else self.region_sums @ units
            first = first + self.regions(pooled.flatten(1))
        embedding = self.second(first.relu_()).relu_()
        slots = [group(vectors, embedding, masks) for group in self.groups]
        summary = torch.cat([embedding, *(mean for _, mean in slots)], 1)
        outputs = self.outputs(self.head(summary).relu_())
        logits = [*(scores for scores, _ in slots), outputs[:, : self._num_plain]]
        in_order = torch.cat([logits[part] for part in self._in_action_order], 1)
        return in_order, outputs[:, self._num_plain :]


class SlotPolicy(MaskableActorCriticPolicy):
    """A `MaskablePPO` policy for the vector observation. See `SlotPolicy.kwargs`."""

    is_fused = uses_two_threads = False
    """Set by `train`, for this very class on a CPU. Anywhere else it is plain torch."""

    def __init__(
        self,
        *args: Any,
        groups: Sequence[Sequence[int]],
        num_plain: int,
        hidden: int,
        slot: int,
        patch: int = 0,
        values: int = 1,
        cells: Cells = (),
        **kwargs: Any,
    ) -> None:
        self._layout: dict[str, Any] = {
            "groups": groups,
            "num_plain": num_plain,
            "hidden": hidden,
            "slot": slot,
            "patch": patch,
            "values": values,
            "cells": cells,
        }
        super().__init__(*args, **kwargs)

    @staticmethod
    def kwargs(
        game: Game, hidden: int = 128, slot: int = 32, patch: int = 48, values: int = 1
    ) -> dict[str, Any]:
        """The `policy_kwargs` for a game."""
        widths = Widths(hidden, slot, patch, values)
        network = Architecture.of(game, widths)
        layout = {"groups": list(map(list, network.groups)), "num_plain": len(network.plain)}
        return {**layout, **widths._asdict(), "cells": Names.of(game).cells}

    def _build(self, lr_schedule: Schedule) -> None:
        groups, num_plain, *widths, cells = self._layout.values()
        groups = [SlotGroup(*group) for group in groups]
        self.network = SlotNetwork(
            Architecture(self.features_dim, groups, num_plain, Widths(*widths), cells)
        )
        settings: dict[str, Any] = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | self._layout

    # SB3's own distribution checks its arguments and takes a softmax several times over, which
    # costs as much as this whole network. So the two hot methods do without it.

    def _chances(self, obs: Tensor, masks: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each action's probability and its logarithm, and the values."""
        logits, values = self.network(obs)
        legal = masks.to(logits)
        with torch.no_grad():
            best = (logits + (1 - legal) * _ILLEGAL).amax(1, keepdim=True)
        shifted = (logits - best).clamp(_LOWEST_LOGIT, 1.0)
        weights = shifted.exp() * legal
        total = weights.sum(1, keepdim=True).clamp_min(1e-30)
        return weights / total, shifted - total.log(), values[:, :1]

    def forward(
        self, obs: Any, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        # Drawn here, so that the generator is used in one order.
        draws = (
            torch.empty(len(obs), 0)
            if deterministic
            else torch.rand(len(obs), 1, device=obs.device)
        )
        return self._by_rows(self._choose, obs, action_masks, draws)

    def _choose(self, obs: Tensor, masks: Tensor, draws: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        if self.is_fused and draws.numel() and not torch.is_grad_enabled():
            logits, values = self.network(obs, masks)
            actions, logs = fused.draw(logits, masks, draws)
            return actions, values[:, :1], logs
        chances, logs, values = self._chances(obs, masks)
        if draws.numel():
            running = chances.cumsum(1)
            actions = torch.searchsorted(running, (1 - draws) * running[:, -1:]).squeeze(1)
        else:
            actions = chances.argmax(1)
        return actions, values, logs.gather(1, actions.unsqueeze(1)).squeeze(1)

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        return self._by_rows(self._judge, obs, action_masks, actions)

    def _judge(self, obs: Tensor, masks: Tensor, actions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        if self.is_fused:
            logits, values = self.network(obs, masks)
            return values[:, :1], *fused.judge(logits, masks, actions)
        chances, logs, values = self._chances(obs, masks)
        return values, logs.gather(1, actions.unsqueeze(1)).squeeze(1), -(chances * logs).sum(1)

    def _by_rows(
        self, method: RowWise, obs: Tensor, masks: Any, other: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        shape = len(obs), self.action_dist.action_dim  # type: ignore[attr-defined]
        masks = torch.ones(shape) if masks is None else torch.as_tensor(masks).reshape(shape)
        if self.uses_two_threads:
            first, second, third = in_halves(method, list(self.parameters()), obs, masks, other)
        else:
            first, second, third = method(obs, masks, other)
        return first, second, third

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        distribution = self.action_dist.proba_distribution(action_logits=self.network(obs)[0])
        if action_masks is not None:
            distribution.apply_masking(action_masks)
        return distribution

    def predict_values(self, obs: Any) -> Tensor:
        values: Tensor = self.network(obs)[1][:, :1]
        return values
