"""An SB3 callback that learns from about a third of each rollout, for the recipes beside this file.

Most decisions change nothing, and gradients cost more than play. So a decision is kept with odds
that grow with its advantage, which is then divided by those odds to keep the gradient unbiased.
"""

from collections.abc import Iterator
from typing import Any

import torch
from stable_baselines3.common.callbacks import BaseCallback


class Thin(BaseCallback):
    def _on_training_start(self) -> None:
        buffer = self.model.rollout_buffer  # type: ignore[attr-defined]
        whole = buffer.get

        def thinned(batch_size: int) -> Iterator[Any]:
            for batch in whole(3 * batch_size):
                sizes = batch.advantages.abs()
                odds = (0.05 + 0.3 * sizes / sizes.mean()).clamp(max=1)
                is_kept, advantages = torch.rand(len(odds)) < odds, batch.advantages / odds
                scaled = batch._replace(
                    advantages=advantages, returns=batch.old_values + advantages
                )
                yield scaled._make(column[is_kept] for column in scaled)

        buffer.get = thinned

    def _on_step(self) -> bool:
        return True
