"""The search in a game with secrets: over positions that are drawn to fit the mover's view.

Within each, all seats see everything, so it can neither bluff nor expect a bluff.
"""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from boardgame_envs.engine.compiled.dice import next_word
from boardgame_envs.engine.game import View
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.players.search import Findings, Searcher, SearchResult, SearchSettings
from boardgame_envs.support.arrays import Array

_MOST_SAMPLES = 32


class SampledSearcher:
    """The samples share the budget, and the action with the best mean value is chosen."""

    def __init__(self, batch: StateBatch, settings: SearchSettings) -> None:
        count = min(_MOST_SAMPLES, math.isqrt(settings.simulations))
        # A user's model is asked of all the samples at once, and otherwise they take turns.
        turns = 1 if settings.most_waiting(batch.games[0]) else count
        each = replace(
            settings,
            simulations=max(2, settings.simulations // count),
            seconds=settings.seconds / turns,
            is_thorough=True,
        )
        self._samples = StateBatch(batch.games, count, 0)
        self._searcher = Searcher(self._samples, each)

    @property
    def evaluations(self) -> int:
        return self._searcher.evaluations

    def search(
        self, batch: StateBatch, rows: Array, dice: Array, _others: Iterable[object] = ()
    ) -> Findings:
        found = [self._search_one(batch, row, dice[row]) for row in rows.tolist()]
        results, *rest = zip(*found, strict=True)
        result = SearchResult(*map(np.array, zip(*results, strict=True)))
        return Findings(result, *map(np.array, rest))

    def _search_one(self, batch: StateBatch, row: int, dice: Array) -> Findings:
        """Nothing of `batch` is read but the view."""
        samples, shown = self._samples, batch.shown(row)
        rng, count = np.random.default_rng([next_word(dice) for _ in range(4)]), len(samples.rows)
        drawn = shown.samples(count, rng) if isinstance(shown, View) else [shown] * count
        samples.reseed(int(rng.integers(2**63)))
        samples.place(samples.rows, drawn, rolls=False)
        result, returns, chances, _ = self._searcher.search(
            samples, samples.rows, samples.player_dice
        )
        mask = shown.action_mask()
        action_values = result.action_values.mean(axis=0) * mask
        best = np.array(np.where(mask, action_values, -np.inf).argmax())
        weights, values = result.action_weights.mean(axis=0) * mask, result.values.mean(axis=0)
        merged = SearchResult(
            best, result.visits.sum(axis=0) * mask, action_values, weights, values
        )
        return Findings(merged, returns.mean(axis=0), chances.mean(axis=0), np.array(False))


def searcher_for(batch: StateBatch, settings: SearchSettings) -> Searcher | SampledSearcher:
    return SampledSearcher(batch, settings) if batch.has_secrets else Searcher(batch, settings)
