"""All that is needed to carry on a run, as files that hold only data."""

import dataclasses
import json
import platform
import sys
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.numpy

from boardgame_envs.players import run_pointer
from boardgame_envs.players.weights import MAX_BYTES, Weights, read_tensors
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import OptionError
from boardgame_envs.support.files import read_limited
from boardgame_envs.support.untrusted import JsonValue, parse_json
from boardgame_training.selfplay.league import Snapshot, count_roles
from boardgame_training.settings import DECLARED, TrainingSettings

MOMENTS = ("exp_avg", "exp_avg_sq", "step")
_LIBRARIES = "boardgame-envs stable-baselines3 sb3-contrib torch numpy numba gymnasium"
OPTIMISER, PROGRESS = "optimiser.safetensors", "progress.json"
_BEFORE_FORMAT_3: dict[str, Any] = {
    "algorithm": "ppo",
    "optimiser": "adam",
    "patch": 0,
    "thinning": False,
}
MOST_SELVES = 3
_HUGE, _ANY = 1e18, sys.float_info.max


@dataclass
class Progress:
    """How far a run has come."""

    seconds: float = 0.0
    share_left: float = 1.0
    """Of the learning rate and the entropy bonus."""
    steps_left: int = 0
    seconds_left: float = 0.0
    """What was left of the budget, in whichever unit it was given."""
    last_snapshot: int = 0
    log: list[dict[str, float]] = field(default_factory=list)

    @classmethod
    def read(cls, saved: JsonValue) -> "Progress":
        rows = saved["log"].items(0, 90_000)
        for row in rows:
            row["steps"].integer(0, 2**62)
        return cls(
            seconds=saved["seconds"].number(0, _HUGE),
            share_left=saved["share_left"].number(0, 1),
            steps_left=saved["steps_left"].integer(0, 2**62),
            seconds_left=saved["seconds_left"].number(0, _HUGE),
            last_snapshot=saved["last_snapshot"].integer(0, 2**62),
            log=[
                {key: row[key].number(-_ANY, _ANY) for key in row.mapping()}
                | {"steps": row["steps"].value}
                for row in rows
            ],
        )


class EarlierSelf(NamedTuple):
    """What later evaluations are rated against."""

    weights: Weights
    rating: float


@dataclass(frozen=True)
class Checkpoint:
    weights: Weights
    optimiser: dict[str, Array]
    pool: list[Snapshot]
    settings: TrainingSettings
    fixed_options: tuple[str, ...]
    progress: Progress
    shaping: str
    """The name of the shaping function, if any. It is only a label."""
    largest_return: float
    """That any team has had. The optimiser learns values in this unit."""
    schedule: str = ""
    init: str = ""
    """Labels too: of the learning rate's schedule, and of the weights that the run began with."""
    selves: tuple[EarlierSelf, ...] = ()

    def about(self) -> dict[str, Any]:
        """What a researcher needs to repeat the run."""
        versions = {name: metadata.version(name) for name in _LIBRARIES.split()}
        own = self.weights.own
        extras = {"policy": own and own._asdict(), "schedule": self.schedule, "init": self.init}
        return {
            "format": run_pointer.FORMAT,
            **self.weights.game.stamp(),
            "fixed_options": self.fixed_options,
            "settings": dataclasses.asdict(self.settings),
            "shaping": self.shaping,
            **{name: value for name, value in extras.items() if value},
            "versions": {"python": platform.python_version(), **versions},
        }

    def files(self) -> dict[str, bytes]:
        progress = {
            **self.about(),
            "steps": self.weights.steps,
            "pool_scores": [snapshot.scores for snapshot in self.pool],
            "ratings": [earlier.rating for earlier in self.selves],
            "largest_return": self.largest_return,
            **dataclasses.asdict(self.progress),
        }
        return {
            run_pointer.AGENT: self.weights.to_bytes(),
            OPTIMISER: safetensors.numpy.save(self.optimiser),
            **{pool_file(index): old.weights.to_bytes() for index, old in enumerate(self.pool)},
            **{self_file(index): old.weights.to_bytes() for index, old in enumerate(self.selves)},
            PROGRESS: json.dumps(progress, allow_nan=False).encode(),
        }

    @classmethod
    def load(cls, folder: Path) -> "Checkpoint":
        path = folder / PROGRESS
        saved = parse_json(read_limited(path, run_pointer.MAX_JSON_BYTES), str(path))
        saved.check_format(run_pointer.FORMAT)
        weights = Weights.load(folder / run_pointer.AGENT, may_be_own=True)
        settings = _read_settings(saved["settings"])
        saved["settings"].require(settings.algorithm != "auto", "must name an algorithm")
        fits = (settings.hidden, settings.slot, settings.patch) == weights.widths[:3]
        saved["settings"].require(fits, "do not fit the agent's layers")
        shapes = {
            f"{name}.{moment}": () if moment == "step" else tensor.shape
            for name, tensor in weights.tensors.items()
            for moment in MOMENTS
        }
        path = folder / OPTIMISER
        # A user's policy may bring any optimiser.
        data = read_limited(path, (4 if weights.own else 2) * MAX_BYTES)
        optimiser = read_tensors(data, None if weights.own else shapes, str(path))
        pool = [
            Snapshot(
                Weights.load(folder / pool_file(index), may_be_own=bool(weights.own)),
                [score.number(0, 1) for score in scores.items(count_roles(weights.game))],
            )
            for index, scores in enumerate(saved["pool_scores"].items(0, 64))
        ]
        # The game's code may have put its features or actions in another order since.
        game = weights.game
        optimiser = weights.rearranged(optimiser, game, "this run")
        weights = weights.fitted(game, "this run")
        for snapshot in pool:
            snapshot.weights = snapshot.weights.fitted(game, f"a snapshot in {folder}")
        ratings, selves = saved.get("ratings"), []
        for index, rating in enumerate([] if ratings.is_null else ratings.items(0, MOST_SELVES)):
            earlier = Weights.load(folder / self_file(index), may_be_own=bool(weights.own))
            earlier = earlier.fitted(game, f"an earlier self in {folder}")
            selves.append(EarlierSelf(earlier, rating.number(-1e9, 1e9)))
        names = list(weights.game.options)
        items = saved["fixed_options"].items(0, len(names))
        fixed = tuple(names[item.choice(names)] for item in items)
        # The first release saved none: its games' returns are all 1 or -1.
        largest = saved.get("largest_return")
        return cls(
            weights,
            optimiser,
            pool,
            settings,
            fixed,
            Progress.read(saved),
            shaping=saved["shaping"].text(),
            largest_return=1.0 if largest.is_null else largest.number(0, _ANY),
            schedule=_read_label(saved.get("schedule")),
            init=_read_label(saved.get("init")),
            selves=tuple(selves),
        )


def pool_file(index: int) -> str:
    return f"pool-{index:02}.safetensors"


def self_file(index: int) -> str:
    return f"rated-{index:02}.safetensors"


def _read_label(saved: JsonValue) -> str:
    return "" if saved.is_null else saved.text()


def _read_settings(saved: JsonValue) -> TrainingSettings:
    saved.allow_only(DECLARED)
    try:
        return TrainingSettings(**_BEFORE_FORMAT_3 | dict(saved.mapping()))
    except OptionError as error:
        saved.refuse(f"cannot be used: {error}")
