"""The pool of past snapshots, which favours those that the learner loses to."""

from dataclasses import dataclass

import numpy as np

from boardgame_envs.engine.game import Game
from boardgame_envs.players.models import Model
from boardgame_envs.players.weights import Weights
from boardgame_envs.support.arrays import Array

_MEMORY = 0.99
"""The learner's score against a snapshot is an average over about the last 100 games."""


@dataclass
class Snapshot:
    weights: Weights
    scores: list[float]
    """The learner's against it, in each role: from 0 to 1, with 0.5 for holding its own."""
    player: Model | None = None
    """Made when it is first drawn."""

    def record(self, role: int, score: float) -> None:
        self.scores[role] = _MEMORY * self.scores[role] + (1 - _MEMORY) * float(score)


def count_roles(game: Game) -> int:
    """Teams that are interchangeable are all one role."""
    return 1 if game.rules.interchangeable_seats else len(game.teams)


def favour(scores: Array) -> Array:
    """Highest where the learner loses two games in three. Games that it always wins teach nothing,
    and those that it always loses not much."""
    return np.asarray((1 - scores) ** 2 * (scores + 0.03) + 0.002)


class League:
    def __init__(self, size: int) -> None:
        self.size = size
        self.snapshots: list[Snapshot] = []

    def add(self, weights: Weights) -> None:
        """A full pool is thinned where it is densest, so that it spans the whole run."""
        self.snapshots.append(Snapshot(weights, [0.5] * count_roles(weights.game)))
        if len(self.snapshots) > self.size:
            ages = np.sqrt([snapshot.weights.steps for snapshot in self.snapshots])
            gaps = ages[2:] - ages[:-2]
            del self.snapshots[1 + int(np.argmin(gaps)) if len(gaps) else 0]

    def draw(self, rng: np.random.Generator) -> tuple[Snapshot, int]:
        """A snapshot, and the role in which the learner is to meet it."""
        odds = favour(np.array([snapshot.scores for snapshot in self.snapshots]))
        index, role = divmod(rng.choice(odds.size, p=odds.ravel() / odds.sum()), odds.shape[1])
        return self.snapshots[index], int(role)
