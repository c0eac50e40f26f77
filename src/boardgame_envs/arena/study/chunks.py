"""A study's unit of work: some games of one match, in a form that can be sent to a worker."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from boardgame_envs.arena.match.competitors import Competitor
from boardgame_envs.arena.match.counts import MatchCounts
from boardgame_envs.arena.match.matches import Match, summarise
from boardgame_envs.engine.game import Game
from boardgame_envs.players.seating import Seating
from boardgame_envs.support.errors import BoardgameError
from boardgame_envs.support.version import __version__

_FOLLOWED_GAMES = 256
"""Of each chunk, move by move."""


@dataclass(frozen=True)
class Chunk:
    """Games `first` onwards of a match. Its result depends on these fields and nothing else."""

    game: Game
    seats: tuple[Competitor, ...]
    seed: int
    first: int
    count: int
    allows_forfeits: bool = False
    is_followed: bool = False
    version: str = __version__

    def split(self) -> Iterator["Chunk"]:
        """Into chunks whose sizes depend on the players alone, and never on the workers."""
        size, stop = min(seat.games_per_chunk for seat in self.seats), self.first + self.count
        for first in range(self.first, stop, size):
            yield replace(self, first=first, count=min(size, stop - first))

    @property
    def name(self) -> str:
        about = vars(self) | {
            "game": [self.game.stamp(), self.game.fingerprint],
            "seats": [(seat.identity, seat.noise) for seat in self.seats],
        }
        return hashlib.sha256(json.dumps(about).encode()).hexdigest()[:32]

    def play(self) -> MatchCounts:
        if self.version != __version__:
            raise BoardgameError(f"a worker has boardgame-envs {__version__}, not {self.version}")
        seeds = np.random.SeedSequence([self.seed, self.first]).generate_state(len(self.seats))
        seats = [
            competitor.load(self.game, int(seed) >> 1)
            for competitor, seed in zip(self.seats, seeds, strict=True)
        ]
        labels, numbers = [s.label for s in self.seats], range(self.first, self.first + self.count)
        match = Match(
            self.game, Seating(seats), labels, numbers, self.seed, self.count, self.allows_forfeits
        )
        return match.play(details=True, recorded=_FOLLOWED_GAMES * self.is_followed)

    def summary(self, counted: MatchCounts) -> dict[str, Any]:
        """What `boardgame match --json` would print."""
        names = [seat.label for seat in self.seats], [seat.resolved for seat in self.seats]
        return summarise(self.game, *names, counted)
