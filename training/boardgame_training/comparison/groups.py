"""Reads the runs that are to be compared."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from boardgame_envs.players import run_pointer
from boardgame_envs.support.errors import OptionError
from boardgame_envs.support.files import as_path
from boardgame_training.run.checkpoint import Checkpoint
from boardgame_training.run.seed_folders import seed_folder, seeds_in

_MOST_RUNS = 100


class Group(NamedTuple):
    name: str
    runs: dict[Path, Checkpoint]


def read_groups(names: Sequence[str]) -> list[Group]:
    """Each is a run, or a folder of seeds."""
    folders = [_runs_in(as_path(name)) for name in names]
    resolved = [path.resolve() for paths in folders for path in paths]
    if len(resolved) > _MOST_RUNS:
        raise OptionError(f"at most {_MOST_RUNS} runs can be compared, not {len(resolved)}")
    for path in resolved:
        if resolved.count(path) > 1:
            raise OptionError(f"{path} is given twice")
    groups = [
        Group(name, {path: _load(path) for path in paths})
        for name, paths in zip(names, folders, strict=True)
    ]
    (first, game), *others = (
        (path, run.weights.game.id) for group in groups for path, run in group.runs.items()
    )
    for path, other in others:
        if other != game:
            raise OptionError(f"{first} is a run of {game}, but {path} is one of {other}")
    return groups


def _runs_in(folder: Path) -> list[Path]:
    if (folder / run_pointer.POINTER).exists():
        return [folder]
    if not (seeds := seeds_in(folder)):
        raise OptionError(f"{folder} is neither a training run nor a folder of seeds")
    return [seed_folder(folder, number) for number in seeds]


def _load(run: Path) -> Checkpoint:
    """Without what only training needs, since many runs are held at once."""
    folder = run_pointer.checkpoint_folder(run, run_pointer.current_checkpoint(run))
    return replace(Checkpoint.load(folder), optimiser={}, pool=[], selves=())
