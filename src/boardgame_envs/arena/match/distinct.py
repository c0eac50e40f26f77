"""Counts distinct games in bounded memory, by adaptive sampling (Wegman's method)."""

import numpy as np

from boardgame_envs.support.arrays import Array

EXACT_UP_TO = 2**20
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class DistinctGames:
    """Keeps the fingerprints whose hash starts with just enough zeros that `limit` holds them.

    The count does not depend on the order in which they come.
    """

    def __init__(self, limit: int = EXACT_UP_TO) -> None:
        self._limit, self._zeros = limit, 0
        self._sample = np.zeros(0, np.int64)
        self._waiting: list[Array] = []
        self._waiting_size = 0

    def add(self, fingerprints: Array) -> None:
        self._waiting.append(np.array(fingerprints, np.int64))
        self._waiting_size += len(fingerprints)
        if self._waiting_size > len(self._sample) // 4:
            self._merge()

    def sample(self) -> Array:
        """Every distinct fingerprint, while there are at most `limit`."""
        self._merge()
        return self._sample

    def count(self) -> int:
        return len(self.sample()) << self._zeros

    def _merge(self) -> None:
        merged = np.sort(np.concatenate([self._sample, *map(self._sampled, self._waiting)]))
        self._sample = merged[np.diff(merged, prepend=-1) != 0]
        self._waiting, self._waiting_size = [], 0
        while len(self._sample) > self._limit:
            self._zeros += 1
            self._sample = self._sampled(self._sample)

    def _sampled(self, fingerprints: Array) -> Array:
        hashes = fingerprints.astype(np.uint64) * _GOLDEN_RATIO
        hashes = (hashes ^ (hashes >> np.uint64(32))) * _GOLDEN_RATIO
        kept: Array = fingerprints[hashes <= np.uint64((2**64 - 1) >> self._zeros)]
        return kept
