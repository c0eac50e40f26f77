"""The loop of a training run: its budget, its evaluations and its checkpoints."""

import contextlib
import json
import math
import os
import time
from dataclasses import dataclass

from boardgame_envs.arena.match.matches import Match
from boardgame_envs.players.weights import Weights
from boardgame_envs.support.errors import BoardgameError
from boardgame_envs.support.interrupts import Interrupts
from boardgame_envs.support.progress import progress_bar
from boardgame_training.policy.spec import name_of
from boardgame_training.run import logs
from boardgame_training.run.checkpoint import Checkpoint, Progress
from boardgame_training.run.folder import CURVE, TENSORBOARD, RunFolder
from boardgame_training.run.learner import Learner, OwnCode
from boardgame_training.sb3.callbacks import Stopped
from boardgame_training.sb3.learner import PPOLearner
from boardgame_training.search.learner import SearchLearner
from boardgame_training.selfplay.curriculum import Curriculum
from boardgame_training.settings import DEFAULT_MINUTES, TrainingSettings

_POINTS = 20
"""About how many evaluations a budget gets, if the default `eval_every` would give it fewer."""
_TRAINING_GAMES_PER_GAME = 6
"""Those play a game for so many played in training, which bounds their share of the time."""
_FEWEST_GAMES = 20
_FEWEST_UPDATES = 10
"""In a budget of time. A slow game's rollouts are cut short to allow it."""
_MOST_RATES_SHOWN = 4
_MOST_ROWS, _MOST_LOG_BYTES = 20_000, 12 * 2**20
"""A longer log is thinned, since a checkpoint's reader would refuse it."""


@dataclass(frozen=True)
class TrainingResult:
    steps: int
    """The run's total, earlier calls included."""
    seconds: float
    """Of this call's training."""
    win_rates: dict[str, float]
    """The last measured, as `"SIDE_vs_greedy"`, or as `"SIDE"` for a lone team."""
    interrupted: bool
    algorithm: str


class Run:
    def __init__(
        self,
        folder: RunFolder,
        curriculum: Curriculum,
        settings: TrainingSettings,
        saved: Checkpoint | None,
        init: tuple[Weights, str] | None,
        code: OwnCode,
        interrupts: Interrupts,
    ) -> None:
        self.folder, self.curriculum, self.settings = folder, curriculum, settings
        self.interrupts = interrupts
        earlier = saved.weights if saved else init[0] if init else None
        self.trained_on = curriculum.trained_on(earlier.trained_on if earlier else {})
        self.is_new = saved is None
        self.code, self._init = code, saved.init if saved else init[1] if init else ""
        self.progress = saved.progress if saved else Progress()
        steps = saved.weights.steps if saved else 0
        self.learner: Learner
        if settings.algorithm == "search":
            values = saved.weights.widths.values if saved else 0
            self.learner = SearchLearner(curriculum.training, settings, steps, code, values)
        else:
            self.learner = PPOLearner(curriculum.training, settings, steps, code)
        if saved:
            self.learner.restore(saved)
        elif init:
            self.learner.start_from(*init)
        game = curriculum.evaluation
        self._is_solo = len(game.teams) == 1
        """A lone team has nobody to meet, so its return says more than its win rate does."""
        has_greedy = game.has_greedy and not self._is_solo
        self._baselines = ("random", "greedy") if has_greedy else ("random",)
        self._finished = self._checkpoint()
        """As of the last whole update. The learner itself may be stopped halfway through one."""
        self._finished.weights.require_storable()
        self._is_replacing = False
        """The old run stays until this one has learned something."""
        self._has_saved = False
        self._saved_at = time.monotonic()
        self._events = logs.EventFile(folder.path / TENSORBOARD, steps)
        self._measured_at = self.progress.seconds, steps
        self._budget, self._first_share = 0.0, self.progress.share_left
        self._left_when_measured = 0.0

    def set_budget(self, steps: int, seconds: float) -> None:
        """With none given, a new run gets the default, and a resumed one what it had left."""
        progress = self.progress
        if steps or seconds or self.is_new:
            progress.steps_left = steps
            progress.seconds_left = seconds if steps or seconds else 60 * DEFAULT_MINUTES
            if self.code.schedule:
                # As in SB3. At the end of the last budget, a schedule may have stood at 0.
                done = self.learner.steps if steps else progress.seconds
                self._first_share = progress.share_left = self._left() / (self._left() + done)
        elif not self._left():
            raise BoardgameError("this run has used up its budget: give --minutes or --steps")
        self._budget = self._left_when_measured = self._left()

    def _left(self) -> float:
        return self.progress.steps_left or self.progress.seconds_left

    def go(self, show_progress: bool) -> TrainingResult:
        first_second, interrupted = self.progress.seconds, False
        self._is_replacing = self.is_new and self.folder.holds_a_run()
        try:
            try:
                self._train(show_progress)
            finally:
                self.interrupts.hold()
        except BaseException as error:
            interrupted = self.interrupts.requested or isinstance(error, KeyboardInterrupt)
            if not interrupted:
                # A failure to save must not hide what the user's own code raised.
                with contextlib.suppress(OSError):
                    if self._has_saved:
                        self._save()
                raise
            if self._is_replacing:
                raise KeyboardInterrupt from None
        self.folder.is_in_a_hurry = interrupted
        self._save()
        if self.progress.log:
            metric = logs.MEAN_RETURN if self._is_solo else logs.WIN_RATE
            curve = logs.draw_learning_curve(
                self.progress.log, self.curriculum.game.rules.title, metric
            )
            self.folder.write_side_file(CURVE, curve)
        steps, seconds = self._finished.weights.steps, self.progress.seconds - first_second
        return TrainingResult(
            steps, seconds, self._latest(logs.WIN_RATE), interrupted, self.settings.algorithm
        )

    def _train(self, show_progress: bool) -> None:
        settings = self.settings
        if not self._is_replacing:
            self._save()
        if not self.progress.log:
            self._measure(min(settings.eval_games, TrainingSettings.eval_games))
        self.learner.begin(self.progress.steps_left)
        layout = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
        with progress_bar(1, layout, is_wanted=show_progress, postfix=self._status()) as bar:
            while self._left():
                before = self.learner.steps
                try:
                    self._update()
                except Stopped:
                    if self._is_replacing:
                        raise BoardgameError(
                            "a callback stopped training before its first update, so the run in "
                            f"{self.folder.path} was not replaced"
                        ) from None
                    break
                is_due = time.monotonic() - self._saved_at >= settings.checkpoint_seconds
                if is_due or self._is_replacing or not self._left():
                    self._save()
                if games := self._games_due(before):
                    started = time.perf_counter()
                    self._measure(games)
                    if self._left():
                        self._spend(time.perf_counter() - started, 0)
                bar.set_postfix_str(self._status(), refresh=False)
                bar.update(min(1 - self._left() / self._budget - bar.n, 1 - bar.n))
                self.interrupts.check()
            if self._measured_at[1] != self.learner.steps:
                self._measure(settings.eval_games)
        if self.code.callback:
            self.code.callback.on_training_end()

    def _update(self) -> None:
        progress, learner, settings = self.progress, self.learner, self.settings
        started, before = time.perf_counter(), learner.steps
        if progress.steps_left:
            learner.update(progress.share_left, progress.steps_left)
        else:
            seconds = min(progress.seconds_left, max(1.0, self._budget / _FEWEST_UPDATES))
            learner.update(progress.share_left, seconds=seconds)
        with self.interrupts.held():
            is_due = learner.steps - progress.last_snapshot >= settings.snapshot_every
            if is_due and not (settings.opponent or self._is_solo):
                learner.selfplay.league.add(learner.export(self.curriculum.game, {}))
                progress.last_snapshot = learner.steps
            self._finished = self._checkpoint()
            # There is now work to keep, and no deadline may cut its saving short.
            self.interrupts.passes_on = False
            self._spend(time.perf_counter() - started, learner.steps - before)

    def _spend(self, seconds: float, steps: int) -> None:
        progress = self.progress
        progress.seconds += seconds
        progress.seconds_left = max(0.0, progress.seconds_left - seconds)
        progress.steps_left = max(0, progress.steps_left - steps)
        # From where the schedule stood, so that resuming never raises the rate.
        progress.share_left = self._first_share * self._left() / self._budget

    def _games_due(self, steps_before: int) -> int:
        """How many games to evaluate with, after the update that began at `steps_before`."""
        settings, steps = self.settings, self.learner.steps
        if not self._left() or steps // settings.eval_every > steps_before // settings.eval_every:
            return settings.eval_games
        part, last_part = (
            _POINTS * (self._budget - left) // self._budget
            for left in (self._left(), self._left_when_measured)
        )
        if part == last_part or settings.eval_every != TrainingSettings.eval_every:
            return 0
        affordable = self.learner.selfplay.games_finished // _TRAINING_GAMES_PER_GAME
        return min(settings.eval_games, max(_FEWEST_GAMES, affordable))

    def _measure(self, games: int) -> None:
        """Play the baselines, and add a row to the log. It uses none of the learner's dice."""
        learner, game, log = self.learner, self.curriculum.evaluation, self.progress.log
        row: dict[str, float] = {"steps": learner.steps, "seconds": self.progress.seconds}
        player = learner.policy_spec.player(learner.export(game, {}), "learner", learner.device)
        for team, side in enumerate(game.rules.team_names):
            if self.settings.side not in ("", side):
                continue
            for baseline in self._baselines:
                players = [
                    player if seats == game.teams[team] else baseline for seats in game.teams
                ]
                match = Match.between(game, players, games, 0)
                result = match.result(progress=lambda _: self.interrupts.check())
                key = side if self._is_solo else f"{side}_vs_{baseline}"
                row[logs.WIN_RATE + key] = result.win_rates[team]
                row[logs.MEAN_RETURN + key] = float(result.returns[:, game.teams[team]].mean())
        seconds, steps = self._measured_at
        if learner.steps > steps:
            row |= learner.metrics(learner.steps - steps, self.progress.seconds - seconds)
        row["games/evaluated"] = games
        with self.interrupts.held():
            self._measured_at = self.progress.seconds, learner.steps
            self._left_when_measured = self._left()
            if len(log) >= min(_MOST_ROWS, _MOST_LOG_BYTES // len(json.dumps(row))):
                del log[1::2]
            log.append({key: value for key, value in row.items() if math.isfinite(value)})
            self._events.add(log[-1])
            if self._has_saved:
                self._write_events()

    def _write_events(self) -> None:
        with self.folder.optional(TENSORBOARD):
            self._events.flush()

    def _latest(self, metric: str) -> dict[str, float]:
        row = self.progress.log[-1] if self.progress.log else {}
        return {key.removeprefix(metric): row[key] for key in row if key.startswith(metric)}

    def _status(self) -> str:
        steps, baseline = f"{self.learner.steps:,} steps", self._baselines[-1]
        if self._is_solo:
            return steps + "".join(
                f", return {x:.4g}" for x in self._latest(logs.MEAN_RETURN).values()
            )
        rates = [x for key, x in self._latest(logs.WIN_RATE).items() if key.endswith(baseline)]
        shown = " / ".join(f"{rate:.0%}" for rate in rates)
        if len(rates) > _MOST_RATES_SHOWN:
            shown = f"{min(rates):.0%} to {max(rates):.0%}"
        return f"{steps}, wins against {baseline} {shown}"

    def _checkpoint(self) -> Checkpoint:
        return Checkpoint(
            self.learner.export(self.curriculum.game, self.trained_on),
            self.learner.optimiser_tensors(),
            list(self.learner.selfplay.league.snapshots),
            self.settings,
            self.curriculum.fixed,
            self.progress,
            name_of(self.code.shaping) if self.code.shaping else "",
            self.learner.selfplay.largest_return,
            name_of(self.code.schedule) if self.code.schedule else "",
            self._init,
        )

    def _save(self) -> None:
        with self.interrupts.held():
            try:
                self.folder.save(self._finished)
                if self._is_replacing:
                    self.folder.clear_logs()
                self._is_replacing, self._has_saved = False, True
                self._write_events()
            except OSError as error:
                problem = str(error.strerror or error)
                if self._has_saved or not self.is_new:
                    problem += "; the last whole checkpoint is kept, and --resume uses it"
                raise OSError(error.errno, problem, os.fspath(self.folder.path)) from None
            self._saved_at = time.monotonic()
