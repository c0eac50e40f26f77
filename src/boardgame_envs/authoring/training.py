"""How agents are trained for a game, and those that it comes with."""

from collections.abc import Mapping, Sequence
from importlib.resources.abc import Traversable
from typing import Any, ClassVar

from boardgame_envs.authoring.base import P, RulesBase
from boardgame_envs.support.arrays import Array


class TrainingHooks(RulesBase[P]):
    training_settings: ClassVar[Mapping[str, Any]] = {}
    """In place of the defaults of `train`."""
    symmetries: Sequence[str] = ()
    """Ways to turn the board that change nothing, such as "left_right"."""

    @classmethod
    def training_options(cls, seed: int) -> list[dict[str, Any]]:
        """Varied options to train on, so that an agent learns the game and not one set-up."""
        return [{}]

    @classmethod
    def evaluation_options(cls) -> dict[str, Any]:
        """The options under which a run's progress is measured, unless the user sets others."""
        return {}

    def warm_up_score(self, vectors: Array) -> Array | None:
        """How far the observer's team has come, if random play seldom wins. Rows are vectors."""
        return None

    @classmethod
    def pretrained(cls) -> Mapping[int, str | Traversable]:
        """An exported agent's file for each version of `pretrained`, as a path or a resource."""
        return {}

    def levels(self) -> Sequence[tuple[str, float]]:
        """Whom a person meets at three levels: a player, and the share of its moves at random."""
        return ("mcts:8", 0), ("mcts:80", 0), ("champion" if self.pretrained() else "mcts:2000", 0)
