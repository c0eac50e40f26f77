"""The pool of past snapshots, which favours those that the learner loses to."""

from dataclasses import dataclass

import numpy as np

from boardgame_envs.players.agent import Agent
from boardgame_envs.players.trained import TrainedPlayer

_MEMORY = 0.99
"""The learner's score against a snapshot is an average over about the last 100 games."""
_LEAST_FAVOUR = 0.01


@dataclass
class Snapshot:
    agent: Agent
    learner_score: float = 0.5
    """From 0 to 1, with 0.5 for holding its own."""

    def __post_init__(self) -> None:
        name = f"snapshot at step {self.agent.steps}"
        self.player = TrainedPlayer(self.agent, name, temperature=1.0)

    @property
    def favour(self) -> float:
        return (1 - self.learner_score) ** 2 + _LEAST_FAVOUR

    def record(self, score: float) -> None:
        self.learner_score = _MEMORY * self.learner_score + (1 - _MEMORY) * score


class League:
    def __init__(self, size: int) -> None:
        self.size = size
        self.snapshots: list[Snapshot] = []

    def add(self, agent: Agent) -> None:
        """When the pool is full, the snapshot that the learner beats most easily makes room."""
        if len(self.snapshots) >= self.size:
            del self.snapshots[int(np.argmax([old.learner_score for old in self.snapshots]))]
        self.snapshots.append(Snapshot(agent))

    def draw(self, rng: np.random.Generator) -> Snapshot:
        favour = np.array([snapshot.favour for snapshot in self.snapshots])
        return self.snapshots[rng.choice(len(favour), p=favour / favour.sum())]
