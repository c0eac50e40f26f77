"""Trains one run for each of several seeds, one after another."""

import dataclasses
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from boardgame_envs.engine.game import Game
from boardgame_envs.support.errors import BoardgameError, OptionError
from boardgame_envs.support.validation import whole_number
from boardgame_training.run.checkpoint import Checkpoint
from boardgame_training.run.folder import RunFolder
from boardgame_training.run.loop import BudgetUsedUpError, TrainingResult
from boardgame_training.run.seed_folders import seed_folder, seeds_in
from boardgame_training.settings import TrainingSettings

_MOST_SEEDS = 1000


def train_seeds(
    train: Callable[..., TrainingResult], group: Path, count: int, given: Mapping[str, Any]
) -> TrainingResult:
    """`given` has the other arguments of `train`."""
    count = whole_number("seeds", count, 1, _MOST_SEEDS)
    folders = [RunFolder(seed_folder(group, number)) for number in range(count)]
    _require_free(group, folders, given["resume"] or given["overwrite"])
    first = folders[0].load() if given["resume"] else None
    seed = given.get("seed", first.settings.seed if first else TrainingSettings.seed)
    seed = whole_number("seed", seed, 0, 2**32 - count)
    results: list[TrainingResult] = []
    used_up: list[BudgetUsedUpError] = []
    for number, folder in enumerate(folders):
        arguments = dict(given)
        if first and not folder.holds_a_run():
            arguments = _as_it_began(first, given)
        if given["progress"]:
            print(f"Seed {number + 1} of {count}, in {folder.path}", file=sys.stderr)
        try:
            results.append(train(out=folder.path, **arguments | {"seed": seed + number}))
        except BudgetUsedUpError as error:
            used_up.append(error)
            results.append(error.result)
        except KeyboardInterrupt:
            if not results:
                raise
            return _together(results, interrupted=True)
        if given["overwrite"] and number == 0:
            # Or after an interruption they would pass for seeds of the new run.
            for old in filter(RunFolder.holds_a_run, folders[1:]):
                old.remove_run()
        if results[-1].interrupted:
            break
    if len(used_up) == count:
        raise used_up[0]
    return _together(results, results[-1].interrupted)


def _require_free(group: Path, folders: Sequence[RunFolder], may_hold_runs: bool) -> None:
    """Before the first seed has taken its time."""
    if RunFolder(group).holds_a_run():
        raise BoardgameError(f"{group} holds a single run, so its seeds need another folder")
    for folder in folders:
        if folder.path.exists() and not folder.path.is_dir():
            raise BoardgameError(f"{folder.path} is in the way: move it, or choose another folder")
        folder.require_free(may_hold_runs)
    if (last := max(seeds_in(group), default=0)) >= len(folders):
        raise BoardgameError(
            f"{group} also holds {seed_folder(group, last).name}: "
            f"give --seeds {last + 1}, or move it"
        )


def _as_it_began(first: Checkpoint, given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments for a seed that an interrupted run had not reached: those of its first."""
    if first.init and given["init"] is None:
        raise OptionError(f"these seeds begin from {first.init}: give --init again")
    game, progress = first.weights.game, first.progress
    usual = TrainingSettings.usual_for(game, first.settings.algorithm)
    settings = {
        name: value
        for name, value in dataclasses.asdict(first.settings).items()
        if value != getattr(usual, name) and name != "opponent"
    }
    if first.init and not first.settings.warm_up:  # That follows from init, and is PPO's to set.
        settings.pop("warm_up", None)
    arguments = settings | dict(given) | {"resume": False, "algorithm": first.settings.algorithm}
    if not isinstance(given["game"], Game):
        options = {name: game.options[name] for name in first.fixed_options}
        arguments |= {"game": game.id, "options": options}
    if given["minutes"] is None and given["steps"] is None:
        if progress.seconds_left:
            arguments["minutes"] = (progress.seconds + progress.seconds_left) / 60
        else:
            arguments["steps"] = first.weights.steps + progress.steps_left
    return arguments


def _together(results: Sequence[TrainingResult], interrupted: bool) -> TrainingResult:
    rates = [result.win_rates for result in results]
    shared = [key for key in rates[0] if all(key in each for each in rates)]
    ratings = [result.rating for result in results if result.rating is not None]
    return TrainingResult(
        steps=round(fmean(result.steps for result in results)),
        seconds=fmean(result.seconds for result in results),
        win_rates={key: fmean(each[key] for each in rates) for key in shared},
        interrupted=interrupted,
        algorithm=results[0].algorithm,
        rating=fmean(ratings) if len(ratings) == len(results) else None,
        games={key: sum(result.games[key] for result in results) for key in shared},
        seeds=tuple(results),
    )
