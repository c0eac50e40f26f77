"""Every setting of a training run. This one dataclass is also the command line."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from boardgame_envs.authoring.fields import Declaration
from boardgame_envs.authoring.options import read_options
from boardgame_envs.support.errors import OptionError, RulesError
from boardgame_envs.support.validation import one_of

if TYPE_CHECKING:
    from boardgame_envs.engine.game import Game

DEFAULT_MINUTES = 10.0
ALGORITHMS = ("auto", "ppo", "search")
ONLY_FOR = {
    "ppo": ("entropy", "clip_range", "max_grad_norm", "warm_up", "thinning", "magnet"),
    "search": ("lookahead", "noise"),
}
SEARCH_DEFAULTS: dict[str, Any] = {
    "tables": 256,
    "rollout": 1024,
    "batch_size": 512,
    "epochs": 1,
    "learning_rate": 0.012,
    "gae_lambda": 0.7,
    "value_weight": 50.0,
    "league_share": 0.0,
}
"""In place of those below, which are PPO's."""
SECRETS_DEFAULTS: dict[str, Any] = {
    "entropy": 0.35,
    "magnet": 0.3,
    "learning_rate": 2e-3,
    "thinning": False,
    "batch_size": 1024,
    "league_share": 0.0,
}
"""With secrets, best play is mixed, and plain self-play goes round it in circles."""


def _setting(default: Any, low: float | None, high: float | None, text: str) -> Any:
    declared = Declaration(default, low, high, annotation=type(default))
    return field(default=default, metadata={"declared": declared, "help": text})


def _choice(default: Any, text: str) -> Any:
    return _setting(default, None, None, text)


@dataclass(frozen=True)
class TrainingSettings:
    seed: int = _setting(0, 0, 2**32 - 1, "seeds the weights, the dice and the variety")
    algorithm: str = _choice("auto", "ppo, search (which learns from the rules), or auto")
    variety: bool = _choice(True, "vary the options that are not set, as the game suggests")
    opponent: str = _choice("", "train against these players alone, in place of self-play")
    side: str = _choice("", "with --opponent, the one team to learn")
    hidden: int = _setting(128, 1, 1024, "width of the layers that see the whole game")
    slot: int = _setting(32, 1, 1024, "width of the layer shared by a game's slots, such as cells")
    patch: int = _setting(48, 0, 1024, "width of the layer shared by the patches of a grid")
    tables: int = _setting(1024, 1, 65_536, "games played at once")
    rollout: int = _setting(8192, 2, 2**22, "decisions collected for each update")
    batch_size: int = _setting(700, 2, 2**22, "decisions in each gradient step")
    epochs: int = _setting(1, 1, 100, "passes over each rollout")
    learning_rate: float = _setting(6e-3, 0, 1, "at the start; it falls linearly")
    optimiser: str = _choice("muon", "muon or adam, for our own network")
    thinning: bool = _choice(True, "learn from the third of the decisions that matters most")
    lookahead: int = _setting(8, 2, 1024, "the most actions that search tries in a position")
    noise: float = _setting(0.08, 0, 1, "share of search's moves in training that are at random")
    # With much less, self-play in a game with no dice narrows to a few lines of play.
    entropy: float = _setting(0.2, 0, 10, "weight of the entropy bonus at first; it falls too")
    magnet: float = _setting(0.0, 0, 10, "weight of the pull toward the policy's moving average")
    gamma: float = _setting(1.0, 0, 1, "discount for each of a team's decisions")
    gae_lambda: float = _setting(0.95, 0, 1, "how far a result counts for earlier decisions")
    clip_range: float = _setting(0.2, 0.001, 10, "PPO's clipping range")
    value_weight: float = _setting(0.5, 0, 100, "weight of the value loss")
    max_grad_norm: float = _setting(0.5, 0.001, 1e6, "gradients are clipped to this norm")
    truncation_reward: float = _setting(0.0, -1e18, 1e18, "added for a team that is cut short")
    warm_up: int = _setting(1_000_000, 0, 2**40, "steps over which a reward for progress fades")
    league_share: float = _setting(0.2, 0, 1, "share of games against past snapshots")
    pool_size: int = _setting(16, 1, 64, "snapshots kept")
    snapshot_every: int = _setting(500_000, 1, 2**40, "steps between snapshots")
    eval_every: int = _setting(
        1_000_000, 1, 2**40, "steps between evaluations; by default, 20 or so at least"
    )
    eval_games: int = _setting(200, 1, 10**6, "games for each side and baseline in an evaluation")
    checkpoint_seconds: float = _setting(30.0, 0, 3600, "time between checkpoints")
    threads: int = _setting(
        1, 1, 256, "torch's threads; with 1, ours still takes a batch in two halves"
    )
    device: str = _choice("cpu", "torch's device: cpu, cuda, mps, auto")

    def __post_init__(self) -> None:
        vars(self).update(read_options(DECLARED, vars(self)))
        one_of("algorithm", self.algorithm, ALGORITHMS)
        one_of("optimiser", self.optimiser, ("muon", "adam"))
        if self.side and not self.opponent:
            raise OptionError("side needs an opponent: self-play learns every side")

    @classmethod
    def usual_for(cls, game: "Game", algorithm: str = "auto") -> "TrainingSettings":
        """The defaults for an algorithm, but for those that the game replaces."""
        given = game.rules.training_settings
        names = [name for name in DECLARED if name != "opponent"]
        try:
            own = {one_of("setting", name, names): given[name] for name in given}
            usual = cls(**SECRETS_DEFAULTS | own if game.has_secrets else own)
        except OptionError as error:
            raise RulesError(f"the training_settings of {game.id}: {error}") from None
        if algorithm == "search":  # What a game has tuned for PPO would not suit it.
            is_for_ppo = algorithm_implied(own) == "ppo"
            usual = cls(**own | SEARCH_DEFAULTS if is_for_ppo else SEARCH_DEFAULTS | own)
        return dataclasses.replace(usual, algorithm=algorithm)


def algorithm_implied(given: Mapping[str, Any]) -> str:
    """The one that these settings name, or that alone has one of them; or else auto."""
    named = one_of("algorithm", given.get("algorithm", "auto"), ALGORITHMS)
    owners = (algorithm for algorithm, own in ONLY_FOR.items() if given.keys() & own)
    return next(owners, named) if named == "auto" else named


DECLARED = {
    setting.name: setting.metadata["declared"] for setting in dataclasses.fields(TrainingSettings)
}
