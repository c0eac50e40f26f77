"""Checks what a user asks for, and starts or resumes a training run."""

import contextlib
import dataclasses
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from stable_baselines3.common.type_aliases import MaybeCallback

from boardgame_envs.arena.match.competitors import Players
from boardgame_envs.authoring import registry
from boardgame_envs.engine.game import Game
from boardgame_envs.players import run_pointer
from boardgame_envs.players.familiarity import code_warnings, warn_of
from boardgame_envs.players.loading import PlayerLike, load_player
from boardgame_envs.players.weights import Weights
from boardgame_envs.support.errors import OptionError, brief
from boardgame_envs.support.files import StrPath, as_path
from boardgame_envs.support.interrupts import Interrupts
from boardgame_envs.support.validation import flag, one_of, real_number, whole_number
from boardgame_training.algorithms import Choice, choose_algorithm, require_fit, usual_settings
from boardgame_training.policy.spec import PolicyLike, PolicySpec, find_weights
from boardgame_training.run.checkpoint import Checkpoint
from boardgame_training.run.evaluation import read_opponents
from boardgame_training.run.folder import RunFolder
from boardgame_training.run.learner import OwnCode
from boardgame_training.run.loop import Run, TrainingResult
from boardgame_training.run.resources import (
    find_device,
    own_generators,
    require_room,
    torch_threads,
)
from boardgame_training.run.seed_folders import seeds_in
from boardgame_training.sb3.callbacks import read_callback
from boardgame_training.sb3.rollouts import Shaping
from boardgame_training.seeds import train_seeds
from boardgame_training.selfplay.curriculum import Curriculum
from boardgame_training.selfplay.games import learners_teams
from boardgame_training.settings import DECLARED, TrainingSettings

_KEPT_ON_RESUME = ("seed", "variety", "hidden", "slot", "patch", "side", "algorithm", "optimiser")
_MOST_RATE_WITH_ADAM = 3e-3
"""By default, for a user's policy. The usual rates suit Muon."""
_LONGEST_LABEL = 1000


def train(
    game: str | Game,
    out: StrPath,
    *,
    options: Mapping[str, Any] | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    opponent: PlayerLike | Sequence[PlayerLike] | None = None,
    shaping: Shaping | None = None,
    policy: PolicyLike | None = None,
    policy_kwargs: Mapping[str, Any] | None = None,
    observation: str | None = None,
    init: StrPath | None = None,
    callback: MaybeCallback = None,
    eval_against: Players | PlayerLike | None = None,
    seeds: int | None = None,
    progress: bool = True,
    **settings: Any,
) -> TrainingResult:
    """Learn every side of a game by self-play. The folder `out` is then a player.

    The options of a `Game` that are not the defaults count as set. `settings` are those of
    `boardgame train --help`. Ctrl-C saves and returns early; before there is anything to save,
    it raises KeyboardInterrupt.

    `policy`, `policy_kwargs`, `callback` and a function as `learning_rate` are as in SB3. A run
    with a `policy` is opened by `load_policy`. `init` names the weights that a new run starts from.

    Each evaluation also plays `eval_against`. With `seeds`, there are that many runs, in
    `out/seed-0` and so on, each with the whole budget.
    """
    arguments = dict(locals())
    for name in settings:
        one_of("setting", name, DECLARED)
    resume, overwrite = flag("resume", resume), flag("overwrite", overwrite)
    progress = flag("progress", progress)
    if minutes is not None and steps is not None:
        raise OptionError("give minutes or steps, not both")
    if resume and overwrite:
        raise OptionError("give resume or overwrite, not both")
    if not (shaping is None or callable(shaping)):
        raise OptionError(f"shaping must be a function of observations, not {brief(shaping)}")
    if seeds is not None:
        for name in ("out", "seeds", "settings"):
            del arguments[name]
        return train_seeds(train, as_path(out), seeds, arguments | settings)
    if seeds_in(as_path(out)) and not RunFolder(as_path(out)).holds_a_run():
        raise OptionError(f"{out} holds the runs of several seeds: give --seeds")
    evaluated = read_opponents(eval_against)
    seconds = 0.0 if minutes is None else 60 * real_number("minutes", minutes, 0.001, 1e6)
    steps = 0 if steps is None else whole_number("steps", steps, 1, 2**60)
    folder, saved = RunFolder(as_path(out)), None
    interrupts = Interrupts(passes_on=True)
    heard = read_callback(callback)
    if settings.get("algorithm") == "auto":
        del settings["algorithm"]
    has_rate = "learning_rate" in settings
    schedule = settings.pop("learning_rate") if callable(settings.get("learning_rate")) else None
    opponents: Sequence[Any] = ()
    if opponent is not None:
        opponents = opponent if isinstance(opponent, list | tuple) else [opponent]
        if not opponents:
            raise OptionError("opponent is an empty list: leave it out for self-play")
        settings["opponent"] = "not yet loaded"
    with interrupts.heard(), contextlib.ExitStack() as stack:
        if resume:
            run_pointer.current_checkpoint(folder.path)
            stack.enter_context(folder.claimed(may_hold_a_run=True))
            saved = folder.load()
        asked, fixed = _read_game(game, options, saved)
        if saved:
            _require_same_game(saved, asked, fixed, is_whole=isinstance(game, Game))
            _require_same_settings(saved, settings, shaping, has_rate)
            asked, fixed = saved.weights.game, saved.fixed_options
        for_ppo = {"policy": policy, "callback": callback, "shaping": shaping}
        if saved:
            usual, choice = saved.settings, Choice(saved.settings.algorithm)
            given = {name for name, value in for_ppo.items() if value is not None}
            require_fit(usual.algorithm, given | settings.keys())
        else:
            choice = choose_algorithm(asked, settings, for_ppo)
            usual = usual_settings(asked, choice.algorithm)
        start, label = saved.weights if saved else None, "this run"
        if init is not None and not saved:
            start, label = find_weights(init, asked), os.fspath(init)
            usual = _settings_to_start_from(start, label, usual, settings)
        policy_spec = PolicySpec.read(policy, policy_kwargs, observation, start)
        if start:
            policy_spec.require_fit(start, label, is_resuming=resume)
            for text in code_warnings(start, label, asked):
                warn_of(text)
        if policy_spec.name and not saved:
            rate = min(usual.learning_rate, _MOST_RATE_WITH_ADAM)
            usual = dataclasses.replace(usual, learning_rate=rate)
        chosen = dataclasses.replace(usual, **settings)
        device = find_device(chosen.device)
        # A resumed run's opponent must not replay the dice that it began with.
        seed = (chosen.seed + (saved.weights.steps if saved else 0)) % 2**32
        stack.enter_context(own_generators(seed, device))
        stack.enter_context(torch_threads(chosen.threads))
        players = [load_player(each, asked, seed + index) for index, each in enumerate(opponents)]
        if players:
            names = ", ".join(player.name or "a model" for player in players)
            chosen = dataclasses.replace(chosen, opponent=names[:_LONGEST_LABEL])
        curriculum = Curriculum.plan(
            asked, fixed, chosen.variety, chosen.seed, policy_spec.observation
        )
        learners_teams(curriculum.training, chosen)
        require_room(curriculum.training, chosen, policy_spec.observation)
        code = OwnCode(policy_spec, players, shaping, schedule, heard)
        # The user's code may refuse to be built, and then no folder is left behind.
        begun = (start, label) if start and not saved else None
        has_set_games = any(
            name in settings or getattr(chosen, name) != getattr(TrainingSettings, name)
            for name in ("eval_games", "eval_every")
        )
        run = Run(
            folder, curriculum, chosen, saved, begun, code, interrupts, evaluated, has_set_games
        )
        if not resume:
            stack.enter_context(folder.claimed(may_hold_a_run=overwrite))
        run.set_budget(steps, seconds)
        interrupts.check()
        if progress and choice.reason:
            print(f"Training with {choice.algorithm}, since {choice.reason}.", file=sys.stderr)
        return run.go(show_progress=progress)


def _read_game(
    game: str | Game, options: Mapping[str, Any] | None, saved: Checkpoint | None
) -> tuple[Game, tuple[str, ...]]:
    """The game, and the names of the options that the user set."""
    if not isinstance(options, Mapping | None) or not all(type(k) is str for k in options or ()):
        raise OptionError(f"options must be a dict of names and values, not {brief(options)}")
    if not isinstance(game, Game):
        listing = registry.find(game)
        # A bare name goes on meaning the version that the run began with.
        if saved and saved.weights.game.name == listing.name and registry.versions_of(game):
            listing = saved.weights.game.listing
        return Game(listing, **options or {}), tuple(options or ())
    given = {**game.options_set(), **(options or {})}
    return Game(game.listing, **given) if options else game, tuple(given)


def _settings_to_start_from(
    start: Weights, label: str, usual: TrainingSettings, given: Mapping[str, Any]
) -> TrainingSettings:
    """Its widths, and no warm-up, which would only distract a network that can already play."""
    widths = {name: getattr(start.widths, name) for name in ("hidden", "slot", "patch")}
    for name, width in widths.items():
        wanted, is_fixed = (
            whole_number(name, given.get(name, width), 0),
            start.own or name == "patch",
        )
        if wanted < width or (is_fixed and wanted != width):
            grows = "" if is_fixed else ", and can only be made wider"
            raise OptionError(f"{label} has {name}={width}, not {wanted}{grows}")
    return dataclasses.replace(usual, **widths, warm_up=0)


def _require_unchanged(name: str, before: Any, after: Any) -> None:
    if before != after:
        raise OptionError(f"this run has {name}={before!r}, and cannot resume with {after!r}")


def _require_same_game(
    saved: Checkpoint, game: Game, fixed: tuple[str, ...], is_whole: bool
) -> None:
    """A whole `Game` states every option, where a name leaves the rest as they were."""
    was = saved.weights.game
    _require_unchanged("game", was.name, game.name)
    _require_unchanged("game", was.id, game.id)
    for name in () if is_whole else fixed:
        if saved.settings.variety and name not in saved.fixed_options:
            raise OptionError(f"this run began without setting {name}, so it cannot be set now")
    for name in game.options if is_whole else fixed:
        _require_unchanged(name, was.options[name], game.options[name])


def _require_same_settings(
    saved: Checkpoint, settings: Mapping[str, Any], shaping: Shaping | None, has_rate: bool
) -> None:
    for name in _KEPT_ON_RESUME:
        if name in settings:
            _require_unchanged(name, getattr(saved.settings, name), settings[name])
    # A saved name is only a label. It is never imported or opened.
    if saved.settings.opponent and "opponent" not in settings:
        raise OptionError(
            f"this run trains against {saved.settings.opponent}: give --opponent again"
        )
    if saved.shaping and shaping is None:
        raise OptionError(f"this run is shaped by {saved.shaping}: give train() its shaping again")
    if saved.schedule and not has_rate:
        raise OptionError(
            f"this run's learning_rate follows {saved.schedule}: give it again, or give a number"
        )
