"""A training run from start to finish: its budget, its measurements and its checkpoints."""

import contextlib
import dataclasses
import math
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from boardgame_envs.arena.matches import match
from boardgame_envs.core.errors import BoardgameError, OptionError
from boardgame_envs.core.files import StrPath
from boardgame_envs.core.game import Game
from boardgame_envs.core.options import one_of, whole_number
from boardgame_envs.players import run_pointer
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.loading import PlayerLike, load_player
from boardgame_envs.players.trained import TrainedPlayer
from boardgame_training import logs, run_folder
from boardgame_training.checkpoint import Checkpoint, Progress
from boardgame_training.curriculum import Curriculum
from boardgame_training.learner import Learner, find_device, torch_threads
from boardgame_training.selfplay import Shaping, side_number
from boardgame_training.settings import DEFAULT_MINUTES, GAME_DEFAULTS, Settings, real_number

BASELINES = ("random", "greedy")
_KEPT_ON_RESUME = ("seed", "variety", "hidden", "slot", "side")


@dataclass(frozen=True)
class TrainingResult:
    steps: int
    """The run's total, earlier sittings included."""
    seconds: float
    """Of this call's training."""
    win_rates: dict[str, float]
    """The last measured, as `"raccoon_vs_greedy"`."""
    interrupted: bool


def train(
    game: str,
    out: StrPath,
    *,
    options: Mapping[str, Any] | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    opponent: PlayerLike | None = None,
    shaping: Shaping | None = None,
    progress: bool = True,
    **settings: Any,
) -> TrainingResult:
    """Learn every side of a game by self-play. The folder `out` is then a player.

    `settings` are those of `boardgame train --help`. Ctrl-C saves, and ends the run early.
    """
    for name in settings:
        one_of("setting", name, (setting.name for setting in dataclasses.fields(Settings)))
    if minutes is not None and steps is not None:
        raise OptionError("give minutes or steps, not both")
    if resume and overwrite:
        raise OptionError("give resume or overwrite, not both")
    seconds = 0.0 if minutes is None else 60 * real_number("minutes", minutes, 0.001, 1e6)
    steps = 0 if steps is None else whole_number("steps", steps, 1, 2**60)
    asked, fixed = Game(game, **options or {}), tuple(options or ())
    rival = None if opponent is None else load_player(opponent, asked, 0)
    if rival:
        settings["opponent"] = rival.name
    folder = run_folder.RunFolder(Path(out))
    if resume:
        run_pointer.current_checkpoint(folder.path)
    else:
        _check_before_writing(asked, Settings(**settings))
    with folder.locked():
        saved = folder.load() if resume else None
        if saved:
            _require_same_run(saved, asked, fixed, settings, shaping)
            asked, fixed = saved.agent.game, saved.fixed_options
        elif not overwrite:
            folder.require_unused()
        usual = saved.settings if saved else Settings(**GAME_DEFAULTS.get(asked.name, {}))
        chosen = dataclasses.replace(usual, **settings)
        with torch_threads(chosen.threads):
            curriculum = Curriculum.plan(asked, fixed, chosen.variety, chosen.seed)
            run = _Run(folder, curriculum, chosen, saved, rival, shaping)
            run.set_budget(steps, seconds)
            return run.go(show_progress=progress)


def _check_before_writing(game: Game, settings: Settings) -> None:
    find_device(settings.device)
    side_number(game, settings.side)


def _require_same_run(
    saved: Checkpoint,
    game: Game,
    fixed: tuple[str, ...],
    settings: Mapping[str, Any],
    shaping: Shaping | None,
) -> None:
    was, now = saved.agent.game, game
    pairs: list[tuple[str, Any, Any]] = [("game", was.name, now.name)]
    for name in fixed:
        if was.name == now.name and saved.settings.variety and name not in saved.fixed_options:
            raise OptionError(f"this run began without setting {name}, so it cannot be set now")
    pairs += [(name, was.options.get(name), now.options[name]) for name in fixed]
    pairs += [
        (k, getattr(saved.settings, k), settings[k]) for k in _KEPT_ON_RESUME if k in settings
    ]
    for name, before, after in pairs:
        if before != after:
            raise OptionError(f"this run has {name}={before!r}, and cannot resume with {after!r}")
    # A saved name is only a label. It is never imported or opened.
    if saved.settings.opponent and "opponent" not in settings:
        raise OptionError(
            f"this run trains against {saved.settings.opponent}: give --opponent again"
        )
    if saved.shaping and shaping is None:
        raise OptionError(f"this run is shaped by {saved.shaping}: give train() its shaping again")


class _Run:
    def __init__(
        self,
        folder: run_folder.RunFolder,
        curriculum: Curriculum,
        settings: Settings,
        saved: Checkpoint | None,
        opponent: BulkPlayer | None,
        shaping: Shaping | None,
    ) -> None:
        self.folder, self.curriculum, self.settings = folder, curriculum, settings
        self.trained_on = curriculum.trained_on
        self.is_new = saved is None
        self.shaping = getattr(shaping, "__qualname__", type(shaping).__name__) if shaping else ""
        self.progress = saved.progress if saved else Progress()
        steps = saved.agent.steps if saved else 0
        self.learner = Learner(curriculum.practice, settings, steps, opponent, shaping)
        if saved:
            self.learner.restore(saved.agent, saved.optimiser)
            self.learner.selfplay.league.snapshots = saved.pool[-settings.pool_size :]
        self._measured_at = self.progress.seconds, steps

    def set_budget(self, steps: int, seconds: float) -> None:
        """With none given, a new run gets the default, and a resumed one what it had left."""
        progress = self.progress
        if steps or seconds or self.is_new:
            progress.steps_left = steps
            progress.seconds_left = seconds if steps or seconds else 60 * DEFAULT_MINUTES
        elif not self._left():
            raise BoardgameError("this run has used up its budget: give --minutes or --steps")

    def _left(self) -> float:
        return self.progress.steps_left or self.progress.seconds_left

    def go(self, show_progress: bool) -> TrainingResult:
        progress, learner = self.progress, self.learner
        budget, first_share, first_second = self._left(), progress.share_left, progress.seconds
        with _noting_interrupts() as interrupted:
            self._save()
            if self.is_new:
                self.folder.clear_logs()
            events = logs.EventFile(self.folder.path / run_folder.TENSORBOARD, learner.steps)
            if self.is_new:
                events.add(self._measure())
            shape = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
            interval = 0.2 if sys.stderr.isatty() else 10
            bar = tqdm(total=1, bar_format=shape, mininterval=interval, disable=not show_progress)
            saved_at = time.monotonic()
            with bar:
                while self._left() and not interrupted.is_set():
                    self._update(events)
                    # From where the schedule stood, so that resuming never raises the rate.
                    progress.share_left = first_share * self._left() / budget
                    bar.set_postfix_str(self._status(), refresh=False)
                    bar.update(min(1 - self._left() / budget - bar.n, 1 - bar.n))
                    if time.monotonic() - saved_at >= self.settings.checkpoint_seconds:
                        saved_at = time.monotonic()
                        self._save()
            if learner.steps != self._measured_at[1] or not progress.log:
                self._save()
                events.add(self._measure())
            self._save()
        title = self.curriculum.game.rulebook.title
        logs.draw_learning_curve(self.folder.path / run_folder.CURVE, progress.log, title)
        seconds = progress.seconds - first_second
        return TrainingResult(learner.steps, seconds, self._win_rates(), interrupted.is_set())

    def _update(self, events: logs.EventFile) -> None:
        progress, learner, settings = self.progress, self.learner, self.settings
        started, before = time.perf_counter(), learner.steps
        learner.update(progress.share_left, progress.steps_left or settings.rollout)
        if (
            not settings.opponent
            and learner.steps - progress.last_snapshot >= settings.snapshot_every
        ):
            progress.last_snapshot = learner.steps
            learner.selfplay.league.add(learner.export(self.curriculum.game, {}))
        if learner.steps // settings.eval_every > before // settings.eval_every:
            progress.seconds += (took := time.perf_counter() - started)
            progress.seconds_left -= took
            started = time.perf_counter()
            events.add(self._measure())
        took = time.perf_counter() - started
        progress.seconds += took
        progress.seconds_left = max(0.0, progress.seconds_left - took)
        progress.steps_left = max(0, progress.steps_left - (learner.steps - before))

    def _measure(self) -> logs.Row:
        """Play the baselines, and add a row to the log."""
        learner, exam = self.learner, self.curriculum.exam
        row: dict[str, float] = {"steps": learner.steps, "seconds": self.progress.seconds}
        player = TrainedPlayer(learner.export(exam, {}), "learner")
        for team, side in enumerate(exam.rulebook.team_names):
            for baseline in BASELINES if self.settings.side in ("", side) else ():
                players = [
                    player if seats == exam.teams[team] else baseline for seats in exam.teams
                ]
                result = match(exam, players, self.settings.eval_games)
                row[f"{logs.WIN_RATE}{side}_vs_{baseline}"] = result.win_rates[team]
        seconds, steps = self._measured_at
        if learner.steps > steps:
            row |= learner.metrics(learner.steps - steps, self.progress.seconds - seconds)
        self._measured_at = self.progress.seconds, learner.steps
        self.progress.log.append({key: value for key, value in row.items() if math.isfinite(value)})
        return self.progress.log[-1]

    def _win_rates(self) -> dict[str, float]:
        row = self.progress.log[-1] if self.progress.log else {}
        return {k.removeprefix(logs.WIN_RATE): row[k] for k in row if k.startswith(logs.WIN_RATE)}

    def _status(self) -> str:
        rates = [f"{rate:.0%}" for key, rate in self._win_rates().items() if key.endswith("greedy")]
        return f"{self.learner.steps / 1e6:.1f}M steps, wins against greedy {' / '.join(rates)}"

    def _save(self) -> None:
        learner = self.learner
        checkpoint = Checkpoint(
            learner.export(self.curriculum.game, self.trained_on),
            learner.optimiser_tensors(),
            learner.selfplay.league.snapshots,
            self.settings,
            self.curriculum.fixed,
            self.progress,
            self.shaping,
        )
        try:
            self.folder.save(checkpoint)
            logs.write_csv(self.folder.path / run_folder.CSV, self.progress.log)
        except OSError as error:
            problem = f"{error.strerror}; the last whole checkpoint is kept, and --resume uses it"
            raise OSError(error.errno, problem, os.fspath(self.folder.path)) from None


@contextlib.contextmanager
def _noting_interrupts() -> Iterator[threading.Event]:
    """Turn the first Ctrl-C or SIGTERM into a request to stop after the update under way."""
    interrupted = threading.Event()
    in_main_thread = threading.current_thread() is threading.main_thread()
    signals = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    before = {number: signal.getsignal(number) for number in signals}

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def note(*_: object) -> None:
        interrupted.set()
        restore()

    for number in signals:
        signal.signal(number, note)
    try:
        yield interrupted
    finally:
        restore()
